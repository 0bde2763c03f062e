//! The nodes in which DXIL has a resource, and an element of a signature.

use dxil_spec::{
    Binding, Contents, ElementType, FeedbackType, Interpolation, Location, Resource, ResourceClass,
    ResourceKind, ResourceType, SamplerMode, SemanticKind, SignatureElement, ValidatorVersion,
};

use super::tags::{Tags, flag, optional, positive, tagged};
use crate::{Constant, Md, MdNode, Type};

/// More than any signature has rows. Nodes may be shared, so a small file could describe billions.
pub const MOST_ROWS: usize = 256;

// The tags of a resource.
const ELEMENT_TYPE: u32 = 0;
const STRIDE: u32 = 1;
const FEEDBACK: u32 = 2;
const ATOMIC_64: u32 = 3;
const REORDER_COHERENT: u32 = 4;

// The tags of an element.
const STREAM: u32 = 0;
const DYNAMIC_MASK: u32 = 2;
const USAGE_MASK: u32 = 3;

pub fn write_resource(resource: &Resource, symbol: Constant) -> Md {
    let Resource { name, id, binding, ty, used_by_atomic64 } = resource;
    let mut fields = vec![Md::i32(*id), Md::Value(symbol), Md::string(name)];
    fields.extend([binding.space, binding.lower, binding.size].map(Md::i32));
    let (stride, feedback, detail) = match ty.contents {
        Contents::Typed { samples, .. } => (None, None, samples.into()),
        Contents::Structured { stride, .. } => (Some(stride), None, 0),
        Contents::Feedback(feedback) => (None, Some(feedback as u32), 0),
        Contents::Constants { size } if ty.class == ResourceClass::Cbv => (None, None, size),
        Contents::Sampler(mode) => (None, None, mode as u32),
        Contents::Opaque | Contents::Constants { .. } => (None, None, 0),
    };
    match ty.class {
        ResourceClass::Srv => fields.extend([ty.kind as u32, detail].map(Md::i32)),
        ResourceClass::Uav => {
            fields.push(Md::i32(ty.kind as u32));
            let traits = [ty.globally_coherent, ty.has_counter, ty.rasterizer_ordered];
            fields.extend(traits.map(|it| Md::Value(Constant::bool(it))));
        }
        ResourceClass::Cbv | ResourceClass::Sampler => fields.push(Md::i32(detail)),
    }
    fields.push(optional(tagged([
        (ELEMENT_TYPE, ty.element_type().map(|it| Md::i32(it as u32))),
        (STRIDE, stride.map(Md::i32)),
        (FEEDBACK, feedback.map(Md::i32)),
        (ATOMIC_64, positive((*used_by_atomic64).into())),
        (REORDER_COHERENT, flag(ty.reorder_coherent)),
    ])));
    Md::tuple(fields)
}

/// With the pointer to its type in HLSL.
pub fn read_resource(class: ResourceClass, id: u32, node: &MdNode) -> Option<(Resource, Constant)> {
    use ResourceKind as K;

    let field = |index| node.number(index);
    let is_uav = class == ResourceClass::Uav;
    let (kind, tags) = match class {
        ResourceClass::Cbv => (K::CBuffer, 7),
        ResourceClass::Sampler => (K::Sampler, 7),
        _ => {
            let kind =
                K::from_number(field(6)?).filter(|it| !matches!(it, K::CBuffer | K::Sampler));
            (kind?, if is_uav { 10 } else { 8 })
        }
    };
    let tags = Tags::new(node.operand(tags));
    let symbol = node.constant(1)?.clone();
    let contents = match kind {
        K::CBuffer => Contents::Constants { size: field(6)? },
        K::TBuffer => Contents::Constants { size: 0 },
        K::Sampler => Contents::Sampler(SamplerMode::from_number(field(6)?)?),
        K::RawBuffer | K::AccelerationStructure => Contents::Opaque,
        K::StructuredBuffer => {
            Contents::Structured { stride: tags.number(STRIDE).unwrap_or(0), align_log2: 0 }
        }
        K::FeedbackTexture2D | K::FeedbackTexture2DArray => {
            Contents::Feedback(FeedbackType::from_number(tags.number(FEEDBACK).unwrap_or(0))?)
        }
        _ => {
            let texel = symbol.ty.children().next().and_then(|it| it.without_arrays().0.member(0));
            Contents::Typed {
                element: ElementType::from_number(tags.number(ELEMENT_TYPE)?)?,
                count: texel.map_or(1, Type::lanes) as u8,
                samples: if is_uav { 0 } else { field(7)? as u8 },
            }
        }
    };
    let is_set = |index| is_uav && field(index) == Some(1);
    let resource = Resource {
        name: node.text(2)?,
        id: field(0).filter(|&it| it == id)?,
        binding: Binding { space: field(3)?, lower: field(4)?, size: field(5)? },
        ty: ResourceType {
            globally_coherent: is_set(7),
            has_counter: is_set(8),
            rasterizer_ordered: is_set(9),
            reorder_coherent: tags.number(REORDER_COHERENT) == Some(1),
            ..ResourceType::new(class, kind, contents)
        },
        used_by_atomic64: tags.number(ATOMIC_64) == Some(1),
    };
    Some((resource, symbol))
}

pub fn write_element(id: u32, element: &SignatureElement, validator: ValidatorVersion) -> Md {
    let byte = |value: u8| Md::Value(Constant::int(Type::I8, value.into()));
    let usage_mask = if validator.at_least(1, 5) { element.usage_mask } else { 0 };
    let tags =
        [(STREAM, element.stream), (DYNAMIC_MASK, element.dynamic_mask), (USAGE_MASK, usage_mask)];
    Md::tuple([
        Md::i32(id),
        Md::string(&element.name),
        byte(element.element as u8),
        byte(element.kind as u8),
        Md::numbers(element.indices.iter().copied()),
        byte(element.interpolation as u8),
        Md::i32(element.rows()),
        byte(element.columns),
        Md::i32(element.location.map_or(u32::MAX, |it| it.row)),
        byte(element.location.map_or(u8::MAX, |it| it.column)),
        optional(tagged(tags.map(|(tag, value)| (tag, positive(value.into()))))),
    ])
}

pub fn read_element(node: &MdNode) -> Option<SignatureElement> {
    let (field, tags) = (|index| node.number(index), Tags::new(node.operand(10)));
    let small = |tag, limit| Some(tags.number(tag).unwrap_or(0)).filter(|&it| it < limit);
    let indices = node.child(4).filter(|it| it.len() <= MOST_ROWS)?;
    Some(SignatureElement {
        name: node.text(1)?,
        element: ElementType::from_number(field(2)?)?,
        kind: SemanticKind::from_number(field(3)?)?,
        indices: indices.numbers()?,
        interpolation: Interpolation::from_number(field(5)?)?,
        columns: field(7).filter(|&it| it <= 4)? as u8,
        location: match (field(8)?, field(9)?) {
            (u32::MAX, _) => None,
            (row @ ..256, column @ ..4) => Some(Location { row, column: column as u8 }),
            _ => return None,
        },
        stream: small(STREAM, 4)? as u8,
        usage_mask: small(USAGE_MASK, 16)? as u8,
        dynamic_mask: small(DYNAMIC_MASK, 16)? as u8,
    })
}
