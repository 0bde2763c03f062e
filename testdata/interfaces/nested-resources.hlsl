// Within a struct or a `cbuffer` block, each element of an array is a resource of its own.
// Flags: -T ps_6_0
// Flags: -T ps_6_6 -auto-binding-space 2
struct Material { Texture1D layers[3]; Texture1D mask; float scale; };

// This also puts `scale` in row 8 of `$Globals`.
Material material : register(t8);
cbuffer Block { Texture1D grid[2][2]; }
cbuffer Later { Texture1D first, second, third : register(t20, space1); }
Texture1D range[3];
float loose;

float4 main(uint i : INDEX) : SV_Target {
    return material.layers[2][0] + material.mask[0] + grid[1][0][0] + range[i][0] + first[0] + second[0] + third[0] + loose;
}
