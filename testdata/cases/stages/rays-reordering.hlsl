// Flags: -T lib_6_9
// Expect: valid
// Listing has: dx.op.maybeReorderThread
// Listing has: dx.op.hitObject_Invoke
RaytracingAccelerationStructure Scene;
reordercoherent RWStructuredBuffer<float> Out;
struct [raypayload] Payload { float x : read(caller, miss) : write(caller, miss); };

[shader("raygeneration")] void Camera() {
  RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 10 };
  Payload p = { 1 };
  dx::HitObject hit = dx::HitObject::TraceRay(Scene, 0, 0xff, 0, 1, 0, ray, p);
  dx::MaybeReorderThread(hit, hit.GetInstanceID(), 4);
  dx::HitObject::Invoke(hit, p);
  Out[DispatchRaysIndex().x] = hit.IsHit() ? hit.GetRayTCurrent() : p.x;
}
