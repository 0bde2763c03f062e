// A wave operation in a branch sees only the lanes that took it.
// Flags: -T cs_6_0
// In: 3 8 5 6 1 4 9 2
// Out: 781800 782008 781803 782008 781808 782008 781809 782008
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint x = In[i], result;
  if (x & 1)
    result = 100 * WaveActiveSum(x) + WavePrefixSum(x);
  else
    result = 100 * WaveActiveSum(x) + WaveReadLaneFirst(x);
  Out[i] = result + 10000 * WaveActiveBallot(x > 4).x;
}
