// One path tracer, as a library of ray tracing shaders and as a compute shader with `RayQuery`.
// Its scene is a textured floor, a metal torus, a fence with holes, and two procedural spheres.

struct Vertex {
  float3 position, normal;
  float2 uv;
};

struct Material {
  uint firstVertex;
  float3 colour;
  float textureScale, mirror;
};

cbuffer Frame : register(b0) { uint Size, Samples; }
Texture2D<float4> Checks : register(t0);
RaytracingAccelerationStructure World : register(t1);
StructuredBuffer<Vertex> Vertices : register(t2);
StructuredBuffer<Material> Materials : register(t3);
RWTexture2D<float4> Picture : register(u0);
SamplerState Smooth : register(s0);

static const float3 Sun = normalize(float3(-0.6, 0.8, -0.35));

struct [raypayload] Hit {
  float distance : write(closesthit, miss) : read(caller);
  float3 normal : write(closesthit) : read(caller);
  float3 colour : write(closesthit) : read(caller);
  float mirror : write(closesthit) : read(caller);
};

struct SphereAttributes { float3 normal; };

Vertex Interpolate(uint material, uint primitive, float2 barycentrics) {
  float3 weights = float3(1 - barycentrics.x - barycentrics.y, barycentrics);
  Vertex sum = (Vertex)0;
  for (uint corner = 0; corner < 3; corner++) {
    Vertex v = Vertices[Materials[material].firstVertex + 3 * primitive + corner];
    sum.normal += v.normal * weights[corner];
    sum.uv += v.uv * weights[corner];
  }
  return sum;
}

bool IsHole(uint material, uint primitive, float2 barycentrics) {
  float2 uv = Interpolate(material, primitive, barycentrics).uv;
  return Checks.SampleLevel(Smooth, uv * 2, 0).g < 0.5;
}

// The unit sphere, in the space of its instance.
bool MeetsSphere(float3 origin, float3 direction, out float t, out SphereAttributes at) {
  float a = dot(direction, direction), b = dot(origin, direction);
  float square = b * b - a * (dot(origin, origin) - 1);
  t = (-b - sqrt(max(square, 0))) / a;
  at.normal = origin + t * direction;
  return square > 0;
}

void Describe(out Hit hit, uint id, float t, float3x4 toWorld, float3 normal, float2 uv) {
  Material material = Materials[id];
  hit.distance = t;
  hit.normal = normalize(mul((float3x3)toWorld, normal));
  hit.colour = material.colour;
  if (material.textureScale > 0)
    hit.colour *= Checks.SampleLevel(Smooth, uv * material.textureScale, 0).rgb;
  hit.mirror = material.mirror;
}

#if __SHADER_TARGET_STAGE == __SHADER_STAGE_LIBRARY

struct [raypayload] Shadow { bool isLit : write(caller, miss) : read(caller); };

Hit Trace(RayDesc ray) {
  Hit hit;
  TraceRay(World, RAY_FLAG_NONE, 0xff, 0, 0, 0, ray, hit);
  return hit;
}

bool IsLit(RayDesc ray) {
  Shadow shadow = { false };
  const uint flags = RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;
  TraceRay(World, flags, 0xff, 1, 0, 1, ray, shadow);
  return shadow.isLit;
}

[shader("miss")] void Sky(inout Hit hit) { hit.distance = -1; }
[shader("miss")] void Light(inout Shadow shadow) { shadow.isLit = true; }

[shader("closesthit")] void Triangle(inout Hit hit, BuiltInTriangleIntersectionAttributes at) {
  Vertex v = Interpolate(InstanceID(), PrimitiveIndex(), at.barycentrics);
  Describe(hit, InstanceID(), RayTCurrent(), ObjectToWorld3x4(), v.normal, v.uv);
}

[shader("closesthit")] void Sphere(inout Hit hit, SphereAttributes at) {
  Describe(hit, InstanceID(), RayTCurrent(), ObjectToWorld3x4(), at.normal, at.normal.xy);
}

[shader("anyhit")] void Holes(inout Hit hit, BuiltInTriangleIntersectionAttributes at) {
  if (IsHole(InstanceID(), PrimitiveIndex(), at.barycentrics)) IgnoreHit();
}

[shader("anyhit")] void ShadowHoles(inout Shadow shadow, BuiltInTriangleIntersectionAttributes at) {
  if (IsHole(InstanceID(), PrimitiveIndex(), at.barycentrics)) IgnoreHit();
}

