// Flags: -T cs_6_6
// Out: 303 303 202 303 303 202 303 303
// DXC: it takes the operations out of the loops.
// An operation stays in its loop when folding shows that a `break` always follows it, or a flag ends the loop.
RWStructuredBuffer<uint> Out : register(u0);

uint search(uint key, bool stops) {
  uint peers = 0;
  for (;;) {
    if (WaveReadLaneFirst(key) == key) {
      peers = WaveActiveCountBits(true);
      if (stops)
        break;
    }
  }
  return peers;
}

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint key = id % 3, peers = 0;
  bool done = false;
  while (!done) {
    if (WaveReadLaneFirst(key) == key) {
      peers = WaveActiveCountBits(true);
      done = true;
    }
  }
  Out[id] = peers + 100 * search(key, true);
}
