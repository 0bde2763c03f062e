//! What units share through one database, and that sharing changes nothing.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use dxil_hlsl_syntax::{ItemId, ItemSpan, PreprocessOptions, SourceFile, Span, Unit};
use salsa::{Database, EventKind, Storage};

use crate::Tree;

#[salsa::db]
#[derive(Clone)]
struct Db {
    storage: Storage<Db>,
    runs: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

#[salsa::db]
impl Database for Db {}

impl Db {
    fn new() -> Db {
        let runs = Arc::<Mutex<Vec<_>>>::default();
        let log = runs.clone();
        let storage = Storage::new(Some(Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        })));
        Db { storage, runs }
    }

    fn unit(&self, files: &[(&str, &str)], defines: &[(&str, &str)]) -> Unit {
        let defines = defines.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let options = PreprocessOptions { defines, ..PreprocessOptions::default() };
        let (path, file) = (files[0].0, Arc::new(SourceFile::new(files[0].1)));
        let source = dxil_hlsl_syntax::preprocess(self, path, file, &options, &mut Tree(files));
        dxil_hlsl_syntax::parse(self, Arc::new(source))
    }

    /// How many sections were preprocessed, and how many chunks parsed, since the last call.
    fn take_runs(&self) -> [usize; 2] {
        let runs = std::mem::take(&mut *self.runs.lock().unwrap());
        let names = runs.iter().map(|it| self.ingredient_debug_name(it.ingredient_index()));
        let names: Vec<_> = names.collect();
        ["preprocess_section", "parse_chunk"]
            .map(|query| names.iter().filter(|it| **it == query).count())
    }
}

fn functions(count: usize) -> String {
    (0..count).map(|n| format!("float f{n}(float x)\n{{\n    return x * SCALE;\n}}\n")).collect()
}

fn new_items(before: &Unit, after: &Unit) -> usize {
    after.items.iter().filter(|new| !before.items.iter().any(|old| Arc::ptr_eq(old, new))).count()
}

#[test]
fn a_header_depends_on_the_macros_that_it_reads() {
    let header = format!("#ifndef H\n#define H\n#define LATER QUALITY\n{}#endif\n", functions(300));
    let files = [("a.hlsl", "#include \"h\"\nint q = LATER;"), ("h", &header)];
    let db = Db::new();
    let first = db.unit(&files, &[("SCALE", "1"), ("QUALITY", "1")]);
    let [sections, chunks] = db.take_runs();
    assert!(sections > 3 && chunks > 3);

    let other = db.unit(&files, &[("SCALE", "1"), ("QUALITY", "2")]);
    assert_eq!((db.take_runs(), new_items(&first, &other)), ([1, 1], 1));
    let other = db.unit(&files, &[("SCALE", "2"), ("QUALITY", "1")]);
    assert!(db.take_runs()[0] >= sections - 2);
    assert_eq!(new_items(&first, &other), 300);
    db.unit(&files, &[("QUALITY", "2"), ("UNUSED", ""), ("SCALE", "2")]);
    assert_eq!(db.take_runs(), [0, 0]);
}

#[test]
fn threads_do_the_work_once() {
    let text = functions(500);
    let files = [("a.hlsl", text.as_str())];
    let (alone, shared) = (Db::new(), Db::new());
    alone.unit(&files, &[]);
    std::thread::scope(|scope| {
        for db in vec![shared.clone(); 4] {
            scope.spawn(move || drop(db.unit(&files, &[])));
        }
    });
    assert_eq!(shared.take_runs(), alone.take_runs());
}

#[test]
fn any_one_edit_of_a_long_file_leaves_the_rest() {
    let text = format!("namespace n {{\n{}}}", functions(2000));
    let db = Db::new();
    let before = db.unit(&[("a.hlsl", &text)], &[]);
    let at = "float f1000(float x)\n{\n    return x * SCALE;\n}\n";
    let added = [
        "struct S { int a; };",
        "static const int c = 1;",
        "Texture2D t;",
        "cbuffer B { int b; }",
        "#define M 1",
        "int g() { return __LINE__; }",
        "int 1;",
    ];
    let added = added.map(|item| format!("{item}\n{at}"));
    for new in added.into_iter().chain([String::new(), at.replace('*', "+ 1 +")]) {
        db.take_runs();
        let after = db.unit(&[("a.hlsl", &text.replace(at, &new))], &[]);
        let [sections, chunks] = db.take_runs();
        assert!((1..=3).contains(&sections) && chunks <= 2, "{new}: {sections}, {chunks}");
        assert!(new_items(&before, &after) < 100, "{new}");
    }
}

