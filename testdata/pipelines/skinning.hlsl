// Each vertex blends two of four bone matrices, chosen at run time.
// Stages: vs ps
#include "scene.hlsli"

float4x3 Bone(uint index) {
  float3x3 turn = Rotation(float2(0.35 * index - 0.5, 0.1 * Time));
  return float4x3(turn, float3(0, 0.12 * index - 0.2, 0));
}

Surface vs(Vertex v, out float3 tint : COLOR) {
  float4x3 bones[4];
  for (uint i = 0; i < 4; ++i)
    bones[i] = Bone(i);
  float first;
  float weight = modf((v.position.x + 1.5) * 0.99, first);
  float4x3 skin = bones[first] * (1 - weight) + bones[first + 1] * weight;
  v.position = mul(float4(v.position, 1), skin);
  v.normal = mul(v.normal, (float3x3)skin);
  tint = float3(1 - first / 3, 0.4 + 0.4 * weight, 0.2 + first / 3);
  return Place(v);
}

float4 ps(Surface s, float3 tint : COLOR) : SV_Target {
  return float4(Shade(tint, s.position, s.normal), 1);
}
