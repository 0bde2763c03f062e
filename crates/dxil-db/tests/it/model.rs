//! Random edits, after each of which a long-lived compiler must agree with a new one.
//!
//! `DXIL_INCR_MODEL_STEPS` sets how many steps each test takes.

use dxil_db::internal::Emit;
use dxil_db::{Compiler, NoIncludes, Options, Output, Source};
use dxil_testkit::library::{BUFFERS, Function, Library, Step};
use fastrand::Rng;

/// Steps after which the compiler is kept, and the library starts afresh.
const STEPS_PER_LIBRARY: usize = 60;

fn edit(library: &mut Library, step: usize, rng: &mut Rng) {
    let helpers = library.helpers.len();
    let (export, helper) = (rng.usize(..library.exports.len()), rng.usize(..helpers));
    let position = rng.usize(..library.exports.len());
    match rng.u32(..19) {
        0 => library.exports[export].constant += 1,
        1 => library.exports[export].steps.push(Step::new(helpers, rng)),
        2 => _ = library.exports[export].steps.pop(),
        3 => library.exports[export].steps.push(Step::Widen),
        4 => library.exports.insert(position, Function::new(format!("added{step}"), helpers, rng)),
        5 if library.exports.len() > 1 => _ = library.exports.remove(export),
        6 => library.exports[export].name = format!("renamed{step}"),
        7 => library.exports.swap(export, position),
        8 => library.helpers[helper].constant += 1,
        9 => library.helpers[helper] = Function::new(format!("changed{step}"), helper, rng),
        10 => library.entries[rng.usize(..3)].helper = helper,
        11 => library.registers[rng.usize(..BUFFERS)] = 4 + step as u32,
        12 => library.table[rng.usize(..4)] = rng.u16(..),
        13 => library.spare_fields = rng.usize(..3),
        14 => (library.threads, library.unroll_count) = (1 << rng.u32(..8), rng.u32(1..4)),
        15 => library.model = rng.u32(3..=8),
        16 => (library.ident, library.type_name) = (rng.u8(..2).to_string(), step.to_string()),
        17 => library.comment = "x".repeat(rng.usize(..9)),
        _ => (library.first_number, library.first_string) = (rng.usize(..12), rng.usize(..3)),
    }
}

/// Faults that the library's own fields can express, which only later stages find.
fn spoil(library: &mut Library, rng: &mut Rng) {
    let (helper, last) = (rng.usize(..library.helpers.len()), library.helpers.len() - 1);
    match rng.u32(..5) {
        0 => library.helpers[helper].steps.push(Step::Call(last)),
        1 => library.registers = [0; BUFFERS],
        2 => library.threads = 5000,
        3 => library.helpers[helper].steps.push(Step::Maths("unheard.of")),
        _ => library.entries[0].stage = "vertex",
    }
}

/// What happens to a file while someone types in it.
fn mistype(text: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    let column = rng.usize(..=lines[at].len());
    match rng.u32(..7) {
        0 => _ = lines.remove(at),
        1 => lines.insert(other, lines[at].clone()),
        2 => lines.swap(at, other),
        3 => lines[at].truncate(column),
        4 => lines.truncate(at),
        5 => lines[at].push_str(" ; a comment {\n"),
        _ => lines[at].insert(column, rng.choice(b"{}\"; 1x,=%\n").copied().unwrap().into()),
    }
    lines.join("\n")
}

fn run(seed: u64, threads: usize, exports: usize, default_steps: usize) {
    let steps =
        std::env::var("DXIL_INCR_MODEL_STEPS").map_or(default_steps, |it| it.parse().unwrap());
    let rng = &mut Rng::with_seed(seed);
    let mut compiler = Compiler::new();
    let mut library = Library::new(exports, seed);
    let (mut text, mut failures, mut cancellations) = (String::new(), 0, 0);
    for step in 0..steps {
        if step % STEPS_PER_LIBRARY == 0 {
            library = Library::new(exports, rng.u64(..));
        }
        edit(&mut library, step, rng);
        text = match rng.u32(..10) {
            0 => {
                let mut spoilt = library.clone();
                spoil(&mut spoilt, rng);
                spoilt.to_ir()
            }
            1 | 2 => mistype(&library.to_ir(), rng),
            // An error that is already there moves, or gains another.
            3 if text.contains('\n') => mistype(&text, rng),
            _ => library.to_ir(),
        };
        let mut options = Options::default();
        options.threads = threads;
        options.check_all = rng.u32(..20) == 0;
        options.disable_optimizations = rng.u32(..30) == 0;
        options.emit = if rng.u32(..10) == 0 { Emit::Assembly } else { Emit::Object };

        let source = Source::ir("library.ll", &text);
        if rng.u32(..5) == 0 {
            cancellations +=
                usize::from(cancel_midway(&mut compiler, &source, &options, rng).cancelled);
        }
        let incremental = compiler.compile(&source, &options, &mut NoIncludes);
        options.threads = 1;
        let clean = Compiler::new().compile(&source, &options, &mut NoIncludes);
        assert_eq!(incremental.diagnostics, clean.diagnostics, "step {step}");
        assert!(incremental.bytes == clean.bytes, "the outputs differ at step {step}");
        failures += usize::from(clean.bytes.is_none());
    }
    assert!((steps / 20..steps / 2).contains(&failures), "{failures} of {steps} steps failed");
    assert!(cancellations > 0);
}

/// Cancels when some span of the compile begins, so that the moment depends on no clock.
fn cancel_midway(
    compiler: &mut Compiler,
    source: &Source<'_>,
    options: &Options,
    rng: &mut Rng,
) -> Output {
    let subscriber = crate::cancel::AtSpan::new(rng.usize(..6), compiler.canceller());
    tracing::subscriber::with_default(subscriber, || {
        compiler.compile(source, options, &mut NoIncludes)
    })
}

#[test]
fn on_one_thread() {
    run(1, 1, 12, 100);
}

#[test]
fn on_several_threads() {
    run(2, 3, 60, 30);
}