#[test]
fn a_chunk_depends_on_the_names_that_it_looks_up() {
    let header = ("h", "int a = (T) - 1;");
    let db = Db::new();
    let [cast, difference] = ["typedef int T;", "static int T;"]
        .map(|it| db.unit(&[("a.hlsl", &format!("{it}\n#include \"h\"")), header], &[]));
    assert_ne!(cast.items[1].decl, difference.items[1].decl);
    assert!(cast.is_in_main_file(ItemId(0)) && !cast.is_in_main_file(ItemId(1)));
}

/// All that can be seen of a unit, with the macros and includes that lead to each token.
fn describe(unit: &Unit) -> String {
    let mut text = format!("{}{:?}{:?}", unit.source.to_text(), unit.diagnostics, unit.items);
    for (id, item) in (0..).map(ItemId).zip(&unit.items) {
        for start in 0..item.tokens.len() as u32 {
            let place = ItemSpan { item: id, span: Span { start, end: start + 1 } };
            _ = write!(text, "{:?}", unit.resolve(dxil_hlsl_syntax::Diagnostic::error(place, "")));
        }
    }
    text
}

#[test]
fn sharing_changes_nothing() {
    const LINES: &[&str] = &[
        "#undef A\n#define A 1",
        "#undef A\n#define A B",
        "#define B (2 + C)",
        "#undef B",
        "#define C __LINE__",
        "#undef F\n#define F(x) x + A",
        "#define JOIN(a, b) a##b\n#define AB 7",
        "#define TEXT(x) #x\nstring s = TEXT(a + b);",
        "#define NOTHING\nNOTHING",
        "#if A\nint yes;\n#elif defined(B)\nvoid f() {\n}\n#else\nint no = A;\n#endif",
        "#ifdef B\nvoid g() {\n}\nvoid h() {\n}\n#endif",
        "#pragma pack_matrix(row_major)",
        "#line 50",
        "int a = A + B;",
        "int b = F(A) + JOIN(A, B);",
        "int c = F(\n#ifdef B\n1\n#endif\n2);",
        "int d = (T) - __COUNTER__;",
        "int e = n::T<1>(2);",
        "typedef int T;",
        "static int T;",
        "namespace n { template<int I> struct T { private: int m; }; }",
        "cbuffer Block { int m; }",
        "struct S {\n}\ns;",
        "void k() {\nF({\n}\n);\n}",
        "// a comment",
    ];
    const PATHS: [&str; 4] = ["a.hlsl", "b.h", "c.h", "d.h"];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut files = vec![vec![String::new(); 8]; PATHS.len()];
    let (shared, mut parsed, mut saved) = (Db::new(), 0, 0);
    for _ in 0..1500 {
        let (file, line) = (rng.usize(..PATHS.len()), rng.usize(..8));
        files[file][line] = match PATHS.get(rng.usize(file + 1..file + 12)) {
            Some(header) => format!("#include \"{header}\""),
            None => rng.choice(LINES).unwrap().to_string(),
        };
        let texts: Vec<_> = files.iter().map(|lines| lines.join("\n")).collect();
        let tree: Vec<_> = PATHS.into_iter().zip(texts.iter().map(String::as_str)).collect();
        let defines = &[("A", "0"), ("B", "3")][..rng.usize(..3)];
        let fresh = Db::new();
        let (ours, alone) = (shared.unit(&tree, defines), fresh.unit(&tree, defines));
        assert!(describe(&ours) == describe(&alone), "{tree:#?}");
        parsed += ours.items.len();
        saved += fresh.take_runs()[0].saturating_sub(shared.take_runs()[0]);
    }
    assert!(parsed > 5000 && saved > 5000, "{parsed}, {saved}");
}
