//! Libraries are valid, and their exports have the names that DXC gives them.

use dxil_testkit::dxc;

fn defined_names(container: &[u8]) -> Vec<String> {
    let listing = dxc::disassemble(container).unwrap();
    let lines =
        listing.lines().filter(|line| line.starts_with("define") || line.starts_with("declare"));
    let names = lines
        .filter(|line| !line.contains(" internal "))
        .filter_map(|line| line.split(" @").nth(1)?.split('(').next());
    let mut names: Vec<_> = names.filter(|name| !name.contains('.')).map(String::from).collect();
    names.sort();
    names
}

fn check(flags: &str, source: &str) {
    let expected = defined_names(&dxc::compile(source, &Vec::from_iter(flags.split(' '))).unwrap());
    assert!(expected.iter().any(|name| name.contains("\\01?")));
    assert_eq!(defined_names(&crate::container(source, flags)), expected);
}

macro_rules! libraries {
    ($($name:ident $flags:literal $source:literal)*) => {$(
        #[dxil_testkit::test(Dxc, Dxv)]
        fn $name() {
            check($flags, $source);
        }
    )*};
}

libraries! {
    scalars "-T lib_6_3" "
        export void nothing() {}
        export bool both(bool a, bool b) { return a && b; }
        export double widen(int i, uint u, float f, int64_t l, uint64_t m) { return i + u + f + (int)l + (uint)m; }
        export const float halve(const half x, half y) { return x / y; }"
    minimum_precision "-T lib_6_3" "
        export min16float mix(min16float a, min16int b, min16uint c) { return a * b + c; }
        export min16float3 tint(min16float3 a, min16float b) { return a * b; }
        export min10float rare(min12int a, int8_t4_packed b, uint8_t4_packed c) { return a + b + c; }"
    native_16bit "-T lib_6_6 -enable-16bit-types" "
        export half mix(float16_t a, int16_t b, uint16_t c) { return a * b + c; }
        export min16float rough(min16uint x) { return x; }
        export half2 pair(half x) { return half2(x, -x); }"
    vectors_and_matrices "-T lib_6_6" "
        export float3 turn(float3x3 m, float3 v, float3 w) { return mul(m, v) + w; }
        export float2x3 flip(float3x2 m) { return transpose(m); }
        export bool2 odd(uint2 v, float1 limit) { return v % 2 > limit; }"
    constant_arguments "-T lib_6_6" "
        template <typename T> struct Tag { int id; };
        export int sum(Tag<const int> a, Tag<const float2> b, Tag<const int[2]> c) { return a.id + b.id + c.id; }"
    outputs "-T lib_6_6" "
        export void split(float x, out float whole, inout float part, out int2 both) { part += modf(x, whole); both = x; }
        export void flag(inout bool b, inout float2x2 m) { b = !b; m._m01 = b; }"
    structs "-T lib_6_6" "
        struct Hit { float t; int2 id; };
        class Tag { uint bits; };
        export Hit nearer(Hit a, Hit b) { if (b.t < a.t) a = b; return a; }
        export void bump(inout Hit hit, out Tag tag) { hit.id++; tag.bits = hit.id.y; }"
    arrays "-T lib_6_6" "
        export float pick(float a[3], const float b[2][17], uint i) { return a[i] + b[1][i]; }
        export void fill(out float2 a[2], inout int b[4]) { a[0] = a[1] = b[2]++; }"
    namespaces_and_enums "-T lib_6_6" "
        enum Mode { Off, On };
        namespace outer { namespace inner {
            enum class Axis : uint { X, Y };
            struct Point { float2 at; };
            export float along(Point p, Axis axis, Mode mode) { return mode == On ? p.at[(uint)axis] : 0; }
        } export Mode on(inner::Point p) { return p.at.x > 0 ? On : Off; } }"
    templates_and_overloads "-T lib_6_6" "
        template <typename T, int N> struct List { T items[N]; };
        template <typename T> T twice(T x) { return x + x; }
        export float first(List<float, 2> list) { return twice(list.items[0]); }
        export int first(List<List<int2, 1>, 12> list) { return twice(list.items[0].items[0].x); }"
    resources_statics_and_imports "-T lib_6_6" "
        cbuffer Settings : register(b0) { float gain; };
        RWStructuredBuffer<float> Sums : register(u0);
        static float offset = gain * 2;
        float elsewhere(float3 v);
        float unused(float x) { return x; }
        export void add(uint i, float3 v) { Sums[i] += elsewhere(v) + offset; }
        [shader(\"compute\")] [numthreads(8, 1, 1)] void clear(uint i : SV_GroupIndex) { add(i, 0); }"
}
