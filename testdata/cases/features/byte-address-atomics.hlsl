// Atomics take a byte offset, and a minimum is signed when its value is.
// Flags: -T cs_6_0
// In: 9 0xfffffff0 4 21
// Out: 18 0xfffffff0 0xfffffff0 2163216
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint word = In.Load(4 * i);
  Out.InterlockedAdd(0, word);
  Out.InterlockedMin(4, (int)word);
  Out.InterlockedMax(8, word);
  Out.InterlockedOr(12, 1u << (word & 31));
}
