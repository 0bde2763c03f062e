//! The validator's rules about one function's instructions and types.

mod operations;

use dxil_ir::interface::handle::Opaque;
use dxil_ir::{
    AtomicOp, Body, CastOp, Code, Constant, Diagnostic, Function, Op, Signature, Type, TypeKind,
    Value,
};
use dxil_spec::ShaderModel;

pub(super) use self::operations::operation;
use super::error_at_symbol;
use crate::{Config, Role, facts, ops};

pub(super) const GROUP_SHARED_SPACE: u32 = 3;
const NODE_RECORD_SPACE: u32 = 6;
pub(super) const UNASSIGNED_RESOURCE: &str =
    "this uses a resource variable that nothing has assigned";

pub(super) const PASSED_RESOURCE: &str =
    "a resource cannot be passed to or from a function that is exported or imported";

pub(super) fn signature(signature: &Signature, role: Role) -> Result<(), Diagnostic> {
    let ty = signature.function_type();
    // Whether an entry's stage takes these pointers shows later.
    let is_allowed = |it: &Type| role == Role::Entry && it.is_ptr();
    let message =
        if role != Role::Export && (ty.ret != Type::VOID || !ty.params.iter().all(is_allowed)) {
            "an entry point must take no parameters and return `void`".into()
        } else if ty.variadic {
            "DXIL has no variadic functions".into()
        } else if let Some(problem) =
            ty.params.iter().chain([&ty.ret]).find_map(|&it| passing_problem(it))
        {
            problem
        } else if is_reserved(&signature.name) {
            format!("the name `{}` is reserved in DXIL", signature.name)
        } else {
            return Ok(());
        };
    Err(error_at_symbol(signature, message))
}

pub(super) fn is_reserved(name: &str) -> bool {
    ["dx.", "dxil.", "llvm."].iter().any(|prefix| name.starts_with(prefix))
}

/// Why a value of this type cannot pass between functions.
fn passing_problem(ty: Type) -> Option<String> {
    if is_number(ty) {
        return None;
    }
    let pointee = ty.pointee().unwrap_or(ty);
    if facts::holds_handle(pointee) {
        Some(PASSED_RESOURCE.into())
    } else if ty.is_aggregate() {
        Some(format!("DXIL passes `{ty}` only through a pointer"))
    } else if ty == Type::VOID || ty == Type::PTR || is_storable(pointee) {
        None
    } else {
        Some(no_such_type(ty))
    }
}

fn no_such_type(ty: Type) -> String {
    format!("DXIL has no type `{ty}`")
}

fn is_number(ty: Type) -> bool {
    ty.is_float() || matches!(ty.int_bits(), Some(1 | 16 | 32 | 64))
}

fn is_hit_object(ty: Type) -> bool {
    ty.is_aggregate() && ty == ops::opaque_type(Opaque::HitObject)
}

fn is_storable(ty: Type) -> bool {
    let is_own = |it: Type| it.is_aggregate() && !it.struct_name().is_some_and(is_reserved);
    !facts::has_leaf(ty, is_own, |it| !is_number(it.scalar()) && !is_hit_object(it))
}

/// The passes before leave only legal code, except where the input asks for what DXIL cannot do.
pub(super) fn code(function: &Function, config: &Config) -> Result<(), Diagnostic> {
    let body = &function.body;
    if let Some(problem) = body.params().find_map(|it| passing_problem(body.ty(it))) {
        return Err(error_at_symbol(&function.signature, problem));
    }
    for inst in body.insts() {
        instruction(body, inst, config).map_err(|it| it.at(function.place(inst)))?;
    }
    match endless_loop(body) {
        Some(branch) => Err(Diagnostic::error(
            function.place(branch),
            "Loop must have break: this one never ends",
        )),
        None => Ok(()),
    }
}

