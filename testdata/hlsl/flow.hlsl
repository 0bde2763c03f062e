// Loops, switches, early exits, and what `&&`, `||` and `?:` evaluate in each version.
// Flags: -T cs_6_0
// Flags: -T cs_6_0 -HV 2018
#include "check.hlsli"

static uint trace;
bool mark(uint digit, bool result) { trace = trace * 10 + digit; return result; }

uint classify(uint n) {
  uint sum = 0;
  switch (n) {
    case 0: uint kept; kept = 3; sum += kept;
    case 1: sum += 10; break;
    default: sum = 99;
    case 4: case 5: if (n == 5) return 55; sum++; break;
    case 6: { for (uint i = 0; i < n; i++) { if (i == 3) break; sum += i; } }
  }
  return sum;
}

int search(int limit, out float2 last) {
  last = 0;
  for (int i = 0; i < limit; ++i) {
    int j = 0;
    do {
      if ((i + j) % 3 == 1) continue;
      last += float2(i, j);
      if (i * j > 11) return i * 100 + j;
    } while (++j < i);
    switch (i & 3) { case 2: continue; case 3: last.x *= 2; }
    last.y -= 1;
  }
  return -1;
}

// An inner loop's exit is the outer one's way back, and the next loop's way in.
void nests() {
  uint i = 0, sum = 0;
  [loop] while (i++ < In[2]) { [loop] for (uint j = In[3]; j > 0; --j) sum += i * j; }
  if (In[1] > 1) { [loop] for (uint k = In[2]; k > 0; --k) put(k); }
  [loop] while (i-- > In[1]) put(sum + i);
}

[numthreads(1, 1, 1)]
void main() {
  nests();
  bool yes = In[1], no = In[0];
  put(mark(1, no) && mark(2, yes));
  put(mark(3, yes) || mark(4, no));
  put(yes ? mark(5, no) : mark(6, yes));
  put(trace);
  for (uint n = 0; n < In[8]; n++) put(classify(n));

  float2 last;
  put(search(In[3], last));
  putf4(last.xyxy);
  put(search(In[9], last));
  putf4(last.xyxy);

  uint a = 0, b = 1, steps = In[10];
  while (steps--) { uint c = a + b; a = b; b = c; }
  put(a);
  do { a++; if (yes) break; a++; } while (false);
  put(a);
  [unroll] for (uint k = 0, weight = 1; k < 4; k++, weight *= 3) a += weight * In[k];
  put(a);
  [unroll(3)] for (uint cut = 0, many = In[10]; cut < many; cut++) a++;
  [unroll(9)] for (uint brief = 0; brief < In[2]; brief++) a += 100;
  put(a);
#if __HLSL_VERSION < 2021
  put(n + k);
  put4(uint4(0, 1, 2, 3) > In[1] && bool4(1, 1, 0, 1) ? 7 : uint4(1, 2, 3, 4));
#endif
}
