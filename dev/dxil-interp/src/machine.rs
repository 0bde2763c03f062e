//! Runs one group of threads. The lanes of a wave run each instruction together; waves take turns,
//! from one barrier to the next.

mod arithmetic;
mod intrinsics;
mod launch;
mod memory;
mod ops;
mod rays;
mod resources;
mod stages;
mod waves;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

pub use self::launch::Launch;
use self::rays::Traversal;
use crate::number::Scalar;
use crate::program::{Call, Edge, Inst, Object, Program, Reg, offset_pointer};
use crate::space::{Location, SpaceId, Spaces};
use crate::trace::{Trace, Word};
use crate::variation::Variation;
use crate::world::World;

/// What runs share.
#[derive(Default)]
pub struct Context {
    pub spaces: Spaces,
    /// Register files, which cost more to get from the system than to use.
    spare: Vec<Vec<u64>>,
}

struct Machine<'a> {
    program: &'a Program,
    launch: &'a Launch,
    variation: Variation,
    world: &'a mut dyn World,
    spaces: &'a mut Spaces,
    threads: Vec<Thread>,
    /// What pointers point into, after the program's objects.
    records: Vec<Object>,
    /// The offsets from which a buffer is undefined, if the variation makes use of that.
    extents: FxHashMap<SpaceId, u32>,
    /// Something undefined has been done to group shared memory.
    is_group_memory_lost: bool,
    /// `DispatchMesh`, with its payload's address.
    mesh_dispatch: Option<(&'a Call, u64)>,
    trace: Trace,
    scratch: Vec<u64>,
}

#[derive(Default)]
struct Thread {
    /// Its flattened id in the group.
    index: u32,
    private: Vec<u8>,
    /// Its stores to shared memory since the last barrier, which no other thread sees yet. So a
    /// race comes out the same however the code is ordered.
    unpublished: FxHashMap<Location, Word>,
    /// Of the vertex or pixel that it is making.
    outputs: Vec<(Location, Word)>,
    events: u32,
    is_helper: bool,
    traversals: Vec<Traversal>,
    /// The distance of the last hit that it reported and had accepted.
    nearest_hit: Option<u64>,
}

struct Wave {
    registers: Registers,
    /// The thread of lane 0, as a position in the machine.
    first: usize,
    /// The lanes that have not ended early.
    alive: Lanes,
    /// For each function that is running, the lanes that wait to go on, the next ones last.
    frames: Vec<Vec<Waiting>>,
}

#[derive(Clone, Copy)]
struct Waiting {
    rank: u32,
    pc: u32,
    lanes: Lanes,
}

struct Registers {
    values: Vec<u64>,
    width: usize,
}

/// A set of lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lanes(u64);

/// What follows an op.
#[derive(PartialEq, Eq)]
enum Flow {
    Next,
    /// The wave waits for the others.
    Barrier,
    /// The lanes leave the shader.
    End,
}

pub fn run(
    program: &Program,
    launch: &Launch,
    variation: Variation,
    world: &mut dyn World,
    context: &mut Context,
) -> Result<Trace> {
    let mut machine = Machine {
        program,
        launch,
        variation,
        world,
        spaces: &mut context.spaces,
        threads: Vec::new(),
        records: Vec::new(),
        extents: FxHashMap::default(),
        is_group_memory_lost: false,
        mesh_dispatch: None,
        trace: Trace { entered: vec![false; program.blocks.len()], ..Trace::default() },
        scratch: Vec::new(),
    };
    let mut waves = machine.start(&mut context.spare);
    while machine.is_in_time() && waves.iter().any(|wave| !wave.frames.is_empty()) {
        waves.iter_mut().try_for_each(|wave| machine.advance(wave))?;
        machine.publish();
    }
    machine.trace.is_finished = machine.is_in_time();
    machine.finish(&waves);
    context.spare.extend(waves.into_iter().map(|wave| wave.registers.values));
    Ok(machine.trace)
}

impl<'a> Machine<'a> {
    fn is_in_time(&self) -> bool {
        self.trace.steps <= self.launch.step_limit
    }

