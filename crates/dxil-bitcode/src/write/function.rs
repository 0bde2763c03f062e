//! Writing one function's block.

use std::{
    borrow::{Borrow, Cow},
    mem,
};

use dxil_ir::{
    BinOp, Block, Body, Constant, DataLayout, Flags, Op, Ordering, Table, Type, Value, ValueData,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Layout,
    constants::ConstantPool,
    debug_info::{DebugCall, DebugCode, DebugLocation, VALUE_FUNCTION},
    stream::{Abbreviation, BlockKind, Field::*, Stream, alignment, signed},
};
use crate::codes::{self, block, inst as code, metadata};

pub(super) const BLOCK: BlockKind = BlockKind {
    id: block::FUNCTION,
    abbreviations: &[
        Abbreviation(code::BINARY, &[Vbr(6), Vbr(6), Fixed(4), Fixed(5)]),
        Abbreviation(code::BINARY, &[Vbr(6), Vbr(6), Fixed(4)]),
        Abbreviation(
            code::CALL,
            &[Literal(0), Literal(code::CALL_EXPLICIT_TYPE), Vbr(6), Vbr(8), Array, Vbr(6)],
        ),
        Abbreviation(code::EXTRACT_VALUE, &[Vbr(6), Fixed(3)]),
        Abbreviation(code::CAST, &[Vbr(6), Vbr(6), Fixed(4)]),
        Abbreviation(code::COMPARE, &[Vbr(6), Vbr(6), Array, Fixed(6)]),
        Abbreviation(code::SELECT, &[Vbr(6), Vbr(6), Vbr(6)]),
        Abbreviation(code::BR, &[Array, Vbr(6)]),
        Abbreviation(code::PHI, &[Array, Vbr(6)]),
        Abbreviation(code::LOAD, &[Vbr(6), Vbr(6), Vbr(4), Fixed(1)]),
        Abbreviation(code::GEP, &[Fixed(1), Vbr(6), Array, Vbr(6)]),
        Abbreviation(code::RET, &[Array, Vbr(6)]),
    ],
};

impl Layout {
    /// The blocks of these bodies, which this layout was made for. They need not be compact.
    pub fn encode(&self, bodies: impl IntoIterator<Item = impl Borrow<Body>>) -> Vec<u8> {
        self.encode_with_debug_info(bodies, &[])
    }

    pub(super) fn encode_with_debug_info(
        &self,
        bodies: impl IntoIterator<Item = impl Borrow<Body>>,
        debug: &[DebugCode],
    ) -> Vec<u8> {
        let (mut bytes, mut operands) = (Vec::new(), Vec::new());
        for (index, body) in bodies.into_iter().enumerate() {
            let debug = debug.get(index);
            let mut body = Cow::Borrowed(body.borrow());
            // An alloca names its size, which is no operand in the IR.
            let has_alloca = body.insts().any(|it| matches!(body[it].op, Op::Alloca { .. }));
            let alloca_size = has_alloca.then(|| body.to_mut().add_constant(Constant::i32(1)));
            let (mut encoder, constants) =
                Encoder::new(&body, alloca_size, debug, &mut operands, self);
            Stream::in_module(&mut bytes).block(&BLOCK, |stream| {
                stream.record(code::BLOCK_COUNT, &[body.layout.len() as u64]);
                constants.write(stream, self);
                encoder.write_wrapped_values(stream);
                if encoder.write_instructions(stream) {
                    self.write_attachments(stream, &body, encoder.debug_calls);
                }
            });
        }
        bytes
    }

    fn write_attachments(&self, stream: &mut Stream<'_>, body: &Body, calls: &[DebugCall]) {
        let annotated = (0..).zip(body.insts()).filter(|it| !body[it.1].attachments.is_empty());
        stream.block(&BlockKind::plain(block::ATTACHMENTS), |stream| {
            for (position, inst) in annotated {
                let index =
                    u64::from(position) + calls.partition_point(|it| it.before <= position) as u64;
                let pairs = body[inst]
                    .attachments
                    .iter()
                    .flat_map(|it| [self.metadata.kind(&it.kind), self.node(&it.node)]);
                stream.record(
                    metadata::ATTACHMENT,
                    &[index].into_iter().chain(pairs).collect::<Vec<_>>(),
                );
            }
        });
    }
}

