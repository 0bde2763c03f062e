//! All of a DXIL module but its functions: globals, flags, metadata, and what its container says.

mod library;
mod metadata;
pub(crate) mod symbols;

use dxil_ir::interface::constructors;
use dxil_ir::{
    Constant, DataLayout, Diagnostic, Global, Module, Name, NamedMetadata, Place, Signature, Type,
    TypeKind,
};
use dxil_spec::{Resource, ResourceClass, Shader, ShaderFlags as F, Stage, Target};

use crate::{Config, EntryPoint, Resources, Usage};

const MAX_GROUP_SHARED_BYTES: u64 = 32 * 1024;
const MAX_MESH_GROUP_SHARED_BYTES: u64 = 28 * 1024;
const GROUP_SHARED_SPACE: u32 = 3;

/// Only a module that has passed every check in this crate's stages has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    config: Config,
    flags: F,
    globals: Vec<Global>,
    /// By symbol.
    imports: Vec<Signature>,
    metadata: Vec<NamedMetadata>,
    resources: Resources,
    entries: Vec<EntryPoint>,
    group_shared_bytes: u32,
}

impl Program {
    /// `usage` is that of all emitted functions.
    pub fn new(
        usage: &Usage,
        resources: Resources,
        mut entries: Vec<EntryPoint>,
        config: &Config,
    ) -> Result<Program, Diagnostic> {
        entries.sort_by(|a, b| a.entry.name.cmp(&b.entry.name));
        check_entries(&entries, config.target)?;
        let group_shared_bytes = check_group_shared(usage, config.target)?;
        let imports: Vec<_> = usage.imports.values().cloned().collect();
        if let Some([one, other]) = imports.array_windows().find(|[a, b]| a.name == b.name) {
            let message =
                format!("`{}` is called both as `{}` and as `{}`", one.name, one.ty, other.ty);
            return Err(Diagnostic::error(Place::Module, message));
        }

        let own = entries.iter().fold(usage.flags, |flags, it| flags | it.flags);
        let mut flags = (config.flags | own | resource_flags(resources.list(), config))
            - F::USES_DERIVATIVES
            - F::REQUIRES_GROUP;
        let mut globals: Vec<_> = usage.globals.values().map(|it| Global::clone(it)).collect();
        if config.target.is_library() {
            flags -= F::EARLY_DEPTH_STENCIL;
            let named = resources.list().iter().zip(&resources.symbols);
            globals.extend(
                named.map(|(it, symbol)| symbols::global(symbol, &it.ty, it.binding.size, config)),
            );
            let addresses = usage.constructors.iter().cloned().map(Constant::procedure);
            globals.extend(constructors::write(addresses, Type::typed_ptr(Type::I8, 0)));
        }
        let metadata = metadata::named(&resources, &entries, flags, config);
        Ok(Program {
            config: *config,
            flags,
            globals,
            imports,
            metadata,
            resources,
            entries,
            group_shared_bytes,
        })
    }

    pub fn flags(&self) -> F {
        self.flags
    }

    pub fn resources(&self) -> &[Resource] {
        self.resources.list()
    }

    pub(crate) fn keyed_resources(&self) -> impl Iterator<Item = (&str, &Resource)> {
        self.resources.keys.iter().map(Name::as_str).zip(self.resources())
    }

    /// The module without its definitions. `kept` is the input's named metadata that survives.
    pub fn module(&self, kept: &[NamedMetadata]) -> Module {
        Module {
            source_filename: None,
            data_layout: Some(
                Target::dxil_data_layout(self.config.has_native_low_precision()).into(),
            ),
            triple: Some(Target::DXIL_TRIPLE.into()),
            globals: self.globals.clone(),
            declarations: self.imports.clone(),
            functions: Vec::new(),
            named_metadata: [kept, &self.metadata].concat(),
        }
    }

