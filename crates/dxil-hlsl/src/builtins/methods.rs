//! The table of the methods of buffers and textures. [`pattern`](super::pattern) explains the
//! notation. Emitters find arguments by their names.

use dxil_ir::AtomicOp;
use dxil_spec::Op;

use super::How::Whole;
use super::pattern::Class::*;
use super::{Request, Row, Signature, atomic, buffer, texture};
use crate::types::{Object, ObjectKind as Kind};

macro_rules! table {
    ($($name:ident $on:ident $(::<$n:literal>)? $class:ident $pattern:tt $emit:expr;)*) => {
        &[$(Row { name: stringify!($name), on: Some($on $(::<$n>)?), pattern: $pattern, class: $class, how: Whole($emit) },)*]
    };
}

const GATHER: &str = "texel<4>(sampler sampler, float<at> at; int<2> offset, out uint status)";
const GATHER_4: &str = "texel<4>(sampler sampler, float<at> at, int<2> offset, int<2> offset2, \
    int<2> offset3, int<2> offset4; out uint status)";
const GATHER_CMP: &str =
    "texel<4>(comparison sampler, float<at> at, float compare; int<2> offset, out uint status)";
const GATHER_CMP_4: &str = "texel<4>(comparison sampler, float<at> at, float compare, \
    int<2> offset, int<2> offset2, int<2> offset3, int<2> offset4; out uint status)";
const ATOMIC: &str = "void(uint address, uint value; out uint original)";
const ATOMIC_64: &str = "void(uint address, uint64_t value; out uint64_t original)";

