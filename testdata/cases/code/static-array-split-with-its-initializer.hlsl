// Flags: -T cs_6_0
// Out: 2026 4040
struct Pair { uint2 low; uint high; };
static Pair pairs[2] = { 1, 2, 20, 3, 4, 30 };
RWStructuredBuffer<uint> result : register(u0);

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    pairs[id].high += 6 + 4 * id;
    result[id] = 1000 * pairs[id].low.y + pairs[id].high;
}
