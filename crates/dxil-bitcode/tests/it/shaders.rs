//! Shaders that make DXC write every kind of record, with their flags.

const COMPUTE: &str = "
    RWStructuredBuffer<int> data;
    groupshared int counts[8];
    static const float weights[4] = { 0.5, -1, 1e-20, 3 };
    static const half small[2] = { 0.25, 7 };
    [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
        int local[3] = { data[0], -5, 1 << 30 }, old;
        InterlockedMax(counts[id], data[1]);
        InterlockedCompareExchange(counts[2], 1, id, old);
        [loop] for (uint i = 0; i < id; i++) local[i % 3] += old / data[i];
        [branch] switch (id) {
            case 1: case 5: old = data[7]; break;
            case 2: data[3] = 0; break;
        }
        precise float exact = weights[id] * old + small[id & 1];
        data[id] = local[id] + (exact > 2 ? (double)exact * 3.5l : (int64_t)old << 33);
    }";

const LIBRARY: &str = r#"
    struct Pair { float3 a; int b; };
    Buffer<float4> source;
    void elsewhere(inout Pair pair);
    export float4 swizzle(float4 v, uint i) { return v.wzyx * source[i]; }
    export int through_memory(float3 a) { Pair p = { a, 1 }; elsewhere(p); return p.b; }
    [shader("anyhit")] void skip(inout Pair p, BuiltInTriangleIntersectionAttributes at) {
        if (at.barycentrics.x < p.a.y) IgnoreHit();
    }"#;

const PIXEL: &str = "
    Texture2D image; SamplerState bilinear;
    float4 main(float2 uv : UV) : SV_Target { clip(uv.x); return image.Sample(bilinear, uv); }";

const GEOMETRY: &str = "
    struct Vertex { float4 p : SV_Position; };
    [maxvertexcount(1)] void main(point Vertex v[1], inout PointStream<Vertex> s) { s.Append(v[0]); }";

pub const ALL: &[(&str, &str)] = &[
    ("-T cs_6_0", COMPUTE),
    ("-T cs_6_6 -enable-16bit-types", COMPUTE),
    ("-T cs_6_6 -Od -Zi -Qembed_debug", COMPUTE),
    ("-T lib_6_3", LIBRARY),
    ("-T lib_6_6 -Zi -Qembed_debug", LIBRARY),
    ("-T ps_6_0", PIXEL),
    ("-T gs_6_0", GEOMETRY),
];
