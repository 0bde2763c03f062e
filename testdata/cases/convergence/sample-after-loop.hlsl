// Flags: -T ps_6_0
// Expect: valid
// Listing matches: (?s)waveActiveOp.*dx.break.cond.*br i1.*call [^\n]*dx.op.sample\.
// DXC: it reads the condition once, before the loop.
// A sample after a loop needs its whole quad, so it comes after the loop's last branch.
Texture2D image;
SamplerState smooth;

float4 main(float2 uv : UV, uint key : KEY) : SV_Target {
  float sum;
  for (;;) {
    if (WaveReadLaneFirst(key) == key) {
      sum = WaveActiveSum(uv.x);
      break;
    }
  }
  return image.Sample(smooth, uv + sum);
}
