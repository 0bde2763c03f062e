// Which members of constant buffers are used, and where the odd ones lie.
// Flags: -T ps_6_0
// Flags: -T ps_6_6 -enable-16bit-types
// Flags: -T lib_6_3
// Flags: -T lib_6_6 -auto-binding-space 3
enum Mode { Plain, Fancy };
struct BufferInfo { float2x2 turn; Mode mode; };

float exposure, forgotten;
cbuffer Frame { float before; double1x1 unaligned; float after; float4 spare; float4 table[4]; half low, high; }
struct Narrow { half first; min16float second; min16float2 third; half fourth; min16float2 last; };
shared cbuffer Draw { float4 dead; BufferInfo info; float2 pair; Narrow narrow; float one; bool1x1 bit; }
tbuffer Far : register(t3) { float first, second; }
StructuredBuffer<BufferInfo> infos;

[shader("pixel")]
float4 main(uint i : INDEX) : SV_Target {
    float4 sum = exposure + after + table[i] + high + info.mode + pair.y + second + infos[i].mode;
    return false ? dead : sum;
}
