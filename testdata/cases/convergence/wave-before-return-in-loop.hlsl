// Flags: -T cs_6_6
// Out: 3 3 2 3 3 2 3 3
// DXC: it counts the lanes after the loop.
// A wave operation before a `return` in a loop sees only the lanes that leave on that trip.
RWStructuredBuffer<uint> Out : register(u0);

uint peers(uint key) {
  for (;;) {
    if (WaveReadLaneFirst(key) == key)
      return WaveActiveCountBits(true);
  }
}

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) { Out[id] = peers(id % 3); }
