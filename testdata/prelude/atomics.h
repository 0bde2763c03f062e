// Atomic operations on groupshared memory and on the elements of resources.
// clang declares InterlockedAdd and InterlockedOr itself.

// HLSL has no way to write a reference to a resource's element.
template <class T> using __in_resource = __decltype(__any<RWStructuredBuffer<T> >()[0]);

#define __ATOMIC(name, code, T, Place, space) \
  inline void Interlocked##name(Place place, T value) { \
    __atomic_##space##T(__builtin_addressof(place), code, value); \
  } \
  inline void Interlocked##name(Place place, T value, out T old) { \
    old = __atomic_##space##T(__builtin_addressof(place), code, value); \
  }

#define __ATOMICS(T, Place, space, min, max) \
  template <class P> T __atomic_##space##T(P, int, T) __asm__("dx.ext.atomic." #space "." #T); \
  template <class P> T __swap_##space##T(P, T, T) __asm__("dx.ext.atomic.cmpxchg." #space "." #T); \
  __ATOMIC(And, 1, T, Place, space) __ATOMIC(Xor, 3, T, Place, space) \
  __ATOMIC(Min, min, T, Place, space) __ATOMIC(Max, max, T, Place, space) \
  __ATOMIC(Exchange, 8, T, Place, space) \
  inline void InterlockedCompareStore(Place place, T expected, T value) { \
    __swap_##space##T(__builtin_addressof(place), expected, value); \
  } \
  inline void InterlockedCompareExchange(Place place, T expected, T value, out T old) { \
    old = __swap_##space##T(__builtin_addressof(place), expected, value); \
  }

// The numbers are DXIL's codes for the operations.
#define __ATOMIC_TYPE(T, min, max) \
  __ATOMICS(T, groupshared T, p3, min, max) __ATOMICS(T, __in_resource<T>, p0, min, max)
__ATOMIC_TYPE(int, 4, 5)
__ATOMIC_TYPE(uint, 6, 7)
__ATOMIC_TYPE(int64_t, 4, 5)
__ATOMIC_TYPE(uint64_t, 6, 7)
