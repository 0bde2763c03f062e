// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing has: alloca [32 x i32]
// Listing matches: = mul i32 %\d+, 8\n.*= add i32 (%\d+, 7|7, %\d+)\n.*getelementptr
// AMD's extension takes these atomics for operations on a matrix, which Proton finds by the shape of its index.
RWByteAddressBuffer extension : register(u0, space2147420894);
RWStructuredBuffer<uint> result;

struct Matrix { uint words[8]; };

Matrix filled(uint value)
{
    const uint fill = 0x50000033;
    Matrix m;
    uint unused;
    extension.InterlockedCompareExchange(fill, value, 0, unused);
    [unroll] for (uint i = 0; i < 8; i++)
        extension.InterlockedCompareExchange(fill | 1 << 24 | (i & 3) << 8 | (i & 4) << 10, 0, 0, m.words[i]);
    return m;
}

[numthreads(32, 1, 1)]
void main(uint group : SV_GroupID)
{
    Matrix all[4];
    [loop] for (uint i = 0; i < 4; i++)
        all[i] = filled(i);
    Matrix chosen = all[group + 1];
    [unroll] for (uint j = 0; j < 8; j++)
        result[j] = chosen.words[j];
}
