//! What the walk knows of control flow: which edges can run, and what phis and branches decide.

use dxil_ir::{BinOp, Block, Body, Constant, Dominators, Op, Predecessors, Table, Type, Value};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Simplifier, loads::Versions, ranges::Ranges};

/// How many phis are searched for the one value that they pass around.
const MAX_PHI_WEB: usize = 32;

pub(super) struct Flow {
    pub(super) predecessors: Predecessors,
    /// Removing edges only adds to dominance, so this stays true.
    pub(super) dominators: Dominators,
    pub(super) ranges: Ranges,
    exits: Table<Block, Exit>,
    /// The block of each instruction that was visited and kept.
    homes: ArenaMap<Value, Block>,
    /// The value that a condition has wherever a block dominates.
    conditions: FxHashMap<Value, (Block, bool)>,
    has_lost_edges: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Unvisited,
    CannotRun,
    /// The state of memory at the end of the block.
    Left(Versions),
}

impl Flow {
    pub(super) fn new(body: &Body) -> Flow {
        let predecessors = body.predecessors();
        Flow {
            dominators: Dominators::new(body, &predecessors),
            predecessors,
            exits: body.block_table(Exit::Unvisited),
            homes: ArenaMap::with_capacity(body.value_count()),
            conditions: FxHashMap::default(),
            ranges: Ranges::default(),
            has_lost_edges: false,
        }
    }

    pub(super) fn dominates(&self, dominator: Block, block: Block) -> bool {
        dominator == block || self.dominators.dominates(dominator, block)
    }

    pub(super) fn is_visited(&self, block: Block) -> bool {
        self.exits[block] != Exit::Unvisited
    }

    fn may_run(&self, body: &Body, from: Block, to: Block) -> bool {
        match self.exits[from] {
            Exit::Unvisited => true,
            Exit::CannotRun => false,
            // A branch that was decided has one successor.
            Exit::Left(_) => !matches!(body.successors(from), &[only] if only != to),
        }
    }

    fn prune_phi(&self, body: &mut Body, block: Block, phi: Value) {
        let runs: SmallVec<[bool; 8]> =
            body[phi].blocks.iter().map(|&from| self.may_run(body, from, block)).collect();
        let mut runs = runs.into_iter();
        body[phi].retain_incoming(|_| runs.next() == Some(true));
    }
}

