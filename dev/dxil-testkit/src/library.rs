//! Seeded shader libraries, written as IR in clang's manner or as the HLSL that means the same.
//!
//! A [`Library`] is plain data, so a test edits a field and writes the text again.

mod hlsl;
mod ir;

use fastrand::Rng;

/// One helper is shared by about this many exports.
const EXPORTS_PER_HELPER: usize = 8;
const MAX_HELPERS: usize = 64;
pub const BUFFERS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// The N of `lib_6_N`.
    pub model: u32,
    /// Internal functions. Each calls only those before it.
    pub helpers: Vec<Function>,
    pub exports: Vec<Function>,
    pub entries: Vec<Entry>,
    /// The `t` register of each buffer that is read.
    pub registers: [u32; BUFFERS],
    /// A constant array.
    pub table: [u16; 4],
    /// How many floats a buffer's struct has after the one that is read.
    pub spare_fields: usize,
    /// The threads of a compute entry, which IR keeps in an attribute group.
    pub threads: u32,
    /// The rest shows in IR only. This count is in a metadata node that all loops share.
    pub unroll_count: u32,
    pub ident: String,
    /// In metadata that DXIL drops.
    pub type_name: String,
    pub comment: String,
    /// Added to every `!N` and `#N`.
    pub first_number: usize,
    /// Added to the number in the name of every string.
    pub first_string: usize,
}

/// `float name(float a, float b, uint i)`, which takes `a` through the steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    /// Ends the function, as a factor.
    pub constant: u32,
    pub steps: Vec<Step>,
}

/// A shader that calls one helper.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// `compute`, or a stage whose shaders need no inputs or outputs.
    pub stage: &'static str,
    pub helper: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Scale(u16),
    /// `sin`, `cos`, `exp2`, `floor`, `sqrt` or another function that HLSL and LLVM name alike.
    Maths(&'static str),
    Hash(u16),
    Dot,
    Branch(u16),
    Loop,
    Call(usize),
    Load(usize),
    Store,
    Gain,
    Table,
    /// Goes through `double`. Nothing generates it, so an edit can bring a new type.
    Widen,
}

impl Library {
    /// A library of this many exports, and three entries.
    pub fn new(exports: usize, seed: u64) -> Library {
        let rng = &mut Rng::with_seed(seed);
        let helpers = (exports / EXPORTS_PER_HELPER).clamp(4, MAX_HELPERS);
        let stages = [("blur", "compute"), ("reduce", "compute"), ("shade", "pixel")];
        let entry = |(helper, (name, stage)): (usize, (&str, _))| Entry {
            name: name.into(),
            stage,
            helper,
        };
        Library {
            model: 6,
            helpers: (0..helpers)
                .map(|n| Function::new(format!("helper{n}"), n / 4, rng))
                .collect(),
            exports: (0..exports)
                .map(|n| Function::new(format!("export{n}"), helpers, rng))
                .collect(),
            entries: stages.into_iter().enumerate().map(entry).collect(),
            registers: [0, 1, 2, 3],
            table: [3, 5, 7, 11],
            spare_fields: 1,
            threads: 64,
            unroll_count: 2,
            ident: "a generated library".into(),
            type_name: "float".into(),
            comment: "Generated.".into(),
            first_number: 0,
            first_string: 0,
        }
    }
}

impl Function {
    /// A body that may call the first `helpers` helpers.
    pub fn new(name: String, helpers: usize, rng: &mut Rng) -> Function {
        let steps = (0..rng.usize(2..=4)).map(|_| Step::new(helpers, rng)).collect();
        Function { name, constant: rng.u32(2..1000), steps }
    }
}

impl Step {
    pub fn new(helpers: usize, rng: &mut Rng) -> Step {
        match rng.u32(..100) {
            0..22 => Step::Maths(["sin", "cos", "exp2", "floor", "sqrt"][rng.usize(..5)]),
            22..34 => Step::Hash(rng.u16(3..) | 1),
            34..42 => Step::Dot,
            42..54 => Step::Branch(rng.u16(1..100)),
            54..59 => Step::Loop,
            59..65 if helpers > 0 => Step::Call(rng.usize(..helpers)),
            65..70 => Step::Load(rng.usize(..BUFFERS)),
            70..72 => Step::Store,
            72..75 => Step::Gain,
            75..78 => Step::Table,
            _ => Step::Scale(rng.u16(2..100)),
        }
    }
}
