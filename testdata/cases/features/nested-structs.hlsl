// Members of nested structs and arrays in a buffer, whole and one at a time.
// Flags: -T cs_6_0
// In: 1 2 3 4 5 6 7 8 9 10 11 12 13 14
// Out: 8 9 18 11 12 13 200 1 2 3 1200 5 7 7
struct Part {
  uint2 range;
  uint weight;
};

struct Item {
  uint id;
  Part parts[2];
};

StructuredBuffer<Item> In : register(t0);
RWStructuredBuffer<Item> Out : register(u0);

[numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex) {
  Item item = In[1 - i];
  item.parts[i].range.y += item.id;
  Out[i] = item;
  Out[i].parts[1 - i].weight = In[i].parts[i].range.x * 100;
}
