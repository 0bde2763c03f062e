#include "scale settings.hlsli"

[numthreads(4, 1, 1)]
void Scale(uint3 id : SV_DispatchThreadID) {
  Out[id.x] = id.x * FACTOR + Bias;
}
