//! Root signatures in IR: `!dx.rootsignatures` read, checked and printed.
//!
//! The rules themselves are in [`dxil_spec::root_signature`], where the HLSL front end shares them.

mod metadata;
mod print;

use dxil_ir::{Code, Diagnostic, Name, NamedMetadata, Place};
use dxil_spec::root_signature::{self as spec, Objection, Problem, RootSignature};
use dxil_spec::{Resource, Stage};

pub use dxil_ir::interface::root_signature::METADATA;

/// Whose verdict counts where LLVM and DXC disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// For IR input. What only DXC rejects is a warning, and leaves the container unsigned.
    Llvm,
    /// For HLSL input.
    Dxc,
}

/// A module's root signatures, with every fault that they have by themselves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootSignatures {
    definitions: Vec<Definition>,
    rules: Rules,
    /// The front end asks that shaders be written without their signature.
    is_stripped: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// One entry's root signature, held against the shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checked {
    pub signature: RootSignature,
    /// Those that [`RootSignatures::diagnostics`] doesn't have.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether DXC's validator has no objection.
    pub may_sign: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Definition {
    /// `None` in a module that is a root signature alone.
    function: Option<Name>,
    signature: RootSignature,
    nodes: Nodes,
}

/// Where a definition's pieces stand in the metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Nodes {
    definition: u32,
    /// These are positions in the list of elements.
    flags: Option<u32>,
    parameters: Vec<u32>,
    samplers: Vec<u32>,
}

impl RootSignatures {
    /// Reads [`METADATA`]. `is_function` tells a function from any other global.
    pub fn read(
        metadata: Option<&NamedMetadata>,
        rules: Rules,
        is_function: impl Fn(&Name) -> bool,
    ) -> Self {
        let nodes = metadata.map_or(&[][..], |it| &it.nodes);
        let strip = nodes.first().and_then(metadata::strip_flag);
        let is_stripped = strip == Some(true);
        let mut this = Self { definitions: vec![], rules, is_stripped, diagnostics: vec![] };
        for (index, node) in (0..).zip(nodes).skip(strip.is_some().into()) {
            let read = metadata::definition(node, index, &is_function, &mut this.diagnostics);
            if let Some(definition) = read {
                let problems = definition.signature.check_values();
                this.diagnostics.extend(definition.report(problems, rules));
                this.definitions.push(definition);
            }
        }
        this
    }

    /// The signature of `entry`, a shader of `stage` that still uses `resources`, if it has one.
    /// Pass `None` for the signature that belongs to no function.
    pub fn check(
        &self,
        entry: Option<&Name>,
        stage: Stage,
        resources: &[Resource],
    ) -> Option<Checked> {
        let definition = self.definition(entry).filter(|_| entry.is_none() || !self.is_stripped)?;
        let signature = definition.signature.clone();
        let problems = signature.check_bindings(stage, resources);
        let may_sign =
            !problems.iter().chain(&signature.check_values()).any(|it| it.objection.dxc_rejects());
        let diagnostics = definition.report(problems, self.rules).collect();
        Some(Checked { signature, diagnostics, may_sign })
    }

    /// The errors of signatures that belong to no function, in a module that is a shader or library.
    pub fn orphans(&self) -> impl Iterator<Item = Diagnostic> {
        self.definitions.iter().filter(|it| it.function.is_none()).map(|orphan| {
            let place =
                Place::Metadata { name: METADATA.into(), path: vec![orphan.nodes.definition] };
            Diagnostic::error(place, "Function associated with Root Signature definition is null.")
                .with_code(Code::ROOT_SIGNATURE)
        })
    }

    /// The text of LLVM's `print<dxil-root-signature>`, for `functions` in module order.
    pub fn print<'a>(&self, functions: impl IntoIterator<Item = &'a Name>) -> String {
        let mut text = String::from("Root Signature Definitions\n");
        for function in functions {
            if let Some(Definition { signature, .. }) = self.definition(Some(function)) {
                text += &format!("Definition for '{function}':\n{}", print::Text(signature));
            }
        }
        text
    }

    /// As in LLVM, the first definition for a function counts.
    fn definition(&self, function: Option<&Name>) -> Option<&Definition> {
        self.definitions.iter().find(|it| it.function.as_ref() == function)
    }
}

impl Definition {
    fn report(&self, problems: Vec<Problem>, rules: Rules) -> impl Iterator<Item = Diagnostic> {
        problems.into_iter().filter_map(move |Problem { message, piece, objection }| {
            let place = self.nodes.locate(piece);
            match (objection, rules) {
                (Objection::OnlyLlvmRejects, Rules::Dxc) => None,
                (Objection::OnlyDxcRejects, Rules::Llvm) => {
                    Some(Code::ROOT_SIGNATURE.warning(message).at(place).with_note(
                        None,
                        "LLVM accepts this but DXC's validator does not, so the container is left \
                         unsigned and Direct3D will refuse it",
                    ))
                }
                _ => Some(Code::ROOT_SIGNATURE.error(message).at(place)),
            }
        })
    }
}

impl Nodes {
    fn locate(&self, piece: spec::Piece) -> Place {
        let (element, operand) = match piece {
            spec::Piece::Whole => (None, None),
            spec::Piece::Flags => (self.flags, None),
            spec::Piece::Parameter(index) => (Some(self.parameters[index]), None),
            spec::Piece::Sampler(index) => (Some(self.samplers[index]), None),
            spec::Piece::Range { parameter, range } => {
                (Some(self.parameters[parameter]), Some(metadata::FIRST_RANGE + range as u32))
            }
        };
        let path = [self.definition, metadata::ELEMENTS].into_iter().chain(element).chain(operand);
        Place::Metadata { name: METADATA.into(), path: path.collect() }
    }
}

/// A definition that belongs to no function. What it binds is for Direct3D to check.
pub(crate) fn read_alone(
    node: &dxil_ir::MdNode,
) -> Result<dxil_spec::root_signature::RootSignature, String> {
    let mut diagnostics = Vec::new();
    let definition = metadata::definition(node, 0, &|_: &Name| false, &mut diagnostics);
    match (definition, diagnostics.into_iter().find(Diagnostic::is_error)) {
        (Some(definition), None) => Ok(definition.signature),
        (_, error) => Err(error.map_or("this is no root signature".into(), |it| it.message)),
    }
}
