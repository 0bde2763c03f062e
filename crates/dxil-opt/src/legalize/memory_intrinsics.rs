//! Turns `memcpy`, `memmove` and `memset` into loads and stores.
//!
//! Where the type of the memory is known they move whole members of it, so that nothing is punned.

use dxil_ir::interface::handle::Handle;
use dxil_ir::{
    BinOp, Body, Builder, CastOp, DataLayout, Dx, IntPredicate, Llvm, Op, Rewrite, Symbols, Type,
    TypeKind, Value,
};

use super::{
    Fallible,
    address::{TracedPointer, Tracer, is_variable},
    emit::Emit,
    parts::Values,
};

/// An array of more bytes than this is moved by a loop.
const UNROLLED_BYTES: u64 = 1024;
/// More bytes than this are moved as words, since their type could have as many fields.
const TYPED_BYTES: u64 = 1 << 16;

pub(super) fn expand(body: &mut Body, symbols: &dyn Symbols) -> Fallible<bool> {
    let mut tracer = Tracer::new(symbols.data_layout());
    body.rewrite(|b, inst| {
        let Op::Llvm(kind @ (Llvm::Memcpy | Llvm::Memmove | Llvm::Memset)) = b.body[inst].op else {
            return Rewrite::Keep;
        };
        let (to, from, len) = (b.body[inst].args[0], b.body[inst].args[1], b.body[inst].args[2]);
        let target = tracer.trace(b.body, to);
        let source = (kind != Llvm::Memset).then(|| tracer.trace(b.body, from));
        let transfer = Transfer {
            layout: tracer.layout,
            may_overlap: kind == Llvm::Memmove && b.ty(to) == b.ty(from),
            target_align: assumed_align(b.body, target.root),
            source_align: source.as_ref().map(|it| assumed_align(b.body, it.root)),
        };
        let Some(len) = b.body.as_int(len).map(|len| u64::from(len as u32)) else {
            let unit = 1 << known_trailing_zeros(b.body, len, 4).min(2);
            let len = b.fit(len, Type::I32);
            let count = b.udiv(len, unit);
            transfer.in_loop(b, to, from, Type::int(8 * unit), count);
            return Rewrite::Remove;
        };
        // Only zero is the same bytes in every type. A resource's own type comes first.
        let mut sides: Vec<TracedPointer> = match source {
            Some(source) => vec![target, source],
            None if b.body.as_int(from) == Some(0) => vec![target],
            None => vec![],
        };
        sides.sort_by_key(|side| is_variable(b.body, side.root));
        let pieces = sides.into_iter().find_map(|side| typed_pieces(b.body, symbols, side, len));
        let pieces = pieces.filter(|pieces| transfer.can_move(pieces, len));
        transfer.pieces(b, to, from, &pieces.unwrap_or_else(|| transfer.raw_pieces(len)));
        Rewrite::Remove
    });
    Ok(true)
}

/// An offset from both pointers, and the type to move there.
type Piece = (u64, Type);

struct Transfer {
    layout: DataLayout,
    may_overlap: bool,
    target_align: u32,
    /// `None` where the source is a byte to fill with.
    source_align: Option<u32>,
}

impl Transfer {
    /// Overlapping memory allows one loop, in the right direction, or else reading all of it first.
    fn can_move(&self, pieces: &[Piece], len: u64) -> bool {
        !self.may_overlap || len <= UNROLLED_BYTES || pieces.len() == 1
    }

    fn raw_pieces(&self, len: u64) -> Vec<Piece> {
        let mut pieces = Vec::new();
        cover_with_integers(0, len, &mut pieces);
        if self.can_move(&pieces, len) { pieces } else { vec![(0, Type::array(Type::I8, len))] }
    }

    fn pieces(&self, b: &mut Builder<'_>, to: Value, from: Value, pieces: &[Piece]) {
        let (mut values, mut targets) = (Values::new(), Values::new());
        for &(offset, ty) in pieces {
            let to = b.byte_gep(to, offset as i64);
            let from = if b.ty(from).is_ptr() { b.byte_gep(from, offset as i64) } else { from };
            match ty.kind() {
                TypeKind::Array(element, len) if self.layout.size(ty) > UNROLLED_BYTES => {
                    let count = b.i32(len as u32);
                    self.in_loop(b, to, from, element, count);
                }
                TypeKind::Struct(_)
                    if self.layout.size(ty) > UNROLLED_BYTES && !self.may_overlap =>
                {
                    self.pieces(b, to, from, &self.layout.fields(ty).collect::<Vec<_>>());
                }
                _ if ty.is_padding() => {}
                _ => {
                    values.push(self.read(b, from, ty));
                    targets.push(to);
                }
            }
        }
        for (value, to) in values.into_iter().zip(targets) {
            b.inst(Op::Store { align: self.target_align }, Type::VOID, &[value, to]);
        }
    }

    fn in_loop(&self, b: &mut Builder<'_>, to: Value, from: Value, element: Type, count: Value) {
        let backwards = self.may_overlap.then(|| b.icmp(IntPredicate::Ugt, to, from));
        b.repeat(count, [], |b, mut index, []| {
            if let Some(backwards) = backwards {
                let last = b.sub(count, 1);
                let mirrored = b.sub(last, index);
                index = b.select(backwards, mirrored, index);
            }
            let to = b.gep(element, to, &[index]);
            let from = if b.ty(from).is_ptr() { b.gep(element, from, &[index]) } else { from };
            if self.may_overlap {
                let value = self.read(b, from, element);
                b.inst(Op::Store { align: self.target_align }, Type::VOID, &[value, to]);
            } else {
                self.pieces(b, to, from, &[(0, element)]);
            }
            []
        });
    }

