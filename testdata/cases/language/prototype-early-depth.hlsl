// Flags: -T ps_6_0 -O3
// Expect: valid
// Listing has: !{i32 0, i64 8}
// `[earlydepthstencil]` on an entry's prototype sets the shader's flag.
[earlydepthstencil] float4 main() : SV_Target;

float4 main() : SV_Target { return 1; }
