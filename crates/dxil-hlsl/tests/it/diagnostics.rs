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
        expect![[r#"
            error: unknown type `Ligth` [3: Ligth]
              note: did you mean `Light`?
            error: unknown member of `Light`: `colour` [4: colour]
              note: did you mean `color`?
            error: unknown name `brightnes` [4: brightnes]
              note: did you mean `brightness`?
            error: unknown function `satruate` [5: satruate]
              note: did you mean `saturate`?
            error: `Texture2D<float4>` has no method `Lod` [6: Lod]
              note: did you mean `Load`?
            warning: unknown attribute `unrol` is ignored [7: unrol]
              note: did you mean `unroll`?
            error: `float16_t` needs `-enable-16bit-types` [8: float16_t]
        "#]],
    );
}

#[test]
fn a_name_must_be_declared_first() {
    check(
        "",
        "[numthreads(1, 1, 1)] void main() { later(); }\nvoid later() {}",
        expect![[r#"
        error: unknown function `later` [1: later]
          note: it is declared further down, and must be declared before its use
    "#]],
    );
    check(
        "",
        "[numthreads(1, 1, 1)] void CSMain() {}",
        expect![[r#"
        error: missing entry point: no function `main` is defined
          note: did you mean `-E CSMain`?
    "#]],
    );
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
        expect![[r#"
            error: unknown member of `S`: `x` [1: x]
              note: in `g<S>`, used here [6: g(s, s)]
            error: no function fits `f(S)` [3: f(s)]
              note: this one takes `int` as argument 1, and not `S` [1: f]
              note: this one takes `uint` as argument 1, and not `S` [1: f]
              note: this one takes 2 arguments [1: f]
            error: the call `f(literal int)` is ambiguous [4: f(1)]
              note: it could mean `f(int)` [1: f]
              note: it could mean `f(uint)` [1: f]
            error: no function fits `g(float, uint)` [5: g(1.0f, 2u)]
              note: this one is a template with no instance for these arguments [1: g]
        "#]],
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
        expect![[r#"
            warning: implicit truncation of `float3` to `float2` [2: float3(1, 2, 3)]
            error: cannot convert `float2` to `float4` [3: two]
            error: `float3` takes 3 elements, but there are 1 [4: float3(1)]
              note: a cast fills all with one value: `(float3)x`
            error: cannot convert `literal int` to `S` [5: 0]
              note: a cast would do it: `(S)`
            warning: converted to `int`, 2.5 becomes 2 [6: 2.5]
            warning: converted to `int`, 8589934591 becomes -1 [6: 0x1ffffffff]
            error: a condition is a scalar, and not `float2` [7: two]
              note: `any` or `all` makes one of it
            error: `&&` takes a scalar, and not `float2` [8: two]
              note: since HLSL 2021, `and(a, b)` works on each component
            error: `float2` has no `z` [9: z]
              note: a swizzle is made of `xyzw` or of `rgba`
            error: index 2 is outside `float2` [10: 2]
            error: `<<` takes integers, and not `float2` [11: two << 1]
            warning: division by zero is undefined [12: whole / 0]
        "#]],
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
        expect![[r#"
            error: this cannot be changed [4: fixed]
              note: it is `const`
            error: this cannot be changed [5: gain]
              note: a global that is neither `static` nor `groupshared` is read-only
            error: this cannot be changed [6: In[0]]
              note: the resource is read-only: its `RW` form isn't
            error: this cannot be changed [7: pair.xx]
              note: the swizzle names a component twice
            error: this cannot be changed [8: pair.x + 1]
              note: it is a value, and not a variable or a part of one
            error: this cannot be changed [9: In[0]]
              note: the resource is read-only: its `RW` form isn't
        "#]],
    );
    check_body(
        "",
        "int local = 0; InterlockedAdd(local, 1);",
        expect![[r#"
        error: an atomic operation works on `groupshared` memory, or on an element of a writable resource [1: local]
    "#]],
    );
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
        expect![[r#"
            error: `even` calls itself through this, and HLSL has no recursion [1: even(n - 1)]
            error: `lost()` is declared, but has no body [3: lost()]
              note: it is declared here [1: lost]
            error: `break` is outside any loop or `switch` [4: break;]
            error: the `switch` already has this label [5: case 1:]
            error: cannot convert `literal int` to `void` [6: 1]
        "#]],
    );
    check_body(
        "int sign_of(int n) { if (n > 0) return 1; }",
        "sign_of(1);",
        expect![[r#"
        error: `sign_of` can reach its end without returning a value [1: sign_of]
    "#]],
    );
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
        expect![[r#"
            warning: the initializer of a global without `static` is ignored [1: 4]
            error: `Loop` cannot contain itself [1: inner]
            error: this resource takes a `t` register [1: register(u0)]
            error: a `float3` cannot start at byte 8 [1: v]
              note: it would cross a row of 16 bytes
            error: this must be a constant [2: size]
              note: a global without `static` is read from a constant buffer, even if `const`
            error: `twice` is declared twice in this block [5: twice]
        "#]],
    );
    check(
        "",
        "void f() {}\nvoid f() {}\n[numthreads(1, 1, 1)] void main() { f(); }",
        expect![[r#"
        error: `f` is defined twice [2: f]
          note: the first definition is here [1: f]
    "#]],
    );
}

#[test]
fn what_is_unsupported_is_refused_only_where_it_is_reached() {
    let header = "void trace() { abort(); }";
    check_body(header, "RayDesc ray;", expect![""]);
    check_body(
        header,
        "trace();",
        expect![[r#"
            error: `abort` is not supported: it belongs to shader debugging [1: abort()]
        "#]],
    );
    check(
        "-T ms_6_6",
        "void main() {}",
        expect![[r#"
            error: a mesh shader needs the attribute `[numthreads(...)]` [1: main]
        "#]],
    );
    check(
        "-T lib_6_6",
        "[shader(\"miss\")] void miss() {}",
        expect![[r#"
            error: a miss shader takes one `inout` struct, and returns `void` [1: miss]
        "#]],
    );
}

#[test]
fn unreached_bodies_are_checked_on_request() {
    let source = "struct S { int f() { return missing; } };\n[numthreads(1, 1, 1)] void main() {}";
    check(
        "",
        source,
        expect![[r#"
        error: unknown name `missing` [1: missing]
    "#]],
    );
    check(
        "--check-all",
        source,
        expect![[r#"
        error: unknown name `missing` [1: missing]
    "#]],
    );
}

#[test]
fn signatures() {
    let source = "
        float4 main(float a, float3 b : SV_Position, uint c : SV_IsFrontFacing,
                    uint d : SV_VertexID, float e : E, float f : e0) : SV_Target8 { return 0; }";
    check(
        "-T ps_6_0",
        source,
        expect![[r#"
        error: this enters or leaves the shader, so it needs a semantic [2: float a]
        error: `SV_Position` is a `float4`, and not `float3` [2: float3 b : SV_Position]
        error: unknown system value `SV_IsFrontFacing` [2: SV_IsFrontFacing]
          note: did you mean `SV_IsFrontFace`?
        error: `SV_VertexID` cannot be an input of a pixel shader in Shader Model 6.0 [3: SV_VertexID]
        error: the semantic `e0` is used twice [3: e0]
        error: the index of `SV_Target` is at most 7, and not 8 [3: SV_Target8]
    "#]],
    );
    check(
        "",
        "void main(uint3 id : SV_DispatchThreadID) {}",
        expect![[r#"
        error: a compute shader needs the attribute `[numthreads(...)]` [1: main]
    "#]],
    );
}

#[test]
fn an_error_met_while_choosing_a_template_is_not_lost() {
    check_body(
        "struct Broken { missing field; }; template <class T> void f(T x, Broken b = 0) {} void f(int x) {}",
        "f(1); Broken broken;",
        expect![[r#"
            error: unknown type `missing` [1: missing]
        "#]],
    );
}

#[test]
fn a_variable_template_takes_arguments() {
    check_body(
        "template <int N> static const int v = N;",
        "v;",
        expect![[r#"
            error: `v` is a template: give it arguments [1: v]
        "#]],
    );
    check_body(
        "template <int N> static const int v = v<N + 1>;",
        "v<0>;",
        expect![[r#"
        error: declarations and templates depend on one another more than 4096 deep [1: template <int N> static const int v = v<N + 1>;]
    "#]],
    );
}

#[test]
fn a_member_of_a_dependent_base_needs_this() {
    check_body(
        "template <typename T> struct A { int x; }; template <typename T> struct B : A<T> { int f() { return x; } };",
        "B<int> b; b.f();",
        expect![[r#"
            error: unknown name `x` [1: x]
              note: the base depends on the template: name it, or write `this.` in front
              note: in `B<int>::f`, used here [1: b.f()]
        "#]],
    );
}

#[test]
fn a_subobjects_initializer_gets_no_warning() {
    let header = "typedef RaytracingShaderConfig Config; Config sizes = { 16, 8 };";
    check_body(header, "", expect![""]);
    check("-T lib_6_3", header, expect![""]);
}

#[test]
fn a_library_has_one_entry_of_a_name() {
    check(
        "-T lib_6_3",
        "[shader(\"pixel\")] void f() {}\nnamespace n { [shader(\"vertex\")] void f() {} }",
        expect![[r#"
            error: `f` is defined twice [2: f]
              note: the first definition is here [1: f]
        "#]],
    );
}
