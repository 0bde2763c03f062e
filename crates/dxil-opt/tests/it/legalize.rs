//! The forms that legalization promises, its errors and its limits. What its output computes is
//! tested by `testdata/cases/legalize` and by `dxil-fuzz`.

use dxil_ir::{Function, Global, Op, parse_module, print_function, verify};
use dxil_opt::{Runner, legalize};
use expect_test::{Expect, expect};

/// Legalizes the last function, with no optimiser to tidy before or after.
fn legalized(text: &str) -> Result<(Function, Vec<Global>), String> {
    let mut module = parse_module(text).unwrap();
    let (symbols, mut function) = (module.symbols(), module.functions.pop().unwrap());
    verify(&function).unwrap();
    let mut runner = Runner::new(&symbols);
    dxil_opt::resolve_tokens(&mut function, &mut runner).map_err(|error| error.message)?;
    let result = legalize::run(
        &mut function,
        legalize::LegalTypes::default(),
        Default::default(),
        &mut runner,
    );
    let globals = result.map_err(|error| error.message)?.globals;
    legalize::finish(&mut function, &mut runner);
    verify(&function).unwrap();
    function.body.compact();
    Ok((function, globals))
}

fn check(text: &str, expected: Expect) {
    let output = legalized(text).map(|(function, globals)| {
        let globals = globals.iter().map(|it| format!("@{} = {}\n", it.name, it.ty));
        globals.collect::<String>() + &print_function(&function)
    });
    expected.assert_eq(&output.unwrap_or_else(|message| message));
}

fn count(text: &str, is_counted: impl Fn(Op) -> bool) -> usize {
    let body = legalized(text).unwrap().0.body;
    body.insts().filter(|&inst| is_counted(body[inst].op)).count()
}

#[test]
fn legal_code_runs_no_pass() {
    let text = "define float @f(float %x, i32 %n, ptr %p) {
        %s = call float @llvm.sqrt.f32(float %x)
        %m = call i32 @llvm.umin.i32(i32 %n, i32 3)
        store i32 %m, ptr %p
        ret float %s
    }";
    let mut module = parse_module(text).unwrap();
    let symbols = module.symbols();
    let mut observer = |pass: &'static str, _: &Function| panic!("{pass} ran");
    let (function, runner) =
        (&mut module.functions[0], &mut Runner::observed(&symbols, &mut observer));
    assert!(!dxil_opt::resolve_tokens(function, runner).unwrap());
    assert!(
        !legalize::run(function, legalize::LegalTypes::default(), Default::default(), runner)
            .unwrap()
            .changed
    );
    assert!(legalize::finish(function, runner).is_none());
}

