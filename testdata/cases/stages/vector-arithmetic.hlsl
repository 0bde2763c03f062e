// Flags: -T cs_6_9
// Interpreted: dxil-spirv has no long vectors.
// In: 1 2 3 4 5 6 7 8
// Out: 8 14 24 34 42 52 64 78 204 1 0
// Listing has: mul <8 x i32>
// Listing has: dx.op.binary.v8i32
// Listing has: dx.op.rawBufferVectorStore.v8i32
// Listing has: dx.op.dot.v8f32
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  vector<uint, 8> v = In.Load<vector<uint, 8> >(0);
  Out.Store(0, v * v + select(v < 3, v * 3 + 4, min(v * 5, 18) - max(v, 4) + 4));
  vector<float, 8> f = v;
  Out.Store3(32, uint3(dot(f, f), any(v == 7), all(v < 8)));
}
