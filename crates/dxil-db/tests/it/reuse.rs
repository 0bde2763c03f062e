//! For each kind of edit: which queries run, which don't, and that the output is a clean build's.

use dxil_db::{Compiler, NoIncludes, Options, Output, Source};
use dxil_testkit::library::{Entry, Function, Library, Step};
use dxil_testkit::{
    clang::{self, Form},
    dxc,
};
use expect_test::{Expect, expect};

const PUBLIC_QUERIES: [&str; 5] =
    ["parse_function", "lower_function", "stage_validity", "filter_metadata", "part_bytes"];

/// Each helper is used by one entry and by one export, and `uses_*` by nothing.
fn library() -> Library {
    let function = |name: &str, steps: &[Step]| Function {
        name: name.into(),
        constant: 3,
        steps: steps.into(),
    };
    let entry = |name: &str, stage, helper| Entry { name: name.into(), stage, helper };
    let mut exports = vec![
        function("plain", &[Step::Scale(2), Step::Maths("sin")]),
        function("calls_first", &[Step::Call(0)]),
        function("calls_second", &[Step::Call(1)]),
        function("uses_table", &[Step::Table]),
        function("uses_input0", &[Step::Load(0)]),
        function("uses_input1", &[Step::Load(1)]),
        function("uses_loop", &[Step::Loop]),
    ];
    exports
        .extend((0..200).map(|n| function(&format!("filler{n}"), &[Step::Dot, Step::Branch(n)])));
    Library {
        helpers: vec![function("first", &[Step::Hash(5)]), function("second", &[Step::Scale(7)])],
        entries: vec![entry("blur", "compute", 0), entry("shade", "pixel", 1)],
        exports,
        ..Library::new(0, 0)
    }
}

fn compile(compiler: &mut Compiler, text: &str) -> Output {
    let mut options = Options::default();
    options.explain = true;
    let output = compiler.compile(&Source::ir("library.ll", text), &options, &mut NoIncludes);
    assert_eq!(output.diagnostics, []);
    output
}

/// Shows the counts, whether the output changed, and the explanation but for its list of queries.
fn check_text(before: &str, after: &str, expected: Expect) {
    assert_ne!(before, after);
    let mut compiler = Compiler::new();
    let first = compile(&mut compiler, before);
    assert!(PUBLIC_QUERIES.iter().all(|query| first.executed.count(query) > 0));
    let second = compile(&mut compiler, after);
    assert!(second.bytes == compile(&mut Compiler::new(), after).bytes);

    let counts = PUBLIC_QUERIES.map(|query| format!("{query} {}", second.executed.count(query)));
    let verdict = if first.bytes == second.bytes { "same output" } else { "new output" };
    let explanation = second.explanation[..second.explanation.len() - 1].join("\n");
    expected.assert_eq(&format!("{}; {verdict}\n{explanation}\n", counts.join(", ")));
}

fn check(edit: impl FnOnce(&mut Library), expected: Expect) {
    let mut edited = library();
    edit(&mut edited);
    check_text(&library().to_ir(), &edited.to_ir(), expected);
}

#[test]
fn nothing_changed() {
    let (mut compiler, text) = (Compiler::new(), library().to_ir());
    let first = compile(&mut compiler, &text);
    let second = compile(&mut compiler, &text);
    assert_eq!(second.executed.iter().count(), 0);
    assert!(first.bytes == second.bytes);
}

