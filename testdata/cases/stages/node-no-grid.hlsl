// Flags: -T lib_6_8
// Expect: error
// Message: NodeDispatchGrid
[shader("node")] [NodeLaunch("broadcasting")] [NumThreads(1, 1, 1)] void Node() {}
