// Flags: -T lib_6_6
// Fault: v.position * 2 => v.position * 3
// Fault: points[2].uv[1] => points[1].uv[1]
// Fault: points[1].position.x => points[1].position.y
// Fault: at.y * factors.inside => at.z * factors.inside
// Fault: stream.RestartStrip(); =>
// Fault: triangles[i] => triangles[2 - i]
struct Vertex { float4 position : SV_Position; float2 uv[2] : UV; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

[shader("vertex")] Vertex vertex(Vertex v, uint id : SV_VertexID) {
  v.uv[id & 1] = (v.position * 2).xy;
  return v;
}

Factors factors(InputPatch<Vertex, 3> points) {
  Factors it = (Factors)points[2].uv[1].y;
  it.inside = points[1].position.x;
  return it;
}

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
Vertex hull(InputPatch<Vertex, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }

[shader("domain")] [domain("tri")]
float4 domain(Factors factors, float3 at : SV_DomainLocation, OutputPatch<Vertex, 3> points) : SV_Position {
  return points[0].position + at.y * factors.inside;
}

[shader("geometry")] [maxvertexcount(3)]
void geometry(triangle Vertex triangles[3], inout LineStream<Vertex> stream) {
  for (uint i = 0; i < 3; i++) stream.Append(triangles[i]);
  stream.RestartStrip();
}
