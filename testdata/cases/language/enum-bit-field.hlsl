// Flags: -T cs_6_0
// In: 2
// Out: 2 2 0xfffffffe 0xfffffffe
// A plain enum without negative variants is unsigned in a bit field.
ByteAddressBuffer In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

enum Plain { Opaque, Masked, Blended };
enum Negative { Back = -1, Front = 1 };
enum Typed : int { First, Second };
struct Material { Plain plain : 2; Negative negative : 2; Typed typed : 2; };

[numthreads(1, 1, 1)]
void main()
{
    Material material = { Opaque, Front, First };
    uint two = In.Load(0);
    Out[0] = (material.plain = (Plain)two);
    material.negative = (Negative)two;
    material.typed = (Typed)two;
    Out[1] = material.plain;
    Out[2] = material.negative;
    Out[3] = material.typed;
}
