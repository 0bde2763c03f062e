// Flags: -T cs_6_0
// In: 100 10
// Out: 105 15 100
// Message: `const` is ignored
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

struct Path { uint length; };
struct Planes {
  void extend(inout Path path) { path.length += 5; }
  static void count(inout uint n) { n += 5; }
};

void commit(const Path path, const uint n) {
  Planes planes;
  planes.extend(path);
  Planes::count(n);
  Out.Store2(0, uint2(path.length, n));
}

[numthreads(1, 1, 1)]
void main() {
  Path path = { In.Load(0) };
  commit(path, In.Load(4));
  Out.Store(8, path.length);
}
