// Flags: -T ps_6_2 -enable-16bit-types
// Fault: Sample(smooth, uv) => Sample(sharp, uv)
// Fault: uv + 0.001 => uv
// Fault: int2(1, 0) => int2(0, 1)
// Fault: GatherRed => GatherGreen
// Fault: ddx_fine => ddy_fine
// Fault: clip(colour.a - 0.1) => clip(colour.a - 0.3)
// Fault: : TINT => : OTHER
// Fault: colour.g = early.g => colour.g = image.Sample(smooth, 2 * uv).g
// Same: float unset; => float unset = 5;
Texture2D image;
SamplerState smooth : register(s0), sharp : register(s1);

float4 main(float2 uv : UV, half tint : TINT, out float depth : SV_Depth) : SV_Target {
  float4 colour = image.Sample(smooth, uv) + image.SampleLevel(sharp, uv + 0.001, 1, int2(1, 0));
  float4 early = image.Sample(smooth, 2 * uv);
  float unset;
  [branch] if (uv.x > 0.5) {
    colour.g = early.g;
    unset = uv.y * 3;
  }
  clip(colour.a - 0.1);
  depth = ddx_fine(uv.y) + early.r + image.GatherRed(smooth, uv).z + (uv.y > 0.9 ? unset : 0);
  float never_set;
  return float4(colour.rgb * tint, never_set * 2 + 1);
}
