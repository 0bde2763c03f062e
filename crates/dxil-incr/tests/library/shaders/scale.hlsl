#include "inc/factor.h"
#include <buffers.h>

// Größe: not every source is ASCII.
[RootSignature("UAV(u0)")]
[numthreads(4, 2, 1)]
void scale(uint i : SV_DispatchThreadID) {
    Out[i] = Out[i] * FACTOR + OFFSET;
    Out[8] = 1e-30f * 1e-10f;
}
