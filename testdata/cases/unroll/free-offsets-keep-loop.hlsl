// Flags: -T ps_6_7
// Expect: valid
// Listing has: !"llvm.loop.unroll.disable"
// From Shader Model 6.7 an offset need not be a constant, so the loop stays.
Texture2D image;
SamplerState smooth;

float4 main(float2 uv : UV) : SV_Target {
  float4 sum = 0;
  [loop] for (int x = -3; x <= 3; x++)
    sum += image.Sample(smooth, uv, int2(x, 0));
  return sum;
}
