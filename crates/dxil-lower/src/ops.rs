//! DXIL ops as IR: their types, their declarations, and their form between expansion and emission.
//!
//! In that form an op is a call to a `dx.ext.op.*` intrinsic with exactly DXIL's operands, but for
//! handles, which keep their target types. Unlike a declaration, the intrinsic can differ from call
//! to call, so the optimiser knows that a load from a read-only resource is pure.

use std::{cell::RefCell, rc::Rc};

use dxil_ir::interface::handle::{ExplicitLayout, Opaque};
use dxil_ir::{Attribute, Body, Builder, Callee, Dx, Op as IrOp, Operands, Type, TypeKind, Value};
use dxil_spec::{
    Op, Overload, Scalar, ShaderModel,
    op::{Attributes, Ty},
};
use rustc_hash::FxHashMap;

use crate::{Config, handle_type};

/// One overload of one op.
pub(crate) struct Declaration {
    pub(crate) callee: Callee,
    pub(crate) result: Type,
    /// After the opcode.
    pub(crate) params: &'static [Type],
}

type Key = (Op, Type, bool);

thread_local! {
    /// One for each thread, so that threads don't contend for the names' reference counts.
    static DECLARATIONS: RefCell<FxHashMap<Key, Rc<Declaration>>> = RefCell::default();
}

impl Declaration {
    /// `overload` is `void` for an op that has none.
    pub(crate) fn get(op: Op, overload: Type, config: &Config) -> Rc<Declaration> {
        let native = config.has_native_low_precision();
        DECLARATIONS.with_borrow_mut(|known| {
            let make = || Rc::new(Declaration::new(op, overload, native));
            known.entry((op, overload, native)).or_insert_with(make).clone()
        })
    }

    fn new(op: Op, ty: Type, native: bool) -> Declaration {
        let (row, overload) = (op.row(), overload(ty));
        let convert = |&it| ir_type(it, ty, native);
        let params: Vec<_> = [Ty::I32].iter().chain(row.params).map(convert).collect();
        let result = convert(&row.result);
        let function = Type::function(result, &params);
        let mut name = op.function_name(overload);
        if overload == Overload::Named {
            let record = ty.pointee().unwrap_or(ty);
            name = format!("{name}.{}", record.struct_name().unwrap_or_default());
        }
        let known = op.attributes(ShaderModel::LATEST);
        let words = [
            (Attributes::ARG_MEM_ONLY, "argmemonly"),
            (Attributes::NO_DUPLICATE, "noduplicate"),
            (Attributes::NO_RETURN, "noreturn"),
            (Attributes::empty(), "nounwind"),
            (Attributes::READ_NONE, "readnone"),
            (Attributes::READ_ONLY, "readonly"),
        ];
        let words = words.into_iter().filter(|&(flag, _)| known.contains(flag));
        let attributes = words.map(|(_, word)| Attribute::word(word)).collect();
        let params = function.as_function().map_or(&[][..], |it| &it.params[1..]);
        Declaration { callee: Callee::new(name.into(), function, attributes), result, params }
    }

