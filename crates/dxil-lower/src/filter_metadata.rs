//! The metadata that may stay in DXIL. Everything else is dropped, with whatever only it reached.

use std::sync::LazyLock;

use dxil_ir::interface::{rays, settings};
use dxil_ir::{Attachment, Body, Diagnostic, Md, MdNode, NamedMetadata, Op, Place, ValueData};
use rustc_hash::FxHashSet;

const IDENT: &str = "llvm.ident";

const REQUIRE: u32 = 3;
const APPEND: u32 = 5;
/// The last behaviour of a module flag that LLVM 3.7 knows.
const APPEND_UNIQUE: u32 = 6;
const WARNING: u32 = 2;

/// The input's named metadata that survives. Lowering adds the `dx.*` nodes afresh.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filtered {
    pub named: Vec<NamedMetadata>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Asks `lookup` only for the names that are kept, so an edit to any other changes nothing.
pub fn filter(mut lookup: impl FnMut(&str) -> Option<NamedMetadata>) -> Filtered {
    let mut filtered = Filtered::default();
    // Some drivers crash on a module that doesn't say who made it.
    let ident = lookup(IDENT).filter(|it| !it.nodes.is_empty()).unwrap_or_else(|| {
        let us = Md::string(concat!("dxil-incr ", env!("CARGO_PKG_VERSION")));
        NamedMetadata { name: IDENT.into(), nodes: vec![MdNode::tuple([us])] }
    });
    filtered.keep(ident, |node| match (node.operand(0), node.len()) {
        (Some(Md::String(_)), 1) => Ok(node.clone()),
        _ => Err("an entry of `!llvm.ident` must hold one string"),
    });
    if let Some(flags) = lookup(settings::FLAGS) {
        let mut keys = FxHashSet::default();
        filtered.keep(flags, |node| module_flag(node, &mut keys));
    }
    if let Some(qualifiers) = lookup(rays::PAYLOADS) {
        filtered.keep(qualifiers, |node| match are_payload_qualifiers(node) {
            true => Ok(node.clone()),
            false => Err("payload qualifiers are a 0, and then each struct with a `{0, mask}` for each field"),
        });
    }
    filtered
}

fn are_payload_qualifiers(node: &MdNode) -> bool {
    let is_mask =
        |field: Md| matches!(field.as_node().and_then(MdNode::numbers).as_deref(), Some([0, _]));
    let is_pair = |pair: &[Md]| match pair {
        [Md::Value(record), Md::Node(fields)] => {
            record.ty.as_struct().is_some_and(|it| it.fields.len() == fields.len())
                && fields.operands().all(is_mask)
        }
        _ => false,
    };
    let operands = Vec::from_iter(node.operands());
    operands
        .split_first()
        .is_some_and(|(tag, pairs)| tag.as_u32() == Some(0) && pairs.chunks(2).all(is_pair))
}

impl Filtered {
    fn keep(
        &mut self,
        NamedMetadata { name, nodes }: NamedMetadata,
        mut convert: impl FnMut(&MdNode) -> Result<MdNode, &'static str>,
    ) {
        let mut kept = Vec::with_capacity(nodes.len());
        for (index, node) in (0..).zip(&nodes) {
            match convert(node) {
                Ok(node) => kept.push(node),
                Err(message) => {
                    let place = Place::Metadata { name: name.clone(), path: vec![index] };
                    self.diagnostics.push(Diagnostic::error(place, message));
                }
            }
        }
        self.named.push(NamedMetadata { name, nodes: kept });
    }
}

