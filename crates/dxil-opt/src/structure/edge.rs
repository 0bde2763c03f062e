//! Edges that may lead to one of several blocks, and that carry the values for those blocks' phis.

use std::collections::BTreeSet;

use dxil_ir::{BinOp, Block, Body, Builder, Constant, IntPredicate, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::schedule::{Schedule, Time};
use crate::flow::{incoming, phis, redirect, terminator};

pub(super) struct Edge {
    pub(super) from: Block,
    /// What the terminator of `from` names in the meantime.
    label: Block,
    targets: Targets,
    /// `None` while the phis at `label` still have their entries for `from`.
    arguments: Option<Vec<Argument>>,
}

enum Targets {
    One(Time),
    /// A condition, and where the edge leads if that is true and if it is false.
    Two(Value, [Time; 2]),
    /// The value is one of the times.
    Many(Value, BTreeSet<Time>),
}

/// What a phi gets if the edge leads to its block.
#[derive(Clone, Copy)]
struct Argument {
    target: Time,
    phi: Value,
    value: Value,
}

impl Edge {
    pub(super) fn new(from: Block, to: Block, time: Time) -> Edge {
        Edge { from, label: to, targets: Targets::One(time), arguments: None }
    }

    pub(super) fn first_target(&self) -> Time {
        self.targets.range().0
    }

    pub(super) fn last_target(&self) -> Time {
        self.targets.range().1
    }

    pub(super) fn is_jump(&self, body: &Body) -> bool {
        body[terminator(body, self.from)].op == Op::Br
    }

    /// Closes an edge whose one target is `block`.
    pub(super) fn connect(self, body: &mut Body, block: Block) {
        let Some(arguments) = self.arguments else { return };
        redirect(body, self.from, self.label, block);
        arguments.into_iter().for_each(|it| body[it.phi].add_incoming(self.from, it.value));
    }

    /// Branches on whether the edge leads to a step up to `time`, and returns both ways on.
    pub(super) fn split(
        mut self,
        body: &mut Body,
        time: Time,
        schedule: &Schedule,
    ) -> (Edge, Edge) {
        if !self.is_jump(body) {
            self.extend(body);
        }
        let (early, late) = self.take_arguments(body).into_iter().partition(|it| it.target <= time);
        let (condition, is_early, targets) = match self.targets {
            Targets::One(_) => unreachable!("there is a target on each side"),
            Targets::Two(condition, [a, b]) => {
                (condition, a < b, [a.min(b), a.max(b)].map(Targets::One))
            }
            Targets::Many(selector, mut early) => {
                let late = early.split_off(&(time + 1));
                let condition = before_terminator(body, self.from, |b| {
                    let bound = b.i32(time);
                    b.icmp(IntPredicate::Ule, selector, bound)
                });
                (condition, true, [early, late].map(|it| Targets::among(selector, it)))
            }
        };
        let edge = |targets: Targets, arguments| {
            let label = schedule.block_at(targets.range().0);
            Edge { from: self.from, label, targets, arguments: Some(arguments) }
        };
        let [early_targets, late_targets] = targets;
        let (early, late) = (edge(early_targets, early), edge(late_targets, late));
        let branch = terminator(body, self.from);
        let data = &mut body[branch];
        data.op = Op::CondBr;
        data.args.push(condition);
        data.blocks =
            if is_early { [early.label, late.label] } else { [late.label, early.label] }.into();
        (early, late)
    }

    /// Puts an empty block on the edge.
    fn extend(&mut self, body: &mut Body) {
        self.arguments = Some(self.take_arguments(body));
        let (block, origin) = (body.add_block(), body[terminator(body, self.from)].origin);
        redirect(body, self.from, self.label, block);
        Builder { origin, ..Builder::new(body, block) }.br(self.label);
        self.from = block;
    }

    fn take_arguments(&mut self, body: &mut Body) -> Vec<Argument> {
        let (from, target) = (self.from, self.first_target());
        self.arguments.take().unwrap_or_else(|| {
            let phis = phis(body, self.label);
            let take = |phi| {
                let value = incoming(body, phi, from);
                body[phi].retain_incoming(|it| it != from);
                Argument { target, phi, value }
            };
            phis.into_iter().map(take).collect()
        })
    }

    /// If it is a way out of a branch to one target, that target and the condition's value.
    fn side(&self, body: &Body) -> Option<(Time, bool)> {
        match (&self.targets, body.successors(self.from)) {
            (&Targets::One(target), &[if_true, _]) => Some((target, if_true == self.label)),
            _ => None,
        }
    }

    /// Whether an edge with at most two targets leads to `target`.
    fn leads_to(&self, body: &mut Body, target: Time) -> Value {
        match self.targets {
            Targets::One(only) => body.add_constant(Constant::bool(only == target)),
            Targets::Two(condition, [if_true, _]) if if_true == target => condition,
            Targets::Two(condition, _) => before_terminator(body, self.from, |b| {
                let all = b.constant(Constant::bool(true));
                b.binary(BinOp::Xor, condition, all)
            }),
            Targets::Many(selector, _) => before_terminator(body, self.from, |b| {
                let target = b.i32(target);
                b.icmp(IntPredicate::Eq, selector, target)
            }),
        }
    }

    /// The time that the edge leads to.
    fn selector(&self, body: &mut Body) -> Value {
        match self.targets {
            Targets::One(only) => body.add_constant(Constant::i32(only)),
            Targets::Two(condition, times) => before_terminator(body, self.from, |b| {
                let [if_true, if_false] = times.map(|it| b.i32(it));
                b.select(condition, if_true, if_false)
            }),
            Targets::Many(selector, _) => selector,
        }
    }
}

impl Targets {
    fn among(selector: Value, times: BTreeSet<Time>) -> Targets {
        match times.first() {
            Some(&only) if times.len() == 1 => Targets::One(only),
            _ => Targets::Many(selector, times),
        }
    }

    fn range(&self) -> (Time, Time) {
        match *self {
            Targets::One(only) => (only, only),
            Targets::Two(_, [a, b]) => (a.min(b), a.max(b)),
            Targets::Many(_, ref times) => {
                times.first().copied().zip(times.last().copied()).expect("there are several")
            }
        }
    }

    /// A set that is `Many` moves out, so that a long chain of constructs doesn't copy it each time.
    fn take_times(&mut self) -> BTreeSet<Time> {
        match self {
            Targets::One(only) => [*only].into(),
            Targets::Two(_, times) => (*times).into(),
            Targets::Many(_, times) => std::mem::take(times),
        }
    }
}

/// Where both ways out of a branch are among `edges`, makes them one, which carries the condition.
pub(super) fn fuse_branches(body: &mut Body, edges: Vec<Edge>) -> Vec<Edge> {
    let mut fused = Vec::<Edge>::with_capacity(edges.len());
    for mut edge in edges {
        let branch = terminator(body, edge.from);
        let is_fusable = |other: &mut Edge| {
            other.from == edge.from
                && body[branch].op == Op::CondBr
                && matches!((&other.targets, &edge.targets), (Targets::One(_), Targets::One(_)))
        };
        if let Some(mut other) = fused.pop_if(is_fusable) {
            let mut times = [other.first_target(), edge.first_target()];
            let arguments = [other.take_arguments(body), edge.take_arguments(body)].concat();
            let data = &mut body[branch];
            if data.blocks[0] == edge.label {
                times.reverse();
            }
            edge.targets = Targets::Two(data.args.remove(0), times);
            edge.arguments = Some(arguments);
            (data.op, data.blocks) = (Op::Br, [edge.label].into());
        }
        fused.push(edge);
    }
    fused
}

/// Leads `edges` to a new block, and returns the edge that leaves it. `on_repeat` hears of each target
/// that another of the edges has too.
pub(super) fn gather(
    body: &mut Body,
    mut edges: Vec<Edge>,
    mut on_repeat: impl FnMut(Time),
) -> Edge {
    // A phi tells only blocks apart.
    let mut sources = FxHashSet::default();
    edges.iter_mut().filter(|it| !sources.insert(it.from)).for_each(|edge| edge.extend(body));
    let (block, label) = (body.add_block(), edges[0].label);
    let arguments = merge_arguments(body, block, &mut edges);

    let mut times = BTreeSet::new();
    for edge in &mut edges {
        let mut more = edge.targets.take_times();
        if more.len() > times.len() {
            std::mem::swap(&mut more, &mut times);
        }
        more.into_iter().filter(|&it| !times.insert(it)).for_each(&mut on_repeat);
    }
    // A flag that agrees with a condition needs no negation, and may turn out to be that condition.
    let carried = edges.iter().find_map(|edge| match edge.targets {
        Targets::Two(_, [if_true, _]) => Some((if_true, true)),
        _ => None,
    });
    let if_true = carried.or_else(|| edges.iter().find_map(|edge| edge.side(body)));
    let mut merge = |ty, value: &dyn Fn(&Edge, &mut Body) -> Value| {
        let entries: Vec<_> = edges.iter().map(|edge| (edge.from, value(edge, body))).collect();
        Builder::new(body, block).phi(ty, entries)
    };
    let targets = match times.iter().take(3).copied().collect::<Vec<_>>()[..] {
        [only] => Targets::One(only),
        [a, b] => {
            let times =
                if_true.map_or(
                    [a, b],
                    |(time, is_true)| if (time == a) == is_true { [a, b] } else { [b, a] },
                );
            Targets::Two(merge(Type::I1, &|edge, body| edge.leads_to(body, times[0])), times)
        }
        _ => Targets::Many(merge(Type::I32, &Edge::selector), times),
    };

    let origin = body[terminator(body, edges[0].from)].origin;
    Builder { origin, ..Builder::new(body, block) }.br(label);
    edges.into_iter().for_each(|edge| redirect(body, edge.from, edge.label, block));
    Edge { from: block, label, targets, arguments: Some(arguments) }
}

/// Gives `block` a phi for each argument that differs between the edges that have it.
fn merge_arguments(body: &mut Body, block: Block, edges: &mut [Edge]) -> Vec<Argument> {
    let mut columns = Vec::<(Argument, Vec<(usize, Value)>)>::new();
    let mut positions = FxHashMap::default();
    for (index, edge) in edges.iter_mut().enumerate() {
        for argument in edge.take_arguments(body) {
            let position = *positions.entry(argument.phi).or_insert_with(|| {
                columns.push((argument, Vec::new()));
                columns.len() - 1
            });
            columns[position].1.push((index, argument.value));
        }
    }
    let mut b = Builder::new(body, block);
    let merge = |(first, entries): (Argument, Vec<(usize, Value)>)| {
        if entries.iter().all(|&(_, value)| value == first.value) {
            return first;
        }
        let ty = b.ty(first.phi);
        let undefined = b.undef(ty);
        let value = b.phi(ty, edges.iter().map(|edge| (edge.from, undefined)));
        entries.into_iter().for_each(|(index, entry)| b.body[value].args[index] = entry);
        Argument { value, ..first }
    };
    columns.into_iter().map(merge).collect()
}

fn before_terminator(
    body: &mut Body,
    block: Block,
    build: impl FnOnce(&mut Builder<'_>) -> Value,
) -> Value {
    let branch = body[block].insts.pop().expect("a block has a terminator");
    let mut b = Builder { origin: body[branch].origin, ..Builder::new(body, block) };
    let value = build(&mut b);
    b.append(branch);
    value
}
