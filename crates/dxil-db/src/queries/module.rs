//! Joining functions into a program, and the checks that it must pass to be signed.

use std::sync::Arc;

use dxil_ir::interface::rays;
use dxil_ir::{Name, Place, interface};
use dxil_lower::{
    EntryPoint, Program, Resources, Usage,
    filter_metadata::{self as filter, Filtered},
    root_signature::{self as root_signatures, RootSignatures},
    stage_validity::{self as validity, Violation},
};
use dxil_spec::{Entry, Stage, reflection::ResourceTable};

use super::{
    Fallible, Problems,
    functions::{explain_violation, lowered, summarize_chunk, summary},
    items::{built_entry, definition, named_metadata, signature},
    setup::{
        Surroundings, entries, global_facts, item_problems, patch_constant_function, read_setup,
    },
};
use crate::database::{Content, Db, Item, Root};

/// The errors that rule out lowering any function.
pub(crate) fn ready_to_lower(db: &dyn Db) -> Fallible<()> {
    item_problems(db, db.root()).clone().stop_on_error()?;
    read_setup(db, db.root()).as_ref()?;
    global_facts(db, db.root()).as_ref()?;
    Ok(())
}

/// Every check, in order. Bytes may be asked for only after this has given its warnings.
pub(crate) fn checked(db: &dyn Db) -> Fallible<Problems> {
    ready_to_lower(db)?;
    let root = db.root();
    let mut problems = function_problems(db, root).clone();
    problems.add(filter_metadata(db, root).diagnostics.clone());
    problems.add(root_signature_problems(db));
    problems.add(subobjects(db, root).as_ref().err().cloned().unwrap_or_default());
    if function_problems(db, root).has_error() {
        return Err(problems);
    }
    for &entry in entries(db, root) {
        problems.add(stage_problems(db, entry));
    }
    match link(db, root) {
        Ok(_) => {
            let signature = root_signature(db, root).iter();
            problems.add(signature.map(|it| it.diagnostics.clone()).collect::<Problems>());
        }
        Err(errors) => problems.add(errors),
    }
    problems.stop_on_error().map(|()| problems)
}

#[salsa::tracked]
fn function_problems(db: &dyn Db, root: Root) -> Problems {
    root.chunks(db).iter().map(|&chunk| &summarize_chunk(db, chunk).problems).collect()
}

#[salsa::tracked]
pub(crate) fn filter_metadata(db: &dyn Db, _: Root) -> Filtered {
    filter::filter(|name| named_metadata(db, name).cloned())
}

#[salsa::tracked]
pub(crate) fn subobjects(db: &dyn Db, _: Root) -> Fallible<Vec<dxil_spec::Subobject>> {
    Ok(dxil_lower::subobjects::read(named_metadata(db, rays::SUBOBJECTS))?)
}

#[salsa::tracked]
fn entry_point(db: &dyn Db, entry: Item) -> Fallible<EntryPoint> {
    let function = lowered(db, entry).expect("an entry is emitted");
    let patch_constants = patch_constant_function(db, entry).and_then(|item| lowered(db, item));
    let described = match built_entry(db, entry) {
        Some(built) => Entry::clone(built),
        None => {
            let signatures = named_metadata(db, interface::entry::SIGNATURES);
            interface::entry::read(signature(db, entry)?, signatures).map_err(|message| {
                dxil_ir::Diagnostic::error(Place::Symbol(function.summary.name.clone()), message)
            })?
        }
    };
    Ok(EntryPoint::new(
        described,
        function,
        patch_constants.map(|it| &**it),
        |name| summary(db, definition(db, name)?).as_ref(),
        Surroundings::new(db).config(),
    )?)
}

/// `None` for an unknown stage, which [`entry_point`] reports.
#[salsa::tracked(returns(copy))]
fn entry_stage(db: &dyn Db, entry: Item) -> Option<Stage> {
    let built = built_entry(db, entry).as_ref().map(|it| it.properties.stage());
    built.or_else(|| interface::entry::stage(signature(db, entry).ok()?))
}

/// Keeps an edit to an entry's body from [`stage_validity`].
#[salsa::tracked]
fn patch_constants_name(db: &dyn Db, entry: Item) -> Option<Name> {
    patch_constant_function(db, entry).map(|it| it.label(db).name.clone())
}

/// The ops that an entry reaches and may not use.
#[salsa::tracked(returns(deref))]
fn stage_validity(db: &dyn Db, entry: Item) -> Vec<Violation> {
    let Some(stage) = entry_stage(db, entry) else { return Vec::new() };
    let model = Surroundings::new(db).config().target.model;
    let patch_constants =
        (stage == Stage::Hull).then(|| patch_constants_name(db, entry).clone()).flatten();
    let root = validity::Root { name: entry.label(db).name.clone(), patch_constants, stage, model };
    validity::check(&root, |name| Some(&summary(db, definition(db, name)?).as_ref()?.uses))
}

