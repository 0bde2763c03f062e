//! The validator's rules about the operands of DXIL ops.

use dxil_ir::{Body, Code, Constant, Diagnostic, Op as IrOp, Value};
use dxil_spec::{
    Contents, ElementType, Op, ResourceClass, ResourceKind, ResourceType, ShaderModel, op::Ty,
};

use crate::{Config, operands};

type Result = std::result::Result<(), Diagnostic>;

fn require(holds: bool, message: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(message().into()) }
}

/// `resources` has the type of each handle among the operands.
pub(in crate::function) fn operation(
    body: &Body,
    op: Op,
    operands: &[Value],
    resources: &[ResourceType],
    config: &Config,
) -> Result {
    constant_operands(body, op, operands)?;
    let is_unset = |&it: &Value| {
        body.as_constant(it).is_some_and(|it| it.ty.is_aggregate() && it.is_undefined())
    };
    require(!operands.iter().any(is_unset), || {
        format!("the {op} op is given an object that nothing has assigned")
    })?;
    let Some(resource) = resources.first() else { return Ok(()) };
    require(suits(op, resource), || {
        format!("the {op} op cannot use a {} that is a {}", resource.class, resource.kind)
    })?;
    if let (Some(sampler), true) = (resources.last(), resources.len() > 1) {
        require(sampler.class == ResourceClass::Sampler, || {
            format!("the {op} op needs a sampler")
        })?;
    }
    if operands::is_sample(op) {
        sampled_type(op, resource, config)?;
    }
    if operands::has_texel_offsets(op) && !config.at_least(ShaderModel::V6_7) {
        texel_offsets(body, op, operands)?;
    }
    match (op, resource.contents) {
        (Op::CBufferLoadLegacy, Contents::Constants { size }) => {
            let row = body.as_u32(operands[1]).unwrap_or(0);
            require(size == 0 || row < size.div_ceil(16), || {
                format!(
                    "Cbuffer access out of bound: this reads row {row} of a buffer of {size} bytes"
                )
            })
        }
        _ => Ok(()),
    }
}

fn suits(op: Op, resource: &ResourceType) -> bool {
    use ResourceKind as K;
    let (kind, is_uav) = (resource.kind, resource.class == ResourceClass::Uav);
    let is_buffer = kind.is_raw_or_structured() || kind == K::TypedBuffer;
    let is_cube = matches!(kind, K::TextureCube | K::TextureCubeArray);
    let can_filter = kind.is_texture() && !kind.is_multisampled() && !is_uav;
    let is_flat = matches!(kind, K::Texture2D | K::Texture2DArray);
    match op {
        _ if operands::is_sample(op) => {
            can_filter && !(operands::compares(op) && kind == K::Texture3D)
        }
        Op::CalculateLOD => can_filter,
        Op::TextureGather | Op::TextureGatherCmp => can_filter && (is_flat || is_cube),
        Op::TextureGatherRaw => can_filter && is_flat,
        Op::TextureLoad => kind.is_texture() && !is_cube,
        Op::TextureStore => kind.is_texture() && is_uav,
        Op::TextureStoreSample => kind.is_multisampled() && is_uav,
        Op::Texture2DMSGetSamplePosition => kind.is_multisampled(),
        Op::BufferLoad => is_buffer || kind == K::TBuffer,
        Op::BufferStore => is_buffer && is_uav,
        Op::RawBufferLoad | Op::RawBufferVectorLoad => kind.is_raw_or_structured(),
        Op::RawBufferStore | Op::RawBufferVectorStore => kind.is_raw_or_structured() && is_uav,
        Op::BufferUpdateCounter => kind == K::StructuredBuffer && is_uav,
        Op::AtomicBinOp | Op::AtomicCompareExchange => (is_buffer || kind.is_texture()) && is_uav,
        Op::GetDimensions => is_buffer || kind.is_texture() || kind == K::TBuffer,
        Op::CBufferLoadLegacy => kind == K::CBuffer,
        Op::RayQueryTraceRayInline | Op::TraceRay | Op::HitObjectTraceRay => {
            kind == K::AccelerationStructure
        }
        Op::BarrierByMemoryHandle => is_uav,
        _ => kind >= K::FeedbackTexture2D,
    }
}

fn sampled_type(op: Op, texture: &ResourceType, config: &Config) -> Result {
    use ElementType as E;
    let is_integer = matches!(
        texture.contents,
        Contents::Typed { element: E::I16 | E::U16 | E::I32 | E::U32, .. }
    );
    require(!is_integer || (config.at_least(ShaderModel::V6_7) && !operands::compares(op)), || {
        "a texture of integers can be sampled only from Shader Model 6.7, and never with a comparison".into()
    })
}