    /// Appends a final call.
    pub(crate) fn call(&self, b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Value {
        let opcode = b.i32(op.opcode());
        let call = b.call(&self.callee, &[]);
        b.body[call].args = with_opcode(opcode, operands);
        call
    }
}

/// Whether it is one of Shader Model 6.9's long vectors. Only those stay whole.
pub(crate) fn is_long(ty: Type) -> bool {
    ty.is_vector() && ty.lanes() > 4
}

pub(crate) fn overload(ty: Type) -> Overload {
    Overload::Scalar(match ty.kind() {
        TypeKind::Vector(element, lanes) if let Overload::Scalar(it) = overload(element) => {
            return Overload::Vector(it, lanes as u16);
        }
        TypeKind::Void => return Overload::Void,
        TypeKind::Half => Scalar::F16,
        TypeKind::Float => Scalar::F32,
        TypeKind::Double => Scalar::F64,
        TypeKind::Int(1) => Scalar::I1,
        TypeKind::Int(8) => Scalar::I8,
        TypeKind::Int(16) => Scalar::I16,
        TypeKind::Int(32) => Scalar::I32,
        TypeKind::Int(64) => Scalar::I64,
        _ => return Overload::Named,
    })
}

pub(crate) fn opaque_type(opaque: Opaque) -> Type {
    let ty = match opaque {
        Opaque::HitObject => Ty::HitObject,
        Opaque::Node => Ty::NodeHandle,
        Opaque::NodeRecord => Ty::NodeRecordHandle,
    };
    ir_type(ty, Type::VOID, false)
}

/// The struct that an op in the intermediate form is overloaded on.
pub(crate) fn carried_struct(body: &Body, inst: Value) -> Option<Type> {
    let &carrier = body[inst].args.last().filter(|_| is_general(body[inst].op))?;
    Some(ExplicitLayout::of(body.ty(carrier))?.fields)
}

pub(crate) fn ir_type(ty: Ty, t: Type, native: bool) -> Type {
    if let Some((name, fields)) = ty.as_struct(overload(t), native) {
        let fields: Vec<_> = fields.iter().map(|&field| ir_type(field, t, native)).collect();
        return Type::named_struct(&name, &fields);
    }
    match ty {
        Ty::TBool if t.is_vector() => Type::vector(Type::I1, t.lanes()),
        Ty::TInt if t.is_vector() => Type::vector(Type::I32, t.lanes()),
        Ty::I1 | Ty::TBool => Type::I1,
        Ty::I8 => Type::I8,
        Ty::I16 => Type::I16,
        Ty::I32 | Ty::TInt => Type::I32,
        Ty::I64 => Type::I64,
        Ty::F16 => Type::F16,
        Ty::F32 => Type::F32,
        Ty::F64 => Type::F64,
        Ty::F32Ptr => Type::typed_ptr(Type::F32, 0),
        Ty::I8Ptr => Type::typed_ptr(Type::I8, 0),
        Ty::T => t,
        Ty::TElement => t.scalar(),
        _ => Type::VOID,
    }
}

/// `%dx.types.Handle`.
pub(crate) fn handle() -> Type {
    static HANDLE: std::sync::LazyLock<Type> =
        std::sync::LazyLock::new(|| ir_type(Ty::Handle, Type::VOID, false));
    *HANDLE
}

/// The overload of a call with this result, whose operands have the types that `operand` gives.
pub(crate) fn overload_of(op: Op, result: Type, operand: impl Fn(usize) -> Option<Type>) -> Type {
    let row = op.row();
    let first_member = |ty: Type| std::iter::successors(Some(ty), |it| it.member(0)).last();
    let found = match row.result {
        Ty::T if is_long(result) => Some(result),
        _ if op == Op::RawBufferVectorLoad => result.member(0),
        Ty::T | Ty::ResRet | Ty::CBufRet | Ty::FourT if result != Type::VOID => {
            first_member(result)
        }
        _ if op == Op::QuadVote => Some(Type::I1),
        _ => row.params.iter().position(|&it| it == Ty::T).and_then(operand),
    };
    found.unwrap_or(Type::VOID)
}

/// Appends an op in the intermediate form.
pub(crate) fn build(b: &mut Builder<'_>, op: Op, result: Type, operands: &[Value]) -> Value {
    let attributes = op.attributes(ShaderModel::LATEST);
    let reads_fixed_memory = || {
        let resource = operands.first().map(|&it| b.ty(it)).filter(|&it| it.is_handle());
        resource.is_some_and(|it| !handle_type::is_writable(it))
    };
    let intrinsic = if op.stays_single() {
        Dx::BarrierOp
    } else if attributes.contains(Attributes::WAVE) && op != Op::WaveGetLaneCount {
        Dx::WaveOp
    } else if !attributes.intersects(Attributes::READ_NONE | Attributes::READ_ONLY) {
        Dx::WriteOp
    } else if attributes.contains(Attributes::GRADIENT) {
        Dx::GradientOp
    } else if attributes.contains(Attributes::READ_NONE)
        || matches!(op, Op::CheckAccessFullyMapped | Op::CreateHandle | Op::GetDimensions)
        || reads_fixed_memory()
    {
        Dx::PureOp
    } else {
        Dx::ReadOp
    };
    let opcode = b.i32(op.opcode());
    let inst = b.inst(IrOp::Dx(intrinsic), result, &[]);
    b.body[inst].args = with_opcode(opcode, operands);
    inst
}

pub(crate) fn with_opcode(opcode: Value, operands: &[Value]) -> Operands {
    let mut args = Operands::from_elem(opcode, 1 + operands.len());
    args[1..].iter_mut().zip(operands).for_each(|(arg, &operand)| *arg = operand);
    args
}

#[inline]
pub(crate) fn is_general(op: IrOp) -> bool {
    use Dx::*;
    matches!(op, IrOp::Dx(PureOp | ReadOp | WriteOp | WaveOp | GradientOp | BarrierOp))
}

/// The op that `inst` is in the intermediate form, and its operands.
#[inline]
pub(crate) fn as_op(body: &Body, inst: Value) -> Option<(Op, &[Value])> {
    let (&opcode, operands) =
        is_general(body[inst].op).then(|| body[inst].args.split_first())??;
    Some((Op::from_opcode(body.as_u32(opcode)?)?, operands))
}

/// Whether `value` is a member of a fixed row of a constant buffer.
pub(crate) fn is_uniform(body: &Body, value: Value) -> bool {
    matches!(body[value].op, IrOp::ExtractValue(_))
        && matches!(as_op(body, body[value].args[0]),
            Some((Op::CBufferLoadLegacy, &[_, row])) if body.as_constant(row).is_some())
}

/// The op that `inst` is in a lowered body, and its operands.
#[inline]
pub(crate) fn as_final_op(body: &Body, inst: Value) -> Option<(Op, &[Value])> {
    let IrOp::Call(callee) = body[inst].op else { return None };
    let is_op = body[callee].name.starts_with("dx.op.");
    let (&opcode, operands) = body[inst].args.split_first().filter(|_| is_op)?;
    Some((Op::from_opcode(body.as_u32(opcode)?)?, operands))
}
