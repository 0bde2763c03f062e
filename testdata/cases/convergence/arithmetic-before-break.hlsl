// Flags: -T cs_6_6
// Out: 5 8 11 5 8 11 5 8
// Listing lacks: dx.break.cond
// DXC: it keeps the edge.
// Arithmetic gives the same on either side of a loop's end, so nothing has to keep it inside.
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint key = id % 3, result;
  for (;;) {
    uint first = WaveReadLaneFirst(key);
    if (first == key) {
      result = first * 3 + 5;
      break;
    }
  }
  Out[id] = result;
}