    fn read(&self, b: &mut Builder<'_>, from: Value, ty: Type) -> Value {
        match (self.source_align, ty.kind()) {
            (Some(align), _) => b.inst(Op::Load { align }, ty, &[from]),
            _ if b.body.as_int(from) == Some(0) => b.zero(ty),
            (None, TypeKind::Array(element, len)) => {
                let word = self.read(b, from, element);
                b.compose(ty, &vec![word; len as usize])
            }
            (None, _) => {
                let byte = b.fit(from, ty);
                b.mul(byte, 0x0101_0101)
            }
        }
    }
}

/// Resources are aligned by their rules. Of a variable, only its address tells.
fn assumed_align(body: &Body, root: Value) -> u32 {
    u32::from(is_variable(body, root) || matches!(body[root].op, Op::Phi | Op::Select))
}

fn known_trailing_zeros(body: &Body, value: Value, depth: u32) -> u32 {
    if let Some(constant) = body.as_int(value) {
        return constant.trailing_zeros();
    }
    let Some(depth) = depth.checked_sub(1) else { return 0 };
    let data = &body[value];
    let of = |index: usize| known_trailing_zeros(body, data.args[index], depth);
    match data.op {
        Op::Binary(BinOp::Shl) => of(0) + body.as_u32(data.args[1]).unwrap_or(0).min(128),
        Op::Binary(BinOp::Mul) => of(0) + of(1),
        Op::Binary(BinOp::And) => of(0).max(of(1)),
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Or) => of(0).min(of(1)),
        Op::Select => of(1).min(of(2)),
        Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => of(0),
        _ => 0,
    }
}

/// The members that `len` bytes at `address` consist of.
fn typed_pieces(
    body: &Body,
    symbols: &dyn Symbols,
    TracedPointer { root, mut offset }: TracedPointer,
    len: u64,
) -> Option<Vec<Piece>> {
    let layout = symbols.data_layout();
    let mut ty = match body[root].op {
        Op::Alloca { ty, .. } => ty,
        Op::Dx(Dx::GetPointer | Dx::GetBasePointer) => {
            Handle::of(body.ty(body[root].args[0]))?.element()?
        }
        _ => symbols.global(body.as_constant(root)?.as_global()?)?.ty,
    };
    while !offset.terms.is_empty() {
        if ty.as_struct().is_some() {
            let last = offset.greatest()?;
            let (start, field) =
                layout.fields(ty).take_while(|it| it.0 as i64 <= offset.constant).last()?;
            (last - (start as i64) < layout.size(field) as i64).then_some(())?;
            offset.add_constant(-(start as i64));
            ty = field;
        } else {
            ty = ty.member(0).filter(|&element| layout.size(element) as i64 > 0)?;
            offset.take_elements(layout.size(ty));
        }
    }
    let start = u64::try_from(offset.constant).ok()?;
    let mut pieces = Vec::new();
    (start + len <= layout.size(ty) && len <= TYPED_BYTES && ty != Type::I8).then_some(())?;
    cover(layout, ty, 0, (start, start + len), &mut pieces);
    pieces.iter_mut().for_each(|(offset, _)| *offset -= start);
    Some(pieces)
}

/// Lists the largest members of the `ty` at `at` that lie within `range`.
fn cover(layout: DataLayout, ty: Type, at: u64, range: (u64, u64), pieces: &mut Vec<Piece>) {
    let size = layout.size(ty);
    let (start, end) = (range.0.max(at), range.1.min(at.saturating_add(size)));
    if start >= end || ty.is_padding() {
        return;
    }
    // Padding bits in memory may hold another type's data, so only whole bytes are typed.
    let is_bytes = |ty: Type| ty == Type::I8 || ty.scalar().bits().is_some_and(|it| it % 16 != 0);
    match ty.kind() {
        TypeKind::Array(element, _) if is_bytes(element) => {
            cover_with_integers(start, end - start, pieces);
        }
        _ if end - start == size && !is_bytes(ty) => pieces.push((at, ty)),
        TypeKind::Struct(_) => layout.fields(ty).for_each(|(offset, field)| {
            cover(layout, field, at.saturating_add(offset), range, pieces);
        }),
        TypeKind::Array(element, _) | TypeKind::Vector(element, _) if !is_bytes(element) => {
            let step = layout.size(element);
            let (first, past) = ((start - at).div_ceil(step), (end - at) / step);
            if at + first * step != start {
                cover(layout, element, at + (first - 1) * step, range, pieces);
            }
            if first < past {
                pieces.push((at + first * step, Type::array(element, past - first)));
            }
            if first <= past {
                cover(layout, element, at + past * step, (start, end), pieces);
            }
        }
        _ => cover_with_integers(start, end - start, pieces),
    }
}

fn cover_with_integers(at: u64, len: u64, pieces: &mut Vec<Piece>) {
    pieces.extend((len >= 4).then(|| (at, Type::array(Type::I32, len / 4))));
    pieces.extend((len & 2 != 0).then_some((at + (len & !3), Type::I16)));
    pieces.extend((len & 1 != 0).then_some((at + (len & !1), Type::I8)));
}
