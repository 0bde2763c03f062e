#include "buffers.hlsli"

static const uint Bias = 1;
