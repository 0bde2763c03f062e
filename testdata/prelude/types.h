// The names of scalars, vectors and matrices, and traits that take those types apart.

typedef unsigned int uint;
typedef unsigned int dword;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef float float32_t;
typedef double float64_t;
typedef half min16float;

#define __ROWS(T, R) \
  typedef vector<T, R> T##R; \
  typedef matrix<T, R, 1> T##R##x1; \
  typedef matrix<T, R, 2> T##R##x2; \
  typedef matrix<T, R, 3> T##R##x3; \
  typedef matrix<T, R, 4> T##R##x4;
#define __SHAPES(T) __ROWS(T, 1) __ROWS(T, 2) __ROWS(T, 3) __ROWS(T, 4)

__SHAPES(bool) __SHAPES(int) __SHAPES(uint) __SHAPES(half) __SHAPES(float) __SHAPES(double)
__SHAPES(int32_t) __SHAPES(uint32_t) __SHAPES(int64_t) __SHAPES(uint64_t)
__SHAPES(float32_t) __SHAPES(float64_t) __SHAPES(min16float)

#ifdef __HLSL_ENABLE_16_BIT
typedef short int16_t;
typedef unsigned short uint16_t;
typedef half float16_t;
__SHAPES(int16_t) __SHAPES(uint16_t) __SHAPES(float16_t)
#define __IF_16_BIT(...) __VA_ARGS__
#else
#define __IF_16_BIT(...)
#endif

template <class T> struct __shape {
  typedef T element;
  template <class E> using of = E;
};
template <class T, int N> struct __shape<vector<T, N> > {
  typedef T element;
  template <class E> using of = vector<E, N>;
};
template <class T, int R, int C> struct __shape<matrix<T, R, C> > {
  typedef T element;
  template <class E> using of = matrix<E, R, C>;
};
template <class T> using __element = typename __shape<T>::element;
// T's shape with elements of type E.
template <class T, class E> using __like = typename __shape<T>::template of<E>;

template <class T> struct __real_scalar { typedef float type; };
template <> struct __real_scalar<half> { typedef half type; };
// T as an argument of a function that has only `half` and `float` forms.
template <class T> using __reals = __like<T, typename __real_scalar<__element<T> >::type>;

template <class T> T __any();
// What HLSL's arithmetic makes of two or three operands.
template <class A, class B> using __both = __decltype(__any<A>() + __any<B>());
template <class A, class B, class C> using __all = __both<__both<A, B>, C>;