struct Encoder<'a> {
    body: &'a Body,
    layout: &'a Layout,
    numbers: Table<Value, u32>,
    blocks: Table<Block, u32>,
    /// The edges beyond the first from one block to another. A phi needs an entry for each.
    extra_edges: FxHashMap<(Block, Block), usize>,
    debug: Option<&'a DebugCode>,
    debug_calls: &'a [DebugCall],
    /// The values that those calls pass as metadata, in the order of their numbers as that.
    wrapped: Vec<Value>,
    /// The number of each call's.
    wrappers: Vec<u32>,
    /// The constant 1.
    alloca_size: Option<Value>,
    /// The number that the current instruction's result gets.
    next: u32,
    operands: &'a mut Vec<u64>,
}

impl<'a> Encoder<'a> {
    fn new(
        body: &'a Body,
        alloca_size: Option<Value>,
        debug: Option<&'a DebugCode>,
        operands: &'a mut Vec<u64>,
        layout: &'a Layout,
    ) -> (Encoder<'a>, ConstantPool<'a>) {
        const UNSEEN: u32 = u32::MAX;
        let mut numbers = body.value_table(UNSEEN);
        body.params().zip(layout.value_count..).for_each(|(it, number)| numbers[it] = number);
        let mut used = SmallVec::<[Value; 32]>::new();
        let debug_calls = debug.map_or(&[][..], |it| &it.calls);
        let (wrapped, wrappers) = wrap(body, debug_calls, layout.debug.end);
        let mut note = |&arg: &Value| {
            if matches!(body[arg].op, Op::Const(_)) && mem::replace(&mut numbers[arg], 0) == UNSEEN
            {
                used.push(arg);
            }
        };
        body.insts().for_each(|inst| body[inst].args.iter().for_each(&mut note));
        let zero = debug.filter(|it| !it.calls.is_empty()).map(|it| &it.zero);
        alloca_size.iter().chain(zero).chain(&wrapped).for_each(note);
        let first = layout.value_count + body.params().len() as u32;
        let constants = ConstantPool::of_body(body, &used, first, &mut numbers, layout);

        let (mut blocks, mut extra_edges) = (body.block_table(0), FxHashMap::default());
        let mut next = constants.end();
        for (&block, position) in body.layout.iter().zip(0..) {
            blocks[block] = position;
            for &inst in &body[block].insts {
                numbers[inst] = next;
                next += u32::from(body.ty(inst) != Type::VOID);
            }
            if let successors @ [_, _, ..] = body.successors(block) {
                let mut successors = SmallVec::<[_; 4]>::from_slice(successors);
                successors.sort_unstable();
                for pair in successors.windows(2).filter(|pair| pair[0] == pair[1]) {
                    *extra_edges.entry((block, pair[0])).or_default() += 1;
                }
            }
        }
        let next = constants.end();
        (
            Encoder {
                body,
                layout,
                numbers,
                blocks,
                extra_edges,
                debug,
                debug_calls,
                wrapped,
                wrappers,
                alloca_size,
                next,
                operands,
            },
            constants,
        )
    }

    fn write_wrapped_values(&self, stream: &mut Stream<'_>) {
        if self.wrapped.is_empty() {
            return;
        }
        stream.block(&super::metadata::BLOCK, |stream| {
            for &value in &self.wrapped {
                stream.record(
                    metadata::VALUE,
                    &[self.layout.ty(self.body.ty(value)), self.numbers[value].into()],
                );
            }
        });
    }

    /// Returns whether any has an attachment.
    fn write_instructions(&mut self, stream: &mut Stream<'_>) -> bool {
        let (body, mut has_attachments) = (self.body, false);
        let mut cursor = DebugCursor::default();
        for &block in &body.layout {
            for &inst in &body[block].insts {
                let data = &body[inst];
                self.next = self.numbers[inst];
                if let Some(debug) = self.debug {
                    self.write_debug_calls(stream, debug, &mut cursor);
                }
                self.operands.clear();
                let code = self.instruction(block, data);
                stream.record_in(&BLOCK, code, self.operands);
                has_attachments |= !data.attachments.is_empty();
                if let Some(debug) = self.debug {
                    self.write_location(
                        stream,
                        debug.locations[cursor.position as usize],
                        &mut cursor,
                    );
                    cursor.position += 1;
                }
            }
        }
        has_attachments
    }

