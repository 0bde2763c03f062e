// What every pass includes: constants, resources, and more helpers than any one of them needs.
#pragma once

#define PI 3.14159265
#define MAX_LIGHTS 16

struct Light {
  float3 position;
  float radius;
  float3 color;
  float intensity;
  float3 direction;
  float cone;
  float4x4 shadowMatrix;
};

struct Surface {
  float3 position;
  float3 normal;
  float3 albedo;
  float roughness;
  float metalness;
};

cbuffer Frame : register(b0) {
  float4x4 InverseViewProjection;
  float3 Eye;
  float Time;
  float3 FogColor;
  float FogDensity;
  float2 InverseSize;
  float Exposure;
  uint FrameIndex;
};

StructuredBuffer<Light> Lights : register(t0);
Texture2D<float4> Albedo : register(t1);
Texture2D<float4> Normals : register(t2);
Texture2D<float> Depth : register(t3);
Texture2DArray<float> ShadowMaps : register(t4);
TextureCube<float4> Sky : register(t5);
SamplerState Linear : register(s0);
SamplerComparisonState Nearer : register(s1);

template <typename T> T square(T x) { return x * x; }
template <typename T> T remap(T x, T low, T high) { return saturate((x - low) / (high - low)); }

float luminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }

float3 toLinear(float3 color) {
  return select(color <= 0.04045, color / 12.92, pow(abs(color + 0.055) / 1.055, 2.4));
}

float3 toGamma(float3 color) {
  return select(color <= 0.0031308, color * 12.92, 1.055 * pow(abs(color), 1.0 / 2.4) - 0.055);
}

float2 packNormal(float3 n) {
  n /= abs(n.x) + abs(n.y) + abs(n.z);
  float2 folded = (1 - abs(n.yx)) * select(n.xy >= 0, 1.0, -1.0);
  return (n.z >= 0 ? n.xy : folded) * 0.5 + 0.5;
}

float3 unpackNormal(float2 packed) {
  float2 f = packed * 2 - 1;
  float3 n = float3(f, 1 - abs(f.x) - abs(f.y));
  float t = saturate(-n.z);
  n.xy += select(n.xy >= 0, -t, t);
  return normalize(n);
}

uint hash(uint x) {
  x ^= x >> 16;
  x *= 0x7feb352d;
  x ^= x >> 15;
  x *= 0x846ca68b;
  return x ^ (x >> 16);
}

float random(uint2 pixel, uint seed) { return hash(pixel.x + hash(pixel.y + hash(seed))) / 4294967296.0; }

float noise(float2 p) {
  uint2 cell = uint2(int2(floor(p)));
  float2 f = smoothstep(0, 1, frac(p));
  float top = lerp(random(cell, 0), random(cell + uint2(1, 0), 0), f.x);
  float bottom = lerp(random(cell + uint2(0, 1), 0), random(cell + 1, 0), f.x);
  return lerp(top, bottom, f.y);
}

float3 worldPosition(float2 uv, float depth) {
  float4 p = mul(InverseViewProjection, float4(uv * float2(2, -2) + float2(-1, 1), depth, 1));
  return p.xyz / p.w;
}

Surface loadSurface(uint2 pixel) {
  float4 albedo = Albedo[pixel];
  float4 normal = Normals[pixel];
  Surface surface;
  surface.position = worldPosition((pixel + 0.5) * InverseSize, Depth[pixel]);
  surface.normal = unpackNormal(normal.xy);
  surface.albedo = toLinear(albedo.rgb);
  surface.roughness = max(normal.z, 0.04);
  surface.metalness = albedo.a;
  return surface;
}

float distribution(float nh, float roughness) {
  float a = square(square(roughness));
  return a / (PI * square(square(nh) * (a - 1) + 1));
}

float visibility(float nv, float nl, float roughness) {
  float k = square(roughness + 1) / 8;
  return 0.25 / (lerp(nv, 1, k) * lerp(nl, 1, k));
}

float3 fresnel(float3 f0, float vh) { return lerp(f0, 1, pow(1 - vh, 5)); }

float3 reflectance(Surface s, float3 view, float3 toLight) {
  float3 h = normalize(view + toLight);
  float nl = saturate(dot(s.normal, toLight));
  float nv = saturate(dot(s.normal, view));
  float3 f = fresnel(lerp(0.04, s.albedo, s.metalness), saturate(dot(view, h)));
  float3 specular = f * distribution(saturate(dot(s.normal, h)), s.roughness) * visibility(nv, nl, s.roughness);
  return ((1 - f) * (1 - s.metalness) * s.albedo / PI + specular) * nl;
}

float attenuation(Light light, float3 toLight, float span) {
  float window = square(saturate(1 - square(square(span / light.radius))));
  return window / (square(span) + 1) * remap(dot(-toLight, light.direction), light.cone, 1.0f);
}

float shadow(Light light, uint index, float3 position, float angle) {
  float4 p = mul(light.shadowMatrix, float4(position, 1));
  p.xyz /= p.w;
  float lit = 0;
  [unroll] for (uint tap = 0; tap < TAPS; ++tap) {
    float2 offset;
    sincos(angle + tap * 2.39996, offset.y, offset.x);
    offset *= sqrt((tap + 0.5) / TAPS) * 0.002;
    lit += ShadowMaps.SampleCmpLevelZero(Nearer, float3(p.xy + offset, index), p.z);
  }
  return lit / TAPS;
}

float3 ambient(Surface s, float3 view) {
  float3 mirrored = Sky.SampleLevel(Linear, reflect(-view, s.normal), s.roughness * 8).rgb;
  float3 diffuse = Sky.SampleLevel(Linear, s.normal, 8).rgb * s.albedo;
  return lerp(diffuse, mirrored, fresnel(lerp(0.04, s.albedo, s.metalness), saturate(dot(s.normal, view))));
}

float3 fog(float3 color, float3 position) {
  float density = FogDensity * (0.5 + noise(position.xz * 0.1 + Time));
  return lerp(FogColor, color, exp(-density * distance(Eye, position)));
}

float3 tonemap(float3 color) {
  color *= Exposure;
  return saturate(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14));
}

// One pass in ten reaches this.
float3 grain(float3 color, uint2 pixel) {
  const float strength = 0.0625;
  return color + (random(pixel, FrameIndex) - 0.5) * strength * (1 - luminance(color));
}
