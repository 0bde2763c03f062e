// Functions of whole vectors and matrices.

#define __DOT(T, N, ...) __ALIAS(hlsl_dot) T dot(T##N, T##N);
__REALS(__DOT) __INTEGERS(__DOT)
inline double dot(double a, double b) { return a * b; }
template <class A, class B, class T = __both<A, B> > __element<T> dot(A a, B b) {
  return dot((T)a, (T)b);
}

__REALS(__UNARY, normalize, hlsl_normalize)
__BINARY(half, 3, cross, hlsl_crossf16)
__BINARY(float, 3, cross, hlsl_crossf32)

template <class T> T length(T x) { return abs(x); }
template <class T, int N> T length(vector<T, N> v) { return sqrt(dot(v, v)); }
template <class A, class B> __element<__both<A, B> > distance(A a, B b) { return length(a - b); }

template <class T> T reflect(T ray, T normal) { return ray - (T)2 * normal * dot(ray, normal); }

template <class T, class E> T refract(T ray, T normal, E ratio) {
  typedef __element<T> S;
  S along = dot(normal, ray);
  S k = (S)1 - (S)ratio * (S)ratio * ((S)1 - along * along);
  return k < (S)0 ? (T)0 : (S)ratio * ray - ((S)ratio * along + sqrt(k)) * normal;
}

template <class T> T faceforward(T normal, T ray, T reference) {
  return dot(ray, reference) < 0 ? normal : -normal;
}

template <class T> vector<T, 4> dst(vector<T, 4> a, vector<T, 4> b) {
  return vector<T, 4>(1, a.y * b.y, a.z, b.w);
}

template <class T> vector<T, 4> lit(T diffuse, T specular, T power) {
  bool dark = diffuse < 0 || specular < 0;
  return vector<T, 4>(1, max(diffuse, (T)0), dark ? (T)0 : pow(specular, power), 1);
}

// These have no bodies, because clang forgets `row_major` when it passes a matrix to a function.
__ON_MATRICES __ALIAS(hlsl_transpose) matrix<T, C, R> transpose(__MATRIX);
__ON_MATRICES __ALIAS(hlsl_mul) vector<T, C> mul(vector<T, R>, __MATRIX);
__ON_MATRICES __ALIAS(hlsl_mul) vector<T, R> mul(__MATRIX, vector<T, C>);
template <class T, int R, int K, int C>
__ALIAS(hlsl_mul) __MATRIX mul(matrix<T, R, K>, matrix<T, K, C>);

// The general form takes a scalar and anything else. It must not try `*` on what overloading will
// give to the other forms: a vector times a matrix crashes clang.
template <class A, class B> struct __larger { typedef A type; };
template <class A, class T, int N> struct __larger<A, vector<T, N> > { typedef vector<T, N> type; };
template <class A, class T, int R, int C> struct __larger<A, __MATRIX> { typedef __MATRIX type; };
template <class A, class B>
__like<typename __larger<A, B>::type, __both<__element<A>, __element<B> > > mul(A a, B b) {
  return a * b;
}
template <class T, int N> T mul(vector<T, N> a, vector<T, N> b) {
  T sum = a[0] * b[0];
  [unroll] for (int i = 1; i < N; ++i) sum = mad(a[i], b[i], sum);
  return sum;
}
