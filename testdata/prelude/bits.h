// Bit casts, bit counts and packed numbers.

#define __BIT_CAST(name, E) \
  template <class T> __like<T, E> name(T x) { return __builtin_bit_cast(__like<T, E>, x); }
__BIT_CAST(asfloat, float)
__BIT_CAST(asint, int)
__BIT_CAST(asuint, uint)
__IF_16_BIT(__BIT_CAST(asfloat16, half) __BIT_CAST(asint16, int16_t) __BIT_CAST(asuint16, uint16_t))

#define __DOUBLE_WORDS(T, N, ...) \
  __ALIAS(hlsl_asdouble) T##N asdouble(uint##N, uint##N); \
  __ALIAS(hlsl_elementwise_splitdouble) void asuint(T##N, out uint##N, out uint##N);
__WIDTHS(__DOUBLE_WORDS, double)

__WIDTHS(__YIELDS, uint, float, f16tof32, hlsl_elementwise_f16tof32)
__WIDTHS(__YIELDS, float, uint, f32tof16, hlsl_elementwise_f32tof16)

__INTEGERS(__UNARY, reversebits, elementwise_bitreverse)
__INTEGERS(__YIELDS, uint, firstbitlow, hlsl_elementwise_firstbitlow)

template <class T> __like<T, uint> countbits(T x) {
  return (__like<T, uint>)__builtin_elementwise_popcount(x);
}

// The builtin counts from the top bit, and HLSL from the bottom.
template <class T, class U = __like<T, uint> > U firstbithigh(T x) {
  U from_top = __builtin_hlsl_elementwise_firstbithigh(x);
  U top = (U)(sizeof(__element<T>) * 8 - 1);
  return select((__like<T, bool>)(from_top == (U)-1), from_top, top - from_top);
}

__BINARY(uint, 2, AddUint64, hlsl_adduint64)
__BINARY(uint, 4, AddUint64, hlsl_adduint64)
__ALIAS(hlsl_dot4add_i8packed) int dot4add_i8packed(uint, uint, int);
__ALIAS(hlsl_dot4add_u8packed) uint dot4add_u8packed(uint, uint, uint);
inline float dot2add(half2 a, half2 b, float sum) { return __builtin_dx_dot2add(a, b, sum); }

__ALIAS(hlsl_resource_nonuniformindex) uint NonUniformResourceIndex(uint);
inline bool CheckAccessFullyMapped(uint status) { return (bool)status; }
