//! The front end's queries: one for each entry and each export of a library.
//!
//! All of them depend on the unit's declarations, and each on the bodies that it inlines.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dxil_hlsl::{Fragment, Library, Options, Output, SharedModule};
use dxil_hlsl_syntax::{self as syntax, ItemId, Unit};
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
    workbench: Arc<Workbench>,
}

#[salsa::input]
struct HlslItem {
    #[returns(copy)]
    id: ItemId,
    #[returns(copy)]
    declarations: Declarations,
    syntax: Arc<syntax::Item>,
}

/// The checker for the compile under way. The roots that are stale share it, so that a helper is
/// checked once for all of them; no result depends on which others there are.
#[derive(Default)]
struct Workbench(Mutex<Option<Library>>);

/// Keeps the inputs equal to the newest version of a library.
#[derive(Default)]
pub(super) struct Libraries {
    declarations: Option<Declarations>,
    last: Option<(Arc<Unit>, Options)>,
}

/// `None` if the root has errors, or can't be compiled apart from the others.
#[salsa::tracked(no_eq)]
fn check_root(db: &dyn Db, root: HlslItem) -> Option<Fragment> {
    let declarations = root.declarations(db);
    declarations.version(db);
    let fragment = declarations.workbench(db).lock().as_mut()?.fragment(root.id(db));
    match &fragment {
        Some(fragment) => {
            let items = declarations.items(db);
            fragment.items().into_iter().for_each(|id| _ = items[id.0 as usize].syntax(db));
        }
        // There is no telling what a failure has read.
        None => db.report_untracked_read(),
    }
    fragment
}

impl Libraries {
    /// What [`dxil_hlsl::compile`] gives, or `None` if it takes that to tell.
    pub fn compile(
        &mut self,
        db: &mut Database,
        unit: &Arc<Unit>,
        options: &Options,
    ) -> Option<Output<SharedModule>> {
        let library = Library::new(unit.clone(), options)?;
        let roots = library.roots();
        let declarations = self.update(db, unit, options);
        let (workbench, items) = (declarations.workbench(db), declarations.items(db));
        *workbench.lock() = Some(library);
        let fragment = |root: &ItemId| check_root(db, items[root.0 as usize]).as_ref();
        let fragments: Option<Vec<_>> = roots.iter().map(fragment).collect();
        *workbench.lock() = None;
        let output = dxil_hlsl::link(&fragments?, options)?;
        debug_assert!(
            output == dxil_hlsl::compile(unit, options).into(),
            "linking made a difference"
        );
        Some(output)
    }

    fn update(&mut self, db: &mut Database, unit: &Arc<Unit>, options: &Options) -> Declarations {
        let declarations = *(self.declarations)
            .get_or_insert_with(|| Declarations::new(db, 0, Vec::new(), Arc::default()));
        let last = self.last.replace((unit.clone(), options.clone()));
        // Salsa never frees an input, so those that a shorter unit leaves over wait for a longer one.
        let mut items = declarations.items(db).to_vec();
        let known = last.as_ref().map_or(&[][..], |last| &last.0.items);
        for (index, (input, item)) in items.iter().zip(&unit.items).enumerate() {
            if known.get(index) != Some(item) {
                input.set_syntax(db).to(item.clone());
            }
        }
        if !last.is_some_and(|last| last.1 == *options && last.0.has_declarations_of(unit)) {
            let version = declarations.version(db) + 1;
            declarations.set_version(db).to(version);
            let added = (0..).zip(&unit.items).skip(items.len());
            items.extend(
                added.map(|(id, it)| HlslItem::new(db, ItemId(id), declarations, it.clone())),
            );
            declarations.set_items(db).to(items);
        }
        declarations
    }
}

impl Workbench {
    fn lock(&self) -> MutexGuard<'_, Option<Library>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
