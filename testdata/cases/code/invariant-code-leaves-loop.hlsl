// Flags: -T cs_6_0 -O3
// Expect: valid
// DXC: It leaves these calls in the loop.
// Listing matches: (?s)Rsqrt.*Exp\(.*phi float.*Dot3
// Good code computes the normal and the power once, before the loop, and tests at its foot: about 12 machine instructions a trip.
StructuredBuffer<float3> source;
RWStructuredBuffer<float3> result;
uint count; float4x4 m;
[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float3 sum = 0, n = source[id];
    for (uint i = 0; i < count; i++)
        sum += dot(normalize(mul(m, float4(n, 0)).xyz), source[i]) * pow(n, 2.2);
    result[id] = sum;
}
