// Flags: -T ps_6_6
// Flags: -T ps_6_2 -enable-16bit-types
// Bit fields, unnamed and empty structs, template arguments, namespaces, and arrays of buffers.
struct Empty {};
struct Tag { uint kind : 3; uint index : 20; uint next; int wide : 30; };
template <typename T, int N> struct Holder { T held; };
struct Mixed {
  float x;
  Empty none;
  struct { float p; };
  struct { float q; } named;
};

cbuffer Params {
  Tag tag;
  Empty nothing;
  Mixed mixed;
  Holder<float4, 2> vectors;
  Holder<Holder<uint, 1>, 3> nested;
  Holder<int64_t, 1> wide;
  Holder<min16uint2, 1> narrow;
  float4 indexed[4];
  float4 unused[4];
}

namespace Fog { float density; }
StructuredBuffer<Tag> grid[2][3];
StructuredBuffer<float> single[1];

float4 main(uint at : AT) : SV_Target {
  return tag.index + mixed.p + indexed[at] + Fog::density + grid[1][2][at].next + single[0][at];
}
