// Resources as fields, parameters, results and template arguments, and registers left to choose.
// Flags: -T cs_6_0
// Flags: -T cs_6_6
#include "check.hlsli"

struct Settings { float4 color; float weights[3]; };
struct Unused { RaytracingAccelerationStructure scene; RayDesc ray; };

ConstantBuffer<Settings> Chosen : register(space0);
ByteAddressBuffer Sources[2] : register(t1);
RWByteAddressBuffer Dropped;
RWByteAddressBuffer Spare : register(space0);

template <typename Buffer> struct Reader {
  Buffer buffer;
  uint at;
  static Reader open(Buffer buffer, uint at) { Reader reader; reader.buffer = buffer; reader.at = at; return reader; }
  template <typename T> T next() { at += sizeof(T); return buffer.template Load<T>(at - sizeof(T)); }
};

ByteAddressBuffer pick(ByteAddressBuffer all[2], uint index) { return all[index]; }
float weigh(Settings settings, uint index) { return settings.weights[index]; }
static const RWByteAddressBuffer Alias = Spare;

[numthreads(1, 1, 1)]
void main() {
  Reader<ByteAddressBuffer> reader = Reader<ByteAddressBuffer>::open(pick(Sources, In[1]), 8);
  putf3(reader.next<float3>());
  putf(reader.next<float>());
  putf(weigh(Chosen, In[2]) + Chosen.color.y);
  RayDesc ray = { Chosen.color, Chosen.color * 2 };
  putf(ray.TMax + RAY_FLAG_CULL_OPAQUE);
  Alias.Store(4, 11);
  row_major float2x2 by_rows = Chosen.color;
  Alias.Store(16, by_rows);
  Alias.Store(32, Sources[0].Load<float2x3>(0));
}
