// `min16float` as engines use it: a literal keeps it narrow, and a `float` widens it.
// Flags: -T cs_6_0
// Flags: -T cs_6_6
// Flags: -T cs_6_6 -enable-16bit-types
#include "check.hlsli"

#ifndef __HLSL_ENABLE_16_BIT
cbuffer Mixed : register(b0) { float full; min16float2 rough; min16float next; float again; };
#endif

uint width(min16float x) { return 16; }
uint width(float x) { return 32; }
uint width(half x) { return 17; }
uint width(min16int x) { return 116; }
uint width(int x) { return 132; }

min16float3 shade(min16float3 color, min16float light) { return saturate(color * light + 0.25); }

[numthreads(1, 1, 1)]
void main() {
  min16float m = f32(3);
  min16int i = i32(-3);
  put(width(m * 0.5));
  put(width(m * 0.5f));
  put(width(m * i32(2)));
  put(width(m * half(2)));
  put(width(i + 1));
  put(width(i + i32(1)));
  put(width(max(m, 1.0)));
  put(width(In[1] ? m : 0));
  putf3(shade(min16float3(0.125, 0.5, m), 0.5));
  min16uint steps[3] = { 1, 2, u32(3) };
  put(steps[In[2]] << 2);
  put(i * 2);
#ifndef __HLSL_ENABLE_16_BIT
  putf4(float4(rough, next, again + full));
#endif
}
