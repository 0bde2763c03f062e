// Flags: -T cs_6_9
// Expect: valid
// Listing has: phi <1024 x float>
// Listing has: dx.op.unary.v1024f32
// Listing lacks: extractelement
typedef vector<float, 1024> Layer;
ByteAddressBuffer Weights;
RWByteAddressBuffer Out;
uint Count;

[numthreads(1, 1, 1)]
void main() {
  Layer x = Out.Load<Layer>(0);
  for (uint i = 0; i < Count; i++) x = tanh(x * Weights.Load<Layer>(4096 * i) + 0.5);
  Out.Store(0, x);
}