    /// Runs a wave to its next barrier, or to its end.
    fn advance(&mut self, wave: &mut Wave) -> Result<()> {
        while self.is_in_time()
            && let Some(frame) = wave.frames.last_mut()
        {
            let Some(Waiting { pc, lanes, .. }) = frame.pop() else {
                wave.frames.pop();
                continue;
            };
            let lanes = lanes & wave.alive;
            if lanes != Lanes::NONE && self.run_block(wave, pc, lanes)? == Flow::Barrier {
                break;
            }
        }
        Ok(())
    }

    fn run_block(&mut self, wave: &mut Wave, mut pc: u32, lanes: Lanes) -> Result<Flow> {
        let program = self.program;
        loop {
            let inst = &program.code[pc as usize];
            pc += 1;
            // An instruction costs about as much to decode as to run for a lane.
            self.trace.steps += u64::from(lanes.0.count_ones()) + 1;
            let resume = Waiting { rank: 0, pc, lanes };
            match inst {
                Inst::Op(op, call) => match self.op(wave, lanes, *op, call) {
                    Ok(Flow::Next) => continue,
                    Ok(Flow::Barrier) => wave.wait(resume),
                    Ok(Flow::End) => {
                        wave.alive = wave.alive.without(lanes);
                        return Ok(Flow::End);
                    }
                    Err(error) => return Err(error),
                },
                &Inst::Call(block) => {
                    ensure!(wave.frames.len() <= program.blocks.len(), "the shader is recursive");
                    wave.wait(resume);
                    wave.frames.push(vec![self.enter(block, 0, lanes)]);
                }
                Inst::Branch(test, cases, edges) => self.branch(wave, lanes, *test, cases, edges),
                Inst::Return => {}
                Inst::Unreachable => {
                    wave.alive = wave.alive.without(lanes);
                    let lost = lanes.map(|lane| self.threads[wave.first + lane].index);
                    self.trace.lost_threads.extend(lost);
                }
                _ => {
                    self.instruction(wave, lanes, inst);
                    continue;
                }
            }
            return Ok(if matches!(inst, Inst::Op(..)) { Flow::Barrier } else { Flow::Next });
        }
    }

    /// One that leaves the lanes where they are.
    fn instruction(&mut self, wave: &mut Wave, lanes: Lanes, inst: &'a Inst) {
        let (registers, first, variation) = (&mut wave.registers, wave.first, self.variation);
        match *inst {
            Inst::Binary(op, ty, flags, [to, a, b]) => {
                registers.map(lanes, to, [a, b], |_, [a, b]| {
                    arithmetic::binary(&variation, op, ty, flags, a, b)
                })
            }
            Inst::ICmp(predicate, ty, [to, a, b]) => {
                registers.map(lanes, to, [a, b], |_, [a, b]| {
                    arithmetic::compare_integers(predicate, ty, a, b).into()
                })
            }
            Inst::FCmp(predicate, ty, rule, [to, a, b]) => {
                registers.map(lanes, to, [a, b], |_, both| {
                    let [a, b] = both.map(|it| ty.decode(it));
                    arithmetic::compare_floats(&variation, predicate, rule, a, b).into()
                })
            }
            Inst::Cast(op, types, [to, a]) => {
                registers.map(lanes, to, [a], |_, [a]| arithmetic::cast(&variation, op, types, a))
            }
            Inst::Select([to, test, a, b]) => registers.map(
                lanes,
                to,
                [test, a, b],
                |_, [test, a, b]| if test == 1 { a } else { b },
            ),
            Inst::Pick([to, index], ref choices) => lanes.for_each(|lane| {
                let index = registers.get(index, lane).min(choices.len() as u64 - 1);
                registers.set(to, lane, registers.get(choices[index as usize], lane));
            }),
            Inst::Offset([to, base, index], ty, stride) => {
                registers.map(lanes, to, [base, index], |_, [base, index]| {
                    offset_pointer(base, ty.signed(index).saturating_mul(stride.into()))
                })
            }
            Inst::Moves(ref moves) => registers.copy(lanes, moves, &mut self.scratch),
            Inst::Load([to, pointer], leaf, hint) => {
                registers
                    .map(lanes, to, [pointer], |lane, [it]| self.load(first + lane, it, leaf, hint))
            }
            Inst::Store([pointer, value], leaf) => lanes.for_each(|lane| {
                let [pointer, value] = [pointer, value].map(|reg| registers.get(reg, lane));
                self.store(first + lane, pointer, leaf, value);
            }),
            Inst::Atomic(op, ty, [to, pointer, value]) => {
                registers.map(lanes, to, [pointer, value], |lane, [pointer, value]| {
                    self.atomic_at(first + lane, pointer, ty, memory::Update::Op(op, value))
                })
            }
            Inst::Exchange(ty, [to, pointer, old, new]) => {
                registers.map(lanes, to, [pointer, old, new], |lane, [pointer, old, new]| {
                    self.atomic_at(first + lane, pointer, ty, memory::Update::Exchange(old, new))
                })
            }
            Inst::External(ref call) => self.external(wave, lanes, call),
            Inst::Op(..) | Inst::Call(_) | Inst::Branch(..) | Inst::Return | Inst::Unreachable => {
                unreachable!("`run_block` has these")
            }
        }
    }

