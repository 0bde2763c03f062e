// What the shaders in this folder have in common. Each is compiled by us and by DXC, and both must
// leave the same words in the buffers at u0 and u1.
//
// In[i] is i. Word i of the buffers at t1, t2, b0 and b1 is the float i + 1.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

static uint written;

void put(uint value) { Out[written++] = value; }
void putf(float value) { put(asuint(value)); }
void put4(uint4 value) { put(value.x); put(value.y); put(value.z); put(value.w); }
void putf4(float4 value) { put4(asuint(value)); }
void putf3(float3 value) { putf4(float4(value, 0)); }
void put64(uint64_t value) { put(uint(value)); put(uint(value >> 32)); }

// Numbers that no compiler can fold.
int i32(int value) { return int(In[1]) * value; }
uint u32(uint value) { return In[1] * value; }
float f32(float value) { return float(In[1]) * value; }
