// Flags: -T cs_6_0
// Expect: valid
// Listing matches: bufferStore.i32\(.*i32 %\d+, i32 7, i8 15|bufferStore.i32\(.*i32 %\d+, i32 7, i32 
// DXC: it cannot write a part of such an element
// Writing one field of a typed buffer's element keeps the others.
struct Range { int first, last; };
RWBuffer<Range> ranges;

[numthreads(1, 1, 1)]
void main() { ranges[0].last = 7; }
