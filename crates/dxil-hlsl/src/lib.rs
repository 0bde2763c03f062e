//! HLSL to IR: a parsed [`Unit`] is checked, and what its entry or its exports reach becomes a module.
//!
//! The crate reads no file and keeps nothing between calls. The IR holds no position, so an edit to
//! one function leaves the others equal; [`Places`] leads back from it to the source. A [`Walk`]
//! makes the same module one function at a time.

#![deny(clippy::disallowed_methods)]

mod builtins;
mod check;
mod constant;
mod emit;
mod hir;
mod link;
mod options;
mod piecewise;
mod types;

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, Place, Unit};
use rustc_hash::FxHashMap;

pub use crate::link::SharedModule;
pub use crate::options::Options;
pub use crate::piecewise::{Fragment, Key, Walk};

/// The stack that [`compile`] needs for the tallest trees and the deepest templates that it accepts.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) { 64 << 20 } else { 16 << 20 };

/// It depends on the unit's tokens and on the options alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output<M = dxil_ir::Module> {
    /// `None` if there are errors.
    pub module: Option<M>,
    pub places: Places,
    /// For [`Unit::resolve`]. The unit's own are not repeated.
    pub diagnostics: Vec<Diagnostic<Place>>,
    /// The bodies that were read. An edit within any other changes none of the rest.
    pub parsed_bodies: Vec<Place>,
}

/// Where in the source the parts of a module come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    /// By ordinal, of which the first is the function's name.
    functions: FxHashMap<dxil_ir::Name, Arc<[Place]>>,
    root_signatures: Vec<Place>,
}

pub fn compile(unit: &Unit, options: &Options) -> Output {
    let has_errors =
        |diagnostics: &[Diagnostic<Place>]| diagnostics.iter().any(Diagnostic::is_error);
    let mut output = Output::default();
    // A declaration that didn't parse would only be reported again, as missing.
    if unit.has_errors() {
        return output;
    }
    let mut program;
    (program, output.diagnostics) = check::check(unit, options);
    output.parsed_bodies = std::mem::take(&mut program.parsed_bodies);
    if !has_errors(&output.diagnostics) {
        let module;
        (module, output.places) = emit::emit(&program, options, &mut output.diagnostics);
        output.module = Some(module).filter(|_| !has_errors(&output.diagnostics));
    }
    output.sorted()
}

impl<M> Output<M> {
    /// Hides the order in which the functions were checked.
    fn sorted(mut self) -> Self {
        let start = |place: &Place| (place.item, place.span.start);
        self.diagnostics.sort_by_cached_key(|it| {
            let warning =
                (!it.is_error()).then(|| (it.place.map(|at| at.span.end), it.message.clone()));
            (it.place.as_ref().map(start), warning)
        });
        self.diagnostics.dedup();
        self.parsed_bodies.sort_unstable_by_key(start);
        self.parsed_bodies.dedup();
        self
    }
}

impl From<Output> for Output<SharedModule> {
    fn from(Output { module, places, diagnostics, parsed_bodies }: Output) -> Self {
        Output { module: module.map(SharedModule::from), places, diagnostics, parsed_bodies }
    }
}

impl Places {
    /// The source of what a diagnostic of the back end points at.
    pub fn find(&self, place: &dxil_ir::Place) -> Option<Place> {
        match place {
            dxil_ir::Place::Module => None,
            dxil_ir::Place::Symbol(name) => self.functions.get(name)?.first(),
            dxil_ir::Place::Instruction { function, ordinal } => {
                self.functions.get(function)?.get(*ordinal as usize)
            }
            dxil_ir::Place::Metadata { name, path } => {
                let index = path.first().filter(|_| name == "dx.rootsignatures")?;
                self.root_signatures.get(*index as usize)
            }
        }
        .copied()
    }
}
