// Colour, normal and position go to a target each.
// Stages: vs ps
// Targets: 3
#include "scene.hlsli"

struct Layers {
  float4 normal : SV_Target1;
  float4 others[1] : SV_Target2;
};

Surface vs(Vertex v) { return Place(v); }

float4 ps(Surface s, out Layers layers) : SV_Target0 {
  layers.normal = float4(normalize(s.normal) * float3(0.5, 0.5, -0.5) + 0.5, 1);
  layers.others[0] = float4(s.uv, s.screen.z, 1);
  return Checks.Sample(Smooth, s.uv * float2(3, 1));
}