    /// Those that stand before the next instruction.
    fn write_debug_calls(
        &self,
        stream: &mut Stream<'_>,
        debug: &DebugCode,
        cursor: &mut DebugCursor,
    ) {
        while let Some(call) =
            debug.calls.get(cursor.calls).filter(|it| it.before == cursor.position)
        {
            let layout = self.layout;
            let (ty, callee) = *cursor.callee.get_or_insert_with(|| {
                (layout.ty(VALUE_FUNCTION.ty), layout.symbol(&VALUE_FUNCTION.name))
            });
            let [variable, expression] =
                [call.variable, call.expression].map(|it| layout.debug.node(it));
            let [callee, value, zero, variable, expression] = [
                callee,
                self.wrappers[cursor.calls],
                self.numbers[debug.zero],
                variable,
                expression,
            ]
            .map(|it| u64::from(self.next.wrapping_sub(it)));
            let operands =
                [0, code::CALL_EXPLICIT_TYPE, ty, callee, value, zero, variable, expression];
            stream.record_in(&BLOCK, code::CALL, &operands);
            self.write_location(stream, Some(call.location), cursor);
            cursor.calls += 1;
        }
    }

    fn write_location(
        &self,
        stream: &mut Stream<'_>,
        location: Option<DebugLocation>,
        cursor: &mut DebugCursor,
    ) {
        let Some(location) = location else { return };
        match cursor.location.replace(location) == Some(location) {
            true => stream.record_in(&BLOCK, code::SAME_LOCATION, &[]),
            false => {
                stream.record_in(&BLOCK, code::LOCATION, &self.layout.debug.location(location))
            }
        }
    }

    /// Fills in the operands and returns the record's code.
    fn instruction(&mut self, block: Block, data: &ValueData) -> u32 {
        let volatile = u64::from(data.flags.contains(Flags::VOLATILE));
        let ordering = |ordering: Ordering| ordering as u64 + 1;
        let (code, _) = match (data.op, &data.args[..]) {
            (Op::Binary(op), &[lhs, rhs]) => {
                (code::BINARY, self.typed(lhs).value(rhs).push(codes::binary_op(op)).flags(data))
            }
            (Op::Cast(op), &[it]) => (code::CAST, self.typed(it).ty(data.ty).push(op as u64)),
            (Op::ICmp(predicate), &[lhs, rhs]) => {
                let predicate = code::FIRST_INT_PREDICATE + predicate as u64;
                (code::COMPARE, self.typed(lhs).value(rhs).push(predicate))
            }
            (Op::FCmp(predicate), &[lhs, rhs]) => {
                (code::COMPARE, self.typed(lhs).value(rhs).push(predicate as u64).flags(data))
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                (code::SELECT, self.typed(if_true).value(if_false).typed(condition))
            }
            (Op::Phi, _) => (code::PHI, self.ty(data.ty).incoming(block, data)),
            (Op::ExtractElement, &[vector, lane]) => {
                (code::EXTRACT_ELEMENT, self.typed(vector).typed(lane))
            }
            (Op::InsertElement, &[vector, element, lane]) => {
                (code::INSERT_ELEMENT, self.typed(vector).value(element).typed(lane))
            }
            (Op::ShuffleVector, &[lhs, rhs, mask]) => {
                (code::SHUFFLE_VECTOR, self.typed(lhs).value(rhs).value(mask))
            }
            (Op::ExtractValue(at), &[whole]) => {
                (code::EXTRACT_VALUE, self.typed(whole).push(at.into()))
            }
            (Op::InsertValue(at), &[whole, member]) => {
                (code::INSERT_VALUE, self.typed(whole).typed(member).push(at.into()))
            }
            (Op::Alloca { ty, align }, []) => {
                let size = self.numbers[self.alloca_size.expect("an alloca has its size")];
                let align = access_alignment(align, ty) | code::ALLOCA_EXPLICIT_TYPE;
                (code::ALLOCA, self.ty(ty).ty(Type::I32).push(size.into()).push(align))
            }
            (Op::Load { align }, &[pointer]) => {
                let align = access_alignment(align, data.ty);
                (code::LOAD, self.typed(pointer).ty(data.ty).push(align).push(volatile))
            }
            (Op::Store { align }, &[value, pointer]) => {
                let align = access_alignment(align, self.body.ty(value));
                (code::STORE, self.typed(pointer).typed(value).push(align).push(volatile))
            }
            (Op::Gep(source), operands) => {
                self.push(data.flags.contains(Flags::INBOUNDS).into()).ty(source);
                (code::GEP, operands.iter().fold(self, |record, &it| record.typed(it)))
            }
            (Op::AtomicRmw(op, order), &[pointer, value]) => {
                self.typed(pointer).value(value).push(op as u64).push(volatile);
                (code::ATOMIC_RMW, self.push(ordering(order)).push(code::CROSS_THREAD_SCOPE))
            }
            (Op::CmpXchg(success, failure), &[pointer, expected, new]) => {
                self.typed(pointer).typed(expected).value(new).push(volatile);
                self.push(ordering(success)).push(code::CROSS_THREAD_SCOPE);
                (code::CMPXCHG, self.push(ordering(failure)).push(0))
            }
            (Op::Call(callee), args) => {
                let callee = &self.body[callee];
                let distance = self.next - self.layout.symbol(&callee.name);
                self.push(0).push(code::CALL_EXPLICIT_TYPE).ty(callee.ty).push(distance.into());
                (code::CALL, args.iter().fold(self, |record, &it| record.value(it)))
            }
            (Op::Ret, []) => (code::RET, self),
            (Op::Ret, &[value]) => (code::RET, self.typed(value)),
            (Op::Br, []) => (code::BR, self.block(data.blocks[0])),
            (Op::CondBr, &[condition]) => {
                (code::BR, self.block(data.blocks[0]).block(data.blocks[1]).value(condition))
            }
            (Op::Switch, &[condition, ..]) => {
                self.ty(self.body.ty(condition)).value(condition).block(data.blocks[0]);
                for (target, case) in data.incoming().skip(1) {
                    self.push(self.numbers[case].into()).block(target);
                }
                (code::SWITCH, self)
            }
            (Op::Unreachable, []) => (code::UNREACHABLE, self),
            (op, _) => panic!("DXIL has no {op:?}"),
        };
        code
    }

