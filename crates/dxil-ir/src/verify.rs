//! The rules that later stages rely on:
//!
//! - a block is phis, then other instructions, then one terminator; nothing jumps to the entry;
//! - a phi has exactly one value for each predecessor;
//! - in reachable code, a definition dominates its uses;
//! - operands and results have the types that their operation demands.

mod structure;
mod typing;

pub use structure::verify_structure;
pub(crate) use typing::cast;
pub use typing::gep;

use crate::{Block, Body, Diagnostic, Dominators, Function, Op, Place, Predecessors, Table, Value};

/// Everything that is wrong with a function. Aliases must be resolved.
pub fn verify(function: &Function) -> Result<(), Vec<Diagnostic>> {
    let mut verifier = Verifier {
        function,
        body: &function.body,
        positions: function.body.value_table(None),
        errors: Vec::new(),
    };
    verifier.structure();
    if verifier.errors.is_empty() {
        verifier.flow();
    }
    if verifier.errors.is_empty() { Ok(()) } else { Err(verifier.errors) }
}

struct Verifier<'a> {
    function: &'a Function,
    body: &'a Body,
    positions: Table<Value, Option<(Block, u32)>>,
    errors: Vec<Diagnostic>,
}

impl Verifier<'_> {
    #[cold]
    fn report(&mut self, inst: Value, message: impl Into<String>) {
        self.errors.push(Diagnostic::error(self.function.place(inst), message));
    }

    #[cold]
    fn report_function(&mut self, message: &str) {
        self.errors.push(Diagnostic::error(Place::Symbol(self.function.name().clone()), message));
    }

    fn structure(&mut self) {
        let body = self.body;
        if body.layout.is_empty() {
            self.report_function("a function body requires at least one basic block");
        }
        for &block in &body.layout {
            let insts = &body[block].insts;
            if body.terminator(block).is_none() {
                self.report_function("Basic Block does not have terminator!");
            }
            let mut in_phis = true;
            for (position, &inst) in (0..).zip(insts) {
                let op = body[inst].op;
                if !op.is_instruction() {
                    self.report(inst, format!("a block lists {op:?}, which is no instruction"));
                } else if self.positions[inst].replace((block, position)).is_some() {
                    self.report(inst, "an instruction is listed twice");
                } else if op == Op::Phi && !in_phis {
                    self.report(inst, "PHI nodes not grouped at top of basic block!");
                } else if op.is_terminator() && position as usize + 1 != insts.len() {
                    self.report(inst, "Terminator found in the middle of a basic block!");
                } else if let Err(message) = typing::instruction(self.function, inst) {
                    self.report(inst, message);
                }
                in_phis &= op == Op::Phi;
            }
        }
    }

    fn flow(&mut self) {
        let body = self.body;
        let is_straight = body.layout.len() == 1 && body.successors(body.entry()).is_empty();
        if is_straight {
            self.phis(body.entry(), &[]);
            return self.uses(body.entry(), None);
        }
        let predecessors = body.predecessors();
        if !self.edges(&predecessors) {
            return;
        }
        let dominators = Dominators::new(body, &predecessors);
        for &block in &body.layout {
            self.phis(block, predecessors.of(block));
            if dominators.is_reachable(block) {
                self.uses(block, Some(&dominators));
            }
        }
    }

    /// Whether every edge leads to a block that it may.
    fn edges(&mut self, predecessors: &Predecessors) -> bool {
        let body = self.body;
        let mut is_placed = body.block_table(false);
        body.layout.iter().for_each(|&block| is_placed[block] = true);
        for terminator in body.layout.iter().filter_map(|&block| body.terminator(block)) {
            if !body[terminator].blocks.iter().all(|&target| is_placed[target]) {
                self.report(terminator, "a branch leads to a block outside the layout");
            }
        }
        if let Some(jump) =
            predecessors.of(body.entry()).first().and_then(|&it| body.terminator(it))
        {
            self.report(jump, "Entry block to function must not have predecessors!");
        }
        self.errors.is_empty()
    }

    fn phis(&mut self, block: Block, predecessors: &[Block]) {
        let sorted = |blocks: &[Block]| {
            let mut blocks = blocks.to_vec();
            blocks.sort_unstable();
            blocks
        };
        for phi in self.body.phis(block) {
            let blocks = &self.body[phi].blocks[..];
            if blocks != predecessors && sorted(blocks) != sorted(predecessors) {
                self.report(phi, "PHI node entries do not match predecessors!");
            }
        }
    }

    fn uses(&mut self, block: Block, dominators: Option<&Dominators>) {
        let body = self.body;
        for (position, &inst) in (0..).zip(&body[block].insts) {
            let data = &body[inst];
            for (index, &arg) in data.args.iter().enumerate() {
                let used_at = match data.op {
                    Op::Phi => (data.blocks[index], u32::MAX),
                    _ => (block, position),
                };
                if let Err(message) = self.is_available(arg, used_at, dominators) {
                    self.report(inst, message);
                }
            }
        }
    }

    #[inline]
    fn is_available(
        &self,
        value: Value,
        (block, position): (Block, u32),
        dominators: Option<&Dominators>,
    ) -> Result<(), &'static str> {
        match self.body[value].op {
            Op::Param(_) | Op::Const(_) | Op::Metadata => return Ok(()),
            Op::Alias => return Err("an operand is an unresolved alias"),
            _ => {}
        }
        let (home, index) = self.positions[value].ok_or("an operand is in no block")?;
        let dominates = match dominators {
            Some(tree) if home != block => tree.dominates(home, block) || !tree.is_reachable(block),
            _ => index < position,
        };
        if dominates { Ok(()) } else { Err("Instruction does not dominate all uses!") }
    }
}
