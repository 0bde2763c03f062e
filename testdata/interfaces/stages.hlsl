// What a stage's attributes and parameters add to its interface.
// Flags: -T vs_6_0 -E clipped
// Flags: -T hs_6_0 -E without_patch
// Flags: -T ps_6_0 -E helper
cbuffer Planes { float4 near, unused, far; }
struct Vertex { float2 uv : UV; float4 position : SV_Position; };

[clipplanes(near, far)]
Vertex clipped(float4 position : POSITION, uniform float2 uv : UV, out float fog : FOG) {
    Vertex vertex = { uv, position };
    fog = position.z;
    return vertex;
}

void factors(out float edges[2] : SV_TessFactor) { edges[0] = edges[1] = 4; }

[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
float4 without_patch(uint id : SV_OutputControlPointID) : POSITION { return id; }

float4 helper(float alpha : ALPHA) : SV_Target {
    clip(alpha);
    return IsHelperLane();
}
