// Interpolation modes, packed together, and a depth that the shader writes.
// Stages: vs ps
#include "scene.hlsli"

struct Varyings {
  float4 screen : SV_Position;
  noperspective float2 flat : FLAT;
  nointerpolation uint corner : CORNER;
  centroid float stripe : STRIPE;
  float2 rows[2] : ROWS;
  min16float3 normal : NORMAL;
};

Varyings vs(Vertex v, uint id : SV_VertexID) {
  Surface s = Place(v);
  Varyings result = {s.screen, s.screen.xy / s.screen.w, id / 6, v.uv.x, v.uv, 1 - v.uv, (min16float3)s.normal};
  return result;
}

float4 ps(Varyings v, out float depth : SV_Depth) : SV_Target {
  depth = v.screen.z + 0.12 * sin(v.stripe * 50);
  float3 colour = float3(v.flat * 0.5 + 0.5, v.rows[v.corner & 1].y);
  return float4(colour * (0.35 + 0.65 * abs(v.normal.z)), 1);
}
