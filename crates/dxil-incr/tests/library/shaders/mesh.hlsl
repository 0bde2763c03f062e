#include "inc/factor.h"

[outputtopology("triangle")]
[numthreads(FACTOR, 1, 1)]
void main() {
    SetMeshOutputCounts(0, 0);
}
