// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing matches: (?s)BufferStore.*BufferLoad
// Each piece is written before the next is read, so the copy needs few registers.
struct Large { float4 rows[8]; };
StructuredBuffer<Large> source;
RWStructuredBuffer<Large> result;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) { result[id] = source[id]; }
