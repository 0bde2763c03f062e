// Flags: -T cs_6_0
// Out: 16 12 20 5 8 3 4 13
// A type that is declared in a body sees the body's variables, which hide the globals.
RWStructuredBuffer<uint> Out : register(u0);
static const uint N = 1, M = 1;
static uint calls = 100;

[numthreads(1, 1, 1)]
void main()
{
    static const uint N = 4;
    const uint M = 3;
    typedef uint Row[N];
    using Lanes = vector<uint, M>;
    struct Five { uint a[N + 1]; uint most() { return M; } };
    enum Kind { Last = N + 1 };
    uint2 pair = Out[0];
    typedef __decltype(pair) Pair;
    struct { uint a[N]; } four = { 1, 2, 3, 4 };
    static uint calls = 6;
    struct Counter { uint next() { return calls++; } } counter;
    Five five = (Five)0;
    Out[0] = sizeof(Row);
    Out[1] = sizeof(Lanes);
    Out[2] = sizeof(Five);
    Out[3] = Last;
    Out[4] = sizeof(Pair);
    Out[5] = five.most();
    Out[6] = four.a[3];
    Out[7] = counter.next();
    Out[7] += calls;
}
