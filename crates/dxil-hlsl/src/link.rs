//! Joining fragments into a module.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use dxil_ir::{self as ir, Name};
use rustc_hash::FxHashMap;

use crate::check::{CheckedBody, MAX_TEMPLATE_INSTANCES};
use crate::{Fragment, Options, Output, Places, emit};

/// A module whose functions and globals can be shared with its other versions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SharedModule {
    pub globals: Vec<Arc<ir::Global>>,
    pub functions: Vec<Arc<ir::Function>>,
    /// It has neither of the above, and no declarations.
    pub rest: ir::Module,
}

/// `None` if they break a rule that no fragment can check alone.
pub(crate) fn link(fragments: &[Arc<Fragment>], options: &Options) -> Option<Output<SharedModule>> {
    let bodies = by_name(fragments.iter().flat_map(|it| &it.body), |body| &body.symbol)?;
    let instances = bodies.values().filter(|body| body.is_template_instance).count();
    (instances <= MAX_TEMPLATE_INSTANCES && !has_recursion(&bodies)).then_some(())?;

    let pieces = distinct(fragments.iter().flat_map(|it| &it.piece), |it| it.function.name())?;
    let globals = distinct(pieces.iter().flat_map(|piece| &piece.globals), |global| &global.name)?;
    let mut places = Places::default();
    places
        .functions
        .extend(pieces.iter().map(|it| (it.function.name().clone(), it.places.clone())));
    let entries = pieces.iter().map_while(|piece| piece.entry.clone());
    let has_min_precision = pieces.iter().any(|piece| piece.has_min_precision);
    let mut diagnostics: Vec<_> =
        bodies.values().flat_map(|it| it.warnings.iter().cloned()).collect();
    let uses: FxHashMap<_, _> =
        pieces.iter().map(|it| (it.function.name(), &it.uses[..])).collect();
    let (names, uses_of) = (pieces.iter().map(|it| it.function.name()), |name: &_| {
        uses.get(name).copied().unwrap_or_default()
    });
    let resources = emit::resource_table::list(names, uses_of, &mut diagnostics);
    let table = dxil_spec::reflection::ResourceTable { resources, reserved: Vec::new() };
    let module = SharedModule {
        globals: globals.into_iter().cloned().collect(),
        functions: pieces.iter().map(|piece| piece.function.clone()).collect(),
        rest: emit::bare_module(options, entries, &table, has_min_precision, &mut places),
    };
    let output = Output {
        module: Some(module),
        places,
        diagnostics,
        parsed_bodies: bodies.values().map(|body| body.place).collect(),
    };
    Some(output.sorted())
}

/// The first of each name, in order.
fn distinct<'a, T: Eq>(
    all: impl Iterator<Item = &'a Arc<T>> + Clone,
    name: impl Fn(&'a T) -> &'a Name,
) -> Option<Vec<&'a Arc<T>>> {
    let mut unlisted = by_name(all.clone(), &name)?;
    Some(all.filter_map(|one| unlisted.remove(name(one))).collect())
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
