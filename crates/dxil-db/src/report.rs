//! Turning what the queries found into diagnostics with lines and columns.

use dxil_ir::{Dialect, Place};
use rustc_hash::FxHashSet;

use crate::{
    Code, Diagnostic, Location, Source,
    locate::{Lines, Locator},
    queries::{Problem, Problems},
    store::Fault,
};

/// Each problem once, though every caller of a broken function reports it.
pub(crate) fn problems(
    Problems(problems): Problems,
    locator: &Locator<'_>,
    locate: impl Fn(&Place) -> Option<Location>,
) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let diagnostic = |problem: &Problem| match problem {
        Problem::Syntax(error) => {
            Diagnostic { place: locator.span(&error.span), ..Code::SYNTAX.error(&error.message) }
        }
        Problem::Ir(diagnostic) => diagnostic.clone().filter_map_place(|place| locate(&place)),
    };
    problems.iter().filter(|&problem| seen.insert(problem)).map(diagnostic).collect()
}

pub(crate) fn faults(source: Source<'_>, faults: Vec<Fault>) -> Vec<Diagnostic> {
    let lines = Lines::new(source);
    let diagnostic = |it: Fault| Code::SYNTAX.error(it.message).at(lines.location(it.range));
    faults.into_iter().map(diagnostic).collect()
}

/// A file of IR printed back. This reads debug info, which the queries pass over.
pub(crate) fn reprint(source: Source<'_>) -> Result<Vec<u8>, Box<Diagnostic>> {
    match dxil_ir::parse_module(source.text) {
        Ok(module) => Ok(dxil_ir::print_module(&module, Dialect::Exact).into()),
        Err(error) => {
            let location = Lines::new(source).location(error.range);
            Err(Box::new(Code::SYNTAX.error(error.message).at(location)))
        }
    }
}
