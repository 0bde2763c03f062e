// A bindless wrapper for any Shader Model: tables before 6.6, and the heap from then on.
// Flags: -T cs_6_0
// Flags: -T cs_6_6
#include "check.hlsli"

ByteAddressBuffer Table[2] : register(t1);

template <typename Resource> struct Heap;
template <> struct Heap<ByteAddressBuffer> {
#if __SHADER_TARGET_MINOR < 6
  ByteAddressBuffer operator[](uint index) { return Table[index]; }
#else
  ByteAddressBuffer operator[](uint index) { return ResourceDescriptorHeap[index]; }
#endif
};

float sum(struct Handle handle);

struct Handle {
  uint index;
  static Handle at(uint index) { Handle handle = { index }; return handle; }
  template <typename T> T load(uint at) { Heap<ByteAddressBuffer> heap; return heap[index].Load<T>(at * sizeof(T)); }
};
template <> bool Handle::load<bool>(uint at) { return load<uint>(at) != 0; }

float sum(Handle handle) {
  float3 items[2] = { handle.load<float3>(0), handle.load<float3>(1) };
  return items[0].x + items[1].z + sizeof(items);
}

[numthreads(1, 1, 1)]
void main() {
  putf(sum(Handle::at(In[1])));
  put(Handle::at(In[1]).load<bool>(3));
}
