// Flags: -T cs_6_6
// In: 3 260
// Out: 3 4 3 4 3 4
// DXC: it takes the integer that holds the bit fields for one element
// Each bit field is one element of a list, whether it is filled or fills.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

struct Tag { uint kind : 8; uint index : 8; };
struct Wide { uint kind : 16; uint index : 16; };

[numthreads(1, 1, 1)]
void main() {
  uint2 both = uint2(In[0], In[1]);
  Tag tag = {both};
  Out[0] = tag.kind; Out[1] = tag.index;
  Wide wide = {tag};
  Out[2] = wide.kind; Out[3] = wide.index;
  uint plain[2] = {tag};
  Out[4] = plain[0]; Out[5] = plain[1];
}
