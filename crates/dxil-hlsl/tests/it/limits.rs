//! Deep and endless input ends in a result or in an error, and never in a crash or a hang.

fn messages(declarations: &str, body: &str) -> String {
    let source = format!(
        "RWBuffer<int> Out;\n{declarations}\n[numthreads(1, 1, 1)] void main() {{ int x = Out[0]; {body} }}"
    );
    let (unit, output) = crate::front_end(&source, "");
    let messages = crate::render(&unit, &output);
    assert_eq!(output.module.is_some(), messages.is_empty());
    messages
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_tallest_trees_compile() {
    assert_eq!(messages("", &format!("Out[0] = x{};", " + x".repeat(1000))), "");
    assert_eq!(messages("", &format!("Out[0] = x{};", " && Out[1]".repeat(1000))), "");
    assert_eq!(messages("", &format!("Out[0] = x{};", ".x".repeat(1000))), "");
    assert_eq!(
        messages(
            "",
            &format!("{} {{}}", lines(1000, |n| format!("if (x == {n}) Out[0] = {n}; else")))
        ),
        ""
    );
}

#[test]
fn a_long_chain_of_calls_is_no_deep_recursion() {
    let chain = lines(3000, |n| format!("int f{n}(int x) {{ return f{}(x); }}", n - 1));
    assert_eq!(
        messages(&format!("int f0(int x) {{ return x; }}\n{chain}"), "Out[0] = f3000(x);"),
        ""
    );
}

#[test]
fn a_long_chain_of_constants_compiles() {
    let chain = lines(1000, |n| format!("static const int c{n} = c{} + 1;", n - 1));
    assert_eq!(
        messages(
            &format!("static const int c0 = 0;\n{chain}"),
            "int a[c1000 - 999]; Out[0] = c1000;"
        ),
        ""
    );
}

#[test]
fn endless_templates_are_refused() {
    let value = "template <int N> struct S { static const int v = S<N + 1>::v; };";
    assert!(messages(value, "Out[0] = S<0>::v;").contains("deep"));
    let function = "template <int N> int f() { return f<N + 1>(); }";
    assert!(messages(function, "Out[0] = f<0>();").contains("template instances"));
    let doubling =
        "template <class A, class B> struct P {}; template <class T> void f() { f<P<T, T> >(); }";
    assert!(messages(doubling, "f<int>();").contains("nested too deeply"));
}

#[test]
fn huge_types_are_refused() {
    assert!(messages("", "int a[65536][65536];").contains("holds more than"));
    assert!(messages("", "int a[1000000] = (int[1000000])x;").contains("too large"));
    let nest = lines(100, |n| format!("struct S{n} {{ S{} a, b; }};", n - 1));
    assert!(messages(&format!("struct S0 {{}};\n{nest}"), "S100 s;").contains("nested more than"));
    let nest = lines(60, |n| format!("struct S{n} {{ S{} a, b; }};", n - 1));
    assert_eq!(
        messages(&format!("struct S0 {{}};\n{nest}"), "S60 s = {}; S60 t = s; Out[0] = sizeof(t);"),
        ""
    );
}
