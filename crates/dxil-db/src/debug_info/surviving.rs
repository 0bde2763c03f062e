//! What the variables of an optimised function show, and where.
//!
//! The front end says over which places an assignment holds, and the function's debug values say what
//! became of its value. A walk through the code follows its place in each frame. A variable shows what
//! it holds at that place, if that has been computed, and otherwise nothing.

use std::ops::Range;

use dxil_hlsl::symbols::{VariableKind, Watch};
use dxil_ir::{Assigned, Block, Body, Dominators, Op, Origin, Table, Type, Validity, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frames::Frames;
use super::sites::{Assignment, Shown};

/// One leaf of a variable, in one frame.
struct Leaf {
    origin: Origin,
    watch: Watch,
    /// The assignment that holds here.
    current: Option<usize>,
    /// `None` if that depends on the way here.
    shown: Option<Shown>,
    is_dirty: bool,
    is_reassigned: bool,
}

/// An assignment whose value survives.
struct Held {
    frame: usize,
    places: Range<u32>,
    leaf: usize,
    value: Option<Assigned>,
    /// Whether the value is the latest of several copies.
    is_copy: bool,
}

#[derive(Default)]
struct Frame {
    /// Each place at which an assignment begins or ends to hold, or its leaf to exist, in order.
    bounds: Vec<(u32, usize)>,
    /// How many of them lie at or before `place`.
    passed: usize,
    /// `None` outside the frame.
    place: Option<u32>,
    /// Its assignments whose values are copies that some instruction sees.
    seen: Vec<usize>,
}

struct Walk<'a, 'b> {
    body: &'a Body,
    calls: &'a mut Frames<'b>,
    dominators: Dominators,
    frames: Vec<Frame>,
    /// The frames of the last instruction, the outermost first.
    stack: SmallVec<[usize; 16]>,
    leaves: Vec<Leaf>,
    held: Vec<Held>,
    dirty: Vec<usize>,
    /// The assignments whose values are of the present trip of an unrolled loop.
    of_trip: Vec<usize>,
    /// The block and the position of each instruction that has been passed.
    passed: Table<Value, Option<(Block, u32)>>,
    /// The leaves that have been shown in the blocks that dominate this one.
    shown_in: Vec<(Block, usize)>,
    /// Of the last instruction that has a place.
    last_position: u32,
    assignments: Vec<Assignment>,
}

/// The body is compact.
pub(super) fn assignments(body: &Body, calls: &mut Frames<'_>) -> Vec<Assignment> {
    if body.debug_values.is_empty() {
        return Vec::new();
    }
    let predecessors = body.predecessors();
    let mut walk = Walk {
        body,
        dominators: Dominators::new(body, &predecessors),
        frames: calls.list.iter().map(|_| Frame::default()).collect(),
        calls,
        stack: SmallVec::new(),
        leaves: Vec::new(),
        held: Vec::new(),
        dirty: Vec::new(),
        of_trip: Vec::new(),
        passed: body.value_table(None),
        shown_in: Vec::new(),
        last_position: 0,
        assignments: Vec::new(),
    };
    let mut awaited = walk.gather().into_iter().peekable();
    let mut arrive = |walk: &mut Walk<'_, '_>, value, block, position| {
        walk.passed[value] = Some((block, position));
        while let Some((_, held, validity)) = awaited.next_if(|it| it.0 <= value) {
            walk.computed(value, held, validity);
        }
    };
    body.params().for_each(|param| arrive(&mut walk, param, body.entry(), 0));

    let (mut position, mut origin) = (0, Origin::default());
    for &block in &body.layout {
        let is_header =
            predecessors.of(block).iter().any(|&it| walk.dominators.dominates(block, it));
        walk.enter(block, is_header);
        for &inst in &body[block].insts {
            if has_place(body, inst) {
                if std::mem::replace(&mut origin, body[inst].origin) != body[inst].origin {
                    walk.move_to(origin);
                }
                walk.last_position = position;
            }
            if body[inst].op != Op::Phi {
                walk.show(block, position);
            }
            arrive(&mut walk, inst, block, position);
            position += 1;
        }
    }
    walk.assignments
}

/// Phis, arrays and handles are made far from the places that ask for them.
fn has_place(body: &Body, inst: Value) -> bool {
    let data = &body[inst];
    data.origin.ordinal().is_some()
        && !matches!(data.op, Op::Phi | Op::Alloca { .. })
        && data.ty.struct_name() != Some("dx.types.Handle")
}

impl Walk<'_, '_> {
    /// Returns the values that assignments wait for, in order.
    fn gather(&mut self) -> Vec<(Value, usize, Validity)> {
        let (mut leaves, mut known) = (FxHashMap::default(), FxHashMap::default());
        let (symbols, mut awaited) = (&self.calls.source.symbols, Vec::new());
        for it in &self.body.debug_values {
            let (origin, frame) = (it.assignment, it.assignment.frame());
            let code = self.calls.list[frame].0.zip(origin.ordinal());
            let Some(&watch) = code.and_then(|(code, at)| code.watches.get(at as usize)) else {
                continue;
            };
            let (places, variable) =
                (watch.from..watch.until, symbols.variables.get(watch.variable as usize));
            let Some(variable) = variable.filter(|_| !places.is_empty()) else { continue };
            let is_fit = match it.value {
                Assigned::Value(value) => {
                    let ty = self.body.ty(value);
                    ty == Type::I1 || Some(ty) == symbols.leaf_type(variable.ty, watch.leaf)
                }
                Assigned::Bits(_) => true,
            };
            let is_seen_there = |user| {
                let mut calls = std::iter::successors(Some(user), |&it| self.calls.call_of(it));
                let place = calls.find(|it| it.frame() == frame).and_then(Origin::ordinal);
                place.is_some_and(|it| places.contains(&it))
            };
            if !is_fit || matches!(it.validity, Validity::SeenBy(user) if !is_seen_there(user)) {
                continue;
            }

            let index = *known.entry(origin).or_insert_with(|| {
                let owner =
                    if matches!(variable.kind, VariableKind::Local { .. }) { frame } else { 0 };
                let leaf =
                    *leaves.entry((owner, watch.variable, watch.leaf)).or_insert(self.leaves.len());
                let (index, bounds) = (self.held.len(), &mut self.frames[frame].bounds);
                match self.leaves.get_mut(leaf) {
                    Some(leaf) => {
                        leaf.is_reassigned = true;
                        leaf.watch.scope_start = leaf.watch.scope_start.min(watch.scope_start);
                    }
                    None => {
                        // If its first value is lost, it may still show the last of an earlier trip.
                        let shown = (watch.from == watch.scope_start).then_some(Shown::Nothing);
                        let (current, is_dirty, is_reassigned) = Default::default();
                        self.leaves.push(Leaf {
                            origin,
                            watch,
                            current,
                            shown,
                            is_dirty,
                            is_reassigned,
                        });
                    }
                }
                bounds.extend([(places.start, index), (places.end, index)]);
                bounds.extend(
                    (watch.scope_start != places.start).then_some((watch.scope_start, index)),
                );
                bounds.extend((watch.scope_end != places.end).then_some((watch.scope_end, index)));
                self.held.push(Held { frame, places, leaf, value: None, is_copy: false });
                index
            });
            match it.value {
                Assigned::Value(value) => awaited.push((value, index, it.validity)),
                bits => self.held[index].value = Some(bits),
            }
        }
        self.frames.iter_mut().for_each(|it| it.bounds.sort_unstable());
        awaited.sort_by_key(|it| it.0);
        awaited
    }

    fn computed(&mut self, value: Value, index: usize, validity: Validity) {
        let held = &mut self.held[index];
        match validity {
            Validity::Always => {}
            Validity::OneTrip(_) => self.of_trip.push(index),
            Validity::SeenBy(_) if held.is_copy => {}
            Validity::SeenBy(_) => self.frames[held.frame].seen.push(index),
        }
        held.is_copy = validity != Validity::Always;
        self.set(index, Some(Assigned::Value(value)));
    }

    fn set(&mut self, index: usize, value: Option<Assigned>) {
        self.held[index].value = value;
        let leaf = self.held[index].leaf;
        if self.leaves[leaf].current == Some(index) {
            self.touch(leaf);
        }
    }

    fn touch(&mut self, leaf: usize) {
        if !std::mem::replace(&mut self.leaves[leaf].is_dirty, true) {
            self.dirty.push(leaf);
        }
    }

    /// What was shown on only some ways here, or just before a loop that may change it, is shown again.
    fn enter(&mut self, block: Block, is_header: bool) {
        let before_loop = self.dominators.immediate_dominator(block).filter(|_| is_header);
        let mut kept = Vec::new();
        while let Some(&(place, leaf)) = self.shown_in.last()
            && (Some(place) == before_loop || !self.dominators.dominates(place, block))
        {
            self.shown_in.pop();
            if Some(place) == before_loop && !self.leaves[leaf].is_reassigned {
                kept.push((place, leaf));
            } else {
                self.leaves[leaf].shown = None;
                self.touch(leaf);
            }
        }
        self.shown_in.append(&mut kept);
    }

    fn move_to(&mut self, origin: Origin) {
        let calls = std::iter::successors(Some(origin), |&it| self.calls.call_of(it));
        let mut calls = SmallVec::<[_; 16]>::from_iter(calls);
        calls.reverse();
        let common = self.stack.iter().zip(&calls).take_while(|it| *it.0 == it.1.frame()).count();
        while self.stack.len() > common {
            self.stack.pop().into_iter().for_each(|frame| self.move_in(frame, None));
        }
        self.stack.extend(calls[common..].iter().map(|it| it.frame()));
        for call in &calls[common.saturating_sub(1)..] {
            self.move_in(call.frame(), Some(call.ordinal().unwrap_or(0)));
        }
    }

    fn move_in(&mut self, frame: usize, to: Option<u32>) {
        let from = std::mem::replace(&mut self.frames[frame].place, to);
        let place = to.unwrap_or(Watch::RETURN);
        if from.is_some_and(|from| place < from) {
            self.forget_copies(frame, place);
        }
        loop {
            let Frame { bounds, passed, .. } = &mut self.frames[frame];
            let index = match (passed.checked_sub(1).map(|it| bounds[it]), bounds.get(*passed)) {
                (_, Some(&(next, index))) if next <= place => (index, *passed += 1).0,
                (Some((last, index)), _) if last > place => (index, *passed -= 1).0,
                _ => return,
            };
            let Held { ref places, leaf, .. } = self.held[index];
            let current = &mut self.leaves[leaf].current;
            if places.contains(&place) != (*current == Some(index)) {
                *current = places.contains(&place).then_some(index);
            }
            self.touch(leaf);
        }
    }

    /// Going back to `place` may begin another trip of a loop.
    fn forget_copies(&mut self, frame: usize, place: u32) {
        let of_trip = self.of_trip.extract_if(.., |&mut it| self.held[it].frame >= frame);
        let mut stale = Vec::from_iter(of_trip);
        stale.extend(self.frames[frame].seen.extract_if(.., |&mut it| {
            let Held { places, value: Some(Assigned::Value(value)), .. } = &self.held[it] else {
                return true;
            };
            // The phis that were just passed are of the new trip.
            places.contains(&place)
                && self.passed[*value].is_some_and(|it| it.1 <= self.last_position)
        }));
        for index in stale {
            self.held[index].is_copy = false;
            self.set(index, None);
        }
    }

    /// Before the instruction at `position`.
    fn show(&mut self, block: Block, position: u32) {
        let mut dirty = std::mem::take(&mut self.dirty);
        for index in dirty.drain(..) {
            let leaf = &mut self.leaves[index];
            leaf.is_dirty = false;
            let value = match leaf.current.and_then(|it| self.held[it].value) {
                Some(Assigned::Bits([low, high])) => {
                    Shown::Bits(u64::from(high) << 32 | u64::from(low))
                }
                Some(Assigned::Value(value))
                    if self.passed[value]
                        .is_some_and(|it| self.dominators.dominates(it.0, block)) =>
                {
                    Shown::Value(value.into_raw().into_u32())
                }
                _ => Shown::Nothing,
            };
            let Watch { variable, leaf: number, scope_start, scope_end, .. } = leaf.watch;
            let place = self.frames[leaf.origin.frame()].place.unwrap_or(Watch::RETURN);
            if (scope_start..scope_end).contains(&place)
                && leaf.shown.replace(value) != Some(value)
                && let Some(site) = self.calls.declaration(leaf.origin, variable)
            {
                self.shown_in.push((block, index));
                self.assignments.push(Assignment {
                    before: position,
                    variable,
                    leaf: number,
                    site,
                    value,
                });
            }
        }
        self.dirty = dirty;
    }
}
