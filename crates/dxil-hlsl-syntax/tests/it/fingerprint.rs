use std::sync::{Arc, LazyLock};

use dxil_hlsl_syntax::ast::DeclKind;
use dxil_hlsl_syntax::{
    Fingerprint, ItemId, ItemSpan, PreprocessOptions, Roots, SourceFile, Token, Unit,
};

use crate::{Tree, preprocess_tree};

const MAIN: &str = "#include \"h.h\"\nint used_main() { return used(); }\n";
const HEADER: &str = "#define TWICE(x) x + x
#define END }
#define WRAP(x) x
#if 0
int skipped = 1;
#else
int taken = 2;
#endif
int used() { return 3; }
int unused(int a) : S { if (a) { return 4; } return TWICE(5); }
int forked() {
#ifdef TWICE
    return 6;
#endif
}
";

static INCLUDE_DIRS: LazyLock<Vec<String>> = LazyLock::new(|| vec!["inc".into()]);

fn roots() -> Roots<'static> {
    Roots { input: "src/a.hlsl", include_dirs: &INCLUDE_DIRS }
}

fn unit(header: &str) -> Unit {
    let files = [("src/a.hlsl", MAIN), ("inc/h.h", header)];
    let options =
        PreprocessOptions { include_dirs: INCLUDE_DIRS.clone(), ..PreprocessOptions::default() };
    dxil_hlsl_syntax::parse(
        &salsa::DatabaseImpl::new(),
        Arc::new(preprocess_tree(&files, &options)),
    )
}

/// Each body, and whether its function's name starts with `used`.
fn bodies(unit: &Unit) -> impl Iterator<Item = (ItemSpan, bool)> {
    (0..).zip(&unit.items).filter_map(|(index, item)| {
        let DeclKind::Function(function) = &item.decl.kind else { return None };
        Some((
            ItemSpan { item: ItemId(index), span: function.body? },
            function.path.last.ident.name.as_str().starts_with("used"),
        ))
    })
}

fn fingerprint(unit: &Unit) -> Option<Fingerprint> {
    let parsed: Vec<_> = bodies(unit).filter(|body| body.1).map(|body| body.0).collect();
    unit.fingerprint(roots(), &parsed, |_| false)
}

fn change(fingerprint: &Fingerprint, files: &[(&str, &str)]) -> Option<String> {
    fingerprint.change(roots(), Arc::new(SourceFile::new(MAIN)), &mut Tree(files))
}

#[test]
fn only_edits_to_what_was_used_count() {
    let fingerprint = fingerprint(&unit(HEADER)).unwrap();
    for (old, new, expected) in [
        ("int used()", "// a comment\n int  used( )", None),
        ("skipped = 1;", "other = 7; #", None),
        ("skipped = 1;", "a;\n#ifdef B\nint f() { }\n#else\n#endif", None),
        ("return 4;", "for (;;) { a++; } return 7;", None),
        ("return 6;", "return 7;", None),
        ("return 3;", "return 7;", Some("inc/h.h changed within lines 9 to 9")),
        ("taken = 2", "taken = 7", Some("inc/h.h changed within lines 6 to 7")),
        ("TWICE(x)", "TWICE (x)", Some("inc/h.h changed within lines 1 to 3")),
        ("TWICE(5)", "TWICE(5, 6)", Some("inc/h.h changed")),
        ("return 4;", "END", Some("inc/h.h changed")),
        ("return 4;", "__COUNTER__;", Some("inc/h.h changed")),
        ("return 4;", "\n#undef END\n", Some("inc/h.h changed")),
    ] {
        let found = change(&fingerprint, &[("inc/h.h", &HEADER.replace(old, new))]);
        assert_eq!(found.as_deref(), expected, "{new}");
    }
    assert_eq!(change(&fingerprint, &[]).unwrap(), "inc/h.h is gone");
    assert_eq!(
        change(&fingerprint, &[("inc/h.h", HEADER), ("src/h.h", "")]).unwrap(),
        "src/h.h is new"
    );
}

#[test]
fn positions_that_show_are_kept() {
    assert_eq!(fingerprint(&unit("string time = __TIME__;")), None);
    let lined = fingerprint(&unit("int at = __LINE__;")).unwrap();
    assert!(change(&lined, &[("inc/h.h", "\nint at = __LINE__;")]).is_some());
    let quoted = unit(HEADER).fingerprint(roots(), &[], |path| path == "inc/h.h").unwrap();
    assert_eq!(change(&quoted, &[("inc/h.h", HEADER)]), None);
    assert!(change(&quoted, &[("inc/h.h", &format!("\n{HEADER}"))]).is_some());
}

/// The tokens outside unused bodies, if there is no message.
fn meaning(unit: &Unit) -> Option<Vec<Vec<Token>>> {
    let mut items: Vec<_> = unit.items.iter().map(|item| item.tokens.to_vec()).collect();
    for (ItemSpan { item, span }, _) in bodies(unit).filter(|body| !body.1) {
        items[item.0 as usize].drain(span.start as usize..span.end as usize);
    }
    unit.diagnostics.is_empty().then_some(items)
}

#[test]
fn a_fingerprint_that_holds_means_the_same_program() {
    const PIECES: &[&str] = &[
        "{",
        "}",
        "{ }",
        "(",
        ")",
        ",",
        "7",
        ";",
        "TWICE",
        "TWICE(1)",
        "END",
        "WRAP(",
        "\n",
        "/* */",
        "//",
        "\n#if 0\n",
        "\n#else\n",
        "\n#if 1\n7\n#endif\n",
        "\n#endif\n",
        "\n#define a {\n",
        "WRAP(int w() { 1; })",
        "__COUNTER__",
    ];
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut header, mut held) = (HEADER.to_owned(), 0);
    for round in 0..1500 {
        if round % 30 == 0 {
            header = HEADER.to_owned();
        }
        let mut words: Vec<_> = header.split(' ').collect();
        let at = rng.usize(..words.len());
        words.splice(at..at + rng.usize(..2), [PIECES[rng.usize(..PIECES.len())]]);
        let edited = words.join(" ");
        let (before, after) = (unit(&header), unit(&edited));
        if change(&fingerprint(&before).unwrap(), &[("inc/h.h", &edited)]).is_none() {
            assert_eq!(meaning(&before), meaning(&after), "{header}\n{edited}");
            held += 1;
        }
        if after.diagnostics.is_empty() {
            header = edited;
        }
    }
    assert!(held > 100, "{held}");
}
