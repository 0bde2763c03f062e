// Flags: -T cs_6_8
// Every method of the buffers, and the wave ops that lavapipe lacks. The DXIL ops are compared with DXC's.
struct Record { float2 a; uint b; };
Buffer<int3> typed; RWBuffer<float> written; RWBuffer<uint> counts[4];
StructuredBuffer<Record> records; RWStructuredBuffer<uint> counted;
AppendStructuredBuffer<float2> appended; ConsumeStructuredBuffer<uint> consumed;
ByteAddressBuffer bytes; globallycoherent RWByteAddressBuffer words;

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
  uint n, stride, old, status;
  uint4 r = typed.Load(id, status).xyzz + bytes.Load3(4 * id).xyzz + records.Load(id).b;
  r += CheckAccessFullyMapped(status) + consumed.Consume() + counted.IncrementCounter();
  typed.GetDimensions(n); r += n;
  bytes.GetDimensions(n); r += n;
  records.GetDimensions(n, stride); r += n * stride;
  appended.Append(r.xy);
  written[id] = r.z;
  InterlockedOr(counts[NonUniformResourceIndex(id)][0], 1);
  InterlockedMin(counted[id], r.x, old);
  uint64_t wide;
  float real;
  words.InterlockedMax64(8, (int64_t)r.x, wide); words.InterlockedAdd64(16, 1);
  words.InterlockedCompareExchange64(24, wide, 2, wide);
  words.InterlockedExchangeFloat(32, 1.5, real); words.InterlockedCompareStoreFloatBitwise(36, real, 2);
  GroupMemoryBarrier(); DeviceMemoryBarrierWithGroupSync(); AllMemoryBarrier();
  Barrier(UAV_MEMORY, GROUP_SYNC | DEVICE_SCOPE); Barrier(words, DEVICE_SCOPE);

  uint4 mask = WaveMatch(r.xy);
  r += WaveMultiPrefixSum(id, mask) + WaveMultiPrefixProduct((int)id, mask) + WaveMultiPrefixBitAnd(id, mask);
  r += WaveMultiPrefixBitOr(id, mask) + WaveMultiPrefixBitXor(id, mask) + WaveMultiPrefixCountBits(id > 2, mask);
  r += WaveGetLaneCount() + countbits(wide) + firstbithigh(wide) + old;
  RWByteAddressBuffer bindless = ResourceDescriptorHeap[id];
  bindless.Store4(0, AddUint64(r, mask));
}