    /// `None` for a library, which has [`with_library`](Self::with_library).
    pub fn shader(&self) -> Option<Shader> {
        let point = self.entries.first().filter(|_| !self.config.target.is_library())?;
        Some(Shader {
            model: self.config.target.model,
            validator: self.config.validator,
            flags: self.flags,
            entry: point.entry.clone(),
            resources: self.resources.list().to_vec(),
            group_shared_bytes: self.group_shared_bytes,
            view_id_state: point.view_id_state.clone(),
        })
    }
}

fn check_entries(entries: &[EntryPoint], target: Target) -> Result<(), Diagnostic> {
    let at = |point: &EntryPoint| Place::Symbol(point.entry.name.as_str().into());
    let (place, message) = match entries {
        _ if target.is_library() => return Ok(()),
        [only] if only.entry.properties.stage() == target.stage => return Ok(()),
        [only] => {
            let (name, stage) = (&only.entry.name, only.entry.properties.stage());
            let stage = stage.profile_prefix().unwrap_or(stage.name());
            let wanted = target.stage;
            (
                at(only),
                format!(
                    "Shader stage '{stage}' for entry '{name}' different from specified target profile '{wanted}'"
                ),
            )
        }
        _ => {
            let found = entries.len();
            let message = format!(
                "Non-library shader: One and only one entry expected, and {found} functions have \"hlsl.shader\""
            );
            (entries.get(1).map_or(Place::Module, at), message)
        }
    };
    Err(Diagnostic::error(place, message))
}

/// In bytes, where minimum precision takes four.
pub(crate) fn stored_size(ty: Type, is_native: bool) -> u64 {
    fn widened(ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Array(element, len) => Type::array(widened(element), len),
            TypeKind::Struct(it) => {
                Type::tuple(&Vec::from_iter(it.fields.iter().map(|&it| widened(it))))
            }
            _ if ty.scalar().bits() == Some(16) => ty.with_scalar(Type::I32),
            _ => ty,
        }
    }
    DataLayout::ElementAligned.size(if is_native { ty } else { widened(ty) })
}

fn group_shared_bytes(usage: &Usage) -> u64 {
    let shared = usage.globals.values().filter(|it| it.address_space == GROUP_SHARED_SPACE);
    let is_native = usage.flags.contains(F::NATIVE_LOW_PRECISION);
    shared.map(|it| stored_size(it.ty, is_native)).fold(0, u64::saturating_add)
}

fn check_group_shared(usage: &Usage, target: Target) -> Result<u32, Diagnostic> {
    let most = if target.stage == Stage::Mesh {
        MAX_MESH_GROUP_SHARED_BYTES
    } else {
        MAX_GROUP_SHARED_BYTES
    };
    match group_shared_bytes(usage) {
        total if total <= most => Ok(total as u32),
        total => Err(Diagnostic::error(
            Place::Module,
            format!("Total Thread Group Shared Memory storage is {total}, exceeded {most}"),
        )),
    }
}

fn resource_flags(resources: &[Resource], config: &Config) -> F {
    const FEW_UAVS: u32 = 8;
    let Config { validator, target: Target { stage, .. }, .. } = *config;
    let uavs = || resources.iter().filter(|it| it.ty.class == ResourceClass::Uav);
    let weight = |it: &Resource| if validator.at_least(1, 6) { it.binding.size } else { 1 };
    let is_unusual_stage = match stage {
        Stage::Compute | Stage::Pixel => false,
        Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry => true,
        _ => !validator.at_least(1, 8),
    };
    let mut flags = F::empty();
    flags.set(
        F::RAW_AND_STRUCTURED_BUFFERS,
        resources.iter().any(|it| it.ty.kind.is_raw_or_structured()),
    );
    flags.set(F::ROVS, uavs().any(|it| it.ty.rasterizer_ordered));
    flags.set(F::UAVS_64, uavs().map(weight).fold(0, u32::saturating_add) > FEW_UAVS);
    flags.set(F::UAVS_AT_EVERY_STAGE, is_unusual_stage && uavs().next().is_some());
    flags
}
