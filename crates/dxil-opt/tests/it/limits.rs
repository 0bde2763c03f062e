//! Inputs that are very large, or would become so.

use dxil_opt::Level;

use crate::optimized;

fn repeat(count: usize, piece: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| piece(n, n + 1)).collect()
}

fn size(text: &str) -> (usize, usize) {
    let (module, _) = optimized(text, Level::Full).unwrap();
    let body = &module.functions.last().unwrap().body;
    (body.layout.len(), body.insts().count())
}

#[test]
fn a_long_chain_of_blocks_becomes_one() {
    let chain = repeat(100_000, |n, next| format!("b{n}:\nbr label %b{next}\n"));
    let text = format!(
        "define i32 @f(i32 %x) {{\n%a = alloca i32\nstore i32 %x, ptr %a\nbr label %b0\n{chain}\
         b100000:\n%y = load i32, ptr %a\nret i32 %y\n}}"
    );
    assert_eq!(size(&text), (1, 1));
}

#[test]
fn deeply_nested_branches_lose_their_empty_joins() {
    let down = repeat(3000, |n, next| {
        format!("in{n}:\n%c{n} = call i1 @test()\nbr i1 %c{n}, label %in{next}, label %out{n}\n")
    });
    let up = repeat(3000, |n, next| format!("out{next}:\nbr label %out{n}\n"));
    let text = format!(
        "declare i1 @test()\ndefine void @f() {{\nbr label %in0\n{down}\
         in3000:\n%last = call i1 @test()\nbr label %out3000\n{up}out0:\nret void\n}}"
    );
    assert_eq!(size(&text).0, 3002);
}

#[test]
fn inlining_without_end_is_an_error() {
    let leaf = repeat(100, |_, _| "call void @effect()\n".into());
    let wide = repeat(200, |_, _| "call void @leaf()\n".into());
    let wider = repeat(200, |_, _| "call void @wide()\n".into());
    let text = format!(
        "declare void @effect()\ndefine void @leaf() {{\n{leaf}ret void\n}}\n\
         define void @wide() {{\n{wide}ret void\n}}\ndefine void @f() {{\n{wider}ret void\n}}"
    );
    let error = optimized(&text, Level::Full).unwrap_err();
    assert_eq!(error.message, "inlining `wide` gives more than 1000000 instructions");
}

#[test]
fn a_huge_array_is_not_taken_apart() {
    let text = "define i32 @f() {
        %a = alloca [1000000000 x i32]
        call void @llvm.memset.p0.i32(ptr %a, i8 0, i32 4000000000, i1 false)
        %x = load i32, ptr %a
        ret i32 %x
    }
    declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)";
    assert_eq!(size(text), (1, 4));
}

#[test]
fn many_ways_out_of_a_loop_take_one_test_each() {
    let tests = repeat(3000, |n, next| {
        format!(
            "t{n}:\n%c{n} = call i1 @test()\nbr i1 %c{n}, label %x{n}, label %t{next}\n\
             x{n}:\ncall void @wait()\nret void\n"
        )
    });
    let text = format!(
        "declare i1 @test()\ndeclare void @wait() convergent\n\
         define void @f() {{\nbr label %t0\n{tests}t3000:\nbr label %t0\n}}"
    );
    let (mut module, _) = optimized(&text, Level::Full).unwrap();
    crate::finish(&mut module);
    assert!(module.functions[0].body.layout.len() <= 3 * 3000 + 4);
}
