// Flags: -T lib_6_3
// Fault: pair.b += 2 => pair.b += 3
// Fault: elsewhere(pair, 1) => elsewhere(pair, 2)
// Fault: v.wzyx => v.wzxy
// Fault: tables[i] => tables[i + 1]
// Fault: start = scale => start = -scale
// Fault: export float4 => static float4
struct Pair { float3 a; int b; float2x2 m; };
Buffer<float4> tables[4];
cbuffer Constants { float scale; };
static float start = scale;
float elsewhere(inout Pair pair, int n);

[noinline] float helper(float x) { return x > 0.5 ? x * scale : 1; }
export float4 swizzle(float4 v, uint i) { return v.wzyx * tables[i][0] + helper(v[i & 3]); }
export float update(inout Pair pair) {
  pair.b += 2;
  return elsewhere(pair, 1) + pair.m._21 + start;
}