impl Simplifier<'_> {
    /// Returns whether the block can run.
    pub(super) fn enter_block(&mut self) -> bool {
        let block = self.block;
        let Some(flow) = self.flow.as_mut().filter(|_| block != self.body.entry()) else {
            return true;
        };
        let live =
            flow.predecessors.of(block).iter().filter(|&&it| flow.may_run(self.body, it, block));
        let live: SmallVec<[Block; 4]> = live.copied().collect();
        if live.iter().all(|&from| flow.dominates(block, from)) {
            flow.exits[block] = Exit::CannotRun;
            return false;
        }
        for slot in 0..self.memory.current.len() {
            let mut versions = live.iter().map(|&from| match flow.exits[from] {
                Exit::Left(versions) => Some(versions[slot]),
                _ => None,
            });
            let first =
                versions.next().flatten().filter(|&first| versions.all(|it| it == Some(first)));
            self.memory.current[slot] = first.unwrap_or_else(|| self.memory.new_version());
        }
        if let &[from] = flow.predecessors.of(block) {
            if let Some(branch) = self.body.terminator(from).map(|it| &self.body[it])
                && branch.op == Op::CondBr
                && branch.blocks[0] != branch.blocks[1]
            {
                flow.conditions.insert(branch.args[0], (block, branch.blocks[0] == block));
            }
            self.note_tests(from);
        }
        true
    }

    pub(super) fn leave_block(&mut self) {
        if let Some(flow) = &mut self.flow {
            flow.exits[self.block] = Exit::Left(self.memory.current);
        }
    }

    pub(super) fn note_definition(&mut self, inst: Value) {
        if let Some(flow) = &mut self.flow {
            flow.homes.insert(inst, self.block);
            if self.body.ty(inst) == Type::I32 {
                self.note_range(inst);
            }
        }
    }

    /// Tells phis of what happened after their visit, and drops the blocks that cannot run.
    /// Returns whether any phi changed.
    pub(super) fn finish_phis(&mut self) -> bool {
        let Some(flow) = &self.flow else { return false };
        let mut changed = false;
        for position in 0..self.body.layout.len() {
            let block = self.body.layout[position];
            if flow.exits[block] == Exit::CannotRun {
                continue;
            }
            for phi in crate::flow::phis(self.body, block) {
                let before = self.body[phi].args.clone();
                if flow.has_lost_edges {
                    flow.prune_phi(self.body, block, phi);
                }
                self.body.resolve_args(phi);
                let args = &self.body[phi].args;
                // Float arithmetic for other float arithmetic tells no rule anything.
                let tells = |(&new, &old): (&Value, &Value)| {
                    new != old
                        && (!matches!(self.body[new].op, Op::Binary(op) if op.is_float())
                            || args.iter().all(|&it| it == new))
                };
                changed |= args.len() != before.len() || args.iter().zip(&before).any(tells);
            }
        }
        if flow.has_lost_edges {
            self.body.sort_blocks();
        }
        changed
    }

    /// The value of a boolean here, if it is a constant or a branch on it led here.
    pub(super) fn known_condition(&self, condition: Value) -> Option<bool> {
        if let Some(constant) = self.body.as_constant(condition) {
            return constant
                .as_int()
                .map(|it| it == 1)
                .or(constant.is_undefined().then_some(false));
        }
        let flow = self.flow.as_ref()?;
        let &(region, value) = flow.conditions.get(&condition)?;
        flow.dominates(region, self.block).then_some(value)
    }

    pub(super) fn branch(&mut self, inst: Value) {
        let condition = self.body[inst].args[0];
        if self.body[inst].op == Op::CondBr
            && let Some(opposite) = self.as_not(condition)
        {
            self.body[inst].args[0] = opposite;
            self.body[inst].blocks.swap(0, 1);
            self.changed = true;
        }
        let data = &self.body[inst];
        let bits = match data.op {
            Op::CondBr => self.known_condition(data.args[0]).map(u128::from),
            _ if self.is_undefined(condition) => Some(0),
            _ => self.body.as_int(condition).or_else(|| self.selector_by_range(inst)),
        };
        if let Some(bits) = bits
            && let Some(flow) = &mut self.flow
        {
            let target = crate::flow::branch_target(self.body, data, bits);
            crate::flow::make_jump(self.body, inst, target);
            flow.has_lost_edges = true;
            self.changed = true;
        }
    }

    pub(super) fn phi(&mut self, phi: Value) -> Option<Value> {
        let flow = self.flow.as_ref()?;
        if flow.has_lost_edges {
            flow.prune_phi(self.body, self.block, phi);
        }
        let args = &self.body[phi].args;
        let mut inputs = args.iter().copied().filter(|&it| it != phi && !self.is_undefined(it));
        let Some(first) = inputs.next() else {
            return Some(self.body.add_constant(Constant::undef(self.body.ty(phi))));
        };
        if inputs.any(|it| it != first) {
            return self.only_input_of_web(phi);
        }
        let comes_before = !self.body[first].op.is_instruction()
            || flow
                .homes
                .get(first)
                .is_some_and(|&it| it != self.block && flow.dominates(it, self.block));
        let is_whole = comes_before || !args.iter().any(|&it| self.is_undefined(it));
        is_whole.then_some(first).or_else(|| self.only_input_of_web(phi))
    }

    /// The one value that enters a set of phis and selects which otherwise only feed each other. If it
    /// is a constant, it also stands for what is undefined.
    fn only_input_of_web(&mut self, phi: Value) -> Option<Value> {
        let mut web: SmallVec<[Value; MAX_PHI_WEB]> = smallvec![phi];
        let (mut input, mut next, mut has_undefined) = (None, 0, false);
        while let Some(&member) = web.get(next) {
            for arg in self.choices(member, &web)? {
                let is_choice = match self.body[arg].op {
                    Op::Binary(BinOp::And | BinOp::Or) => self.body.ty(arg) == Type::I1,
                    op => matches!(op, Op::Phi | Op::Select),
                };
                if web.contains(&arg) {
                    continue;
                } else if self.is_undefined(arg) {
                    has_undefined = true;
                } else if is_choice
                    && !self.flow.as_ref()?.homes.contains_idx(arg)
                    && web.len() < MAX_PHI_WEB
                {
                    web.push(arg);
                } else if *input.get_or_insert(arg) != arg {
                    return None;
                }
            }
            next += 1;
        }
        input.filter(|&it| !has_undefined || self.is_constant(it))
    }

    /// The values of which a member of `web` is always one.
    fn choices(&mut self, member: Value, web: &[Value]) -> Option<SmallVec<[Value; 4]>> {
        let data = &self.body[member];
        let mut args = data.args.iter().map(|&it| self.body.resolve(it));
        Some(match data.op {
            Op::Phi => args.collect(),
            Op::Select if !data.ty.is_vector() => args.skip(1).collect(),
            Op::Binary(op) => {
                let flag = args.find(|it| web.contains(it) || self.body[*it].op == Op::Phi)?;
                smallvec![flag, self.body.add_constant(Constant::bool(op == BinOp::Or))]
            }
            _ => return None,
        })
    }
}
