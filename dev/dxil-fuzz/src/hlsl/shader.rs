//! Several programs in one compute shader, and the buffers that it runs on.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::iter::repeat_n;
use std::ops::Range;

use dxil_testkit::job::{Binding, Class, Job, Resource};
use fastrand::Rng;

use super::types::Dialect;
use super::{arrays, layout, precise, program, ranges};
use crate::campaign::Seeds;

pub const PROGRAMS_PER_SHADER: u64 = 10;
pub const INPUT_WORDS: usize = 64;
pub const THREADS: usize = 4;
/// A program that puts out more goes round again.
const OUTPUT_WORDS: usize = 64;
/// Room for the largest cbuffer or pair of records.
const LAYOUT_WORDS: usize = 4096;

#[derive(Clone)]
pub struct Shader {
    pub source: String,
    pub flags: Vec<String>,
    /// DXC always optimises, as it has more faults when it doesn't.
    pub our_level: &'static str,
    pub seeds: Seeds,
}

/// One program in five is about the layout of buffers, and has registers of its own.
fn layout_register(seed: u64) -> Option<u32> {
    (seed % 5 == 4).then_some((seed % PROGRAMS_PER_SHADER / 5 + 1) as u32)
}

/// One in ten is about `precise`.
fn is_precise(seed: u64) -> bool {
    seed % PROGRAMS_PER_SHADER == 7
}

impl Shader {
    /// The seeds must be of one batch, which decides the flags.
    pub fn new(seeds: Seeds) -> Shader {
        let mut rng = Rng::with_seed(!(seeds.start / PROGRAMS_PER_SHADER));
        let dialect = Dialect { native_16bit: rng.bool(), is_2021: rng.u8(..4) > 0 };
        let profile = if rng.bool() {
            "cs_6_6"
        } else if dialect.native_16bit {
            "cs_6_2"
        } else {
            "cs_6_0"
        };
        let mut flags = vec!["-T", profile, "-HV", if dialect.is_2021 { "2021" } else { "2018" }];
        flags.extend(dialect.native_16bit.then_some("-enable-16bit-types"));
        flags.extend((rng.u8(..4) == 0).then_some("-Zpr"));
        let our_level = if rng.u8(..4) == 0 { "-Od" } else { "-O3" };

        let mut source = format!("// {} {our_level}\n{}", flags.join(" "), prelude(dialect));
        let mut calls = String::new();
        for (index, seed) in seeds.clone().enumerate() {
            let rng = Rng::with_seed(seed);
            let program = match layout_register(seed) {
                Some(register) => layout::generate(rng, dialect, register),
                None if is_precise(seed) => precise::generate(rng),
                None if seed % PROGRAMS_PER_SHADER == 2 => arrays::generate(rng),
                None if seed % PROGRAMS_PER_SHADER == 5 => ranges::generate(rng),
                None => program::generate(rng, dialect),
            };
            _ = writeln!(source, "namespace p{seed} {{\n{program}}}");
            _ = writeln!(calls, "start({index}); p{seed}::run();");
        }
        _ = writeln!(
            source,
            "[numthreads({THREADS}, 1, 1)] void main(uint id : SV_GroupIndex) {{\nthread = id;\n{calls}}}"
        );
        Shader { source, flags: flags.into_iter().map(String::from).collect(), our_level, seeds }
    }

    /// The words of the output that no fast arithmetic may reach.
    pub fn precise_words(&self) -> Option<Range<usize>> {
        let start = self.seeds.clone().position(is_precise)? * THREADS * OUTPUT_WORDS;
        Some(start..start + THREADS * OUTPUT_WORDS)
    }

    /// How many programs write the words that are marked, among those of all the UAVs.
    pub fn programs_writing(&self, marks: impl Iterator<Item = bool>) -> u64 {
        let outputs = self.seeds.clone().flat_map(|seed| repeat_n(seed, THREADS * OUTPUT_WORDS));
        let layouts = self.seeds.clone().filter(|&seed| layout_register(seed).is_some());
        let writers = outputs.chain(layouts.flat_map(|seed| repeat_n(seed, LAYOUT_WORDS)));
        BTreeSet::from_iter(writers.zip(marks).filter(|it| it.1)).len() as u64
    }

    pub fn job(&self, container: &[u8]) -> Job {
        let bind = |class, register, words: &[u32]| {
            Binding::new(class, 0, register, Resource::words(words))
        };
        let output = vec![0; self.seeds.clone().count() * THREADS * OUTPUT_WORDS];
        let mut bindings = vec![bind(Class::Uav, 0, &output), bind(Class::Srv, 0, &input())];
        // Each 16 bits tell their place, and any aligned run of them is an ordinary float.
        let marks: Vec<_> = (0..LAYOUT_WORDS as u32)
            .map(|it| (0x3001 + 2 * it) << 16 | (0x3000 + 2 * it))
            .collect();
        for register in self.seeds.clone().filter_map(layout_register) {
            bindings.extend([Class::Cbv, Class::Srv].map(|class| bind(class, register, &marks)));
            bindings.push(bind(Class::Uav, register, &[0; LAYOUT_WORDS]));
        }
        Job::dispatch(container, [1; 3], bindings)
    }
}

/// Random words, with the values at which integers go wrong among them.
fn input() -> Vec<u32> {
    let mut rng = Rng::with_seed(0);
    let word = |_| match rng.u8(..4) {
        0 => [0, 1, u32::MAX, 1 << 31, u32::MAX >> 1, 0xffff, 0x8000, 32][rng.usize(..8)],
        1 => rng.i32(-20..20) as u32,
        _ => rng.u32(..),
    };
    (0..THREADS * INPUT_WORDS).map(word).collect()
}

fn prelude(dialect: Dialect) -> String {
    let mut text = format!(
        "ByteAddressBuffer In : register(t0);
RWByteAddressBuffer Out : register(u0);
static uint thread, base, count;
void start(uint program) {{ base = (program * {THREADS} + thread) * {OUTPUT_WORDS}; count = 0; }}
uint get(uint index) {{ return In.Load(4 * (thread * {INPUT_WORDS} + index)); }}
void put(uint word) {{ Out.Store(4 * (base + count++ % {OUTPUT_WORDS}), word); }}
"
    );
    // These overloads show the exact type of an expression.
    for (number, scalar) in dialect.scalars().iter().enumerate() {
        _ = write!(text, "uint kind({scalar} x) {{ return {number}; }} ");
    }
    if !dialect.native_16bit {
        text += "uint kind(min16int x) { return 20; } uint kind(min16uint x) { return 21; }";
    }
    text + "\n"
}
