#include "warns.h"
cbuffer C { uint scale; };
RWStructuredBuffer<uint> Out;
[numthreads(1, 1, 1)] void main() { Out[0] = first() * scale; }
