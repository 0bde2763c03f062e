// Flags: -T as_6_5
// Expect: error
// Message: DispatchMesh
[numthreads(1, 1, 1)] void main() {}
