// A geometry shader shrinks each triangle, and drops some.
// Stages: vs gs ps
#include "scene.hlsli"

struct Shard {
  Surface surface;
  nointerpolation uint number : NUMBER;
};

Vertex vs(Vertex v) { return v; }

[maxvertexcount(3)]
void gs(triangle Vertex corners[3], uint number : SV_PrimitiveID, inout TriangleStream<Shard> stream) {
  if (number % 7 == 3)
    return;
  float3 centre = (corners[0].position + corners[1].position + corners[2].position) / 3;
  float3 normal = corners[0].normal + corners[1].normal + corners[2].normal;
  for (uint i = 0; i < 3; ++i) {
    Vertex v = {lerp(centre, corners[i].position, 0.8) + 0.02 * normal, normal, corners[i].uv};
    Shard shard = {Place(v), number};
    stream.Append(shard);
  }
  stream.RestartStrip();
}

float4 ps(Shard shard) : SV_Target {
  float3 colour = ((shard.number * 2654435761u >> uint3(8, 16, 24)) & 255) / 400.0 + 0.35;
  return float4(Shade(colour, shard.surface.position, shard.surface.normal), 1);
}
