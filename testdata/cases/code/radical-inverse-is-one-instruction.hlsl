// Flags: -T cs_6_0 -O3
// Expect: valid
// DXC: It keeps the shifts.
// Listing has: @dx.op.unary.i32(i32 30
// Listing lacks: lshr
// Listing lacks: fdiv
// Good code reverses the counter at once, though its range has changed the first swap, and knows that `w / w` is 1.
RWStructuredBuffer<float4> result;

uint reverse(uint v)
{
    v = v >> 16 | v << 16;
    v = (v & 0xaaaaaaaa) >> 1 | (v & 0x55555555) << 1;
    v = (v & 0xcccccccc) >> 2 | (v & 0x33333333) << 2;
    v = (v & 0xf0f0f0f0) >> 4 | (v & 0x0f0f0f0f) << 4;
    return (v & 0xff00ff00) >> 8 | (v & 0x00ff00ff) << 8;
}

[numthreads(1, 1, 1)]
void main()
{
    for (uint i = 0; i < 1024; i++)
    {
        float w = result[i].w;
        result[i] = reverse(i) * (w / w);
    }
}
