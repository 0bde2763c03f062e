// 16-bit integers wrap at 16 bits, and halves round to 11.
// Flags: -T cs_6_2 -enable-16bit-types
// In: 40000 30000 2049
// Out: 4464 60000 0xfffff388 26624 24528
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  uint16_t2 v = uint16_t2(In[0], In[1]);
  uint16_t2 sums = v + v.yy;
  Out[0] = sums.x;
  Out[1] = sums.y;
  Out[2] = (int16_t)v.x >> 3;
  half h = (half)In[2];
  Out[3] = asuint16(h);
  Out[4] = asuint16(h * 0.25h - 12.0h);
}
