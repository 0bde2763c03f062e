// Flags: -T ps_6_1
// Expect: valid
// Listing has: !"llvm.loop.unroll.disable"
// Listing matches: (?s)attributeAtVertex.*i8 2\)
// DXC: it does not unroll a loop that asks not to be.
// Each loop that computes an operand which must be a constant is unrolled, and no other.
Texture2D image;
SamplerState smooth;
uint rounds;

float4 corner(float4 value, uint index) { return GetAttributeAtVertex(value, index); }

float4 main(nointerpolation float4 colour : COLOR, float2 uv : UV) : SV_Target {
  float4 sum = 0;
  [loop] for (uint round = 0; round < rounds; round++)
    [loop] for (uint i = 0; i < 3; i++)
      for (uint j = i; j < 3; j++)
        sum = sum * sum + corner(colour, j);

  int2 offsets[4];
  [loop] for (int k = 0; k < 4; k++)
    offsets[k] = int2(k, -k);
  sum += image.Sample(smooth, uv, offsets[3]);

  int last = 0;
  [loop] while (last * last < 20)
    last++;
  sum += image.Load(int3(uv, 0), last);

  for (int x = -3; x <= 3; x++)
    sum += sum * image.SampleGrad(smooth, uv, uv, uv, int2(x, 0));

  for (uint lane = 0; lane < 2; lane++)
    sum += sum * EvaluateAttributeAtSample(uv[lane], 1);
  return sum;
}
