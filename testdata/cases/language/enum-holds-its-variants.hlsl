// Flags: -T cs_6_0
// Out: 0 0x4f000000 1 0xffffffff
// An enum that names no type has one that holds its variants.
RWStructuredBuffer<uint> Out : register(u0);

enum Flags { Low = 1, High = 1u << 31 };
enum Wide { Small = 1, Large = 0x100000000 };
enum Signed { Back = -1, Front = 1 };

[numthreads(1, 1, 1)]
void main()
{
    Out[0] = (uint64_t)High >> 32;
    Out[1] = asuint((float)High);
    Out[2] = (uint64_t)Large >> 32;
    Out[3] = (uint64_t)Back >> 32;
}
