//! A body in a third of the memory, for the thousands that a library keeps between edits.

use la_arena::Idx;
use thin_vec::ThinVec;

use super::{
    Attachment, BlockData, Body, Callee, DebugValue, Operands, Origin, Value, ValueData,
    pools::{PooledConstant, id_at},
    with_room,
};
use crate::{BinOp, CastOp, Dx, Flags, FloatPredicate, IntPredicate, Llvm, Name, Op, Type};

/// Two are equal exactly if their bodies are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PackedBody {
    values: Box<[PackedValue]>,
    /// The operands of each value, then the instructions of each block, then the layout.
    words: Box<[u16]>,
    types: Box<[Type]>,
    constants: Box<[PooledConstant]>,
    callees: Box<[Callee]>,
    /// The values that don't fit a [`PackedValue`], in order.
    unusual: ThinVec<ValueData>,
    attachments: ThinVec<Attachment>,
    inlined: ThinVec<(Name, Origin)>,
    debug_values: ThinVec<DebugValue>,
    param_count: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct PackedValue {
    /// See [`op_code`]. 0 stands for the next unusual value.
    op: u8,
    ty: u8,
    payload: u16,
    flags: Flags,
    arg_count: u8,
    block_count: u8,
    origin: Origin,
}

impl PackedBody {
    /// Whether every id and count fits a word.
    pub(crate) fn can_hold(body: &Body) -> bool {
        body.values.len().max(body.blocks.len()) <= usize::from(u16::MAX)
    }

    pub(crate) fn new(mut body: Body) -> PackedBody {
        let (mut words, mut types) = (Vec::with_capacity(4 * body.values.len()), Vec::new());
        let mut unusual = ThinVec::new();
        let values = body.values.values_mut().map(|data| {
            let packed = PackedValue::new(data, &mut types);
            match packed {
                Some(_) => {
                    data.args.iter().for_each(|&arg| words.push(word(arg)));
                    data.blocks.iter().for_each(|&block| words.push(word(block)));
                }
                None => unusual.push(data.take()),
            }
            packed.unwrap_or_default()
        });
        let values = values.collect();
        words.push(body.blocks.len() as u16);
        for BlockData { insts } in body.blocks.values() {
            words.push(insts.len() as u16);
            words.extend(insts.iter().copied().map(word));
        }
        words.extend(body.layout.iter().copied().map(word));
        // Copies have no spare room, which shrinking in place may leave.
        PackedBody {
            values,
            words: words[..].into(),
            types: types.into(),
            constants: body.constants.values().cloned().collect(),
            callees: body.callees.values().cloned().collect(),
            unusual: unusual[..].into(),
            attachments: body.attachments,
            inlined: body.inlined,
            debug_values: body.debug_values,
            param_count: body.param_count,
        }
    }

    pub(crate) fn callees(&self) -> &[Callee] {
        &self.callees
    }

    /// The body has room to grow.
    pub(crate) fn unpack(&self) -> Body {
        let (mut words, mut unusual) = (&self.words[..], self.unusual.iter());
        let mut take = |count: usize| words.split_off(..count).expect("it was packed");
        let mut values = Vec::with_capacity(with_room(self.values.len()));
        values.extend(self.values.iter().map(|&packed| {
            let Some(op) = op_of(packed.op, packed.payload) else {
                return unusual.next().expect("it was packed").clone();
            };
            let args = operands(take(packed.arg_count.into()));
            let blocks = match packed.block_count {
                0 => ThinVec::new(),
                count => take(count.into()).iter().map(id).collect(),
            };
            let PackedValue { flags, origin, .. } = packed;
            let ty = self.types[usize::from(packed.ty)];
            ValueData { op, ty, args, blocks, attachments: ThinVec::new(), flags, origin }
        }));
        let blocks = (0..take(1)[0]).map(|_| {
            let count = take(1)[0];
            BlockData { insts: take(count.into()).iter().map(id).collect() }
        });
        let mut constants = Vec::with_capacity(with_room(self.constants.len()));
        constants.extend_from_slice(&self.constants);
        Body {
            values: values.into_iter().collect(),
            blocks: blocks.collect(),
            layout: words.iter().map(id).collect(),
            constants: constants.into_iter().collect(),
            callees: self.callees.iter().cloned().collect(),
            inlined: self.inlined.clone(),
            debug_values: self.debug_values.clone(),
            attachments: self.attachments.clone(),
            param_count: self.param_count,
            index: Default::default(),
        }
    }
}

