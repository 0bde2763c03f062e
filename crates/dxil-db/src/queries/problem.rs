//! Errors and warnings as queries return them: without lines and columns, which edits move.

use dxil_ir::{Diagnostic, text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Problem {
    Syntax(Box<text::Error>),
    Ir(Diagnostic),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Problems(pub(crate) Vec<Problem>);

/// The `Err` holds at least one error, and perhaps warnings.
pub(crate) type Fallible<T> = Result<T, Problems>;

impl Problems {
    pub(crate) fn has_error(&self) -> bool {
        self.0.iter().any(|problem| match problem {
            Problem::Syntax(_) => true,
            Problem::Ir(diagnostic) => diagnostic.is_error(),
        })
    }

    pub(crate) fn add(&mut self, more: impl Into<Problems>) {
        self.0.extend(more.into().0);
    }

    /// Stops with everything so far if there is an error among it.
    pub(crate) fn stop_on_error(&mut self) -> Fallible<()> {
        if self.has_error() { Err(std::mem::take(self)) } else { Ok(()) }
    }
}

impl From<Box<text::Error>> for Problems {
    fn from(error: Box<text::Error>) -> Problems {
        Problems(vec![Problem::Syntax(error)])
    }
}

impl From<Diagnostic> for Problems {
    fn from(diagnostic: Diagnostic) -> Problems {
        Problems(vec![Problem::Ir(diagnostic)])
    }
}

impl From<Vec<Diagnostic>> for Problems {
    fn from(diagnostics: Vec<Diagnostic>) -> Problems {
        Problems(diagnostics.into_iter().map(Problem::Ir).collect())
    }
}

/// For `?` on a memoized result.
impl From<&Problems> for Problems {
    fn from(problems: &Problems) -> Problems {
        problems.clone()
    }
}

impl<P: Into<Problems>> FromIterator<P> for Problems {
    fn from_iter<I: IntoIterator<Item = P>>(parts: I) -> Problems {
        Problems(parts.into_iter().flat_map(|part| part.into().0).collect())
    }
}
