//! Each stage by itself on a library of 1,000 functions, and whole clean builds.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use dxil_container::{Signing, write};
use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_ir::Dialect;
use dxil_spec::Target;
use dxil_testkit::library::Library;

const FUNCTIONS: usize = 1000;

fn stages(criterion: &mut Criterion) {
    let text = Library::new(FUNCTIONS, 0).to_ir();
    let target = Target::from_profile("lib_6_6").unwrap();
    let module = dxil_ir::read_module(&text).unwrap();
    let lowered = direct::compile(&module, target, true).unwrap().module;
    let bitcode = dxil_bitcode::write_module(&lowered);

    let mut group = criterion.benchmark_group("stage");
    group.throughput(Throughput::Elements(FUNCTIONS as u64));
    group.bench_function("split", |it| it.iter(|| dxil_ir::text::split(&text).count()));
    group.bench_function("parse", |it| it.iter_with_large_drop(|| dxil_ir::read_module(&text)));
    group.bench_function("verify", |it| {
        it.iter(|| module.functions.iter().try_for_each(dxil_ir::verify))
    });
    group.bench_function("print", |it| it.iter(|| dxil_ir::print_module(&module, Dialect::Exact)));
    for (name, optimize) in [("lower and write", false), ("optimise, lower and write", true)] {
        group.bench_function(name, |it| {
            it.iter_with_large_drop(|| direct::compile(&module, target, optimize))
        });
    }
    group.bench_function("bitcode", |it| it.iter(|| dxil_bitcode::write_module(&lowered)));
    group.bench_function("hash and sign", |it| {
        it.iter(|| {
            let hash = write::hash(write::ShaderHash::of(&bitcode, false));
            dxil_container::assemble(&[hash, write::program(target, &bitcode)], Signing::Signed)
        });
    });
}

fn clean_builds(criterion: &mut Criterion) {
    let library = Library::new(FUNCTIONS, 0);
    let (ir, hlsl) = (library.to_ir(), library.to_hlsl());
    let shader = include_str!("../testdata/cases/first/constants.ll");
    let mut options = Options::default();
    options.threads = 1;
    options.hlsl.profile = "lib_6_6".into();

    let mut group = criterion.benchmark_group("clean");
    for (name, source) in [
        ("shader", Source::ir("shader.ll", shader)),
        ("library", Source::ir("library.ll", &ir)),
        ("library in HLSL", Source::hlsl("library.hlsl", &hlsl)),
    ] {
        group.bench_function(name, |it| {
            it.iter_with_large_drop(|| {
                let mut compiler = Compiler::new();
                (compiler.compile(&source, &options, &mut NoIncludes).bytes.unwrap(), compiler)
            });
        });
    }
}

criterion_group!(benches, stages, clean_builds);
criterion_main!(benches);