impl PackedValue {
    #[inline]
    fn new(data: &ValueData, types: &mut Vec<Type>) -> Option<PackedValue> {
        let (op, payload) = op_code(data.op).filter(|_| data.attachments.is_empty())?;
        let ty = types.iter().position(|&it| it == data.ty).unwrap_or(types.len());
        let ty = u8::try_from(ty).ok()?;
        if usize::from(ty) == types.len() {
            types.push(data.ty);
        }
        Some(PackedValue {
            op,
            ty,
            payload: payload.try_into().ok()?,
            flags: data.flags,
            arg_count: data.args.len().try_into().ok()?,
            block_count: data.blocks.len().try_into().ok()?,
            origin: data.origin,
        })
    }
}

/// Defines [`op_code`] and its inverse from rows `code op => number, number => op`.
macro_rules! op_codes {
    ($($code:literal $op:pat => $number:expr, $name:pat => $back:expr;)*) => {
        /// A number for the kind of a common op, and one for what it holds.
        #[inline]
        fn op_code(op: Op) -> Option<(u8, u32)> {
            match op {
                $($op => Some(($code, $number)),)*
                _ => None,
            }
        }

        #[inline]
        fn op_of(code: u8, payload: u16) -> Option<Op> {
            match (code, usize::from(payload)) {
                $(($code, $name) => Some($back),)*
                _ => None,
            }
        }
    };
}

op_codes! {
    1 Op::Param(it) => it, it => Op::Param(it as u32);
    2 Op::Const(it) => raw(it), it => Op::Const(id_at(it));
    3 Op::Call(it) => raw(it), it => Op::Call(id_at(it));
    4 Op::Binary(it) => it as u32, it => Op::Binary(BinOp::ALL[it]);
    5 Op::Cast(it) => it as u32, it => Op::Cast(CastOp::ALL[it]);
    6 Op::ICmp(it) => it as u32, it => Op::ICmp(IntPredicate::ALL[it]);
    7 Op::FCmp(it) => it as u32, it => Op::FCmp(FloatPredicate::ALL[it]);
    8 Op::Llvm(it) => it as u32, it => Op::Llvm(Llvm::ALL[it]);
    9 Op::Dx(it) => it as u32, it => Op::Dx(Dx::ALL[it]);
    10 Op::ExtractValue(it) => it, it => Op::ExtractValue(it as u32);
    11 Op::Load { align } => align, it => Op::Load { align: it as u32 };
    12 Op::Store { align } => align, it => Op::Store { align: it as u32 };
    13 Op::ExtractElement => 0, _ => Op::ExtractElement;
    14 Op::InsertElement => 0, _ => Op::InsertElement;
    15 Op::ShuffleVector => 0, _ => Op::ShuffleVector;
    16 Op::Select => 0, _ => Op::Select;
    17 Op::Phi => 0, _ => Op::Phi;
    18 Op::Br => 0, _ => Op::Br;
    19 Op::CondBr => 0, _ => Op::CondBr;
    20 Op::Ret => 0, _ => Op::Ret;
}

#[inline]
fn operands(words: &[u16]) -> Operands {
    let arg = |index: usize| -> Value { id(words.get(index).unwrap_or(&0)) };
    match words.len() {
        count @ ..=4 => Operands::from_buf_and_len([0, 1, 2, 3].map(arg), count),
        _ => Operands::from_vec(words.iter().map(id).collect()),
    }
}

fn raw<T>(id: Idx<T>) -> u32 {
    id.into_raw().into_u32()
}

fn word<T>(id: Idx<T>) -> u16 {
    raw(id) as u16
}

fn id<T>(&word: &u16) -> Idx<T> {
    id_at(word.into())
}
