//! The main pass: folding, algebra, common subexpressions and loads, in one walk.
//!
//! Blocks are visited in reverse postorder, so the operands of an instruction are already in their
//! final form when it is reached, and code behind a constant branch is never visited. A rule either
//! names an existing value or [emits](Simplifier::emit) instructions, which pass through the same
//! rules. No rule makes a kind of type that the input lacked, or an intrinsic that isn't legal.

mod cast;
mod compare;
mod control;
mod fields;
mod float;
mod integer;
mod loads;
mod members;
mod numbering;
mod ranges;
mod select;

use std::mem;

use dxil_ir::{
    BinOp, Block, Body, CastOp, Constant, DataLayout, Flags, Op, Origin, Symbols, Type, Value,
    ValueData,
};
use smallvec::SmallVec;

pub(crate) use self::loads::read_constant;
use self::{control::Flow, loads::Memory, numbering::Numbering};
use crate::fold::{fold, is_lanewise};

struct Simplifier<'a> {
    body: &'a mut Body,
    rules: Rules<'a>,
    layout: DataLayout,
    /// `None` if there is only one block.
    flow: Option<Flow>,
    memory: Memory,
    numbering: Numbering,
    block: Block,
    /// The block's, whose list is away while it is visited.
    terminator: Option<Value>,
    /// What stays of the block so far.
    kept: Vec<Value>,
    /// Of the instruction being visited, for those that take its place.
    origin: Origin,
    changed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unchanged,
    Changed,
    /// A phi at the head of a loop changed after it was visited, so another walk may find more.
    Unfinished,
}

#[derive(Clone, Copy)]
pub(crate) enum Rules<'a> {
    /// Those that hold even if a caller makes a value `precise`. They are also local.
    Exact(DataLayout),
    /// Those that read no global's initializer.
    Local,
    All(&'a dyn Symbols),
}

/// It leaves dead code behind.
pub(crate) fn simplify(body: &mut Body, rules: Rules<'_>) -> Outcome {
    let size = body.layout.iter().map(|&block| body[block].insts.len()).sum();
    let mut simplifier = Simplifier {
        rules,
        layout: match rules {
            Rules::Exact(layout) => layout,
            Rules::Local => DataLayout::default(),
            Rules::All(symbols) => symbols.data_layout(),
        },
        flow: (body.layout.len() > 1).then(|| Flow::new(body)),
        memory: Memory::default(),
        numbering: Numbering::with_capacity(size),
        block: body.entry(),
        terminator: None,
        kept: Vec::new(),
        origin: Origin::default(),
        changed: false,
        body,
    };
    for position in 0..simplifier.body.layout.len() {
        simplifier.visit_block(simplifier.body.layout[position]);
    }
    if !simplifier.changed {
        return Outcome::Unchanged;
    }
    if simplifier.finish_phis() { Outcome::Unfinished } else { Outcome::Changed }
}

