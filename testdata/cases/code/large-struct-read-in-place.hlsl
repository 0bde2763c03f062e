// Flags: -T cs_6_6 -O3
// Expect: valid
// Listing lacks: alloca
// One element of a large struct that is loaded or returned from a read-only buffer costs one load, and no copy.
struct Table { uint4 rows[64]; };
ByteAddressBuffer raw;
StructuredBuffer<Table> tables;
RWStructuredBuffer<uint> result;

Table fetch(uint i) { return tables[i]; }

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  Table table = fetch(1);
  result[id] = table.rows[id].y + raw.Load<Table>(0).rows[id].x;
}
