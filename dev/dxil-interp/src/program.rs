//! An entry point and all that it calls, as instructions on scalar registers.
//!
//! DXIL has no recursion, so each value and each local variable has one place for the whole run.

mod calls;
mod constants;
mod hints;
mod order;
mod plant;
mod translate;

use dxil_ir::{AtomicOp, BinOp, CastOp, Flags, FloatPredicate, IntPredicate};
use dxil_spec::Op;

use crate::layout::{Layout, Leaf};
use crate::number::Scalar;
use crate::shader::{Entry, Range};
use crate::space::SpaceId;
use crate::variation::Rule;
use crate::world::{Dictionary, Hint};

pub type Reg = u32;

#[derive(Clone)]
pub struct Program {
    pub entry: Entry,
    pub layout: Layout,
    pub resources: Vec<Range>,
    /// The entry's signatures: for each table, for each element, its rows.
    pub rows: [Vec<Vec<SpaceId>>; 3],
    pub code: Vec<Inst>,
    /// Where each block starts in the code.
    pub blocks: Vec<u32>,
    /// The first blocks of a library's constructors, and then of the entry.
    pub starts: Vec<u32>,
    pub registers: u32,
    pub constants: Vec<(Reg, u64)>,
    pub undefs: Vec<(Reg, Scalar)>,
    pub objects: Vec<Object>,
    /// The bytes of a thread's own memory, and what starts there.
    pub private_size: u32,
    pub private_values: Vec<(Leaf, u64)>,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Operand>,
    pub dictionary: Dictionary,
}

/// What a pointer points into. The pointer is the index of this, above 32 bits of offset.
#[derive(Clone)]
pub enum Object {
    Private {
        start: u32,
        size: u32,
    },
    Constant(Vec<u8>),
    GroupShared {
        space: SpaceId,
        size: u32,
    },
    /// A node's record, or a mesh's payload.
    Record {
        space: SpaceId,
        index: u32,
    },
    /// A library's variable for one of [`Program::resources`].
    Resource {
        range: usize,
        element_size: u32,
    },
}

#[derive(Clone)]
pub enum Parameter {
    Value(Vec<Output>),
    Pointer { reg: Reg, address: u64, leaves: Vec<Leaf> },
}

/// The first register of each is its result.
#[derive(Clone)]
pub enum Inst {
    Binary(BinOp, Scalar, Flags, [Reg; 3]),
    ICmp(IntPredicate, Scalar, [Reg; 3]),
    FCmp(FloatPredicate, Scalar, Rule, [Reg; 3]),
    /// To the first type, from the second.
    Cast(CastOp, [Scalar; 2], [Reg; 2]),
    Select([Reg; 4]),
    /// The one that the second register is the index of.
    Pick([Reg; 2], Box<[Reg]>),
    /// A pointer plus an index of that type times the stride.
    Offset([Reg; 3], Scalar, u32),
    /// All at once, each to the first from the second.
    Moves(Box<[[Reg; 2]]>),
    Load([Reg; 2], Leaf, Hint),
    /// The pointer and the value.
    Store([Reg; 2], Leaf),
    Atomic(AtomicOp, Scalar, [Reg; 3]),
    /// With the pointer, the expected value and the new one.
    Exchange(Scalar, [Reg; 4]),
    Op(Op, Box<Call>),
    /// A call of a function that is only declared.
    External(Box<Call>),
    /// With the callee's first block.
    Call(u32),
    /// A test, the way for each of its values that has one, and last the way for the rest.
    Branch(Reg, Box<[u64]>, Box<[Edge]>),
    Return,
    Unreachable,
}

#[derive(Clone)]
pub struct Edge {
    pub block: u32,
    /// When the lanes that take it go on, in each of two orders. The lowest rank is first.
    pub ranks: [u32; 2],
    /// For the phis.
    pub moves: Box<[[Reg; 2]]>,
}

#[derive(Clone)]
pub struct Call {
    pub space: SpaceId,
    /// The scalars of the arguments, without the opcode.
    pub args: Vec<Operand>,
    pub results: Vec<Output>,
    pub rule: Rule,
    /// The positions of the handles of resources among the arguments.
    pub handles: Vec<usize>,
    /// The positions of the pointers, and what they point to.
    pub pointees: Vec<(usize, Vec<Leaf>)>,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub reg: Reg,
    pub ty: Scalar,
    pub is_undef: bool,
}

#[derive(Clone, Copy)]
pub struct Output {
    pub reg: Reg,
    pub ty: Scalar,
    pub hint: Hint,
}

impl Program {
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.code.iter().filter_map(|inst| match *inst {
            Inst::Op(op, _) => Some(op),
            _ => None,
        })
    }
}

impl Call {
    /// An argument that is `undef` where the op has no use for it, as a buffer's second coordinate.
    pub fn optional(&self, args: &[u64], index: usize) -> u64 {
        if self.args[index].is_undef { 0 } else { args[index] }
    }
}

pub fn pointer(object: usize) -> u64 {
    (object as u64) << 32
}

/// A pointer that leaves the offset's range stays out of bounds, rather than wrap into them.
pub fn offset_pointer(pointer: u64, bytes: i64) -> u64 {
    let offset = match pointer as i32 {
        i32::MIN => i32::MIN,
        offset => i32::try_from(bytes.saturating_add(offset.into())).unwrap_or(i32::MIN),
    };
    pointer >> 32 << 32 | u64::from(offset as u32)
}
