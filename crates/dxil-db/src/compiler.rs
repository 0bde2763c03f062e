//! The long-lived value that remembers one module's work between compiles.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use crate::{Diagnostic, Includes, Options, Source};

/// Keep one for each shader or library: compiling its next version reuses all that is unchanged.
#[derive(Default)]
pub struct Compiler {
    canceller: Canceller,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// What [`Options::emit`] asked for; `None` after an error or cancellation.
    pub bytes: Option<Vec<u8>>,
    pub diagnostics: Vec<Diagnostic>,
    pub executed: Executed,
    /// What changed and what ran again, a line each, if [`Options::explain`] is set.
    pub explanation: Vec<String>,
    pub cancelled: bool,
}

/// How often each query ran in one compile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executed(Vec<(String, u64)>);

impl Executed {
    /// The queries that ran, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, count)| (name.as_str(), *count))
    }

    pub fn count(&self, query: &str) -> u64 {
        self.iter().find(|(name, _)| *name == query).map_or(0, |(_, count)| count)
    }
}

/// Stops a compile from another thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the running compile, or else the next one. Finished work is kept.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Compiler {
    pub fn new() -> Compiler {
        Compiler::default()
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    pub fn compile(&mut self, source: &Source<'_>, _: &Options, _: &mut dyn Includes) -> Output {
        let error = Diagnostic::error(None, format!("no back end for {}", source.path));
        Output { diagnostics: vec![error], ..Output::default() }
    }
}