fn instruction(body: &Body, inst: Value, config: &Config) -> Result<(), Diagnostic> {
    let data = &body[inst];
    if matches!(data.op, Op::Binary(_)) && is_number(data.ty) {
        return defined_operands(body, inst);
    }
    let mut types = data.args.iter().map(|&it| body.ty(it)).chain([data.ty]);
    let pointee = |pointer: Value| body.ty(pointer).pointee().unwrap_or(Type::VOID);
    let is_allowed = match data.op {
        Op::Dx(_) => return Ok(()),
        Op::Call(_) if ops::as_final_op(body, inst).is_some() => return Ok(()),
        Op::Call(_) => return types.find_map(passing_problem).map_or(Ok(()), |it| Err(it.into())),
        Op::ExtractValue(_) if matches!(body[data.args[0]].op, Op::Call(_) | Op::CmpXchg(..)) => {
            return Ok(());
        }
        Op::AtomicRmw(..) | Op::CmpXchg(..) => return atomic(body, inst, config),
        Op::Load { .. } => pointee(data.args[0]) == data.ty,
        Op::Store { .. } => pointee(data.args[1]) == body.ty(data.args[0]),
        Op::Gep(source) if is_out_of_bounds(body, source, &data.args[1..]) => {
            return Err("Access to out-of-bounds memory is disallowed".into());
        }
        Op::Gep(source) => pointee(data.args[0]) == source,
        Op::Alloca { ty, .. } => {
            !matches!(ty.kind(), TypeKind::Array(inner, _) if matches!(inner.kind(), TypeKind::Array(..)))
        }
        Op::Cast(CastOp::Bitcast) => {
            data.ty.scalar().bits() != Some(16) || config.has_native_low_precision()
        }
        Op::Cast(_) if data.ty == Type::I8 => {
            return Err("this operation needs a constant where it is given a variable".into());
        }
        Op::Cast(op) => op < CastOp::PtrToInt,
        Op::Select | Op::Phi | Op::ICmp(_) => !data.args.iter().any(|&it| body.ty(it).is_ptr()),
        Op::Binary(_)
        | Op::FCmp(_)
        | Op::Ret
        | Op::Unreachable
        | Op::Br
        | Op::CondBr
        | Op::Switch => true,
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => true,
        _ => false,
    };
    let is_legal = |ty: Type| match ty.kind() {
        TypeKind::TypedPtr(pointee, space) => {
            matches!(space, 0 | GROUP_SHARED_SPACE | NODE_RECORD_SPACE) && is_storable(pointee)
        }
        TypeKind::Vector(element, _) => {
            (config.target.is_library() || config.at_least(ShaderModel::V6_9)) && is_number(element)
        }
        _ => ty == Type::VOID || is_number(ty) || is_hit_object(ty),
    };
    let lack = match types.find(|&ty| !is_legal(ty)) {
        Some(ty) if ty.is_handle() => "a resource cannot be used in this way",
        Some(ty) if [Opaque::Node, Opaque::NodeRecord].map(ops::opaque_type).contains(&ty) => {
            return Err(
                "which of a node's outputs or records this is must be known when compiling".into(),
            );
        }
        Some(ty) if ty.is_ptr() => "this uses a pointer to memory that DXIL cannot address",
        Some(ty) => return Err(no_such_type(ty).into()),
        None if !is_allowed => "DXIL cannot express this instruction",
        None => return defined_operands(body, inst),
    };
    Err(Code::UNSUPPORTED.error(lack))
}

fn is_out_of_bounds(body: &Body, source: Type, indices: &[Value]) -> bool {
    let step = |ty: Type, &index: &Value| {
        let index = body.as_u32(index).unwrap_or(0).into();
        ty.member(index).filter(|_| Some(index) < ty.member_count())
    };
    indices.iter().all(|&it| body.as_constant(it).is_some())
        && indices.iter().skip(1).try_fold(source, step).is_none()
}

fn defined_operands(body: &Body, inst: Value) -> Result<(), Diagnostic> {
    let data = &body[inst];
    let first = match data.op {
        Op::Phi => return Ok(()),
        Op::Store { .. } | Op::InsertElement => 1,
        _ => 0,
    };
    let is_undefined = |&it: &Value| body.as_constant(it).is_some_and(Constant::is_undefined);
    match data.args[first..].iter().any(is_undefined) {
        true => Err("Instructions should not read uninitialized value".into()),
        false => Ok(()),
    }
}

fn atomic(body: &Body, inst: Value, config: &Config) -> Result<(), Diagnostic> {
    let (pointer, ty) = (body.ty(body[inst].args[0]), body.ty(body[inst].args[1]));
    if !matches!(pointer.address_space(), Some(GROUP_SHARED_SPACE | NODE_RECORD_SPACE)) {
        Err("an atomic operation needs groupshared memory or a writable resource".into())
    } else if let Op::AtomicRmw(
        op @ (AtomicOp::Nand | AtomicOp::FAdd | AtomicOp::FSub | AtomicOp::FMax | AtomicOp::FMin),
        _,
    ) = body[inst].op
    {
        Err(format!("DXIL has no atomic `{}`", op.keyword()).into())
    } else if ty != Type::I32 && ty != Type::I64 {
        Err(format!("an atomic operation needs a 32-bit or 64-bit integer, not `{ty}`").into())
    } else if ty == Type::I64 && !config.at_least(ShaderModel::V6_6) {
        Err("64-bit atomic operations need Shader Model 6.6 or later".into())
    } else {
        Ok(())
    }
}

/// The branch that closes a loop from which no way leads to a return.
fn endless_loop(body: &Body) -> Option<Value> {
    if body.layout.len() == 1 {
        return None;
    }
    let predecessors = body.predecessors();
    let mut returns = la_arena::ArenaMap::with_capacity(body.block_count());
    let mut pending: Vec<_> =
        body.layout.iter().copied().filter(|&it| body.successors(it).is_empty()).collect();
    while let Some(block) = pending.pop() {
        if returns.insert(block, ()).is_none() {
            pending.extend(predecessors.of(block));
        }
    }
    body.terminator(*body.layout.iter().rfind(|&&it| !returns.contains_idx(it))?)
}
