// Flags: -T cs_6_0
// Out: 1 2 3 0
// Of two attributes of one name, the last counts.
RWStructuredBuffer<uint> Out : register(u0);

[RootSignature("")]
[RootSignature("UAV(u0)")]
[numthreads(1, 1, 1)]
[numthreads(3, 1, 1)]
void main(uint id : SV_GroupIndex) { Out[id] = id + 1; }
