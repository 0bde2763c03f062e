// Flags: -T cs_6_6 -validator-version 1.7
// Expect: error
// Message: need validator version 1.8
RWBuffer<float> b;
[numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex) { b[i] = ddx(b[i + 64]); }
