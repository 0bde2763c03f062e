// Flags: -T cs_6_6 -enable-16bit-types
// Every intrinsic on numbers. Each thread puts out floats, which are compared with DXC's.
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
groupshared int shared_int[4];
groupshared float shared_float[4];
static uint cursor;

void put(float4 x) { Out.Store(cursor, x); cursor += 16; }
void put_bits(uint4 x) { put(x & 0xffff); put(x >> 16); }

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  cursor = 4096 * id;
  uint4 u = In.Load4(32 * id), v = In.Load4(32 * id + 16);
  int4 i = u;
  float4 x = i % 1000 / 300.0, y = (int4)v % 1000 / 170.0, p = abs(x) + 0.25, unit = x / 4;

  put(abs(x)); put(acos(unit)); put(asin(unit)); put(atan(x)); put(atan2(x, y)); put(ceil(x));
  put(clamp(x, -1, y)); put(cos(x)); put(cosh(x)); put(degrees(x)); put(exp(x)); put(exp2(x));
  put(floor(x)); put(fmod(y, p)); put(frac(x)); put(ldexp(x, y)); put(lerp(x, y, unit));
  put(log(p)); put(log10(p)); put(log2(p)); put(mad(x, y, p)); put(max(x, y)); put(min(x, 1));
  put(pow(p, y)); put(pow(x, 2)); put(radians(x)); put(rcp(p)); put(round(x)); put(rsqrt(p));
  put(saturate(x)); put(sign(x)); put(sin(x)); put(sinh(x)); put(smoothstep(-p, p, y));
  put(sqrt(p)); put(step(x, y)); put(tan(unit)); put(tanh(x)); put(trunc(x));
  put((float4)fma((double4)x, (double4)y, (double4)p));
  float4 a, b;
  put(frexp(x, a)); put(a); put(modf(x, a)); put(a);
  sincos(x, a, b); put(a); put(b);
  float4 odd = asfloat(uint4(0x7f800000, 0x7fc00000, 0xff800000, 0x3f800000) | u >> 31 << 31);
  put(isnan(odd)); put(isinf(odd)); put(isfinite(odd));
  put(float4(any(x > 3), all(y), and(x.x > 0, y.x > 0), or(x.y > 0, y.y > 0)));
  put(select(x > y, x, 7)); put(sqrt(2) + pow(-2.0, 3) + max(1, 2.5) + abs(-3));

  put(cross(x.xyz, y.xyz).xyzz); put(distance(x, y)); put(dot(x.xyz, y.xy)); put(dst(x, y));
  put(faceforward(p, x, y)); put(length(x.xyz)); put(length(x.x)); put(lit(x.x, y.x, p.x));
  put(normalize(y)); put(reflect(x, y)); put(refract(normalize(x), normalize(y), p.x));
  float4x4 m = float4x4(x, y, p, unit.wzyx);
  float2x3 n = float2x3(x, y.zw);
  put(determinant(m)); put(determinant((float3x3)m)); put(determinant((float2x2)m));
  put(mul(x, m)); put(mul(m, x)); put(mul(m, transpose(m))[2]); put(mul(2, x)); put(mul(x, y));
  put(mul(x.xy, n).xyzz); put(mul(n, x).xyxy); put(mul(transpose(n), n)[1].xyzz);

  put_bits(abs(i / 2)); put_bits(min(i, v)); put_bits(max(i, -5)); put_bits(clamp(u, 9, v));
  put_bits(countbits(u)); put_bits(firstbithigh(u)); put_bits(firstbithigh(i));
  put_bits(firstbitlow(u)); put_bits(reversebits(u)); put_bits(sign(i)); put_bits(sign(u));
  put_bits(mad(u, v, u)); put_bits(dot(u, v)); put_bits(msad4(u.x, u.yz, v & 0xff));
  put_bits(f32tof16(floor(x))); put(f16tof32(u & 0x3fff)); put(D3DCOLORtoUBYTE4(unit));
  put_bits(uint4(dot4add_u8packed(u.x, u.y, v.x), dot4add_i8packed(u.x, u.y, i.z), 0, 0));
  put(dot2add((half2)floor(x.xy), (half2)floor(y.xy), p.x));
  put_bits(uint4(pack_u8(u), pack_s8(i), pack_clamp_u8(i % 500), pack_clamp_s8(i % 500)));
  put(unpack_s8s32(u.x)); put(unpack_u8u32(u.x)); put(unpack_s8s16(u.y)); put(unpack_u8u16(u.y));
  put(asint16((half4)floor(x))); put(asfloat16(uint16_t4(u & 0x3fff)));
  uint2 low, high;
  asuint(asdouble(u.xy, v.xy & 0x3fffffff), low, high); put_bits(uint4(low, high));

  uint2 lane = uint2(WaveGetLaneIndex(), WaveIsFirstLane());
  put(float4(lane, WaveActiveAnyTrue(x.x > 0), WaveActiveAllTrue(x.x > 0)));
  put(WaveActiveAllEqual(u > 5)); put(WaveActiveBallot(x.y > 0)); put(WaveReadLaneAt(x, 2));
  put(WaveReadLaneFirst(y)); put(WaveActiveSum(x)); put(WaveActiveProduct(x));
  put(WavePrefixSum(x)); put(WavePrefixProduct(x)); put(WaveActiveMin(x));
  put_bits(WaveActiveMin(i)); put_bits(WaveActiveMax(u)); put_bits(WaveActiveBitAnd(u));
  put_bits(WaveActiveBitOr(u)); put_bits(WaveActiveBitXor(u));
  put(float4(WaveActiveCountBits(x.z > 0), WavePrefixCountBits(x.z > 0), 0, 0));

  int old;
  shared_int[id] = i.x;
  InterlockedAdd(shared_int[id], v.x); InterlockedMin(shared_int[id], v.y);
  InterlockedMax(shared_int[id], i.z); InterlockedXor(shared_int[id], 77);
  InterlockedAnd(shared_int[id], ~8); InterlockedOr(shared_int[id], 3, old); put_bits(old);
  InterlockedCompareStore(shared_int[id], old | 3, 5);
  InterlockedCompareExchange(shared_int[id], 6, 7, old); put(old);
  InterlockedExchange(shared_int[id], 9, old); put(old);
  shared_float[id] = x.x;
  InterlockedExchange(shared_float[id], y.x, a.x); put(a.x);
  Out.Store(cursor, u.x);
  Out.InterlockedMax(cursor, -5); Out.InterlockedMin(cursor, 0x90000000);
  Out.InterlockedMin(cursor, i.y); Out.InterlockedAdd(cursor, 2);
  Out.InterlockedExchange(cursor, 0, low.x); put_bits(low.x);
}
