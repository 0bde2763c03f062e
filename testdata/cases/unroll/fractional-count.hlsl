// Flags: -T cs_6_6
// Out: 3
// Message: not a whole number
// A count that is no whole number is ignored.
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  [unroll(1.5)] for (uint i = 0; i < 3; i++)
    Out[0]++;
}
