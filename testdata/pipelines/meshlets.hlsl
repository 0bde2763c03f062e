// The torus in 64 meshlets. The amplification shader drops those that face away or lie in a gap,
// and the mesh shader colours single triangles.
// Stages: as ms ps
// Meshes: 2
#include "scene.hlsli"

static const uint2 Grid = uint2(16, 4);
static const uint Side = 3, Corners = (Side + 1) * (Side + 1), Triangles = 2 * Side * Side;

struct Visible {
  uint meshlets[32];
  float3x3 rotation;
};

struct Facet {
  nointerpolation float3 colour : COLOUR;
  nointerpolation uint number : NUMBER;
};

Vertex Torus(uint meshlet, float2 within) {
  Vertex v;
  v.uv = (uint2(meshlet % Grid.x, meshlet / Grid.x) + within) / Grid;
  float2 s, c;
  sincos(v.uv * 6.2831853, s, c);
  v.normal = float3(c.x * c.y, s.x * c.y, s.y);
  v.position = float3(c.x, s.x, 0) + 0.4 * v.normal;
  return v;
}

groupshared Visible visible;
groupshared uint count;

[numthreads(32, 1, 1)]
void as(uint meshlet : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
  if (lane == 0) {
    count = 0;
    visible.rotation = Rotation(Tilt);
  }
  GroupMemoryBarrierWithGroupSync();
  Surface centre = Place(Torus(meshlet, 0.5));
  bool facesUs = dot(centre.normal, normalize(centre.position + float3(0, 0, 4))) < 0.7;
  if (facesUs && meshlet % Grid.x != 5) {
    uint slot;
    InterlockedAdd(count, 1, slot);
    visible.meshlets[slot] = meshlet;
  }
  GroupMemoryBarrierWithGroupSync();
  DispatchMesh(count, 1, 1, visible);
}

[outputtopology("triangle")]
[numthreads(Triangles, 1, 1)]
void ms(uint group : SV_GroupID, uint lane : SV_GroupIndex, in payload Visible given,
        out vertices Surface corners[Corners], out indices uint3 triangles[Triangles],
        out primitives Facet facets[Triangles]) {
  SetMeshOutputCounts(Corners, Triangles);
  uint meshlet = given.meshlets[group];
  if (lane < Corners) {
    Vertex v = Torus(meshlet, float2(lane % (Side + 1), lane / (Side + 1)) / Side);
    Surface s = { 0, 0, 0, 0, mul(given.rotation, v.position), mul(given.rotation, v.normal), v.uv };
    s.screen = Project(s.position);
    corners[lane] = s;
  }
  uint quad = lane / 2, first = quad + quad / Side;
  triangles[lane] = first + (lane & 1 ? uint3(Side + 1, 1, Side + 2) : uint3(0, 1, Side + 1));
  facets[lane].colour = frac(meshlet * float3(0.37, 0.61, 0.83)) * (0.75 + 0.25 * (lane & 1));
  facets[lane].number = lane;
}

float4 ps(Surface s, nointerpolation float3 colour : COLOUR, nointerpolation uint number : NUMBER) : SV_Target {
  if (number == 8) colour = 1;
  return float4(Shade(0.2 + 0.8 * colour, s.position, s.normal), 1);
}
