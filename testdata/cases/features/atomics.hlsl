// Signed and unsigned atomics, on groupshared memory and on a buffer.
// Flags: -T cs_6_0
// In: 7 0xfffffffd 12 0x80000001 5 96 33 2
// Out: 0x80000001 0xfffffffd 47 0x7fffff9e 409 77 1 7
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

groupshared int least;
groupshared uint most, mixed[2];

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  if (i == 0) {
    least = 1000;
    most = 0;
    mixed[0] = 0;
    mixed[1] = 0;
  }
  GroupMemoryBarrierWithGroupSync();
  InterlockedMin(least, (int)In[i]);
  InterlockedMax(most, In[i]);
  InterlockedXor(mixed[i & 1], In[i]);
  InterlockedAdd(Out[4], In[i] & 0xff);
  uint before;
  InterlockedCompareExchange(Out[5], 0u, 77u, before);
  InterlockedAdd(Out[before == 0 ? 6 : 7], 1u);
  GroupMemoryBarrierWithGroupSync();
  if (i == 0) {
    Out[0] = least;
    Out[1] = most;
    Out[2] = mixed[0];
    Out[3] = mixed[1];
  }
}
