// Flags: -T cs_6_6
// In: 0x4b800000 0x3f800000 0 1 2 3
// Out: 10 10 10 10 10 10 10 10 10 10
// DXC: it misses the conditions that choose a constant, a store, or a value from before the branch.
// A condition is precise if it decides what a `precise` variable holds. Each `LOST` is 0 unless the sum is rearranged.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

#define LOST(n) ((BIG(n) + asfloat(In[1])) - BIG(n))
#define BIG(n) asfloat(In[In[2] * (n + 1)])

float early() {
  if (LOST(4) != 0)
    return 20;
  return 10;
}

[numthreads(1, 1, 1)]
void main() {
  precise float constant = 10;
  if (LOST(0) != 0)
    constant = 20;
  Out[0] = constant;

  precise uint switched;
  switch (int(LOST(1))) {
  case 0: switched = 10; break;
  case 1: switched = In[4]; break;
  default: switched = 30; break;
  }
  Out[1] = switched;

  precise float summed = 10;
  for (uint i = 0; i < LOST(2); i++)
    summed += 1;
  Out[2] = summed;

  uint counted = 10;
  for (; counted < 10 + In[5]; counted++)
    if (LOST(3) == 0)
      break;
  precise uint copied = counted;
  Out[3] = copied;

  precise float returned = early();
  Out[4] = returned;

  float stored[2] = {10, 10};
  if (LOST(5) != 0)
    stored[In[3]] = 20;
  precise float loaded = stored[In[3]];
  Out[5] = loaded;

  precise uint chosen = In[3] && LOST(6) != 0 ? In[4] : 10;
  Out[6] = chosen;

  uint outer = 10;
  if (LOST(7) != 0) {
    if (In[3])
      outer = 20;
  }
  precise uint nested = outer;
  Out[7] = nested;

  uint first = In[3] + 9, second = In[4], plain = first;
  [branch] if (LOST(8) != 0)
    plain = second;
  precise uint merged = plain;
  Out[8] = merged;

  precise uint trips = 9;
  do
    trips++;
  while (trips < 10 + LOST(9));
  Out[9] = trips;
}
