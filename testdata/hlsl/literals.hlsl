// A number without a suffix is as wide as it needs to be, until it meets a typed operand.
// Flags: -T cs_6_0
// Flags: -T cs_6_6 -HV 2018
// Flags: -T cs_6_6 -HV 202x
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
  putf4(float4(__FLT_MAX__, __FLT_MIN__, __FLT_EPSILON__, __DBL_EPSILON__));
  put4(uint4(__GNUC__, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, __FLT_MANT_DIG__, -__DBL_MIN_EXP__));
  put((1 << 31) >> 31);
  putf((16777216.0 + 1.0) - 16777216.0);
  put(i32(-1) < 0x80000000);
  put((1 << u32(31)) >> 31);
  put((1 << i32(31)) >> 31);
  putf(7 / 2);
  putf(7 / 2.0);
  putf(i32(7) / 2.0);
  put(-7 % 3);
  put(u32(5) - 6 > 0);
  put(i32(-8) / u32(2));
  put(010 + 0x10 + 'a');
  putf4(1.5.xxxx + 1.xxxx);
  put64(0x123456789 * uint64_t(u32(3)));
  put64(1ull << u32(40));

  bool yes = In[1], no = In[0];
  putf((yes ? 1 : 2) / 2);
  putf((no ? 1.0 : 0.1) * f32(3));
  putf(yes ? -1 : 1);
  put((yes ? -4 : 4) / 2);
  put64(yes ? 0x100000000 : 1);
  put(yes + yes);
  put(-yes);
  put(~no);
  put(yes << 4);

  int i = i32(7);
  i *= 0.5;
  put(i);
  uint u = u32(3);
  u -= 5;
  u >>= 33;
  put(u);
  put(int(f32(-2.75)));
  put(bool(f32(0.25)));
}
