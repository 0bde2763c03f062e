//! What must be known of the whole module before any function is lowered.

use std::sync::Arc;

use dxil_ir::interface::{constructors, rays, settings};
use dxil_ir::{DataLayout, Diagnostic, Global, Name, Place, Symbols, text::Namespace};
use dxil_lower::{Config, Context, Fact, Facts, Role};
use dxil_spec::Target;
use rustc_hash::FxHashMap;

use super::{
    Fallible, Problems,
    functions::{CallWalk, inlined},
    items::{
        MAX_ITEM_ERRORS, built_entry, definition, global, is_entry, named_metadata, setting,
        signature,
    },
    recall::recall_checked,
};
use crate::database::{Chunk, Content, Db, Item, Root};

/// What all code depends on.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Setup {
    pub(crate) config: Config,
    watched_resources: Option<Vec<Name>>,
    layout: DataLayout,
}

pub(crate) fn triple(db: &dyn Db) -> Option<Name> {
    db.root().settings(db).triple.clone().or_else(|| setting(db, "triple"))
}

#[salsa::tracked]
pub(crate) fn read_setup(db: &dyn Db, root: Root) -> Fallible<Setup> {
    let error = |message| Diagnostic::error(Place::Module, message);
    let target = match db.item(Namespace::Setting, "triple").map(|it| it.content(db)) {
        Some(&Content::Target(target)) => target,
        _ => {
            let triple = triple(db).ok_or_else(|| {
                error("the module has no `target triple`".to_owned())
                    .with_note(None, "one for a compute shader is `dxil-pc-shadermodel6.6-compute`")
            })?;
            Target::from_triple(&triple).map_err(|cause| error(cause.to_string()))?
        }
    };
    let validator = named_metadata(db, settings::VALIDATOR);
    let mut config = Config::new(target, validator, named_metadata(db, settings::FLAGS))?;
    let subobjects = || named_metadata(db, rays::SUBOBJECTS);
    config.flags |= dxil_lower::subobjects::flags(config.validator, subobjects);
    config.optimize = root.settings(db).optimize;
    let layout = setting(db, "datalayout").as_deref().map(DataLayout::parse).unwrap_or_default();
    Ok(Setup { config, watched_resources: root.settings(db).watched_resources.clone(), layout })
}

/// How a pass over one function sees the module.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'db> {
    db: &'db dyn Db,
    setup: &'db Setup,
}

impl<'db> Surroundings<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Surroundings<'db> {
        let setup = read_setup(db, db.root()).as_ref().expect("the setup was checked first");
        Surroundings { db, setup }
    }

    pub(crate) fn config(self) -> &'db Config {
        &self.setup.config
    }

    /// Why a function is emitted, if it is.
    pub(crate) fn role(self, function: Item) -> Option<Role> {
        let named = companions(self.db, self.db.root()).get(&function).copied();
        named.or_else(|| is_entry(self.db, function).then_some(Role::Entry)).or_else(|| {
            let signature = signature(self.db, function).ok()?;
            dxil_lower::is_exported(signature, self.config()).then_some(Role::Export)
        })
    }
}

impl Symbols for Surroundings<'_> {
    fn data_layout(&self) -> DataLayout {
        self.setup.layout
    }

    fn global(&self, name: &Name) -> Option<Arc<Global>> {
        global(self.db, name)
    }
}

impl Context for Surroundings<'_> {
    fn fact(&self, global: &Name) -> Option<Arc<Fact>> {
        global_fact(self.db, self.db.item(Namespace::Symbol, global)?).clone()
    }

    fn watched_resources(&self) -> Option<&[Name]> {
        self.setup.watched_resources.as_deref()
    }

    fn defines(&self, function: &Name) -> bool {
        definition(self.db, function).is_some()
    }
}

/// The errors in the module's items, used or not.
#[salsa::tracked]
pub(crate) fn item_problems(db: &dyn Db, root: Root) -> Problems {
    let all = root.chunks(db).iter().flat_map(|&chunk| &recall_checked(db, chunk).problems.0);
    Problems(all.take(MAX_ITEM_ERRORS).cloned().collect())
}

/// The entry points, in module order.
#[salsa::tracked(returns(deref))]
pub(crate) fn entries(db: &dyn Db, root: Root) -> Vec<Item> {
    root.chunks(db)
        .iter()
        .flat_map(|&chunk: &Chunk| &recall_checked(db, chunk).entries)
        .copied()
        .collect()
}

/// The function that a hull shader's entry names.
pub(crate) fn patch_constant_function(db: &dyn Db, entry: Item) -> Option<Item> {
    let name = match built_entry(db, entry) {
        Some(built) => built.properties.patch_constant_function()?,
        None => dxil_ir::interface::entry::patch_constant_function(signature(db, entry).ok()?)?,
    };
    definition(db, name)
}

fn constructors(db: &dyn Db) -> Vec<Item> {
    let is_library = Surroundings::new(db).config().target.is_library();
    let list = is_library.then(|| global(db, &constructors::GLOBAL.into())).flatten();
    let names = list.map(|list| constructors::read(&list)).unwrap_or_default();
    names.iter().filter_map(|name| definition(db, name)).collect()
}

/// The functions that are emitted because something else names them.
#[salsa::tracked]
fn companions(db: &dyn Db, root: Root) -> FxHashMap<Item, Role> {
    let patches = entries(db, root).iter().filter_map(|&entry| patch_constant_function(db, entry));
    let constructors = constructors(db).into_iter().map(|item| (item, Role::Constructor));
    patches.map(|item| (item, Role::PatchConstants)).chain(constructors).collect()
}

#[salsa::tracked]
pub(crate) fn global_facts(db: &dyn Db, _: Root) -> Fallible<Facts> {
    let mut walk = CallWalk::new(db);
    let mut bodies = Vec::new();
    for constructor in constructors(db) {
        walk.prepare_callees(constructor)?;
        bodies.push(inlined(db, constructor)?);
    }
    Ok(Facts::new(named_metadata(db, Facts::CBUFFER_METADATA), &bodies, &Surroundings::new(db))?)
}

/// Keeps a change to one binding or constant buffer from the functions that use others.
#[salsa::tracked]
fn global_fact(db: &dyn Db, global: Item) -> Option<Arc<Fact>> {
    global_facts(db, db.root()).as_ref().ok()?.get(&global.label(db).name)
}
