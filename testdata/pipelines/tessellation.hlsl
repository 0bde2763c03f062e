// Triangles are divided, and displaced by a wave.
// Stages: vs hs ds ps
// Patches: 3
#include "scene.hlsli"

struct Factors {
  float edges[3] : SV_TessFactor;
  float inside : SV_InsideTessFactor;
  float height : HEIGHT;
};

Vertex vs(Vertex v) { return v; }

Factors Divide(InputPatch<Vertex, 3> patch) {
  Factors factors;
  for (uint i = 0; i < 3; ++i)
    factors.edges[i] = 4;
  factors.inside = patch[0].position.x > 0.01 ? 5 : 3;
  factors.height = 0.05 * Time;
  return factors;
}

[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("Divide")]
Vertex hs(InputPatch<Vertex, 3> patch, uint i : SV_OutputControlPointID) {
  Vertex v = patch[i];
  v.position *= 0.95;
  return v;
}

[domain("tri")]
Surface ds(Factors factors, float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> patch) {
  Vertex v = (Vertex)0;
  for (uint i = 0; i < 3; ++i) {
    v.position += patch[i].position * at[i];
    v.normal += patch[i].normal * at[i];
    v.uv += patch[i].uv * at[i];
  }
  float phase = v.uv.x * 6.2831853 * 14;
  v.position += v.normal * factors.height * sin(phase);
  v.normal += cos(phase) * 0.8 * normalize(float3(v.position.y, -v.position.x, 0));
  return Place(v);
}

float4 ps(Surface s) : SV_Target { return float4(Shade(float3(0.3, 0.8, 0.6), s.position, s.normal), 1); }
