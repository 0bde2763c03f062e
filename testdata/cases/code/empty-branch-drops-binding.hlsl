// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing lacks: options
// Nothing that is stored depends on `options`.
StructuredBuffer<int2> options;
StructuredBuffer<float> source;
RWStructuredBuffer<float> result;

struct Hit
{
    float depth, tint;
    bool load(uint id)
    {
        if (id > 9)
            return false;
        depth = source[id] * 3;
        [branch] if (options[id].x > 0)
        {
            [branch] if (options[id].y > 0)
                tint = source[id + 1];
        }
        return true;
    }
};

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Hit hit = (Hit)0;
    float depth = 0;
    [branch] if (hit.load(id))
        depth = sqrt(hit.depth);
    result[id] = QuadReadAcrossX(depth);
}
