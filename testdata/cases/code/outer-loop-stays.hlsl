// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing matches: icmp \w+ i32 %\d+, 16\n
// Good code keeps the outer loop: the array is indexed at run time afterwards, so 16 copies of the inner loop free nothing.
StructuredBuffer<float> source;
RWStructuredBuffer<float> result;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float block[16];
    for (uint i = 0; i < 16; i++) {
        float sum = 0;
        for (uint j = 0; j < id; j++)
            sum += source[i + j];
        block[i] = sum;
    }
    result[id] = block[id & 15];
}
