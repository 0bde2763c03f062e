// Flags: -T cs_6_0 -O3
// In: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
// Out: 3808 6
// Listing matches: = fsub fast float %\d+, %\d+\n.* = fmul fast float .*\n.*FAbs
// Good code keeps `centre` and `scale` through the taps, and not their product as well.
StructuredBuffer<uint> source;
RWStructuredBuffer<uint> result;

[numthreads(1, 1, 1)]
void main()
{
    float centre = source[3], scale = source[2], sum = 0;
    float offset = centre * scale;
    [unroll] for (uint i = 4; i < 20; i++)
        sum += abs(source[i] * scale - offset) * i;
    result[0] = sum;
    result[1] = centre * 2;
}
