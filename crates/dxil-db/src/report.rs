//! Turning what the queries found into diagnostics with lines and columns.

use dxil_ir::{Dialect, Place};
use rustc_hash::FxHashSet;

use crate::{
    Diagnostic, Location, Note, Source,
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
        Problem::Syntax(error) => Diagnostic::error(locator.span(&error.span), &error.message),
        Problem::Ir(dxil_ir::Diagnostic { severity, message, place, notes }) => Diagnostic {
            severity: *severity,
            notes: notes.iter().map(|it| Note { message: it.clone(), location: None }).collect(),
            ..Diagnostic::error(locate(place), message)
        },
    };
    problems.iter().filter(|&problem| seen.insert(problem)).map(diagnostic).collect()
}

pub(crate) fn faults(source: Source<'_>, faults: Vec<Fault>) -> Vec<Diagnostic> {
    let lines = Lines::new(source);
    let diagnostic = |it: Fault| Diagnostic::error(Some(lines.location(it.range)), it.message);
    faults.into_iter().map(diagnostic).collect()
}

/// A file of IR printed back. This reads debug info, which the queries pass over.
pub(crate) fn reprint(source: Source<'_>) -> Result<Vec<u8>, Box<Diagnostic>> {
    match dxil_ir::parse_module(source.text) {
        Ok(module) => Ok(dxil_ir::print_module(&module, Dialect::Exact).into()),
        Err(error) => {
            let location = Lines::new(source).location(error.range);
            Err(Box::new(Diagnostic::error(Some(location), error.message)))
        }
    }
}
