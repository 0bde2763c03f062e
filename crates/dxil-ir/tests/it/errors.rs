use dxil_ir::{parse_module, verify};
use expect_test::{Expect, expect};

/// The first error of each module, with the text that it points at.
fn check(modules: impl IntoIterator<Item = impl AsRef<str>>, expected: Expect) {
    let first_error = |text: &str| match parse_module(text) {
        Err(error) => format!("[{}] {}\n", &text[error.range], error.message),
        Ok(module) => match module.functions.iter().try_for_each(verify) {
            Err(errors) => format!("{}\n", errors[0].message),
            Ok(()) => "ok\n".to_owned(),
        },
    };
    expected.assert_eq(&modules.into_iter().map(|it| first_error(it.as_ref())).collect::<String>());
}

fn bodies(bodies: &[&str]) -> Vec<String> {
    let wrap = |body| format!("define void @f(i32 %a, float %x, i1 %c) {{\n{body}\nret void\n}}");
    bodies.iter().map(wrap).collect()
}

#[test]
fn items() {
    let modules = [
        "defin void @f() {}",
        "declare void @ f()\ndeclare void @g()",
        "define void @f() {\n ret void",
        "@a = global i32 0\n@a = global i32 1",
        "@a = global [2 x i32] [i32 1]",
        "@a = global i32 1.5",
        "@a = global float 0x3FB999999999999A",
        "@a = global i129 0",
        "@a = global %missing zeroinitializer",
        "@a = global ptr @missing",
        "@a = global i32 0, align 3",
        "%a = type { %b }\n%b = type { [2 x %a] }",
        "!a = !{!1}",
        "target triple = \"dxil",
    ];
    check(
        modules,
        expect![[r#"
        [defin] expected top-level entity, found `defin`
        [declare] expected top-level entity, found `declare`
        [@f] the body of `@f` has no closing `}`
        [@a] redefinition of `@a`
        [[] `[2 x i32]` has 2 members
        [1.5] `1.5` is not a constant of type `i32`
        [0x3FB999999999999A] `0x3FB999999999999A` is not a constant of type `float`
        [i129] `i129` is not supported: widths are 1 to 128
        [%missing] use of undefined type `%missing`
        [@missing] use of undefined value `@missing`
        [3] alignment is not a power of two
        [%a] `%a` contains itself
        [!1] use of undefined metadata `!1`
        ["dxil] this string has no closing quote
    "#]],
    );
}

#[test]
fn syntax_and_names_in_bodies() {
    let bodies = bodies(&[
        "%b = ad i32 %a, 1",
        "%b = add i32 %a 1",
        "%b = add i32 %a, %x",
        "%b = add i32 %later, 1\n%later = fadd float %x, %x",
        "%b = add i32 %nowhere, 1",
        "%a = add i32 1, 1",
        "br label %nowhere\nnext:",
        "%b = store i32 0, ptr null",
        "%b = alloca i32, i32 %a",
        "%b = extractvalue { i32 } poison, 1",
        "call void @missing()",
        "call void @f(i32 0, float 0.0, i1 true)\nstoer i32 0, ptr null",
    ]);
    check(
        bodies,
        expect![[r#"
        [ad] expected instruction opcode, found `ad`
        [1] expected `,`, found `1`
        [%x] '%x' defined with type 'float' but expected 'i32'
        [%later] '%later' defined with type 'float' but expected 'i32'
        [%nowhere] use of undefined value `%nowhere`
        [%a] redefinition of `%a`
        [%nowhere] use of undefined value `%nowhere`
        [%b] instructions returning void cannot have a name
        [i32] DXIL has no `alloca` of variable size
        [1] `{ i32 }` has no member 1
        [@missing] use of undefined value `@missing`
        [stoer] expected instruction opcode, found `stoer`
    "#]],
    );
}

#[test]
fn verifier() {
    let bodies = bodies(&[
        "%b = add float %x, %x",
        "%b = zext i32 %a to i16",
        "%b = select i32 %a, i32 1, i32 2",
        "%b = shufflevector <2 x i32> poison, <2 x i32> poison, <1 x i32> <i32 4>",
        "%b = getelementptr { i32 }, ptr null, i32 0, i32 %a",
        "%b = getelementptr { i8, i8 }, ptr null, i32 0, i1 1",
        "%b = call float @llvm.fabs.f32(float %x, float %x)",
        "call void @f()",
        "ret i32 0\nnext:",
        "switch i32 %a, label %n [ i32 1, label %n i32 1, label %n ]\nn:",
        "%b = add i32 %b, 1",
        "br i1 %c, label %l, label %r\nl: %b = add i32 1, 1\nbr label %r\nr: %d = add i32 %b, 1",
        "br i1 %c, label %l, label %r\nl: br label %r\nr: %p = phi i32 [ 0, %l ]",
        "br label %n\nn: %b = add i32 1, 1\n%p = phi i32 [ 0, %0 ]",
        "br label %0\nn:",
        "ret void\ndead: %b = add i32 %b, 1",
    ]);
    check(
        bodies,
        expect![[r#"
            invalid operand types for `add`: (float, float) giving float
            invalid cast opcode for cast from 'i32' to 'i16'
            invalid operand types for `select`: (i32, i32, i32) giving i32
            invalid operand types for `shufflevector`: (<2 x i32>, <2 x i32>, <1 x i32>) giving <1 x i32>
            invalid getelementptr indices into '{ i32 }'
            invalid getelementptr indices into '{ i8, i8 }'
            intrinsic `llvm.fabs` cannot be called as 'float (float, float)'
            `@f` has type 'void (i32, float, i1)', but is called as 'void ()'
            value doesn't match function result type 'void'
            duplicate case value 1 in switch
            Instruction does not dominate all uses!
            Instruction does not dominate all uses!
            PHI node entries do not match predecessors!
            PHI nodes not grouped at top of basic block!
            Entry block to function must not have predecessors!
            ok
        "#]],
    );
}

#[test]
fn nesting_is_limited() {
    let array =
        |depth| format!("@a = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let node = |depth| format!("!0 = {}{}", "!{".repeat(depth), "}".repeat(depth));
    let chain = |depth: usize| {
        let links = (0..depth).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1));
        links.chain([format!("%t{depth} = type {{}}")]).collect()
    };
    let modules = [array(128), array(100_000), node(128), node(100_000), chain(100), chain(10_000)];
    check(
        modules,
        expect![[r#"
        ok
        [[] nested more than 128 levels deep
        ok
        [!] nested more than 128 levels deep
        ok
        [%t129] nested more than 128 levels deep
    "#]],
    );
}
