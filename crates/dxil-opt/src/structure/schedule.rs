//! The order in which blocks would stand as nested statements.
//!
//! That is a preorder of the dominator tree, arms before the blocks where they meet, except that all
//! of a loop comes before the blocks that it leaves to.

use dxil_ir::{Block, Body, Dominators, Effects, LoopForest, Op, Predecessors, Table};
use la_arena::ArenaMap;

use crate::{convergence::false_back_edge, flow::terminator};

/// The most instructions on the way to a `break` that stay in their loop. There they may run on
/// every trip, for other lanes each time, but after it they need a test of their own.
const MAX_BREAK_PATH: usize = 32;

/// An index into [`Schedule::steps`].
pub(super) type Time = u32;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Enter(Block),
    /// After the cases of the switch in this block.
    EndSwitch(Block),
    /// Where the back edges to this header lead.
    EndLoop(Block),
}

pub(super) struct Schedule {
    pub(super) steps: Vec<Step>,
    /// A loop also holds the short ways to its `break`s.
    pub(super) loops: LoopForest,
    nodes: Table<Block, Node>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The immediate dominator, or the header of the outermost loop that is left on the way from it.
    parent: Block,
    rank: Rank,
    start: Time,
    /// Of the loop that it heads, as is the next.
    end: Time,
    last_exit: Time,
}

/// The order of a block's children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    BreakPath,
    Arm,
    Join,
    /// After the parent's loop, as is the next.
    ExitArm,
    ExitJoin,
}

impl Schedule {
    pub(super) fn new(body: &Body) -> Schedule {
        let predecessors = body.predecessors();
        let dominators = Dominators::new(body, &predecessors);
        let mut loops = LoopForest::new(body, &predecessors);
        let paths = break_paths(body, &loops, &predecessors);
        if paths.values().next().is_some() {
            let more = |header| paths.get(header).map_or(&[][..], Vec::as_slice);
            loops = LoopForest::extended(body, &predecessors, more);
        }

        let blank = Node { parent: body.entry(), rank: Rank::Join, start: 0, end: 0, last_exit: 0 };
        let mut nodes = body.block_table(blank);
        for &block in &body.layout[1..] {
            let dominator = dominators.immediate_dominator(block).expect("it is reachable");
            let left = loops.around(dominator).take_while(|&it| !loops.contains(it, block)).last();
            let is_back = |from: Block| loops.is_header(block) && loops.contains(block, from);
            let ways_in = predecessors.of(block).iter().filter(|&&it| !is_back(it)).count();
            nodes[block].parent = left.unwrap_or(dominator);
            nodes[block].rank = match (left, ways_in) {
                (None, 1) => Rank::Arm,
                (None, _) => Rank::Join,
                (Some(_), 1) => Rank::ExitArm,
                (Some(_), _) => Rank::ExitJoin,
            };
        }
        paths.values().flatten().for_each(|&block| nodes[block].rank = Rank::BreakPath);

        let mut schedule = Schedule { steps: Vec::with_capacity(body.layout.len()), loops, nodes };
        schedule.order(body);
        schedule
    }

    fn order(&mut self, body: &Body) {
        let key =
            |nodes: &Table<Block, Node>, block: Block| (nodes[block].parent, nodes[block].rank);
        let mut blocks = body.layout[1..].to_vec();
        blocks.sort_by_key(|&block| key(&self.nodes, block));
        let mut pending = vec![Step::Enter(body.entry())];
        while let Some(step) = pending.pop() {
            let now = self.steps.len() as Time;
            self.steps.push(step);
            match step {
                Step::EndSwitch(_) => {}
                Step::EndLoop(header) => self.nodes[header].end = now,
                Step::Enter(block) => {
                    self.nodes[block].start = now;
                    self.note_exits(body, block, now);
                    let first = blocks.partition_point(|&it| self.nodes[it].parent < block);
                    let children =
                        blocks[first..].iter().take_while(|&&it| self.nodes[it].parent == block);
                    let mut children = children.peekable();
                    let mut up_to = |rank: Rank, pending: &mut Vec<Step>| {
                        let next = || children.next_if(|&&it| self.nodes[it].rank <= rank);
                        pending.extend(std::iter::from_fn(next).map(|&it| Step::Enter(it)));
                    };
                    let mark = pending.len();
                    up_to(Rank::Arm, &mut pending);
                    let is_switch = body[terminator(body, block)].op == Op::Switch;
                    pending.extend(is_switch.then_some(Step::EndSwitch(block)));
                    up_to(Rank::Join, &mut pending);
                    pending.extend(self.loops.is_header(block).then_some(Step::EndLoop(block)));
                    up_to(Rank::ExitJoin, &mut pending);
                    pending[mark..].reverse();
                }
            }
        }
    }

    fn note_exits(&mut self, body: &Body, block: Block, now: Time) {
        for &target in body.successors(block) {
            let left = self.loops.around(block).take_while(|&it| !self.loops.contains(it, target));
            left.for_each(|header| self.nodes[header].last_exit = now);
        }
    }

    pub(super) fn parent(&self, block: Block) -> Block {
        self.nodes[block].parent
    }

    /// Whether the one edge to `block` can stay as it is.
    pub(super) fn is_arm(&self, block: Block) -> bool {
        self.nodes[block].rank <= Rank::Arm && !self.loops.is_header(block)
    }

    /// The step that an edge leads to.
    pub(super) fn arrival(&self, from: Block, to: Block) -> Time {
        let Node { start, end, .. } = self.nodes[to];
        if start > self.nodes[from].start { start } else { end }
    }

    pub(super) fn block_at(&self, time: Time) -> Block {
        let (Step::Enter(block) | Step::EndSwitch(block) | Step::EndLoop(block)) =
            self.steps[time as usize];
        block
    }

    pub(super) fn end(&self, header: Block) -> Time {
        self.nodes[header].end
    }

    /// When the last block that leaves the loop is entered. That exit goes by way of the latch.
    pub(super) fn last_exit(&self, header: Block) -> Time {
        self.nodes[header].last_exit
    }
}

/// For each header, the blocks that its loop leaves to and that may as well run inside it.
fn break_paths(
    body: &Body,
    loops: &LoopForest,
    predecessors: &Predecessors,
) -> ArenaMap<Block, Vec<Block>> {
    let mut paths = ArenaMap::<Block, Vec<Block>>::new();
    if loops.headers().is_empty() {
        return paths;
    }
    for &block in &body.layout {
        if let (&[from], &[_]) = (predecessors.of(block), body.successors(block))
            && let Some(header) = loops.innermost(from).filter(|&it| !loops.contains(it, block))
            && !body.successors(from).contains(&header)
            && false_back_edge(body, from).is_none()
            && body[block].insts.len() <= MAX_BREAK_PATH
            && !body[block].insts.iter().any(|&it| body.effects(it).contains(Effects::CONVERGENT))
        {
            paths.entry(header).or_default().push(block);
        }
    }
    paths
}