/// The flag as LLVM 3.7's verifier accepts it.
fn module_flag(node: &MdNode, keys: &mut FxHashSet<Md>) -> Result<MdNode, &'static str> {
    const MALFORMED: &str = "a module flag must be `!{i32 behaviour, !\"key\", value}`";
    let operands: Vec<Md> = node.operands().collect();
    let [behaviour, key @ Md::String(_), value] = &operands[..] else { return Err(MALFORMED) };
    let behaviour = behaviour.as_u32().filter(|&it| it != 0).ok_or(MALFORMED)?;
    if behaviour == REQUIRE {
        return Err("a module flag that requires another (behaviour 3) is not supported");
    }
    if matches!(behaviour, APPEND | APPEND_UNIQUE) && value.as_node().is_none() {
        return Err("a module flag that appends must have a node as its value");
    }
    if !keys.insert(key.clone()) {
        return Err("module flag identifiers must be unique");
    }
    if !is_plain_data(node) {
        return Err("a module flag in DXIL can hold only numbers, strings and tuples");
    }
    let behaviour = if behaviour > APPEND_UNIQUE { WARNING } else { behaviour };
    Ok(MdNode::tuple([Md::i32(behaviour), key.clone(), value.clone()]))
}

/// Whether `root` reaches neither debug info nor a symbol, both of which may be gone from the output.
fn is_plain_data(root: &MdNode) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![root.clone()];
    while let Some(node) = pending.pop() {
        let mut is_plain = node.specialized().is_none();
        for operand in node.operands() {
            match operand {
                Md::Node(child) if seen.insert(child.clone()) => pending.push(child),
                Md::Value(constant) => constant.for_each_global(&mut |_| is_plain = false),
                _ => {}
            }
        }
        if !is_plain {
            return false;
        }
    }
    true
}

/// Leaves a lowered body only the attachments that DXIL knows, in the form that DXC gives them.
pub fn filter_attachments(body: &mut Body) {
    body.attachments.clear();
    let carriers: Vec<_> = body.insts().filter(|&it| !body[it].attachments.is_empty()).collect();
    for inst in carriers {
        let given = std::mem::take(&mut body[inst].attachments);
        let kept = given.into_iter().filter_map(|it| attachment(it, &body[inst])).collect();
        body[inst].attachments = kept;
    }
}

fn attachment(given: Attachment, inst: &ValueData) -> Option<Attachment> {
    let Attachment { kind, node } = &given;
    let branches = matches!(inst.op, Op::CondBr | Op::Switch);
    let touches_memory = matches!(inst.op, Op::Load { .. } | Op::Store { .. });
    let is_kept = match kind.as_str() {
        "hlsl.controlflow.hint" if branches => return control_flow_hint(node),
        "llvm.loop" if inst.op.is_terminator() => {
            let node = MdNode::self_referring([node.operands().find(is_unroll_hint)?]);
            return Some(Attachment { node, ..given });
        }
        "dx.precise" | "dx.nonuniform" => true,
        "dx.controlflow.hints" => branches,
        "alias.scope" | "noalias" => touches_memory,
        "range" => {
            let has_result_type = |it: Md| it.as_constant().is_some_and(|it| it.ty == inst.ty);
            matches!(inst.op, Op::Load { .. } | Op::Call(_))
                && inst.ty.is_int()
                && node.len() == 2
                && node.operand(0) != node.operand(1)
                && node.operands().all(has_result_type)
        }
        _ => false,
    };
    (is_kept && is_plain_data(node)).then_some(given)
}

/// Clang's `[branch]` is 1 and its `[flatten]` 2, as in DXIL, where `[forcecase]` is 5.
fn control_flow_hint(node: &MdNode) -> Option<Attachment> {
    const KIND: &str = "dx.controlflow.hints";
    const KNOWN: [u32; 3] = [1, 2, 5];
    static HINTS: LazyLock<[Attachment; 3]> = LazyLock::new(|| {
        let node = |hint| MdNode::self_referring([Md::string(KIND), Md::i32(hint)]);
        KNOWN.map(|hint| Attachment { kind: KIND.into(), node: node(hint) })
    });
    let hint = node.number(1)?;
    Some(HINTS[KNOWN.iter().position(|&it| it == hint)?].clone())
}

/// The validator takes one of these in a loop's node, and nothing else.
fn is_unroll_hint(operand: &Md) -> bool {
    let Some(hint) = operand.as_node() else { return false };
    match hint.str(0) {
        Some("llvm.loop.unroll.disable" | "llvm.loop.unroll.full") => hint.len() == 1,
        Some("llvm.loop.unroll.count") => hint.len() == 2 && hint.number(1).is_some(),
        _ => false,
    }
}