[shader("intersection")] void Round() {
  float t;
  SphereAttributes at;
  if (MeetsSphere(ObjectRayOrigin(), ObjectRayDirection(), t, at)) ReportHit(t, 0, at);
}

#else

template <typename Query> void Search(inout Query query, RayDesc ray, inout SphereAttributes nearest) {
  query.TraceRayInline(World, RAY_FLAG_NONE, 0xff, ray);
  while (query.Proceed()) {
    if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) {
      uint id = query.CandidateInstanceID(), primitive = query.CandidatePrimitiveIndex();
      if (!IsHole(id, primitive, query.CandidateTriangleBarycentrics()))
        query.CommitNonOpaqueTriangleHit();
      continue;
    }
    float t;
    SphereAttributes at;
    bool meets = MeetsSphere(query.CandidateObjectRayOrigin(), query.CandidateObjectRayDirection(), t, at);
    if (meets && t >= query.RayTMin() && t <= query.CommittedRayT()) {
      query.CommitProceduralPrimitiveHit(t);
      nearest = at;
    }
  }
}

Hit Trace(RayDesc ray) {
  RayQuery<RAY_FLAG_NONE> query;
  SphereAttributes sphere = (SphereAttributes)0;
  Search(query, ray, sphere);
  Hit hit = (Hit)-1;
  if (query.CommittedStatus() == COMMITTED_NOTHING) return hit;
  Vertex v = { 0, 0, 0, sphere.normal, sphere.normal.xy };
  uint id = query.CommittedInstanceID();
  if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT)
    v = Interpolate(id, query.CommittedPrimitiveIndex(), query.CommittedTriangleBarycentrics());
  Describe(hit, id, query.CommittedRayT(), query.CommittedObjectToWorld3x4(), v.normal, v.uv);
  return hit;
}

bool IsLit(RayDesc ray) {
  RayQuery<RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH> query;
  SphereAttributes unused = (SphereAttributes)0;
  Search(query, ray, unused);
  return query.CommittedStatus() == COMMITTED_NOTHING;
}

#endif

float Random(inout uint state) {
  state = state * 747796405 + 2891336453;
  uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737;
  return ((word >> 22 ^ word) >> 8) / 16777216.0;
}

float3 OnSphere(inout uint state) {
  float z = 2 * Random(state) - 1, angle = 6.2831853 * Random(state);
  return float3(sqrt(1 - z * z) * float2(cos(angle), sin(angle)), z);
}

float3 Follow(RayDesc ray, inout uint state) {
  float3 light = 0, share = 1;
  for (uint bounce = 0; bounce < 4; bounce++) {
    Hit hit = Trace(ray);
    if (hit.distance < 0)
      return light + share * lerp(float3(0.7, 0.7, 0.65), float3(0.15, 0.3, 0.7), sqrt(saturate(ray.Direction.y)));
    float3 normal = faceforward(hit.normal, ray.Direction, hit.normal);
    ray.Origin += ray.Direction * hit.distance + 0.01 * normal;
    share *= hit.colour;
    if (Random(state) < hit.mirror) {
      ray.Direction = reflect(ray.Direction, normal);
      continue;
    }
    ray.Direction = normalize(Sun + 0.03 * OnSphere(state));
    if (IsLit(ray)) light += share * saturate(dot(normal, Sun)) * float3(0.9, 0.8, 0.65);
    ray.Direction = normalize(normal + 0.999 * OnSphere(state));
  }
  return light;
}

void Render(uint2 pixel) {
  uint state = pixel.y * 9781 + pixel.x * 6271;
  float3 sum = 0;
  for (uint i = 0; i < Samples; i++) {
    float2 at = pixel;
    at.x += Random(state);
    at.y += Random(state);
    at = 2 * at / Size - 1;
    RayDesc ray = { float3(0, 2.2, -5.5), 0, normalize(float3(at.x, -at.y - 0.5, 2.1)), 100 };
    sum += Follow(ray, state);
  }
  Picture[pixel] = float4(sqrt(saturate(0.75 * sum / Samples)), 1);
}

#if __SHADER_TARGET_STAGE == __SHADER_STAGE_LIBRARY
[shader("raygeneration")] void Camera() { Render(DispatchRaysIndex().xy); }
#else
[numthreads(8, 8, 1)] void main(uint2 pixel : SV_DispatchThreadID) { Render(pixel); }
#endif
