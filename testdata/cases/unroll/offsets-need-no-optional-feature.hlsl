// Flags: -T ps_6_7
// Expect: valid
// Listing lacks: Advanced Texture Ops
// A variable offset is legal here, but only some devices have it, so the loops are unrolled.
Texture2D image;
SamplerState filter;

float4 main(float2 uv : UV) : SV_Target
{
    float4 sum = 0;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += image.Sample(filter, uv, int2(x, y)) + image.Load(int3(uv, 0), int2(y, x));
    return sum;
}
