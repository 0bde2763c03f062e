// A bindless wrapper: static methods, explicit specialisation, and `operator[]` on the heap.
// Flags: -T cs_6_6
#include "check.hlsli"

template <typename Resource> struct Heap {
  Resource operator[](uint index) { return ResourceDescriptorHeap[index]; }
};

struct Handle {
  uint index;
  static Handle at(uint index) { Handle handle = { index }; return handle; }
  template <typename Resource> Resource get() { Heap<Resource> heap; return heap[NonUniformResourceIndex(index)]; }
  template <typename T> T load(uint at) { return get<ByteAddressBuffer>().Load<T>(at); }
};
template <> uint Handle::load<uint>(uint at) { return 1000 + at; }

static StructuredBuffer<float2> Pairs = ResourceDescriptorHeap[In[1]];

[numthreads(1, 1, 1)]
void main() {
  Handle handle = Handle::at(In[1]);
  putf3(handle.load<float3>(8));
  put(handle.load<uint>(4));
  putf(handle.get<StructuredBuffer<float4> >()[2].y);
  putf(Pairs[3].x);
}
