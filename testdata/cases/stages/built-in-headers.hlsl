// Flags: -T cs_6_9 -HV 2021
// DXC: release 1.9 has these headers only as files.
// Out: 1 0 1 7 2 3
#include <enable_if>
#include <type_traits>
#include <vector_utils>
RWStructuredBuffer<uint> Out : register(u0);

template <typename T> typename hlsl::enable_if<hlsl::is_arithmetic<T>::value, T>::type next(T x) {
  return x + 1;
}

[numthreads(1, 1, 1)]
void main() {
  Out[0] = hlsl::is_arithmetic<float>::value;
  Out[1] = hlsl::is_arithmetic<RayDesc>::value;
  Out[2] = hlsl::is_same<uint, unsigned int>::value;
  Out[3] = next(6u);
  uint2 middle = hlsl::slice<1, 2>(uint4(1, 2, 3, 4));
  Out[4] = middle.x;
  Out[5] = middle.y;
}
