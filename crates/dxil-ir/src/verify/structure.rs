//! The shape of control flow that is written out. Drivers and translators turn DXIL back into nested
//! statements, by heuristics that fail on much that is valid. This shape leaves them nothing to guess:
//!
//! - One block ends the function.
//! - A **loop** is entered from one block that leads nowhere else. It has one latch, which chooses
//!   between the header and the loop's *exit*, and only the loop leads to that exit. Every other way
//!   out is a *break*: an edge to the exit, or to one block that only jumps there.
//! - The arms of a **branch**, unless they break, all go on to one block. So there is no `continue`, no
//!   early `return`, and no leaving two loops at once.
//! - The cases of a **switch** all go on to a block that only they lead to. None falls through or
//!   breaks, and a switch is no loop's header.

use crate::{Block, Body, Diagnostic, Dominators, Function, LoopForest, Op, Predecessors, Table};

/// The first rule that a valid function, with its blocks in reverse postorder, breaks.
pub fn verify_structure(function: &Function) -> Result<(), Diagnostic> {
    let body = &function.body;
    let predecessors = body.predecessors();
    let mut verifier = Verifier {
        body,
        dominators: Dominators::new(body, &predecessors),
        loops: LoopForest::new(body, &predecessors),
        predecessors,
        exits: body.block_table(None),
        regions: body.block_table(Region::default()),
    };
    verifier.run().map_err(|(block, message)| {
        let branch = body.terminator(block).expect("the function is valid");
        Diagnostic::error(function.place(branch), message)
    })
}

type Checked<T> = Result<T, (Block, &'static str)>;

struct Verifier<'a> {
    body: &'a Body,
    predecessors: Predecessors,
    dominators: Dominators,
    loops: LoopForest,
    /// Of each loop that can end.
    exits: Table<Block, Option<Block>>,
    regions: Table<Block, Region>,
}

/// A block, and all that it dominates within its loop.
#[derive(Clone, Copy, Default)]
struct Region {
    /// Where control goes afterwards, unless that is round the loop or out of the function.
    next: Option<Block>,
    breaks: bool,
}

fn require(holds: bool, block: Block, message: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err((block, message)) }
}

impl Verifier<'_> {
    fn run(&mut self) -> Checked<()> {
        let body = self.body;
        let mut ends = body.layout.iter().filter(|&&it| body.successors(it).is_empty());
        ends.nth(1).map_or(Ok(()), |&it| Err((it, "the function ends in several blocks")))?;
        for &header in self.loops.headers() {
            self.exits[header] = self.exit(header)?;
        }
        for &block in body.layout.iter().rev() {
            let inside = self.region(block)?;
            self.regions[block] = match self.loops.is_header(block) {
                true => self.exits[block].map_or(Region::default(), |exit| self.regions[exit]),
                false => inside,
            };
        }
        Ok(())
    }

    fn exit(&self, header: Block) -> Checked<Option<Block>> {
        let is_inside = |block: Block| self.loops.contains(header, block);
        let &[entry, latch] = self.predecessors.of(header) else {
            return Err((header, "a loop has several ways in or back"));
        };
        require(self.body.successors(entry).len() == 1, entry, "a loop is entered from a branch")?;
        require(!self.is_switch(header), header, "a loop's header is a switch")?;
        let is_own = self.loops.innermost(latch) == Some(header) && !self.is_switch(latch);
        require(is_own, latch, "a loop goes round from inside another construct")?;
        let Some(&exit) = self.body.successors(latch).iter().find(|&&it| it != header) else {
            return Ok(None);
        };
        require(!is_inside(exit), latch, "a latch stays in its loop")?;
        let breaks = |&from: &Block| {
            is_inside(from) || matches!(self.predecessors.of(from), &[it] if is_inside(it))
        };
        let is_dedicated = self.predecessors.of(exit).iter().all(breaks);
        require(is_dedicated, latch, "a loop shares its exit").map(|()| Some(exit))
    }

    fn region(&self, block: Block) -> Checked<Region> {
        let header = self.loops.innermost(block);
        let mut region = Region::default();
        for &successor in self.body.successors(block) {
            let arm = match header {
                Some(header) if successor == header => continue,
                Some(header) if !self.loops.contains(header, successor) => {
                    self.check_break(block, successor, header)?;
                    Region { next: None, breaks: true }
                }
                _ if self.is_arm(successor) => self.regions[successor],
                _ => Region { next: Some(successor), breaks: false },
            };
            let agrees = region.next.zip(arm.next).is_none_or(|(one, other)| one == other);
            require(agrees, block, "the arms of a branch go on to different blocks")?;
            region = Region { next: region.next.or(arm.next), breaks: region.breaks | arm.breaks };
        }
        let merge =
            region.next.filter(|&it| self.dominators.immediate_dominator(it) == Some(block));
        if self.is_switch(block) {
            require(!region.breaks, block, "a switch leaves its loop")?;
            require(merge == region.next, block, "a switch shares the block where its cases meet")?;
        }
        Ok(merge.map_or(region, |merge| {
            let rest = self.regions[merge];
            Region { breaks: region.breaks | rest.breaks, ..rest }
        }))
    }

    fn check_break(&self, from: Block, to: Block, header: Block) -> Checked<()> {
        let exit =
            self.exits[header].ok_or((from, "a loop that can end is not tested at its foot"))?;
        let is_break = to == exit || self.is_arm(to) && self.body.successors(to) == [exit];
        require(is_break, from, "a loop has several exits")
    }

    /// Whether one block leads here, besides a latch.
    fn is_arm(&self, block: Block) -> bool {
        self.predecessors.of(block).len() == 1 + usize::from(self.loops.is_header(block))
    }

    fn is_switch(&self, block: Block) -> bool {
        self.body.terminator(block).is_some_and(|it| self.body[it].op == Op::Switch)
    }
}
