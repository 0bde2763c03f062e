//! The memory of one compiler over 10,000 edits, each to text that it has never seen.

use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_testkit::library::{Library, Step};

const FUNCTIONS: usize = 200;
const EARLY: usize = 100;
const EDITS: usize = 10_000;

fn main() {
    let mut library = Library::new(FUNCTIONS, 0);
    let (mut compiler, mut early) = (Compiler::new(), 0);
    for edit in 1..=EDITS {
        let function = &mut library.exports[edit * 7 % FUNCTIONS];
        match edit % 6 {
            0 => function.constant = 1000 + edit as u32,
            1 => function.name = format!("renamed{edit}"),
            2 => function.steps[0] = Step::Hash(edit as u16),
            3 => library.helpers[edit % 25].constant = 1000 + edit as u32,
            4 => (library.ident, library.first_number) = (edit.to_string(), edit),
            _ => library.registers[3] = edit as u32,
        }
        let text = library.to_ir();
        compiler
            .compile(&Source::ir("a.ll", &text), &Options::default(), &mut NoIncludes)
            .bytes
            .unwrap();
        if edit == EARLY {
            early = resident_bytes();
        }
    }
    let late = resident_bytes();
    let ratio = late as f64 / early as f64;
    println!("{early} bytes after {EARLY} edits, {late} after {EDITS}: {ratio:.2} times");
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().expect("the system reports memory").physical_mem
}
