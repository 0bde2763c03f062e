// Products with matrices that are not square, from either side.
// Flags: -T cs_6_0
// In: 1 2 3 4 5 6 7 8 9
// Out: 50 122 39 54 69 14 32 77 6
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  float2x3 m = float2x3(In[0], In[1], In[2], In[3], In[4], In[5]);
  float3 v = float3(In[6], In[7], In[8]);
  float2 right = mul(m, v);
  float3 left = mul(v.xy, m);
  float2x2 square = mul(m, transpose(m));
  Out[0] = right.x;
  Out[1] = right.y;
  Out[2] = left.x;
  Out[3] = left.y;
  Out[4] = left.z;
  Out[5] = square._m00;
  Out[6] = square._m01;
  Out[7] = square._m11;
  Out[8] = m[In[0]][In[1]];
}
