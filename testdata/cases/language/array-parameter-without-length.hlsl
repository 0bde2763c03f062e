// Flags: -T cs_6_6
// In: 3
// Out: 4 7
// DXC: it passes nothing, and then fails its own validation
// An array parameter without a length takes its argument's.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint second(uint all[]) { return all[1]; }

[numthreads(1, 1, 1)]
void main() {
  uint few[3] = {3, In[0] + 1, 5}, fewer[2] = {0, 7};
  Out[0] = second(few);
  Out[1] = second(fewer);
}
