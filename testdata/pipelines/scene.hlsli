// What every pipeline is given: a torus as a list of triangles, three textures and two samplers.

cbuffer Scene : register(b0) {
  float3 Light;
  float Time;
  float2 Tilt;
};

Texture2D<float4> Checks : register(t0);
Texture2D<float4> Bumps : register(t1);
Texture2D<float> Depths : register(t2);
SamplerState Smooth : register(s0);
SamplerComparisonState Nearer : register(s1);

struct Vertex {
  float3 position : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

struct Surface {
  float4 screen : SV_Position;
  float3 position : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD0;
};

float3x3 Rotation(float2 angles) {
  float2 s, c;
  sincos(angles, s, c);
  return mul(float3x3(c.y, 0, s.y, 0, 1, 0, -s.y, 0, c.y), float3x3(1, 0, 0, 0, c.x, -s.x, 0, s.x, c.x));
}

float4 Project(float3 position) {
  float distance = position.z + 4;
  return float4(position.xy * 2.6, distance * 0.9 - 1, distance);
}

Surface Place(Vertex v) {
  float3x3 rotation = Rotation(Tilt);
  Surface s;
  s.position = mul(rotation, v.position);
  s.normal = mul(rotation, v.normal);
  s.screen = Project(s.position);
  s.uv = v.uv;
  return s;
}

float3 Shade(float3 colour, float3 position, float3 normal) {
  float3 n = normalize(normal), l = normalize(Light);
  float3 halfway = normalize(l + normalize(float3(0, 0, -4) - position));
  float4 terms = lit(dot(n, l), dot(n, halfway), 40);
  return colour * (0.15 + 0.85 * terms.y) + 0.5 * terms.z;
}
