//! One function's DXIL as the back end's input: opaque pointers, typed handles, and ops as intrinsics.

use std::sync::Arc;

use dxil_ir::interface::handle::ExplicitLayout;
use dxil_ir::{
    Attribute, Attributes, Body, Builder, Callee, CastOp, Code, Dx, Flags, Function, IntPredicate,
    Llvm, Op as IrOp, Rewrite, Signature, Type, Value,
};
use dxil_spec::op::{self, Ty};
use dxil_spec::{Op, Overload, ShaderModel};
use rustc_hash::{FxHashMap, FxHashSet};

use super::handles::{self, Bindings};
use super::types::Types;
use crate::{Result, error, symbols};

const KEPT_ATTACHMENTS: [&str; 2] = ["dx.controlflow.hints", "llvm.loop"];

pub fn signature(old: &Signature, types: &Types) -> Signature {
    let is_kept = |it: &&Attribute| {
        matches!(it, Attribute::String(..)) || **it == Attribute::word("noinline")
    };
    let param = |&ty: &Type| {
        ty.pointee()
            .map(|it| Attribute::Typed("elementtype".into(), types.get(it)))
            .into_iter()
            .collect()
    };
    Signature {
        linkage: old.linkage,
        attributes: old.attributes.iter().filter(is_kept).cloned().collect(),
        param_attributes: old.function_type().params.iter().map(param).collect(),
        ..Signature::new(old.name.clone(), types.get(old.ty))
    }
}

/// Stands for a function that could not be raised.
pub fn unreachable(signature: Signature) -> Function {
    let mut function = Function::new(signature);
    let block = function.body.add_block();
    Builder::new(&mut function.body, block).terminate(IrOp::Unreachable, &[], &[]);
    function
}

