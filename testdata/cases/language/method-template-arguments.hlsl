// Flags: -T cs_6_0
// In: 5 6
// Out: 16 7 5 21 8 6 1 1 11
// After a `.`, a method template takes any arguments, and a field is compared.
ByteAddressBuffer In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

static const uint A = 2, B = 3;
static const bool Yes = true;

namespace ns { template <typename T, typename U> struct Pair { T first; U second; }; }
template <typename T> T low(T x) { return x; }

struct Base
{
    template <uint M, uint N> uint mix(uint x) { return M * x + N * 2; }
    template <uint N> uint a(uint x) { return N + x; }
    template <bool Is, typename T> uint keep(T x) { return Is ? x.x : 0; }
};

struct Derived : Base
{
    uint low;
    uint inherited(uint x) { return mix<B, B>(x); }
    uint early(Derived other) { return other.late<A, B>(1); }
    template <uint M, uint N> uint late(uint x) { return M * N + x * 5; }
};

uint both(bool x, bool y) { return x && y; }

[numthreads(1, 1, 1)]
void main()
{
    Derived d = (Derived)0;
    uint x = In.Load(0), y = In.Load(4);
    Out[0] = d.mix<A, B>(x);
    Out[1] = d.a<A & B>(x);
    Out[2] = d.keep<Yes && A == 2, vector<uint, 2> >(uint2(x, y));
    Out[3] = d.inherited(x);
    Out[4] = d.a<Yes ? B : A>(x);
    Out[5] = In.Load<ns::Pair<uint, uint> >(0).second;
    Out[6] = both(d.low < x, y > (x));
    Out[7] = d.low < x && y > (x);
    Out[8] = d.early(d);
}
