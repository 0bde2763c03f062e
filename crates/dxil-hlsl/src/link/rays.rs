//! What a ray tracing library says beside its code: its subobjects and its payloads' qualifiers.

use dxil_hlsl_syntax::{Code, Diagnostic};
use dxil_ir::interface::rays;
use dxil_ir::{Constant, Md, MdNode};
use dxil_spec::{Stage, SubobjectKind};
use rustc_hash::FxHashMap;

use super::reach::Program;
use super::root_signature::root_signature;
use crate::Loc;
use crate::db::Context;
use crate::options::unmangled;
use crate::types::Type;

/// The nodes of `!dx.subobjects`.
pub(super) fn subobjects(
    cx: Context,
    program: &Program,
    diagnostics: &mut Vec<Diagnostic<Loc>>,
) -> Vec<MdNode> {
    let entries = program.entries.iter().filter(|_| !program.subobjects.is_empty());
    let stages: FxHashMap<_, _> = entries
        .map(|it| (unmangled(&it.description.name), it.description.properties.stage()))
        .collect();
    let describe = |&(subobject, at): &(&dxil_spec::Subobject<&str>, Loc)| {
        diagnostics.extend(
            misplaced_shader(&subobject.kind, &stages)
                .map(|message| Diagnostic::error(at, message)),
        );
        let is_local =
            matches!(subobject.kind, SubobjectKind::RootSignature { is_local: true, .. });
        rays::write_subobject(subobject, |text| {
            let node = root_signature(text, cx.options.root_signature_version, Md::Null, is_local);
            node.map_err(|it| diagnostics.push(Code::ROOT_SIGNATURE.error(it).at(at))).ok()
        })
    };
    program.subobjects.iter().filter_map(describe).collect()
}

/// A hit group may name another library's shaders, but not one of this library's in the wrong place.
fn misplaced_shader(kind: &SubobjectKind<&str>, stages: &FxHashMap<&str, Stage>) -> Option<String> {
    let SubobjectKind::HitGroup { any_hit, closest_hit, intersection, .. } = kind else {
        return None;
    };
    let slots = [
        (any_hit, Stage::AnyHit),
        (closest_hit, Stage::ClosestHit),
        (intersection, Stage::Intersection),
    ];
    slots.into_iter().find_map(|(name, wanted)| {
        let stage = stages.get(name.as_str()).filter(|&&it| it != wanted)?;
        Some(format!(
            "`{name}` is a {stage} shader, and stands in the place of the {wanted} shader"
        ))
    })
}

/// The node of `!dx.dxrPayloadAnnotations`.
pub(super) fn payload_qualifiers(cx: Context, program: &Program) -> Option<MdNode> {
    let (types, mut payloads, mut operands) =
        (&cx.defs.types, program.ray_payloads.clone(), vec![Md::i32(0)]);
    for next in 0.. {
        let Some(&id) = payloads.get(next) else { break };
        for field in &types[id].fields {
            match field.ty {
                Type::Struct(inner)
                    if types[inner].is_ray_payload && !payloads.contains(&inner) =>
                {
                    payloads.push(inner)
                }
                _ => {}
            }
        }
        let masks = types[id]
            .fields
            .iter()
            .map(|it| Md::tuple([0, it.access.unwrap_or_default().0].map(Md::i32)));
        operands.extend([
            Md::Value(Constant::undef(crate::emit::payload_type(cx, id))),
            Md::tuple(masks),
        ]);
    }
    (!payloads.is_empty()).then(|| MdNode::tuple(operands))
}
