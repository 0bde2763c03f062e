//! What a compile gives.

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, ItemSpan};
use dxil_ir::{self as ir, NamedMetadata, interface};
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{Entry, Target};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Loc, Locator};

/// A [digest](dxil_hlsl_syntax::Digest) as bytes, which every format of serde can hold.
pub type Key = [u8; 16];

/// It depends on the unit's tokens and on the options alone.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// `None` if there are errors.
    pub module: Option<Module>,
    pub places: Places,
    /// If the module has debug values.
    pub source: Option<crate::symbols::Source>,
    /// What the queries and the linker say, in the order of the source.
    pub diagnostics: Vec<Diagnostic<Loc>>,
    /// What entering the unit's names says. The unit's own messages are not repeated.
    pub name_diagnostics: Vec<Diagnostic<ItemSpan>>,
    pub locator: Locator,
    pub dependencies: Dependencies,
}

/// All that a compile read of its unit. It is small, and holds in later runs of the same build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependencies {
    /// Equal for units that have equal modules, and equal [`Loc`]s for them.
    pub module_key: Key,
    /// What the queries and the linker said.
    pub(crate) warnings: Vec<Diagnostic<Loc>>,
    /// Those that were checked or parsed, each after the one that leads to it.
    pub bodies: Vec<Loc>,
    /// Whether a register depends on how many constant buffers come before it, used or not.
    pub(crate) counts_buffers: bool,
    /// Of the options, the keys of the bodies and of the roots, and the order of what those cover.
    pub(crate) digest: Key,
}

/// Its functions and globals are shared with the other modules that have them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub target: Target,
    pub globals: Vec<Arc<ir::Global>>,
    /// The definitions, each with what makes it an entry, if it is one.
    pub functions: Vec<(Arc<ir::Function>, Option<Arc<Entry>>)>,
    /// What a library leaves to the linker.
    pub declarations: Vec<ir::Signature>,
    pub resources: Option<Arc<ResourceTable>>,
    /// Root signatures and settings.
    pub metadata: Vec<NamedMetadata>,
}

/// Where in the source the parts of a module come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    /// By ordinal, of which the first is the function's name.
    pub(crate) functions: FxHashMap<ir::Name, Arc<[Loc]>>,
    pub(crate) root_signatures: Vec<Loc>,
}

impl Module {
    pub const DATA_LAYOUT: &str = crate::builder::DATA_LAYOUT;

    /// The module as IR text has it, where attributes and metadata say all that is typed here.
    pub fn to_ir(&self) -> ir::Module {
        let mut signatures = Vec::new();
        let functions = self.functions.iter().map(|(function, entry)| {
            let mut function = ir::Function::clone(function);
            let node =
                entry.as_ref().and_then(|it| interface::entry::write(it, &mut function.signature));
            signatures.extend(node);
            function
        });
        let functions = functions.collect();
        let signatures = (!signatures.is_empty()).then(|| NamedMetadata {
            name: interface::entry::SIGNATURES.into(),
            nodes: signatures,
        });
        let resources = self.resources.as_deref().map(interface::resources::write);
        ir::Module {
            source_filename: None,
            data_layout: Some(Self::DATA_LAYOUT.into()),
            triple: Some(self.target.triple().into()),
            globals: self.globals.iter().map(|it| ir::Global::clone(it)).collect(),
            declarations: self.declarations.clone(),
            functions,
            named_metadata: signatures
                .into_iter()
                .chain(resources)
                .chain(self.metadata.clone())
                .collect(),
        }
    }
}

impl Places {
    /// The source of what a diagnostic of the back end points at.
    pub fn find(&self, place: &ir::Place) -> Option<Loc> {
        match place {
            ir::Place::Module => None,
            ir::Place::Symbol(name) => self.functions.get(name)?.first(),
            ir::Place::Instruction { function, ordinal } => {
                self.functions.get(function)?.get(*ordinal as usize)
            }
            ir::Place::Metadata { name, path } => {
                let index = path.first().filter(|_| name == interface::root_signature::METADATA)?;
                self.root_signatures.get(*index as usize)
            }
        }
        .copied()
    }
}
