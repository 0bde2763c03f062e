//! The last step to LLVM 3.7: intrinsics become `dx.op` calls, and pointers get their types.

use std::{collections::BTreeMap, sync::Arc};

use dxil_ir::interface::handle::Opaque;
use dxil_ir::{
    Attachment, Attributes, Body, Builder, Callee, CastOp, ConstExpr, Constant, DataLayout,
    Diagnostic, Dx, Flags, Function, Global, Linkage, Llvm, Md, MdNode, Name, Op as IrOp, Ordering,
    Rewrite, Type, TypeKind, Value,
};
use dxil_spec::Op;
use rustc_hash::FxHashMap;

use super::pointers::Pointees;
use crate::{
    Config, operands,
    ops::{self, Declaration},
};

struct Emitter<'a> {
    config: &'a Config,
    /// The legal forms of the globals that the function may still use.
    available: FxHashMap<Name, Arc<Global>>,

    /// For each op that yields a struct, a bit for each member after the first that is read.
    read_members: FxHashMap<Value, u32>,
}

/// Returns the globals that the function uses.
pub(super) fn run(
    function: &mut Function,
    pointees: &Pointees,
    globals: Vec<Global>,
    config: &Config,
    keeps_watches: bool,
) -> Result<BTreeMap<Name, Arc<Global>>, Diagnostic> {
    let body = &mut function.body;
    for param in body.params() {
        if let (Some(&pointee), Some(space)) =
            (pointees.get(&param), body.ty(param).address_space())
        {
            body[param].ty = Type::typed_ptr(pointee, space);
        }
    }
    for (&pointer, &pointee) in pointees {
        if let (IrOp::Dx(_), Some(space)) = (body[pointer].op, body.ty(pointer).address_space()) {
            body[pointer].ty = Type::typed_ptr(pointee, space);
        }
    }
    type_opaque_values(body);
    let available =
        globals.into_iter().map(|it| (it.name.clone(), Arc::new(final_global(it)))).collect();
    let emitter = Emitter { config, available, read_members: read_members(body) };
    function.try_rewrite(|b, inst| match b.body[inst].op {
        IrOp::Dx(Dx::Watch) => Ok(if keeps_watches { Rewrite::Keep } else { Rewrite::Remove }),
        _ => emitter.instruction(b, inst),
    })?;
    let (body, mut used) = (&function.body, BTreeMap::new());
    let args = body
        .insts()
        .flat_map(|inst| &body[inst].args)
        .take_while(|_| !emitter.available.is_empty());
    for constant in args.filter_map(|&arg| body.as_constant(arg)) {
        constant.for_each_global(&mut |name| {
            used.extend(emitter.available.get(name).map(|it| (name.clone(), it.clone())))
        });
    }
    Ok(used)
}

fn type_opaque_values(body: &mut Body) {
    fn final_type(ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Array(element, len) if element.as_target().is_some() => {
                Type::array(final_type(element), len)
            }
            _ => Opaque::of(ty).map_or(ty, ops::opaque_type),
        }
    }
    if !body.values().any(|(_, data)| Opaque::of(data.ty).is_some()) {
        return;
    }
    for inst in Vec::from_iter(body.insts()) {
        for position in 0..body[inst].args.len() {
            let arg = body[inst].args[position];
            if let (Some(opaque), Some(_)) = (Opaque::of(body.ty(arg)), body.as_constant(arg)) {
                body[inst].args[position] =
                    body.add_constant(Constant::undef(ops::opaque_type(opaque)));
            }
        }
        let data = &mut body[inst];
        data.ty = final_type(data.ty);
        if let IrOp::Alloca { ty, .. } | IrOp::Gep(ty) = &mut data.op {
            *ty = final_type(*ty);
        }
    }
}

fn final_global(global: Global) -> Global {
    let is_shared = global.address_space == super::check::GROUP_SHARED_SPACE;
    let initializer = global
        .initializer
        .map_or(Constant::undef(global.ty), |it| it.without_poison().unwrap_or(it));
    Global {
        address_space: global.address_space,
        linkage: if is_shared { Linkage::External } else { Linkage::Internal },
        is_constant: global.is_constant && !is_shared,
        initializer: (!is_shared).then_some(initializer),
        align: alignment(global.ty),
        ..Global::new(global.name, global.ty)
    }
}

