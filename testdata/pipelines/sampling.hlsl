// Each sector reads one texture in another way.
// Stages: vs ps
#include "scene.hlsli"

Surface vs(Vertex v) { return Place(v); }

float4 ps(Surface s) : SV_Target {
  float2 uv = s.uv * float2(6, 2), across = ddx(uv), down = ddy(uv);
  float4 colour = Checks.SampleBias(Smooth, uv, 1);
  uint width, height;
  Checks.GetDimensions(width, height);
  switch (uint(s.uv.x * 6)) {
  case 0: colour = Checks.SampleLevel(Smooth, uv, 0, int2(3, -2)); break;
  case 1: colour = Checks.SampleGrad(Smooth, uv, across, down).bgra; break;
  case 2: colour = Checks.GatherGreen(Smooth, uv); break;
  case 3: colour = Checks.Load(int3(frac(uv) * float2(width, height), 0)).grba; break;
  case 4: colour = 1 - Checks[frac(uv) * float2(width, height)]; break;
  }
  return float4(Shade(colour.rgb, s.position, s.normal), 1);
}