    #[inline]
    fn push(&mut self, operand: u64) -> &mut Self {
        self.operands.push(operand);
        self
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> &mut Self {
        self.push(self.layout.ty(ty))
    }

    fn block(&mut self, block: Block) -> &mut Self {
        self.push(self.blocks[block].into())
    }

    #[inline]
    fn value(&mut self, value: Value) -> &mut Self {
        self.push(self.next.wrapping_sub(self.numbers[value]).into())
    }

    /// A value, with its type if the reader cannot know that yet.
    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        self.value(value);
        if self.numbers[value] < self.next { self } else { self.ty(self.body.ty(value)) }
    }

    fn incoming(&mut self, block: Block, phi: &ValueData) -> &mut Self {
        for (from, value) in phi.incoming() {
            let distance = i64::from(self.next) - i64::from(self.numbers[value]);
            for _ in 0..=self.extra_edges.get(&(from, block)).copied().unwrap_or(0) {
                self.push(signed(distance)).block(from);
            }
        }
        self
    }

    fn flags(&mut self, data: &ValueData) -> &mut Self {
        use BinOp::*;
        let known: &[(Flags, u64)] = match data.op {
            Op::Binary(Add | Sub | Mul | Shl) => &[(Flags::NUW, 1), (Flags::NSW, 2)],
            Op::Binary(UDiv | SDiv | LShr | AShr) => &[(Flags::EXACT, 1)],
            Op::Binary(URem | SRem | And | Or | Xor) => &[],
            _ if data.flags.contains(Flags::PRECISE) => &[],
            // Only `fast`, which implies the other four, allows reassociation.
            _ => &[
                (Flags::REASSOC, 31),
                (Flags::NNAN, 2),
                (Flags::NINF, 4),
                (Flags::NSZ, 8),
                (Flags::ARCP, 16),
            ],
        };
        match known.iter().filter(|it| data.flags.contains(it.0)).fold(0, |bits, it| bits | it.1) {
            0 => self,
            bits => self.push(bits),
        }
    }
}

/// How much of a function's debug info is written.
#[derive(Default)]
struct DebugCursor {
    /// Of the next instruction.
    position: u32,
    calls: usize,
    location: Option<DebugLocation>,
    /// The numbers of the type and of the function that is called.
    callee: Option<(u64, u32)>,
}

/// The values that `calls` pass, each once, and for each call its value's number as metadata.
fn wrap(body: &Body, calls: &[DebugCall], first: u32) -> (Vec<Value>, Vec<u32>) {
    if calls.is_empty() {
        return Default::default();
    }
    let (mut wrapped, mut numbers) = (Vec::new(), body.value_table(None));
    let wrappers = calls.iter().map(|call| {
        *numbers[call.value].get_or_insert_with(|| {
            wrapped.push(call.value);
            first + wrapped.len() as u32 - 1
        })
    });
    let wrappers = wrappers.collect();
    (wrapped, wrappers)
}

fn access_alignment(align: u32, ty: Type) -> u64 {
    alignment(if align == 0 { DataLayout::ElementAligned.align(ty) as u32 } else { align })
}
