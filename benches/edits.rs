//! Each kind of edit to a library of 1,000 functions, made and undone in turn.

use criterion::{Criterion, criterion_group, criterion_main};
use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_testkit::library::{Library, Step};

type Edit = fn(&mut Library);

const EDITS: [(&str, Edit); 14] = [
    ("a constant", |it| it.exports[500].constant += 1),
    ("a new op and type", |it| it.exports[500].steps.extend([Step::Maths("tan"), Step::Widen])),
    ("a function added or removed", |it| _ = it.exports.remove(500)),
    ("a function renamed", |it| it.exports[500].name = "renamed".into()),
    ("a function moved", |it| it.exports.swap(100, 900)),
    ("a callee", |it| it.helpers[40].constant += 1),
    ("an attribute group", |it| it.threads = 32),
    ("kept metadata", |it| it.ident = "another".into()),
    ("dropped metadata", |it| it.type_name = "another".into()),
    ("an initializer", |it| it.table[0] += 1),
    ("a struct type", |it| it.spare_fields += 1),
    ("a binding", |it| it.registers[3] = 9),
    ("a comment", |it| it.comment = "Another.".into()),
    ("all numbers", |it| it.first_number += 1),
];

/// Those that show in HLSL too.
const HLSL_EDITS: usize = 6;

fn edits(criterion: &mut Criterion) {
    measure(criterion, "edit", &EDITS, Library::to_ir, |text| Source::ir("library.ll", text));
    measure(criterion, "edit to HLSL", &EDITS[..HLSL_EDITS], Library::to_hlsl, |text| {
        Source::hlsl("library.hlsl", text)
    });
}

fn measure(
    criterion: &mut Criterion,
    group: &str,
    edits: &[(&str, Edit)],
    spell: fn(&Library) -> String,
    source: fn(&str) -> Source<'_>,
) {
    let original = Library::new(1000, 0);
    let mut options = Options::default();
    options.threads = 1;
    options.hlsl.profile = "lib_6_6".into();
    let mut group = criterion.benchmark_group(group);
    for (name, edit) in edits {
        let mut edited = original.clone();
        edit(&mut edited);
        let texts = [spell(&original), spell(&edited)];
        let (mut compiler, mut versions) = (Compiler::new(), texts.iter().cycle());
        let mut compile_next = || {
            let source = source(versions.next().unwrap());
            compiler.compile(&source, &options, &mut NoIncludes).bytes.unwrap()
        };
        compile_next();
        group.bench_function(*name, |it| it.iter(&mut compile_next));
    }
}

criterion_group!(benches, edits);
criterion_main!(benches);
