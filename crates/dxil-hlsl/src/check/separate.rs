//! Checking one function at a time, in any order.
//!
//! The checker works out each fact once, for whichever function asks first. A result must not show
//! which that was, so this gives up wherever it could: at any effect outside a function's body, and
//! at any name that may have to be made unique by counting.

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, ItemId, Place, Unit};
use dxil_ir::Name;
use la_arena::{ArenaMap, Idx};
use rustc_hash::FxHashMap;

use super::function::FunctionDeclId;
use super::scope::{ScopeId, ScopeKind};
use super::{Bodies, Checker};
use crate::Options;
use crate::hir::{FunctionId, Program};

/// What checking one function's body has to say to the module.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CheckedBody {
    pub symbol: Name,
    pub place: Place,
    pub is_template_instance: bool,
    pub callees: Vec<Name>,
    pub warnings: Vec<Diagnostic<Place>>,
}

#[derive(Clone, Default)]
pub(crate) struct CheckedFunction {
    /// `None` for a function that is left to the linker, and for the one around an entry.
    pub body: Option<Arc<CheckedBody>>,
    /// Without the exports, which are roots.
    pub callees: Vec<FunctionId>,
}

/// After any `None`, it must not be asked again.
pub(crate) struct SeparateChecker<'a> {
    checker: Checker<'a>,
    roots: FxHashMap<ItemId, FunctionDeclId>,
    checked: ArenaMap<FunctionId, CheckedFunction>,
    /// How many structs are known to have names of their own.
    vetted_structs: u32,
}

impl<'a> SeparateChecker<'a> {
    pub fn new(unit: &'a Unit, options: &'a Options, bodies: &'a Bodies) -> Option<Self> {
        let mut checker = Checker::new(unit, options, bodies);
        checker.declare_items();
        checker.reach_statics_with_effects();
        let ids = match options.is_library() {
            true => {
                checker.refuse_subobjects();
                checker.warn_of_missing_stages();
                checker.free_functions().into_iter().filter(|&it| checker.may_be_root(it)).collect()
            }
            false => vec![checker.find_entry().ok()?],
        };
        let roots: FxHashMap<_, _> =
            ids.iter().map(|&id| (checker.decls.function(id).env.item, id)).collect();
        // Only a `cbuffer` holds several.
        (roots.len() == ids.len()).then_some(())?;
        let mut this =
            SeparateChecker { checker, roots, checked: ArenaMap::new(), vetted_structs: 0 };
        this.require_no_effects().map(|()| this)
    }

    pub fn program(&self) -> &Program {
        &self.checker.program
    }

    /// The items of the entries, and then those of the exports.
    pub fn roots(&self) -> Vec<ItemId> {
        let order = |(&item, &id)| (!self.checker.is_library_entry(id), item);
        let mut items: Vec<_> = self.roots.iter().map(order).collect();
        items.sort_unstable();
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// The function that a root stands for, unless it exports nothing after all.
    pub fn root(&mut self, item: ItemId) -> Option<Option<FunctionId>> {
        let (id, entries) = (self.roots[&item], self.program().entries.len());
        let options = self.checker.options;
        match options.is_library() {
            true => self.checker.library_root(id).ok()?,
            false => self.checker.entry(id, &options.stage).ok()?,
        }
        let defined = self.checker.plain_function(id).ok()?;
        self.require_no_effects()?;
        let Some(entry) = self.program().entries.get(entries) else {
            return Some(self.is_exported(defined).then_some(defined));
        };
        // Every function sees the hull shaders' partitioning, and all the streams.
        (entry.patch_constants.is_none() && self.program().streams.is_empty()).then_some(())?;
        let wrapper = entry.function;
        let callees = self.without_exports(vec![defined])?;
        self.checked.insert(wrapper, CheckedFunction { body: None, callees });
        Some(Some(wrapper))
    }

    pub fn function(&mut self, id: FunctionId) -> Option<CheckedFunction> {
        if !self.checked.contains_idx(id) {
            let checked = self.check_body(id)?;
            self.checked.insert(id, checked);
        }
        Some(self.checked[id].clone())
    }

    /// What tells a function from others with its symbol. No edit to a body changes it.
    pub fn declaration(&self, id: FunctionId) -> (ItemId, u32) {
        let decl = self.checker.instances.info[id].decl;
        let item = &self.checker.unit.items[decl.env.item.0 as usize];
        (decl.env.item, item.tokens_outside_bodies(decl.syntax.path.span.start))
    }

    fn check_body(&mut self, function: FunctionId) -> Option<CheckedFunction> {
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

        let called: Vec<_> = calls.into_iter().map(|(_, callee, _)| callee).collect();
        let callees = self.without_exports(called.clone())?;
        let symbol = |&id: &FunctionId| Name::from(self.program().functions[id].symbol.as_str());
        let scope = self.checker.instances.info[function].env.scope;
        let body = place.map(|place| CheckedBody {
            symbol: symbol(&function),
            place,
            is_template_instance: self.lies_in(scope, ScopeKind::Template),
            callees: called.iter().map(symbol).collect(),
            warnings,
        });
        Some(CheckedFunction { body: body.map(Arc::new), callees })
    }

    /// Also settles the linkage of each, which a caller must know though the callee's turn may
    /// never come.
    fn without_exports(&mut self, mut callees: Vec<FunctionId>) -> Option<Vec<FunctionId>> {
        callees.sort_unstable();
        callees.dedup();
        let is_library = self.checker.options.is_library();
        for &callee in callees.iter().filter(|_| is_library) {
            let checker = &mut self.checker;
            let instance = &checker.instances.info[callee];
            let env = instance.env;
            for id in checker.overloads(instance.decl) {
                let is_root = self.roots.get(&checker.decls.function(id).env.item) == Some(&id);
                if is_root && !checker.is_library_entry(id) {
                    checker.library_root(id).ok()?;
                }
            }
            if checker.within(env, |this| this.definition(callee)).ok()?.is_none() {
                checker.check_body(callee);
                self.checked.insert(callee, CheckedFunction::default());
            }
        }
        callees.retain(|&callee| !self.program().functions[callee].is_external);
        self.require_no_effects().map(|()| callees)
    }

    fn is_exported(&self, function: FunctionId) -> bool {
        let is_left_to_linker = self.checked.get(function).is_some_and(|it| it.body.is_none());
        self.program().functions[function].is_external && !is_left_to_linker
    }

    fn require_no_effects(&mut self) -> Option<()> {
        let count = self.program().types.structs.len() as u32;
        let new_structs = std::mem::replace(&mut self.vetted_structs, count)..count;
        let Checker { diagnostics, calls, initializers, has_numbered_symbol, records, .. } =
            &self.checker;
        let mut infos = new_structs.filter_map(|it| records.structs.get(Idx::from_raw(it.into())));
        let may_share_name = infos
            .any(|it| it.name.as_str() == "anonymous" || self.lies_in(it.scope, ScopeKind::Plain));
        let has_effects = !(diagnostics.is_empty() && calls.is_empty() && initializers.is_empty());
        (!has_effects && !has_numbered_symbol && !may_share_name).then_some(())
    }

    fn lies_in(&self, scope: ScopeId, kind: ScopeKind) -> bool {
        self.checker.ancestors(scope).any(|it| self.checker.scopes[it].kind == kind)
    }
}
