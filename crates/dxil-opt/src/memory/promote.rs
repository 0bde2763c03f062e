//! Turning variables that are only loaded and stored whole into SSA values.
//!
//! Phis go on the iterated dominance frontier of the stores, and one walk down the dominator tree
//! renames the loads.

use std::mem;

use dxil_ir::{Block, Body, Constant, Dominators, Op, Predecessors, Type, Value, ValueData};
use la_arena::{Arena, ArenaMap, Idx};
use smallvec::SmallVec;

type Var = Idx<Variable>;
type Blocks = SmallVec<[Block; 2]>;

#[derive(Default)]
struct Variable {
    /// The type of every access.
    ty: Option<Type>,
    /// Whether it has another use, and must stay in memory.
    pinned: bool,
    stores: Blocks,
    /// Whether some block loads it before storing it.
    crosses_blocks: bool,
    /// The block of a first store that dominates every access. It is dead outside that region.
    scope: Option<Block>,
    current: Option<Value>,
}

struct Promoter<'a> {
    body: &'a mut Body,
    variables: Arena<Variable>,
    by_alloca: ArenaMap<Value, Var>,
    phis: ArenaMap<Block, Vec<(Var, Value)>>,
    /// What to restore on leaving a region of the dominator tree.
    undo: Vec<(Var, Option<Value>)>,
}

pub(crate) struct Promoted {
    /// A variable held a pointer, so the alloca that it pointed to may be promotable now.
    pub(crate) held_pointers: bool,
}

/// Every block must be reachable.
pub(crate) fn promote(body: &mut Body) -> Option<Promoted> {
    let mut variables = Arena::new();
    let allocas = body.insts().filter(|&inst| matches!(body[inst].op, Op::Alloca { .. }));
    let mut by_alloca = ArenaMap::new();
    allocas.for_each(|inst| _ = by_alloca.insert(inst, variables.alloc(Variable::default())));
    if variables.is_empty() {
        return None;
    }
    let mut promoter =
        Promoter { body, variables, by_alloca, phis: ArenaMap::new(), undo: Vec::new() };
    promoter.check_uses();
    if promoter.variables.values().all(|it| it.pinned) {
        return None;
    }
    promoter.run();
    let mut promoted = promoter.variables.values().filter(|it| !it.pinned);
    let held_pointers = promoted.any(|it| it.ty.is_some_and(Type::is_ptr));
    body.resolve_aliases();
    Some(Promoted { held_pointers })
}

