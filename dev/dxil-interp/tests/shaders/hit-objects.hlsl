// Flags: -T lib_6_9
// Fault: hit.IsMiss() => hit.IsHit()
// Fault: MakeMiss(0, 3, => MakeMiss(0, 4,
// Fault: SetShaderTableIndex(7) => SetShaderTableIndex(8)
// Fault: hit.GetInstanceID(), 2) => hit.GetInstanceID(), 3)
// Fault: spot.at.y => spot.at.x
// Fault: reordercoherent =>
struct [raypayload] Path { float light : read(caller, closesthit) : write(caller, closesthit); };
struct Spot { float2 at; };
RaytracingAccelerationStructure scene;
reordercoherent RWBuffer<float> result;

[shader("raygeneration")] void launch() {
  RayDesc ray = {(float3)DispatchRaysIndex(), 0, float3(0, 1, 0), 9};
  Path path = {1};
  dx::HitObject hit = dx::HitObject::TraceRay(scene, 0, 1, 0, 1, 0, ray, path);
  if (hit.IsMiss())
    hit = dx::HitObject::MakeMiss(0, 3, ray);
  else
    hit.SetShaderTableIndex(7);
  dx::MaybeReorderThread(hit, hit.GetInstanceID(), 2);
  dx::HitObject::Invoke(hit, path);
  Spot spot;
  hit.GetAttributes(spot);
  result[DispatchRaysIndex().x] = path.light + spot.at.y;
}
