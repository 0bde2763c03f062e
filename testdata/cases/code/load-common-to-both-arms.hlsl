// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing matches: (?s)TextureLoad.*br i1
// Good code loads the texel once, before the branch, since both arms begin with the same load.
Texture2D<float4> source;
RWTexture2D<float4> result;
uint curve;

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (curve & id.x)
        result[id] = pow(source[id], 0.45);
    else
        result[id] = source[id];
}