impl Promoter<'_> {
    fn check_uses(&mut self) {
        for inst in self.body.insts() {
            let data = &self.body[inst];
            for (position, &arg) in data.args.iter().enumerate() {
                let Some(&var) = self.by_alloca.get(arg) else { continue };
                let variable = &mut self.variables[var];
                let ty = match (data.op, position) {
                    (Op::Load { .. }, 0) => Some(data.ty),
                    (Op::Store { .. }, 1) => Some(self.body.ty(data.args[0])),
                    _ => None,
                };
                // Phis of the members serve later passes better than a phi of the whole.
                let ty = ty.filter(|ty| !ty.is_aggregate());
                variable.pinned |= ty.is_none() || variable.ty.is_some_and(|it| Some(it) != ty);
                variable.ty = ty;
            }
        }
    }

    fn run(&mut self) {
        if let [block] = self.body.layout[..] {
            return self.rename(block);
        }
        let predecessors = self.body.predecessors();
        let dominators = Dominators::new(self.body, &predecessors);
        let order = dominators.preorder();
        order.iter().for_each(|&block| self.note_accesses(block, &dominators));
        self.place_phis(&frontiers(self.body, &predecessors, &dominators), &dominators);

        let mut regions: Vec<(Block, usize)> = Vec::new();
        for block in order {
            while let Some((_, mark)) = regions.pop_if(|it| !dominators.dominates(it.0, block)) {
                for (var, value) in self.undo.drain(mark..).rev() {
                    self.variables[var].current = value;
                }
            }
            regions.push((block, self.undo.len()));
            self.rename(block);
            self.feed_successors(block);
        }
    }

    /// The promotable variable that `inst` allocates, loads or stores.
    fn variable_of(&self, inst: Value) -> Option<Var> {
        let pointer = match self.body[inst].op {
            Op::Alloca { .. } => inst,
            Op::Load { .. } => self.body[inst].args[0],
            Op::Store { .. } => self.body[inst].args[1],
            _ => return None,
        };
        self.by_alloca.get(pointer).copied().filter(|&var| !self.variables[var].pinned)
    }

    fn note_accesses(&mut self, block: Block, dominators: &Dominators) {
        for &inst in &self.body[block].insts {
            let Some(var) = self.variable_of(inst) else { continue };
            let variable = &mut self.variables[var];
            if variable.stores.last() == Some(&block) {
                continue;
            }
            variable.scope.take_if(|scope| !dominators.dominates(*scope, block));
            match self.body[inst].op {
                Op::Load { .. } => variable.crosses_blocks = true,
                Op::Store { .. } => {
                    if variable.stores.is_empty() && !variable.crosses_blocks {
                        variable.scope = Some(block);
                    }
                    variable.stores.push(block);
                }
                _ => {}
            }
        }
    }

    fn place_phis(&mut self, frontiers: &ArenaMap<Block, Blocks>, dominators: &Dominators) {
        let mut pending = Vec::new();
        for (var, variable) in self.variables.iter().filter(|(_, it)| it.crosses_blocks) {
            let Some(ty) = variable.ty else { continue };
            let in_scope = |block| {
                variable.scope.is_none_or(|it| it != block && dominators.dominates(it, block))
            };
            pending.extend_from_slice(&variable.stores);
            while let Some(block) = pending.pop() {
                for &join in frontiers.get(block).into_iter().flatten().filter(|&&it| in_scope(it))
                {
                    let phis = self.phis.entry(join).or_default();
                    if phis.last().is_none_or(|&(last, _)| last != var) {
                        phis.push((var, self.body.add_value(ValueData::new(Op::Phi, ty, &[]))));
                        pending.push(join);
                    }
                }
            }
        }
    }

    fn rename(&mut self, block: Block) {
        let mut insts = mem::take(&mut self.body[block].insts);
        let phis = self.phis.get(block).cloned().unwrap_or_default();
        phis.iter().for_each(|&(var, phi)| self.assign(var, phi));
        insts.retain(|&inst| {
            let Some(var) = self.variable_of(inst) else { return true };
            match self.body[inst].op {
                Op::Load { .. } => {
                    let value = self.current(var, self.body.ty(inst));
                    self.body.replace(inst, value);
                }
                Op::Store { .. } => self.assign(var, self.body[inst].args[0]),
                _ => {}
            }
            false
        });
        insts.splice(..0, phis.iter().map(|&(_, phi)| phi));
        self.body[block].insts = insts;
    }

    fn feed_successors(&mut self, block: Block) {
        for edge in 0..self.body.successors(block).len() {
            let successor = self.body.successors(block)[edge];
            for index in 0..self.phis.get(successor).map_or(0, Vec::len) {
                let (var, phi) = self.phis[successor][index];
                if self.body[phi].blocks.last() != Some(&block) {
                    let value = self.current(var, self.body.ty(phi));
                    self.body[phi].add_incoming(block, value);
                }
            }
        }
    }

    fn assign(&mut self, var: Var, value: Value) {
        self.undo.push((var, self.variables[var].current.replace(value)));
    }

    fn current(&mut self, var: Var, ty: Type) -> Value {
        self.variables[var].current.unwrap_or_else(|| self.body.add_constant(Constant::undef(ty)))
    }
}

/// For each block, the joins where its dominance ends, or enough of them to reach the others.
///
/// A block whose frontier has a loop's header need not list the joins beyond that loop, since the
/// header does. Listing them would take quadratic time in a nest of loops.
fn frontiers(
    body: &Body,
    predecessors: &Predecessors,
    dominators: &Dominators,
) -> ArenaMap<Block, Blocks> {
    let mut frontiers = ArenaMap::<Block, Blocks>::with_capacity(body.block_count());
    let mut headers = ArenaMap::<Block, Block>::new();
    for &join in body.layout.iter().rev() {
        let Some(top) = dominators.immediate_dominator(join) else { continue };
        for mut block in predecessors.of(join).iter().copied() {
            while block != top {
                if let Some(&header) =
                    headers.get(block).filter(|&&it| !dominators.dominates(it, top))
                {
                    block = header;
                    continue;
                }
                let frontier = frontiers.entry(block).or_default();
                if frontier.last() == Some(&join) {
                    break;
                }
                frontier.push(join);
                if join != block && dominators.dominates(join, block) {
                    headers.insert(block, join);
                }
                block = dominators.immediate_dominator(block).unwrap_or(top);
            }
        }
    }
    frontiers
}
