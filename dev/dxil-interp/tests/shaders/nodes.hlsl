// Flags: -T lib_6_8
// Fault: tiles[group & 1] => tiles[0]
// Fault: .weights[1] => .weights[2]
// Fault: records[id].size = id => records[id ^ 1].size = id
// Fault: records.OutputComplete(); =>
// Fault: GroupIncrementOutputCount(2) => GroupIncrementOutputCount(1)
// Fault: id < votes.Count() => id <= votes.Count()
// Fault: votes[id].size => votes[0].size
struct Batch { uint3 grid : SV_DispatchGrid; float weights[3]; };
struct Tile { uint size; float weight; };
RWBuffer<uint> totals;

[Shader("node")] [NodeLaunch("broadcasting")] [NodeMaxDispatchGrid(8, 1, 1)] [NumThreads(4, 1, 1)]
void split(DispatchNodeInputRecord<Batch> batch, uint id : SV_GroupIndex, uint group : SV_GroupID,
           [MaxRecords(4)] [NodeArraySize(2)] NodeOutputArray<Tile> tiles, [MaxRecords(2)] EmptyNodeOutput done) {
  GroupNodeOutputRecords<Tile> records = tiles[group & 1].GetGroupNodeOutputRecords(4);
  records[id].size = id;
  records[id].weight = batch.Get().weights[1];
  records.OutputComplete();
  done.GroupIncrementOutputCount(2);
}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(8, 1, 1)]
void gather([MaxRecords(8)] GroupNodeInputRecords<Tile> votes, uint id : SV_GroupIndex) {
  if (id < votes.Count()) InterlockedAdd(totals[0], votes[id].size);
}
