//! [`Watching::Values`](super::Watching::Values): says which value each leaf of a variable holds
//! from one place to another. It adds no instruction and no constant.

use dxil_ir::{Assigned, DebugValue, Origin, Validity, Value};
use rustc_hash::FxHashMap;

use super::{Emitter, Variable, Watches};
use crate::hir::LocalId;

/// The assignments that still hold, by their numbers.
#[derive(Default)]
pub(super) struct Open {
    /// For each slot, with its value.
    slots: Vec<Option<(Value, u32)>>,
    /// Memory has no phis, so these end at the next join or call.
    memory: FxHashMap<(Variable, u32), u32>,
}

impl Watches {
    fn close(&mut self, number: u32) {
        self.leaves[number as usize].until = self.scopes.len() as u32;
    }

    /// Of the slots from `first` on.
    pub(super) fn close_slots(&mut self, first: usize) {
        while self.open.slots.len() > first {
            self.open.slots.pop().flatten().into_iter().for_each(|it| self.close(it.1));
        }
    }

    pub(super) fn close_memory(&mut self) {
        std::mem::take(&mut self.open.memory).into_values().for_each(|it| self.close(it));
    }
}

impl Emitter<'_> {
    /// Notes those of the local's slots that have changed.
    pub(super) fn note_slots(&mut self, local: LocalId, first: usize) {
        let count = self.b.types.leaf_count(self.body.locals[local].ty);
        for (leaf, slot) in (0..).zip(first..self.slots.len().min(first + count)) {
            let (value, watches) =
                (self.slots[slot], self.watches.as_mut().expect("it is watched"));
            let open = &mut watches.open.slots;
            open.resize(open.len().max(slot + 1), None);
            let scope_start = match open[slot] {
                Some((old, _)) if old == value => continue,
                Some((_, number)) => {
                    watches.close(number);
                    watches.leaves[number as usize].scope_start
                }
                None => self.places.len() as u32,
            };
            let noted =
                self.note((Variable::Local(local), leaf), value, scope_start).map(|it| (value, it));
            self.watches.iter_mut().for_each(|it| it.open.slots[slot] = noted);
        }
    }

    /// Without `values`, what the leaves now hold is not at hand.
    pub(super) fn note_memory(&mut self, variable: Variable, leaves: &[u32], values: &[Value]) {
        let may_change = !matches!(variable, Variable::Local(local) if !self.is_written(local));
        for (index, &leaf) in leaves.iter().enumerate() {
            let new = values.get(index).and_then(|&value| self.note((variable, leaf), value, 0));
            let watches = self.watches.as_mut().expect("it is watched");
            let old = watches.open.memory.remove(&(variable, leaf));
            old.into_iter().for_each(|it| watches.close(it));
            watches.open.memory.extend(new.filter(|_| may_change).map(|it| ((variable, leaf), it)));
        }
    }

    /// Returns the assignment's number, if the value is a number.
    fn note(
        &mut self,
        (variable, leaf): (Variable, u32),
        value: Value,
        scope_start: u32,
    ) -> Option<u32> {
        self.b.ty(value).bits()?;
        self.b.body.as_constant(value).is_none_or(|it| !it.is_undefined()).then_some(())?;
        let number = self.watches.as_mut()?.add(variable, leaf, scope_start);
        let (assignment, value) = (Origin::new(number), Assigned::Value(value));
        self.b.body.debug_values.push(DebugValue { assignment, value, validity: Validity::Always });
        Some(number)
    }
}
