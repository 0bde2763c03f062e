// Flags: -T cs_6_6
// In: 3
// Out: 802 802 802 801 801 801 801 802
// DXC: it counts the lanes after the loops.
// A `return` from a switch in two loops is inside both: only the lanes of one trip of each are counted.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint count() { return WaveActiveCountBits(true); }

uint peers(uint id) {
  for (uint outer = 0; outer < In[0]; outer++)
    for (uint inner = 0; inner < In[0]; inner++)
      switch (outer * 3 + inner - id % 7 + (id == 2)) {
      case 0: return count();
      case 9: continue;
      }
  return 0;
}

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint own = peers(id);
  Out[id] = own + 100 * count();
}
