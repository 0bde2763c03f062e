// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing has: alloca [16 x float]
// Listing lacks: [48 x float]
// Good code has three arrays of 16 floats, so the driver picks each component among 16 registers and not among 48.
StructuredBuffer<float3> source;
RWStructuredBuffer<float3> result;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float3 block[16];
    for (uint i = 0; i < 16; i++) {
        float3 sum = 0;
        for (uint j = 0; j < id; j++)
            sum += normalize(cross(sin(source[i + j]), cos(sum)));
        block[i] = sum;
    }
    float3 top = 0;
    [unroll] for (uint k = 0; k < 16; k++)
        top = max(top, block[k]);
    result[id] = top;
}