#[test]
fn groupshared_padding_takes_no_room() {
    check(
        "@s = external addrspace(3) global [4 x { <3 x float>, i32, double }]
        define void @f(i32 %i, double %x) {
            %p = getelementptr [4 x { <3 x float>, i32, double }], ptr addrspace(3) @s, i32 0, i32 %i, i32 2
            store double %x, ptr addrspace(3) %p
            ret void
        }",
        expect![[r#"
            @s.0.1dim = [16 x i32]
            @s.1.1dim = [4 x double]
            define void @f(i32 %0, double %1) {
              %3 = getelementptr [4 x double], ptr addrspace(3) @s.1.1dim, i32 0, i32 %0
              store double %1, ptr addrspace(3) %3, align 8
              ret void
            }
        "#]],
    );
}

#[test]
fn groupshared_bytes_share_no_word() {
    let text = "@s = external addrspace(3) global [8 x i8]
        define void @f(i32 %i) {
            %p = getelementptr i8, ptr addrspace(3) @s, i32 %i
            store i8 1, ptr addrspace(3) %p
            ret void
        }";
    assert_eq!(count(text, |op| matches!(op, Op::Load { .. })), 0);
}

#[test]
fn a_global_has_one_form_however_it_is_used() {
    let form = |access: &str| {
        let global = "@g = internal global [2 x <2 x float>] [<2 x float> <float 1.0, float 2.0>, <2 x float> zeroinitializer]";
        legalized(&format!("{global}\ndefine void @f() {{\n{access}\nret void\n}}")).unwrap().1
    };
    assert_eq!(form("store i8 1, ptr @g").len(), 1);
    assert_eq!(form("store i8 1, ptr @g"), form("store <2 x double> zeroinitializer, ptr @g"));
}

#[test]
fn a_flattened_global_avoids_a_taken_name() {
    let text = "@g = internal global <2 x i32> zeroinitializer\n@g.1dim = internal global i32 0
        define void @f() {\nstore i32 1, ptr @g\nstore i32 2, ptr @g.1dim\nret void\n}";
    let names: Vec<_> = legalized(text).unwrap().1.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["g.1dim_", "g.1dim"]);
}

#[test]
fn a_select_within_one_array_needs_no_branch() {
    check(
        "@g = internal global [8 x float] zeroinitializer
        define float @f(i1 %c, i32 %i) {
            %a = getelementptr [8 x i8], ptr @g, i32 %i
            %p = select i1 %c, ptr %a, ptr getelementptr (i8, ptr @g, i32 4)
            %x = load float, ptr %p
            ret float %x
        }",
        expect![[r#"
            @g = [8 x float]
            define float @f(i1 %0, i32 %1) {
              %3 = mul i32 %1, 2
              %4 = select i1 %0, i32 %3, i32 1
              %5 = getelementptr [8 x float], ptr @g, i32 0, i32 %4
              %6 = load float, ptr %5, align 4
              ret float %6
            }
        "#]],
    );
}

#[test]
fn an_alloca_that_a_callee_gets_keeps_its_type() {
    check(
        "declare void @fill(ptr)
        define float @f() {
            %a = alloca <2 x float>
            call void @fill(ptr %a)
            %v = load <2 x float>, ptr %a
            %x = extractelement <2 x float> %v, i64 1
            ret float %x
        }",
        expect![[r#"
            define float @f() {
              %1 = alloca <2 x float>
              call void @fill(ptr %1)
              %2 = load <2 x float>, ptr %1, align 8
              %3 = extractelement <2 x float> %2, i32 1
              ret float %3
            }
        "#]],
    );
}

fn loop_left_through(call: &str) -> String {
    format!(
        r#"define i32 @f(i1 %c) {{
        entry:
            %entered = call token @llvm.experimental.convergence.entry()
            br label %loop
        loop:
            %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entered) ]
            br i1 %c, label %leave, label %loop
        leave:
            %x = call i32 {call}
            ret i32 %x
        }}"#
    )
}

#[test]
fn only_a_wave_operation_of_the_loop_is_kept_in_it() {
    let branches = |call: &str, token: &str| {
        let call = format!(r#"{call} [ "convergencectrl"(token {token}) ]"#);
        count(&loop_left_through(&call), |op| op == Op::CondBr)
    };
    assert_eq!(branches("@llvm.dx.wave.reduce.sum.i32(i32 1)", "%trip"), 2);
    assert_eq!(branches("@llvm.dx.wave.reduce.sum.i32(i32 1)", "%entered"), 1);
    assert_eq!(branches("@llvm.dx.wave.getlaneindex()", "%trip"), 1);
}

#[test]
fn a_wave_operation_whose_loop_is_gone_is_refused() {
    let call = r#"@llvm.dx.wave.reduce.sum.i32(i32 1) [ "convergencectrl"(token poison) ]"#;
    let error = legalized(&loop_left_through(call)).unwrap_err();
    assert_eq!(error, "the convergence token of this wave operation is undefined");
}

#[test]
fn a_loop_has_one_back_edge() {
    let text = loop_left_through(
        r#"@llvm.dx.wave.reduce.sum.i32(i32 1) [ "convergencectrl"(token %trip) ]"#,
    );
    let body = legalized(&text).unwrap().0.body;
    assert_eq!(body.predecessors().of(body.layout[1]).len(), 2);
}

#[test]
fn what_has_no_legal_form_is_named() {
    let cases = [
        "fence seq_cst",
        "%n = ptrtoint ptr %p to i32\nstore i32 %n, ptr %p",
        "store ptr %p, ptr %p",
        "%x = frem double 1.0, 2.0",
        "%x = atomicrmw fadd ptr addrspace(3) @shared, float 1.0 seq_cst",
        "%x = atomicrmw add ptr addrspace(3) @shared, i64 1 seq_cst",
        "%x = load [70000 x i32], ptr %p",
        "%a = alloca [99999999999 x i32]\nstore i32 1, ptr %a",
        "%x = load i32, ptr @address",
        "%x = call i7 @odd()",
        "call void @take(ptr @pair)",
        "%q = call ptr @give()\n%r = select i1 %c, ptr %p, ptr %q\nstore i32 1, ptr %r",
        "%x = call <4 x i32> @llvm.matrix.transpose(<4 x i32> zeroinitializer, i32 3, i32 2)",
    ];
    let error = |code: &str| {
        let text = format!(
            "@shared = addrspace(3) global [2 x float] undef
            @pair = internal global <2 x float> zeroinitializer
            @address = internal global {{ i32, ptr }} {{ i32 0, ptr @pair }}
            declare i7 @odd()\ndeclare ptr @give()\ndeclare void @take(ptr)
            define void @f(ptr %p, i1 %c) {{\n{code}\nret void\n}}"
        );
        legalized(&text).err().unwrap_or_else(|| panic!("no error for {code}")) + "\n"
    };
    expect![[r#"
        DXIL has no `fence`: use a barrier intrinsic
        DXIL has no `ptrtoint`: its pointers are not numbers
        DXIL cannot keep a pointer in memory
        DXIL has no `frem` for `double`
        DXIL has no `atomicrmw fadd`
        an atomic operation must cover one whole 32-bit or 64-bit scalar
        a value may have at most 65536 members
        a variable may have at most 67108864 bytes
        the initializer of `address` holds an address
        DXIL has no `i7` outside of arithmetic
        cannot pass `pair` to a function that is not inlined: copy it to a local first
        cannot tell which variable or resource this pointer refers to
        the dimensions of this matrix operation do not fit its operands
    "#]]
    .assert_eq(&cases.map(error).concat());
}

#[test]
fn a_large_copy_is_a_loop() {
    let text = "define void @f() {
        %a = alloca [1000000 x float]
        %b = alloca [1000000 x float]
        call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %b, i32 4000000, i1 false)
        ret void
    }";
    assert_eq!(count(text, |op| matches!(op, Op::Store { .. })), 1);
}

#[test]
fn a_long_chain_of_pointer_phis_needs_no_stack() {
    let link = |n: usize| {
        let next = n + 1;
        format!(
            "br label %b{next}\nb{next}:\n%q{n} = phi ptr [%p{n}, %b{n}]\n%p{next} = getelementptr i32, ptr %q{n}, i32 1\n"
        )
    };
    let chain: String = (0..20_000).map(link).collect();
    let text = format!(
        "define i32 @f() {{\nb0:\n%p0 = alloca [20001 x i32]\n{chain}%x = load i32, ptr %p20000\nret i32 %x\n}}"
    );
    assert_eq!(count(&text, |op| matches!(op, Op::Gep(_))), 1);
}
