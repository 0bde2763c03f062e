// HLSL 2016 rounds a constant half away from zero. All other halves go to the even neighbour.
// Flags: -T cs_6_0 -HV 2016
// Flags: -T cs_6_0 -HV 2018
#include "check.hlsli"

static const float named = 4.5;

[numthreads(1, 1, 1)]
void main() {
  putf4(float4(round(0.5), round(2.5f), round(-2.5), round(named)));
  putf4(round(float4(0.5, 1.5, 2.5, -0.5)));
  putf(round(f32(2.5)));
  float variable = 2.5;
  putf(round(variable));
}
