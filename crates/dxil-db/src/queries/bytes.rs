//! From a checked program to bitcode, parts and the container.

use std::borrow::Cow;

use dxil_bitcode::{Layout, Needs, Outline, write_module};
use dxil_container::{Part, PartName, write};
use dxil_ir::{Body, Module, Signature};
use dxil_lower::{
    Resources,
    reflection::{self, Counters},
};

use super::{
    functions::summarize_chunk,
    items::named_metadata,
    module::{filter_metadata, program, resource_table, resources, root_signature},
    recall::recall_lowered,
    setup::Surroundings,
};
use crate::database::{Chunk, Db, Root};

/// A chunk's bodies as they are written out. Binding is cheap, so it is not memoized.
fn bound(db: &dyn Db, chunk: Chunk) -> impl Iterator<Item = Cow<'_, Body>> {
    let (config, resources) = (Surroundings::new(db).config(), final_resources(db));
    let functions = recall_lowered(db, chunk).functions.iter();
    functions.map(move |it| dxil_lower::bind_handles(it, &resources.bindings(it, config), config))
}

fn final_resources(db: &dyn Db) -> &Resources {
    resources(db, db.root()).as_ref().expect("the module was checked first")
}

/// The lowered module, for printing.
pub(crate) fn whole_module(db: &dyn Db) -> Module {
    let (config, resources) = (Surroundings::new(db).config(), final_resources(db));
    let lowered =
        db.root().chunks(db).iter().flat_map(|&chunk| &recall_lowered(db, chunk).functions);
    let functions = lowered.map(|it| dxil_lower::bind(it, &resources.bindings(it, config), config));
    Module {
        functions: functions.collect(),
        ..program(db).module(&filter_metadata(db, db.root()).named)
    }
}

#[derive(PartialEq, Eq)]
pub(crate) struct ChunkOutline {
    definitions: Vec<Signature>,
    needs: Needs,
    /// Zeros for a library, whose reflection has none.
    counters: Counters,
}

/// What a chunk adds to the module's tables. Most edits to a body leave it equal.
#[salsa::tracked]
pub(crate) fn outline_chunk(db: &dyn Db, chunk: Chunk) -> ChunkOutline {
    let functions = recall_lowered(db, chunk).functions.iter();
    let definitions = functions.map(|it| it.final_signature()).collect();
    let (is_shader, mut counters) =
        (!Surroundings::new(db).config().target.is_library(), Counters::default());
    let usage = &summarize_chunk(db, chunk).usage;
    let bodies = bound(db, chunk).inspect(|body| {
        if is_shader {
            counters.count(body, usage);
        }
    });
    ChunkOutline { definitions, needs: Needs::of(bodies), counters }
}

#[salsa::tracked]
fn has_names_in_reflection(db: &dyn Db, root: Root) -> bool {
    matches!(resource_table(db, root), Ok(Some(_)))
        && !Surroundings::new(db).config().target.is_library()
}

/// Module-wide numbers appear here first, so a change to them encodes again and lowers nothing.
#[salsa::tracked]
pub(crate) fn layout(db: &dyn Db, root: Root) -> Layout {
    let _span = tracing::info_span!("layout").entered();
    let chunks: Vec<_> = root.chunks(db).iter().map(|&chunk| outline_chunk(db, chunk)).collect();
    let mut module = program(db).module(&filter_metadata(db, root).named);
    if *has_names_in_reflection(db, root) {
        reflection::strip_names(&mut module);
    }
    Layout::new(&Outline {
        triple: module.triple.as_deref().unwrap_or_default(),
        data_layout: module.data_layout.as_deref().unwrap_or_default(),
        globals: &module.globals,
        definitions: &chunks.iter().flat_map(|chunk| &chunk.definitions).collect::<Vec<_>>(),
        needs: &Needs::merge(chunks.iter().map(|chunk| &chunk.needs)),
        named_metadata: &module.named_metadata,
    })
}

#[salsa::tracked(returns(deref))]
pub(crate) fn function_blocks(db: &dyn Db, chunk: Chunk) -> Box<[u8]> {
    db.stop_if_cancelled();
    let _span = tracing::info_span!("function_blocks").entered();
    layout(db, db.root()).encode(bound(db, chunk)).into()
}

pub(crate) fn bitcode(db: &dyn Db) -> &[u8] {
    &part(db, PartName::PROGRAM).expect("every container has a program").data
        [write::PROGRAM_HEADER_SIZE..]
}

#[salsa::interned]
struct PartKey<'db> {
    #[returns(copy)]
    name: PartName,
}