pub(super) const ROWS: &[Row] = table! {
    Load mipmapped_texels Plain "E(int<load> at; int<dims> offset, out uint status)" texture::load;
    Load single_level_texels Plain "E(int<at> at; out uint status)" texture::load;
    Load read_only_samples Plain "E(int<at> at, int sample; int<2> offset, out uint status)" texture::load;
    Load writable_samples Plain "E(int<at> at, int sample; out uint status)" texture::load;
    Load indexed_records Plain "E(int index; out uint status)" buffer::load;
    Load bytes Plain "A(uint address; out uint status)" buffer::load;
    Load2 bytes Plain "uint<2>(uint address; out uint status)" buffer::load;
    Load3 bytes Plain "uint<3>(uint address; out uint status)" buffer::load;
    Load4 bytes Plain "uint<4>(uint address; out uint status)" buffer::load;
    Store writable_bytes Plain "void(uint address, A value)" buffer::store;
    Store2 writable_bytes Plain "void(uint address, uint<2> value)" buffer::store;
    Store3 writable_bytes Plain "void(uint address, uint<3> value)" buffer::store;
    Store4 writable_bytes Plain "void(uint address, uint<4> value)" buffer::store;
    Append appendable Plain "void(E value)" buffer::append;
    Consume consumable Plain "E()" buffer::consume;
    IncrementCounter counted Plain "uint()" |c| buffer::update_counter(c, 1);
    DecrementCounter counted Plain "uint()" |c| buffer::update_counter(c, -1);

    GetDimensions records Plain "void(out uint count, out uint stride)" buffer::dimensions;
    GetDimensions sized::<1> Plain "void(out uint width)" texture::sizes;
    GetDimensions sized::<2> Plain "void(out uint width, out uint height)" texture::sizes;
    GetDimensions sized::<3> Plain "void(out uint width, out uint height, out uint depth)" texture::sizes;
    GetDimensions sized_levels::<1> Plain "void(uint level, out uint width, out uint count)" texture::sizes;
    GetDimensions sized_levels::<2> Plain "void(uint level, out uint width, out uint height, out uint count)" texture::sizes;
    GetDimensions sized_levels::<3> Plain "void(uint level, out uint width, out uint height, out uint depth, out uint count)" texture::sizes;
    GetDimensions sized_samples::<2> Plain "void(out uint width, out uint height, out uint count)" texture::sizes;
    GetDimensions sized_samples::<3> Plain "void(out uint width, out uint height, out uint depth, out uint count)" texture::sizes;
    GetSamplePosition multisampled Plain "float<2>(int sample)" |c| c.forward(Op::Texture2DMSGetSamplePosition);

    CalculateLevelOfDetail mipmapped Plain "float(any_sampler sampler, float<dims> at)" |c| texture::level_of_detail(c, true);
    CalculateLevelOfDetailUnclamped mipmapped Plain "float(any_sampler sampler, float<dims> at)" |c| texture::level_of_detail(c, false);
    Sample mipmapped Plain "E(sampler sampler, float<at> at; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::Sample);
    SampleBias mipmapped Plain "E(sampler sampler, float<at> at, float bias; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::SampleBias);
    SampleGrad mipmapped Plain "E(sampler sampler, float<at> at, float<dims> ddx, float<dims> ddy; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::SampleGrad);
    SampleLevel mipmapped Plain "E(sampler sampler, float<at> at, float level; int<dims> offset, out uint status)" |c| texture::sample(c, Op::SampleLevel);
    SampleCmp comparable Plain "float(comparison sampler, float<at> at, float compare; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::SampleCmp);
    SampleCmpBias comparable Plain "float(comparison sampler, float<at> at, float compare, float bias; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::SampleCmpBias);
    SampleCmpGrad comparable Plain "float(comparison sampler, float<at> at, float compare, float<dims> ddx, float<dims> ddy; int<dims> offset, float clamp, out uint status)" |c| texture::sample(c, Op::SampleCmpGrad);
    SampleCmpLevel comparable Plain "float(comparison sampler, float<at> at, float compare, float level; int<dims> offset, out uint status)" |c| texture::sample(c, Op::SampleCmpLevel);
    SampleCmpLevelZero comparable Plain "float(comparison sampler, float<at> at, float compare; int<dims> offset, out uint status)" |c| texture::sample(c, Op::SampleCmpLevelZero);

    Gather gatherable Plain GATHER |c| texture::gather(c, Some(0));
    GatherRaw flat Plain GATHER |c| texture::gather(c, None);
    GatherRed gatherable Plain GATHER |c| texture::gather(c, Some(0));
    GatherRed flat Plain GATHER_4 |c| texture::gather(c, Some(0));
    GatherGreen gatherable Plain GATHER |c| texture::gather(c, Some(1));
    GatherGreen flat Plain GATHER_4 |c| texture::gather(c, Some(1));
    GatherBlue gatherable Plain GATHER |c| texture::gather(c, Some(2));
    GatherBlue flat Plain GATHER_4 |c| texture::gather(c, Some(2));
    GatherAlpha gatherable Plain GATHER |c| texture::gather(c, Some(3));
    GatherAlpha flat Plain GATHER_4 |c| texture::gather(c, Some(3));
    GatherCmp gatherable Plain GATHER_CMP |c| texture::gather(c, Some(0));
    GatherCmpRed gatherable Plain GATHER_CMP |c| texture::gather(c, Some(0));
    GatherCmpRed flat Plain GATHER_CMP_4 |c| texture::gather(c, Some(0));
    GatherCmpGreen gatherable Plain GATHER_CMP |c| texture::gather(c, Some(1));
    GatherCmpGreen flat Plain GATHER_CMP_4 |c| texture::gather(c, Some(1));
    GatherCmpBlue gatherable Plain GATHER_CMP |c| texture::gather(c, Some(2));
    GatherCmpBlue flat Plain GATHER_CMP_4 |c| texture::gather(c, Some(2));
    GatherCmpAlpha gatherable Plain GATHER_CMP |c| texture::gather(c, Some(3));
    GatherCmpAlpha flat Plain GATHER_CMP_4 |c| texture::gather(c, Some(3));

    WriteSamplerFeedback feedback Plain "void(sampled texture, sampler sampler, float<at> at; float clamp)" |c| texture::write_feedback(c, Op::WriteSamplerFeedback);
    WriteSamplerFeedbackBias feedback Plain "void(sampled texture, sampler sampler, float<at> at, float bias; float clamp)" |c| texture::write_feedback(c, Op::WriteSamplerFeedbackBias);
    WriteSamplerFeedbackGrad feedback Plain "void(sampled texture, sampler sampler, float<at> at, float<2> ddx, float<2> ddy; float clamp)" |c| texture::write_feedback(c, Op::WriteSamplerFeedbackGrad);
    WriteSamplerFeedbackLevel feedback Plain "void(sampled texture, sampler sampler, float<at> at, float level)" |c| texture::write_feedback(c, Op::WriteSamplerFeedbackLevel);

    InterlockedAdd writable_bytes Plain ATOMIC |c| atomic::modify(c, AtomicOp::Add);
    InterlockedAnd writable_bytes Plain ATOMIC |c| atomic::modify(c, AtomicOp::And);
    InterlockedOr writable_bytes Plain ATOMIC |c| atomic::modify(c, AtomicOp::Or);
    InterlockedXor writable_bytes Plain ATOMIC |c| atomic::modify(c, AtomicOp::Xor);
    InterlockedMax writable_bytes Int32 "void(uint address, T value; out uint original)" |c| atomic::modify(c, AtomicOp::Max);
    InterlockedMin writable_bytes Int32 "void(uint address, T value; out uint original)" |c| atomic::modify(c, AtomicOp::Min);
    InterlockedExchange writable_bytes Plain "void(uint address, uint value, out uint original)" atomic::exchange;
    InterlockedCompareExchange writable_bytes Plain "void(uint address, uint compare, uint value, out uint original)" atomic::exchange;
    InterlockedCompareStore writable_bytes Plain "void(uint address, uint compare, uint value)" atomic::exchange;
    InterlockedAdd64 writable_bytes Plain ATOMIC_64 |c| atomic::modify(c, AtomicOp::Add);
    InterlockedAnd64 writable_bytes Plain ATOMIC_64 |c| atomic::modify(c, AtomicOp::And);
    InterlockedOr64 writable_bytes Plain ATOMIC_64 |c| atomic::modify(c, AtomicOp::Or);
    InterlockedXor64 writable_bytes Plain ATOMIC_64 |c| atomic::modify(c, AtomicOp::Xor);
    InterlockedMax64 writable_bytes Int64 "void(uint address, T value; out uint64_t original)" |c| atomic::modify(c, AtomicOp::Max);
    InterlockedMin64 writable_bytes Int64 "void(uint address, T value; out uint64_t original)" |c| atomic::modify(c, AtomicOp::Min);
    InterlockedExchange64 writable_bytes Plain "void(uint address, uint64_t value, out uint64_t original)" atomic::exchange;
    InterlockedCompareExchange64 writable_bytes Plain "void(uint address, uint64_t compare, uint64_t value, out uint64_t original)" atomic::exchange;
    InterlockedCompareStore64 writable_bytes Plain "void(uint address, uint64_t compare, uint64_t value)" atomic::exchange;
    InterlockedExchangeFloat writable_bytes Plain "void(uint address, float value, out float original)" atomic::exchange;
    InterlockedCompareExchangeFloatBitwise writable_bytes Plain "void(uint address, float compare, float value, out float original)" atomic::exchange;
    InterlockedCompareStoreFloatBitwise writable_bytes Plain "void(uint address, float compare, float value)" atomic::exchange;
};

