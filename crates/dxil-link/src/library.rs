//! One library, read from its container, with its own symbols set apart from other libraries'.

use std::sync::Arc;

use dxil_container::read::{Container, DigestState};
use dxil_container::{Part, PartName, Signing, write};
use dxil_ir::interface::settings::{self, ModuleFlag};
use dxil_ir::interface::{constructors, entry, rays, resources as table, root_signature};
use dxil_ir::{self as ir, Dialect, Function, Global, Linkage, MdNode, Name};
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{Entry, StageProperties};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug_info::{self, FunctionDebug, Unit};
use crate::resources::{self, Resource};
use crate::{Result, error, raise, symbols};

/// In `lib_6_x`, the front end's module as text.
const UNLOWERED: PartName = PartName(*b"HLIR");
/// Under `-Zi`, the same with its variables watched, and the bitcode that describes that.
const WATCHED: PartName = PartName(*b"HLWA");
const SKELETON: PartName = PartName(*b"HLDB");
/// The BLAKE3 hash of those three, as the container has no digest.
const CHECKSUM: PartName = PartName(*b"HLSU");

/// The container of `lib_6_x`. Its functions may take resources, so they cannot be DXIL yet.
/// `debug` is the watched module, and the bitcode of [its skeleton](debug_info::of_unlowered).
pub fn write_unlowered(
    module: &dxil_hlsl::Module,
    debug: Option<(&dxil_hlsl::Module, Vec<u8>)>,
) -> Vec<u8> {
    let text = |name, module: &dxil_hlsl::Module| {
        let mut data = ir::print_module(&module.to_ir(), Dialect::Exact).into_bytes();
        data.resize(data.len().next_multiple_of(4), b'\n');
        Part { name, data }
    };
    let mut parts = vec![write::compiler_version(), text(UNLOWERED, module)];
    if let Some((watched, data)) = debug {
        parts.extend([text(WATCHED, watched), Part { name: SKELETON, data }]);
    }
    let data = checksum(parts.iter().map(|it| (it.name, &it.data[..]))).to_vec();
    parts.push(Part { name: CHECKSUM, data });
    dxil_container::assemble(&parts, Signing::Unsigned)
}

fn checksum<'a>(parts: impl Iterator<Item = (PartName, &'a [u8])>) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    for (_, data) in parts.filter(|it| [UNLOWERED, WATCHED, SKELETON].contains(&it.0)) {
        hasher.update(data);
    }
    hasher.finalize().into()
}

#[derive(Default)]
pub struct Library {
    pub version: Option<Vec<u8>>,
    pub functions: Vec<Definition>,
    pub globals: Vec<Arc<Global>>,
    pub constructors: Vec<Name>,
    pub table: ResourceTable,
    pub subobjects: Vec<MdNode>,
    pub payloads: Option<MdNode>,
    pub has_native_16: bool,
    pub has_minimum_16: bool,
}

pub struct Definition {
    pub function: Arc<Function>,
    pub entry: Option<Arc<Entry>>,
    /// A node of `!dx.rootsignatures`, whose first operand doesn't count.
    pub root_signature: Option<MdNode>,
    /// What its code binds.
    pub resources: Vec<Resource>,
    pub debug_info: Option<Arc<FunctionDebug>>,
    /// Why it cannot be linked. That matters only if something reaches it.
    pub problem: Option<ir::Diagnostic>,
}

impl Definition {
    pub fn new(function: Function) -> Definition {
        let (function, resources) = (Arc::new(function), Vec::new());
        Definition {
            function,
            entry: None,
            root_signature: None,
            resources,
            debug_info: None,
            problem: None,
        }
    }

    pub fn patch_constants(&self) -> Option<&str> {
        self.entry.as_ref()?.properties.patch_constant_function()
    }
}

