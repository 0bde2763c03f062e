//! LLVM IR as text.

use crate::{MANY, chain, is_accepted, is_refused, nest, run};

const HUGE: &str = "[4000000000 x i32]";

/// `body` has `%x` from the buffer at `%slot`, and defines `%y`, which goes there.
fn compile(items: &str, body: &str) -> (Option<i32>, String) {
    const BUFFER: &str = r#"target("dx.RawBuffer", i32, 1, 0)"#;
    let text = format!(
        r#"target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
{items}
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %out = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer({BUFFER} %out, i32 0)
  %x = load i32, ptr %slot
  {body}
  store i32 %y, ptr %slot
  ret void
}}"#
    );
    run("", "a.ll", text)
}

/// Keeps a variable in memory.
fn indexed(variable: &str) -> String {
    format!(
        "%p = getelementptr i32, ptr {variable}, i32 %x\nstore i32 1, ptr %p\n%y = load i32, ptr {variable}"
    )
}

fn local(items: &str, ty: &str) -> (Option<i32>, String) {
    compile(items, &format!("%a = alloca {ty}\n{}", indexed("%a")))
}

/// `@f0` calls `@f1` as `link` says, and so on.
fn calls(count: usize, link: impl Fn(usize) -> String) -> (Option<i32>, String) {
    let function =
        |n, body| format!("define internal i32 @f{n}(i32 %x) {{\n{body}\nret i32 %y\n}}");
    let functions = chain(count, |n, next| function(n, link(next)));
    compile(
        &(functions + &function(count, "%y = mul i32 %x, %x".into())),
        "%y = call i32 @f0(i32 %x)",
    )
}

#[test]
fn nesting() {
    const TOO_DEEP: &str = "nested more than 128 levels deep";
    for (open, close) in [("[1 x ", "]"), ("{", "}"), ("i32 (", ")*"), ("target(\"a\", ", ")")] {
        is_refused(local("", &nest(MANY, open, "i32", close)), TOO_DEEP);
    }
    is_accepted(local("", &nest(127, "[1 x ", "i32", "]")));
    let pointer = nest(MANY, "ptr getelementptr (i8, ", "ptr null", ", i32 0)");
    is_refused(compile("", &format!("%y = load i32, {pointer}")), TOO_DEEP);
    is_refused(local(&format!("!0 = {}", nest(MANY, "!{", "", "}")), "i32"), TOO_DEEP);
}

#[test]
fn named_types() {
    let types = |count, link: fn(usize) -> String| {
        chain(count, |n, next| format!("%t{n} = type {}", link(next)))
            + &format!("%t{count} = type {{i32}}")
    };
    is_refused(local(&types(MANY, |n| format!("{{%t{n}}}")), "%t0"), "more than 128 levels");
    is_refused(local(&types(60, |n| format!("{{%t{n}, %t{n}}}")), "%t0"), "at most 67108864 bytes");
    let aliases = types(40, |n| format!("target(\"a\", %t{n}, %t{n})"));
    is_refused(compile(&aliases, "%y = add %t0 %x, 1"), "too long when it is written out");
    is_refused(local("%t = type {%u}\n%u = type {%t}", "%t"), "`%t` contains itself");
}

#[test]
fn sizes() {
    const VARIABLE: &str = "a variable may have at most 67108864 bytes";
    is_refused(local("", HUGE), VARIABLE);
    is_refused(local("", &format!("[4000000000 x [4000000000 x {HUGE}]]")), VARIABLE);
    is_refused(
        compile(&format!("@g = internal global {HUGE} zeroinitializer"), &indexed("@g")),
        VARIABLE,
    );
    is_accepted(compile("@g = internal global [16777216 x i32] zeroinitializer", &indexed("@g")));
    let value = format!("%a = load {HUGE}, ptr %slot\n%y = extractvalue {HUGE} %a, 3");
    is_refused(compile("", &value), "at most 65536 members");
    is_refused(local("", "<4000000000 x i32>"), "1 to 1024 lanes");
    is_refused(local("", "i8000000"), "widths are 1 to 128");
}

#[test]
fn metadata() {
    let load = "%y = load i32, ptr %slot, !tbaa !0";
    let cycle = "!0 = !{!1}\n!1 = !{!0}";
    is_accepted(compile(cycle, load));
    is_refused(compile(&format!("!llvm.ident = !{{!0}}\n{cycle}"), load), "must hold one string");
    is_refused(compile(&format!("!dx.rootsignatures = !{{!0}}\n{cycle}"), load), "a.ll:");
    let doubling = chain(MANY, |n, next| format!("!{n} = !{{!{next}, !{next}}}"));
    is_accepted(compile(&format!("{doubling}!{MANY} = !{{}}"), load));
}

#[test]
fn a_chain_of_blocks() {
    let blocks = chain(MANY, |n, next| format!("b{n}: br label %b{next}"));
    is_accepted(compile("", &format!("br label %b0\n{blocks}b{MANY}: %y = add i32 %x, 1")));
}

#[test]
fn a_chain_of_blocks_that_cannot_be_merged() {
    let blocks = chain(MANY, |n, next| {
        format!(
            "b{n}: call void @llvm.dx.device.memory.barrier()\nbr i1 %c, label %b{MANY}, label %b{next}"
        )
    });
    let body = format!("%c = icmp eq i32 %x, 7\nbr label %b0\n{blocks}b{MANY}: %y = add i32 %x, 1");
    is_accepted(compile("", &body));
}

#[test]
fn a_chain_of_values() {
    let values = chain(MANY, |n, next| format!("%v{next} = getelementptr i32, ptr %v{n}, i32 %x"));
    is_accepted(compile(
        "",
        &format!("%v0 = alloca [9 x i32]\n{values}{}", indexed(&format!("%v{MANY}"))),
    ));
}

#[test]
fn inlining_that_multiplies() {
    let often = |n| {
        let calls = chain(150, |v, next| format!("%v{next} = call i32 @f{n}(i32 %v{v})"));
        format!("%v0 = add i32 %x, 1\n{calls}%y = add i32 %v150, 1")
    };
    is_refused(calls(8, often), "gives more than 1000000 instructions");
}

#[test]
fn a_loop_with_several_entries_again_and_again() {
    let loops = chain(300, |n, next| {
        format!(
            "b{n}: %c{n} = icmp ult i32 %x, {next}\nbr i1 %c{n}, label %l{n}, label %r{n}
            l{n}: %u{n} = atomicrmw add ptr %slot, i32 1 seq_cst\nbr label %r{n}
            r{n}: %v{n} = atomicrmw xor ptr %slot, i32 2 seq_cst\n%d{n} = icmp eq i32 %v{n}, 0
            br i1 %d{n}, label %l{n}, label %b{next}"
        )
    });
    is_refused(compile("", &format!("br label %b0\n{loops}b300: %y = add i32 %x, 1")), "loops");
}

#[test]
fn inlining_along_a_chain() {
    let longer = |n| format!("%z = call i32 @f{n}(i32 %x)\n%y = mul i32 %z, %x");
    is_accepted(calls(2000, longer));
    is_refused(calls(10_000, longer), "copies more than 4000000 instructions");
}

#[test]
fn errors_on_one_long_line() {
    let (status, messages) =
        run("", "a.ll", chain(MANY, |n, _| format!("!{n} = x")).replace('\n', " "));
    assert_eq!((status, messages.lines().count()), (Some(1), 50), "{messages}");
}