/// Why a call that fits its row still can't be compiled.
pub(super) fn objection(request: &Request, signature: &Signature) -> Option<String> {
    let Request { types, options, name, object, args, .. } = *request;
    let object = object?;
    if bytes(object) {
        let moved = signature.params.get(1).filter(|_| name.as_str() == "Store");
        let contents = types.contents(moved.map_or(signature.result, |param| param.ty));
        return (contents.object_fields > 0).then(|| format!("`{name}` moves only numbers"));
    }
    let texel = types.leaves(object.element).first()?.as_numeric()?.scalar;
    let has_comparison =
        || types.as_object(args[0]).is_some_and(|it| it.kind == Kind::SamplerComparisonState);
    let element = types.display(object.element);
    match name.as_str() {
        method if method.starts_with("Sample") || method.starts_with("Gather") => {
            match texel.bits() {
                64 if method != "GatherRaw" => {
                    Some(format!("`{name}` can't read a texture of `{element}`"))
                }
                _ if texel.is_float() == (method != "GatherRaw") => None,
                _ if method == "GatherRaw" || method.starts_with("SampleCmp") => {
                    Some(format!("`{name}` can't read a texture of `{element}`"))
                }
                _ if method.starts_with("Sample")
                    && options.shader_model < dxil_spec::ShaderModel::V6_7 =>
                {
                    Some(format!("`{name}` on a texture of `{element}` needs Shader Model 6.7"))
                }
                _ => None,
            }
        }
        method
            if method.starts_with("Calculate")
                && options.shader_model < dxil_spec::ShaderModel::V6_8
                && has_comparison() =>
        {
            Some(format!("`{name}` with a `SamplerComparisonState` needs Shader Model 6.8"))
        }
        _ => None,
    }
}