pub fn function(old: &Function, bindings: &Bindings, types: &Types) -> Result<Function> {
    let mut function =
        Function { signature: signature(&old.signature, types), body: old.body.clone() };
    if holds_object(old.signature.ty, &mut FxHashSet::default()) {
        return Err(passed_resource());
    }
    let body = &mut function.body;
    body.attachments.clear();
    let records: FxHashMap<_, _> =
        body.insts().filter_map(|it| Some((it, record(body, it)?))).collect();
    retype(body, types);
    verify(&function)?;

    let body = &mut function.body;
    body.sort_blocks();
    let mut passing = FxHashSet::default();
    body.try_rewrite(|b, inst| -> Result<Rewrite> {
        let args = b.body[inst].args.to_vec();
        Ok(match (b.body[inst].op, &args[..]) {
            (IrOp::Load { .. }, &[pointer]) => {
                bindings.load(b, pointer).map_or(Rewrite::Keep, Rewrite::Replace)
            }
            (IrOp::Cast(CastOp::Bitcast), &[value]) if b.ty(value) == b.ty(inst) => {
                Rewrite::Replace(value)
            }
            (IrOp::Gep(_), _) if bindings.points_to_resource(b, inst) => {
                passing.insert(inst);
                Rewrite::Keep
            }
            (IrOp::Call(callee), _) if b.body[callee].name.starts_with("dx.op.") => {
                if as_op(b.body, inst).is_some_and(|it| it.0 == Op::CreateHandleFromHeap) {
                    passing.insert(inst);
                    return Ok(Rewrite::Keep);
                }
                let record = records.get(&inst).map(|&it| types.get(it));
                Rewrite::Replace(
                    raise_op(b, inst, record)
                        .ok_or_else(|| error("a call to an op is malformed"))?,
                )
            }
            (op, &[condition]) if op.is_terminator() && is_break(b.body, condition) => {
                b.body[inst].args[0] = b.inst(IrOp::Llvm(Llvm::Break), Type::I1, &[]);
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        })
    })?;
    type_choices(body);
    body.rewrite(|_, inst| if passing.contains(&inst) { Rewrite::Remove } else { Rewrite::Keep });

    let is_raw = |&value: &Value| {
        let mut is_raw =
            passing.contains(&value) || body.ty(value).struct_name() == Some("dx.types.Handle");
        body.as_constant(value)
            .inspect(|it| it.for_each_global(&mut |name| is_raw |= bindings.has(name)));
        is_raw
    };
    if body.insts().any(|inst| body[inst].args.iter().any(is_raw)) {
        return Err(passed_resource());
    }
    verify(&function)?;
    function.body.compact();
    Ok(function)
}

fn passed_resource() -> dxil_ir::Diagnostic {
    Code::UNSUPPORTED.error(
        "DXIL that passes resources around cannot be linked; compile its source with dxil-incr",
    )
}

/// Whether a resource or a node's record is within it, as in DXC's `lib_6_x`.
fn holds_object(ty: Type, seen: &mut FxHashSet<Type>) -> bool {
    let is_object = |name: &str| {
        let class = name.split('<').next().unwrap_or_default();
        name == "dx.types.Handle" || ["NodeInput", "NodeOutput"].iter().any(|it| class.contains(it))
    };
    let is_builtin = |name: &&str| {
        name.contains('<') || name.starts_with("dx.") || name.starts_with("struct.Empty")
    };
    seen.insert(ty)
        && (ty.struct_name().filter(is_builtin).is_some_and(is_object)
            || ty.children().any(|it| holds_object(it, seen)))
}

fn verify(function: &Function) -> Result<()> {
    dxil_ir::verify(function).map_err(|it| error(format!("the code is damaged: {}", it[0].message)))
}

/// Also drops what only LLVM reads.
fn retype(body: &mut Body, types: &Types) {
    body.rewrite(|b, inst| {
        let data = &b.body[inst];
        let is_note =
            |name: &str| name.starts_with("llvm.lifetime.") || name.starts_with("llvm.dbg.");
        let op = match data.op {
            IrOp::Call(callee) if is_note(&b.body[callee].name) && data.ty == Type::VOID => {
                return Rewrite::Remove;
            }
            IrOp::Call(callee) => {
                let Callee { name, ty, .. } = b.body[callee].clone();
                IrOp::Call(b.body.add_callee(&Callee::new(name, types.get(ty), Attributes::NONE)))
            }
            IrOp::Alloca { ty, align } => IrOp::Alloca { ty: types.get(ty), align },
            IrOp::Gep(source) => IrOp::Gep(types.get(source)),
            op => op,
        };
        let data = &mut b.body[inst];
        (data.op, data.ty) = (op, types.get(data.ty));
        let is_needed = |kind: &str| matches!(kind, "dx.precise" | "dx.nonuniform");
        data.attachments.retain(|it| KEPT_ATTACHMENTS.contains(&&*it.kind) || is_needed(&it.kind));
        Rewrite::Keep
    });
    body.params().for_each(|it| body[it].ty = types.get(body[it].ty));
    symbols::map_operands(body, |it| types.constant(it));
}

fn as_op(body: &Body, inst: Value) -> Option<(Op, &[Value])> {
    let IrOp::Call(callee) = body[inst].op else { return None };
    let (&opcode, operands) =
        body[inst].args.split_first().filter(|_| body[callee].name.starts_with("dx.op."))?;
    let op = Op::from_opcode(body.as_u32(opcode)?)?;
    (operands.len() == op.row().params.len()).then_some((op, operands))
}

/// The struct that an op is overloaded on, while pointers still tell.
fn record(body: &Body, inst: Value) -> Option<Type> {
    let (op, operands) = as_op(body, inst)
        .filter(|it| it.0.overloads(ShaderModel::LATEST).contains(Overload::Named))?;
    let operand = op.row().params.iter().position(|&it| it == Ty::T);
    body.ty(operand.map_or(inst, |at| operands[at])).pointee()
}

fn raise_op(b: &mut Builder<'_>, inst: Value, record: Option<Type>) -> Option<Value> {
    let ((op, operands), ty) = (as_op(b.body, inst)?, b.ty(inst));
    let operands = operands.to_vec();
    let pair = |b: &Builder<'_>, value| {
        let word = |at| Some(b.body.as_constant(value)?.member(at)?.as_int()? as u32);
        Some([word(0)?, word(1)?])
    };
    match (op, &operands[..]) {
        (Op::CreateHandleForLib, &[handle]) => return Some(handle),
        (Op::AnnotateHandle, &[handle, properties]) => {
            let Some((Op::CreateHandleFromHeap, &[index, _, flag])) = as_op(b.body, handle) else {
                return Some(handle);
            };
            let (is_non_uniform, words) = (b.body.as_u32(flag)? != 0, pair(b, properties)?);
            return handles::from_heap(b, index, is_non_uniform, words);
        }
        (Op::RawBufferVectorLoad, &[handle, index, offset, _]) => {
            return Some(b.inst(IrOp::Dx(Dx::LoadRaw), ty, &[handle, index, offset]));
        }
        (Op::RawBufferVectorStore, &[handle, index, offset, value, _]) => {
            return Some(b.inst(IrOp::Dx(Dx::StoreRaw), ty, &[handle, index, offset, value]));
        }
        _ => {}
    }
    let mut args = vec![b.i32(op.opcode())];
    for (&operand, param) in operands.iter().zip(op.row().params) {
        match param {
            Ty::NodeInfo | Ty::NodeRecordInfo => args.extend(pair(b, operand)?.map(|it| b.i32(it))),
            _ => args.push(operand),
        }
    }
    args.extend(
        record.map(|fields| b.undef(ExplicitLayout { fields, size: 0, offsets: &[] }.to_type())),
    );
    let flags = match b.body[inst].attachment("dx.precise") {
        Some(_) => Flags::PRECISE,
        None if ty.scalar().is_float() => Flags::FAST,
        None => Flags::empty(),
    };
    let raised = b.inst(IrOp::Dx(intrinsic(op)), ty, &args);
    b.body[raised].flags = flags;
    Some(raised)
}