    fn branch(
        &mut self,
        wave: &mut Wave,
        mut rest: Lanes,
        test: Reg,
        cases: &[u64],
        edges: &[Edge],
    ) {
        for (index, edge) in edges.iter().enumerate() {
            let takes = |&lane: &usize| {
                cases.get(index).is_none_or(|&it| wave.registers.get(test, lane) == it)
            };
            let lanes: Lanes = rest.filter(takes).collect();
            if lanes != Lanes::NONE {
                rest = rest.without(lanes);
                wave.registers.copy(lanes, &edge.moves, &mut self.scratch);
                wave.wait(self.enter(edge.block, edge.ranks[self.variation.order], lanes));
            }
        }
    }

    fn enter(&mut self, block: u32, rank: u32, lanes: Lanes) -> Waiting {
        self.trace.entered[block as usize] = true;
        Waiting { rank, pc: self.program.blocks[block as usize], lanes }
    }

    fn junk(&self, ty: Scalar) -> u64 {
        self.variation.junk(ty)
    }
}

impl Wave {
    fn wait(&mut self, new: Waiting) {
        let frame = self.frames.last_mut().expect("a function is running");
        match frame.binary_search_by(|other| new.rank.cmp(&other.rank)) {
            Ok(index) => frame[index].lanes.0 |= new.lanes.0,
            Err(index) => frame.insert(index, new),
        }
    }
}

impl Registers {
    fn get(&self, reg: Reg, lane: usize) -> u64 {
        self.values[reg as usize * self.width + lane]
    }

    fn set(&mut self, reg: Reg, lane: usize, value: u64) {
        self.values[reg as usize * self.width + lane] = value;
    }

    fn map<const N: usize>(
        &mut self,
        lanes: Lanes,
        to: Reg,
        from: [Reg; N],
        mut compute: impl FnMut(usize, [u64; N]) -> u64,
    ) {
        for lane in lanes {
            self.set(to, lane, compute(lane, from.map(|reg| self.get(reg, lane))));
        }
    }

    fn copy(&mut self, lanes: Lanes, moves: &[[Reg; 2]], scratch: &mut Vec<u64>) {
        for lane in lanes {
            scratch.clear();
            scratch.extend(moves.iter().map(|&[_, from]| self.get(from, lane)));
            moves.iter().zip(&*scratch).for_each(|(&[to, _], &value)| self.set(to, lane, value));
        }
    }
}

impl Lanes {
    const NONE: Lanes = Lanes(0);

    fn has(self, lane: usize) -> bool {
        lane < 64 && self.0 >> lane & 1 == 1
    }

    fn has_quad_of(self, lane: usize) -> bool {
        self.0 >> (lane & !3) & 0xf == 0xf
    }

    fn without(self, other: Lanes) -> Lanes {
        Lanes(self.0 & !other.0)
    }
}

impl std::ops::BitAnd for Lanes {
    type Output = Lanes;

    fn bitand(self, other: Lanes) -> Lanes {
        Lanes(self.0 & other.0)
    }
}

impl Iterator for Lanes {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl FromIterator<usize> for Lanes {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Lanes {
        Lanes(lanes.into_iter().fold(0, |set, lane| set | 1 << lane))
    }
}
