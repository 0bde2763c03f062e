//! What Direct3D's reflection says of a shader or a library, as plain types.
//!
//! The answers are DXC's, with its oddities, and the enumerations have Direct3D's numbers.

mod bindings;
mod buffers;
mod shader;

use std::sync::Arc;

use dxil_container::read::{Container, RuntimeData};
use dxil_container::{PartName, pdb};
pub use dxil_spec::Stage;
use rustc_hash::FxHashMap;

pub use self::bindings::{Binding, BindingKind, Dimension, ReturnType};
pub use self::buffers::{BaseType, Buffer, BufferKind, Class, Member, Type, Variable};
pub use self::shader::{Parameter, Shader, Statistics};
pub use crate::Error;
use crate::metadata::Metadata;
use crate::{Result, error};

/// `D3D_SHADER_REQUIRES_EARLY_DEPTH_STENCIL`, whose bit means something else in a container.
const REQUIRES_EARLY_DEPTH_STENCIL: u64 = 1 << 1;

/// The resources of a shader or a library, and its entry or its functions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    pub stage: Stage,
    /// Major and minor.
    pub shader_model: (u32, u32),
    /// The compiler.
    pub creator: Option<String>,
    /// Constant buffers, samplers, SRVs and then UAVs.
    pub bindings: Vec<Binding>,
    /// The resources that have members: constant, texture and structured buffers.
    pub buffers: Vec<Buffer>,
    /// All zeros and empty for a library.
    pub shader: Shader,
    /// Of a library, by name.
    pub functions: Vec<Function>,
}

/// A function or an entry of a library.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// The symbol, which is mangled unless this is a graphics or compute shader.
    pub name: String,
    /// [`Stage::Library`] unless it is an entry.
    pub stage: Stage,
    /// The `D3D_SHADER_REQUIRES_*` bits.
    pub required_features: u64,
    /// Indices into [`Reflection::bindings`].
    pub bindings: Vec<usize>,
    /// Indices into [`Reflection::buffers`].
    pub buffers: Vec<usize>,
}

impl Reflection {
    /// Reads a container, what `-Fre` writes, or a PDB.
    pub fn read(bytes: &[u8]) -> Result<Reflection> {
        let bytes = pdb::unwrap(bytes)?;
        let is_loose = MODULE_PARTS.iter().any(|name| bytes.starts_with(&name.0));
        let container =
            if is_loose { Container::loose_parts(&bytes) } else { Container::parse(&bytes) }?;
        let module = module(&container)?;
        let metadata = Metadata::read(&module)?;

        let (bindings, buffers) = buffers::read(&module, &metadata);
        let mut reflection = Reflection {
            stage: metadata.stage,
            shader_model: metadata.shader_model,
            creator: module.nodes("llvm.ident").first().and_then(|it| it.text(0)),
            bindings,
            buffers,
            shader: Shader::default(),
            functions: Vec::new(),
        };
        if metadata.stage == Stage::Library {
            let data = container.runtime_data()?.unwrap_or_default();
            reflection.functions = reflection.read_functions(data, &metadata)?;
        } else {
            reflection.shader = shader::read(&module, &metadata)?;
        }
        Ok(reflection)
    }

    /// An index into [`Reflection::buffers`]. A structured buffer gives way to a namesake.
    pub fn find_buffer(&self, name: &str) -> Option<usize> {
        let find = |is_structured| {
            let is_of_kind = |it: &Buffer| (it.kind == BufferKind::Structured) == is_structured;
            self.buffers.iter().rposition(|it| it.name == name && is_of_kind(it))
        };
        find(false).or_else(|| find(true))
    }

    fn read_functions(&self, data: RuntimeData, metadata: &Metadata) -> Result<Vec<Function>> {
        const USES_DERIVATIVES: u64 = 1 << 40;
        if data.resources.len() != self.bindings.len() {
            return Err(error("the RDAT part and the program have different resources"));
        }
        let entries: FxHashMap<_, _> =
            metadata.entries.iter().filter_map(|it| Some((it.function.as_deref()?, it))).collect();
        let buffers = self.buffers.iter().enumerate();
        // An array of structured buffers has `[0]` in its name, and so DXC misses it here.
        let buffers: FxHashMap<_, _> = buffers
            .filter(|(_, it)| it.name == self.bindings[it.binding].name)
            .map(|(index, it)| (it.binding, index))
            .collect();

        let functions = data.functions.into_iter().map(|function| {
            let entry = entries.get(function.name.as_str());
            let mut required_features =
                function.features.0 & !(REQUIRES_EARLY_DEPTH_STENCIL | USES_DERIVATIVES);
            required_features |= entry.map_or(0, |it| shader::early_depth_stencil(it.flags()));
            Function {
                stage: entry.and_then(|it| it.stage()).unwrap_or(Stage::Library),
                required_features,
                buffers: function
                    .resources
                    .iter()
                    .filter_map(|it| buffers.get(it).copied())
                    .collect(),
                bindings: function.resources,
                name: function.name,
            }
        });
        let mut functions: Vec<_> = functions.collect();
        functions.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(functions)
    }
}

/// The parts that hold a module, the one that says most of its resources first.
pub const MODULE_PARTS: [PartName; 3] =
    [PartName::REFLECTION, PartName::DEBUG_PROGRAM, PartName::PROGRAM];

/// The module that reflection reads. It has no bodies.
pub fn module(container: &Container<'_>) -> Result<dxil_ir::Module> {
    let program = MODULE_PARTS.iter().find_map(|&name| container.program(name).transpose());
    let program = program.ok_or_else(|| error("the container has no program to reflect"))??;
    Ok(dxil_bitcode::read_module_without_bodies(program.bitcode)?)
}

/// Types share their members, so that a struct that holds another many times stays small.
pub type Members = Arc<[Member]>;
