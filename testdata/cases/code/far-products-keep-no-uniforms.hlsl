// Flags: -T cs_6_0 -O3
// In: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
// Constants: 1073741824 1077936128
// Out: 6 24 4664
// DXC: It multiplies `bias` in the order of the source.
// Listing matches: uitofp.*\n.*fmul.*\n.*fmul.*\n.*bufferLoad
// Listing matches: fadd.*\n.*fmul.*\n.*fmul.*\n.*fptoui
// Good code keeps one vector register for `bias`, whose uniform is multiplied last, and none for `size * zoom`.
StructuredBuffer<uint> source;
RWStructuredBuffer<uint> result;
float size, zoom;

[numthreads(1, 1, 1)]
void main()
{
    result[0] = source[1] * size * zoom;
    float bias = source[2] * size * source[3], sum = 0;
    [unroll] for (uint i = 4; i < 20; i++)
        sum += abs(source[i] + bias) * i;
    result[1] = source[4] * size * zoom;
    result[2] = sum;
}
