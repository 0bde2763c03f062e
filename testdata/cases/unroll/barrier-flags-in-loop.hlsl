// Flags: -T cs_6_8
// Expect: valid
// DXC: it leaves the loop, and its validator refuses the result.
// The flags of a barrier must be constants, so the loop that computes them is unrolled.
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  for (uint memory = 1; memory <= 2; memory++) {
    Out[id] += Out[7 - id];
    Barrier(memory, GROUP_SYNC | GROUP_SCOPE);
  }
}
