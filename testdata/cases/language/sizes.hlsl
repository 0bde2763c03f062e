// Flags: -T cs_6_6
// Out: 2 8 12 6 16 12 4 0
// `sizeof` of minimum precision, alone and within other types.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

struct Narrow { min16float a; min16int b; min16uint2 c; };
struct Row { min16float a[3]; float b; };
struct Empty {};

[numthreads(1, 1, 1)]
void main() {
  Out[0] = sizeof(min16int);
  Out[1] = sizeof(min16uint2);
  Out[2] = sizeof(min16float3);
  Out[3] = sizeof(min16float[3]);
  Out[4] = sizeof(Narrow);
  Out[5] = sizeof(Row);
  Out[6] = sizeof(half);
  Out[7] = sizeof(Empty);
}
