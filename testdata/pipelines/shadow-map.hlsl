// A shadow map, filtered by comparisons at nine offsets.
// Stages: vs ps
#include "scene.hlsli"

Surface vs(Vertex v) { return Place(v); }

float4 ps(Surface s) : SV_Target {
  float2 uv = s.position.xy * 0.45 + 0.5;
  float lit = 0;
  [unroll] for (int y = -1; y <= 1; ++y)
    [unroll] for (int x = -1; x <= 1; ++x)
      lit += Depths.SampleCmpLevelZero(Nearer, uv, 0.5 + 0.1 * s.position.z, int2(x, y));
  return float4(Shade(0.9, s.position, s.normal) * lerp(float3(0.15, 0.2, 0.4), 1, lit / 9), 1);
}
