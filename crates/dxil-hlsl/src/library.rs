//! Compiling a library root by root, so that an edit to a body costs only the roots that inline it.
//!
//! A root is an entry or an export. Its [`Fragment`] depends on the options, on the declarations of
//! the unit, and on the bodies in its own [items](Fragment::items). Linking all of them gives what
//! [`compile`](crate::compile) gives. Each step may instead give `None`, as it does at any error:
//! then only `compile` can tell the result.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use dxil_hlsl_syntax::{ItemId, Unit};
use dxil_ir::{self as ir, Name};
use rustc_hash::FxHashMap;

use crate::check::{Bodies, CheckedBody, MAX_TEMPLATE_INSTANCES, RootChecker};
use crate::emit::{self, Piece, Pieces};
use crate::{Options, Output, Places};

/// One version of a library. It does the work that several roots need only once.
pub struct Library {
    checker: Cell,
    pieces: Pieces,
}

type Checker<'a> = RootChecker<'a>;

self_cell::self_cell! {
    struct Cell {
        owner: (Arc<Unit>, Options, Bodies),
        #[not_covariant]
        dependent: Checker,
    }
}

/// A root and all that it inlines, checked and emitted.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    /// The root comes first.
    pieces: Vec<Arc<Piece>>,
    bodies: Vec<Arc<CheckedBody>>,
}

/// A module whose functions and globals can be shared with its other versions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SharedModule {
    pub globals: Vec<Arc<ir::Global>>,
    pub functions: Vec<Arc<ir::Function>>,
    /// It has neither of the above, and no declarations.
    pub rest: ir::Module,
}

impl Library {
    pub fn new(unit: Arc<Unit>, options: &Options) -> Option<Library> {
        (options.is_library() && !options.check_all && !unit.has_errors()).then_some(())?;
        let checker =
            Cell::try_new((unit, options.clone(), Bodies::new()), |(unit, options, bodies)| {
                RootChecker::new(unit, options, bodies).ok_or(())
            });
        Some(Library { checker: checker.ok()?, pieces: Pieces::default() })
    }

    /// They follow from the declarations alone.
    pub fn roots(&self) -> Vec<ItemId> {
        self.checker.with_dependent(|_, checker| checker.roots())
    }

    /// After `None`, the library must not be asked again.
    pub fn fragment(&mut self, root: ItemId) -> Option<Fragment> {
        self.checker.with_dependent_mut(|(_, options, _), checker| {
            let checked = checker.check(root)?;
            let Some(function) = checked.function else { return Some(Fragment::default()) };
            let program = checker.program();
            let entry = checked.entry.map(|index| &program.entries[index]);
            let pieces = self.pieces.of_root(program, options, function, entry)?;
            Some(Fragment { pieces, bodies: checked.bodies })
        })
    }
}

impl Fragment {
    /// The items whose bodies it has read, or into which its places point.
    pub fn items(&self) -> Vec<ItemId> {
        let emitted = self.pieces.iter().flat_map(|piece| piece.places.iter().copied());
        let warnings = self.bodies.iter().flat_map(|body| &body.warnings);
        let notes = warnings.flat_map(|it| &it.notes).filter_map(|note| note.place);
        let places = emitted.chain(self.bodies.iter().map(|body| body.place)).chain(notes);
        let mut items: Vec<_> = places.map(|place| place.item).collect();
        items.dedup();
        items.sort_unstable();
        items.dedup();
        items
    }
}

