// Flags: -T lib_6_8
// Expect: error
// Message: RWDispatchNodeInputRecord
struct [NodeTrackRWInputSharing] Record { uint x; };

[Shader("node")] [NodeDispatchGrid(1, 1, 1)] [NumThreads(1, 1, 1)]
void Node(DispatchNodeInputRecord<Record> input) {}
