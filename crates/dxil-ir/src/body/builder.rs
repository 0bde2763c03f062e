//! Appending instructions, and rewriting a body one instruction at a time.

use crate::{
    BinOp, Block, Body, Callee, CastOp, Constant, Flags, FloatPredicate, IntPredicate, Llvm, Op,
    Origin, Type, Value, ValueData,
};

/// Appends to the end of `block`. It folds nothing.
pub struct Builder<'a> {
    pub body: &'a mut Body,
    pub block: Block,
    /// Given to every new instruction.
    pub origin: Origin,
    /// Fast-math flags and `precise`, given to new float arithmetic, comparisons and calls.
    pub float_flags: Flags,
}

/// What becomes of an instruction that [`Body::rewrite`] visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// It stays, after anything that was built.
    Keep,
    /// It leaves its block. Its users must go too, or be rewritten.
    Remove,
    /// It leaves its block, and its users get this value.
    Replace(Value),
}

impl Body {
    /// Visits each instruction in layout order, with its arguments resolved and with a builder that
    /// inserts before it and inherits its origin and float flags.
    ///
    /// `visit` may move the builder to a new block: the rest of the old one then follows there. New
    /// blocks and new instructions are not visited.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder<'_>, Value) -> Rewrite) {
        let Ok(()) = self.try_rewrite::<std::convert::Infallible>(|b, inst| Ok(visit(b, inst)));
    }

    /// Like [`rewrite`](Self::rewrite). After an error the body is good only for diagnostics.
    pub fn try_rewrite<E>(
        &mut self,
        mut visit: impl FnMut(&mut Builder<'_>, Value) -> Result<Rewrite, E>,
    ) -> Result<(), E> {
        let mut replaced = false;
        let mut split = Vec::new();
        // Each block is built in the list that the one before has given up.
        let mut spare = Vec::new();
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            spare.clear();
            spare.reserve(self[block].insts.len() * 3 / 2);
            std::mem::swap(&mut self[block].insts, &mut spare);
            let mut b = Builder::new(self, block);
            for &inst in &spare {
                if b.body[inst].op == Op::Alias {
                    replaced = true;
                    continue;
                }
                b.body.resolve_args(inst);
                b.origin = b.body[inst].origin;
                b.float_flags = b.body[inst].flags & (Flags::FAST | Flags::PRECISE);
                match visit(&mut b, inst)? {
                    Rewrite::Keep => b.append(inst),
                    Rewrite::Remove => {}
                    Rewrite::Replace(value) => {
                        b.body.replace(inst, value);
                        replaced = true;
                    }
                }
            }
            if b.block != block {
                split.push((block, b.block));
            }
        }
        for (head, tail) in split {
            for successor in self.successors(tail).to_vec() {
                self.rename_predecessor(successor, head, tail);
            }
        }
        if replaced {
            self.resolve_aliases();
        }
        Ok(())
    }
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn new(body: &'a mut Body, block: Block) -> Builder<'a> {
        Builder { body, block, origin: Origin::default(), float_flags: Flags::empty() }
    }

    /// Puts an instruction that is in no block at the end of this one.
    #[inline]
    pub fn append(&mut self, inst: Value) {
        self.body[self.block].insts.push(inst);
    }

    /// Appends any instruction, intrinsics included.
    #[inline]
    pub fn inst(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mut data = ValueData::new(op, ty, args);
        data.origin = self.origin;
        let takes_float_flags = match op {
            Op::FCmp(_) => true,
            Op::Binary(_) | Op::FNeg | Op::Select | Op::Call(_) | Op::Llvm(_) | Op::Dx(_) => {
                ty.scalar().is_float()
            }
            _ => false,
        };
        if takes_float_flags {
            data.flags = self.float_flags;
        }
        let inst = self.body.add_value(data);
        self.append(inst);
        inst
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.body.add_constant(constant)
    }

    #[inline]
    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Constant::i32(value))
    }

    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.constant(Constant::int(ty, value))
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(Constant::float(ty, value))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(Constant::zero(ty))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(Constant::undef(ty))
    }

    /// An instruction whose result has the type of its first operand.
    pub fn like_first(&mut self, op: Op, args: &[Value]) -> Value {
        self.inst(op, self.ty(args[0]), args)
    }

    pub fn llvm(&mut self, intrinsic: Llvm, args: &[Value]) -> Value {
        self.like_first(Op::Llvm(intrinsic), args)
    }

    pub fn binary(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Value {
        self.like_first(Op::Binary(op), &[lhs, rhs])
    }

    /// An integer operation with a constant on the right.
    pub fn with(&mut self, op: BinOp, lhs: Value, rhs: i128) -> Value {
        let rhs = self.int(self.ty(lhs), rhs);
        self.binary(op, lhs, rhs)
    }

    /// `value` itself if it already has the type.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to { value } else { self.inst(Op::Cast(op), to, &[value]) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let op = match self.ty(value).scalar().int_bits() > to.scalar().int_bits() {
            true => CastOp::Trunc,
            false if signed => CastOp::SExt,
            false => CastOp::ZExt,
        };
        self.cast(op, value, to)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.inst(Op::ICmp(predicate), self.ty(lhs).with_scalar(Type::I1), &[lhs, rhs])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        self.inst(Op::FCmp(predicate), self.ty(lhs).with_scalar(Type::I1), &[lhs, rhs])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inst(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn phi(&mut self, ty: Type, incoming: impl IntoIterator<Item = (Block, Value)>) -> Value {
        let phi = self.inst(Op::Phi, ty, &[]);
        incoming.into_iter().for_each(|(block, value)| self.body[phi].add_incoming(block, value));
        phi
    }

    /// A lane of a vector, or a member of an array or struct.
    pub fn extract(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.ty(whole).member(index.into()).expect("a vector or aggregate");
        if self.ty(whole).is_vector() {
            let index = self.i32(index);
            self.inst(Op::ExtractElement, ty, &[whole, index])
        } else {
            self.inst(Op::ExtractValue(index), ty, &[whole])
        }
    }

    /// A vector, array or struct with one member changed.
    pub fn insert(&mut self, whole: Value, index: u32, member: Value) -> Value {
        let ty = self.ty(whole);
        if ty.is_vector() {
            let index = self.i32(index);
            self.inst(Op::InsertElement, ty, &[whole, member, index])
        } else {
            self.inst(Op::InsertValue(index), ty, &[whole, member])
        }
    }

    /// A vector, array or struct of these members.
    pub fn compose(&mut self, ty: Type, members: &[Value]) -> Value {
        let empty = self.constant(Constant::poison(ty));
        (0..).zip(members).fold(empty, |whole, (index, &it)| self.insert(whole, index, it))
    }

    pub fn alloca(&mut self, ty: Type) -> Value {
        self.inst(Op::Alloca { ty, align: 0 }, Type::PTR, &[])
    }

    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        self.inst(Op::Load { align: 0 }, ty, &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value) -> Value {
        self.inst(Op::Store { align: 0 }, Type::VOID, &[value, pointer])
    }

    /// A `getelementptr` of the same pointer type as `base`.
    pub fn gep(&mut self, source: Type, base: Value, indices: &[Value]) -> Value {
        let gep = self.inst(Op::Gep(source), self.ty(base), &[base]);
        self.body[gep].args.extend_from_slice(indices);
        gep
    }

    pub fn call(&mut self, callee: &Callee, args: &[Value]) -> Value {
        let ret = callee.ty.as_function().expect("a callee has a function type").ret;
        let callee = self.body.add_callee(callee);
        self.inst(Op::Call(callee), ret, args)
    }

    pub fn ret(&mut self, value: Option<Value>) -> Value {
        self.terminate(Op::Ret, value.as_slice(), &[])
    }

    pub fn br(&mut self, target: Block) -> Value {
        self.terminate(Op::Br, &[], &[target])
    }

    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.terminate(Op::CondBr, &[condition], &[if_true, if_false])
    }

    pub fn terminate(&mut self, op: Op, args: &[Value], successors: &[Block]) -> Value {
        let inst = self.inst(op, Type::VOID, args);
        self.body[inst].blocks.extend_from_slice(successors);
        inst
    }
}
