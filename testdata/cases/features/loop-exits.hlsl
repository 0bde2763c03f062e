// Each way out of two nested loops is taken by some thread.
// Flags: -T cs_6_0
// In: 0 7 12 30 31 101
// Out: 7 1007 3013 3029 29 45
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint search(uint goal) {
  uint steps = 0;
  // Unrolled, this is more than dxil-spirv can give a structure to.
  [loop] for (uint a = 1; a < 8; ++a) {
    if (a == goal % 5)
      continue;
    for (uint b = a; b < 12; ++b) {
      ++steps;
      if (a * b == goal)
        return 1000 * a + steps;
      if (a * b > goal)
        break;
    }
    if (steps > 40)
      break;
  }
  return steps;
}

[numthreads(6, 1, 1)]
void main(uint i : SV_GroupIndex) { Out[i] = search(In[i]); }
