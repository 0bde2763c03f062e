// Typed buffers, with their sizes, and a read past the end that gives zero.
// Flags: -T cs_6_0
// In: 11 22 33
// Out: 12 23 34 1 35
Buffer<uint> In : register(t0);
RWBuffer<uint> Out : register(u0);

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint inputs, outputs;
  In.GetDimensions(inputs);
  Out.GetDimensions(outputs);
  Out[i] = In.Load(i) + 1;
  if (i == 0)
    Out[4] = 10 * inputs + outputs;
}
