// Doubles are built from words, computed exactly, and split again.
// Flags: -T cs_6_0
// In: 0 0x40080000 1 0xc0240000
// Out: 0 0x40360000 1 0xc0240000 0xfffffff6 0x40400000
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  double a = asdouble(In[0], In[1]), b = asdouble(In[2], In[3]);
  uint low, high;
  asuint(a * 4.0L + abs(b), low, high);
  Out[0] = low;
  Out[1] = high;
  asuint(min(a, b), low, high);
  Out[2] = low;
  Out[3] = high;
  Out[4] = (int)b;
  Out[5] = asuint((float)a);
}
