// Flags: -T cs_6_0
// Out: 1
// A method can be called by way of a base that is a template's instance.
RWStructuredBuffer<uint> Out : register(u0);
template <typename T, int N> struct Base { T v; uint f() { return N; } };
struct Derived : Base<float2, 1> { uint f() { return 7; } };
[numthreads(1, 1, 1)] void main() { Derived d = (Derived)0; Out[0] = d.Base<float2, 1>::f(); }