fn mipmapped(it: Object) -> bool {
    it.kind.is_typed() && !it.is_writable() && it.kind != Kind::Buffer && !multisampled(it)
}

fn mipmapped_texels(it: Object) -> bool {
    mipmapped(it) && !it.kind.is_cube()
}

fn single_level_texels(it: Object) -> bool {
    it.kind.is_typed() && !mipmapped(it) && !multisampled(it)
}

fn multisampled(it: Object) -> bool {
    it.kind.is_multisampled()
}

fn read_only_samples(it: Object) -> bool {
    multisampled(it) && !it.is_writable()
}

fn writable_samples(it: Object) -> bool {
    multisampled(it) && it.is_writable()
}

fn comparable(it: Object) -> bool {
    mipmapped(it) && it.kind != Kind::Texture3D
}

fn flat(it: Object) -> bool {
    mipmapped(it) && matches!(it.kind, Kind::Texture2D | Kind::Texture2DArray)
}

fn gatherable(it: Object) -> bool {
    flat(it) || it.kind.is_cube()
}

fn feedback(it: Object) -> bool {
    it.kind.is_feedback()
}

fn bytes(it: Object) -> bool {
    it.kind == Kind::ByteAddressBuffer
}

fn writable_bytes(it: Object) -> bool {
    bytes(it) && it.is_writable()
}

fn records(it: Object) -> bool {
    it.kind.is_structured()
}

fn indexed_records(it: Object) -> bool {
    it.kind == Kind::StructuredBuffer
}

fn counted(it: Object) -> bool {
    indexed_records(it) && it.is_writable()
}

fn appendable(it: Object) -> bool {
    it.kind == Kind::AppendStructuredBuffer
}

fn consumable(it: Object) -> bool {
    it.kind == Kind::ConsumeStructuredBuffer
}

/// How many sizes `GetDimensions` gives, besides a count of levels or samples.
fn size_count(it: Object) -> usize {
    it.kind.coordinates() + usize::from(bytes(it)) - usize::from(it.kind.is_cube())
}

fn sized<const N: usize>(it: Object) -> bool {
    size_count(it) == N && !multisampled(it)
}

fn sized_levels<const N: usize>(it: Object) -> bool {
    size_count(it) == N && mipmapped(it)
}

fn sized_samples<const N: usize>(it: Object) -> bool {
    size_count(it) == N && multisampled(it)
}
