// Each line that does something ends with a store, at which the variables are compared.
RWStructuredBuffer<uint> Out : register(u0);
StructuredBuffer<uint> In : register(t0);

struct Light { float3 colour; uint kind; float2x2 turn; };
static uint total = 5;
static const uint2 Steps = uint2(7, 9);

uint scale(uint value, inout uint calls) {
    uint doubled = value * 2; Out[0] = doubled;
    calls += 1; Out[0] = calls;
    total += doubled; Out[0] = total;
    return doubled + 1;
}

[numthreads(1, 1, 1)]
void main() {
    uint count = In[0]; Out[0] = count;
    float3 tint = float3(In[1], In[2], 0.5); Out[0] = tint.x + tint.y + tint.z;
    tint.y *= count; Out[0] = tint.y;
    Light light = { tint, count + 1, In[0], In[1], In[2], In[3] }; Out[0] = light.kind;
    light.turn[0][1] += 8; Out[0] = determinant(light.turn) + 99;
    uint calls = In[3]; Out[0] = calls;
    for (uint i = 0; i < count; i++) {
        uint step = scale(i + light.kind, calls); Out[0] = step;
        if (step > 9) {
            float half_step = step * 0.5; Out[0] = half_step;
            light.colour.z += half_step; Out[0] = light.colour.z;
        }
        Out[0] = light.colour.x + light.colour.y + light.colour.z;
    }
    uint unused = count * Steps.x; Out[0] = total + calls;
}
