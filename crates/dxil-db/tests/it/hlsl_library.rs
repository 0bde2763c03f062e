//! For each kind of edit to an HLSL library: how many functions are checked, and how many lowered.

use dxil_db::{Compiler, NoIncludes, Options, Output, Source};
use expect_test::{Expect, expect};

const LIBRARY: &str = r#"
struct Ramp {
    float low;
    float at(float x) { return low + x * 2; }
    float above(float x, float by = 3) { return at(x) + by; }
};
RWStructuredBuffer<float> Out;
static const float Table[2] = { 4, 5 };
float spare(float x) { return x * 6; }
template <typename T> T scaled(T x) { return x * 7; }
float helper(float x) { return scaled(x) + 8; }
export float ahead(float x);
export float first(float x) { return helper(x) + ahead(x); }
export float second(float x) { return helper(x) + 9; }
export float ahead(float x) { return x + 10; }
export float ramp(float x) { Ramp r = { x }; return r.above(x); }
[shader("compute")] [numthreads(1, 1, 1)] void blur(uint i : SV_GroupIndex) { Out[i] = 11; }
[shader("pixel")] float4 shade() : SV_Target { return second(12); }
"#;

fn compile(compiler: &mut Compiler, text: &str) -> Output {
    let mut options = Options::default();
    (options.hlsl.profile, options.explain) = ("lib_6_6".into(), true);
    compiler.compile(&Source::hlsl("library.hlsl", text), &options, &mut NoIncludes)
}

/// Compiles each version in turn, and shows what each edit cost.
fn check(edits: &[(&str, &str)], expected: Expect) {
    let (mut compiler, mut text) = (Compiler::new(), LIBRARY.to_owned());
    assert_eq!(compile(&mut compiler, &text).executed.count("check_body"), 11);
    let mut lines = String::new();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
        let (kept, clean) = (compile(&mut compiler, &text), compile(&mut Compiler::new(), &text));
        assert!(kept.bytes == clean.bytes, "{new}");
        assert_eq!(kept.diagnostics, clean.diagnostics);
        let count = |query| kept.executed.count(query);
        lines += &format!("checked {}, lowered {}", count("check_body"), count("lower_function"));
        let changes = kept.explanation.iter().filter(|line| line.starts_with("changed"));
        for note in changes.chain(kept.diagnostics.iter().map(|it| &it.message)) {
            lines += &format!("; {note}");
        }
        lines += "\n";
    }
    expected.assert_eq(&lines);
}

#[test]
fn an_edit_checks_its_function_and_lowers_what_inlines_it() {
    check(
        &[
            ("+ 9", "+ 19"),
            ("= 11", "= Table[i]"),
            ("+ 8", "+ 18 * x"),
            ("* 7", "* 17"),
            ("x * 2", "x * x * 2"),
            ("+ 19", "+ spare(x)"),
        ],
        expect![[r#"
            checked 1, lowered 2; changed: @?second@@YAMM@Z
            checked 1, lowered 1; changed: @blur(uint)
            checked 1, lowered 3; changed: @helper(float)
            checked 1, lowered 3; changed: @scaled<float>(float)
            checked 1, lowered 1; changed: @Ramp::at(float)
            checked 1, lowered 2; changed: @?second@@YAMM@Z
        "#]],
    );
}

#[test]
fn an_edit_that_nothing_reaches_lowers_nothing() {
    check(
        &[("* 6", "* 16"), ("struct", "// A comment.\nstruct")],
        expect![[r#"
            checked 1, lowered 0
            checked 0, lowered 0
        "#]],
    );
}

#[test]
fn a_new_declaration_checks_what_names_it_and_lowers_what_it_changes() {
    check(
        &[("{ 4, 5 }", "{ 5, 4 }"), ("by = 3", "by = 13"), ("+ 9", "+ 19")],
        expect![[r#"
            checked 0, lowered 0
            checked 3, lowered 1; changed: @?ramp@@YAMM@Z
            checked 1, lowered 2; changed: @?second@@YAMM@Z
        "#]],
    );
}

#[test]
fn a_method_template_anywhere_bears_on_how_a_body_is_parsed() {
    let body = "struct S { int n; }; bool both(bool x, bool y) { return x && y; }
        export bool f(S s, int x) { return both(s.n < x, x > (2)); }";
    let texts = [body.to_owned(), format!("{body} struct T {{ template <int N> void n() {{}} }};")];
    let mut compiler = Compiler::new();
    for text in texts.iter().chain(&texts) {
        let (kept, clean) = (compile(&mut compiler, text), compile(&mut Compiler::new(), text));
        assert_eq!((kept.bytes, kept.diagnostics), (clean.bytes, clean.diagnostics));
    }
}

#[test]
fn messages_come_and_go_with_their_functions() {
    check(
        &[
            ("+ 8", "+ float2(8, 8)"),
            ("+ 10", "\n+ 20"),
            ("+ 20", "+ first(x)"),
            ("+ first(x)", "+ nothing"),
            ("+ nothing", "+ 10"),
            ("+ float2(8, 8)", "+ 8"),
        ],
        expect![[r#"
            checked 1, lowered 0; changed: @helper(float); implicit truncation of `float2` to `float`
            checked 1, lowered 2; changed: @?ahead@@YAMM@Z; implicit truncation of `float2` to `float`
            checked 1, lowered 0; implicit truncation of `float2` to `float`; `ahead` calls itself through this, and HLSL has no recursion
            checked 1, lowered 0; implicit truncation of `float2` to `float`; unknown name `nothing`
            checked 0, lowered 2; changed: @?ahead@@YAMM@Z; implicit truncation of `float2` to `float`
            checked 0, lowered 0; changed: @helper(float)
        "#]],
    );
}

#[test]
fn a_declaration_that_nothing_uses_costs_nothing() {
    check(
        &[
            ("float spare", "static const int Unused = 1;\nfloat spare"),
            ("float spare", "Texture2D Unbound;\nfloat spare"),
            ("float spare", "struct Other { int a; };\nfloat spare"),
            ("int a;", "int a, b;"),
            ("float spare", "float idle() { return 1; }\nfloat spare"),
            ("{ return x + 10; }", "{ struct Local { float y; } it = { 10 }; return x + it.y; }"),
            ("+ 9", "+ 19"),
        ],
        expect![[r#"
            checked 0, lowered 0
            checked 0, lowered 0
            checked 0, lowered 0
            checked 0, lowered 0
            checked 1, lowered 0
            checked 1, lowered 2; changed: @?ahead@@YAMM@Z
            checked 1, lowered 2; changed: @?second@@YAMM@Z
        "#]],
    );
}

#[test]
fn an_edit_to_a_hit_shader_checks_and_lowers_it_alone() {
    let rays = r#"struct Path { float light; };
        TriangleHitGroup Group = { "", "rough" };
        [shader("closesthit")] void rough(inout Path p, BuiltInTriangleIntersectionAttributes at) { p.light = helper(21); }
        [shader("closesthit")] void glossy(inout Path p, BuiltInTriangleIntersectionAttributes at) { p.light = helper(22); }
        export float second"#;
    check(
        &[("export float second", rays), ("(21)", "(23)"), ("\"\", \"rough\"", "\"\", \"glossy\"")],
        expect![[r#"
            checked 2, lowered 2
            checked 1, lowered 1; changed: @rough(inout Path, BuiltInTriangleIntersectionAttributes).0Payload
            checked 0, lowered 0; changed: !dx.subobjects
        "#]],
    );
}
