// Flags: -T cs_6_0
// Constants: 5
// Out: 5 3
// The state objects of effects take no room, and their names stay free for the source.
RWStructuredBuffer<uint> Out : register(u0);

BlendState Additive { BlendEnable[0] = TRUE; };
DepthStencilState NoDepth { DepthEnable = FALSE; };
cbuffer Constants : register(b0) { RasterizerState Wire; uint five; };
PixelShader Shade = CompileShader(ps_4_0, shade());

[numthreads(1, 1, 1)]
void main()
{
    uint Texture = 3;
    Out[0] = five;
    Out[1] = Texture;
}
