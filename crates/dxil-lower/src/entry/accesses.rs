//! The ops that read and write signature elements: their checks, and the masks that they set.

use dxil_ir::{Body, Diagnostic, Place, Value};
use dxil_spec::{
    Entry, Interpolation, Op, SemanticKind, SignatureElement, Signatures, Stage, StageProperties,
    TessellatorDomain,
};

use crate::{Lowered, Role, ops};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum List {
    Inputs,
    Outputs,
    PatchConstants,
}

/// Which component of which element an op touches.
pub(super) struct Access {
    pub(super) list: List,
    pub(super) is_write: bool,
    pub(super) element: usize,
    /// `None` if it is chosen at run time.
    pub(super) row: Option<u32>,
    pub(super) column: u32,
}

impl List {
    pub(super) fn of(self, signatures: &Signatures) -> &[SignatureElement] {
        match self {
            List::Inputs => &signatures.inputs,
            List::Outputs => &signatures.outputs,
            List::PatchConstants => &signatures.patch_constants,
        }
    }

    fn of_mut(self, signatures: &mut Signatures) -> &mut [SignatureElement] {
        match self {
            List::Inputs => &mut signatures.inputs,
            List::Outputs => &mut signatures.outputs,
            List::PatchConstants => &mut signatures.patch_constants,
        }
    }
}

impl Access {
    pub(super) fn of(body: &Body, op: Op, operands: &[Value]) -> Option<Access> {
        let (list, is_write) = match op {
            Op::LoadInput
            | Op::EvalSnapped
            | Op::EvalSampleIndex
            | Op::EvalCentroid
            | Op::AttributeAtVertex => (List::Inputs, false),
            Op::StoreOutput | Op::StoreVertexOutput => (List::Outputs, true),
            Op::LoadOutputControlPoint => (List::Outputs, false),
            Op::LoadPatchConstant => (List::PatchConstants, false),
            Op::StorePatchConstant | Op::StorePrimitiveOutput => (List::PatchConstants, true),
            _ => return None,
        };
        let [element, row, column] = [0, 1, 2].map(|index| body.as_u32(operands[index]));
        Some(Access {
            list,
            is_write,
            element: element.map_or(usize::MAX, |it| it as usize),
            row,
            column: column.unwrap_or(u32::MAX),
        })
    }
}

/// `functions` are the entry, and then its patch constant function.
pub(super) fn record(functions: &[&Lowered], entry: &mut Entry) -> Result<(), Diagnostic> {
    for Lowered { function, summary, .. } in functions {
        let function = &*function.open();
        let body = &function.body;
        for inst in body.insts() {
            let Some((op, operands)) = ops::as_final_op(body, inst) else { continue };
            check_placement(op, summary.role, &entry.properties)
                .and_then(|()| check_constants(body, op, operands, &entry.properties))
                .and_then(|()| {
                    Access::of(body, op, operands)
                        .map_or(Ok(()), |it| mark(&it, op, &mut entry.signatures))
                })
                .map_err(|message| Diagnostic::error(function.place(inst), message))?;
        }
    }
    let uses = |op| functions[0].summary.uses.ops.iter().any(|it| it.op == op);
    let problem = if uses(Op::Coverage) && uses(Op::InnerCoverage) {
        "a pixel shader cannot read both SV_Coverage and SV_InnerCoverage".into()
    } else if let Some(element) = unwritten(entry) {
        format!("Not all elements of output {} were written", element.name)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(Place::Symbol(functions[0].summary.name.clone()), problem))
}

fn unwritten(entry: &Entry) -> Option<&SignatureElement> {
    let Signatures { outputs, patch_constants, .. } = &entry.signatures;
    let is_hull = entry.properties.stage() == Stage::Hull;
    let is_required = |kind| !matches!(kind, SemanticKind::Arbitrary | SemanticKind::Target);
    let mut elements = if is_hull { patch_constants } else { outputs }.iter();
    elements.find(|it| is_required(it.kind) && it.usage_mask != (1 << it.columns) - 1)
}

fn check_placement(op: Op, role: Role, properties: &StageProperties) -> Result<(), String> {
    let wanted = match op {
        Op::StorePatchConstant | Op::LoadOutputControlPoint => Role::PatchConstants,
        Op::StoreOutput | Op::OutputControlPointID => Role::Entry,
        _ => role,
    };
    match wanted {
        _ if wanted == role => Ok(()),
        Role::Entry => Err(format!("a patch constant function cannot use the {op} op")),
        _ => Err(format!(
            "the {op} op belongs in a patch constant function, not in a {} entry",
            properties.stage()
        )),
    }
}

fn check_constants(
    body: &Body,
    op: Op,
    operands: &[Value],
    properties: &StageProperties,
) -> Result<(), String> {
    let number = |index: usize| body.as_u32(operands[index]);
    let vertices = match *properties {
        StageProperties::Geometry { input, .. } => input.vertex_count(),
        StageProperties::Hull { input_control_points, .. }
        | StageProperties::Domain { input_control_points, .. } => input_control_points,
        _ => 0,
    };
    let is_undefined =
        |index: usize| body.as_constant(operands[index]).is_some_and(|it| it.is_undefined());
    let problem = match (op, properties) {
        (Op::LoadInput, _) if !is_undefined(3) && number(3).unwrap_or(0) >= vertices => {
            format!("this reads a vertex beyond the {vertices} that the shader has")
        }
        (
            Op::EmitStream | Op::CutStream | Op::EmitThenCutStream,
            StageProperties::Geometry { stream_mask, .. },
        ) if number(0).is_none_or(|it| it > 3 || stream_mask & 1 << it == 0) => {
            "the geometry shader has no such stream".into()
        }
        (Op::DomainLocation, &StageProperties::Domain { domain, .. })
            if number(0) >= Some(if domain == TessellatorDomain::Quad { 2 } else { 3 }) =>
        {
            format!("a location in the {domain} domain has no such component")
        }
        _ => return Ok(()),
    };
    Err(problem)
}

fn mark(access: &Access, op: Op, signatures: &mut Signatures) -> Result<(), String> {
    let element = access.list.of_mut(signatures).get_mut(access.element);
    let element = element
        .ok_or("this uses a signature element that `!dx.semantic.signatures` does not describe")?;
    let is_interpolated = element.interpolation > Interpolation::Constant;
    let problem = match op {
        _ if access.column >= element.columns.into() => "has no such component",
        _ if access.row >= Some(element.rows()) => "has no such row",
        Op::EvalSnapped | Op::EvalSampleIndex | Op::EvalCentroid
            if !is_interpolated || element.kind == SemanticKind::Position =>
        {
            "cannot be evaluated at another place"
        }
        Op::AttributeAtVertex if element.interpolation != Interpolation::Constant => {
            "must be `nointerpolation` to be read at a vertex"
        }
        Op::LoadOutputControlPoint => return Ok(()),
        _ => {
            element.usage_mask |= 1 << access.column;
            element.dynamic_mask |= u8::from(access.row.is_none()) << access.column;
            return Ok(());
        }
    };
    Err(format!("the semantic {} {problem}", element.name))
}
