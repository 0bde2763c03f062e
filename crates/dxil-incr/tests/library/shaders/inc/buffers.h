RWStructuredBuffer<float> Out : register(u0);
