//! Compiling a unit function by function, so that the caller can keep what an edit leaves alone.
//!
//! A [`Fragment`] depends on its [`Key`], the options, the declarations of the unit, and the bodies
//! in its own [items](Fragment::items). Together the fragments make what
//! [`compile`](crate::compile) gives. Each step may instead give `None`, as it does at any error:
//! then only `compile` can tell the result.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use dxil_hlsl_syntax::{ItemId, Unit};
use dxil_ir::Name;
use rustc_hash::FxHashMap;

use crate::check::{Bodies, CheckedBody, SeparateChecker};
use crate::emit::{Common, Piece, Variant};
use crate::{Options, Output, SharedModule};

/// Names a function in every version of a unit that has the same declarations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(Role);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Role {
    /// An entry or an export.
    Root(ItemId),
    Callee {
        symbol: Name,
        declaration: (ItemId, u32),
        /// A function that only dead code calls is checked, and no more.
        is_emitted: bool,
    },
}

/// One function, checked and emitted.
#[derive(Debug, Default)]
pub struct Fragment {
    pub(crate) body: Option<Arc<CheckedBody>>,
    pub(crate) piece: Option<Arc<Piece>>,
    callees: Vec<Key>,
}

/// A walk over the functions that the roots of one version of a unit reach, in the module's order.
pub struct Walk {
    checker: Checker,
    pending: VecDeque<Key>,
    /// The first caller of each function that was met, but for the roots.
    callers: FxHashMap<Key, Key>,
    /// The callees of the functions that the checker has seen.
    variants: FxHashMap<Key, Variant>,
    fragments: Vec<Arc<Fragment>>,
    common: Common,
}

self_cell::self_cell! {
    struct Checker {
        owner: (Arc<Unit>, Options, Bodies),
        #[not_covariant]
        dependent: SeparateChecker,
    }
}

impl Walk {
    pub fn new(unit: Arc<Unit>, options: &Options) -> Option<Walk> {
        (!options.check_all && !options.legacy_resource_reservation && !unit.has_errors())
            .then_some(())?;
        let owner = (unit, options.clone(), Bodies::new());
        let checker = Checker::try_new(owner, |(unit, options, bodies)| {
            SeparateChecker::new(unit, options, bodies).ok_or(())
        });
        let checker = checker.ok()?;
        let roots = checker.with_dependent(|_, checker| checker.roots());
        let pending = roots.into_iter().map(|item| Key(Role::Root(item))).collect();
        let (callers, variants, fragments, common) = Default::default();
        Some(Walk { checker, pending, callers, variants, fragments, common })
    }

    /// The function whose fragment [`Walk::advance`] needs, until there is none.
    pub fn current(&self) -> Option<&Key> {
        self.pending.front()
    }

    /// Makes the current function's fragment. After `None`, the walk is of no more use.
    pub fn compile(&mut self) -> Option<Fragment> {
        let key = self.current()?.clone();
        // Only a caller can tell the checker which function a key stands for.
        let caller = |it: &&Key| self.callers.get(*it).filter(|_| !self.variants.contains_key(*it));
        let mut chain: Vec<_> =
            std::iter::successors(Some(&key), caller).skip(1).cloned().collect();
        while let Some(caller) = chain.pop() {
            self.fragment(&caller)?;
        }
        self.fragment(&key)
    }

    /// Takes the current function's fragment, which may be one of an earlier walk.
    pub fn advance(&mut self, fragment: Arc<Fragment>) {
        let Some(caller) = self.pending.pop_front() else { return };
        for callee in &fragment.callees {
            if let Entry::Vacant(vacant) = self.callers.entry(callee.clone()) {
                vacant.insert(caller.clone());
                self.pending.push_back(callee.clone());
            }
        }
        self.fragments.push(fragment);
    }

    pub fn finish(self) -> Option<Output<SharedModule>> {
        crate::link::link(&self.fragments, &self.checker.borrow_owner().1)
    }

    fn fragment(&mut self, key: &Key) -> Option<Fragment> {
        self.checker.with_dependent_mut(|(_, options, _), checker| {
            let (variant, is_emitted) = match key.0 {
                Role::Root(item) => match checker.root(item)? {
                    Some(function) => (Variant::usual(function, checker.program()), true),
                    None => return Some(Fragment::default()),
                },
                Role::Callee { is_emitted, .. } => (self.variants.get(key)?.clone(), is_emitted),
            };
            let (checked, program) = (checker.function(variant.function())?, checker.program());
            let (piece, emitted) = match is_emitted {
                true => {
                    variant.emit(program, options, &mut self.common).map(|it| (Some(it.0), it.1))?
                }
                false => (None, Vec::new()),
            };
            let mut is_dead: FxHashMap<_, _> =
                checked.callees.iter().map(|&it| (it, true)).collect();
            is_dead.extend(emitted.iter().map(|callee| (callee.function(), false)));
            let dead = checked.callees.iter().filter(|it| is_dead[it]);
            let dead = dead.map(|&it| (Variant::usual(it, program), false));
            let name = |(callee, is_emitted): (Variant, bool)| {
                let (symbol, declaration) =
                    (callee.symbol(program), checker.declaration(callee.function()));
                let key = Key(Role::Callee { symbol, declaration, is_emitted });
                self.variants.insert(key.clone(), callee);
                key
            };
            let callees = emitted.into_iter().map(|it| (it, true)).chain(dead).map(name).collect();
            Some(Fragment { body: checked.body, piece: piece.map(Arc::new), callees })
        })
    }
}

impl Fragment {
    /// The items whose bodies it has read, or into which its places point.
    pub fn items(&self) -> Vec<ItemId> {
        let emitted = self.piece.iter().flat_map(|piece| piece.places.iter().copied());
        let warnings = self.body.iter().flat_map(|body| &body.warnings);
        let notes = warnings.flat_map(|it| &it.notes).filter_map(|note| note.place);
        let places = emitted.chain(self.body.iter().map(|body| body.place)).chain(notes);
        let mut items: Vec<_> = places.map(|place| place.item).collect();
        items.dedup();
        items
    }
}
