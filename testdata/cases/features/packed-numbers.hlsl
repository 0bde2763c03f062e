// Bytes and halves packed into words.
// Flags: -T cs_6_4
// In: 0x01ff0203 0x04fe0506 0xc0003c00
// Out: 0x1010a 0xfffeff18 0xbf800000 0x203c600
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  Out[0] = dot4add_u8packed(In[0], In[1], 1000u);
  Out[1] = dot4add_i8packed(In[0], In[1], -(int)Out[0]);
  float2 pair = f16tof32(uint2(In[2], In[2] >> 16));
  Out[2] = asuint(pair.x + pair.y);
  Out[3] = f32tof16(pair.y * 3) | In[0] << 16;
}
