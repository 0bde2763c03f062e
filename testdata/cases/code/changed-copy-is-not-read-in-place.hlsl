// Flags: -T cs_6_0
// In: 1 2 3 4 5 6
// Out: 1 9 3 1 5 6
// A copy that is written to, or made on one path alone, must be read from the copy.
struct Row { uint cells[3]; };
StructuredBuffer<Row> rows : register(t0);
RWStructuredBuffer<uint> result : register(u0);

[numthreads(3, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    Row changed = rows[0], chosen = rows[0];
    changed.cells[1] = 9;
    if (id > 0)
        chosen = rows[1];
    result[id] = changed.cells[id];
    result[3 + id] = chosen.cells[id];
}
