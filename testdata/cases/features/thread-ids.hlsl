// All four kinds of id, over groups and threads in two dimensions.
// Flags: -T cs_6_0
// Dispatch: 2 2 1
// In: 0
// Out: 0 101 10000 10101 12 113 10012 10113 1000 1101 11000 11101 1012 1113 11012 11113
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(2, 2, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint2 local : SV_GroupThreadID,
          uint flat : SV_GroupIndex) {
  Out[id.y * 4 + id.x] = In[id.z] + 10000 * group.x + 1000 * group.y + 100 * local.x + 10 * local.y + flat;
}
