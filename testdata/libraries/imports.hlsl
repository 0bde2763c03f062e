// Functions that another library defines.
struct Hit { float distance; uint id; };
float noise(float3 at);
void trace(float3 at, out Hit hit);
export float rough(float3 at) { return noise(at) + noise(at * 2); }
export uint nearest(float3 at) {
  Hit hit;
  trace(at, hit);
  return hit.distance < rough(at) ? hit.id : 0;
}
