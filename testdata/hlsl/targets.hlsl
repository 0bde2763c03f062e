// Results that can be assigned to, and results that keep an enum's type.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -HV 2018
#include "check.hlsli"

enum Side { Left = 1, Right = 2 };

uint kind(Side side) { return 100 + side; }
uint kind(int number) { return 200 + number; }
void twice(inout int x) { x *= 2; }

[numthreads(1, 1, 1)]
void main() {
  int a = i32(3), b = i32(10);
  int2 pairs[2] = { 1, 2, 3, 4 };
  put(--(++(++a)));
  (a += b) *= 3;
  twice(++pairs[1].y);
  for (uint i = 0; i < In[2]; i++) (b = i) += 5;
  put4(uint4(a, b, pairs[1]));

  Side both = Left | Right, one = (Side)In[1];
  put4(uint4(kind(both), kind(one | Right), kind(one | 2), kind(~one & both)));
  put(IsHelperLane());
}
