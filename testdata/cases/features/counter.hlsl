// A counter hands out each slot once.
// Flags: -T cs_6_0
// In: 1 0 1 1 0 1 0 1
// Out: 10 11 12 13 14 0 0 0
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  if (In[i] != 0) {
    uint slot = Out.IncrementCounter();
    Out[slot] += 10 + slot;
  }
}
