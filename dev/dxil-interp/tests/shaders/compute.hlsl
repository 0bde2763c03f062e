// Flags: -T cs_6_6
// Fault: tile[id ^ 1] => tile[id ^ 2]
// Fault: GroupMemoryBarrierWithGroupSync(); =>
// Fault: i < count => i <= count
// Fault: item.weight * => item.weight /
// Fault: WavePrefixSum => WaveActiveSum
// Fault: InterlockedMax => InterlockedMin
// Fault: NonUniformResourceIndex =>
// Fault: globallycoherent =>
// Fault: precise float => float
// Fault: mode == 77 => mode == 78
// Fault: .Load(int3(id, 1, 0)) => .Load(int3(id, 0, 1))
// Fault: f16tof32(item.packed >> 16) => f16tof32(item.packed)
// Same: (a + b) + c => a + (b + c)
// Same: total / 3 => total * (1 / 3.0)
// Same: bytes.Store2(8 * id, uint2(count, asuint(total))) => bytes.Store(8 * id + 4, total); bytes.Store(8 * id, count)
struct Item { float weight; uint packed; double wide; };
StructuredBuffer<Item> items;
Texture2D<float> images[];
RWTexture2D<float2> result;
RWByteAddressBuffer bytes;
cbuffer Constants { uint count, mode; float a, b, c; };
groupshared float tile[64];

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  float total = 0;
  for (uint i = 0; i < count; i++) {
    Item item = items[id + i];
    total += item.weight * f16tof32(item.packed >> 16) + (float)item.wide;
  }
  tile[id] = total;
  GroupMemoryBarrierWithGroupSync();
  if (mode == 77)
    total = images[NonUniformResourceIndex(id)].Load(int3(id, 1, 0));
  result[uint2(id, 0)] = float2(tile[id ^ 1] + WavePrefixSum(total), floor(total / 3 * 1e6) + ((a + b) + c));
  bytes.Store2(8 * id, uint2(count, asuint(total)));
  precise float exact = a * c + 1;
  globallycoherent RWBuffer<uint> shared_words = ResourceDescriptorHeap[3];
  InterlockedMax(shared_words[0], asuint(exact));
}
