// Which specialisation serves, and what a name means inside a template.
// Flags: -T cs_6_0
#include "check.hlsli"

template <typename T> struct Box { T item; };
template <typename T> using Pair = vector<T, 2>;

// Neither the first nor the last that fits is the most specific.
template <typename T, int N = 4> struct Kind { static const uint value = 1; };
template <typename T> struct Kind<const T> { static const uint value = 2; };
template <typename T> struct Kind<Box<Box<T> > > { static const uint value = 3; };
template <typename T> struct Kind<Box<T> > { static const uint value = 4; };
template <typename T> struct Kind<Box<Box<Box<T> > > > { static const uint value = 5; };
template <typename T> struct Kind<Pair<T> > { static const uint value = 6; };
template <typename T, int R> struct Kind<matrix<T, R, R> > { static const uint value = 7; };
template <typename T, int R, int C> struct Kind<matrix<T, R, C> > { static const uint value = 8; };
template <typename T> uint kind_of(T x) { return Kind<T>::value; }

namespace traits {
template <typename T> struct Rank { static const uint value = 9; };
template <typename T> static const uint rank = 10;
struct Later;
static const uint scale = 11;
}
static const uint scale = 12;
template <> struct traits::Rank<int> { static const uint value = 13; };
template <> static const uint traits::rank<int> = 14;
struct traits::Later { static uint get() { return scale; } };

template <typename T> struct Defaulted;
template <typename T = double> struct Defaulted { static const uint value = sizeof(T); };

template <typename T> struct Distant { uint get(); };
template <typename T> struct Distant<vector<T, 2> > { uint get(); };
template <typename T> uint Distant<T>::get() { return 15; }
template <typename T> uint Distant<vector<T, 2> >::get() { return 16 + sizeof(T); }

template <typename T, int N = 3> uint count() { return N; }
template <> uint count<int>() { return 21; }

uint own() { return 17; }
template <typename T> struct Base { uint own() { return 18; } float length(float2 v) { return 19; } };
template <typename T> struct Derived : Base<T> {
  uint4 get() { return uint4(own(), this.own(), Base<T>::own(), length(float2(3, 4))); }
};

struct Chain { uint value; Chain operator,(Chain next) { Chain sum = { value + next.value }; return sum; } };

[numthreads(1, 1, 1)]
void main() {
  const int fixed = 1;
  put4(uint4(Kind<int>::value, Kind<const int>::value, Kind<__decltype(fixed)>::value, kind_of(fixed)));
  put4(uint4(Kind<Box<int> >::value, Kind<Box<Box<int> > >::value, Kind<Box<Box<Box<int> > > >::value, 0));
  put4(uint4(Kind<int2>::value, Kind<int2, 3>::value, Kind<float2x2>::value, Kind<float2x3>::value));
  put4(uint4(traits::Rank<int>::value, traits::Rank<bool>::value, traits::rank<int>, traits::rank<bool>));
  Distant<int> general;
  Distant<int2> special;
  put4(uint4(traits::Later::get(), Defaulted<>::value, general.get(), special.get()));
  Derived<int> derived;
  put4(derived.get());
  put(count<int>() * 100 + count<int, 4>());
  Chain chain = { u32(20) };
  put((chain, chain).value);
}
