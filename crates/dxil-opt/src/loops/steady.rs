//! Variables that a loop would change only if they had changed already.
//!
//! This is conditional constant propagation. It supposes that no back edge is taken, and gives up
//! what each walk over the blocks disproves, until one disproves nothing.

use dxil_ir::{BinOp, Block, Body, Constant, Op, Table, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Loop;
use crate::{flow::branch_target, fold::fold};

/// A walk carries a change once around a loop.
const MAX_WALKS: usize = 12;

/// A scalar integer only ever moves down this list.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Unreached,
    Bits(u64),
    Varying,
}

struct Propagator<'a> {
    body: &'a Body,
    values: Table<Value, Known>,
    edges: FxHashSet<(Block, Block)>,
    reached: Table<Block, bool>,
}

/// Replaces each integer phi that has one value.
pub(crate) fn fold_steady_variables(body: &mut Body, loops: &[Loop]) -> bool {
    if !loops.iter().any(|it| body.phis(it.header()).any(|phi| may_be_steady(body, it, phi))) {
        return false;
    }
    let (values, reached) = (body.value_table(Known::Unreached), body.block_table(false));
    let mut propagator = Propagator { body, values, edges: FxHashSet::default(), reached };
    propagator.reached[body.entry()] = true;
    if (0..MAX_WALKS).all(|_| propagator.walk()) {
        return false;
    }
    let phis = body.layout.iter().flat_map(|&block| body.phis(block));
    let steady = Vec::from_iter(phis.filter_map(|phi| Some((phi, propagator.constant(phi)?))));
    for (phi, constant) in &steady {
        let constant = body.add_constant(constant.clone());
        body.replace(*phi, constant);
    }
    if !steady.is_empty() {
        body.resolve_aliases();
    }
    !steady.is_empty()
}

/// Counters are many, and never steady.
fn may_be_steady(body: &Body, it: &Loop, phi: Value) -> bool {
    body.ty(phi).is_int()
        && body[phi].incoming().all(|(from, value)| match it.contains(from) {
            true => body[value].op != Op::Binary(BinOp::Add),
            false => body.as_constant(value).is_some(),
        })
}

impl Propagator<'_> {
    /// Returns whether it learnt anything.
    fn walk(&mut self) -> bool {
        let (body, edges, mut changed) = (self.body, self.edges.len(), false);
        for &block in &body.layout {
            if !self.reached[block] {
                continue;
            }
            for &inst in &body[block].insts {
                let (data, before) = (&body[inst], self.values[inst]);
                if data.op.is_terminator() {
                    self.branch(block, inst);
                } else if before != Known::Varying && is_followed(body, inst) {
                    self.values[inst] = before.meet(self.evaluate(block, inst));
                    changed |= self.values[inst] != before;
                }
            }
        }
        changed || self.edges.len() > edges
    }

    fn branch(&mut self, block: Block, branch: Value) {
        let data = &self.body[branch];
        let decided = match (data.op, data.args.first().map(|&it| self.known(it))) {
            (Op::CondBr | Op::Switch, Some(Known::Bits(bits))) => {
                Some([branch_target(self.body, data, bits.into())])
            }
            _ => None,
        };
        for &target in decided.as_ref().map_or(&data.blocks[..], |it| it) {
            self.edges.insert((block, target));
            self.reached[target] = true;
        }
    }

    fn evaluate(&self, block: Block, inst: Value) -> Known {
        let data = &self.body[inst];
        let has = |bits| data.args.iter().any(|&it| self.known(it) == Known::Bits(bits));
        match (data.op, data.call_args()) {
            (Op::Phi, _) => {
                let is_defined =
                    |it| !self.body.as_constant(it).is_some_and(Constant::is_undefined);
                let taken =
                    data.incoming().filter(|&(from, _)| self.edges.contains(&(from, block)));
                let inputs = taken.filter(|&(_, it)| is_defined(it)).map(|(_, it)| self.known(it));
                // What is unset may be any one value.
                inputs.reduce(Known::meet).unwrap_or(Known::Bits(0))
            }
            (Op::Select, &[condition, if_true, if_false]) => match self.known(condition) {
                Known::Bits(bits) => self.known(if bits == 1 { if_true } else { if_false }),
                _ => self.known(if_true).meet(self.known(if_false)),
            },
            (Op::Binary(BinOp::And), _) if has(0) => Known::Bits(0),
            (Op::Binary(BinOp::Or), _) if data.ty.int_bits() == Some(1) && has(1) => Known::Bits(1),
            (op @ (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_)), args) => {
                let args: Option<SmallVec<[_; 2]>> =
                    args.iter().map(|&it| self.constant(it)).collect();
                let result =
                    args.and_then(|it| fold(op, data.ty, &SmallVec::<[_; 2]>::from_iter(&it)));
                Known::of(result.and_then(|it| it.as_int()))
            }
            _ => Known::Varying,
        }
    }

    fn known(&self, value: Value) -> Known {
        match self.body[value].op.is_instruction() {
            _ if !is_followed(self.body, value) => Known::Varying,
            true => self.values[value],
            false => Known::of(self.body.as_int(value)),
        }
    }

    fn constant(&self, value: Value) -> Option<Constant> {
        let Known::Bits(bits) = self.known(value) else { return None };
        Some(Constant::from_bits(self.body.ty(value), bits.into()))
    }
}

fn is_followed(body: &Body, value: Value) -> bool {
    body.ty(value).int_bits().is_some_and(|it| it <= 64)
}

impl Known {
    fn of(bits: Option<u128>) -> Known {
        bits.map_or(Known::Varying, |it| Known::Bits(it as u64))
    }

    fn meet(self, other: Known) -> Known {
        match self {
            Known::Unreached => other,
            _ if other == self || other == Known::Unreached => self,
            _ => Known::Varying,
        }
    }
}
