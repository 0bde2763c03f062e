//! Reading, writing and sampling the texels of textures and typed buffers.

use dxil_ir::{BinOp, CastOp, Constant, Dx, Op as IrOp, Type, Value};
use dxil_spec::Op;
use smallvec::smallvec;

use super::Call;
use super::ops::{Ir, Ops};
use crate::builder::{Builder, Lanes, Texel};
use crate::types::{Object, ObjectKind, Scalar};

/// The number of coordinates without the array slice.
pub(super) fn dimensions(kind: ObjectKind) -> usize {
    use ObjectKind::*;
    let is_array = matches!(
        kind,
        Texture1DArray
            | Texture2DArray
            | Texture2DMSArray
            | TextureCubeArray
            | FeedbackTexture2DArray
    );
    kind.coordinates() - usize::from(is_array)
}

/// `lanes`, and `undef` up to `len` of them.
pub(super) fn padded(b: &mut Ir, lanes: &[Value], len: usize, ty: Type) -> Lanes {
    let undef = b.undef(ty);
    lanes.iter().copied().chain(std::iter::repeat(undef)).take(len).collect()
}

/// How an element's numbers lie in the four channels.
impl Texel {
    /// A `bool` takes one integer channel, and 64 bits take two.
    fn channel(self) -> Type {
        if matches!(self.scalar.bits(), 1 | 64) { Type::I32 } else { self.scalar.ir() }
    }

    /// The four channels and the status.
    fn loaded(self) -> Type {
        let channel = self.channel();
        Type::tuple(&[channel, channel, channel, channel, Type::I32])
    }

    fn decode(self, b: &mut Builder, loaded: Value) -> Lanes {
        if self.scalar.bits() != 64 {
            let stored = if self.scalar == Scalar::Bool { Scalar::U32 } else { self.scalar };
            let channels = b.ir.members(loaded, self.lanes);
            return channels.into_iter().map(|it| b.convert(it, stored, self.scalar)).collect();
        }
        let (channels, b) = (b.ir.members(loaded, 2 * self.lanes), &mut b.ir);
        let join = |halves: &[Value]| {
            if self.scalar.is_float() {
                return b.inst(IrOp::Dx(Dx::AsDouble), Type::F64, halves);
            }
            let [low, high] = [0, 1].map(|half| b.cast(CastOp::ZExt, halves[half], Type::I64));
            let high = b.with(BinOp::Shl, high, 32);
            b.binary(BinOp::Or, low, high)
        };
        channels.chunks(2).map(join).collect()
    }

    /// All four channels, as a store must write them. Spare ones repeat the first.
    fn encode(self, b: &mut Ir, lanes: &[Value]) -> Lanes {
        let split = |&lane: &Value| match self.scalar {
            Scalar::F64 => {
                let halves =
                    b.inst(IrOp::Dx(Dx::SplitDouble), Type::tuple(&[Type::I32; 2]), &[lane]);
                b.members(halves, 2)
            }
            Scalar::I64 | Scalar::U64 => {
                let high = b.with(BinOp::LShr, lane, 32);
                [lane, high]
                    .into_iter()
                    .map(|half| b.cast(CastOp::Trunc, half, Type::I32))
                    .collect()
            }
            _ => smallvec![b.cast(CastOp::ZExt, lane, self.channel())],
        };
        let channels: Lanes = lanes.iter().flat_map(split).collect();
        let period = if self.scalar.bits() == 64 { 2 } else { 1 };
        (0..4).map(|index| *channels.get(index).unwrap_or(&channels[index % period])).collect()
    }
}

/// `level` is the mip level or the sample, and 0 by default.
pub(crate) fn load_texel(
    b: &mut Builder,
    object: Object,
    handle: Value,
    coordinates: &[Value],
    level: Option<Value>,
) -> Lanes {
    let texel = Texel::of(b, object.element);
    let loaded = fetch(&mut b.ir, texel, (object, handle), coordinates, level, &[]);
    texel.decode(b, loaded)
}

fn fetch(
    b: &mut Ir,
    texel: Texel,
    (object, handle): (Object, Value),
    coordinates: &[Value],
    level: Option<Value>,
    offsets: &[Value],
) -> Value {
    if object.kind == ObjectKind::Buffer {
        return b.dxil(Op::BufferLoad, texel.loaded(), &[handle, coordinates[0]]);
    }
    let has_levels = !object.is_writable() || object.kind.is_multisampled();
    let level = level.unwrap_or_else(|| if has_levels { b.i32(0) } else { b.undef(Type::I32) });
    let operands = [&[handle, level], &*padded(b, coordinates, 3, Type::I32), offsets].concat();
    b.dxil(Op::TextureLoad, texel.loaded(), &operands)
}

/// `sample` is for a multisampled texture, and 0 by default.
pub(crate) fn store_texel(
    b: &mut Builder,
    object: Object,
    handle: Value,
    coordinates: &[Value],
    sample: Option<Value>,
    lanes: &[Value],
) {
    let (texel, b) = (Texel::of(b, object.element), &mut b.ir);
    let (op, coordinate_count) = match object.kind {
        ObjectKind::Buffer => (Op::BufferStore, 2),
        kind if kind.is_multisampled() => (Op::TextureStoreSample, 3),
        _ => (Op::TextureStore, 3),
    };
    let mut operands = vec![handle];
    operands.extend(padded(b, coordinates, coordinate_count, Type::I32));
    operands.extend(texel.encode(b, lanes));
    operands.push(b.int(Type::I8, 0b1111));
    if op == Op::TextureStoreSample {
        operands.push(sample.unwrap_or_else(|| b.i32(0)));
    }
    b.dxil(op, Type::VOID, &operands);
}

