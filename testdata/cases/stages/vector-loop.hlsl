// Flags: -T cs_6_9
// Interpreted: dxil-spirv has no long vectors.
// In: 3 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
// Out: 21 28 35 42 49 35 49 42 35 28 21
// One lane is also read alone, and the lanes are turned round.
ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  vector<uint, 5> sum = 0;
  for (uint i = 0; i < In.Load(0); i++) sum = sum * 2 + In.Load<vector<uint, 5> >(4 + 20 * i);
  sum -= 6;
  Out.Store(0, sum);
  Out.Store(20, sum[2]);
  vector<uint, 5> turned = { sum[4], sum[3], sum[2], sum[1], sum[0] };
  Out.Store(24, turned);
}
