// Flags: -T gs_6_0
// Expect: valid
// Listing has: InputPrimitive=patch5
// A geometry shader can take a patch.
struct Vertex { float4 position : SV_Position; };

[maxvertexcount(1)]
void main(InputPatch<Vertex, 5> patch, inout PointStream<Vertex> points) { points.Append(patch[4]); }
