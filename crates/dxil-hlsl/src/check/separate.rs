//! Checking a library one root at a time: an entry or an export, with all that it inlines.
//!
//! The checker works out each fact once, for whichever root asks first. A root's result must not
//! show which that was, so this gives up wherever it could: at any effect outside a function's body,
//! and at any name that was made unique by counting.

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, ItemId, Place, Unit};
use dxil_ir::Name;
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::FunctionDeclId;
use super::scope::{ScopeId, ScopeKind};
use super::{Bodies, Checker};
use crate::Options;
use crate::hir::{FunctionId, Program};

/// What checking one function's body has to say to the library.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CheckedBody {
    pub symbol: Name,
    pub place: Place,
    pub is_template_instance: bool,
    pub callees: Vec<Name>,
    pub warnings: Vec<Diagnostic<Place>>,
}

#[derive(Default)]
pub(crate) struct CheckedRoot {
    /// `None` for a declaration that exports nothing after all.
    pub function: Option<FunctionId>,
    /// Its index among [`Program::entries`].
    pub entry: Option<usize>,
    pub bodies: Vec<Arc<CheckedBody>>,
}

pub(crate) struct RootChecker<'a> {
    checker: Checker<'a>,
    roots: FxHashMap<ItemId, FunctionDeclId>,
    checked: ArenaMap<FunctionId, Visited>,
}

struct Visited {
    /// `None` for a function that is left to the linker.
    body: Option<Arc<CheckedBody>>,
    /// Without the exports, which are roots themselves.
    inlined: Vec<FunctionId>,
}

impl<'a> RootChecker<'a> {
    pub fn new(unit: &'a Unit, options: &'a Options, bodies: &'a Bodies) -> Option<Self> {
        let mut checker = Checker::new(unit, options, bodies);
        checker.declare_items();
        checker.reach_statics_with_effects();
        let mut roots = FxHashMap::default();
        for id in checker.free_functions().into_iter().filter(|&id| checker.may_be_root(id)) {
            // Only a `cbuffer` holds several.
            roots.insert(checker.decls.function(id).env.item, id).is_none().then_some(())?;
        }
        let this = RootChecker { checker, roots, checked: ArenaMap::new() };
        this.has_no_effects().then_some(this)
    }

    pub fn program(&self) -> &Program {
        &self.checker.program
    }

    /// In the order of the source.
    pub fn roots(&self) -> Vec<ItemId> {
        let mut items: Vec<_> = self.roots.keys().copied().collect();
        items.sort_unstable();
        items
    }

    /// After `None`, no other root may be checked.
    pub fn check(&mut self, item: ItemId) -> Option<CheckedRoot> {
        let (id, entries) = (self.roots[&item], self.program().entries.len());
        let structs = self.program().types.structs.len();
        self.checker.library_root(id).ok()?;
        let defined = self.checker.plain_function(id).ok()?;
        self.has_no_effects().then_some(())?;
        let mut root = match self.program().entries.get(entries) {
            // Every function sees the hull shaders' partitioning, and all the streams.
            Some(it) if it.patch_constants.is_some() || !self.program().streams.is_empty() => {
                return None;
            }
            Some(entry) => CheckedRoot {
                function: Some(entry.function),
                entry: Some(entries),
                bodies: Vec::new(),
            },
            None if self.is_exported(defined) => {
                CheckedRoot { function: Some(defined), ..CheckedRoot::default() }
            }
            None => CheckedRoot::default(),
        };
        let mut stack = Vec::from_iter(root.function.map(|_| defined));
        let mut seen = FxHashSet::from_iter([defined]);
        while let Some(function) = stack.pop() {
            if !self.checked.contains_idx(function) {
                let visited = self.check_body(function)?;
                self.checked.insert(function, visited);
            }
            let Visited { body, inlined } = &self.checked[function];
            root.bodies.extend(body.clone());
            stack.extend(inlined.iter().filter(|&&callee| seen.insert(callee)));
        }
        self.have_own_names(structs).then_some(root)
    }

    fn check_body(&mut self, function: FunctionId) -> Option<Visited> {
        // An entry's own function may be exported by its prototype.
        self.export_if_asked(function)?;
        let checker = &mut self.checker;
        checker.check_body(function);
        checker.pending.clear();
        let place = checker.program.parsed_bodies.pop();
        let (warnings, calls) =
            (std::mem::take(&mut checker.diagnostics), std::mem::take(&mut checker.calls));
        let is_in_body = |it: Place| {
            place.is_some_and(|Place { item, span }| {
                it.item == item && (span.start..span.end).contains(&it.span.start)
            })
        };
        let are_own = warnings.iter().all(|it| !it.is_error() && it.place.is_some_and(is_in_body))
            && calls.iter().all(|&(caller, ..)| caller == Some(function));
        are_own.then_some(())?;

        let mut callees: Vec<_> = calls.into_iter().map(|(_, callee, _)| callee).collect();
        callees.sort_unstable();
        callees.dedup();
        callees.iter().try_for_each(|&callee| self.export_if_asked(callee))?;
        self.has_no_effects().then_some(())?;

        let symbol = |&id: &FunctionId| Name::from(self.program().functions[id].symbol.as_str());
        let scope = self.checker.instances.info[function].env.scope;
        let body = place.map(|place| CheckedBody {
            symbol: symbol(&function),
            place,
            is_template_instance: self.lies_in(scope, ScopeKind::Template),
            callees: callees.iter().map(symbol).collect(),
            warnings,
        });
        callees.retain(|&callee| !self.is_exported(callee));
        Some(Visited { body: body.map(Arc::new), inlined: callees })
    }

    /// A caller must know that its callee is exported, though the callee's turn may never come.
    fn export_if_asked(&mut self, function: FunctionId) -> Option<()> {
        if self.is_exported(function) {
            return Some(());
        }
        for id in self.checker.overloads(self.checker.instances.info[function].decl) {
            let is_root = self.roots.get(&self.checker.decls.function(id).env.item) == Some(&id);
            if is_root && !self.checker.is_library_entry(id) {
                self.checker.library_root(id).ok()?;
            }
        }
        self.has_no_effects().then_some(())
    }

    fn is_exported(&self, function: FunctionId) -> bool {
        let is_left_to_linker = self.checked.get(function).is_some_and(|it| it.body.is_none());
        self.program().functions[function].is_external && !is_left_to_linker
    }

    fn has_no_effects(&self) -> bool {
        let Checker { diagnostics, calls, initializers, has_numbered_symbol, .. } = &self.checker;
        diagnostics.is_empty()
            && calls.is_empty()
            && initializers.is_empty()
            && !has_numbered_symbol
    }

    /// Whether no struct from `first` on can share its name with one that another root sees.
    fn have_own_names(&self, first: usize) -> bool {
        (first..self.program().types.structs.len()).all(|index| {
            let info =
                self.checker.records.structs.get(la_arena::Idx::from_raw((index as u32).into()));
            info.is_none_or(|it| {
                it.name.as_str() != "anonymous" && !self.lies_in(it.scope, ScopeKind::Plain)
            })
        })
    }

    fn lies_in(&self, scope: ScopeId, kind: ScopeKind) -> bool {
        self.checker.ancestors(scope).any(|it| self.checker.scopes[it].kind == kind)
    }
}
