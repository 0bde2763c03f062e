//! Replacing short branches with straight code that computes both sides.

use dxil_ir::{BinOp, Block, Body, Builder, Constant, Effects, Op, Table, Value};

use super::{LOOP_HINTS, edges_in, incoming, make_jump, phis, terminator};
use crate::fold::is_lanewise;

/// The scalar operations that may run needlessly in order to save a branch.
const BUDGET: u32 = 6;
/// The same, under `[flatten]`.
const HINTED_BUDGET: u32 = 256;
/// Editing a phi takes time in proportion to its entries.
const MAX_JOINED_EDGES: u32 = 128;

struct Flattener<'a> {
    body: &'a mut Body,
    edges_in: Table<Block, u32>,
}

pub(crate) fn flatten(body: &mut Body) -> bool {
    let mut flattener = Flattener { edges_in: edges_in(body), body };
    let mut changed = false;
    for position in (0..flattener.body.layout.len()).rev() {
        let head = flattener.body.layout[position];
        while flattener.flatten(head).is_some() {
            changed = true;
        }
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

impl Flattener<'_> {
    fn flatten(&mut self, head: Block) -> Option<()> {
        let branch = terminator(self.body, head);
        let data = &self.body[branch];
        let (Op::CondBr, &[if_true, if_false]) = (data.op, &data.blocks[..]) else { return None };
        let hint = data
            .attachment("hlsl.controlflow.hint")
            .and_then(|it| it.operands().next_back()?.as_u32());
        let budget = match hint {
            _ if if_true == if_false || data.attachment(LOOP_HINTS).is_some() => return None,
            Some(1) => return None,
            Some(2) => HINTED_BUDGET,
            _ => BUDGET,
        };
        self.diamond(head, [if_true, if_false], budget)
            .or_else(|| self.chain(head, if_true, if_false, true))
            .or_else(|| self.chain(head, if_false, if_true, false))
    }

    /// Both sides meet at once, so the phis there become selects.
    fn diamond(&mut self, head: Block, sides: [Block; 2], budget: u32) -> Option<()> {
        let next = sides.map(|side| match self.body.successors(side) {
            &[next] if self.edges_in[side] == 1 => Some(next),
            _ => None,
        });
        let (join, ends) = match next {
            [Some(a), Some(b)] if a == b => (a, sides),
            [Some(join), _] if join == sides[1] => (join, [sides[0], head]),
            [_, Some(join)] if join == sides[0] => (join, [head, sides[1]]),
            _ => return None,
        };
        let arms = || ends.into_iter().filter(|&it| it != head);
        let cost = arms().map(|arm| self.cost(arm)).sum::<Option<u32>>()?;
        (cost <= budget && join != head && self.can_select(join, ends)).then_some(())?;

        let branch = terminator(self.body, head);
        let condition = self.body[branch].args[0];
        self.body[head].insts.pop();
        arms().for_each(|arm| self.hoist(arm, head));
        self.select_phis(head, join, condition, ends);
        self.body[head].insts.push(branch);
        make_jump(self.body, branch, join);
        self.edges_in[join] -= 1;
        Some(())
    }

    /// `inner` tests more and may also go to `shared`, so one branch on both conditions will do.
    fn chain(&mut self, head: Block, inner: Block, shared: Block, inner_if: bool) -> Option<()> {
        let (branch, inner_branch) = (terminator(self.body, head), terminator(self.body, inner));
        let second = &self.body[inner_branch];
        let (onward, onward_if) = match (second.op, &second.blocks[..]) {
            (Op::CondBr, &[it, other]) if other == shared => (it, true),
            (Op::CondBr, &[other, it]) if other == shared => (it, false),
            _ => return None,
        };
        let is_unhinted = second.attachments.is_empty() && self.body[branch].attachments.is_empty();
        let is_simple =
            is_unhinted && self.edges_in[inner] == 1 && ![shared, head].contains(&onward);
        (is_simple && self.edges_in[onward] <= MAX_JOINED_EDGES && self.cost(inner)? <= BUDGET / 2)
            .then_some(())?;
        let ends = if inner_if { [inner, head] } else { [head, inner] };
        self.can_select(shared, ends).then_some(())?;
        let differs = |phi| incoming(self.body, phi, head) != incoming(self.body, phi, inner);
        (self.body.phis(shared).filter(|&phi| differs(phi)).count() <= 1).then_some(())?;

        let conditions = [self.body[branch].args[0], second.args[0]];
        self.body[head].insts.pop();
        self.hoist(inner, head);
        self.select_phis(head, shared, conditions[0], ends);
        let mut b = Builder { origin: self.body[branch].origin, ..Builder::new(self.body, head) };
        let mut first = conditions[0];
        if inner_if != onward_if {
            let all = b.constant(Constant::bool(true));
            first = b.binary(BinOp::Xor, first, all);
        }
        let both = b.binary(if onward_if { BinOp::And } else { BinOp::Or }, first, conditions[1]);
        b.append(branch);
        self.body[branch].args[0] = both;
        self.body[branch].blocks = self.body[inner_branch].blocks.clone();
        self.body.rename_predecessor(onward, inner, head);
        self.edges_in[shared] -= 1;
        Some(())
    }

    /// What it costs to run `block` needlessly, if that is safe.
    fn cost(&self, block: Block) -> Option<u32> {
        let (_, insts) = self.body[block].insts.split_last()?;
        let is_latch = self.body[terminator(self.body, block)].attachment(LOOP_HINTS).is_some();
        (!is_latch && insts.len() <= 2 * HINTED_BUDGET as usize).then_some(())?;
        insts.iter().map(|&inst| speculation_cost(self.body, inst)).sum()
    }

    fn can_select(&self, join: Block, ends: [Block; 2]) -> bool {
        self.edges_in[join] <= MAX_JOINED_EDGES
            && self.body.phis(join).all(|phi| {
                self.body.ty(phi).bits().is_some()
                    || incoming(self.body, phi, ends[0]) == incoming(self.body, phi, ends[1])
            })
    }

    /// Leaves only the terminator in `arm`.
    fn hoist(&mut self, arm: Block, head: Block) {
        let end = self.body[arm].insts.len() - 1;
        let insts: Vec<_> = self.body[arm].insts.drain(..end).collect();
        self.body[head].insts.extend(insts);
    }

    /// Replaces the entries for `ends` with one for `head`.
    fn select_phis(&mut self, head: Block, join: Block, condition: Value, ends: [Block; 2]) {
        for phi in phis(self.body, join) {
            let [if_true, if_false] = ends.map(|end| incoming(self.body, phi, end));
            let mut b =
                Builder { origin: self.body[condition].origin, ..Builder::new(self.body, head) };
            let value =
                if if_true == if_false { if_true } else { b.select(condition, if_true, if_false) };
            self.body[phi].retain_incoming(|from| !ends.contains(&from));
            self.body[phi].add_incoming(head, value);
        }
    }
}

fn speculation_cost(body: &Body, inst: Value) -> Option<u32> {
    let data = &body[inst];
    let is_safe_divisor = |it: &Constant| it.as_signed().is_some_and(|it| it != 0 && it != -1);
    let per_lane = match data.op {
        _ if body.effects(inst) != Effects::empty() => return None,
        Op::ExtractElement | Op::InsertElement if body.as_int(*data.args.last()?).is_none() => {
            return None;
        }
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::ExtractValue(_) => 0,
        Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) => {
            body.as_constant(data.args[1]).filter(|it| is_safe_divisor(it)).map(|_| 3)?
        }
        Op::Binary(BinOp::FDiv | BinOp::FRem) => 2,
        op if !is_lanewise(op) || data.ty.bits().is_none() => return None,
        Op::Llvm(_) | Op::Dx(_) => 2,
        _ => 1,
    };
    Some(per_lane * data.ty.lanes().min(HINTED_BUDGET))
}
