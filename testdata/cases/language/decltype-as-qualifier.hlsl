// Flags: -T cs_6_0
// Out: 3 1 4 7 2 9
// `__decltype(x)::` leads into a struct, in types, values and template arguments.
RWStructuredBuffer<uint> Out : register(u0);

template <uint N> struct Count
{
    static const uint value = N;
    using Lanes = vector<uint, N>;
    static void put(uint x) { Out[5] = x * N; }
};

Count<3> three() { return (Count<3>)0; }

[numthreads(1, 1, 1)]
void main()
{
    Count<2> two;
    Out[0] = (__decltype(three())::value);
    Out[1] = (__decltype(two)::value < 3);
    Out[2] = Count<__decltype(three())::value + 1>::value;
    __decltype(two)::Lanes lanes = uint2(3, 4);
    Out[3] = lanes.x + lanes.y;
    Out[4] = ((__decltype(two)::Lanes)2).y;
    __decltype(three())::put(3);
}
