// Macros that declare a function for each of its types. A builtin converts nothing, so each width
// of each type has a declaration, and templates convert mixed arguments to one of those.

#define __ALIAS(builtin) __attribute__((clang_builtin_alias(__builtin_##builtin)))
#define __CONVERGENT __attribute__((convergent))

// Each applies F(type, width or nothing, ...).
#define __VECTORS(F, T, ...) F(T, 2, __VA_ARGS__) F(T, 3, __VA_ARGS__) F(T, 4, __VA_ARGS__)
#define __WIDTHS(F, T, ...) F(T, , __VA_ARGS__) __VECTORS(F, T, __VA_ARGS__)
#define __REALS(F, ...) __WIDTHS(F, half, __VA_ARGS__) __WIDTHS(F, float, __VA_ARGS__)
#define __FLOATS(F, ...) __REALS(F, __VA_ARGS__) __WIDTHS(F, double, __VA_ARGS__)
#define __SIGNED(F, ...) \
  __IF_16_BIT(__WIDTHS(F, int16_t, __VA_ARGS__)) \
  __WIDTHS(F, int, __VA_ARGS__) __WIDTHS(F, int64_t, __VA_ARGS__)
#define __UNSIGNED(F, ...) \
  __IF_16_BIT(__WIDTHS(F, uint16_t, __VA_ARGS__)) \
  __WIDTHS(F, uint, __VA_ARGS__) __WIDTHS(F, uint64_t, __VA_ARGS__)
#define __INTEGERS(F, ...) __SIGNED(F, __VA_ARGS__) __UNSIGNED(F, __VA_ARGS__)
#define __NUMBERS(F, ...) __FLOATS(F, __VA_ARGS__) __INTEGERS(F, __VA_ARGS__)
#define __VALUES(F, ...) __NUMBERS(F, __VA_ARGS__) __WIDTHS(F, bool, __VA_ARGS__)

#define __UNARY(T, N, name, builtin) __ALIAS(builtin) T##N name(T##N);
#define __BINARY(T, N, name, builtin) __ALIAS(builtin) T##N name(T##N, T##N);
#define __TERNARY(T, N, name, builtin) __ALIAS(builtin) T##N name(T##N, T##N, T##N);
#define __YIELDS(T, N, E, name, builtin) __ALIAS(builtin) E##N name(T##N);

// `as` gives the type that the arguments are converted to. Matrices go element by element.
#define __MIXED1(name, as) \
  template <class A> as<A> name(A a) { return name((as<A>)a); } \
  __ON_MATRICES __MATRIX name(__MATRIX x) __BY_ELEMENT(__MATRIX, name((T)x[r][c]))
#define __MIXED2(name, as) \
  template <class A, class B, class T = as<__both<A, B> > > T name(A a, B b) { \
    return name((T)a, (T)b); \
  } \
  __ON_MATRICES __MATRIX name(__MATRIX x, __MATRIX y) \
    __BY_ELEMENT(__MATRIX, name((T)x[r][c], (T)y[r][c]))
#define __MIXED3(name, as) \
  template <class A, class B, class C, class T = as<__all<A, B, C> > > T name(A a, B b, C c) { \
    return name((T)a, (T)b, (T)c); \
  } \
  __ON_MATRICES __MATRIX name(__MATRIX x, __MATRIX y, __MATRIX z) \
    __BY_ELEMENT(__MATRIX, name((T)x[r][c], (T)y[r][c], (T)z[r][c]))
template <class T> using __same = T;

// The body of a function that makes a matrix of type M from one `value` for each `r` and `c`.
#define __BY_ELEMENT(M, value) { \
    M result; \
    [unroll] for (int r = 0; r < R; ++r) \
      [unroll] for (int c = 0; c < C; ++c) result[r][c] = value; \
    return result; \
  }
#define __MATRIX matrix<T, R, C>
#define __ON_MATRICES template <class T, int R, int C>
