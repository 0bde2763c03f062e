// Exports that read handles which only the module's constructor stores.
StructuredBuffer<float4> Colours : register(t3);
RWByteAddressBuffer Raw : register(u1, space2);
RWBuffer<float> Typed : register(u0);
Buffer<uint> Unused : register(t9);
export float4 colour(uint i) { return Colours[i]; }
export void keep(uint at, float v) {
  Raw.Store(at, asuint(v));
  Typed[at] = Colours[0].x;
}
