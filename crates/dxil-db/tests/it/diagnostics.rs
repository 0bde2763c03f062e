//! Errors in IR point at the right place, also after edits that only move them.

use dxil_db::{Compiler, NoIncludes, Options, Source};
use expect_test::{Expect, expect};

fn errors(compiler: &mut Compiler, text: &str, options: &Options) -> String {
    let output = compiler.compile(&Source::ir("a.ll", text), options, &mut NoIncludes);
    assert_eq!(output.bytes.is_none(), !output.diagnostics.is_empty());
    let line = |it: &dxil_db::Diagnostic| {
        let at = it.place.as_ref().unwrap();
        let marked = &at.line_text[at.column as usize - 1..][..at.len as usize];
        format!("{}:{}: {} [{marked}]\n", at.line, at.column, it.message)
    };
    output.diagnostics.iter().map(line).collect()
}

fn check(items: &str, expected: Expect) {
    let text = format!("target triple = \"dxil-pc-shadermodel6.6-library\"{items}");
    let (mut compiler, options) = (Compiler::new(), Options::default());
    errors(&mut compiler, &text.replace('\n', " ; moved\n\n  "), &options);
    expected.assert_eq(&errors(&mut compiler, &text, &options));
}

#[test]
fn each_function_reports_its_own() {
    check(
        "
define void @syntax() { ret voids }
define i32 @types(float %x) {
  %y = add float %x, %x ; wrong
  ret i32 0
}
define void @unsupported() {
  call void @llvm.unheard.of()
  ret void
}",
        expect![[r#"
            2:29: expected a type, found `voids` [voids]
            4:8: invalid operand types for `add`: (float, float) giving float [add float %x, %x]
            8:3: Unsupported intrinsic llvm.unheard.of for DXIL lowering [call void @llvm.unheard.of()]
        "#]],
    );
}

#[test]
fn a_broken_callee_is_reported_once() {
    check(
        "
define internal void @callee() { br label %nowhere }
define void @a() { call void @callee()  ret void }
define void @b() { call void @callee()  ret void }",
        expect![[r#"
            2:43: use of undefined value `%nowhere` [%nowhere]
        "#]],
    );
}

#[test]
fn recursion() {
    check(
        "
define internal void @ping() { call void @pong()  ret void }
define internal void @pong() { call void @ping()  ret void }
define void @a() { call void @ping()  ret void }",
        expect![[r#"
            2:22: Recursion is not permitted [@ping]
        "#]],
    );
}

#[test]
fn items_that_nothing_uses() {
    check(
        "\n@unused = global i32 x\n!7 = !{!8}",
        expect![[r#"
        2:22: `x` is not a constant of type `i32` [x]
        3:8: use of undefined metadata `!8` [!8]
    "#]],
    );
    check(
        "\n@twice = global i32 0\n@twice = global i32 0",
        expect![[r#"
        3:1: redefinition of `@twice` [@twice]
    "#]],
    );
}

#[test]
fn an_unreached_body_is_checked_on_request() {
    let text =
        "target triple = \"dxil-pc-shadermodel6.6-library\"\ndefine internal void @f() { no }";
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    assert_eq!(errors(&mut compiler, text, &options), "");
    options.check_all = true;
    expect![[r#"
        2:29: expected instruction opcode, found `no` [no]
    "#]]
    .assert_eq(&errors(&mut compiler, text, &options));
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let link =
        |n| format!("define internal void @f{n}() {{ call void @f{}()  ret void }}\n", n + 1);
    let chain: String = (0..10_000).map(link).collect();
    let ends = "define void @export() { call void @f0()  ret void }\ndefine internal void @f10000() { ret void }";
    check(&format!("\n{chain}{ends}"), expect![""]);
}
