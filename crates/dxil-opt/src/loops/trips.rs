//! Counting a loop's trips by running it on what is known at compile time.
//!
//! Any counter that folds will do: one that is shifted, a float, a pointer into an array. A branch
//! on an unknown value is taken both ways, so the count is an upper bound.

use dxil_ir::{Block, Body, Constant, Llvm, Op, Symbols, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Loop;
use crate::{flow::branch_target, fold::fold, memory::address::Address, simplify::read_constant};

pub(super) struct Trips {
    /// How often the header runs, at most.
    pub(super) count: usize,
    /// An estimate of the scalar instructions that remain of all trips after folding.
    pub(super) cost: usize,
}

#[derive(Clone, PartialEq)]
enum Known {
    Constant(Constant),
    Pointer(Address),
}

struct Simulator<'a> {
    body: &'a Body,
    symbols: &'a dyn Symbols,
    /// What is known in this trip. A pointer of the loop has a key even if it is unknown.
    values: FxHashMap<Value, Option<Known>>,
    /// The edges that this trip may take.
    edges: FxHashSet<(Block, Block)>,
    reached: FxHashSet<Block>,
    visited: FxHashSet<Block>,
    cost: usize,
}

/// `None` if the loop may go on for longer than the limits allow. It runs at most `fuel`
/// instructions, and takes those from it.
pub(super) fn count(
    body: &Body,
    symbols: &dyn Symbols,
    it: &Loop,
    limit: &Trips,
    fuel: &mut usize,
) -> Option<Trips> {
    let mut simulator = Simulator::new(body, symbols);
    let header = it.header();
    let phis: Vec<_> = body.phis(header).collect();
    let mut state: Vec<_> =
        phis.iter().map(|&phi| simulator.meet(phi, |from| !it.contains(from))).collect();
    // With none of these known, counting leads nowhere.
    let tests: Vec<_> = it.insts(body).filter_map(|inst| test(body, inst)).collect();
    let size = it.insts(body).count();
    for count in 1..=limit.count {
        *fuel = fuel.checked_sub(size)?;
        simulator.run_trip(it, phis.iter().copied().zip(state.iter().cloned()));
        if simulator.cost > limit.cost {
            return None;
        }
        let repeats = |from| simulator.edges.contains(&(from, header));
        if !it.latches.iter().any(|&latch| repeats(latch)) {
            return Some(Trips { count, cost: simulator.cost });
        }
        let next: Vec<_> = phis.iter().map(|&phi| simulator.meet(phi, repeats)).collect();
        if next == state || !tests.iter().any(|&test| simulator.constant(test).is_some()) {
            return None;
        }
        state = next;
    }
    None
}

/// The result of a comparison, or the condition of a branch.
fn test(body: &Body, inst: Value) -> Option<Value> {
    match body[inst].op {
        Op::ICmp(_) | Op::FCmp(_) => Some(inst),
        Op::CondBr | Op::Switch => Some(body[inst].args[0]),
        _ => None,
    }
}

