// Statics that give other names and shapes to constants, which are read in place unless written.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -Zpr
#include "check.hlsli"

cbuffer View : register(b0) { float4 packed[6]; float2x2 turns[2]; float3 triples[4]; }
struct Light { float4 color; float4 pair[2]; };

static const struct { float2x2 turns[2]; float3 triples[4]; } Bundle = { turns, triples };
static float flat[24] = (float[24])packed;
static const Light lights[2] = (Light[2])packed;
static float3 same[4] = triples;
static float changed[24] = (float[24])packed;

void change(uint index) { changed[index] = -1; }

[numthreads(1, 1, 1)]
void main() {
  uint one = In[1];
  putf4(float4(Bundle.turns[one][0], Bundle.triples[one + 1].yz));
  putf3(float3(flat[one + 5], same[one].zx));
  putf4(lights[one].pair[one] + lights[0].color);
  float2 halves[12] = (float2[12])packed;
  putf4(halves[one + 2].yxyx);
  change(one);
  putf4(float4(changed[one], changed[one + 1], 0, 0));
}
