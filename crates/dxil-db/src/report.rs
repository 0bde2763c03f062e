//! Turning what the queries found into diagnostics with lines and columns.

use dxil_ir::{Dialect, Place};
use rustc_hash::FxHashSet;

use crate::{
    Code, Diagnostic, Source,
    locate::{Lines, Locator},
    queries::{Problem, Problems},
    store::Fault,
};

/// Those of a file of IR.
pub(crate) fn problems(problems: Problems, locator: &Locator<'_>) -> Vec<Diagnostic> {
    placed(problems, |place| Some(locator.place(place)), |error| locator.span(&error.span))
}

/// Those of a module that was never text.
pub(crate) fn of_built_module<P>(
    problems: Problems,
    find: impl Fn(&Place) -> Option<P>,
) -> Vec<dxil_diagnostic::Diagnostic<P>> {
    placed(problems, find, |_| None)
}

/// Each problem once, though every caller of a broken function reports it.
fn placed<P>(
    Problems(problems): Problems,
    find: impl Fn(&Place) -> Option<P>,
    find_text: impl Fn(&dxil_ir::text::Error) -> Option<P>,
) -> Vec<dxil_diagnostic::Diagnostic<P>> {
    let mut seen = FxHashSet::default();
    let diagnostic = |problem: &Problem| match problem {
        Problem::Syntax(error) => dxil_diagnostic::Diagnostic {
            place: find_text(error),
            ..Code::SYNTAX.error(&error.message)
        },
        Problem::Ir(diagnostic) => diagnostic.clone().filter_map_place(|place| find(&place)),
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
