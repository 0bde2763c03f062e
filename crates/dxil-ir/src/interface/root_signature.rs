//! A root signature as a node of [`METADATA`]. Its reader is among the checks, in `dxil-lower`.

use dxil_spec::root_signature::{
    Parameter, ParameterKind, Range, RootFlags, RootSignature, StaticSampler,
};

use crate::{Constant, Md, MdNode, Type};

pub const METADATA: &str = "dx.rootsignatures";

/// `entry` is the pointer to the entry function, or null.
pub fn write(signature: &RootSignature, entry: Md) -> MdNode {
    let flags = signature.flags - RootFlags::LOCAL_ROOT_SIGNATURE;
    let elements = [element("RootFlags", [Md::i32(flags.bits())])]
        .into_iter()
        .chain(signature.parameters.iter().map(parameter))
        .chain(signature.samplers.iter().map(sampler));
    MdNode::tuple([entry, Md::tuple(elements), Md::i32(signature.version as u32)])
}

fn element(name: &str, operands: impl IntoIterator<Item = Md>) -> Md {
    Md::tuple([Md::string(name)].into_iter().chain(operands))
}

fn parameter(&Parameter { visibility, ref kind }: &Parameter) -> Md {
    match *kind {
        ParameterKind::Constants { register, space, count } => {
            element("RootConstants", [visibility, register, space, count].map(Md::i32))
        }
        ParameterKind::Descriptor { class, register, space, flags } => element(
            &format!("Root{}", class.name()),
            [visibility, register, space, flags.bits()].map(Md::i32),
        ),
        ParameterKind::Table(ref ranges) => element(
            "DescriptorTable",
            [Md::i32(visibility)].into_iter().chain(ranges.iter().map(range)),
        ),
    }
}

fn range(&Range { class, binding, offset, flags }: &Range) -> Md {
    element(
        class.name(),
        [binding.size, binding.lower, binding.space, offset, flags.bits()].map(Md::i32),
    )
}

fn sampler(sampler: &StaticSampler) -> Md {
    const FLOAT_FIELDS: [usize; 3] = [4, 8, 9];
    let field = |(index, word): (usize, u32)| match FLOAT_FIELDS.contains(&index) {
        true => Md::Value(Constant::from_bits(Type::F32, word.into())),
        false => Md::i32(word),
    };
    element("StaticSampler", sampler.to_words().into_iter().enumerate().map(field))
}
