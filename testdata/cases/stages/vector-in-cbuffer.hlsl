// Flags: -T cs_6_9
// Expect: error
// Message: vector
cbuffer Constants { vector<float, 8> Long; }
RWBuffer<float> Out;
[numthreads(1, 1, 1)] void main() { Out[0] = Long[5]; }
