// Flags: -T lib_6_9
// Expect: valid
// Listing matches: (?s)store float 7\.0.*@dx.op.hitObject_TraceRay.*load float.*@dx.op.rawBufferStore
// Listing matches: (?s)store float 5\.0.*@dx.op.hitObject_FromRayQueryWithAttrs
// An op that yields a hit object still reads and writes what it is pointed at.
RaytracingAccelerationStructure Scene;
RWStructuredBuffer<float> Out;
struct [raypayload] Payload { float x : read(caller, anyhit) : write(caller, anyhit); };
struct Attributes { float y; };

[shader("raygeneration")] void Camera() {
  RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 10 };
  Payload p = { 7 };
  dx::MaybeReorderThread(dx::HitObject::TraceRay(Scene, 0, 0xff, 0, 1, 0, ray, p));
  Out[0] = p.x;
  RayQuery<0> query;
  query.TraceRayInline(Scene, 0, 0xff, ray);
  Attributes at = { 5 };
  dx::MaybeReorderThread(dx::HitObject::FromRayQuery(query, 1, at));
}
