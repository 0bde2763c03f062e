// Flags: -T ps_6_1
// Expect: error
// Message: needs a constant
// DXC: its validator refuses the result.
// No unrolling can make this vertex a constant.
float4 main(nointerpolation float4 colour : COLOR, uint corner : CORNER) : SV_Target {
  return GetAttributeAtVertex(colour, corner);
}
