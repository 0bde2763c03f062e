//! Turning the calls that create handles into placeholders: a resource's slot, and an index in it.
//!
//! Afterwards every op's handle is such a placeholder, as DXIL demands of the call that it becomes.

use dxil_ir::{
    Body, Builder, ConstKind, Constant, Diagnostic, Dx, Function, HandleFlags, Name, Op as IrOp,
    Type, Value,
};
use dxil_spec::{Binding, Op, ShaderModel};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{globals::prepend_to_entry, merged_handles};
use crate::{
    Config, Context, handle_type, ops,
    summary::{Declaration, Register},
};

/// The resources that one function's placeholders number.
#[derive(Default)]
pub(super) struct Slots {
    pub(super) declarations: Vec<Declaration>,
    numbers: FxHashMap<(Declaration, Type), u32>,
}

/// The slot, the index and whether that may differ between lanes, if `inst` is a placeholder.
pub(crate) fn as_placeholder(body: &Body, inst: Value) -> Option<(usize, Value, bool)> {
    let (Op::CreateHandle, &[slot, index, non_uniform]) = ops::as_op(body, inst)? else {
        return None;
    };
    Some((body.as_u32(slot)? as usize, index, body.as_u32(non_uniform)? != 0))
}

pub(super) fn placeholder(
    b: &mut Builder<'_>,
    ty: Type,
    slot: u32,
    index: Value,
    non_uniform: bool,
) -> Value {
    let operands = [b.i32(slot), index, b.constant(Constant::bool(non_uniform))];
    ops::build(b, Op::CreateHandle, ty, &operands)
}

/// The flags among the optional arguments of a call that creates a handle.
pub(crate) fn creation_flags(body: &Body, optional: &[Value]) -> HandleFlags {
    let flags = optional.last().filter(|&&it| body.ty(it) == Type::I32);
    HandleFlags::from_bits_truncate(flags.and_then(|&it| body.as_u32(it)).unwrap_or(0))
}

/// Moves the flags of each [`Dx::QualifyHandle`] to the calls that take its handle from a heap.
pub(super) fn qualify(function: &mut Function) -> bool {
    let body = &mut function.body;
    let calls: Vec<_> =
        body.insts().filter(|&it| body[it].op == IrOp::Dx(Dx::QualifyHandle)).collect();
    let mut seen = FxHashSet::default();
    for &call in &calls {
        let flags = creation_flags(body, &body[call].args);
        let mut pending = vec![call];
        while let Some(value) = pending.pop() {
            if body[value].op == IrOp::Dx(Dx::HandleFromHeap) {
                let flags = flags | creation_flags(body, &body[value].args[1..]);
                let flags = body.add_constant(Constant::i32(flags.bits()));
                body[value].args.push(flags);
            } else {
                let handles = body[value].args.iter().filter(|&&it| body.ty(it).is_handle());
                pending.extend(handles.filter(|&&it| seen.insert((it, flags))));
            }
        }
    }
    if !calls.is_empty() {
        body.rewrite(|b, inst| match b.body[inst].op {
            IrOp::Dx(Dx::QualifyHandle) => dxil_ir::Rewrite::Replace(b.body[inst].args[0]),
            _ => dxil_ir::Rewrite::Keep,
        });
    }
    !calls.is_empty()
}

