// Flags: -T ps_6_0
// Expect: valid
// Listing has: dx.break.cond
// DXC: it lets the sample leave the loop.
// A loop's counter is the same in every lane only inside the loop, so an access that it indexes stays there.
Texture2D albedo[] : register(t0, space1);
SamplerState smooth;
uint count;

float4 main(float2 uv : UV, uint material : MATERIAL) : SV_Target {
  float4 colour = 0;
  for (uint i = 0; i < count; i++) {
    if (i == material) {
      colour = albedo[i].SampleLevel(smooth, uv, 0);
      break;
    }
  }
  return colour;
}
