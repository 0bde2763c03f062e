// Several entries that share a helper and groupshared memory.
RWStructuredBuffer<uint> A : register(u0);
RWStructuredBuffer<uint> B : register(u1);
groupshared uint tile[64];
uint neighbour(uint i, uint v) {
  tile[i] = v;
  GroupMemoryBarrierWithGroupSync();
  return tile[63 - i];
}
[shader("compute")] [numthreads(64, 1, 1)]
void mirror(uint i : SV_GroupIndex) { A[i] = neighbour(i, A[i]); }
[shader("compute")] [numthreads(8, 8, 1)]
void copy(uint i : SV_GroupIndex) { B[i] = neighbour(i, A[i]); }
[shader("pixel")]
void mark() { B[0] = 1; }
