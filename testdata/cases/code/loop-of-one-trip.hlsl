// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: phi
// Good code has two tests and no loop: once a counter below 12 has grown by 16, its loop must end.
Texture2D<float> source;
RWTexture2D<float> result;

[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex, uint2 group : SV_GroupID)
{
    for (uint x = (lane & 7) * 2; x < 12; x += 16)
        for (uint y = (lane >> 3 & 7) * 2; y < 12; y += 16)
            result[group * 12 + uint2(x, y)] = source[group * 8 + uint2(x, y)];
}
