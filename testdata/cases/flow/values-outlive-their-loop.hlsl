// Flags: -T cs_6_6
// In: 4 1 5 2 9 7
// Constants: 3 20 0 0
// Out: 125 129 20 20
// A pointer, a handle and a loaded row are used after a loop with several exits, though no phi can hold them.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out[] : register(u0);
cbuffer Limits : register(b0) { uint first, second; };
groupshared uint cells[32];

void search(uint id) {
  for (uint i = 1; i < In[0]; i++) {
    if (In[i] + id == 4)
      return;
    RWStructuredBuffer<uint> target = Out[NonUniformResourceIndex(In[0] - 4)];
    cells[id * 8 + i] = In[i];
    target[id] += 0;
    if (In[i] > first) {
      [loop] for (uint j = 0; j <= id; j++)
        cells[id * 8 + i] += j * 4;
      target[id] = cells[id * 8 + i] + 100;
      return;
    }
  }
}

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
  if (id < 2 || id == 3)
    search(id);
  Out[0][id] += second;
}
