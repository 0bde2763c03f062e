#include "k.h"
RWStructuredBuffer<uint> Out;
[numthreads(1, 1, 1)] void main() { Out[0] = K; }
