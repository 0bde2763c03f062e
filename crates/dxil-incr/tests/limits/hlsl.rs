//! HLSL and its preprocessor.

use crate::{MANY, chain, is_accepted, is_refused, nest, run};

/// `body` has `x` from the buffer `Out`, to which it goes back.
fn compile(declarations: &str, body: &str) -> (Option<i32>, String) {
    let text = format!(
        "{declarations}\nRWStructuredBuffer<int> Out;
        [numthreads(1, 1, 1)] void main() {{ int x = Out[0];\n{body}\nOut[1] = x; }}"
    );
    run("-T cs_6_6 -Fo a.dxil", "a.hlsl", text)
}

#[test]
fn macros() {
    let doubling = chain(60, |n, next| format!("#define m{next} m{n} m{n}"));
    let wide = format!("#define m0 {}\n{doubling}", "x++;".repeat(1000));
    is_refused(compile(&wide, "m60"), "macros expand to more than 16777216 tokens");
    let pasting = "#define p(a) a##a\n#define q(a) p(a)";
    is_refused(compile(pasting, &nest(60, "q(", "x", ")")), "macros expand to more than");
    is_refused(compile("#define f(a) a", &nest(300, "f(", "x", ")")), "nest over 200 deep");
    let aliases = chain(MANY, |n, next| format!("#define m{next} m{n}"));
    is_accepted(compile(&format!("#define m0 x++;\n{aliases}"), &format!("m{MANY}")));
}

/// A file that includes itself 400 times, as does each of those, and then has `text`.
fn includes_itself(text: &str) -> (Option<i32>, String) {
    let includes = "#include \"a.hlsl\"\n".repeat(400);
    let levels =
        chain(2, |n, _| format!("#elif !defined(d{n})\n#define d{n}\n{includes}#undef d{n}"));
    compile(&format!("#if 0\n{levels}#endif\n{text}"), "")
}

#[test]
fn an_include_cycle() {
    is_refused(compile("#include \"a.hlsl\"", ""), "`#include` nests over 200 deep");
    is_refused(includes_itself(""), "more than 100000 files are included");
}

#[test]
fn includes_that_multiply() {
    is_refused(includes_itself(&"a ".repeat(MANY)), "includes expand to more than 16777216 tokens");
}

#[test]
fn nesting() {
    for (open, close) in [("(", ")"), ("{", ";}"), ("(int)", ""), ("x ? 1 : ", ""), ("if (x) ", "")]
    {
        is_refused(compile("", &(nest(MANY, open, "x", close) + ";")), "nests over 256 deep");
    }
    is_refused(compile("", &format!("x = x{};", " + x".repeat(MANY))), "over 1024 operations");
    is_refused(compile("", &format!("int a{};", "[1]".repeat(MANY))), "32");
    is_accepted(compile(&nest(MANY, "#if 1\n", "", "#endif\n"), ""));
}

#[test]
fn nested_types() {
    let wrapped = |depth| {
        let variable = nest(depth, "S<", "int", " >") + " s;";
        compile("template <class T> struct S { T t; };", &variable)
    };
    is_accepted(wrapped(64));
    is_refused(wrapped(65), "types are nested more than 64 deep");
    is_refused(wrapped(MANY), "nests over 256 deep");
    let structs = chain(10_000, |n, next| format!("struct S{next} : S{n} {{}};"));
    is_refused(
        compile(&format!("struct S0 {{}};{structs}"), "S10000 s;"),
        "nested more than 64 deep",
    );
}

#[test]
fn sizes() {
    is_refused(compile("", "int a[4000000000];"), "holds more than 16777216 scalars");
    is_accepted(compile("", "int a[8000000]; a[x] = 1; int b[8000000] = a; x = b[x * 2];"));
}

#[test]
fn a_huge_value() {
    const TOO_LARGE: &str = "has over 262144 scalars";
    let huge = "struct S { int a[16000000]; }; RWByteAddressBuffer Raw;";
    is_refused(compile(huge, "S s = (S)x;"), TOO_LARGE);
    is_refused(compile(huge, "x = Raw.Load<S>(0).a[x];"), TOO_LARGE);
    is_refused(compile(huge, "S s; Raw.Store(0, s);"), TOO_LARGE);
    is_refused(
        compile(&format!("{huge} RWStructuredBuffer<S> All;"), "All[0] = All[1];"),
        TOO_LARGE,
    );
}

#[test]
fn billions_of_empty_structs() {
    let empty = "struct E {}; struct S { E e[2000000000]; }; struct T { S s[2000000000]; };";
    is_accepted(compile(empty, "T t = (T)0; T u = t; T v = {};"));
}

#[test]
fn function_templates() {
    let template = "template <int N> int f() { return f<N * 2>() + f<N * 2 + 1>(); }";
    is_refused(compile(template, "x = f<1>();"), "more than 10000 template instances");
}

#[test]
fn struct_templates() {
    let tree = "template <int D, int N> struct S { static const int v = S<D - 1, N * 2>::v + S<D - 1, N * 2 + 1>::v; };
        template <int N> struct S<0, N> { static const int v = 1; };";
    is_refused(compile(tree, "x = S<30, 0>::v;"), "more than 262144 times");
    let endless = "template <class T> struct S { S<S<T> > s; };";
    is_refused(compile(endless, "S<int> s;"), "nested too deeply");
}

#[test]
fn default_arguments() {
    let functions =
        chain(40, |n, next| format!("int f{next}(int a = f{n}() + f{n}()) {{ return a; }}"));
    let functions = format!("int f0() {{ return 1; }}\n{functions}");
    is_refused(compile(&functions, "x = f40();"), "more than 262144 times");
}

#[test]
fn unrolling() {
    let loops = |count, trips| {
        chain(count, |n, _| format!("[unroll] for (uint i{n} = 0; i{n} < {trips}; i{n}++)"))
    };
    let many_too_long =
        "[unroll] for (uint a = 0; a < 4000; a++) [unroll] for (uint b = 0; b < 9000; b++)";
    for loops in [loops(1, 4_000_000_000_u32), loops(4, 1000), many_too_long.to_owned()] {
        let (status, messages) = compile("", &format!("{loops} x = x * x + Out[x];"));
        assert!(status == Some(0) && messages.contains("could not unroll"), "{messages}");
    }
}

#[test]
fn a_long_line_of_warnings() {
    is_accepted(compile("", &format!("int2 a; {}", "a = int3(1, 2, 3);".repeat(20_000))));
}

#[test]
fn errors() {
    for fault in ["#error\n", "int a = ;\n"] {
        let (status, messages) = compile(&fault.repeat(MANY), "");
        assert_eq!((status, messages.matches(": error:").count()), (Some(1), 50), "{messages}");
    }
}
