// Carries, shifts and comparisons cross the middle of a 64-bit number.
// Flags: -T cs_6_0
// In: 0xffffffff 1 0x80000003 0xfffffffe 36
// Out: 0x80000002 0 0x7ffffffd 7 0xffffffff 0xffffffff 0x7fffffff 0 3233 1
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

void put(uint index, uint64_t value) {
  Out[2 * index] = (uint)value;
  Out[2 * index + 1] = (uint)(value >> 32);
}

[numthreads(1, 1, 1)]
void main() {
  uint64_t a = In[0] | (uint64_t)In[1] << 32, b = In[2] | (uint64_t)In[3] << 32;
  put(0, a + b);
  put(1, a * b);
  put(2, (int64_t)b >> In[4]);
  put(3, b / a);
  Out[8] = countbits(a) + 100 * firstbithigh(a);
  Out[9] = (a < b) + 2 * ((int64_t)a < (int64_t)b);
}
