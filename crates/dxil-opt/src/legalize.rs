//! Passes that leave only the IR that DXIL can express.
//!
//! Each pass runs only if a [`Census`] of the function finds work for it, and may leave work for
//! the passes after it. They expect a function that [`optimize`](crate::optimize) has seen.

mod address;
mod arrays;
mod census;
mod constant_expressions;
mod emit;
mod finish;

mod integers;
mod intrinsics;
mod memory;
mod memory_intrinsics;
mod parts;
mod pointers;
mod scalarize;
mod sweep;

pub use arrays::Splittable;
use census::Census;
use dxil_ir::{
    Body, Builder, Code, Diagnostic, Function, Global, Origin, Type, print_function,
    verify_structure,
};

use crate::{Runner, convergence, structure::structure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LegalTypes {
    /// The target has 16-bit integers, native or of minimum precision. Otherwise they are widened.
    pub keep_i16: bool,
}

#[derive(Debug, Default)]
pub struct Legalized {
    pub changed: bool,
    /// The legal form of each global that the function reads or writes. It depends on nothing but
    /// the global and the legal types, and has a new name if it has a new type.
    pub globals: Vec<Global>,
}

/// Splits operations on vectors and aggregates into operations on scalars.
///
/// Vectors remain only as results that are taken apart at once, and as operands that are put
/// together just before: of calls, of intrinsics that are not lanewise, and of accesses to memory
/// that is not local. Constant expressions and memory intrinsics are gone, and so are phis,
/// selects and comparisons of pointers.
pub fn scalarize(function: &mut Function, runner: &mut Runner<'_>) -> Result<bool, Diagnostic> {
    let mut passes = Passes::new(function, runner);
    passes.scalarize()?;
    Ok(passes.changed)
}

/// Does what [`scalarize`] does, and then makes memory, intrinsics and integer widths legal.
///
/// Each alloca, static or groupshared global is then a scalar, or an array of scalars that is
/// reached by one GEP `0, i32 index`. Each `llvm.*` intrinsic that remains is one DXIL op.
pub fn run(
    function: &mut Function,
    legal: LegalTypes,
    splittable: Splittable,
    runner: &mut Runner<'_>,
) -> Result<Legalized, Diagnostic> {
    let mut symbols = arrays::WithParts::new(runner.symbols);
    let mut globals = Vec::new();
    let mut passes = Passes::new(function, runner);
    passes.scalarize()?;
    if splittable != Splittable::Nothing {
        passes.run("split-arrays", Census::MEMORY, |body| {
            Ok(arrays::split(body, splittable, &mut symbols))
        })?;
    }
    passes.run("flatten-memory", Census::MEMORY, |body| {
        memory::flatten(body, &symbols, legal, &mut globals)
    })?;
    passes.run("expand-intrinsics", Census::INTRINSICS | Census::WIDE_INTEGERS, |body| {
        intrinsics::expand(body, legal)
    })?;
    let narrow = if legal.keep_i16 { Census::empty() } else { Census::I16 };
    passes.run("promote-integers", Census::ODD_INTEGERS | narrow, |body| {
        integers::promote(body, legal)
    })?;
    passes.run("split-integers", Census::WIDE_INTEGERS, integers::split)?;
    passes.run("reject", Census::FORBIDDEN, sweep::reject_forbidden)?;
    Ok(Legalized { changed: passes.changed, globals })
}

/// Removes what only an optimiser has use for: `freeze`, `fneg`, `poison`, `unreachable`, and the
/// undefined operations that the validator refuses, and structures control flow.
/// It comes after the last folding, and expects blocks in reverse postorder.
///
/// Returns the global that the conditions of false back edges are read from, if any remain.
pub fn finish(function: &mut Function, runner: &mut Runner<'_>) -> Option<Global> {
    if runner.run("false-edges", function, |it| convergence::drop_idle_back_edges(&mut it.body)) {
        runner.run("clean up", function, crate::cleanup);
    }
    runner.run("finish", function, finish::finish);
    runner.run("structure", function, |function| structure(&mut function.body));
    if cfg!(debug_assertions)
        && let Err(error) = verify_structure(function)
    {
        panic!("control flow is not structured: {error:?}\n{}", print_function(function));
    }
    convergence::load_break_conditions(&mut function.body)
}

impl LegalTypes {
    fn is_legal_int(self, ty: Type) -> bool {
        ty == Type::I32 || ty == Type::I64 || (ty == Type::I16 && self.keep_i16)
    }
}

type Fallible<T> = Result<T, Diagnostic<Origin>>;

/// An error at the instruction that `b` is rewriting.
fn refuse<T>(b: &Builder<'_>, code: Code, message: impl Into<String>) -> Fallible<T> {
    Err(code.error(message).at(b.origin))
}

struct Passes<'a, 'r> {
    function: &'a mut Function,
    runner: &'a mut Runner<'r>,
    census: Census,
    changed: bool,
}

impl<'a, 'r> Passes<'a, 'r> {
    fn new(function: &'a mut Function, runner: &'a mut Runner<'r>) -> Self {
        function.body.sort_blocks();
        Passes { census: Census::of(&function.body), function, runner, changed: false }
    }

    fn scalarize(&mut self) -> Result<(), Diagnostic> {
        let symbols = self.runner.symbols;

        // Splitting an aggregate can uncover pointers and constant expressions.
        loop {
            self.run("constant-expressions", Census::EXPRESSIONS, constant_expressions::unfold)?;
            self.run("memory-intrinsics", Census::MEMORY_INTRINSICS, |body| {
                memory_intrinsics::expand(body, symbols)
            })?;
            self.run("merged-pointers", Census::MERGED_POINTERS, |body| {
                pointers::unmerge(body, symbols)
            })?;
            self.run("scalarize", Census::COMPOSITES, |body| scalarize::split(body, symbols))?;
            if !self.census.intersects(Census::EXPRESSIONS | Census::MERGED_POINTERS) {
                return Ok(());
            }
        }
    }

    /// Runs `pass` if the function has any of `work`. A pass sees blocks in reverse postorder.
    fn run(
        &mut self,
        name: &'static str,
        work: Census,
        pass: impl FnOnce(&mut Body) -> Fallible<bool>,
    ) -> Result<(), Diagnostic> {
        if !self.census.intersects(work) {
            return Ok(());
        }
        let changed = self.runner.try_run(name, self.function, |function| {
            let blocks = function.body.layout.len();
            let changed = pass(&mut function.body)
                .map_err(|error| error.map_place(|origin| function.place_of(origin)))?;
            if function.body.layout.len() != blocks {
                function.body.sort_blocks();
            }
            Ok::<_, Diagnostic>(changed)
        })?;
        if changed {
            self.changed = true;
            self.census = Census::of(&self.function.body);
        }
        Ok(())
    }
}
