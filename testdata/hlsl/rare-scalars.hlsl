// Scalars that hold what a common one holds, and that overloads and templates still tell apart.
// Flags: -T cs_6_6 -no-warnings
// Flags: -T cs_6_6 -no-warnings -enable-16bit-types
#include "check.hlsli"

uint which(min10float x) { return 1; }
uint which(min16float x) { return 2; }
uint which(min12int x) { return 3; }
uint which(min16int x) { return 4; }
uint which(int8_t4_packed x) { return 5; }
uint which(uint8_t4_packed x) { return 6; }
uint which(uint x) { return 7; }

uint widened(min16float x) { return 8; }
uint widened(int x) { return 9; }
uint unpacked(uint8_t4_packed x) { return 10; }
uint unpacked(int x) { return 11; }
uint same_width(min16uint x) { return 12; }
uint same_width(int x) { return 13; }

template <typename T> struct Kind { static const uint value = 14; };
template <> struct Kind<min12int> { static const uint value = 15; };

[numthreads(1, 1, 1)]
void main() {
  min10float coarse = 1.5;
  min12int small = 3;
  int8_t4_packed bytes = u32(0x01020304);
  put4(uint4(which(coarse), which(coarse * 2), which(coarse * (min16float)2), widened(coarse)));
  put4(uint4(which(small), which(small + 1), which(small + (min16int)1), small));
  put4(uint4(which(bytes), which(bytes + 1), which(pack_u8(uint4(1, 2, 3, 4))), bytes));
  put4(uint4(unpacked(u32(1)), unpacked(1), Kind<min16int>::value, Kind<min12int>::value));
  put(reversebits((min16uint)1));
#if __HLSL_ENABLE_16_BIT
  put(same_width((uint16_t)1));
#endif
}
