// Flags: -T cs_6_6
// Out: 28 28
// Listing matches: (?s)load i32, [^\n]*dx.break.cond.*load i32, [^\n]*dx.break.cond
// DXC: it moves both updates out of their loops, and the second never ends.
// What a lane does in its turn, or while it holds a lock, happens before the next lane's turn.
RWStructuredBuffer<uint> Out : register(u0);
groupshared uint lock, total;

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  lock = total = 0;
  GroupMemoryBarrierWithGroupSync();
  for (;;) {
    if (WaveIsFirstLane()) {
      Out[0] += id;
      break;
    }
  }
  for (;;) {
    uint held;
    InterlockedCompareExchange(lock, 0, 1, held);
    if (!held) {
      total += id;
      InterlockedExchange(lock, 0, held);
      break;
    }
  }
  GroupMemoryBarrierWithGroupSync();
  Out[1] = total;
}
