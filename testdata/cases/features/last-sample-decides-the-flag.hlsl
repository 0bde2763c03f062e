// Flags: -T ps_6_9
// Expect: valid
Texture2D<float> shadow; Texture2D color; SamplerComparisonState cs; SamplerState s;
float4 main(float3 p : P) : SV_Target { float lit = shadow.SampleCmpBias(cs, p.xy, p.z, 0.5); return color.Sample(s, p.xy * lit); }
