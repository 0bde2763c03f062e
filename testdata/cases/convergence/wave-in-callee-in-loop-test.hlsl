// Flags: -T cs_6_6
// Out: 809 812 807 809 812 807 809 812
// DXC: it sums all the lanes, after the loop.
// A loop needs no `break` to have code that runs only on a lane's last trip: its test may call for it.
RWStructuredBuffer<uint> Out : register(u0);

bool served(uint id, inout uint sum) {
  if (WaveReadLaneFirst(id % 3) != id % 3)
    return false;
  sum = WaveActiveSum(id);
  return true;
}

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint sum = 0, trips = 0;
  while (!served(id, sum))
    trips++;
  Out[id] = sum + 100 * WaveActiveCountBits(trips < 3);
}
