// Flags: -T gs_6_0
// Expect: valid
// A geometry shader need not take vertices.
struct Vertex { float4 position : SV_Position; };

[maxvertexcount(1)]
void main(inout PointStream<Vertex> points) { points.Append((Vertex)1); }
