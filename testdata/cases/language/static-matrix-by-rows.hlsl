// Flags: -T cs_6_0
// In: 1 10 100
// Out: 321 654 987
// DXC: under this pragma, it transposes a function's static constant matrix.
#pragma pack_matrix(row_major)
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

float3 convert(float3 c) {
  static const float3x3 M = float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9);
  return mul(M, c);
}

[numthreads(1, 1, 1)]
void main() { Out.Store3(0, convert(In.Load3(0))); }
