//! Which threads run, what they start with, and what is recorded when they end.

use dxil_spec::Op;

use super::{Lanes, Machine, Registers, Thread, Wave};
use crate::number::{I32, mix};
use crate::program::{Object, Parameter, Program};
use crate::shader::Stage;
use crate::space::Space;
use crate::world::Hint;

#[derive(Clone)]
pub struct Launch {
    /// The lanes of a wave.
    pub width: usize,
    pub group: [u32; 3],
    pub group_size: [u32; 3],
    /// The flattened ids of those that run, in the order of their lanes.
    pub threads: Vec<u32>,
    pub step_limit: u64,
}

impl Launch {
    pub fn whole_group(
        program: &Program,
        group: [u32; 3],
        width: usize,
        step_limit: u64,
    ) -> Launch {
        let group_size @ [x, y, z] = program.entry.threads.unwrap_or([width as u32, 1, 1]);
        let derivatives = Op::DerivCoarseX..=Op::DerivFineY;
        let has_squares =
            x % 2 == 0 && y % 2 == 0 && program.ops().any(|op| derivatives.contains(&op));
        let in_square = |n: u32| (n / (2 * x) * 2 + n / 2 % 2) * x + n % (2 * x) / 4 * 2 + n % 2;
        let threads = (0..x * y * z).map(|n| if has_squares { in_square(n) } else { n }).collect();
        Launch { width, group, group_size, threads, step_limit }
    }

    /// A group near the origin. Unless its threads share memory, one of its waves is enough.
    pub fn made_up(program: &Program, seed: u64, step_limit: u64) -> Launch {
        let asks_for_width = |op: Op| op.name().starts_with("Wave");
        // Code for a GPU's waves often assumes that they have 32 lanes or more.
        let is_wide = program.entry.threads.is_some() && program.ops().any(asks_for_width);
        let width = program.entry.wave_size.unwrap_or(if is_wide { 32 } else { 8 }).clamp(4, 64);
        let near = |salt| if seed.is_multiple_of(2) { 0 } else { mix([seed, salt]) as u32 % 3 };
        let mut launch = Launch::whole_group(
            program,
            [near(0), near(1), near(2) / 2],
            width as usize,
            step_limit,
        );
        if !program.objects.iter().any(|it| matches!(it, Object::GroupShared { .. })) {
            let waves: Vec<_> = launch.threads.chunks(launch.width).collect();
            let wave = if seed.is_multiple_of(3) { 0 } else { mix([seed]) as usize % waves.len() };
            launch.threads = waves[wave].to_vec();
        }
        launch
    }
}

impl Machine<'_> {
    pub(super) fn start(&mut self, spare: &mut Vec<Vec<u64>>) -> Vec<Wave> {
        let program = self.program;
        let junk = (self.junk(I32) as u32).to_le_bytes();
        let mut private = junk.repeat(program.private_size as usize / 4);
        for &(leaf, bits) in &program.private_values {
            program.layout.write(&mut private, leaf, bits);
        }
        let helpers = self.spaces.id(Space::Op(Op::IsHelperLane));
        for &index in &self.launch.threads {
            let is_helper = program.entry.stage == Stage::Pixel
                && index % 4 != 0
                && self.choose(helpers.at([index, 0, 0], 0), 8) == 0;
            self.threads.push(Thread {
                index,
                is_helper,
                private: private.clone(),
                ..Thread::default()
            });
        }
        let firsts = (0..self.threads.len()).step_by(self.launch.width);
        firsts.map(|first| self.start_wave(first, spare.pop().unwrap_or_default())).collect()
    }

    fn start_wave(&mut self, first: usize, mut values: Vec<u64>) -> Wave {
        let (program, width) = (self.program, self.launch.width);
        values.resize(values.len().max(program.registers as usize * width), 0);
        let undefs = program.undefs.iter().map(|&(reg, ty)| (reg, self.junk(ty)));
        for (reg, bits) in program.constants.iter().copied().chain(undefs) {
            values[reg as usize * width..][..width].fill(bits);
        }
        let mut registers = Registers { values, width };
        let alive: Lanes = (0..width.min(self.threads.len() - first)).collect();
        for (number, parameter) in (0..).zip(&program.parameters) {
            let space = self.spaces.id(Space::Parameter(number));
            for lane in alive {
                let location = space.at([self.threads[first + lane].index, 0, 0], 0);
                match *parameter {
                    Parameter::Value(ref scalars) => {
                        for (position, it) in (0..).zip(scalars) {
                            let value = self.input(location.plus(8 * position), it.ty, it.hint);
                            registers.set(it.reg, lane, value);
                        }
                    }
                    Parameter::Pointer { reg, address, ref leaves } => {
                        registers.set(reg, lane, address);
                        for &leaf in leaves {
                            let value = self.input(
                                location.plus(2 * leaf.offset),
                                leaf.ty,
                                Hint::of(leaf.ty),
                            );
                            self.store(first + lane, address, leaf, value);
                        }
                    }
                }
            }
        }
        let frames = program.starts.iter().rev().map(|&block| vec![self.enter(block, 0, alive)]);
        Wave { registers, first, alive, frames: frames.collect() }
    }

    pub(super) fn finish(&mut self, waves: &[Wave]) {
        let (program, width) = (self.program, self.launch.width);
        // A hit's attributes are its second parameter, and only read.
        let written = if program.entry.stage == Stage::Hit { 1 } else { usize::MAX };
        let results = self.spaces.id(Space::Result);
        for thread in 0..self.threads.len() {
            // A vertex's outputs count wherever among its events they were stored.
            self.threads[thread].events = 0;
            if program.entry.stage != Stage::Geometry {
                self.flush_outputs(thread);
            }
            for (position, it) in (0..).zip(&program.results) {
                let value = waves[thread / width].registers.get(it.reg, thread % width);
                self.record(thread, results.at([0; 3], 8 * position), it.ty, value);
            }
            for (number, parameter) in (0..).zip(&program.parameters).take(written) {
                if let Parameter::Pointer { address, leaves, .. } = parameter {
                    let space = self.spaces.id(Space::Parameter(number));
                    self.record_pointee(thread, space.at([0; 3], 0), *address, leaves);
                }
            }
        }
        if let Some((call, address)) = self.mesh_dispatch {
            self.record_pointee(0, call.space.at([1, 0, 0], 0), address, &call.pointees[0].1);
        }
    }
}
