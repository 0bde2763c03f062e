//! What can be told about a permutation of HLSL without compiling it.

use std::sync::Arc;

use dxil_db::{Compiler, Includes, Options, Source};

use crate::memory::Memory;

const MAIN: &str = "#include \"h.h\"
RWBuffer<uint> Out;
[numthreads(1, 1, 1)] void main() { Out[0] = pick(); }";

const HEADER: &str = "uint one() { return 1; }
uint two() { return 2; }
#if MODE < 2
uint pick() { return one(); }
#else
uint pick() { return two(); }
#endif";

fn options(mode: u32) -> Options {
    let mut options = Options::default();
    options.hlsl.profile = "cs_6_0".into();
    options.hlsl.defines.push(("MODE".into(), mode.to_string()));
    options
}

fn header(text: &str) -> impl Includes {
    move |path: &str| (path == "h.h").then(|| Arc::from(text))
}

#[test]
fn an_edit_counts_for_the_permutations_that_reach_it() {
    let source = Source::hlsl("a.hlsl", MAIN);
    let edited = format!("// new\n{}", HEADER.replace("return 2", "return 3"));
    let changes = [0, 2].map(|mode| {
        let mut compiler = Compiler::new();
        let output = compiler.compile(&source, &options(mode), &mut header(HEADER));
        compiler.fingerprint(&options(mode), &output.diagnostics).unwrap().change(
            &source,
            &[],
            &mut header(&edited),
        )
    });
    assert_eq!(changes, [None, Some("h.h changed within lines 3 to 3".into())]);
}

#[test]
fn a_warning_that_would_move_counts() {
    let (source, warning) =
        (Source::hlsl("a.hlsl", MAIN), HEADER.replace("return 1", "return uint2(1, 2)"));
    let mut compiler = Compiler::new();
    let output = compiler.compile(&source, &options(0), &mut header(&warning));
    let fingerprint = compiler.fingerprint(&options(0), &output.diagnostics).unwrap();
    assert_eq!(fingerprint.change(&source, &[], &mut header(&warning)), None);
    assert!(fingerprint.change(&source, &[], &mut header(&format!("\n{warning}"))).is_some());
}

#[test]
fn a_key_covers_what_the_program_reaches() {
    let key = |text: &str| {
        let source = Source::hlsl("a.hlsl", MAIN);
        let output = Memory::default().compile(
            &mut Compiler::new(),
            &source,
            &options(0),
            &mut header(text),
        );
        output.program.map(|it| it.0)
    };
    for (old, new, has_same_key) in [
        ("uint two()", "float two(int x)", true),
        ("uint one()", "template <typename T> T three() { return 3; } uint one()", true),
        ("uint two()", "uint one(int x)", false),
        ("return 1", "return 3", false),
        ("uint two()", "static uint unused; uint two()", true),
        ("uint two()", "static uint called = one(); uint two()", false),
        ("uint two()", "#pragma pack_matrix(row_major)\nuint two()", false),
        ("uint two()", "#pragma dxc diagnostic error \"-Wconversion\"\nuint two()", true),
    ] {
        assert_eq!(
            key(&HEADER.replace(old, new)).unwrap() == key(HEADER).unwrap(),
            has_same_key,
            "{new}"
        );
    }
}

#[test]
fn the_next_permutation_checks_only_the_functions_that_differ() {
    let (source, mut compiler) = (Source::hlsl("a.hlsl", MAIN), Compiler::new());
    let text = HEADER.replace("return 2", "return MODE");
    let checked = [2, 2, 3, 4].map(|mode| {
        let [kept, clean] = [&mut compiler, &mut Compiler::new()]
            .map(|compiler| compiler.compile(&source, &options(mode), &mut header(&text)));
        assert_eq!(kept.bytes.unwrap(), clean.bytes.unwrap());
        kept.executed.count("check_body")
    });
    assert_eq!(checked, [3, 0, 1, 1]);
}

#[test]
fn the_function_that_an_entry_wraps_is_not_prepared() {
    let source = Source::hlsl("a.hlsl", MAIN);
    let output = Compiler::new().compile(&source, &options(0), &mut header(HEADER));
    // Only `pick` and `one`.
    assert_eq!(output.executed.count("prepared"), 2);
}

#[test]
fn equal_programs_are_lowered_once() {
    let (source, mut memory) = (Source::hlsl("a.hlsl", MAIN), Memory::default());
    let lowered = [0, 1, 2].map(|mode| {
        memory.last = None;
        let output =
            memory.compile(&mut Compiler::new(), &source, &options(mode), &mut header(HEADER));
        output.executed.count("lower_function")
    });
    assert_eq!(lowered, [1, 0, 1]);
}

#[test]
fn a_new_process_moves_lines_and_warnings_without_checking() {
    let (source, mut memory, mut options) =
        (Source::hlsl("a.hlsl", MAIN), Memory::default(), options(0));
    options.debug_info = Some(Default::default());
    let warning = HEADER.replace("return 1", "return uint2(1, 2)");
    memory.compile(&mut Compiler::new(), &source, &options, &mut header(&warning));

    let edited = format!(
        "struct New {{ int x; }};\nstatic const int one_more = 1;\nTexture2D Unused;\n{warning}"
    );
    let again = memory.compile(&mut Compiler::new(), &source, &options, &mut header(&edited));
    let clean = Compiler::new().compile(&source, &options, &mut header(&edited));
    assert_eq!((&again.bytes, &again.diagnostics), (&clean.bytes, &clean.diagnostics));
    assert_eq!(again.diagnostics[0].place.as_ref().unwrap().line, 4);
    let ran: Vec<_> = again.executed.iter().map(|it| it.0).collect();
    assert_eq!(ran, ["parse_chunk", "preprocess_section"]);
}
