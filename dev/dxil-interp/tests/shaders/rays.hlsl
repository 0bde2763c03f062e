// Flags: -T lib_6_5
// Control: 1.9
// Fault: 0xff, 0, 1, 0, ray => 0xff, 0, 1, 1, ray
// Fault: ray = {origin, 0.1, => ray = {origin, 0.2,
// Fault: path.depth + 1 => path.depth + 2
// Fault: float3 colour; uint depth; => uint depth; float3 colour;
// Fault: IgnoreHit() => AcceptHitAndEndSearch()
// Fault: RayTCurrent() / 2 => RayTMin() / 2
// Fault: ObjectToWorld3x4()[1][3] => WorldToObject3x4()[1][3]
// Fault: CallShader(2, => CallShader(3,
// Fault: query.CandidatePrimitiveIndex() => query.CandidateInstanceID()
// Fault: query.CommitNonOpaqueTriangleHit(); => query.Abort();
// Fault: RayQuery<RAY_FLAG_NONE> => RayQuery<RAY_FLAG_CULL_OPAQUE>
// Fault: query.CommittedRayT() => query.RayTMin()
struct Path { float3 colour; uint depth; };
struct Spot { float2 at; };
RaytracingAccelerationStructure scene;
RWTexture2D<float4> picture;

[shader("raygeneration")] void launch() {
  float3 origin = DispatchRaysIndex() / (float3)DispatchRaysDimensions();
  RayDesc ray = {origin, 0.1, float3(0, 0, 1), 100};
  Path path = (Path)0;
  TraceRay(scene, 0, 0xff, 0, 1, 0, ray, path);
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(scene, 0, 1, ray);
  while (query.Proceed())
    if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE && query.CandidatePrimitiveIndex() > 1)
      query.CommitNonOpaqueTriangleHit();
  float distance = query.CommittedStatus() == COMMITTED_TRIANGLE_HIT ? query.CommittedRayT() : -1;
  picture[DispatchRaysIndex().xy] = float4(path.colour, distance);
}

[shader("intersection")] void sphere() {
  Spot spot = {ObjectRayOrigin().xy};
  if (ReportHit(1, 0, spot)) ReportHit(RayTCurrent() / 2, 1, spot);
}

[shader("anyhit")] void cut(inout Path path, Spot spot) {
  path.depth = path.depth + 1;
  if (spot.at.x < 0.5) IgnoreHit();
}

[shader("closesthit")] void shade(inout Path path, Spot spot) {
  path.colour = ObjectToWorld3x4()[1][3] * spot.at.y;
  CallShader(2, path);
}

[shader("miss")] void sky(inout Path path) { path.colour = WorldRayDirection(); }
[shader("callable")] void dim(inout Path path) { path.colour *= 0.5; }
