//! Giving control flow the shape that [`dxil_ir::verify_structure`] describes. No code is copied.
//!
//! One sweep visits the blocks in the order of nested statements. An edge whose target is still to
//! come is *open*. Where a construct ends, its open edges are gathered in one block, with a phi that
//! says where each was going, and later tests of that phi send them on. Code that is structured
//! already comes out as it went in.

mod edge;
mod schedule;

use dxil_ir::{Attachment, Block, Body, Builder, Dominators, Op, Table, Type, Value};

use self::{
    edge::Edge,
    schedule::{Schedule, Step, Time},
};
use crate::{
    dead_code::remove_dead_code,
    flow::{LOOP_HINTS, merge_blocks, phis, terminator},
    memory::{demote_undominated_values, promote},
};

/// Expects a reducible function in reverse postorder, and leaves it so.
pub(crate) fn structure(body: &mut Body) -> bool {
    if body.layout.len() == 1 {
        return false;
    }
    merge_returns(body);
    let schedule = Schedule::new(body);
    let mut sweep = Sweep {
        marks: body.block_table(0),
        holders: vec![0; schedule.steps.len()],
        body,
        schedule: &schedule,
        open: Vec::new(),
        loops: Vec::new(),
        now: 0,
        has_added_blocks: false,
        has_added_paths: false,
    };
    for (now, &step) in (0..).zip(&schedule.steps) {
        sweep.now = now;
        match step {
            Step::Enter(block) => sweep.enter(block),
            Step::EndSwitch(block) => sweep.end_switch(block),
            Step::EndLoop(header) => sweep.end_loop(header),
        }
    }

    let Sweep { has_added_blocks, has_added_paths, .. } = sweep;
    if has_added_blocks {
        body.sort_blocks();
        if has_added_paths && demote_undominated_values(body) {
            promote(body);
            remove_dead_code(body);
        }
        merge_blocks(body);
        if has_added_paths {
            remove_needless_phis(body);
        }
    }
    separate_switches_from_headers(body, &schedule);
    true
}

struct Sweep<'a> {
    body: &'a mut Body,
    schedule: &'a Schedule,
    /// In the order of their sources, so the edges of a construct are a suffix. `None` is closed.
    open: Vec<Option<Edge>>,
    /// How many edges were open when each block was entered.
    marks: Table<Block, usize>,
    /// For each step, how many edges may lead to it.
    holders: Vec<u32>,
    /// The loops around the current block, the innermost last.
    loops: Vec<OpenLoop>,
    now: Time,
    has_added_blocks: bool,
    /// Control flow has paths that no run takes, on which a value may be undefined.
    has_added_paths: bool,
}

struct OpenLoop {
    header: Block,
    breaks: Vec<Edge>,
    /// How many switches inside it are around the current block.
    switches: u32,
    hints: Option<Attachment>,
}

