// Structs and arrays by value, results by pointer, out and inout.
struct Ray { float3 from; float3 to; int depth[2]; };
export Ray advance(Ray r, float t, uint i) {
  r.from += r.to * t;
  r.depth[i] += 1;
  return r;
}
export void split(float4 v, out float2 low, inout float rest) {
  low = v.xy;
  rest += v.z * v.w;
}
export void reset(inout Ray r) { r.depth[1] = 0; r.to = 0; }
export float pick(float table[4], uint i) { return table[i]; }
export bool positive(float2 v, bool both) { return both ? all(v > 0) : any(v > 0); }
