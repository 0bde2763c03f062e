// Flags: -T ms_6_5
// Expect: error
// Message: 256
struct Vertex { float4 p : SV_Position; };
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out vertices Vertex v[257], out indices uint3 t[1]) { SetMeshOutputCounts(0, 0); }