/// `None` for a part that this container doesn't have.
#[salsa::tracked]
fn part_bytes<'db>(db: &'db dyn Db, key: PartKey<'db>) -> Option<Part> {
    let (name, root) = (key.name(db), db.root());
    let _span = tracing::info_span!("part_bytes", %name).entered();
    let shader = || program(db).shader();
    let summaries = || -> Vec<_> {
        root.chunks(db).iter().flat_map(|&it| summarize_chunk(db, it).functions()).collect()
    };
    Some(match name {
        PartName::PROGRAM => {
            let layout = layout(db, root);
            let blocks: Vec<_> =
                root.chunks(db).iter().map(|&it| function_blocks(db, it)).collect();
            write::program(Surroundings::new(db).config().target, &layout.module(&blocks))
        }
        PartName::HASH => {
            let has_debug_info =
                named_metadata(db, "llvm.dbg.cu").is_some_and(|it| !it.nodes.is_empty());
            write::hash(write::ShaderHash::of(bitcode(db), has_debug_info))
        }
        PartName::FEATURES => write::features(program(db).flags()),
        PartName::INPUT_SIGNATURE => write::input_signature(&shader()?),
        PartName::OUTPUT_SIGNATURE => write::output_signature(&shader()?),
        PartName::PATCH_CONSTANT_SIGNATURE => write::patch_constant_signature(&shader()?)?,
        PartName::PIPELINE_STATE => write::pipeline_state(&shader()?),
        PartName::ROOT_SIGNATURE => {
            write::root_signature(&root_signature(db, root).as_ref()?.signature)
        }
        PartName::REFLECTION => {
            let table = resource_table(db, root).as_ref().ok()?.as_ref()?;
            let kept = &filter_metadata(db, root).named;
            let target = Surroundings::new(db).config().target;
            let counters = (!target.is_library()).then(|| {
                let outlines = root.chunks(db).iter().map(|&it| outline_chunk(db, it));
                outlines.fold(Counters::default(), |all, it| all.merge(&it.counters))
            });
            let module = reflection::module(program(db), &summaries(), kept, table, counters);
            write::reflection(target, &write_module(&module))
        }
        PartName::COMPILER_VERSION => write::compiler_version(),
        PartName::RUNTIME_DATA => {
            let subobjects = super::module::subobjects(db, root).as_ref().ok()?;
            program(db).with_library(&summaries(), subobjects, write::runtime_data)
        }
        _ => return None,
    })
}

pub(crate) fn parts(db: &dyn Db) -> impl Iterator<Item = &Part> {
    part_names(db).filter_map(|name| part(db, name))
}

fn part(db: &dyn Db, name: PartName) -> Option<&Part> {
    part_bytes(db, PartKey::new(db, name)).as_ref()
}

fn part_names(db: &dyn Db) -> impl Iterator<Item = PartName> {
    use PartName as P;
    let config = Surroundings::new(db).config();
    let own: &[PartName] = match config.target.is_library() {
        true if config.validator.at_least(1, 8) => &[P::COMPILER_VERSION, P::RUNTIME_DATA],
        true => &[P::RUNTIME_DATA],
        false => &[
            P::INPUT_SIGNATURE,
            P::OUTPUT_SIGNATURE,
            P::PATCH_CONSTANT_SIGNATURE,
            P::ROOT_SIGNATURE,
            P::PIPELINE_STATE,
        ],
    };
    [P::PROGRAM, P::FEATURES, P::HASH, P::REFLECTION].iter().chain(own).copied()
}

/// Joining is one copy, and so is handing out a memo.
pub(crate) fn container(db: &dyn Db) -> Vec<u8> {
    dxil_container::join(&Vec::from_iter(parts(db)), digest(db, db.root()))
}

/// Zeros if the container may not be signed.
#[salsa::tracked(returns(copy))]
fn digest(db: &dyn Db, root: Root) -> [u8; 16] {
    let _span = tracing::info_span!("digest").entered();
    let is_validated = Surroundings::new(db).config().validator.at_least(1, 0);
    if !is_validated || root_signature(db, root).as_ref().is_some_and(|it| !it.may_sign) {
        return [0; 16];
    }
    if !db.has_spare_thread() {
        return dxil_container::digest(&Vec::from_iter(parts(db)));
    }
    let others = part_names(db).filter(|&name| name != PartName::HASH);
    let others: Vec<_> = others.filter_map(|name| part(db, name)).collect();
    let hash = || part(db, PartName::HASH).expect("every container has a hash");
    dxil_container::digest_beside_hash(&others, hash)
}
