// Flags: -T cs_6_0 -O3
// Constants: 1084227584 1073741824
// Out: 1091567616 3239051264 1102577664
// Listing lacks: -3.000000e+00
// Good code subtracts the uniforms and multiplies once. The last sum has no common factor.
RWStructuredBuffer<float> result;
float2 rotator;

[numthreads(1, 1, 1)]
void main()
{
    result[0] = rotator.x * 3 + rotator.y * -3;
    result[1] = rotator.x * -3 + rotator.y * 3;
    result[2] = rotator.x * 3 + rotator.y * 4;
}
