use dxil_hlsl_syntax::ast::Orientation;
use dxil_hlsl_syntax::{Answer, PreprocessOptions, Preprocessed, Roots};
use expect_test::expect;

use crate::{UNREADABLE, preprocess, preprocess_tree, render};

fn spelled(result: &Preprocessed) -> String {
    assert_eq!(render(&result.diagnostics), "");
    result.tokens().iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// Sources, and the tokens that they give.
const CASES: &[(&str, &str)] = &[
    ("#define a a b\n#define b a\na b", "a a a b"),
    ("#define f(x) x g\n#define g(x) f(x)\nf(1)(2)(3)", "1 2 g ( 3 )"),
    ("#define f(x) [x]\nf + f\n(f(1)) f((a,b)) f()", "f + [ [ 1 ] ] [ ( a , b ) ] [ ]"),
    (
        "#define s(x) #x\n#define t(x) s(x)\n#define n 4\ns(n  +\n1) t(n) s(\"a\\n\")",
        r#""n + 1" "4" "\"a\\n\"""#,
    ),
    (
        "#define p(a,b,c) q a##b##c\n#define n 4\np(n,1,) p(,,x) p(,,) p(+,,=) p(,n,)",
        "q n1 q x q q += q 4",
    ),
    ("#define v(a,...) g(a,##__VA_ARGS__)\nv(1) v(1,2,3)", "g ( 1 ) g ( 1 , 2 , 3 )"),
    ("#define open f(\n#define f(x) <x>\nopen 1)", "< 1 >"),
    ("#define f(x) x\nf(a\n#ifdef f\nb\n#else\nc\n#endif\n)", "a b"),
    ("#if 0\n#if 1\na ' \n#else\nb\n#endif\n#elif 2 > 1\nc\n#elif 1/0\n#else\nd\n#endif", "c"),
    (
        "#if -1 < 0u || (0 && 1/0) || !true || nothing\na\n#elif (1 ? -8 : 0) >> 1 == -4\nb\n#endif",
        "b",
    ),
    ("#define D defined(X) || defined D\n#if D && 'a' == 97 && 010 == 0x8\na\n#endif", "a"),
    ("a\\\nb /* x\n*/ c // d \\\n e\n#def\\\nine Z \\  \n 1\nZ", "ab c 1"),
    ("__COUNTER__ __COUNTER__ __LINE__\n#line 40\n__LINE__", "0 1 1 40"),
    ("1.xx 1.5.xxx 1.#INF 1e+3f 0xe+1", "1 . xx 1.5 . xxx 1.#INF 1e+3f 0xe + 1"),
    (
        "#if __has_include(\"none.h\") || defined __cplusplus\na\n#elif __hlsl_dx_compiler\n__HLSL_VERSION\n#endif",
        "2021",
    ),
];

#[test]
fn expands() {
    for (source, tokens) in CASES {
        assert_eq!(spelled(&preprocess(source)), *tokens, "{source}");
        assert_eq!(spelled(&preprocess(&source.replace('\n', "\r\n"))), *tokens, "{source}");
    }
}

#[dxil_testkit::test(Dxc)]
fn dxc_expands_alike() {
    // DXC has no way to write the `e` of a hexadecimal number before a sign.
    for (source, tokens) in CASES.iter().filter(|case| !case.0.contains("0xe+")) {
        let text = dxil_testkit::dxc::preprocess(source, &[]).unwrap();
        assert_eq!(spelled(&preprocess(&text)), *tokens, "{source}");
    }
}

#[test]
fn printed_text_gives_the_same_tokens() {
    let merging = "#define M -\n#define E\n-M +E+ 1 E.5\n#pragma pack_matrix(row_major)\nx";
    for source in CASES.iter().map(|case| case.0).chain([merging]) {
        let result = preprocess(source);
        assert_eq!(preprocess(&result.to_text()).tokens(), result.tokens(), "{source}");
    }
}

#[test]
fn includes_are_sought_up_the_stack_and_then_in_the_options() {
    let options =
        PreprocessOptions { include_dirs: vec!["inc\\".into()], ..PreprocessOptions::default() };
    let files = [
        ("src/a.hlsl", "#include \"sub\\b.h\"\n#include <c.h>\n#define H \"SUB/B.H\"\n#include H"),
        ("src/sub/b.h", "#pragma once\n#include \"c.h\"\n#include \"../sub/./b.h\"\nb"),
        ("src/c.h", "outer"),
        ("inc/c.h", "option"),
    ];
    let result = preprocess_tree(&files, &options);
    assert_eq!(spelled(&result), "outer b option");
    let opened: Vec<_> = result.opened.iter().map(|it| &*it.path).collect();
    assert_eq!(opened, files.map(|file| file.0));
    let roots = Roots { input: files[0].0, include_dirs: &options.include_dirs };
    let in_vain = result.lookups.iter().filter(|it| it.1 == Answer::Nothing);
    let in_vain: Vec<_> = in_vain.map(|it| roots.spell(&it.0.path)).collect();
    assert_eq!(in_vain, ["src/sub/c.h", "src/sub/../sub/./b.h", "src/SUB/B.H", "inc/SUB/B.H"]);
}

#[test]
fn equal_files_in_two_folders_are_each_included_once() {
    let header = "#pragma once\nx";
    let main = "#include \"x.h\"\n#include \"q/x.h\"\n#include \"q/../x.h\"\n#include <x.h>";
    let files = [("a.hlsl", main), ("x.h", header), ("q/x.h", header)];
    let options =
        PreprocessOptions { include_dirs: vec!["q".into()], ..PreprocessOptions::default() };
    assert_eq!(spelled(&preprocess_tree(&files, &options)), "x x");
}

#[test]
fn a_file_that_cannot_be_read_ends_the_search() {
    let options =
        PreprocessOptions { include_dirs: vec!["inc".into()], ..PreprocessOptions::default() };
    for main in ["#include \"b.h\"", "#if __has_include(\"b.h\")\n#endif"] {
        let files = [("a.hlsl", main), ("b.h", UNREADABLE), ("inc/b.h", "next")];
        let result = preprocess_tree(&files, &options);
        assert!(render(&result.diagnostics).ends_with("Error: cannot read b.h: it is locked\n"));
        assert_eq!(result.diagnostics.len(), 1);
    }
}

#[test]
fn on_windows_a_path_without_a_drive_is_sought_in_the_folders() {
    let options =
        PreprocessOptions { include_dirs: vec!["inc".into()], ..PreprocessOptions::default() };
    let main = "#include \"/Engine/x.h\"\n#include \"/Engine/y.h\"";
    let files = [
        ("a.hlsl", main),
        ("inc/Engine/x.h", "searched"),
        ("/Engine/x.h", "wrong"),
        ("/Engine/y.h", "rooted"),
    ];
    assert_eq!(spelled(&preprocess_tree(&files, &options)), "searched rooted");
}

#[test]
fn line_directives_can_be_ignored() {
    let options =
        PreprocessOptions { ignore_line_directives: true, ..PreprocessOptions::default() };
    let source = "#line 100 \"x\"\n__LINE__ __FILE__\n# 7\n__LINE__";
    assert_eq!(spelled(&preprocess_tree(&[("a.hlsl", source)], &options)), "2 \"a.hlsl\" 7");
}

#[test]
fn options_define_macros() {
    let defines = [("A", "1\nlost"), ("B", "x\\"), ("F(x)", "x+A"), ("RS", "\"a\" TAIL")];
    let options = PreprocessOptions {
        defines: defines.map(|(name, value)| (name.into(), value.into())).into(),
        root_signature_macro: Some("RS".into()),
        legacy_macro_expansion: true,
        ..PreprocessOptions::default()
    };
    let source = "#define R(n) t##n\nB F(2) R(A)\n#define TAIL \"b\"";
    let result = preprocess_tree(&[("a.hlsl", source)], &options);
    assert_eq!(spelled(&result), "x 2 + 1 t1");
    assert_eq!(result.root_signature.as_deref(), Some("ab"));
}

#[test]
fn tokens_carry_the_matrix_packing() {
    let result =
        preprocess("a\n#pragma pack_matrix(row_major)\nb _Pragma(\"pack_matrix(column_major)\") c");
    let packing: Vec<_> = result.tokens().iter().map(|token| token.pack_matrix).collect();
    assert_eq!(packing, [None, Some(Orientation::RowMajor), Some(Orientation::ColumnMajor)]);
}

#[test]
fn reports_several_faults() {
    let source = r#"#define f(a, a) 1
#define g(a) #b
#define h(a) a##.
h(x) h(1, 2)
#define h(b) b
#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wmacro-redefined"
#define h(c) c
#pragma dxc diagnostic pop
#define h(d) d
#if 1 +
#else
#elif 1
#endif
#endif
#error it's broken
#warning careful
#includ "x"
#line 100 "b.h"
#if 1
/* open"#;
    expect![[r#"
        a.hlsl:1:14: Error: two macro parameters are named `a`
        a.hlsl:2:14: Error: `#` is not followed by a macro parameter
        a.hlsl:4:3: Error: `##` makes `x.`, which is not one token
        a.hlsl:4:6: Error: too many arguments for the macro `h`: 2, not 1
        a.hlsl:5:9: Warning: the macro `h` is redefined
        a.hlsl:10:9: Warning: the macro `h` is redefined
        a.hlsl:11:7: Error: expected a value in the condition
        a.hlsl:13:2: Error: `#elif` after `#else`
        a.hlsl:15:2: Error: `#endif` without `#if`
        a.hlsl:16:2: Error: #error it's broken
        a.hlsl:17:2: Warning: careful
        a.hlsl:18:2: Error: `#includ` is not a preprocessor directive
        b.h:101:1: Error: this comment never ends
        b.h:100:1: Error: this `#if` has no `#endif`
    "#]]
    .assert_eq(&render(&preprocess(source).diagnostics));
}

#[test]
fn a_location_has_its_macro_and_include_trail() {
    let files = [
        ("a.hlsl", "\n#include \"b.h\""),
        ("b.h", "#define INNER(x) x##+\n#define OUTER INNER(y)\n  OUTER"),
    ];
    let result = preprocess_tree(&files, &PreprocessOptions::default());
    let error = &result.diagnostics[0];
    let at = error.place.as_ref().unwrap();
    assert_eq!((&*at.path, at.line, at.column, at.len), ("b.h", 3, 3, 5));
    let notes = error.notes.iter().map(|it| (&*it.message, it.place.as_ref().map(|it| it.line)));
    let expected = [("expanded from the macro `OUTER`", Some(2)), ("included from a.hlsl:2", None)];
    assert_eq!(Vec::from_iter(notes), expected);
}
