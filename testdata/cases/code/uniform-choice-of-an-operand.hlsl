// Flags: -T cs_6_0 -O3
// In: 4294967280 100
// Constants: 1 2 7
// Out: 4294967288 4294967280 93 100
// Listing matches: ashr i32 %\d+, %\d+
// Good code chooses among the uniforms, and then has one vector instruction for each result.
StructuredBuffer<int> source;
RWStructuredBuffer<int> result;
int mode, other, amount;

[numthreads(1, 1, 1)]
void main()
{
    int x = source[0], y = source[1];
    result[0] = mode != 2 ? x >> 1 : x;
    result[1] = other != 2 ? x >> 1 : x;
    result[2] = mode == 2 ? y : y - amount;
    result[3] = other == 2 ? y : y - amount;
}
