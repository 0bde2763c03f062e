//! What is said about wrong and doubtful programs.

use expect_test::{Expect, expect};

fn check(flags: &str, source: &str, expected: Expect) {
    let (unit, output) = crate::front_end(source, flags);
    let messages = crate::render(&unit, &output);
    assert_eq!(output.module.is_none(), messages.contains("error: "));
    expected.assert_eq(&messages);
}

/// The body's lines count from 2.
fn check_body(declarations: &str, body: &str, expected: Expect) {
    check("", &format!("{declarations} [numthreads(1, 1, 1)] void main() {{{body}}}"), expected);
}

#[test]
fn misspelt_names_get_suggestions() {
    check_body(
        "struct Light { float3 color; }; Texture2D Albedo; float brightness;",
        "
        Light light;
        Ligth other;
        light.colour = brightnes;
        satruate(1);
        Albedo.Lod(0);
        [unrol] for (;;) {}
        float16_t narrow;
        other.color = 0;",
        expect![""],
    );
}

#[test]
fn a_name_must_be_declared_first() {
    check("", "[numthreads(1, 1, 1)] void main() { later(); }\nvoid later() {}", expect![""]);
    check("", "[numthreads(1, 1, 1)] void CSMain() {}", expect![""]);
}

#[test]
fn overloads_list_their_candidates() {
    check_body(
        "struct S {}; void f(int x) {} void f(uint x) {} void f(float2 x, S s) {} template <class T> T g(T a, T b) { return a.x; }",
        "
        S s;
        f(s);
        f(1);
        g(1.0f, 2u);
        g(s, s);",
        expect![""],
    );
}

#[test]
fn conversions() {
    check_body(
        "struct S { int a; };",
        "
        float2 two = float3(1, 2, 3);
        float4 four = two;
        float3 three = float3(1);
        S s = 0;
        int whole = 2.5, wrapped = 0x1ffffffff;
        if (two) {}
        two && two;
        two.z;
        two[2];
        two << 1;
        whole / 0;",
        expect![""],
    );
}

#[test]
fn writes_to_what_is_read_only() {
    check_body(
        "float gain; Buffer<int> In; void f(out int x) { x = 0; }",
        "
        const int fixed = 1;
        int2 pair;
        fixed++;
        gain = 1;
        In[0] = 1;
        pair.xx = 1;
        f(pair.x + 1);
        InterlockedAdd(In[0], 1);",
        expect![""],
    );
    check_body("", "int local = 0; InterlockedAdd(local, 1);", expect![""]);
}

#[test]
fn control_flow() {
    check_body(
        "int odd(int n); int even(int n) { return odd(n - 1); } int odd(int n) { return even(n - 1); } void lost();",
        "
        even(4);
        lost();
        break;
        switch (1) { case 1: case 1: ; }
        return 1;",
        expect![""],
    );
    check_body("int sign_of(int n) { if (n > 0) return 1; }", "sign_of(1);", expect![""]);
}

#[test]
fn declarations() {
    check_body(
        "const uint size = 4; struct Loop { Loop inner; }; Texture2D T : register(u0); cbuffer C { float3 v : packoffset(c0.z); }",
        "
        float items[size];
        Loop loop;
        T; v;
        int twice, twice;",
        expect![""],
    );
    check("", "void f() {}\nvoid f() {}\n[numthreads(1, 1, 1)] void main() { f(); }", expect![""]);
}

#[test]
fn what_is_unsupported_is_refused_only_where_it_is_reached() {
    let header =
        "RaytracingAccelerationStructure Scene; void trace() { RayQuery<RAY_FLAG_NONE> query; }";
    check_body(header, "RayDesc ray;", expect![""]);
    check_body(header, "trace();", expect![""]);
    check("-T ms_6_6", "void main() {}", expect![""]);
    check("-T lib_6_6", "[shader(\"miss\")] void miss() {}", expect![""]);
}

#[test]
fn unreached_bodies_are_checked_on_request() {
    let source = "struct S { int f() { return missing; } };\n[numthreads(1, 1, 1)] void main() {}";
    check("", source, expect![""]);
    check("--check-all", source, expect![""]);
}

#[test]
fn signatures() {
    let source = "
        float4 main(float a, float3 b : SV_Position, uint c : SV_IsFrontFacing,
                    uint d : SV_VertexID, float e : E, float f : e0) : SV_Target8 { return 0; }";
    check("-T ps_6_0", source, expect![""]);
    check("", "void main(uint3 id : SV_DispatchThreadID) {}", expect![""]);
}
