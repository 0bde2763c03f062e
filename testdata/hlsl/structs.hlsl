// Methods, inheritance, operators, bit fields, enums and namespaces.
// Flags: -T cs_6_0
// Flags: -T cs_6_6
#include "check.hlsli"

namespace shapes {
  enum Kind { Dot, Bar = 5, Box, Both = Bar | Box };
  enum class Side : uint { Left = 1, Right = Left << 4 };
  static const uint Scale = 3;

  struct Base {
    float2 origin;
    float reach() { return origin.x + origin.y; }
    void move(float2 by);
  };
  void Base::move(float2 by) { this.origin += by; }

  struct Ring : Base {
    static const uint Sides = Scale * 2;
    float radius;
    float reach() { return Base::reach() + radius; }
    static Ring unit() { Ring ring = { 0, 0, 1 }; return ring; }
    Ring operator*(float by) { Ring ring = { origin, radius * by }; return ring; }
    bool operator<(Ring other) { return radius < other.radius; }
    float operator()(float turn) { return turn * radius; }
  };
  float distance_of(Base base) { return base.origin.y; }
}

struct Stack {
  uint items[8];
  uint size;
  void push(uint item) { items[size++] = item; }
  uint pop() { return items[--size]; }
  uint operator[](uint index) { return items[index]; }
};

struct Flags {
  uint low : 3;
  int offset : 6;
  shapes::Kind kind : 5;
  uint high : 20;
  float weight;
};

struct Units { static const float metre; };
const float Units::metre = f32(100);
static const float kilometre = Units::metre * 1000;

static Stack everyones;
groupshared Stack groups;
RWStructuredBuffer<shapes::Ring> Rings : register(u1);

[numthreads(1, 1, 1)]
void main() {
  using namespace shapes;
  Ring ring = Ring::unit() * f32(4);
  ring.move(float2(1, 2));
  putf(ring.reach());
  putf(ring.Base::reach());
  putf(distance_of(ring));
  putf(ring.origin.x + ring(2));
  put(ring < ring * 2);
  put(Ring::Sides + Both + (uint)Side::Right);
  Rings[1] = ring;
  Rings[In[1]].move(10);
  putf(Rings[1].reach());

  putf(kilometre);

  Stack stack = (Stack)0;
  groups.size = 0;
  for (uint i = 0; i < In[5]; i++) { stack.push(i * i); everyones.push(i); groups.push(i + 7); }
  put(stack.pop() + stack[2]);
  put(everyones.pop() * 10 + everyones.size);
  put(groups.pop() * 10 + groups.size);

  Flags flags = { u32(13), i32(-5), Box, 0xABCDE, 2 };
  put4(uint4(flags.low, flags.offset, flags.kind, flags.high));
  flags.offset -= 30;
  flags.low++;
  put(flags.high = 0x123456);
  put4(uint4(flags.low, flags.offset, flags.kind, flags.high));
}
