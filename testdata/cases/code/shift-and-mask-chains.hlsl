// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: xor
// Listing matches: and i32 %\d+, 1016\n
// Good code does each field with one shift and one mask, and knows that `(x | 16) ^ 16` is `x` where that bit is clear.
RWStructuredBuffer<uint4> data;
uint widen(uint v) { return (v & 0x7F) << 3 | (v >> 7) << 15; }

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    uint word = data[id].x;
    uint gap = (word & ~15u) << 1 | (word & 15) | 16;
    data[id] = uint4(widen(word & 0xFF), widen(word >> 8 & 0xFF), widen(word >> 16 & 0xFF), gap ^ 16);
}
