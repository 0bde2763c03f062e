//! Reading a library's subobjects: each is `!{name, kind, fields...}`, as in [`SubobjectKind::write`].

use dxil_ir::interface::rays::SUBOBJECTS;
use dxil_ir::{Diagnostic, Md, MdNode, NamedMetadata, Place};
use dxil_spec::root_signature::{RootFlags, RootSignature};
use dxil_spec::{ShaderFlags, Subobject, SubobjectKind, SubobjectReader, ValidatorVersion};

use crate::root_signature;

pub fn read(metadata: Option<&NamedMetadata>) -> Result<Vec<Subobject>, Diagnostic> {
    let read = |(index, node): (u32, &MdNode)| {
        let mut fields = Fields { node, next: 0, problem: None };
        fields.subobject().ok_or_else(|| {
            let place = Place::Metadata { name: SUBOBJECTS.into(), path: vec![index] };
            Diagnostic::error(place, fields.problem.unwrap_or("this describes no subobject".into()))
        })
    };
    (0..).zip(metadata.iter().flat_map(|it| &it.nodes)).map(read).collect()
}

/// The flags that validators 1.5 to 1.7 give every function because of the subobjects.
pub fn flags<'a>(
    validator: ValidatorVersion,
    metadata: impl FnOnce() -> Option<&'a NamedMetadata>,
) -> ShaderFlags {
    const ALLOWS_ADDITIONS: u32 = 4;
    let is_of_tier_1_1 = |it: &Subobject| match it.kind {
        SubobjectKind::PipelineConfig { flags, .. } => flags.is_some(),
        SubobjectKind::StateObjectConfig { flags } => flags & ALLOWS_ADDITIONS != 0,
        _ => false,
    };
    let is_set = validator.at_least(1, 5)
        && !validator.at_least(1, 8)
        && read(metadata()).is_ok_and(|all| all.iter().any(is_of_tier_1_1));
    if is_set { ShaderFlags::RAYTRACING_TIER_1_1 } else { ShaderFlags::empty() }
}

struct Fields<'a> {
    node: &'a MdNode,
    next: usize,
    problem: Option<String>,
}

impl Fields<'_> {
    fn subobject(&mut self) -> Option<Subobject> {
        let (name, kind) = (self.name()?, self.number()?);
        Some(Subobject { name, kind: SubobjectKind::read(kind, self)? })
    }

    fn take(&mut self) -> Option<Md> {
        self.next += 1;
        self.node.operand(self.next - 1)
    }
}

impl SubobjectReader<RootSignature> for Fields<'_> {
    fn number(&mut self) -> Option<u32> {
        self.take()?.as_u32()
    }

    fn name(&mut self) -> Option<String> {
        Some(self.take()?.as_str()?.to_owned())
    }

    fn names(&mut self) -> Option<Vec<String>> {
        self.take()?.as_node()?.operands().map(|it| Some(it.as_str()?.to_owned())).collect()
    }

    fn root_signature(&mut self, is_local: bool) -> Option<RootSignature> {
        let read = root_signature::read_alone(self.take()?.as_node()?);
        let mut signature = read.map_err(|problem| self.problem = Some(problem)).ok()?;
        signature.flags.set(RootFlags::LOCAL_ROOT_SIGNATURE, is_local);
        Some(signature)
    }
}
