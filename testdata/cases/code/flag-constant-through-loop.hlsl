// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: seldom
// `rare` is false or unset on every path.
StructuredBuffer<uint> source;
StructuredBuffer<uint> seldom;
RWStructuredBuffer<uint> result;

struct Best { uint value; bool rare; };

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Best best;
    best.value = 0;
    for (uint i = 0; i < id; i++)
        if (source[i] > best.value)
        {
            best.value = source[i];
            best.rare = false;
        }
    [branch] if (best.value > 0 && best.rare)
        result[id] = seldom[id];
    else
        result[id] = best.value;
}