/// Takes a fragment for each of [`Library::roots`], in that order.
pub fn link(fragments: &[&Fragment], options: &Options) -> Option<Output<SharedModule>> {
    let bodies = fragments.iter().flat_map(|it| &it.bodies);
    let bodies = by_name(bodies, |body| &body.symbol)?;
    let instances = bodies.values().filter(|body| body.is_template_instance).count();
    (instances <= MAX_TEMPLATE_INSTANCES && !has_recursion(&bodies)).then_some(())?;

    let pieces = in_module_order(fragments)?;
    let globals = || pieces.iter().flat_map(|piece| &piece.globals);
    let mut unlisted = by_name(globals(), |global| &global.name)?;
    let mut places = Places::default();
    let name_places = |piece: &&Piece| (piece.function.name().clone(), piece.places.clone());
    places.functions.extend(pieces.iter().map(name_places));
    let entries = pieces.iter().map_while(|piece| piece.entry.clone());
    let has_min_precision = pieces.iter().any(|piece| piece.has_min_precision);
    let layouts = pieces.iter().flat_map(|piece| &piece.layouts);
    let module = SharedModule {
        globals: globals().filter_map(|global| unlisted.remove(&global.name).cloned()).collect(),
        functions: pieces.iter().map(|piece| piece.function.clone()).collect(),
        rest: emit::bare_module(options, entries, layouts, has_min_precision, &mut places),
    };
    let output = Output {
        module: Some(module),
        places,
        diagnostics: bodies.values().flat_map(|body| body.warnings.iter().cloned()).collect(),
        parsed_bodies: bodies.values().map(|body| body.place).collect(),
    };
    Some(output.sorted())
}

/// The entries, the exports, and then what they call, breadth first.
fn in_module_order<'a>(fragments: &[&'a Fragment]) -> Option<Vec<&'a Piece>> {
    let mut unlisted =
        by_name(fragments.iter().flat_map(|it| &it.pieces), |it| it.function.name())?;
    let roots = fragments.iter().filter_map(|it| it.pieces.first());
    let (entries, exports): (Vec<_>, Vec<_>) = roots.partition(|root| root.entry.is_some());
    let mut take = |name: &Name| unlisted.remove(name).map(|piece| &**piece);
    let roots = entries.into_iter().chain(exports);
    let mut order: Vec<_> = roots.filter_map(|root| take(root.function.name())).collect();
    let mut next = 0;
    while let Some(&piece) = order.get(next) {
        order.extend(piece.callees.iter().filter_map(&mut take));
        next += 1;
    }
    Some(order)
}

/// `None` if two that differ have one name.
fn by_name<'a, T: Eq>(
    all: impl Iterator<Item = &'a Arc<T>>,
    name: impl Fn(&'a T) -> &'a Name,
) -> Option<FxHashMap<&'a Name, &'a Arc<T>>> {
    let mut map = FxHashMap::default();
    for one in all {
        match map.entry(name(one)) {
            Entry::Vacant(vacant) => _ = vacant.insert(one),
            Entry::Occupied(known) => (*known.get() == one).then_some(())?,
        }
    }
    Some(map)
}

/// Takes away the functions that nothing calls for as long as there are any.
fn has_recursion(bodies: &FxHashMap<&Name, &Arc<CheckedBody>>) -> bool {
    let mut callers = FxHashMap::<&Name, usize>::default();
    for callee in bodies.values().flat_map(|body| &body.callees) {
        *callers.entry(callee).or_default() += 1;
    }
    let calling = bodies.values().filter(|body| !body.callees.is_empty());
    let mut uncalled: Vec<_> = calling.filter(|it| !callers.contains_key(&it.symbol)).collect();
    while let Some(body) = uncalled.pop() {
        for callee in &body.callees {
            let count = callers.get_mut(callee).expect("counted above");
            *count -= 1;
            uncalled.extend(bodies.get(callee).filter(|_| *count == 0));
        }
    }
    callers.values().any(|&count| count > 0)
}

impl From<ir::Module> for SharedModule {
    fn from(mut module: ir::Module) -> SharedModule {
        module.declarations.clear();
        SharedModule {
            globals: module.globals.drain(..).map(Arc::new).collect(),
            functions: module.functions.drain(..).map(Arc::new).collect(),
            rest: module,
        }
    }
}
