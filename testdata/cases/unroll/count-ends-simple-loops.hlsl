// Flags: -T cs_6_6 -O3
// In: 6 7
// Constants: 6
// Out: 3 3 3 3 3 3 4 3 1 6 6 6 6 6 6 6 6 6 6
// `[unroll(n)]` ends a `do` loop, or one with a simple test, after `n` trips. Any other loop runs to its end.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);
cbuffer Limits : register(b0) { uint most; };

uint same(uint x) { return x; }
uint loaded() { return In[0]; }
uint constant() { return most; }
uint chosen(uint x) {
  if (x > 3)
    return x;
  return In[1];
}

#define COUNT(slot, test) [unroll(3)] for (uint i = 0; test; i++) Out[slot]++;

[numthreads(1, 1, 1)]
void main() {
  uint n = In[0], m = In[1], j;
  COUNT(0, i < 10)
  COUNT(1, i < n)
  COUNT(2, i < most)
  COUNT(3, i < min(n, m))
  COUNT(4, i < same(n))
  j = 0;
  [unroll(3)] do Out[5]++; while (++j < In[0]);
  // The test runs once more than the body.
  j = 0;
  [unroll(3)] while (j++ < n) Out[7]++;
  Out[6] = j;
  [unroll(1)] for (j = 0; j < n; j++) Out[8]++;

  COUNT(9, i < In[0])
  COUNT(10, i < loaded())
  COUNT(11, i < constant())
  COUNT(12, i < chosen(n))
  COUNT(13, i < n && i < m)
  COUNT(14, i < 6 || i > m)
  COUNT(15, i < n + m * m - m * m + m - m)
  j = 0;
  [unroll(3)] while (j < m) {
    Out[16]++;
    if (++j == n)
      break;
  }
  j = 0;
  [unroll(3)] while (j < m) {
    if (++j == 2)
      continue;
    Out[17]++;
  }
  [unroll(3)] for (j = 1;; j++) {
    Out[18]++;
    if (j == n)
      break;
  }
}