pub(super) fn load(call: &mut Call) -> Lanes {
    let (this, texel) = (call.this(), Texel::of(call.b, call.signature.result));
    let (at, offsets) = (call.arg(0), call.named("offset").unwrap_or_default());
    let (coordinates, level) = at.split_at(this.0.kind.coordinates());
    let level = level.first().copied().or(call.named_scalar("sample"));
    let loaded = fetch(call.ir(), texel, this, coordinates, level, &offsets);
    finish(call, texel, loaded)
}

fn finish(call: &mut Call, texel: Texel, loaded: Value) -> Lanes {
    call.set_named("status", |call| call.ir().extract(loaded, 4));
    texel.decode(call.b, loaded)
}

/// The operands that samples and gathers start with: handles, coordinates and offsets.
fn sampling_operands(call: &mut Call, offset: &str, offset_count: usize) -> Vec<Value> {
    let (object, handle) = call.this();
    let (sampler, at, offsets, b) = (call.arg(0)[0], call.arg(1), call.named(offset), call.ir());
    let default_count = if object.kind.is_cube() { 0 } else { dimensions(object.kind) };
    let offsets = offsets.unwrap_or_else(|| smallvec![b.i32(0); default_count]);
    [
        &[handle, sampler],
        &*padded(b, &at, 4, Type::F32),
        &*padded(b, &offsets, offset_count, Type::I32),
    ]
    .concat()
}

/// The operands that choose a level, in DXIL's order. A clamp that isn't given is left off.
fn level_operands(call: &mut Call) -> Vec<Value> {
    let mut operands = Vec::new();
    for name in ["compare", "bias", "level", "ddx", "ddy", "clamp"] {
        let (Some(lanes), b) = (call.named(name), call.ir()) else { continue };
        match name {
            "bias"
                if let Some(bias) = b.body.as_constant(lanes[0]).and_then(Constant::as_float) =>
            {
                operands.push(b.float(Type::F32, bias.clamp(-16.0, 15.99)));
            }
            "ddx" | "ddy" => operands.extend(padded(b, &lanes, 3, Type::F32)),
            _ => operands.extend(lanes),
        }
    }
    operands
}

pub(super) fn sample(call: &mut Call, op: Op) -> Lanes {
    let texel = Texel::of(call.b, call.signature.result);
    let operands = [sampling_operands(call, "offset", 3), level_operands(call)].concat();
    let loaded = call.ir().dxil(op, texel.loaded(), &operands);
    finish(call, texel, loaded)
}

/// Gathers one channel of four texels or, with none, all their bits.
pub(super) fn gather(call: &mut Call, channel: Option<u32>) -> Lanes {
    let (texel, compare) = (Texel::of(call.b, call.signature.result), call.named_scalar("compare"));
    let op = match (channel, compare) {
        (None, _) => Op::TextureGatherRaw,
        (_, None) => Op::TextureGather,
        (_, Some(_)) => Op::TextureGatherCmp,
    };
    let lane = if op == Op::TextureGatherRaw { texel.scalar.ir() } else { texel.channel() };
    let gather = |call: &mut Call, offset: &str| {
        let mut operands = sampling_operands(call, offset, 2);
        operands.extend(channel.map(|channel| call.ir().i32(channel)).into_iter().chain(compare));
        call.ir().dxil(op, Type::tuple(&[lane, lane, lane, lane, Type::I32]), &operands)
    };
    // With four offsets, each lane comes from a gather of its own.
    let gathers = match call.position("offset4") {
        Some(_) => ["offset", "offset2", "offset3", "offset4"].map(|offset| gather(call, offset)),
        None => [gather(call, "offset"); 4],
    };
    call.set_named("status", |call| call.ir().extract(gathers[3], 4));
    let stored = if texel.scalar == Scalar::Bool { Scalar::U32 } else { texel.scalar };
    let lane = |(index, gathered)| {
        let lane = call.ir().extract(gathered, index);
        call.b.convert(lane, stored, texel.scalar)
    };
    (0..).zip(gathers).map(lane).collect()
}

pub(super) fn level_of_detail(call: &mut Call, is_clamped: bool) -> Lanes {
    let (handle, sampler, at, b) = (call.this().1, call.arg(0)[0], call.arg(1), call.ir());
    let is_clamped = b.int(Type::I1, is_clamped.into());
    let operands = [&[handle, sampler], &*padded(b, &at, 3, Type::F32), &[is_clamped]].concat();
    call.dxil_for_result(Op::CalculateLOD, &operands)
}

pub(super) fn write_feedback(call: &mut Call, op: Op) -> Lanes {
    let (mut operands, at) = (vec![call.this().1, call.arg(0)[0], call.arg(1)[0]], call.arg(2));
    operands.extend(padded(call.ir(), &at, 4, Type::F32));
    operands.extend(level_operands(call));
    call.dxil_for_result(op, &operands)
}

/// Width, height, depth or slices, and the count of levels or samples.
pub(super) fn query_sizes(call: &mut Call) -> Value {
    let ((object, handle), level, b) = (call.this(), call.named_scalar("level"), call.ir());
    let is_texture = object.kind.coordinates() > 0 && object.kind != ObjectKind::Buffer;
    let has_level = is_texture && !object.kind.is_multisampled();
    let level = level.unwrap_or_else(|| if has_level { b.i32(0) } else { b.undef(Type::I32) });
    b.dxil(Op::GetDimensions, Type::tuple(&[Type::I32; 4]), &[handle, level])
}

pub(super) fn sizes(call: &mut Call) -> Lanes {
    let sizes = query_sizes(call);
    for (index, name) in (0..).zip(["width", "height", "depth", "count"]) {
        call.set_named(name, |call| call.ir().extract(sizes, index));
    }
    Lanes::new()
}