fn intrinsic(op: Op) -> Dx {
    let has = |flags| op.attributes(ShaderModel::LATEST).intersects(flags);
    match () {
        () if op.stays_single() => Dx::BarrierOp,
        () if has(op::Attributes::WAVE) => Dx::WaveOp,
        () if !has(op::Attributes::READ_NONE | op::Attributes::READ_ONLY) => Dx::WriteOp,
        () if has(op::Attributes::GRADIENT) => Dx::GradientOp,
        () if has(op::Attributes::READ_NONE) => Dx::PureOp,
        () => Dx::ReadOp,
    }
}

/// Whether it is the condition of an edge that is never taken, and keeps code within its loop.
fn is_break(body: &Body, condition: Value) -> bool {
    let (IrOp::ICmp(IntPredicate::Eq), &[load, zero]) =
        (body[condition].op, &body[condition].args[..])
    else {
        return false;
    };
    let (IrOp::Load { .. }, &[pointer]) = (body[load].op, &body[load].args[..]) else {
        return false;
    };
    let mut is_break = false;
    body.as_constant(pointer).inspect(|it| {
        it.for_each_global(&mut |name| is_break |= name.starts_with("dx.break.cond"))
    });
    is_break && body.as_int(zero) == Some(0)
}

/// A choice among handles has their type.
fn type_choices(body: &mut Body) {
    let choices =
        Vec::from_iter(body.insts().filter(|&it| matches!(body[it].op, IrOp::Phi | IrOp::Select)));
    for inst in choices {
        if let Some(ty) = body[inst].args.iter().map(|&it| body.ty(it)).find(|it| it.is_handle()) {
            body[inst].ty = ty;
        }
    }
}

/// Before Shader Model 6.2, raw buffers have the ops of typed ones, which take fewer operands.
pub fn use_old_buffer_ops(function: &mut Arc<Function>) {
    let body = &function.body;
    let older = |inst: Value| {
        matches!(body[inst].op, IrOp::Dx(Dx::PureOp | Dx::ReadOp | Dx::WriteOp)).then_some(())?;
        let op = match Op::from_opcode(body.as_u32(*body[inst].args.first()?)?)? {
            Op::RawBufferLoad => Op::BufferLoad,
            Op::RawBufferStore => Op::BufferStore,
            _ => return None,
        };
        Some((inst, op))
    };
    for (inst, op) in Vec::from_iter(body.insts().filter_map(older)) {
        let body = &mut Arc::make_mut(function).body;
        body[inst].args[0] = body.add_constant(dxil_ir::Constant::i32(op.opcode()));
        body[inst].args.truncate(1 + op.row().params.len());
    }
}
