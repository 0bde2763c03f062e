// Functions that work on each element alone.

#define __REAL1(name, builtin) __REALS(__UNARY, name, builtin) __MIXED1(name, __reals)
#define __REAL2(name, builtin) __REALS(__BINARY, name, builtin) __MIXED2(name, __reals)

__REAL1(acos, elementwise_acos)
__REAL1(asin, elementwise_asin)
__REAL1(atan, elementwise_atan)
__REAL1(ceil, elementwise_ceil)
__REAL1(cos, elementwise_cos)
__REAL1(cosh, elementwise_cosh)
__REAL1(ddx, hlsl_elementwise_ddx_coarse)
__REAL1(ddx_coarse, hlsl_elementwise_ddx_coarse)
__REAL1(ddx_fine, hlsl_elementwise_ddx_fine)
__REAL1(ddy, hlsl_elementwise_ddy_coarse)
__REAL1(ddy_coarse, hlsl_elementwise_ddy_coarse)
__REAL1(ddy_fine, hlsl_elementwise_ddy_fine)
__REAL1(degrees, hlsl_elementwise_degrees)
__REAL1(exp, elementwise_exp)
__REAL1(exp2, elementwise_exp2)
__REAL1(floor, elementwise_floor)
__REAL1(frac, hlsl_elementwise_frac)
__REAL1(log, elementwise_log)
__REAL1(log10, elementwise_log10)
__REAL1(log2, elementwise_log2)
__REAL1(radians, hlsl_elementwise_radians)
__REAL1(rcp, hlsl_elementwise_rcp)
__REAL1(round, elementwise_roundeven)
__REAL1(rsqrt, hlsl_elementwise_rsqrt)
__REAL1(saturate, hlsl_elementwise_saturate)
__REAL1(sin, elementwise_sin)
__REAL1(sinh, elementwise_sinh)
__REAL1(sqrt, elementwise_sqrt)
__REAL1(tan, elementwise_tan)
__REAL1(tanh, elementwise_tanh)
__REAL1(trunc, elementwise_trunc)
__REAL2(atan2, elementwise_atan2)
__REAL2(pow, elementwise_pow)
__REAL2(step, hlsl_step)
__WIDTHS(__UNARY, double, rcp, hlsl_elementwise_rcp)
__WIDTHS(__UNARY, double, saturate, hlsl_elementwise_saturate)

__REALS(__TERNARY, lerp, hlsl_lerp) __MIXED3(lerp, __reals)
__NUMBERS(__BINARY, min, elementwise_min) __MIXED2(min, __same)
__NUMBERS(__BINARY, max, elementwise_max) __MIXED2(max, __same)
__NUMBERS(__TERNARY, clamp, hlsl_elementwise_clamp) __MIXED3(clamp, __same)
__NUMBERS(__TERNARY, mad, hlsl_mad) __MIXED3(mad, __same)
__NUMBERS(__YIELDS, int, sign, hlsl_elementwise_sign)
__REALS(__YIELDS, bool, isinf, hlsl_elementwise_isinf)
__REALS(__YIELDS, bool, isnan, hlsl_elementwise_isnan)

__WIDTHS(__TERNARY, double, fma, elementwise_fma)
template <int R, int C>
matrix<double, R, C> fma(matrix<double, R, C> x, matrix<double, R, C> y, matrix<double, R, C> z) {
  return __builtin_elementwise_fma(x, y, z);
}

__FLOATS(__UNARY, abs, elementwise_abs)
__SIGNED(__UNARY, abs, elementwise_abs)
#define __UNCHANGED(T, N, name) inline T##N name(T##N x) { return x; }
__UNSIGNED(__UNCHANGED, abs)

#define __CLIP(T, N, ...) __ALIAS(hlsl_elementwise_clip) void clip(T##N);
__WIDTHS(__CLIP, float)

template <class T> bool all(T x) { return __builtin_hlsl_all(x); }
template <class T> bool any(T x) { return __builtin_hlsl_any(x); }

template <class A, class B, class T = __like<__both<A, B>, bool> > T and(A a, B b) {
  return __builtin_hlsl_and((T)a, (T)b);
}
template <class A, class B, class T = __like<__both<A, B>, bool> > T or(A a, B b) {
  return __builtin_hlsl_or((T)a, (T)b);
}

// clang makes wrong code of a function that returns a matrix of bools, so these are builtins.
#define __LOGIC(T, N, C) __BINARY(T, N##C, and, hlsl_and) __BINARY(T, N##C, or, hlsl_or)
__VECTORS(__LOGIC, bool, x2) __VECTORS(__LOGIC, bool, x3) __VECTORS(__LOGIC, bool, x4)

template <class T> T select(bool c, T a, T b) { return __builtin_hlsl_select(c, a, b); }
template <class C, int N, class A, class B, class T = vector<__element<__decltype(true ? __any<A>() : __any<B>())>, N> >
T select(vector<C, N> c, A a, B b) {
  return __builtin_hlsl_select((vector<bool, N>)c, (T)a, (T)b);
}

template <class T> __like<T, bool> isfinite(T x) { return !or(isinf(x), isnan(x)); }
template <class T> T fwidth(T x) { return abs(ddx(x)) + abs(ddy(x)); }
template <class A, class B> __reals<__both<A, B> > ldexp(A x, B power) { return x * exp2(power); }

template <class T> void sincos(T x, out T sine, out T cosine) {
  sine = sin(x);
  cosine = cos(x);
}

template <class T> T modf(T x, out T whole) {
  whole = trunc(x);
  return x - whole;
}

template <class A, class B, class T = __reals<__both<A, B> > > T fmod(A x, B y) {
  T quotient = (T)x / (T)y;
  T part = frac(abs(quotient));
  return select((__like<T, bool>)(quotient >= (T)0), part, -part) * (T)y;
}

template <class A, class B, class C, class T = __reals<__all<A, B, C> > >
T smoothstep(A low, B high, C x) {
  T t = saturate(((T)x - (T)low) / ((T)high - (T)low));
  return t * t * ((T)3 - (T)2 * t);
}

inline int4 D3DCOLORtoUBYTE4(float4 colour) { return (int4)(colour.zyxw * 255.001953f); }
