//! The ways in which clang 21 and 22 lay out buffers.

use crate::{Shader, check_run, valid};

const COUNTING: [u32; 28] = {
    let (mut words, mut index) = ([0; 28], 0);
    while index < words.len() {
        words[index] = index as u32;
        index += 1;
    }
    words
};

/// Runs `shader` under a data layout whose vectors align as `vectors` says.
fn check(shader: Shader<'_>, vectors: &str, output: &[u32]) {
    let text = shader.text().replace("-ve-", vectors);
    check_run(&valid(&text), &COUNTING, output, &text);
}

#[dxil_testkit::test(Dxv, Runner)]
fn clang_21_addresses_constants_without_their_padding() {
    let items = r#"%S = type <{ i32, <3 x i32>, [2 x i32] }>
        %C = type <{ i32, [3 x <2 x i32>], target("dx.Layout", %S, 36, 0, 4, 16) }>
        @C.cb = global $cb poison
        @first = external addrspace(2) global i32
        @pairs = external addrspace(2) global [3 x <2 x i32>]
        @nested = external addrspace(2) global target("dx.Layout", %S, 36, 0, 4, 16)
        !hlsl.cbs = !{!0}
        !0 = !{ptr @C.cb, ptr addrspace(2) @first, ptr addrspace(2) @pairs, ptr addrspace(2) @nested}"#;
    let code = "%cb = call $cb @bind.c(i32 0, i32 0, i32 1, i32 0, i1 false, ptr null)
        store $cb %cb, ptr @C.cb
        %one = get i32 4
        %a = load i32, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @pairs, i32 20)
        put i32 %a
        %p = getelementptr [3 x <2 x i32>], ptr addrspace(2) @pairs, i32 0, i32 %one
        %b = load i32, ptr addrspace(2) %p
        put i32 %b
        %q = getelementptr %S, ptr addrspace(2) @nested, i32 0, i32 2, i32 %one
        %c = load i32, ptr addrspace(2) %q
        put i32 %c";
    let buffer = r#"target("dx.CBuffer", target("dx.Layout", %C, 100, 0, 16, 64))"#;
    let (items, code) = (items.replace("$cb", buffer), code.replace("$cb", buffer));
    check(Shader::new(&code).items(&items), "-", &[13, 8, 24]);
}

#[dxil_testkit::test(Dxv, Runner)]
fn a_vector_of_three_takes_twelve_bytes_in_a_structured_buffer() {
    let code = r#"%b = call target("dx.RawBuffer", %S, 0, 0) @bind.s(i32 0, i32 0, i32 1, i32 0, ptr null)
        %element = call ptr @pointer.s(target("dx.RawBuffer", %S, 0, 0) %b, i32 1)
        %index = load i32, ptr %element
        %one = sub i32 %index, 6
        %p = getelementptr %S, ptr %element, i32 0, i32 0, i32 %one, i32 2
        %x = load i32, ptr %p
        put i32 %x
        %q = getelementptr %S, ptr %element, i32 0, i32 1
        %y = load i32, ptr %q
        put i32 %y"#;
    for vectors in ["-", "-ve-"] {
        check(Shader::new(code).items("%S = type <{ [2 x <3 x i32>], i32 }>"), vectors, &[12, 13]);
    }
    let code = code.replace("i32 0, i32 1\n", "i32 0, i32 2\n");
    let padded = Shader::new(&code).items("%S = type { [2 x <3 x i32>], [8 x i8], i32 }");
    check(padded, "-v48:16:16-v96:32:32-v192:64:64-", &[12, 13]);
}
