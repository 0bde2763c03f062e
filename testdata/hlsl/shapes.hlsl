// Splats, cuts, swizzles, subscripts and casts between scalars, vectors, matrices and aggregates.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -Zpr
#include "check.hlsli"

struct Pair { int a; float2 b; };
struct Nest { Pair pairs[2]; bool flag; };

[numthreads(1, 1, 1)]
void main() {
  float4 v = float4(f32(1), 2, float2(3, 4));
  float3x4 m = { v, v * 2, v.wzyx };
  putf4(v.xy.yxyx + f32(1).rrrr);
  putf4(float4((float2x2)m));
  putf3(mul((float3x3)m, v.xyz));
  putf4(mul(v.xyz, m));
  putf4(m._m00_m12_m23_m21 + m._11_23_34_32);
  putf4((m * m)[1]);
  putf4((float4)(transpose(m)[2].y));
  put4((m > 3)[1]);

  uint two = In[2];
  putf4(m[two]);
  putf(m[two][two - 1]);
  putf(v.wzy[two]);
  m[two] = v + 10;
  m[1][two] = 77;
  m[0].zx = float2(5, 6);
  m._m01_m20 += 100;
  v[two] = 9;
  v.wy *= v.zx[two - 1];
  putf4(m[0]); putf4(m[1]); putf4(m[2]); putf4(v);

  Nest nest = { 1, v.xy, { 4, { 5.5, 6 } }, v.z };
  putf4((float4)nest);
  put(nest.flag);
  Nest filled = (Nest)i32(3);
  putf4(float4(filled.pairs[1].b, filled.pairs[0].a, filled.flag));
  nest.pairs[two - 1].b[two - 2] = 42;
  float flat[] = { nest.pairs, v };
  putf(flat[two * 2]);
  put(sizeof(flat));
  int2 halves[2] = (int2[2])v;
  put4(int4(halves[1], halves[0]));
  float2x2 square = v;
  putf4(square._12_21_11_22);
  putf4(select(v > 2, v, -v));
}
