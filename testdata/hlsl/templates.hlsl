// Deduction, defaults, and explicit and partial specialisation, of functions, structs and variables.
// Flags: -T cs_6_0
#include "check.hlsli"

template <typename T> T twice(T x) { return x + x; }
template <> float twice<float>(float x) { return x * 3; }
template <typename T, int N> T total(vector<T, N> v) { T sum = 0; for (int i = 0; i < N; i++) sum += v[i]; return sum; }
template <typename T, uint N> uint length_of(T values[N]) { return N; }
template <typename To, typename From> To as(From x) { return (To)x; }
template <typename T> T first(StructuredBuffer<T> buffer) { return buffer[1]; }

template <uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const uint value = 1; };

template <typename T> struct Traits { static const uint lanes = 1; using Element = T; };
template <typename T, int N> struct Traits<vector<T, N> > { static const uint lanes = N; using Element = T; };

template <bool B, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <typename T> typename enable_if<Traits<T>::lanes == 1, uint>::type kind(T x) { return 10; }
template <typename T> typename enable_if<(Traits<T>::lanes > 1), uint>::type kind(T x) { return 20; }

template <typename T, uint N = 2> struct List {
  T items[N];
  T last();
  template <typename U> U sum() { U all = 0; for (uint i = 0; i < N; i++) all += (U)items[i]; return all; }
};
template <typename T, uint N> T List<T, N>::last() { return items[N - 1]; }
template <typename T> using Triple = List<T, 3>;

static const uint N = 77;
template <uint N> static const uint fibonacci = fibonacci<N - 1> + fibonacci<N - 2>;
template <> static const uint fibonacci<0> = 0;
template <> static const uint fibonacci<1> = 1;
template <typename T, typename U> static const bool is_same = false;
template <typename T> static const bool is_same<T, T> = true;
template <typename T, int N = 2> static const vector<T, N> quarters = T(3.25);
template <int N> static const int multiples[2] = { N, 2 * N };
namespace math { struct Scale { template <int N> static const int doubled = 2 * N; }; }

[numthreads(1, 1, 1)]
void main() {
  put(twice(i32(4)));
  putf(twice(f32(4)));
  putf4(twice(f32(1).xxxx));
  putf(total(float3(f32(1), 2, 3.5)));
  int2 pairs[5];
  put(length_of(pairs));
  put(as<int>(f32(3.75)));
  put(first(In));
  put(Factorial<5>::value);
  Traits<int3>::Element whole = f32(2.5);
  put(whole + Traits<float4>::lanes);
  put(kind(whole) + kind(whole.xx));
  Triple<float> list = { f32(1.5), 2.5, 3.5 };
  putf(list.last());
  put(list.sum<int>());
  List<List<uint> > nested = { 1, 2, 3, u32(4) };
  put(nested.last().last());
  float sized[fibonacci<5>];
  put4(uint4(fibonacci<40>, sizeof(sized), is_same<int, uint>, is_same<float2, float2>));
  putf4(float4(quarters<float>, quarters<int>));
  put(multiples<3>[i32(1)] + math::Scale::doubled<fibonacci<4> >);
}
