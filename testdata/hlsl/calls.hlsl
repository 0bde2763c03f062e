// Overloads, default arguments, and what `out` and `inout` copy, and when.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -HV 2018
#include "check.hlsli"

uint which(float x) { return 1; }
uint which(uint x) { return 2; }
uint which(float3 x) { return 3; }
uint which(bool x) { return 4; }
uint which(half x) { return 5; }
uint mixed(int a, float b) { return 6; }
uint mixed(float a, float b) { return 7; }
uint wide(double x) { return 8; }
uint wide(int x) { return 9; }

uint written_to(inout int x) { return 10; }
uint written_to(float x) { return 11; }

namespace far { static const uint nearest = 12; }
namespace outer {
static const uint nearest = 13;
namespace inner { using namespace far; uint get() { return nearest; } }
}

namespace exact { uint early(int x) { return 14; } }
uint early(float x) { return 15; }
uint before_using() { return early(1); }
using namespace exact;

uint later(uint a, uint b = 5);
float sin(float x) { return 77; }

static int counter;
static float3 stock[3] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
groupshared int2 pairs[4];

void bump(inout int x) { x += 1; counter += 10; put(x); }
void split(float x, out int whole, out float2 both) { whole = x; both = x; }
void swap(inout float a, inout float b) { float old = a; a = b; b = old; }
int next() { return counter++; }
int peek(inout int x, int y) { x += 5; return x * 100 + y; }
float sum(float3 values[3]) { stock[0] = 0; values[1] += 1; return values[0].x + values[1].y + values[2].z; }
void fill(out uint values[4], uint first) { for (uint i = 0; i < 4; i++) values[i] = first + i; }
void scale(inout uint values[4], uint by[4]) { for (uint i = 0; i < 4; i++) values[i] *= by[3 - i]; }
uint calls() { static uint count = u32(40); return ++count; }

[numthreads(1, 1, 1)]
void main() {
  put(which(f32(1)));
  put(which(i32(1)));
  put(which(f32(1).xxx));
  put(which(i32(1) > 0));
  put(which(half(1)));
  put(mixed(u32(1), 2));
  put(wide(f32(1)));
  put(later(1) + later(1, 2));
  putf(sin(f32(0)));

  bump(counter);
  put(counter);
  float whole;
  int2 both;
  split(f32(2.5), whole, both);
  putf(whole);
  put(both.y);
  float4 v = float4(1, 2, 3, 4);
  swap(v.x, v[In[3]]);
  putf4(v);
  int slots[4] = { 0, 0, 0, 0 };
  slots[next()] += 5;
  bump(slots[In[2]]);
  put4(int4(slots));
  pairs[In[1]] = 5;
  bump(pairs[1].y);
  put4(pairs[1].xyxy);

  putf(sum(stock));
  putf3(stock[0] + stock[1]);
  uint values[4];
  fill(values, In[2]);
  scale(values, values);
  put4(uint4(values));
  put(calls());
  put(calls());

  // Arguments go from right to left, after the outputs; constructors go from left to right.
  put(later(calls(), calls()));
  put(mad(calls(), 100, calls()));
  put4(uint4(calls(), calls(), calls(), calls()));
  put(peek(counter, next()));
  int local = i32(3);
  put(peek(local, local++));
  put(counter * 100 + local);
  put4(uint4(written_to(local), written_to(local + 1), outer::inner::get(), 0));
  put(before_using() * 100 + early(1));
}

uint later(uint a, uint b) { return a * 10 + b; }