fn alignment(ty: Type) -> u32 {
    DataLayout::ElementAligned.align(ty) as u32
}

fn read_members(body: &Body) -> FxHashMap<Value, u32> {
    let mut read = FxHashMap::default();
    for inst in body.insts() {
        if let IrOp::ExtractValue(member @ 1..4) = body[inst].op {
            *read.entry(body[inst].args[0]).or_default() |= 1 << member;
        }
    }
    read
}

/// The op of an intrinsic whose arguments are exactly its operands.
fn direct_op(op: IrOp) -> Option<Op> {
    Some(match op {
        IrOp::Llvm(it) => match it {
            Llvm::Fabs => Op::FAbs,
            Llvm::Sqrt => Op::Sqrt,
            Llvm::Sin => Op::Sin,
            Llvm::Cos => Op::Cos,
            Llvm::Tan => Op::Tan,
            Llvm::Asin => Op::Asin,
            Llvm::Acos => Op::Acos,
            Llvm::Atan => Op::Atan,
            Llvm::Sinh => Op::Hsin,
            Llvm::Cosh => Op::Hcos,
            Llvm::Tanh => Op::Htan,
            Llvm::Exp2 => Op::Exp,
            Llvm::Log2 => Op::Log,
            Llvm::Floor => Op::RoundNi,
            Llvm::Ceil => Op::RoundPi,
            Llvm::Trunc => Op::RoundZ,
            Llvm::RoundEven => Op::RoundNe,
            Llvm::MinNum => Op::FMin,
            Llvm::MaxNum => Op::FMax,
            Llvm::FMulAdd => Op::FMad,
            Llvm::Fma => Op::Fma,
            Llvm::Ctpop => Op::Countbits,
            Llvm::BitReverse => Op::Bfrev,
            Llvm::SMin => Op::IMin,
            Llvm::SMax => Op::IMax,
            Llvm::UMin => Op::UMin,
            Llvm::UMax => Op::UMax,
            _ => return None,
        },
        IrOp::Dx(it) => match it {
            Dx::ThreadId => Op::ThreadId,
            Dx::GroupId => Op::GroupId,
            Dx::ThreadIdInGroup => Op::ThreadIdInGroup,
            Dx::FlattenedThreadIdInGroup => Op::FlattenedThreadIdInGroup,
            Dx::Saturate => Op::Saturate,
            Dx::Frac => Op::Frc,
            Dx::Rsqrt => Op::Rsqrt,
            Dx::IsInf => Op::IsInf,
            Dx::IsNan => Op::IsNaN,
            Dx::IMad => Op::IMad,
            Dx::UMad => Op::UMad,
            Dx::FirstBitLow => Op::FirstbitLo,
            Dx::FirstBitUHigh => Op::FirstbitHi,
            Dx::FirstBitSHigh => Op::FirstbitSHi,
            Dx::F16ToF32 => Op::LegacyF16ToF32,
            Dx::F32ToF16 => Op::LegacyF32ToF16,
            Dx::Dot2 => Op::Dot2,
            Dx::Dot3 => Op::Dot3,
            Dx::Dot4 => Op::Dot4,
            Dx::Dot4AddI8 => Op::Dot4AddI8Packed,
            Dx::Dot4AddU8 => Op::Dot4AddU8Packed,
            _ => return None,
        },
        _ => return None,
    })
}