#[test]
fn a_constant_in_a_body() {
    check(
        |it| it.exports[0].constant = 4,
        expect![[r#"
        parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 2; new output
        changed: @_Z5plainffj
        lowered @_Z5plainffj: it was edited
    "#]],
    );
}

#[test]
fn a_new_op_and_type_in_an_export() {
    check(
        |it| it.exports[0].steps.extend([Step::Maths("cos"), Step::Widen]),
        expect![[r#"
            parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 4; new output
            changed: @_Z5plainffj
            comments or spacing changed at: @llvm.sin.f32
            added: @llvm.cos.f32
            lowered @_Z5plainffj: it was edited
        "#]],
    );
}

#[test]
fn a_function_added() {
    check(
        |it| it.exports.insert(1, Function { name: "new".into(), ..it.exports[0].clone() }),
        expect![[r#"
            parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 3; new output
            added: @_Z3newffj
            lowered @_Z3newffj: it is new
        "#]],
    );
}

#[test]
fn a_function_removed() {
    check(
        |it| _ = it.exports.remove(0),
        expect![[r#"
            parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 3; new output
            comments or spacing changed at: @llvm.dx.fdot.v2f32
            removed: @_Z5plainffj, @llvm.sin.f32
            lowered nothing: every function means what it did
        "#]],
    );
}

#[test]
fn a_function_renamed() {
    check(
        |it| it.exports[0].name = "renamed".into(),
        expect![[r#"
        parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 3; new output
        added: @_Z7renamedffj
        removed: @_Z5plainffj
        lowered @_Z7renamedffj: it is new
    "#]],
    );
}

#[test]
fn a_function_moved() {
    check(
        |it| it.exports.swap(0, 150),
        expect![[r#"
        parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 3; new output
        lowered nothing: every function means what it did
    "#]],
    );
}

#[test]
fn a_constant_in_a_callee() {
    check(
        |it| it.helpers[0].constant = 4,
        expect![[r#"
        parse_function 1, lower_function 2, stage_validity 0, filter_metadata 0, part_bytes 2; new output
        changed: @_Z5firstffj
        lowered @_Z11calls_firstffj: it inlines @_Z5firstffj
        lowered @blur: it inlines @_Z5firstffj
    "#]],
    );
}

#[test]
fn a_new_op_in_a_callee() {
    check(
        |it| it.helpers[1].steps.push(Step::Maths("floor")),
        expect![[r#"
            parse_function 1, lower_function 2, stage_validity 1, filter_metadata 0, part_bytes 3; new output
            changed: @_Z6secondffj
            comments or spacing changed at: @llvm.sin.f32
            added: @llvm.floor.f32
            lowered @_Z12calls_secondffj: it inlines @_Z6secondffj
            lowered @shade: it inlines @_Z6secondffj
        "#]],
    );
}

#[test]
fn an_attribute_group() {
    check(
        |it| it.threads = 32,
        expect![[r#"
            parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 4; new output
            changed: #1
            lowered @blur: it uses #1
        "#]],
    );
}

#[test]
fn kept_metadata_of_an_instruction() {
    check(
        |it| it.unroll_count = 4,
        expect![[r#"
        parse_function 1, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 2; new output
        changed: !6
        lowered @_Z9uses_loopffj: it uses !6
    "#]],
    );
}

#[test]
fn kept_named_metadata() {
    check(
        |it| it.ident = "another".into(),
        expect![[r#"
        parse_function 0, lower_function 0, stage_validity 0, filter_metadata 1, part_bytes 2; new output
        changed: !2
        lowered nothing: every function means what it did
    "#]],
    );
}

#[test]
fn dropped_metadata() {
    check(
        |it| it.type_name = "another".into(),
        expect![[r#"
        parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
        changed: !4
        lowered nothing: every function means what it did
    "#]],
    );
}

#[test]
fn an_initializer() {
    check(
        |it| it.table[2] = 100,
        expect![[r#"
        parse_function 0, lower_function 1, stage_validity 0, filter_metadata 0, part_bytes 4; new output
        changed: @Table
        lowered @_Z10uses_tableffj: it uses @Table
    "#]],
    );
}

#[test]
fn a_struct_type() {
    check(
        |it| it.spare_fields = 2,
        expect![[r#"
        parse_function 3, lower_function 3, stage_validity 0, filter_metadata 0, part_bytes 4; new output
        changed: %struct.Sample
        lowered @_GLOBAL__sub_I_library: it uses %struct.Sample
        lowered @_Z11uses_input0ffj: it uses %struct.Sample
        lowered @_Z11uses_input1ffj: it uses %struct.Sample
    "#]],
    );
}

#[test]
fn a_binding() {
    check(
        |it| it.registers[1] = 9,
        expect![[r#"
            parse_function 1, lower_function 2, stage_validity 0, filter_metadata 0, part_bytes 4; new output
            changed: @_GLOBAL__sub_I_library
            lowered @_GLOBAL__sub_I_library: it was edited
            lowered @_Z11uses_input1ffj: a binding, the target or an option changed
        "#]],
    );
}

#[test]
fn the_triple() {
    check(
        |it| it.model = 5,
        expect![[r#"
            parse_function 0, lower_function 210, stage_validity 2, filter_metadata 0, part_bytes 4; new output
            changed: the triple
            lowered @_GLOBAL__sub_I_library: a binding, the target or an option changed
            lowered @_Z10uses_tableffj: a binding, the target or an option changed
            lowered @_Z11calls_firstffj: a binding, the target or an option changed
            lowered @_Z11uses_input0ffj: a binding, the target or an option changed
            lowered @_Z11uses_input1ffj: a binding, the target or an option changed
            lowered @_Z12calls_secondffj: a binding, the target or an option changed
            lowered 204 more
        "#]],
    );
}

#[test]
fn a_comment() {
    check(
        |it| it.comment = "Two\n; lines.".into(),
        expect![[r#"
            parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
            comments or spacing changed at: the triple
            lowered nothing: every function means what it did
        "#]],
    );
}

#[test]
fn the_numbers_of_strings() {
    check(
        |it| it.first_string = 1,
        expect![[r#"
        parse_function 1, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
        changed: @.str.1, @.str.2, @.str.3, @.str.4, @.str.5, @_GLOBAL__sub_I_library
        added: @.str.6
        removed: @.str.0
        lowered nothing: every function means what it did
    "#]],
    );
}

#[test]
fn all_numbers() {
    check(
        |it| it.first_number = 3,
        expect![[r#"
            parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
            changed: @_Z5firstffj, @_Z6secondffj, @_Z5plainffj, @_Z11calls_firstffj, @_Z12calls_secondffj, @_Z10uses_tableffj and 214 more
            added: #3, #4, #5, !9, !10, !11
            removed: #0, #1, #2, !0, !1, !2
            lowered nothing: every function means what it did
        "#]],
    );
}

#[test]
fn white_space_and_comments_in_bodies() {
    let text = library().to_ir();
    check_text(
        &text,
        &text.replace("\n  ", " ; why\r\n\t"),
        expect![[r#"
            parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
            comments or spacing changed at: @_Z5firstffj, @_Z6secondffj, @_Z5plainffj, @_Z11calls_firstffj, @_Z12calls_secondffj, @_Z10uses_tableffj and 206 more
            lowered nothing: every function means what it did
        "#]],
    );
}

#[test]
fn a_body_that_nothing_reaches() {
    let text = library().to_ir() + "define internal void @dead() {\n  ret void\n}";
    check_text(
        &text,
        &text.replace("@dead() {\n  ret", "@dead() {\n  nonsense"),
        expect![[r#"
        parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 0; same output
        changed: @dead
        lowered nothing: every function means what it did
    "#]],
    );
}

#[test]
fn a_root_signature_node() {
    let text = r#"
        target triple = "dxil-pc-shadermodel6.6-compute"
        define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" { ret void }
        !dx.rootsignatures = !{!0}
        !0 = !{ptr @main, !1, i32 2}
        !1 = !{!2}
        !2 = !{!"RootConstants", i32 0, i32 1, i32 0, i32 16}
    "#;
    let edited = text.replace("i32 16", "i32 17");
    check_text(
        text,
        &edited,
        expect![[r#"
        parse_function 0, lower_function 0, stage_validity 0, filter_metadata 0, part_bytes 1; new output
        changed: !2
        lowered nothing: every function means what it did
    "#]],
    );

    let [before, after] =
        [text, &edited].map(|it| compile(&mut Compiler::new(), it).bytes.unwrap());
    let part = before.windows(4).position(|name| name == b"RTS0").unwrap();
    let differing =
        (0..before.len()).filter(|&at| before[at] != after[at] && !(4..20).contains(&at));
    // The part's header, the signature's, a parameter's, a register and a space come first.
    assert_eq!(differing.collect::<Vec<_>>(), [part + 8 + 24 + 12 + 8]);
}

/// Clang numbers metadata, attribute groups and strings anew, so one edit changes most of the text.
#[dxil_testkit::test(Clang, Dxv)]
fn clang_emits_the_library_again() {
    let mut library = Library::new(200, 0);
    let emit = |library: &Library| {
        clang::compile(&library.to_hlsl(), &["-T", "lib_6_6"], Form::O3).unwrap()
    };
    let before = emit(&library);
    library.exports[0]
        .steps
        .splice(0..0, [Step::Loop, Step::Maths("tan"), Step::Load(3), Step::Loop]);
    let after = emit(&library);

    let mut compiler = Compiler::new();
    compile(&mut compiler, &before);
    let output = compile(&mut compiler, &after);
    let differing = after.split("\ndefine ").filter(|&function| !before.contains(function)).count();
    assert!(differing > 20, "only {differing} functions have new text");
    assert_eq!(output.executed.count("lower_function"), 1, "{:#?}", output.explanation);
    assert!(output.bytes == compile(&mut Compiler::new(), &after).bytes);
    dxc::validate(&output.bytes.unwrap()).unwrap();
}

#[dxil_testkit::test(Dxv)]
fn a_generated_library_is_valid() {
    let text = Library::new(1000, 1).to_ir();
    let container = compile(&mut Compiler::new(), &text).bytes.unwrap();
    dxc::validate(&container).unwrap();
}

/// The first edit may leave other chunks unvisited, and the second makes one of them depend on it.
#[test]
fn an_export_that_gains_a_distant_caller_reaches_it() {
    let mut library = library();
    let mut compiler = Compiler::new();
    let call = |text: String, is_made: bool| {
        let made = "%result = call float @_Z5plainffj(float %v2, float %b, i32 %i) ;";
        let at = text.rfind("%result = fmul").unwrap();
        if is_made { [&text[..at], made, &text[at..]].concat() } else { text }
    };
    compile(&mut compiler, &library.to_ir());
    for (constant, is_called, lowered) in [(4, false, 1), (4, true, 1), (5, true, 2), (6, false, 2)]
    {
        library.exports[0].constant = constant;
        let text = call(library.to_ir(), is_called);
        let output = compile(&mut compiler, &text);
        assert_eq!(output.executed.count("lower_function"), lowered, "{constant} {is_called}");
        assert!(output.bytes == compile(&mut Compiler::new(), &text).bytes);
    }
}
