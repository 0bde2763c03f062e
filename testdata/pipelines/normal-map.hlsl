// A normal map, in a tangent frame made from derivatives.
// Stages: vs ps
#include "scene.hlsli"

Surface vs(Vertex v) { return Place(v); }

float4 ps(Surface s) : SV_Target {
  float2 uv = s.uv * float2(8, 3);
  float2 across = ddx(uv), down = ddy_fine(uv);
  float3 tangent = normalize(ddx(s.position) * down.y - ddy_fine(s.position) * across.y);
  float3 n = normalize(s.normal);
  float3x3 frame = {tangent, cross(n, tangent), n};
  float3 bump = Bumps.Sample(Smooth, uv).xyz * 2 - 1;
  return float4(Shade(float3(0.9, 0.6, 0.3), s.position, mul(bump, frame)), 1);
}