impl Emitter<'_> {
    fn instruction(&self, b: &mut Builder<'_>, inst: Value) -> Result<Rewrite, Diagnostic> {
        match ops::as_op(b.body, inst) {
            Some((Op::CreateHandle, _)) if super::as_placeholder(b.body, inst).is_some() => {
                return Ok(Rewrite::Keep);
            }
            // An output that the source never assigns counts as not written.
            Some((
                Op::StoreOutput
                | Op::StorePatchConstant
                | Op::StoreVertexOutput
                | Op::StorePrimitiveOutput,
                &[_, _, _, value, ..],
            )) if b.body.as_constant(value).is_some_and(Constant::is_undefined) => {
                return Ok(Rewrite::Remove);
            }
            _ => {}
        }
        if b.body[inst].args.iter().any(|&arg| b.ty(arg).is_ptr()) {
            self.type_globals(b, inst)?;
        }
        match b.body[inst].op {
            IrOp::Llvm(_) | IrOp::Dx(_) => self.op_call(b, inst)?,
            IrOp::Call(callee) => {
                let (name, data) = (b.body[callee].name.clone(), &b.body[inst]);
                // It would pass for a finished op, whose operands nothing has checked.
                if name.starts_with("dx.op.") {
                    return Err(format!(
                        "Unsupported intrinsic {name} for DXIL lowering: `dx.ext.op.*` calls an op"
                    )
                    .into());
                }
                let params: Vec<_> = data.args.iter().map(|&it| b.ty(it)).collect();
                let callee = Callee::new(name, Type::function(data.ty, &params), Attributes::NONE);
                b.body[inst].op = IrOp::Call(b.body.add_callee(&callee));
            }
            IrOp::Gep(source) => {
                if let Some(constant) = type_gep(b, inst, source) {
                    return Ok(Rewrite::Replace(constant));
                }
            }
            IrOp::Binary(_) | IrOp::ExtractValue(_) => {}
            _ => type_memory_access(b, inst),
        }
        keep_known_flags(b.body, inst);
        Ok(Rewrite::Keep)
    }

    fn type_globals(&self, b: &mut Builder<'_>, inst: Value) -> Result<(), Diagnostic> {
        for position in 0..b.body[inst].args.len() {
            let arg = b.body[inst].args[position];
            let TypeKind::Ptr(_) = b.ty(arg).kind() else { continue };
            if let Some(name) = b.body.as_constant(arg).and_then(Constant::as_global) {
                let global = self.available.get(name);
                let global =
                    global.ok_or_else(|| format!("DXIL cannot use `@{name}` in this way"))?;
                let ty = Type::typed_ptr(global.ty, global.address_space);
                b.body[inst].args[position] = b.constant(Constant::global(ty, global.name.clone()));
            }
        }
        Ok(())
    }

    fn op_call(&self, b: &mut Builder<'_>, inst: Value) -> Result<(), Diagnostic> {
        let has_carrier = ops::carried_struct(b.body, inst).is_some();
        let (op, mut args) = as_op_with_opcode(b, inst)?;
        args.truncate(args.len() - usize::from(has_carrier));
        if let Op::AnnotateNodeHandle | Op::AnnotateNodeRecordHandle = op {
            let words = args.drain(2..).map(|it| b.body.as_u32(it).map(Constant::i32));
            let words = words
                .collect::<Option<_>>()
                .ok_or("a node's handle is annotated with constants")?;
            args.push(b.constant(Constant::aggregate(
                ops::ir_type(op.row().params[1], Type::VOID, false),
                words,
            )));
        }
        operands::normalize(b.body, op, &mut args[1..]);
        if op == Op::RawBufferLoad {
            let read = self.read_members.get(&inst).copied().unwrap_or(1);
            args[4] = b.int(Type::I8, ((2 << read.ilog2()) - 1).into());
        }
        let overload = ops::overload_of(op, b.ty(inst), |index| Some(b.ty(*args.get(index + 1)?)));
        let declaration = Declaration::get(op, overload, self.config);
        let fits = |(&arg, &param): (&Value, &Type)| b.ty(arg) == param || param == ops::handle();
        if declaration.result != b.ty(inst) || !args[1..].iter().zip(declaration.params).all(fits) {
            return Err(format!(
                "Cannot create {} operation: Invalid overload type",
                op.llvm_name()
            )
            .into());
        }
        let can_be_precise = self.config.has_native_low_precision()
            || args.iter().all(|&it| b.ty(it).bits() != Some(16));
        let callee = b.body.add_callee(&declaration.callee);
        let data = &mut b.body[inst];
        (data.op, data.args) = (IrOp::Call(callee), args);
        if data.flags.contains(Flags::PRECISE) && can_be_precise {
            data.attachments
                .push(Attachment { kind: "dx.precise".into(), node: MdNode::tuple([Md::i32(1)]) });
        }
        Ok(())
    }
}

