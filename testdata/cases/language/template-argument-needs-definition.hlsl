// Flags: -T cs_6_0
// Expect: error
// Message: has no definition
// A field of a parameter's type does need the struct's members.
struct Tag;
template <typename T> struct Box { T value; };
[numthreads(1, 1, 1)] void main() { Box<Tag> box; }
