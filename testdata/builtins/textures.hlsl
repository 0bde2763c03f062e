// Flags: -T ps_6_8 -enable-16bit-types
// Every method of the textures. The DXIL ops are compared with DXC's.
Texture1D<float> t1; Texture1DArray<float2> t1a; Texture2D t2; Texture2DArray<half4> t2a;
Texture3D<float3> t3; TextureCube tc; TextureCubeArray tca; Texture2D<uint> bits;
Texture2DMS<int2> ms; Texture2DMSArray<float4, 4> msa;
RWTexture1D<uint> w1; RWTexture2DArray<unorm float2> w2a; RWTexture3D<double> w3;
RWTexture2DMS<float4> wms; RWTexture2D<uint64_t> w64; RasterizerOrderedTexture2D<int> ordered;
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> feedback;
SamplerState s; SamplerComparisonState c;

float4 main(float4 p : P, nointerpolation int4 i : I) : SV_Target {
  uint status, w, h, d, n;
  float4 r = t1.Sample(s, p.x, 1) + t1a.Sample(s, p.xy).xyxy + t2.Sample(s, p.xy, int2(1, -2), p.z, status);
  r += CheckAccessFullyMapped(status);
  r += t2a.SampleBias(s, p.xyz, p.w) + t3.SampleLevel(s, p.xyz, 2, int3(1, 2, 3)).xyzz;
  r += tc.SampleGrad(s, p.xyz, p.yzw, p.zwx, 0.5) + tca.SampleBias(s, p, 20, 1);
  r += t2.SampleGrad(s, p.xy, p.zw, p.wz) + t1.SampleCmp(c, p.x, p.y) + tc.SampleCmpLevelZero(c, p.xyz, p.w);
  r += t2.SampleCmpLevel(c, p.xy, p.z, 3, i.xy) + t2.SampleCmpBias(c, p.xy, p.z, 1, 0, 2);
  r += t2.SampleCmpGrad(c, p.xy, p.z, p.zw, p.wx);
  r += t2.CalculateLevelOfDetail(s, p.xy) + tca.CalculateLevelOfDetailUnclamped(c, p.xyz);
  r += t2.Gather(s, p.xy) + t2a.GatherGreen(s, p.xyz, i.xy) + tc.GatherAlpha(s, p.xyz);
  r += t2.GatherBlue(s, p.xy, int2(0, 1), int2(2, 3), int2(4, 5), int2(6, 7));
  r += t2.GatherCmp(c, p.xy, p.z) + tca.GatherCmpGreen(c, p, 0.5) + bits.GatherRaw(s, p.xy, 1);
  r += t1.Load(i.xy) + t2.Load(i.xyz, int2(3, 4)) + t2a[i.xyz] + t3.mips[2][i.xyz].xyzz;
  r += ms.Load(i.xy, 3).xyxy + msa.sample[1][i.xyz] + ms.GetSamplePosition(i.x).xyxy;
  r += w1.Load(i.x) + w2a[i.xyz].xyxy + (float)w3[i.xyz] + wms.Load(i.xy, 1);
  t1a.GetDimensions(1, w, h, n); r += w + h + n;
  tca.GetDimensions(w, h, d); r += w + h + d;
  msa.GetDimensions(w, h, d, n); r += w + h + d + n;
  w3.GetDimensions(r.x, r.y, d); r += d;
  w1[i.y] = 1; w2a[i.zyx] = p.xy; w3[i.yzw] = p.x; wms.sample[2][i.zw] = p; ordered[i.xy] += 1;
  InterlockedMax(w1[i.z], i.x, w); InterlockedAdd(w64[i.xy], 1);
  InterlockedCompareStore(w1[i.w], 1, 2);
  feedback.WriteSamplerFeedback(t2, s, p.xy); feedback.WriteSamplerFeedbackBias(t2, s, p.xy, 1, 2);
  feedback.WriteSamplerFeedbackGrad(t2, s, p.xy, p.zw, p.wz);
  feedback.WriteSamplerFeedbackLevel(t2, s, p.xy, 1);

  clip(p.xy);
  r += ddx(p.x) + ddy_fine(p.y) + fwidth(p.z) + IsHelperLane() + GetRenderTargetSampleCount();
  r += GetRenderTargetSamplePosition(1).xyxy + EvaluateAttributeCentroid(p.y);
  r += EvaluateAttributeAtSample(p, 2) + EvaluateAttributeSnapped(p.zw, int2(1, 2)).xyxy;
  r += QuadReadAcrossX(p.x) + QuadReadAcrossY(p.y) + QuadReadAcrossDiagonal(i.x) + QuadReadLaneAt(p.w, 3);
  return r + w + QuadAny(i.x > 0) + QuadAll(i.y > 0) + GetAttributeAtVertex(i.z, 1);
}