impl<'a> Simulator<'a> {
    fn new(body: &'a Body, symbols: &'a dyn Symbols) -> Simulator<'a> {
        let (values, edges, reached, visited) = Default::default();
        Simulator { body, symbols, values, edges, reached, visited, cost: 0 }
    }

    fn run_trip(&mut self, it: &Loop, phis: impl Iterator<Item = (Value, Option<Known>)>) {
        self.values.clear();
        self.values.extend(self.body.phis(it.header()).map(|phi| (phi, None)).chain(phis));
        self.edges.clear();
        self.reached.clear();
        self.visited.clear();
        for &block in &it.blocks {
            if block == it.header() || self.reached.contains(&block) {
                self.run_block(block, block == it.header());
            }
            self.visited.insert(block);
        }
    }

    fn run_block(&mut self, block: Block, is_header: bool) {
        for &inst in &self.body[block].insts {
            let data = &self.body[inst];
            let known = match data.op {
                Op::Phi if is_header => continue,
                // The header of an inner loop.
                Op::Phi if !data.blocks.iter().all(|from| self.visited.contains(from)) => None,
                Op::Phi => self.meet(inst, |from| self.edges.contains(&(from, block))),
                op if op.is_terminator() => return self.branch(block, inst),
                _ => self.evaluate(inst),
            };
            self.cost += if known.is_none() { cost(self.body, inst) } else { 0 };
            if known.is_some() || data.ty.is_ptr() {
                self.values.insert(inst, known);
            }
        }
    }

    fn branch(&mut self, block: Block, branch: Value) {
        let data = &self.body[branch];
        let condition = data.args.first().and_then(|&it| self.constant(it)?.as_int());
        let decided = condition
            .filter(|_| data.op != Op::Ret)
            .map(|bits| [branch_target(self.body, data, bits)]);
        let targets = decided.as_ref().map_or(&data.blocks[..], |it| it);
        self.cost += if targets.len() > 1 { 2 } else { 0 };
        self.edges.extend(targets.iter().map(|&target| (block, target)));
        self.reached.extend(targets);
    }

    /// What a phi is if all the edges that may be taken agree.
    fn meet(&self, phi: Value, is_taken: impl Fn(Block) -> bool) -> Option<Known> {
        let is_defined = |it| !self.body.as_constant(it).is_some_and(Constant::is_undefined);
        let entries =
            self.body[phi].incoming().filter(|&(from, it)| is_taken(from) && is_defined(it));
        let mut values = entries.map(|(_, value)| self.known(value));
        let first = values.next()??;
        values.all(|it| it.as_ref() == Some(&first)).then_some(first)
    }

    fn evaluate(&self, inst: Value) -> Option<Known> {
        let data = &self.body[inst];
        let constant = match (data.op, data.call_args()) {
            (Op::Gep(source), [base, indices @ ..]) => {
                let indices = indices.iter().map(|&it| self.constant(it));
                let offset = self.symbols.data_layout().gep_offset(source, indices)?;
                let mut address = self.pointer(*base)?;
                address.advance(offset);
                return Some(Known::Pointer(address));
            }
            (Op::Llvm(Llvm::Break), _) => Constant::bool(true),
            (Op::Select, &[condition, if_true, if_false]) => {
                return self.known(if self.constant(condition)?.as_int()? == 1 {
                    if_true
                } else {
                    if_false
                });
            }
            (Op::Load { .. }, &[pointer]) => {
                read_constant(self.symbols, &self.pointer(pointer)?, data.ty)?
            }
            (Op::ICmp(predicate), &[lhs, rhs]) if self.body.ty(lhs).is_ptr() => {
                Constant::bool(self.pointer(lhs)?.compare(predicate, &self.pointer(rhs)?)?)
            }
            (_, &[first, ..]) if self.constant(first).is_none() => self.absorbing_operand(inst)?,
            (op, args) => {
                match args.iter().map(|&it| self.constant(it)).collect::<Option<SmallVec<[_; 4]>>>()
                {
                    Some(args) => fold(op, data.ty, &args)?,
                    None => self.absorbing_operand(inst)?,
                }
            }
        };
        Some(Known::Constant(constant))
    }

    /// `i < n && unknown` is false once the counter runs out.
    fn absorbing_operand(&self, inst: Value) -> Option<Constant> {
        let data = &self.body[inst];
        let absorbing = match data.op {
            Op::Binary(dxil_ir::BinOp::And) => Constant::bool(false),
            Op::Binary(dxil_ir::BinOp::Or) => Constant::bool(true),
            _ => return None,
        };
        data.args.iter().any(|&arg| self.constant(arg) == Some(&absorbing)).then_some(absorbing)
    }

    fn known(&self, value: Value) -> Option<Known> {
        match self.values.get(&value) {
            Some(known) => known.clone(),
            None if self.body.ty(value).is_ptr() => {
                Some(Known::Pointer(Address::of(self.body, self.symbols.data_layout(), value)))
            }
            None => self.body.as_constant(value).cloned().map(Known::Constant),
        }
    }

    fn constant(&self, value: Value) -> Option<&Constant> {
        self.body.as_constant(value).or_else(|| match self.values.get(&value)? {
            Some(Known::Constant(constant)) => Some(constant),
            _ => None,
        })
    }

    fn pointer(&self, value: Value) -> Option<Address> {
        match self.known(value)? {
            Known::Pointer(address) => Some(address),
            Known::Constant(_) => None,
        }
    }
}

/// Roughly how many scalar instructions `inst` becomes.
pub(super) fn cost(body: &Body, inst: Value) -> usize {
    match body[inst].op {
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::InsertValue(_) => 0,
        _ => body.ty(inst).lanes() as usize,
    }
}
