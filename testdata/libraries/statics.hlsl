// State that lasts between calls, a table, and an initialiser that must run first.
cbuffer Seed : register(b0) { uint seed; };
static const float weights[4] = {0.5, 0.25, 0.125, 0.125};
static uint state = seed * 3;
export uint next() { return state = state * 1664525 + 1013904223; }
export double weigh(uint i) { return weights[i & 3] / (double)WaveActiveSum(i); }
