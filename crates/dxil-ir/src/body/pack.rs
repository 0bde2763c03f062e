//! A body in a third of the memory, for the thousands that a library keeps between edits.

use la_arena::{Arena, Idx};
use thin_vec::ThinVec;

use super::{
    Attachment, BlockData, Body, Callee, Operands, Origin, ValueData,
    pools::{PooledConstant, id_at},
};
use crate::{Flags, Name, Op, Type};

/// Two are equal exactly if their bodies are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PackedBody {
    /// For each value a [`Head`], its origin and its operands; then the blocks and the layout.
    words: Box<[u32]>,
    ops: Box<[Op]>,
    types: Box<[Type]>,
    constants: Box<[PooledConstant]>,
    callees: Box<[Callee]>,
    /// Those of the values in order, and then the body's own.
    attachments: ThinVec<Attachment>,
    inlined: ThinVec<Name>,
    value_count: u32,
    param_count: u32,
}

/// A word that describes a value. Its op and type are each the next in their table, or one of the
/// [`RECENT`] before that.
struct Head {
    flags: Flags,
    op_age: u32,
    type_age: u32,
    /// [`LONG`] if four more words follow, for what the usual value lacks.
    arg_count: u32,
}

const RECENT: usize = 7;
const LONG: u32 = 0xFF;

impl Head {
    fn to_word(&self) -> u32 {
        u32::from(self.flags.bits()) << 16 | self.op_age << 12 | self.type_age << 8 | self.arg_count
    }

    fn from_word(word: u32) -> Head {
        let flags = Flags::from_bits_retain((word >> 16) as u16);
        Head { flags, op_age: word >> 12 & 0xF, type_age: word >> 8 & 0xF, arg_count: word & LONG }
    }
}

impl PackedBody {
    pub(crate) fn new(mut body: Body) -> PackedBody {
        let value_count = body.values.len();
        let mut words = Vec::with_capacity(6 * value_count);
        let (mut ops, mut types) = (Vec::with_capacity(value_count), Vec::with_capacity(8));
        let mut attachments = ThinVec::new();
        for data in body.values.values_mut() {
            let (Origin { position, function }, args) = (data.origin, &data.args[..]);
            let is_usual = args.len() < LONG as usize
                && function == 0
                && data.blocks.is_empty()
                && data.attachments.is_empty();
            let head = Head {
                flags: data.flags,
                op_age: age(&mut ops, data.op),
                type_age: age(&mut types, data.ty),
                arg_count: if is_usual { args.len() as u32 } else { LONG },
            };
            words.extend([head.to_word(), position]);
            if !is_usual {
                let counts =
                    [args.len(), data.blocks.len(), data.attachments.len(), function.into()];
                words.extend(counts.map(|count| count as u32));
                words.extend(data.blocks.iter().map(raw));
                attachments.append(&mut data.attachments);
            }
            args.iter().for_each(|arg| words.push(raw(arg)));
        }
        attachments.append(&mut body.attachments);
        words.push(body.blocks.len() as u32);
        for BlockData { insts } in body.blocks.values() {
            words.push(insts.len() as u32);
            words.extend(insts.iter().map(raw));
        }
        words.extend(body.layout.iter().map(raw));
        // Copies have no spare room, which shrinking in place may leave.
        PackedBody {
            words: words[..].into(),
            ops: ops[..].into(),
            types: types[..].into(),
            constants: body.constants.values().cloned().collect(),
            callees: body.callees.into_iter().map(|(_, callee)| callee).collect(),
            attachments,
            inlined: body.inlined,
            value_count: value_count as u32,
            param_count: body.param_count,
        }
    }

    pub(crate) fn callees(&self) -> &[Callee] {
        &self.callees
    }

    /// The body has room to grow.
    pub(crate) fn unpack(&self) -> Body {
        let (mut words, mut attachments) = (&self.words[..], &self.attachments[..]);
        let mut take = |count: u32| words.split_off(..count as usize).expect("packed so");
        let (mut op_count, mut type_count) = (0, 0);
        let mut values = Vec::with_capacity(super::with_room(self.value_count as usize));
        values.extend((0..self.value_count).map(|_| {
            let &[head, position] = take(2) else { unreachable!() };
            let Head { flags, op_age, type_age, mut arg_count } = Head::from_word(head);
            let op = recall(&self.ops, &mut op_count, op_age);
            let ty = recall(&self.types, &mut type_count, type_age);
            let origin = Origin { position, function: 0 };
            let mut data = ValueData { flags, origin, ..ValueData::new(op, ty, &[]) };
            if arg_count == LONG {
                let &[args, blocks, attached, function] = take(4) else { unreachable!() };
                (arg_count, data.origin.function) = (args, function as u16);
                data.blocks.extend(take(blocks).iter().map(id));
                let own = attachments.split_off(..attached as usize).expect("packed so");
                data.attachments.extend_from_slice(own);
            }
            data.args = match *take(arg_count) {
                [] => Operands::new(),
                [a] => super::operands(&[a].each_ref().map(id)),
                [a, b] => super::operands(&[a, b].each_ref().map(id)),
                [a, b, c] => super::operands(&[a, b, c].each_ref().map(id)),
                ref args => Operands::from_vec(args.iter().map(id).collect()),
            };
            data
        }));
        let blocks = (0..take(1)[0]).map(|_| {
            let count = take(1)[0];
            BlockData { insts: take(count).iter().map(id).collect() }
        });
        let mut constants = Arena::with_capacity(super::with_room(self.constants.len()));
        constants.extend(self.constants.iter().cloned());
        Body {
            values: values.into_iter().collect(),
            blocks: blocks.collect(),
            layout: words.iter().map(id).collect(),
            constants,
            callees: self.callees.iter().cloned().collect(),
            inlined: self.inlined.clone(),
            attachments: attachments.into(),
            param_count: self.param_count,
            index: Default::default(),
        }
    }
}

/// How far from the end of `table` the item is, or 0 if it had to be added.
#[inline]
fn age<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    let found = table.iter().rev().take(RECENT).position(|it| *it == item);
    found.map_or_else(|| (table.push(item), 0).1, |position| position as u32 + 1)
}

/// The inverse of [`age`], where `count` items of `table` have been met.
#[inline]
fn recall<T: Copy>(table: &[T], count: &mut usize, age: u32) -> T {
    *count += usize::from(age == 0);
    table[*count - age.max(1) as usize]
}

fn raw<T>(id: &Idx<T>) -> u32 {
    id.into_raw().into_u32()
}

fn id<T>(&raw: &u32) -> Idx<T> {
    id_at(raw as usize)
}
