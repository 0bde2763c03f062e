//! Emitting a function apart from its module, so that the result can be kept.

use std::sync::Arc;

use dxil_hlsl_syntax::Place;
use dxil_ir as ir;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::{Instance, Pass};
use super::emit_function;
use super::module::{EntryNodes, describe_entry};
use super::shared::Shared;
use crate::Options;
use crate::hir::{Entry, FunctionId, Program};

/// A function's IR, with all that it needs of a module.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub function: Arc<ir::Function>,
    pub places: Arc<[Place]>,
    /// Those that are inlined, in the order of the calls.
    pub callees: Vec<ir::Name>,
    pub globals: Vec<Arc<ir::Global>>,
    pub layouts: Vec<ir::MdNode>,
    pub has_min_precision: bool,
    pub entry: Option<EntryNodes>,
}

/// Emits each function once, however many roots inline it.
#[derive(Default)]
pub(crate) struct Pieces(FxHashMap<Instance, (Arc<Piece>, Vec<Instance>)>);

impl Pieces {
    /// The root's piece, and then those that it inlines. `None` if one has errors, or isn't the
    /// same in every program that has it.
    pub fn of_root(
        &mut self,
        program: &Program,
        options: &Options,
        root: FunctionId,
        mut entry: Option<&Entry>,
    ) -> Option<Vec<Arc<Piece>>> {
        let mut stack = vec![Instance::usual(root, program)];
        let (mut pieces, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(instance) = stack.pop() {
            if !self.0.contains_key(&instance) {
                self.0.insert(instance.clone(), emit(program, options, &instance, entry.take())?);
            }
            let (piece, callees) = &self.0[&instance];
            pieces.push(piece.clone());
            stack.extend(callees.iter().filter(|&it| seen.insert(it.clone())).cloned());
        }
        Some(pieces)
    }
}

fn emit(
    program: &Program,
    options: &Options,
    instance: &Instance,
    entry: Option<&Entry>,
) -> Option<(Arc<Piece>, Vec<Instance>)> {
    let body = program.functions[instance.function].body.as_ref()?;
    let mut shared = Shared::default();
    let mut emitted = emit_function(program, options, &mut shared, instance, body);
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
    let piece = Piece {
        function: Arc::new(emitted.function),
        places: emitted.places.into(),
        callees: emitted.callees.iter().map(|callee| callee.symbol(program).into()).collect(),
        globals: shared.globals.into_iter().map(Arc::new).collect(),
        layouts: shared.layouts.nodes,
        has_min_precision: shared.has_min_precision,
        entry,
    };
    Some((Arc::new(piece), emitted.callees))
}
