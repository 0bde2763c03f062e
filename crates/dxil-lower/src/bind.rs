//! Making a lowered function's handles real, in the form that its target asks for.

use std::borrow::Cow;

use dxil_ir::{
    Attachment, Body, Builder, ConstExpr, Constant, Flags, Function, Md, MdNode, Op as IrOp, Type,
    Value,
};
use dxil_spec::{Binding, Op, ResourceClass, ResourceType, ShaderModel};

use crate::{
    Bindings, Config, Lowered,
    function::as_placeholder,
    ops::Declaration,
    program::symbols,
    resources::{Bound, Source},
};

/// The function as it is written out.
pub fn bind(lowered: &Lowered, bindings: &Bindings, config: &Config) -> Function {
    let mut body = bind_handles(lowered, bindings, config).into_owned();
    body.compact();
    Function { signature: lowered.final_signature(), body }
}

/// The body of [`bind`], not compacted.
pub fn bind_handles<'a>(
    lowered: &'a Lowered,
    bindings: &Bindings,
    config: &Config,
) -> Cow<'a, Body> {
    if bindings.0.is_empty() {
        return lowered.function.body();
    }
    let mut body = lowered.function.body().into_owned();
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let is_placeholder = |&inst: &Value| matches!(body[inst].op, IrOp::Dx(_));
        let Some(first) = body[block].insts.iter().position(is_placeholder) else { continue };
        let rest = body[block].insts.split_off(first);
        let b = &mut Builder::new(&mut body, block);
        for inst in rest {
            if let Some((slot, index, non_uniform)) = as_placeholder(b.body, inst) {
                b.origin = b.body[inst].origin;
                let handle = Binder { b, config }.handle(&bindings.0[slot], index, non_uniform);
                // It moves to the placeholder's value, so that no user has to be told.
                b.body[block].insts.pop();
                b.body[inst] = b.body[handle].take();
            }
            b.append(inst);
        }
    }
    Cow::Owned(body)
}

struct Binder<'a, 'b> {
    b: &'a mut Builder<'b>,
    config: &'a Config,
}

impl Binder<'_, '_> {
    fn handle(&mut self, Bound { ty, source }: &Bound, index: Value, non_uniform: bool) -> Value {
        let flag = self.b.constant(Constant::bool(non_uniform));
        let handle = match source {
            Source::Range { id, binding } => self.in_range(ty.class, *id, *binding, index, flag),
            Source::Global { symbol, count } => {
                let global = symbols::global(symbol, ty, *count, self.config);
                let resource = self.load(
                    Constant::global(Type::typed_ptr(global.ty, 0), global.name),
                    global.ty,
                    index,
                    non_uniform,
                );
                self.call(Op::CreateHandleForLib, self.b.ty(resource), &[resource])
            }
            Source::Heap => {
                let is_sampler =
                    self.b.constant(Constant::bool(ty.class == ResourceClass::Sampler));
                self.call(Op::CreateHandleFromHeap, Type::VOID, &[index, is_sampler, flag])
            }
        };
        if self.config.at_least(ShaderModel::V6_6) { self.annotate(handle, ty) } else { handle }
    }

    fn in_range(
        &mut self,
        class: ResourceClass,
        id: u32,
        binding: Binding,
        index: Value,
        flag: Value,
    ) -> Value {
        let register = match self.b.body.as_u32(index) {
            Some(index) => self.b.i32(index.wrapping_add(binding.lower)),
            None if binding.lower == 0 => index,
            None => self.b.with(dxil_ir::BinOp::Add, index, binding.lower.into()),
        };
        let class = Constant::int(Type::I8, class as i128);
        if !self.config.at_least(ShaderModel::V6_6) {
            let operands = [self.b.constant(class), self.b.i32(id), register, flag];
            return self.call(Op::CreateHandle, Type::VOID, &operands);
        }
        let mut range = [binding.lower, binding.upper(), binding.space].map(Constant::i32).to_vec();
        range.push(class);
        let range = self.operand(Op::CreateHandleFromBinding, 0, range);
        self.call(Op::CreateHandleFromBinding, Type::VOID, &[range, register, flag])
    }

    /// Loads a library's resource, or one of an array of them.
    fn load(&mut self, base: Constant, source: Type, index: Value, non_uniform: bool) -> Value {
        let dxil_ir::TypeKind::Array(element, _) = source.kind() else {
            let pointer = self.b.constant(base);
            return self.b.inst(IrOp::Load { align: 4 }, source, &[pointer]);
        };
        let ty = Type::typed_ptr(element, 0);
        let pointer = if let Some(index) = self.b.body.as_u32(index) {
            let indices = [0, index].map(Constant::i32).into();
            self.b.constant(Constant::expr(
                ty,
                ConstExpr::Gep { source, flags: Flags::INBOUNDS, base, indices },
            ))
        } else {
            let args = [self.b.constant(base), self.b.i32(0), index];
            let gep = self.b.inst(IrOp::Gep(source), ty, &args);
            let mark =
                || Attachment { kind: "dx.nonuniform".into(), node: MdNode::tuple([Md::i32(1)]) };
            self.b.body[gep].attachments.extend(non_uniform.then(mark));
            gep
        };
        self.b.inst(IrOp::Load { align: 4 }, element, &[pointer])
    }

    fn annotate(&mut self, handle: Value, ty: &ResourceType) -> Value {
        let properties =
            self.operand(Op::AnnotateHandle, 1, ty.annotation().map(Constant::i32).into());
        self.call(Op::AnnotateHandle, Type::VOID, &[handle, properties])
    }

    /// A constant of the struct type that an op takes at `position`.
    fn operand(&mut self, op: Op, position: usize, members: Vec<Constant>) -> Value {
        let ty = Declaration::get(op, Type::VOID, self.config).params[position];
        self.b.constant(Constant::aggregate(ty, members))
    }

    fn call(&mut self, op: Op, overload: Type, operands: &[Value]) -> Value {
        Declaration::get(op, overload, self.config).call(self.b, op, operands)
    }
}
