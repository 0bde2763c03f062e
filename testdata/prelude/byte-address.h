// RWByteAddressBuffer with its atomic methods, which clang's lacks and cannot be given. It stands
// in only for shaders that call one, so that the others get clang's own IR.

typedef __remove_cvref(__decltype(""[0])) __byte;

#define __BINDER(name, builtin) \
  static RWByteAddressBuffer name(uint a, uint b, int count, uint index, __decltype("" + 0) text) { \
    RWByteAddressBuffer buffer; \
    buffer.__handle = __builtin_hlsl_resource_##builtin(buffer.__handle, a, b, count, index, text); \
    return buffer; \
  }

// The builtin takes the type to read as a pointer to one, and HLSL cannot name pointer types.
template <class T> struct __witness { static T value; };
#define __AT(T, offset) \
  __builtin_hlsl_resource_getpointer_typed(__handle, offset, __builtin_addressof(__witness<T>::value))[0]

#define __WORDS(N) \
  uint##N Load##N(uint offset) { return __AT(uint##N, offset); } \
  void Store##N(uint offset, uint##N words) { __AT(uint##N, offset) = words; }

// The value's type says whether a comparison is signed.
#define __METHOD(name, suffix, T) \
  void Interlocked##name##suffix(uint offset, T value) { \
    hlsl::Interlocked##name(__AT(T, offset), value); \
  } \
  template <class Old> void Interlocked##name##suffix(uint offset, T value, out Old old) { \
    T found; \
    hlsl::Interlocked##name(__AT(T, offset), value, found); \
    old = found; \
  }

#define __METHODS(suffix, Signed, Unsigned) \
  __METHOD(Add, suffix, Unsigned) __METHOD(Exchange, suffix, Unsigned) \
  __METHOD(And, suffix, Unsigned) __METHOD(Or, suffix, Unsigned) __METHOD(Xor, suffix, Unsigned) \
  __METHOD(Min, suffix, Unsigned) __METHOD(Min, suffix, Signed) \
  __METHOD(Max, suffix, Unsigned) __METHOD(Max, suffix, Signed) \
  void InterlockedCompareStore##suffix(uint offset, Unsigned expected, Unsigned value) { \
    hlsl::InterlockedCompareStore(__AT(Unsigned, offset), expected, value); \
  } \
  void InterlockedCompareExchange##suffix(uint offset, Unsigned expected, Unsigned value, \
                                          out Unsigned old) { \
    hlsl::InterlockedCompareExchange(__AT(Unsigned, offset), expected, value, old); \
  }

#define RWByteAddressBuffer __AtomicByteAddressBuffer
struct RWByteAddressBuffer {
  __hlsl_resource_t [[hlsl::resource_class(UAV)]] [[hlsl::raw_buffer]]
      [[hlsl::contained_type(__byte)]] __handle;

  __BINDER(__createFromBinding, handlefrombinding)
  __BINDER(__createFromImplicitBinding, handlefromimplicitbinding)
  __WORDS() __WORDS(2) __WORDS(3) __WORDS(4)
  template <class T> T Load(uint offset) { return __AT(T, offset); }
  template <class T> void Store(uint offset, T value) { __AT(T, offset) = value; }
  __METHODS(, int, uint)
  __METHODS(64, int64_t, uint64_t)
};
