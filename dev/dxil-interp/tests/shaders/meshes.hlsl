// Flags: -T lib_6_6
// Fault: kept.ids[slot] = id => kept.ids[slot] = id + 1
// Fault: DispatchMesh(count, 1, 1 => DispatchMesh(count, 2, 1
// Fault: SetMeshOutputCounts(4, 2) => SetMeshOutputCounts(4, 1)
// Fault: uint3(0, id + 1, id + 2) => uint3(0, id + 2, id + 1)
// Fault: given.ids[group] => given.ids[id]
// Fault: faces[id].material = id => faces[id].material = 0
struct Kept { uint ids[16]; float scale; };
struct Vertex { float4 position : SV_Position; };
struct Face { uint material : MATERIAL; };
StructuredBuffer<float> sizes;
groupshared Kept kept;
groupshared uint count;

[shader("amplification")] [numthreads(16, 1, 1)]
void cull(uint id : SV_GroupIndex) {
  if (id == 0) count = 0, kept.scale = 2;
  GroupMemoryBarrierWithGroupSync();
  if (sizes[id] > 0.5) {
    uint slot;
    InterlockedAdd(count, 1, slot);
    kept.ids[slot] = id;
  }
  GroupMemoryBarrierWithGroupSync();
  DispatchMesh(count, 1, 1, kept);
}

[shader("mesh")] [numthreads(4, 1, 1)] [outputtopology("triangle")]
void fan(uint id : SV_GroupIndex, uint group : SV_GroupID, in payload Kept given,
         out vertices Vertex corners[4], out indices uint3 triangles[2], out primitives Face faces[2]) {
  SetMeshOutputCounts(4, 2);
  corners[id].position = given.scale * given.ids[group];
  if (id < 2) {
    triangles[id] = uint3(0, id + 1, id + 2);
    faces[id].material = id;
  }
}
