//! The ops that involve other lanes: waves, quads, derivatives and barriers.

use dxil_ir::AtomicOp;
use dxil_spec::Op;

use super::arithmetic::atomic;
use super::resources::Handle;
use super::{Flow, Lanes, Machine, Registers, Wave};
use crate::number::{I32, Scalar};
use crate::program::Call;
use crate::variation::Rule;

#[derive(Clone, Copy)]
enum Reduction {
    Sum,
    Product,
    Integer(AtomicOp),
}

/// A call by some lanes of a wave.
struct Together<'a> {
    call: &'a Call,
    registers: &'a Registers,
    active: Lanes,
    /// Those that a wave op counts, which helper lanes are not.
    voters: Lanes,
}

impl Machine<'_> {
    /// Nothing, for an op that lanes run each for itself.
    pub(super) fn wave_op(
        &mut self,
        wave: &mut Wave,
        lanes: Lanes,
        op: Op,
        call: &Call,
    ) -> Option<Flow> {
        use Op::*;
        match op {
            Barrier | BarrierByMemoryType | BarrierByMemoryHandle | BarrierByNodeRecordHandle => {
                return Some(self.barrier(wave, lanes, call));
            }
            WaveAllBitCount
            | WavePrefixBitCount
            | WaveMatch
            | WaveMultiPrefixOp
            | WaveMultiPrefixBitCount
            | QuadVote => {}
            _ if (WaveIsFirstLane..=QuadOp).contains(&op)
                || (DerivCoarseX..=DerivFineY).contains(&op) => {}
            _ => return None,
        }
        let voters: Lanes =
            lanes.filter(|lane| !self.threads[wave.first + lane].is_helper).collect();
        // A loop in which lanes take turns has to end for the helpers too.
        let voters = if voters == Lanes::NONE { lanes } else { voters };
        for lane in lanes {
            let together = Together { call, registers: &wave.registers, active: lanes, voters };
            let value = self.across_lanes(op, &together, lane);
            self.trace.steps += u64::from(voters.0.count_ones()) / 2;
            match &call.results[..] {
                [result] => wave.registers.set(result.reg, lane, value),
                words => (0..).zip(words).for_each(|(position, word)| {
                    let part = value.checked_shr(32 * position).unwrap_or(0);
                    wave.registers.set(word.reg, lane, I32.wrap(part));
                }),
            }
        }
        Some(Flow::Next)
    }

    /// A barrier that only part of a wave reaches is undefined.
    fn barrier(&mut self, wave: &Wave, lanes: Lanes, call: &Call) -> Flow {
        const SYNCHRONISES: u64 = 1;
        let flags = call.args[call.args.len() - 1].reg;
        let synchronises =
            lanes.into_iter().any(|lane| wave.registers.get(flags, lane) & SYNCHRONISES != 0);
        let is_divergent = synchronises && lanes != wave.alive;
        self.is_group_memory_lost |= is_divergent && self.variation.exploits_undefined;
        for lane in lanes {
            let args = call
                .args
                .iter()
                .map(|it| (it.ty, Handle(wave.registers.get(it.reg, lane)).space().0));
            let divergence = (I32, if is_divergent { self.junk(I32) } else { 0 });
            self.event(wave.first + lane, call.space, args.chain([divergence]));
        }
        if synchronises { Flow::Barrier } else { Flow::Next }
    }

    fn across_lanes(&self, op: Op, it: &Together, lane: usize) -> u64 {
        use Op::*;
        use Reduction::{Integer, Product, Sum};
        let (voters, own) = (it.voters, |position| it.arg(position, lane));
        let ty = it.call.args.first().map_or(I32, |arg| arg.ty);
        let earlier = voters & Lanes((1 << lane) - 1);
        let in_mask = || earlier & Lanes(own(1) | own(2) << 32);
        let agreeing =
            |lanes: Lanes| lanes.filter(|&other| it.arg(0, other) == 1).collect::<Lanes>();
        let from =
            |other: usize| if it.active.has(other) { it.arg(0, other) } else { self.junk(ty) };
        let first = voters.0.trailing_zeros() as usize;
        let bitwise =
            |kind: u64| Integer([AtomicOp::And, AtomicOp::Or, AtomicOp::Xor][kind as usize % 3]);
        match op {
            WaveIsFirstLane => (lane == first).into(),
            WaveGetLaneIndex => lane as u64,
            WaveGetLaneCount => self.launch.width as u64,
            WaveAnyTrue => (agreeing(voters) != Lanes::NONE).into(),
            WaveAllTrue => (agreeing(voters) == voters).into(),
            WaveActiveAllEqual => {
                voters.into_iter().all(|other| is_equal(ty, from(other), from(first))).into()
            }
            WaveActiveBallot => agreeing(voters).0,
            WaveAllBitCount => agreeing(voters).count() as u64,
            WavePrefixBitCount => agreeing(earlier).count() as u64,
            WaveMultiPrefixBitCount => agreeing(in_mask()).count() as u64,
            WaveMatch => {
                let matches = |&other: &usize| {
                    (0..it.call.args.len()).all(|arg| it.arg(arg, other) == own(arg))
                };
                voters.filter(matches).collect::<Lanes>().0
            }
            WaveReadLaneAt => from(own(1) as usize),
            WaveReadLaneFirst => from(first),
            WaveActiveOp | WavePrefixOp => {
                let [least, most] =
                    [[AtomicOp::Min, AtomicOp::Max], [AtomicOp::UMin, AtomicOp::UMax]]
                        [own(2) as usize % 2];
                let reduction = [Sum, Product, Integer(least), Integer(most)][own(1) as usize % 4];
                self.reduce(it, reduction, if op == WaveActiveOp { voters } else { earlier })
            }
            WaveActiveBit => self.reduce(it, bitwise(own(1)), voters),
            WaveMultiPrefixOp => match own(5) {
                0 => self.reduce(it, Sum, in_mask()),
                4 => self.reduce(it, Product, in_mask()),
                kind => self.reduce(it, bitwise(kind - 1), in_mask()),
            },
            QuadReadLaneAt => from(lane & !3 | own(1) as usize & 3),
            QuadOp => from(lane ^ (own(1) as usize + 1)),
            QuadVote => {
                let count = (0..4).filter(|corner| from(lane & !3 | corner) == 1).count();
                (count > if own(1) == 0 { 0 } else { 3 }).into()
            }
            _ => {
                let axis = if matches!(op, DerivCoarseX | DerivFineX) { 1 } else { 2 };
                let start = lane & !if matches!(op, DerivFineX | DerivFineY) { axis } else { 3 };
                let [near, far] = match it.active.has_quad_of(lane) {
                    true => [from(start), from(start | axis)],
                    // Undefined, but such that the lane's own argument still shows.
                    false => [self.junk(ty), own(0)],
                };
                self.variation.round(ty, Rule::Loose, ty.decode(far) - ty.decode(near))
            }
        }
    }

    fn reduce(&self, it: &Together, reduction: Reduction, lanes: Lanes) -> u64 {
        let ty = it.call.args[0].ty;
        let combine = |a: u64, b: u64| match reduction {
            _ if ty.is_float() => {
                let (a, b) = (ty.decode(a), ty.decode(b));
                let exact = match reduction {
                    Reduction::Sum => a + b,
                    Reduction::Product => a * b,
                    Reduction::Integer(AtomicOp::Min | AtomicOp::UMin) => a.min(b),
                    Reduction::Integer(_) => a.max(b),
                };
                self.variation.round(ty, Rule::Loose, exact)
            }
            Reduction::Sum => ty.wrap(a.wrapping_add(b)),
            Reduction::Product => ty.wrap(a.wrapping_mul(b)),
            Reduction::Integer(op) => atomic(op, ty, a, b),
        };
        lanes.map(|lane| it.arg(0, lane)).reduce(combine).unwrap_or(match reduction {
            Reduction::Product if ty.is_float() => ty.encode(1.0),
            Reduction::Product => 1,
            Reduction::Integer(AtomicOp::And) => ty.wrap(u64::MAX),
            _ => 0,
        })
    }
}

impl Together<'_> {
    fn arg(&self, position: usize, lane: usize) -> u64 {
        self.registers.get(self.call.args[position].reg, lane)
    }
}

fn is_equal(ty: Scalar, a: u64, b: u64) -> bool {
    a == b || ty.is_float() && ty.decode(a) == ty.decode(b)
}