fn texel_offsets(body: &Body, op: Op, operands: &[Value]) -> Result {
    let offsets = operands::addressing(op).map_or(&[][..], |it| &operands[it.offsets]);
    let is_allowed = |it: &Constant| it.as_signed().is_none_or(|it| (-8..=7).contains(&it));
    require(offsets.iter().all(|&it| body.as_constant(it).is_some_and(is_allowed)), || {
        "before Shader Model 6.7, a texel offset must be a constant from -8 to 7".into()
    })
}

fn constant_operands(body: &Body, op: Op, operands: &[Value]) -> Result {
    let number = |index: usize| body.as_u32(operands[index]);
    let float = |index: usize| body.as_constant(operands[index]).and_then(Constant::as_float);
    let at_most = |index: usize, most: u32, what: &str| {
        require(number(index).is_some_and(|it| it <= most), || {
            format!("the {what} of the {op} op must be a constant from 0 to {most}")
        })
    };
    // Every `i8` is a mask, a column or a mode, and DXIL has no such variables.
    for (index, _) in op.row().params.iter().enumerate().filter(|&(_, &ty)| ty == Ty::I8) {
        at_most(index, 255, "8-bit operand")?;
    }
    if let Op::RawBufferLoad
    | Op::RawBufferStore
    | Op::RawBufferVectorLoad
    | Op::RawBufferVectorStore = op
    {
        at_most(operands.len() - 1, u32::MAX, "alignment")?;
    }
    match op {
        Op::ThreadId | Op::GroupId | Op::ThreadIdInGroup => at_most(0, 2, "component"),
        Op::AtomicBinOp => at_most(1, 8, "operation"),
        Op::TextureGather | Op::TextureGatherCmp => at_most(8, 3, "channel"),
        Op::BarrierByMemoryType => at_most(0, 15, "memory type").and(at_most(1, 15, "semantics")),
        Op::BarrierByMemoryHandle | Op::BarrierByNodeRecordHandle => at_most(1, 15, "semantics"),
        Op::AllocateRayQuery => at_most(0, u32::MAX, "flags"),
        Op::AllocateRayQuery2 => at_most(0, u32::MAX, "flags").and(at_most(1, u32::MAX, "flags")),
        Op::Barrier => {
            require(number(0).is_some_and(|it| (2..16).contains(&it) && it & 6 != 6), || {
                "a barrier's mode must be a constant that names one kind of UAV fence, or groupshared memory".into()
            })
        }
        Op::BufferUpdateCounter => require(matches!(number(1), Some(1 | 255)), || {
            "a counter changes by a constant 1 or -1".into()
        }),
        Op::BufferStore | Op::RawBufferStore | Op::TextureStore | Op::TextureStoreSample => {
            let mask = operands::stored_values(op).and_then(|it| number(it.end));
            let is_raw = crate::handle_type::kind(body.ty(operands[0]))
                .is_ok_and(ResourceKind::is_raw_or_structured);
            require(mask == Some(15) || (is_raw && matches!(mask, Some(1 | 3 | 7))), || {
                "a store's mask must be 15, or for a raw or structured buffer 1, 3 or 7".into()
            })
        }
        Op::SampleBias | Op::SampleCmpBias => {
            let bias = float(if op == Op::SampleBias { 9 } else { 10 }).unwrap_or(0.0);
            require(!(bias < -16.0 || bias as f32 > 15.99), || {
                format!("a sample's bias must be from -16 to 15.99, not {bias}")
            })
        }
        Op::Asin
        | Op::Acos
        | Op::Log
        | Op::DerivCoarseX
        | Op::DerivCoarseY
        | Op::DerivFineX
        | Op::DerivFineY => require(!float(0).is_some_and(f64::is_infinite), || {
            format!("the {} op is indefinite for a constant infinity", op.llvm_name())
        }),
        Op::CheckAccessFullyMapped => {
            let status = &body[operands[0]];
            let last = |&it: &Value| body.ty(it).member_count().map(|count| count as u32 - 1);
            let is_direct = status.args.first().and_then(last).map(IrOp::ExtractValue)
                == Some(status.op)
                && matches!(body[status.args[0]].op, IrOp::Call(_));
            require(is_direct, || {
                "a load's status can be read only if it has one possible resource".into()
            })
            .map_err(|it| it.with_code(Code::UNSUPPORTED))
        }
        _ => Ok(()),
    }
}
