// A static variable belongs to one thread, and starts from its initialiser.
// Flags: -T cs_6_0
// In: 3 5 8 13
// Out: 2073 78906 6441538 0x9efa1d2
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

static uint seed = In[0] * 7;
static uint history[3] = {1, 2, 3};

uint next(inout uint calls) {
  seed = seed * 5 + history[seed % 3];
  history[calls++ % 3] = seed & 15;
  return seed;
}

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint calls = i, sum = 0;
  for (uint n = 0; n < In[i]; ++n)
    sum ^= next(calls);
  Out[i] = sum + calls;
}
