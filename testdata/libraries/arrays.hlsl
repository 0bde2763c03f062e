// Arrays of resources, bounded and not.
RWStructuredBuffer<int> Some[4] : register(u2);
ByteAddressBuffer Many[] : register(t0, space1);
export void move(uint i, uint j) { Some[NonUniformResourceIndex(i)][0] = Many[j].Load(4); }
export int second() { return Some[1][7]; }
