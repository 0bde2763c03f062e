// Flags: -T ps_6_7
// Expect: valid
// Listing has: Advanced Texture Ops
// `[loop]` asks for the variable offset.
Texture2D image;
SamplerState filter;

float4 main(float2 uv : UV) : SV_Target
{
    float4 sum = 0;
    [loop] for (int x = -2; x <= 2; x++)
        sum += image.Sample(filter, uv, int2(x, 0));
    return sum;
}
