//! The front end's queries: one for each function that a unit reaches.
//!
//! All of them depend on the unit's declarations, and each on its own body. None depends on another:
//! the calls are followed outside them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dxil_hlsl::{Fragment, Key, Options, Output, SharedModule, Walk};
use dxil_hlsl_syntax::{self as syntax, Unit};
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::database::{Database, Db};

/// All of a unit but the bodies of its functions.
#[salsa::input]
struct Declarations {
    /// Changes with them, and with the options.
    #[returns(copy)]
    version: u64,
    #[returns(deref)]
    items: Vec<HlslItem>,
    current_walk: Arc<CurrentWalk>,
}

#[salsa::input]
struct HlslItem {
    syntax: Arc<syntax::Item>,
}

/// Stands for one [`Key`] for as long as the declarations stay.
#[salsa::input]
struct HlslFunction {
    #[returns(copy)]
    declarations: Declarations,
}

/// The walk of the compile under way. Its checker spares the stale functions from each resolving
/// the same declarations; no result depends on which others there are.
#[derive(Default)]
struct CurrentWalk(Mutex<Option<Walk>>);

/// Keeps the inputs equal to the newest version of a unit. Salsa never frees one, so each is used
/// again for whatever takes its index.
#[derive(Default)]
pub(super) struct Functions {
    declarations: Option<Declarations>,
    last: Option<(Arc<Unit>, Options)>,
    inputs: Vec<HlslFunction>,
    indices: FxHashMap<Key, usize>,
    /// With these declarations, a unit without errors had to be compiled whole.
    is_inseparable: bool,
    /// The output for the last unit, if it was compiled whole from the start.
    whole: Option<Output<SharedModule>>,
}

/// Checks and emits the walk's current function. `None` if that has errors, or can't be compiled
/// apart from the others.
#[salsa::tracked(no_eq)]
fn check_function(db: &dyn Db, function: HlslFunction) -> Option<Arc<Fragment>> {
    let declarations = function.declarations(db);
    declarations.version(db);
    let fragment = declarations.current_walk(db).lock().as_mut().and_then(Walk::compile);
    match &fragment {
        Some(fragment) => {
            let items = declarations.items(db);
            fragment.items().into_iter().for_each(|id| _ = items[id.0 as usize].syntax(db));
        }
        // There is no telling what a failure has read.
        None => db.report_untracked_read(),
    }
    fragment.map(Arc::new)
}

impl Functions {
    /// Gives what [`dxil_hlsl::compile`] gives.
    pub fn compile(
        &mut self,
        db: &mut Database,
        unit: &Arc<Unit>,
        options: &Options,
    ) -> Output<SharedModule> {
        let whole = || Output::from(dxil_hlsl::compile(unit, options));
        if unit.has_errors() {
            return whole();
        }
        let last = self.last.replace((unit.clone(), options.clone()));
        let last = last.filter(|last| last.1 == *options && last.0.has_declarations_of(unit));
        if last.is_none() {
            self.indices.clear();
            self.is_inseparable = false;
        }
        // As for a shader's second kind of output.
        let is_same = last.as_ref().is_some_and(|last| last.0.items == unit.items);
        self.whole.take_if(|_| !is_same);
        // Most shaders are compiled once, and for them the queries would be pure cost.
        if self.whole.is_some() || !options.is_library() && (last.is_none() || self.is_inseparable)
        {
            return self.whole.get_or_insert_with(whole).clone();
        }
        let declarations = self.update(db, unit, last.as_ref().map(|last| &*last.0));
        let Some(output) = self.walk(db, declarations, unit, options) else {
            let output = whole();
            self.is_inseparable = output.module.is_some();
            return output;
        };
        debug_assert!(output == whole(), "compiling function by function made a difference");
        output
    }

    fn update(&mut self, db: &mut Database, unit: &Unit, last: Option<&Unit>) -> Declarations {
        let declarations = *(self.declarations)
            .get_or_insert_with(|| Declarations::new(db, 0, Vec::new(), Arc::default()));
        let known = last.filter(|_| !self.indices.is_empty()).map(|last| &last.items);
        let mut items = declarations.items(db).to_vec();
        for (index, (input, item)) in items.iter().zip(&unit.items).enumerate() {
            if known.is_none_or(|known| known[index] != *item) {
                input.set_syntax(db).to(item.clone());
            }
        }
        if known.is_none() {
            let version = declarations.version(db) + 1;
            declarations.set_version(db).to(version);
            let added = unit.items.iter().skip(items.len());
            items.extend(added.map(|item| HlslItem::new(db, item.clone())));
            declarations.set_items(db).to(items);
        }
        declarations
    }

    fn walk(
        &mut self,
        db: &Database,
        declarations: Declarations,
        unit: &Arc<Unit>,
        options: &Options,
    ) -> Option<Output<SharedModule>> {
        let current_walk = declarations.current_walk(db);
        let mut walk = Walk::new(unit.clone(), options)?;
        while let Some(key) = walk.current() {
            let count = self.indices.len();
            let index = *self.indices.entry(key.clone()).or_insert(count);
            if index == self.inputs.len() {
                self.inputs.push(HlslFunction::new(db, declarations));
            }
            *current_walk.lock() = Some(walk);
            let fragment = check_function(db, self.inputs[index]).clone();
            walk = current_walk.lock().take()?;
            walk.advance(fragment?);
        }
        walk.finish()
    }
}

impl CurrentWalk {
    fn lock(&self) -> MutexGuard<'_, Option<Walk>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
