// Flags: -T cs_6_6
// In: 1 2 5
// Out: 10 70 30 40 7 8 9 3 50 3 4 6 11
// DXC: it drops some of these writes, and crashes on others
// A cast of an array, a struct or a vector is written through, at a known or a computed index.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

struct Pair { uint2 first; uint second; };
struct Mixed { uint a; float b[2]; uint2 c; };
groupshared uint4 rows[4];

void fill(out uint all[3]) { all[0] = 7; all[1] = 8; all[2] = 9; }

[numthreads(1, 1, 1)]
void main() {
  uint4 v = uint4(10, 20, 30, 40);
  ((uint[4])v)[In[0]] = 70;
  Out[0] = v.x; Out[1] = v.y; Out[2] = v.z; Out[3] = v.w;

  Pair pair;
  fill((uint[3])pair);
  Out[4] = pair.first.x; Out[5] = pair.first.y; Out[6] = pair.second;

  Mixed mixed = {1, 2, 2, 3, 4};
  ((uint[5])mixed)[In[1]] = 50;
  ((uint[5])mixed)[In[0]] += 1;
  Out[7] = mixed.b[0]; Out[8] = mixed.b[1]; Out[9] = mixed.c.x; Out[10] = mixed.c.y;

  rows[1] = 6;
  ((uint[16])rows)[In[2]] = 11;
  Out[11] = rows[1].x; Out[12] = rows[1].y;
}