/// The op that an intrinsic is, and the arguments of its call.
fn as_op_with_opcode(
    b: &mut Builder<'_>,
    inst: Value,
) -> Result<(Op, dxil_ir::Operands), Diagnostic> {
    if let Some((op, _)) = ops::as_op(b.body, inst) {
        return Ok((op, std::mem::take(&mut b.body[inst].args)));
    }
    let (intrinsic, mut args) = (b.body[inst].op, std::mem::take(&mut b.body[inst].args));
    let op = match intrinsic {
        IrOp::Llvm(Llvm::IsFpClass) => match args.pop().and_then(|it| b.body.as_u32(it)) {
            Some(0x3) => Some(Op::IsNaN),
            Some(0x204) => Some(Op::IsInf),
            Some(0x1f8) => Some(Op::IsFinite),
            Some(0x108) => Some(Op::IsNormal),
            _ => return Err("Unsupported FPClassTest".into()),
        },
        IrOp::Dx(Dx::GetPointer | Dx::GetBasePointer) => {
            return Err("a pointer into a resource can only be loaded from and stored to".into());
        }
        _ => direct_op(intrinsic),
    };
    let name = intrinsic.intrinsic().map_or("", |it| it.name);
    let op = op.ok_or_else(|| format!("Unsupported intrinsic {name} for DXIL lowering"))?;
    Ok((op, ops::with_opcode(b.i32(op.opcode()), &args)))
}

/// Gives a GEP its type, and returns it as a constant if it is one.
fn type_gep(b: &mut Builder<'_>, inst: Value, source: Type) -> Option<Value> {
    let data = &b.body[inst];
    let step = |ty: Type, &index: &Value| ty.member(b.body.as_u32(index).unwrap_or(0).into());
    let pointee = data.args.iter().skip(2).try_fold(source, step)?;
    let ty = Type::typed_ptr(pointee, data.ty.address_space()?);
    b.body[inst].ty = ty;
    let mut constants = b.body[inst].args.iter().map(|&it| b.body.as_constant(it).cloned());
    let base = constants.next()??;
    let indices = constants.collect::<Option<_>>()?;
    Some(b.constant(Constant::expr(
        ty,
        ConstExpr::Gep { source, flags: Flags::INBOUNDS, base, indices },
    )))
}

fn type_memory_access(b: &mut Builder<'_>, inst: Value) {
    let data = &b.body[inst];
    b.body[inst].op = match data.op {
        IrOp::Alloca { ty, .. } => {
            b.body[inst].ty = Type::typed_ptr(ty, 0);
            IrOp::Alloca { ty, align: alignment(ty) }
        }
        IrOp::Load { .. } => IrOp::Load { align: alignment(data.ty) },
        IrOp::Store { .. } => IrOp::Store { align: alignment(b.ty(data.args[0])) },
        op @ (IrOp::AtomicRmw(..) | IrOp::CmpXchg(..)) => {
            let (pointer, value) = (data.args[0], data.args[1]);
            let ty = Type::typed_ptr(b.ty(value), b.ty(pointer).address_space().unwrap_or(0));
            b.body[inst].args[0] = b.cast(CastOp::Bitcast, pointer, ty);
            match op {
                IrOp::AtomicRmw(atomic, _) => IrOp::AtomicRmw(atomic, Ordering::SeqCst),
                _ => IrOp::CmpXchg(Ordering::SeqCst, Ordering::SeqCst),
            }
        }
        op => op,
    };
}

fn keep_known_flags(body: &mut Body, inst: Value) {
    let data = &mut body[inst];
    let is_arithmetic =
        matches!(data.op, IrOp::Binary(op) if op.is_float()) || matches!(data.op, IrOp::FCmp(_));
    data.flags = match data.op {
        _ if is_arithmetic && data.flags.contains(Flags::PRECISE) => Flags::empty(),
        // LLVM 3.7 can allow reassociation only together with everything else.
        _ if is_arithmetic && data.flags.contains(Flags::REASSOC) => Flags::FAST,
        _ if is_arithmetic => data.flags & (Flags::NNAN | Flags::NINF | Flags::NSZ | Flags::ARCP),
        IrOp::Binary(_) => data.flags & (Flags::NUW | Flags::NSW | Flags::EXACT),
        IrOp::Gep(_) => data.flags & Flags::INBOUNDS,
        _ => Flags::empty(),
    };
}