impl Library {
    /// `index` tells its internal symbols from those of the others.
    pub fn read(bytes: &[u8], index: usize, wants_debug_info: bool) -> Result<Library> {
        let container = Container::parse(bytes).map_err(error)?;
        let is_damaged = match container.part(UNLOWERED) {
            Some(_) => {
                container.part(CHECKSUM) != Some(&checksum(container.parts().iter().copied()))
            }
            None => matches!(container.digest_state(), DigestState::Wrong),
        };
        if is_damaged {
            return Err(error("it is damaged: its checksum is wrong"));
        }
        let debug = container.part(WATCHED).zip(container.part(SKELETON));
        let mut library = match (container.part(UNLOWERED), debug.filter(|_| wants_debug_info)) {
            (Some(_), Some((text, skeleton))) => described(unlowered(text)?, skeleton, index)?,
            (Some(text), None) => unlowered(text)?,
            (None, _) => raise::library(&container, wants_debug_info.then_some(index))?,
        };
        library.version = container.part(PartName::COMPILER_VERSION).map(<[u8]>::to_vec);
        let lists = library.globals.extract_if(.., |it| it.name == constructors::GLOBAL);
        library.constructors = lists.flat_map(|it| constructors::read(&it)).collect();
        let globals: FxHashMap<_, _> = library.globals.iter().map(|it| (&it.name, &**it)).collect();
        for it in library.functions.iter_mut().filter(|it| it.problem.is_none()) {
            match resources::bound_by(&it.function.body, &|name| globals.get(name).copied()) {
                Ok(resources) => it.resources = resources,
                Err(problem) => it.problem = Some(problem),
            }
        }
        library.set_apart(index);
        Ok(library)
    }

    fn set_apart(&mut self, index: usize) {
        let functions = self.functions.iter().filter(|it| it.entry.is_none());
        let functions = functions.map(|it| (it.function.name(), it.function.signature.linkage));
        let all = functions.chain(self.globals.iter().map(|it| (&it.name, it.linkage)));
        let own: FxHashSet<_> =
            all.filter(|it| it.1 != Linkage::External).map(|it| it.0.clone()).collect();
        let new = |name: &Name| match own.contains(name) {
            true => format!("{name}.lib{index}").into(),
            false => name.clone(),
        };
        for it in &mut self.functions {
            symbols::rename(Arc::make_mut(&mut it.function), &new);
            if let Some(entry) = &mut it.entry
                && let StageProperties::Hull { patch_constant_function: name, .. } =
                    &mut Arc::make_mut(entry).properties
            {
                *name = new(&name.as_str().into()).to_string();
            }
        }
        for global in self.globals.iter_mut().map(Arc::make_mut) {
            global.name = new(&global.name);
            let initializer = global.initializer.as_ref();
            global.initializer = initializer.map(|it| symbols::map_constant(it, &|ty| ty, &new));
        }
        self.constructors.iter_mut().for_each(|it| *it = new(it));
    }
}

fn described(mut library: Library, bitcode: &[u8], index: usize) -> Result<Library> {
    let module = dxil_bitcode::read_module(bitcode).map_err(error)?;
    let unit = Unit::read(&module, index, bitcode.len());
    for (it, skeleton) in library.functions.iter_mut().zip(&module.functions) {
        let body = &mut Arc::make_mut(&mut it.function).body;
        it.debug_info = debug_info::of_unlowered(body, &skeleton.body, &unit);
    }
    Ok(library)
}

fn unlowered(source: &[u8]) -> Result<Library> {
    let source = str::from_utf8(source).map_err(error)?;
    let damaged = || error("its code is damaged");
    let module = ir::parse_module(source).map_err(|_| damaged())?;
    let flags = module.named_metadata(settings::FLAGS);
    let definition = |function: &Function| {
        ir::verify(function).map_err(|_| damaged())?;
        let mut definition = Definition::new(function.clone());
        if entry::is_entry(&function.signature) {
            let entry = entry::read(&function.signature, module.named_metadata(entry::SIGNATURES));
            definition.entry = Some(Arc::new(entry.map_err(|_| damaged())?));
            entry::strip(&mut Arc::make_mut(&mut definition.function).signature);
            definition.root_signature =
                entry::node_of(&function.signature, module.nodes(root_signature::METADATA))
                    .cloned();
        }
        Ok(definition)
    };
    let table = module.named_metadata(table::METADATA).map(table::read).transpose();
    Ok(Library {
        functions: module.functions.iter().map(definition).collect::<Result<_>>()?,
        globals: module.globals.iter().cloned().map(Arc::new).collect(),
        table: table.map_err(|_| damaged())?.unwrap_or_default(),
        subobjects: module.nodes(rays::SUBOBJECTS).to_vec(),
        payloads: module.nodes(rays::PAYLOADS).first().cloned(),
        has_native_16: ModuleFlag::NativeLowPrecision.is_set(flags),
        has_minimum_16: ModuleFlag::MinimumPrecision.is_set(flags),
        ..Library::default()
    })
}
