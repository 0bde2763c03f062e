// Constant buffers, read by exports and by an entry.
cbuffer Frame : register(b1) { float time; float4 lights[3]; };
cbuffer Idle : register(b2) { float never; };
RWStructuredBuffer<float4> Out : register(u0);
export float4 light(uint i) { return lights[i] * time; }
[shader("compute")] [numthreads(8, 1, 1)]
void shine(uint i : SV_GroupIndex) { Out[i] = light(i % 3); }
