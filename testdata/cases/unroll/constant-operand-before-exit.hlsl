// Flags: -T ps_6_1
// Expect: valid
// DXC: it copies the loop without the code before its exits.
// The code before a `break` or a `return` is unrolled with its loop, if it needs the counter as a constant.
Texture2D image;

float4 find(int3 at) {
  for (int x = -2; x <= 2; x++)
    if (image.Load(at + x).a > 0)
      return image.Load(at, int2(x, 1));
  return 0;
}

float4 flagged(int3 at) {
  float4 texel = 0;
  for (int x = -2; x <= 2; x++) {
    bool found = false;
    if (image.Load(at - x).a > 0) {
      texel = image.Load(at, int2(1, x));
      found = true;
    }
    if (found)
      break;
  }
  return texel;
}

float4 main(nointerpolation float4 colour : COLOR, float3 weights : SV_Barycentrics) : SV_Target {
  float4 nearest = 0;
  for (uint corner = 0; corner < 3; corner++) {
    if (weights[corner] > 0.5) {
      nearest = GetAttributeAtVertex(colour, corner);
      break;
    }
  }
  return nearest + find(colour.xyz) + flagged(colour.wzy);
}