fn stage_problems(db: &dyn Db, entry: Item) -> Problems {
    let explain = |violation: &Violation| {
        let function = lowered(db, definition(db, &violation.function)?)?;
        Some(explain_violation(db, violation, function))
    };
    stage_validity(db, entry).iter().filter_map(explain).collect()
}

#[salsa::tracked]
fn usage(db: &dyn Db, root: Root) -> Usage {
    root.chunks(db).iter().map(|&chunk| &summarize_chunk(db, chunk).usage).collect()
}

#[salsa::tracked]
pub(crate) fn resources(db: &dyn Db, root: Root) -> Fallible<Resources> {
    let table = resource_table(db, root).as_ref()?.as_deref();
    Ok(Resources::new(usage(db, root), table, Surroundings::new(db).config())?)
}

#[salsa::tracked]
pub(crate) fn resource_table(db: &dyn Db, _: Root) -> Fallible<Option<Arc<ResourceTable>>> {
    use interface::resources::{METADATA, read};
    let item = db.item(dxil_ir::text::Namespace::Metadata, METADATA);
    if let Some(Content::Resources(table)) = item.map(|it| it.content(db)) {
        return Ok(Some(table.clone()));
    }
    named_metadata(db, METADATA).map(|it| read(it).map(Arc::new)).transpose().map_err(|index| {
        let place = Place::Metadata { name: METADATA.into(), path: vec![index] };
        dxil_ir::Diagnostic::error(place, "this describes no resource").into()
    })
}

#[salsa::tracked]
fn link(db: &dyn Db, root: Root) -> Fallible<Program> {
    let mut problems = Problems::default();
    let points = entries(db, root).iter().map(|&entry| entry_point(db, entry).clone());
    let points = points.filter_map(|point| point.map_err(|it| problems.add(it)).ok()).collect();
    let resources = resources(db, root).clone().map_err(|it| problems.add(it)).unwrap_or_default();
    problems.stop_on_error()?;
    Ok(Program::new(usage(db, root), resources, points, Surroundings::new(db).config())?)
}

/// The program of a module that has been [`checked`].
pub(crate) fn program(db: &dyn Db) -> &Program {
    link(db, db.root()).as_ref().expect("the module was checked first")
}

#[salsa::tracked]
pub(crate) fn read_root_signatures(db: &dyn Db, root: Root) -> RootSignatures {
    let is_function = |name: &Name| {
        let item = db.item(dxil_ir::text::Namespace::Symbol, name);
        item.is_some_and(|item| item.label(db).kind != dxil_ir::text::ItemKind::Global)
    };
    let metadata = named_metadata(db, root_signatures::METADATA);
    RootSignatures::read(metadata, root.settings(db).root_signature_rules, is_function)
}

/// What is wrong with the root signatures of a shader or library, whatever its code does.
pub(crate) fn root_signature_problems(db: &dyn Db) -> Problems {
    let signatures = read_root_signatures(db, db.root());
    signatures.diagnostics.iter().cloned().chain(signatures.orphans()).collect()
}

/// The root signature of a shader, held against its resources. A library has none.
#[salsa::tracked]
pub(crate) fn root_signature(db: &dyn Db, root: Root) -> Option<root_signatures::Checked> {
    let stage = Surroundings::new(db).config().target.stage;
    let entry = entries(db, root).first().filter(|_| stage != Stage::Library)?;
    let resources = resources(db, root).as_ref().ok()?.list();
    read_root_signatures(db, root).check(Some(&entry.label(db).name), stage, resources)
}

/// The one root signature of a module that holds nothing else, and its warnings.
pub(crate) fn lone_root_signature(db: &dyn Db) -> Fallible<(root_signatures::Checked, Problems)> {
    let mut problems = item_problems(db, db.root()).clone();
    problems.stop_on_error()?;
    let signatures = read_root_signatures(db, db.root());
    problems.add(signatures.diagnostics.clone());
    problems.stop_on_error()?;
    let missing = "a `rootsignature` target needs a root signature that belongs to no function";
    let signature = signatures.check(None, Stage::Library, &[]);
    let signature = signature.ok_or_else(|| dxil_ir::Diagnostic::error(Place::Module, missing))?;
    problems.add(signature.diagnostics.clone());
    problems.stop_on_error().map(|()| (signature, problems))
}