impl Simplifier<'_> {
    fn visit_block(&mut self, block: Block) {
        (self.block, self.terminator) = (block, self.body.terminator(block));
        if !self.enter_block() {
            return;
        }
        let mut insts = mem::take(&mut self.body[block].insts);
        self.kept.reserve_exact(insts.len());
        for inst in insts.drain(..) {
            if self.changed {
                self.body.resolve_args(inst);
            }
            self.origin = self.body[inst].origin;
            if let Some(value) = self.visit(inst) {
                self.body.replace(inst, value);
                self.changed = true;
            }
        }
        self.body[block].insts = mem::replace(&mut self.kept, insts);
        self.leave_block();
    }

    /// Returns what stands for `inst`, unless it has no result or is kept.
    fn visit(&mut self, inst: Value) -> Option<Value> {
        if self.is_redundant_store(inst) {
            self.changed = true;
            return None;
        }
        let value = if self.has_foldable_operands(inst) { self.fold(inst) } else { None };
        let value = value.or_else(|| self.apply_rules(inst)).or_else(|| self.reuse(inst));
        if value.is_none() {
            self.kept.push(inst);
            self.note_definition(inst);
        }
        value
    }

    /// A defined constant after a variable is where it belongs, and that is the usual case.
    fn has_foldable_operands(&self, inst: Value) -> bool {
        let args = &self.body[inst].args;
        args.first().is_some_and(|&arg| self.is_constant(arg))
            || args.iter().skip(1).any(|&arg| self.is_undefined(arg))
    }

    /// The constant that `inst` yields, if any. Otherwise its constant operands are put in order.
    fn fold(&mut self, inst: Value) -> Option<Value> {
        let data = &self.body[inst];
        let (op, args) = (data.op, data.call_args());
        if args.iter().all(|&arg| self.is_constant(arg)) {
            let args = args.iter().filter_map(|&arg| self.body.as_constant(arg));
            let result = fold(op, data.ty, &args.collect::<SmallVec<[_; 4]>>());
            if let Some(constant) = result {
                return Some(self.body.add_constant(constant));
            }
        }
        if !matches!(op, Op::Select) && is_lanewise(op) {
            self.canonicalize_operands(inst);
        }
        None
    }

    fn apply_rules(&mut self, inst: Value) -> Option<Value> {
        let ty = self.body.ty(inst);
        match self.body[inst].op {
            Op::Phi => self.phi(inst),
            Op::Select => self.select(inst),
            Op::Cast(cast) => self.cast(cast, self.body[inst].args[0], ty),
            Op::ExtractElement | Op::ExtractValue(_) => self.extract(inst),
            Op::Gep(_) => self.gep(inst),
            Op::Load { .. } => self.constant_load(inst),
            Op::CondBr | Op::Switch => {
                self.branch(inst);
                None
            }
            // Vectors are scalarized later, and simplified then.
            _ if ty.is_vector() => None,
            Op::ICmp(predicate) => {
                self.compare(predicate, self.body[inst].args[0], self.body[inst].args[1])
            }
            Op::Binary(op) if ty.is_int() => {
                self.integer(op, self.body[inst].args[0], self.body[inst].args[1])
            }
            Op::Llvm(_) | Op::Dx(_) if ty.is_int() => self.integer_intrinsic(inst),
            _ if ty.is_float() && !matches!(self.rules, Rules::Exact(_)) => self.float(inst),
            _ => None,
        }
    }

    /// Gives undefined operands the value zero, and moves a constant to the right.
    fn canonicalize_operands(&mut self, inst: Value) {
        for index in 0..self.body[inst].args.len() {
            let arg = self.body[inst].args[index];
            if self.is_undefined(arg) && self.body.ty(arg).bits().is_some() {
                self.body[inst].args[index] =
                    self.body.add_constant(Constant::zero(self.body.ty(arg)));
                self.changed = true;
            }
        }
        let &[lhs, rhs] = &self.body[inst].args[..] else { return };
        if !self.is_constant(lhs) || self.is_constant(rhs) {
            return;
        }
        let data = &mut self.body[inst];
        data.op = match data.op {
            Op::Binary(op) if op.is_commutative() => data.op,
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
            _ => return,
        };
        data.args.swap(0, 1);
        self.changed = true;
    }

    /// The simplest value for a new instruction.
    fn emit(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Value {
        let data = ValueData { flags, origin: self.origin, ..ValueData::new(op, ty, args) };
        let inst = self.body.add_value(data);
        self.visit(inst).unwrap_or(inst)
    }

    fn emit_binary(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Value {
        self.emit(Op::Binary(op), self.body.ty(lhs), &[lhs, rhs], Flags::empty())
    }

    fn emit_with_int(&mut self, op: BinOp, lhs: Value, rhs: u128) -> Value {
        let rhs = self.int(self.body.ty(lhs), rhs);
        self.emit_binary(op, lhs, rhs)
    }

    fn emit_cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.emit(Op::Cast(op), to, &[value], Flags::empty())
    }

    fn emit_not(&mut self, value: Value) -> Value {
        self.emit_with_int(BinOp::Xor, value, u128::MAX)
    }

    fn int(&mut self, ty: Type, bits: u128) -> Value {
        self.body.add_constant(Constant::from_bits(ty, bits))
    }

    fn is_constant(&self, value: Value) -> bool {
        matches!(self.body[value].op, Op::Const(_))
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.body.as_constant(value).is_some_and(Constant::is_undefined)
    }

    /// The operands of `value`, if it is an `op`.
    fn as_binary(&self, op: BinOp, value: Value) -> Option<(Value, Value)> {
        let data = &self.body[value];
        matches!(data.op, Op::Binary(it) if it == op).then(|| (data.args[0], data.args[1]))
    }

    /// The operands of `value`, if it is an `op` with an integer constant on the right.
    fn as_with_int(&self, op: BinOp, value: Value) -> Option<(Value, u128)> {
        let (lhs, rhs) = self.as_binary(op, value)?;
        Some((lhs, self.body.as_int(rhs)?))
    }

    fn as_cast(&self, op: CastOp, value: Value) -> Option<Value> {
        matches!(self.body[value].op, Op::Cast(it) if it == op).then(|| self.body[value].args[0])
    }

    /// What a boolean is the negation of.
    fn as_not(&self, value: Value) -> Option<Value> {
        let (operand, bits) = self.as_with_int(BinOp::Xor, value)?;
        (bits == 1 && self.body.ty(value) == Type::I1).then_some(operand)
    }
}
