// Flags: -T cs_6_6
// Constants: 1 2 3 4 5 6 7 8 9 10 11 12 13
// Out: 1 5 9 13
// In a constant buffer's struct, an empty struct and an array of resources each start a row.
RWStructuredBuffer<uint> Out : register(u0);

struct Empty {};
struct Mixed { uint a; Empty none; uint b; Texture2D maps[2]; uint c; Empty last; };
cbuffer Constants : register(b0) { Mixed mixed; uint after; }

[numthreads(1, 1, 1)]
void main() { Out[0] = mixed.a; Out[1] = mixed.b; Out[2] = mixed.c; Out[3] = after; }
