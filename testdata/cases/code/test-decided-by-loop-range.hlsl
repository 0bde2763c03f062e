// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: fsub
// Good code knows that `6 + i` is never 0 for i in 0..15, and keeps one sample and no branch in the loop.
Texture2D<float> source;
SamplerState linearClamp;
RWStructuredBuffer<float> result;

float fetch(float2 uv, uint slice)
{
    if (slice == 0)
        return source.SampleLevel(linearClamp, uv, 0) + source.SampleLevel(linearClamp, uv.yx, 0) + source.SampleLevel(linearClamp, -uv, 0);
    return source.SampleLevel(linearClamp, uv + slice, 0);
}

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float sum = 0;
    for (uint i = 0; i < 16; i++)
        for (float t = 0; t < id; t += 1 + sum)
            sum += fetch(float2(t, sum), 6 + i);
    result[id] = sum;
}
