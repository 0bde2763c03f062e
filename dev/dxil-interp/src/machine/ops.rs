//! Hands each op to the module that knows it.

use anyhow::{Context, Result};
use dxil_spec::Op;

use super::resources::Handle;
use super::{Flow, Lanes, Machine, Wave, intrinsics};
use crate::number::Scalar;
use crate::program::Call;
use crate::world::Hint;

/// One lane's call of an op.
#[derive(Clone, Copy)]
pub struct Use<'a, 'b> {
    pub op: Op,
    pub call: &'a Call,
    pub args: &'b [u64],
    /// A position in the machine.
    pub thread: usize,
    /// Whether the other lanes of its quad make the call too.
    pub has_quad: bool,
}

impl Use<'_, '_> {
    /// An index, a coordinate or the like, which is 0 if it is `undef`.
    pub fn index(&self, position: usize) -> u32 {
        self.call.optional(self.args, position) as u32
    }
}

impl<'a> Machine<'a> {
    pub(super) fn op(
        &mut self,
        wave: &mut Wave,
        lanes: Lanes,
        op: Op,
        call: &'a Call,
    ) -> Result<Flow> {
        if let Some(flow) = self.wave_op(wave, lanes, op, call) {
            return Ok(flow);
        }
        if op != Op::AnnotateHandle {
            call.handles.iter().for_each(|&it| self.note_access(wave, lanes, call.args[it].reg));
        }
        let is_uniform = |reg| {
            let mut values = lanes.map(|lane| wave.registers.get(reg, lane));
            values.next().is_some_and(|first| values.all(|it| it == first))
        };
        let is_same_for_all =
            depends_only_on_arguments(op) && call.args.iter().all(|it| is_uniform(it.reg));
        let (first, mut is_known) = (wave.first, true);
        self.each_lane(wave, lanes, call, is_same_for_all, |machine, lane, args, out| {
            let it =
                Use { op, call, args, thread: first + lane, has_quad: lanes.has_quad_of(lane) };
            is_known &= (intrinsics::compute(&machine.variation, op, call, args, out))
                .or_else(|| machine.resource_op(it, out))
                .or_else(|| machine.stage_op(it, out))
                .or_else(|| machine.ray_op(it, out))
                .is_some();
        });
        is_known.then_some(()).with_context(|| format!("{} is not interpreted", op.name()))?;
        Ok(if matches!(op, Op::IgnoreHit | Op::AcceptHitAndEndSearch) {
            Flow::End
        } else {
            Flow::Next
        })
    }

    pub(super) fn external(&mut self, wave: &mut Wave, lanes: Lanes, call: &'a Call) {
        let first = wave.first;
        self.each_lane(wave, lanes, call, false, |machine, lane, args, out| {
            let event = machine.call_out(first + lane, call, args);
            machine.make_up_pointees(first + lane, call, args, event);
            let start = call.space.at([machine.threads[first + lane].index, event, 0], 0);
            for (position, (out, it)) in (0..).zip(out.iter_mut().zip(&call.results)) {
                *out = machine.input(start.plus(8 * position), it.ty, it.hint);
            }
        });
    }

    /// Records a call as an event, with its arguments and what they point to. Gives its number.
    pub(super) fn call_out(&mut self, thread: usize, call: &Call, args: &[u64]) -> u32 {
        self.record_pointees(thread, call, args);
        let value = |position: usize| match call.args[position].ty {
            _ if call.pointees.iter().any(|it| it.0 == position) => (Scalar::Pointer, 0),
            ty if call.handles.contains(&position) => (ty, Handle(args[position]).space().0),
            ty => (ty, args[position]),
        };
        self.event(thread, call.space, (0..args.len()).map(value))
    }

    pub(super) fn record_pointees(&mut self, thread: usize, call: &Call, args: &[u64]) {
        for (position, leaves) in &call.pointees {
            let start = call.space.at([1, *position as u32, 0], 0);
            self.record_pointee(thread, start, args[*position], leaves);
        }
    }

    /// What the callee left in each variable that it was lent.
    pub(super) fn make_up_pointees(
        &mut self,
        thread: usize,
        call: &Call,
        args: &[u64],
        event: u32,
    ) {
        for &(position, ref leaves) in &call.pointees {
            let start = call.space.at([self.threads[thread].index, event, 1 + position as u32], 0);
            for &leaf in leaves {
                // Two 16-bit fields then have a word each.
                let value = self.input(start.plus(2 * leaf.offset), leaf.ty, Hint::of(leaf.ty));
                self.store(thread, args[position], leaf, value);
            }
        }
    }

    /// Results that `compute` leaves alone are undefined.
    fn each_lane(
        &mut self,
        wave: &mut Wave,
        lanes: Lanes,
        call: &Call,
        is_same_for_all: bool,
        mut compute: impl FnMut(&mut Self, usize, &[u64], &mut [u64]),
    ) {
        let mut values = std::mem::take(&mut self.scratch);
        for (position, lane) in lanes.enumerate() {
            if position == 0 || !is_same_for_all {
                values.clear();
                values.extend(call.args.iter().map(|it| wave.registers.get(it.reg, lane)));
                values.extend(call.results.iter().map(|it| self.junk(it.ty)));
                let (args, out) = values.split_at_mut(call.args.len());
                compute(self, lane, args, out);
                self.trace.steps += values.len() as u64;
            }
            for (result, &value) in call.results.iter().zip(&values[call.args.len()..]) {
                wave.registers.set(result.reg, lane, value);
            }
        }
        self.scratch = values;
    }
}

/// The costly ones among such ops.
fn depends_only_on_arguments(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        CreateHandle
            | CreateHandleFromBinding
            | CreateHandleFromHeap
            | CreateHandleForLib
            | AnnotateHandle
            | CBufferLoadLegacy
    )
}
