// Flags: -T cs_6_4
// Expect: error
// Message: 6.5
RaytracingAccelerationStructure Scene;
RWBuffer<uint> Out;
[numthreads(1, 1, 1)] void main() {
  RayQuery<0> q;
  q.TraceRayInline(Scene, 0, 1, (RayDesc)0);
  Out[0] = q.Proceed();
}
