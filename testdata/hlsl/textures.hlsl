// Texels by subscript: mip levels, `unorm` elements and stores to single components.
// Flags: -T cs_6_0
// Flags: -T cs_6_6
#include "check.hlsli"

Texture2D<unorm float4> Picture : register(t3);
RWTexture2D<float4> Canvas : register(u2);

float4 texel(Texture2D<float4> picture, uint2 at) { return picture[at]; }

[numthreads(1, 1, 1)]
void main() {
  uint one = In[1];
  putf4(texel(Picture, uint2(one, 2)));
  putf4(Picture.mips[one][uint2(1, 0)]);
  putf(Picture[one.xx][one]);
  Canvas[uint2(0, one)] = Picture[int2(3, 3)].wzyx;
  Canvas[uint2(0, one)] += 1;
  putf4(Canvas[uint2(0, 1)]);
}