pub(super) fn run(
    function: &mut Function,
    slots: &mut Slots,
    config: &Config,
    context: &dyn Context,
) -> Result<bool, Diagnostic> {
    let is_relevant = |inst: Value| {
        let data = &function.body[inst];
        data.ty.is_handle() || data.op == IrOp::Dx(Dx::NonUniformIndex)
    };
    if !function.body.insts().any(is_relevant) {
        return Ok(false);
    }

    let body = &mut function.body;
    let non_uniform = non_uniform_values(body);
    let start = body.add_detached_block();
    let mut single = FxHashMap::default();
    function.try_rewrite(|b, inst| {
        let (intrinsic, ty) = match b.body[inst].op {
            IrOp::Dx(Dx::NonUniformIndex) => {
                return Ok(dxil_ir::Rewrite::Replace(b.body[inst].args[0]));
            }
            IrOp::Dx(
                it @ (Dx::HandleFromBinding | Dx::HandleFromImplicitBinding | Dx::HandleFromHeap),
            ) => (it, b.ty(inst)),
            _ => return Ok(dxil_ir::Rewrite::Keep),
        };
        let (declaration, index) = declaration(b.body, inst, intrinsic, config, context)?;
        let is_single = declaration.count == 1 && b.body.as_u32(index).is_none_or(|it| it == 0);
        let slot = slots.number(declaration, ty);
        Ok(dxil_ir::Rewrite::Replace(if is_single {
            *single.entry(slot).or_insert_with(|| {
                let mut b = Builder { origin: b.origin, ..Builder::new(b.body, start) };
                let zero = b.i32(0);
                placeholder(&mut b, ty, slot, zero, false)
            })
        } else {
            let is_non_uniform =
                non_uniform.contains_idx(inst) && b.body.as_constant(index).is_none();
            placeholder(b, ty, slot, index, is_non_uniform)
        }))
    })?;
    prepend_to_entry(&mut function.body, start);
    merged_handles::run(function, slots)?;
    Ok(true)
}

impl Slots {
    fn number(&mut self, declaration: Declaration, ty: Type) -> u32 {
        *self.numbers.entry((declaration, ty)).or_insert_with_key(|(declaration, _)| {
            self.declarations.push(declaration.clone());
            self.declarations.len() as u32 - 1
        })
    }
}

/// What a creating call declares, and its index.
fn declaration(
    body: &Body,
    inst: Value,
    intrinsic: Dx,
    config: &Config,
    context: &dyn Context,
) -> Result<(Declaration, Value), String> {
    let args = body[inst].call_args();
    let (register, count, index, optional) = if intrinsic == Dx::HandleFromHeap {
        if !config.at_least(ShaderModel::V6_6) {
            return Err("a descriptor heap can be indexed only from Shader Model 6.6".into());
        }
        (Register::Heap(args[0].into_raw().into_u32()), Binding::UNBOUNDED, args[0], &args[1..])
    } else {
        let numbers = [0, 1, 2].map(|index| body.as_u32(args[index]));
        let [Some(first), Some(second), Some(count)] = numbers else {
            return Err("a resource's space, register and count must be constants".into());
        };
        let register = match intrinsic {
            Dx::HandleFromBinding => Register::Explicit { space: first, lower: second },
            _ => Register::Implicit { order: first, space: second },
        };
        (register, if count == 0 { Binding::UNBOUNDED } else { count }, args[3], &args[4..])
    };
    let flags = creation_flags(body, optional);
    let ty = handle_type::describe(body.ty(inst), flags, context.data_layout())?;
    let name = optional.iter().find_map(|&it| text(body.as_constant(it)?.as_global()?, context));
    Ok((Declaration { register, count, ty, name: name.unwrap_or_default() }, index))
}

fn text(global: &Name, context: &dyn Context) -> Option<Name> {
    let global = context.global(global)?;
    let ConstKind::Bytes(bytes) = &global.initializer.as_ref()?.kind else { return None };
    Some(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).as_ref().into())
}

/// The values that are computed from a non-uniform index, creating calls among them.
fn non_uniform_values(body: &Body) -> ArenaMap<Value, ()> {
    let is_source = |&inst: &Value| match (body[inst].op, body[inst].args.get(4)) {
        (IrOp::Dx(Dx::HandleFromBinding | Dx::HandleFromImplicitBinding), Some(&flag)) => {
            body.ty(flag) == Type::I1 && body.as_u32(flag) != Some(0)
        }
        (op, _) => op == IrOp::Dx(Dx::NonUniformIndex),
    };
    let mut pending: Vec<_> = body.insts().filter(is_source).collect();
    let mut found = ArenaMap::default();
    if pending.is_empty() {
        return found;
    }
    let mut users = ArenaMap::<Value, Vec<Value>>::default();
    for inst in body.insts() {
        body[inst].args.iter().for_each(|&arg| users.entry(arg).or_default().push(inst));
    }
    while let Some(value) = pending.pop() {
        if found.insert(value, ()).is_none() && !body.ty(value).is_handle() {
            pending.extend(users.get(value).into_iter().flatten());
        }
    }
    found
}
