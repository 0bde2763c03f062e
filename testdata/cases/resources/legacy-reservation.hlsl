// Flags: -T ps_6_0 -flegacy-resource-reservation
// Expect: valid
// Listing matches: ; used .* t3 
// The registers of a resource that nothing uses stay free.
Texture2D unused[3] : register(t0);
Texture2D used;

float4 main() : SV_Target { return used[uint2(0, 0)]; }
