// Samples with and without derivatives, and a comparison sampler.
Texture2D<float4> Albedo : register(t0);
Texture2D<float> Shadow : register(t1);
SamplerState Linear : register(s0);
SamplerComparisonState Nearer : register(s1);
export float4 albedo(float2 uv) { return Albedo.Sample(Linear, uv); }
export float lit_part(float3 at) { return Shadow.SampleCmpLevelZero(Nearer, at.xy, at.z); }
