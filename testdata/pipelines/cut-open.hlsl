// Clip distances and discard open the surface, whose two sides differ.
// Stages: vs ps
#include "scene.hlsli"

Surface vs(Vertex v, out float2 planes : SV_ClipDistance) {
  planes = float2(0.9 - v.position.x, v.position.y + 1.1);
  return Place(v);
}

float4 ps(Surface s, bool front : SV_IsFrontFace) : SV_Target {
  clip(length(frac(s.uv * float2(16, 6)) - 0.5) - 0.3);
  bool outside = dot(s.normal, s.position - float3(0, 0, -4)) < 0;
  float3 colour = front ? float3(0.9, 0.8, 0.2) : float3(0.8, 0.2, 0.3);
  return float4(Shade(colour, s.position, outside ? s.normal : -s.normal), 1);
}
