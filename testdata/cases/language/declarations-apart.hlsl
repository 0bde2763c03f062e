// Flags: -T cs_6_6
// In: 3
// Out: 6 123 9 12
// Prototypes within a body, defaults over two declarations, a struct defined outside its
// template, and a template as a parameter.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

uint digits(uint a, uint b, uint c = 3);
uint digits(uint a, uint b = 2, uint c) { return a * 100 + b * 10 + c; }

template <typename T> struct Outer { struct Inner; };
template <typename T> struct Outer<T>::Inner { T value; T tripled() { return value * 3; } };

template <typename T> struct Box { T held; };
template <template <typename> class C> uint unbox(C<uint> box) { return box.held; }

[numthreads(1, 1, 1)]
void main() {
  uint twice(uint x);
  Out[0] = twice(In[0]);
  Out[1] = digits(1);
  Outer<uint>::Inner inner = {In[0]};
  Out[2] = inner.tripled();
  Box<uint> box = {In[0] * 4};
  Out[3] = unbox<Box>(box);
}

uint twice(uint x) { return x * 2; }
