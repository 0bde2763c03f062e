// What the hit groups of a ray tracing library share: geometry, textures, lights and the camera.

struct Vertex { float3 position, normal; float4 tangent; float2 uv; };
struct Mesh { uint indices, vertices, textures; };
struct Light { float3 position; float range; float3 colour; };
struct Path { float3 light, share, direction; float distance; uint seed; };
struct Shadow { bool isLit; };

cbuffer Frame : register(b0) { float4x4 ToWorld; float3 Eye; uint LightCount; float Time; }
RaytracingAccelerationStructure World : register(t0);
StructuredBuffer<Mesh> Meshes : register(t1);
StructuredBuffer<Vertex> Vertices : register(t2);
StructuredBuffer<Light> Lights : register(t3);
ByteAddressBuffer Indices : register(t4);
Texture2D<float4> Textures[] : register(t0, space1);
RWTexture2D<float4> Picture : register(u0);
SamplerState Smooth : register(s0);

struct Surface {
  float3 position, normal, tangent, colour, glow;
  float2 uv;
  float roughness, metal;
  uint textures;

  float4 Map(uint slot, float2 at) {
    return Textures[NonUniformResourceIndex(textures + slot)].SampleLevel(Smooth, at, 0);
  }

  void Bump(float2 slope) {
    normal = normalize(normal + slope.x * tangent + slope.y * cross(normal, tangent));
  }
};

Surface Locate(float2 barycentrics) {
  Mesh mesh = Meshes[InstanceID()];
  uint3 corners = mesh.vertices + Indices.Load3(mesh.indices + 12 * PrimitiveIndex());
  float3 weights = float3(1 - barycentrics.x - barycentrics.y, barycentrics);
  Surface s = (Surface)0;
  [unroll] for (uint i = 0; i < 3; i++) {
    Vertex v = Vertices[corners[i]];
    s.normal += v.normal * weights[i];
    s.tangent += v.tangent.xyz * v.tangent.w * weights[i];
    s.uv += v.uv * weights[i];
  }
  s.normal = normalize(mul((float3x3)ObjectToWorld3x4(), s.normal));
  s.tangent = normalize(mul((float3x3)ObjectToWorld3x4(), s.tangent));
  s.position = WorldRayOrigin() + RayTCurrent() * WorldRayDirection();
  s.textures = mesh.textures;
  return s;
}

float Noise(float2 at) {
  float2 cell = floor(at), blend = smoothstep(0, 1, frac(at));
  float4 corners = frac(sin(dot(cell, float2(1, 57)) + float4(0, 1, 57, 58)) * 43758.55);
  return lerp(lerp(corners.x, corners.y, blend.x), lerp(corners.z, corners.w, blend.x), blend.y);
}

float3 Reflectance(Surface s, float3 toEye, float3 toLight) {
  float3 halfway = normalize(toEye + toLight);
  float nl = saturate(dot(s.normal, toLight)), nv = abs(dot(s.normal, toEye)) + 1e-5;
  float nh = saturate(dot(s.normal, halfway)), alpha = s.roughness * s.roughness;
  float spread = alpha / ((nh * alpha * nh * alpha - nh * nh) + 1);
  float visible = 0.5 / lerp(2 * nl * nv, nl + nv, alpha);
  float3 fresnel = lerp(lerp(0.04, s.colour, s.metal), 1, pow(1 - saturate(dot(toEye, halfway)), 5));
  return nl * (s.colour * (1 - s.metal) + spread * spread * visible * fresnel) / 3.14159265;
}

void Shade(inout Path path, Surface s) {
  path.light += path.share * s.glow;
  for (uint i = 0; i < LightCount; i++) {
    Light light = Lights[i];
    float distance = length(light.position - s.position);
    if (distance > light.range) continue;
    RayDesc ray = { s.position, 0.01, (light.position - s.position) / distance, distance };
    Shadow shadow = { false };
    TraceRay(World, RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER, 1, 0, 0, 1, ray, shadow);
    float3 reflected = Reflectance(s, -WorldRayDirection(), ray.Direction);
    if (shadow.isLit) path.light += path.share * reflected * light.colour / (distance * distance);
  }
  path.share *= s.colour;
  path.direction = reflect(WorldRayDirection(), s.normal);
  path.distance = RayTCurrent();
}

[shader("miss")] void Sky(inout Path path) { path.distance = -1; }
[shader("miss")] void Lit(inout Shadow shadow) { shadow.isLit = true; }

[shader("raygeneration")] void Camera() {
  float2 at = 2 * (DispatchRaysIndex().xy + 0.5) / DispatchRaysDimensions().xy - 1;
  Path path = { 0, 0, 0, 1, 1, 1, normalize(mul(ToWorld, float4(at, 1, 0)).xyz), 0, 0 };
  RayDesc ray = { Eye, 0.01, path.direction, 1000 };
  for (uint bounce = 0; bounce < 3 && path.distance >= 0; bounce++) {
    TraceRay(World, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, path);
    ray.Origin += ray.Direction * path.distance;
    ray.Direction = path.direction;
  }
  Picture[DispatchRaysIndex().xy] = float4(path.light, 1);
}
