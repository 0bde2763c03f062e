// We refuse a list that takes bit fields from a call's result.
#include "inc/factor.h"

struct Bits { uint a : 3, b : 5; };
RWBuffer<uint> Out;

Bits make() {
    Out[0] = 1;
    return (Bits)1;
}

[numthreads(FACTOR, 1, 1)]
void main() {
    uint2 both = { make() };
    Out[1] = both.y;
}
