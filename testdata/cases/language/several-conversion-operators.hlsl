// Flags: -T cs_6_6
// In: 7
// Out: 7
// Conversion operators differ only in their results, and a cast calls none of them.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u0);

struct Meters {
    uint value;
    operator uint() { return 1; }
    operator float() { return 2; }
    operator vector<int, 2>() { return 3; }
};

[numthreads(1, 1, 1)]
void main() {
    Meters length = { In[0] };
    Out[0] = (uint)length;
}
