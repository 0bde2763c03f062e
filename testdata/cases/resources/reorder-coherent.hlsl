// Flags: -T cs_6_9
// Expect: valid
// Listing has: { i32 69642, i32 260 }
// Listing has: i32 4, i1 true}
// `reordercoherent` shows in the handle and in the resource's record.
reordercoherent RWBuffer<int> flags;

[numthreads(1, 1, 1)]
void main() { flags[0] = 1; }
