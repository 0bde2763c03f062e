// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: alloca
// Good code reads the four words it needs straight from the read-only buffer, as it does without the method: 4 loads, no local array.
struct Face { uint bits; uint corner(uint n) { return bits >> 8 * n & 63; } };
struct Patch { uint corners[64]; Face faces[124]; };
StructuredBuffer<Patch> patches;
RWStructuredBuffer<uint3> result;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Patch patch = patches[id >> 7];
    uint n = id & 127;
    result[id] = uint3(patch.corners[patch.faces[n].corner(0)], patch.corners[patch.faces[n].corner(1)], patch.corners[patch.faces[n].corner(2)]);
}
