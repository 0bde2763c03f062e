//! Emitting a function apart from its module, so that the result can be kept.

use std::hash::Hash;
use std::sync::Arc;

use dxil_hlsl_syntax::Place;
use dxil_ir as ir;
use rustc_hash::FxHashSet;

use super::call::{Instance, Pass};
use super::emit_function;
use super::module::{EntryNodes, describe_entry};
use super::resource_table::{Declared, Use};
use super::shared::Shared;
use crate::Options;
use crate::hir::{FunctionId, Program};

/// A function's IR, with all that it needs of a module.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub function: Arc<ir::Function>,
    pub places: Arc<[Place]>,
    pub globals: Vec<Arc<ir::Global>>,
    pub uses: Vec<Use>,
    pub has_min_precision: bool,
    pub entry: Option<EntryNodes>,
}

/// One copy of what many pieces need, so that linking them compares addresses.
#[derive(Default)]
pub(crate) struct Common {
    globals: FxHashSet<Arc<ir::Global>>,
    declared: rustc_hash::FxHashMap<super::Fixed, Arc<Declared>>,
}

fn first_copy<T: Clone + Eq + Hash>(known: &mut FxHashSet<T>, value: T) -> T {
    known.get(&value).cloned().unwrap_or_else(|| {
        known.insert(value.clone());
        value
    })
}

/// A function, with one way to pass its arguments.
#[derive(Clone)]
pub(crate) struct Variant(Instance);

impl Variant {
    pub fn usual(function: FunctionId, program: &Program) -> Variant {
        Variant(Instance::usual(function, program))
    }

    pub fn function(&self) -> FunctionId {
        self.0.function
    }

    pub fn symbol(&self, program: &Program) -> ir::Name {
        self.0.symbol(program).into()
    }

    /// Also returns the callees that aren't external, in the order of the calls. `None` if the
    /// function has errors, or isn't the same in every program that has it.
    pub fn emit(
        &self,
        program: &Program,
        options: &Options,
        common: &mut Common,
    ) -> Option<(Piece, Vec<Variant>)> {
        let instance = &self.0;
        let body = program.functions[instance.function].body.as_ref()?;
        let mut shared = Shared::default();
        shared.declared = std::mem::take(&mut common.declared);
        let mut emitted = emit_function(program, options, &mut shared, instance, body);
        let entry = program.entries.last().filter(|entry| entry.function == instance.function);
        let entry =
            entry.map(|it| describe_entry(it, options, &mut emitted.function, &mut emitted.errors));
        let is_external = |callee: &Instance| program.functions[callee.function].is_external;
        // A port's number, which shows in a symbol, depends on the entries before it.
        let is_separable = |callee: &Instance| match is_external(callee) {
            true => *callee == Instance::usual(callee.function, program),
            false => !callee.passes.iter().any(|pass| matches!(pass, Pass::Input { .. })),
        };
        (emitted.errors.is_empty() && emitted.callees.iter().all(is_separable)).then_some(())?;
        emitted.callees.retain(|callee| !is_external(callee));
        let globals = shared.globals.into_iter();
        common.declared = shared.declared;
        let piece = Piece {
            function: Arc::new(emitted.function),
            places: emitted.places.into(),
            globals: globals.map(|it| first_copy(&mut common.globals, Arc::new(it))).collect(),
            uses: emitted.uses,
            has_min_precision: shared.has_min_precision,
            entry,
        };
        Some((piece, emitted.callees.into_iter().map(Variant).collect()))
    }
}
