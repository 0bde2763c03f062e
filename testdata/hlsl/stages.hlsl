// An entry for each graphics stage, with nested structs, arrays, matrices and system values.
struct Surface {
  centroid float2 uv[2] : TEXCOORD1;
  nointerpolation uint material : MATERIAL;
  float3x2 frame : FRAME;
};

struct Vertex {
  float4 position : SV_Position;
  Surface surface;
  min16float fog : FOG;
};

struct Weights { float2 amount; int bone; };

Vertex vertex(float3 position : POSITION, Weights weights[2] : BLEND, float3x2 frame : FRAME,
              uint id : SV_VertexID, out float2 distances : SV_ClipDistance0) {
  Vertex v = { position, 1, weights[0].amount, weights[1].amount, weights[1].bone + id, frame, 0.5 };
  distances = position.xy;
  return v;
}

struct Targets { float4 colors[2] : SV_Target1; float depth : SV_DepthLessEqual; };

float4 pixel(Vertex v, bool front : SV_IsFrontFace, uint index : SV_SampleIndex,
             inout uint coverage : SV_Coverage, out Targets targets) : SV_Target0 {
  if (!front) discard;
  coverage &= 1u << index;
  targets.colors[0] = float4(v.surface.uv[0], v.surface.uv[1]);
  targets.colors[1] = v.surface.frame[2].xyxy * v.fog;
  targets.depth = v.position.z;
  return v.surface.material;
}

struct Layered { Vertex v; uint layer : SV_RenderTargetArrayIndex; };

void send(inout TriangleStream<Layered> stream, Vertex v, uint layer) {
  Layered layered = { v, layer };
  stream.Append(layered);
}

[maxvertexcount(3)] [instance(2)]
void geometry(triangle Vertex corners[3], uint instance : SV_GSInstanceID, uint id : SV_PrimitiveID,
              inout TriangleStream<Layered> stream) {
  [loop] for (uint i = 0; i < 3; i++) send(stream, corners[i], instance + id);
  stream.RestartStrip();
}

struct Spark { float3 at : AT; };

[maxvertexcount(2)]
void two_streams(point Vertex only[1], inout PointStream<Spark> near, inout PointStream<Spark> far) {
  Spark spark = { only[0].position.xyz };
  near.Append(spark);
  spark.at *= 2;
  far.Append(spark);
}

struct Factors {
  float edges[3] : SV_TessFactor;
  float inside : SV_InsideTessFactor;
  float3 middle : MIDDLE;
};

Factors factors(InputPatch<Vertex, 3> corners, const OutputPatch<Spark, 4> points, uint id : SV_PrimitiveID) {
  Factors all = { corners[id % corners.Length].position, points[3].at };
  return all;
}

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(4)] [patchconstantfunc("factors")] [maxtessfactor(15.5)]
Spark hull(InputPatch<Vertex, 3> corners, uint id : SV_OutputControlPointID) {
  Spark spark = { corners[min(id, 2)].position.xyz };
  return spark;
}

[domain("tri")]
float4 domain(Factors all, float3 at : SV_DomainLocation, const OutputPatch<Spark, 4> points) : SV_Position {
  return float4(at.x * points[0].at + at.y * points[1].at + at.z * all.middle, all.edges[1]);
}

#if __HLSL_VERSION == 2016
float brightness;

float4 legacy(float4 at : VPOS, out float depth : DEPTH) : COLOR1 {
  brightness *= 2;
  depth = at.z;
  return brightness;
}
#endif
