// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing has: alloca [24 x float]
// Listing lacks: [96 x float]
// Good code has one array of 24 floats for each component, so each stays under the driver's limit for registers: no scratch memory.
StructuredBuffer<float4> source;
RWStructuredBuffer<float4> result;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float4 taps[24];
    [unroll] for (uint i = 0; i < 24; i++)
        taps[i] = source[id + i];
    result[id] = taps[asuint(taps[0].x) % 24];
}
