// Flags: -T cs_6_0 -O3
// Expect: valid
// Listing has: global [256 x float]
// Listing lacks: [1024 x float]
// Good code has one groupshared array for each member, so that `color`, which is never read, takes no room on the GPU: 1 KiB and not 4.
struct Ray { float depth; float3 color; };
groupshared Ray cache[256];
RWStructuredBuffer<Ray> rays;

[numthreads(256, 1, 1)]
void main(uint lane : SV_GroupIndex)
{
    cache[lane] = rays[lane];
    GroupMemoryBarrierWithGroupSync();
    rays[lane].depth = cache[lane * 7 % 256].depth;
}
