//! The control flow graph of a body.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Body, Builder, Op, Table, Value};

/// Each block's distinct predecessors, in layout order, as they were when this was computed.
pub struct Predecessors(Table<Block, SmallVec<[Block; 4]>>);

impl Predecessors {
    #[inline]
    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(block).map_or(&[], |blocks| blocks)
    }
}

impl Body {
    #[inline]
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// `None` while the block is being built.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Value> {
        self[block].insts.last().copied().filter(|&inst| self[inst].op.is_terminator())
    }

    /// One for each edge, so a block may repeat.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |inst| &self[inst].blocks)
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> {
        let insts = self[block].insts.iter().copied().filter(|&inst| self[inst].op != Op::Alias);
        insts.take_while(|&inst| self[inst].op == Op::Phi)
    }

    pub fn predecessors(&self) -> Predecessors {
        let mut map = self.default_block_table::<SmallVec<_>>();
        for &block in &self.layout {
            for &successor in self.successors(block) {
                let known = &mut map[successor];
                if known.last() != Some(&block) {
                    known.push(block);
                }
            }
        }
        Predecessors(map)
    }

    /// The reachable blocks, each before its successors but for back edges. The first successor of
    /// a branch comes before the second.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.layout.len());
        let mut seen = self.block_table(false);
        let mut stack: SmallVec<[_; 16]> =
            smallvec![(self.entry(), self.successors(self.entry()).iter().rev())];
        seen[self.entry()] = true;
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&&successor| !std::mem::replace(&mut seen[successor], true)) {
                Some(&next) => stack.push((next, self.successors(next).iter().rev())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Puts the layout in reverse postorder, so that only phis use a value before its definition.
    /// Unreachable blocks leave it, and phis lose their entries for them.
    pub fn sort_blocks(&mut self) {
        if self.layout.len() == 1 {
            return;
        }
        let order = self.reverse_postorder();
        if order.len() != self.layout.len() {
            let mut is_reachable = self.block_table(false);
            order.iter().for_each(|&block| is_reachable[block] = true);
            let phis: Vec<_> = order.iter().flat_map(|&block| self.phis(block)).collect();
            for phi in phis {
                self[phi].retain_incoming(|block| is_reachable[block]);
            }
        }
        self.layout = order;
    }

    /// Moves the instructions from `position` on to a new block, which `block` then jumps to.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let rest = self.add_block();
        self[rest].insts = self[block].insts.split_off(position);
        for edge in 0..self.successors(rest).len() {
            self.rename_predecessor(self.successors(rest)[edge], block, rest);
        }
        let origin = self[self[rest].insts[0]].origin;
        Builder { origin, ..Builder::new(self, block) }.br(rest);
        rest
    }

    /// Tells the phis of `block` that what came from `old` now comes from `new`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        for phi in self.phis(block).collect::<SmallVec<[_; 8]>>() {
            self[phi].blocks.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        }
    }
}