impl Sweep<'_> {
    fn enter(&mut self, block: Block) {
        let is_header = self.schedule.loops.is_header(block);
        if self.holders[self.now as usize] > 0 {
            self.close_edges_to(block, is_header);
        }
        self.marks[block] = self.open.len();
        if is_header {
            self.loops.push(OpenLoop {
                header: block,
                breaks: Vec::new(),
                switches: 0,
                hints: None,
            });
        }
        let branch = terminator(self.body, block);
        if let (Op::Switch, Some(innermost)) = (self.body[branch].op, self.loops.last_mut()) {
            innermost.switches += 1;
        }

        let mut targets = smallvec::SmallVec::<[Block; 4]>::from_slice(self.body.successors(block));
        self.take_hints(branch, &targets);
        targets.retain(|&mut target| !self.schedule.is_arm(target));
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            let time = self.schedule.arrival(block, target);
            self.holders[time as usize] += 1;
            self.open(Edge::new(block, target, time));
        }
    }

    /// A latch's hints belong to the innermost loop that it goes round.
    fn take_hints(&mut self, branch: Value, targets: &[Block]) {
        let attachments = &mut self.body[branch].attachments;
        if let Some(index) = attachments.iter().position(|it| it.kind == LOOP_HINTS) {
            let hints = attachments.remove(index);
            if let Some(owner) = self.loops.iter_mut().rfind(|it| targets.contains(&it.header)) {
                owner.hints = Some(hints);
            }
        }
    }

    /// Makes a break of the part of `edge` that leaves the loop, if it can be one, and opens the rest.
    fn open(&mut self, edge: Edge) {
        let breakable = self.loops.last().filter(|it| it.switches == 0).map(|it| it.header);
        let breakable = breakable.filter(|&header| self.now < self.schedule.last_exit(header));
        let Some(header) = breakable else { return self.open.push(Some(edge)) };
        let (stays, leaves) = self.split(edge, self.schedule.end(header));
        self.open.extend(stays.map(Some));
        self.loops.last_mut().expect("it was just read").breaks.extend(leaves);
    }

    fn close_edges_to(&mut self, block: Block, is_header: bool) {
        let (now, mut index) = (self.now, self.marks[self.schedule.parent(block)]);
        if self.holders[now as usize] > 1 {
            let edges = self.take_open_edges(index);
            if !is_header && edges.iter().all(|it| it.last_target() == now) {
                return edges.into_iter().for_each(|edge| edge.connect(self.body, block));
            }
            let gathered = self.gather(edges);
            self.open.push(Some(gathered));
        }
        while self.open[index].as_ref().is_none_or(|it| it.first_target() != now) {
            index += 1;
        }
        let edge = self.open[index].take().expect("it was just read");
        let (edge, rest) = self.split(edge, now);
        self.open[index] = rest;
        let mut edge = edge.expect("it leads here");
        if is_header && !edge.is_jump(self.body) {
            edge = self.gather_in_new_block(vec![edge]);
        }
        edge.connect(self.body, block);
    }

    fn end_switch(&mut self, block: Block) {
        let edges = self.take_open_edges(self.marks[block]);
        if let Some(innermost) = self.loops.last_mut() {
            innermost.switches -= 1;
        }
        self.open_after(edges);
    }

    fn end_loop(&mut self, header: Block) {
        let OpenLoop { mut breaks, hints, .. } = self.loops.pop().expect("its header was entered");
        let edges = self.take_open_edges(self.marks[header]);
        let gathered = self.gather(edges);
        let (back, onward) = self.split(gathered, self.now);
        let back = back.expect("a loop goes round");
        let branch = terminator(self.body, back.from);
        self.body[branch].attachments.extend(hints);
        back.connect(self.body, header);
        breaks.extend(onward);
        self.open_after(breaks);
    }

    /// Ends a construct in a block of its own.
    fn open_after(&mut self, edges: Vec<Edge>) {
        if !edges.is_empty() {
            let edge = self.gather_in_new_block(edges);
            self.open(edge);
        }
    }

    fn take_open_edges(&mut self, mark: usize) -> Vec<Edge> {
        self.open.drain(mark..).flatten().collect()
    }

    fn gather(&mut self, edges: Vec<Edge>) -> Edge {
        let mut edges = edge::fuse_branches(self.body, edges);
        if edges.len() == 1 { edges.remove(0) } else { self.gather_in_new_block(edges) }
    }

    fn gather_in_new_block(&mut self, edges: Vec<Edge>) -> Edge {
        let edges = edge::fuse_branches(self.body, edges);
        let edge = edge::gather(self.body, edges, |target| self.holders[target as usize] -= 1);
        self.has_added_blocks = true;
        self.has_added_paths |= edge.first_target() != edge.last_target();
        edge
    }

    /// The part of `edge` that leads to steps up to `time`, and the rest.
    fn split(&mut self, edge: Edge, time: Time) -> (Option<Edge>, Option<Edge>) {
        if edge.last_target() <= time {
            (Some(edge), None)
        } else if edge.first_target() > time {
            (None, Some(edge))
        } else {
            self.has_added_blocks |= !edge.is_jump(self.body);
            let (early, late) = edge.split(self.body, time, self.schedule);
            (Some(early), Some(late))
        }
    }
}

fn merge_returns(body: &mut Body) {
    let ends: Vec<_> =
        body.layout.iter().copied().filter(|&it| body.successors(it).is_empty()).collect();
    let [first, _, ..] = ends[..] else { return };
    let (ret, end) = (terminator(body, first), body.add_block());
    let result = |&block: &Block| Some((block, *body[terminator(body, block)].args.first()?));
    let results: Vec<_> = ends.iter().filter_map(result).collect();
    let mut b = Builder { origin: body[ret].origin, ..Builder::new(body, end) };
    let ty = results.first().map(|&(_, value)| b.ty(value));
    let result = ty.map(|ty| b.phi(ty, results));
    b.ret(result);
    ends.into_iter().for_each(|block| crate::flow::make_jump(body, terminator(body, block), end));
    body.sort_blocks();
}

/// Removes the phis of one entry, and those that only repeat the condition of the branch before them.
fn remove_needless_phis(body: &mut Body) {
    let dominators = Dominators::new(body, &body.predecessors());
    for position in 1..body.layout.len() {
        let block = body.layout[position];
        let fork = dominators.immediate_dominator(block).expect("it is reachable");
        let branch = terminator(body, fork);
        for phi in phis(body, block) {
            let repeats_condition = || {
                let is_taken = body[branch].blocks[0] == block;
                let mut entries = body[phi].incoming();
                body[branch].op == Op::CondBr
                    && body[phi].blocks.contains(&fork)
                    && body.ty(phi) == Type::I1
                    && entries.all(|(from, it)| {
                        body.as_int(it) == Some(((from == fork) == is_taken).into())
                    })
            };
            match body[phi].args[..] {
                [only] => body.replace(phi, only),
                _ if repeats_condition() => body.replace(phi, body[branch].args[0]),
                _ => {}
            }
        }
    }
    body.resolve_aliases();
}

fn separate_switches_from_headers(body: &mut Body, schedule: &Schedule) {
    let blocks = body.layout.len();
    for &header in schedule.loops.headers() {
        if body[terminator(body, header)].op == Op::Switch {
            body.split_block(header, body[header].insts.len() - 1);
        }
    }
    if body.layout.len() != blocks {
        body.sort_blocks();
    }
}
