//! Deciding which allocas to split, and into which parts.

use std::ops::Range;

use dxil_ir::{Body, DataLayout, Llvm, Op, Type, Value, ValueData};
use la_arena::{Arena, ArenaMap, Idx};
use rustc_hash::FxHashMap;

use super::MAX_MEMBERS;
use crate::memory::shape::{fits, is_divisible, member_at, members};

pub(super) struct Plan {
    layout: DataLayout,
    objects: Arena<Object>,
    /// The pointers at a constant offset into an alloca.
    pointers: ArenaMap<Value, (Idx<Object>, i64)>,
    /// The values that each `memcpy` or `memset` moves, with their offsets.
    pieces: FxHashMap<Value, Vec<(i64, Type)>>,
}

struct Object {
    ty: Type,
    /// Whether it stays as it is.
    pinned: bool,
    /// The offset and type of each scalar that is loaded or stored.
    accesses: Vec<(i64, Type)>,
    /// The offset and type of each outermost array that is indexed at run time.
    arrays: Vec<(i64, Type)>,
    /// In order, and without overlap.
    parts: Vec<Part>,
}

pub(super) struct Part {
    pub(super) start: i64,
    end: i64,
    pub(super) ty: Type,
    is_array: bool,
    pub(super) alloca: Value,
}

pub(super) enum Covered<'a> {
    /// At an offset in an array that stays whole.
    Inside(&'a Part, i64),
    /// A scalar access covers exactly these parts.
    Across(&'a [Part]),
}

/// The array that the first variable index of a `getelementptr` selects from.
pub(super) struct IndexedArray {
    /// From the base pointer.
    pub(super) offset: i64,
    pub(super) ty: Type,
    /// The position of that index among the operands.
    pub(super) first_variable: usize,
}

impl IndexedArray {
    /// `None` if the variable index comes first, and so has no bound.
    pub(super) fn of(body: &Body, layout: DataLayout, gep: Value) -> Option<IndexedArray> {
        let ValueData { op: Op::Gep(source), args, .. } = &body[gep] else { return None };
        let constants = args[1..].iter().take_while(|&&it| body.as_int(it).is_some()).count();
        let indices = &args[1..=constants];
        let step = |ty: Type, &index| ty.member(body.as_int(index)? as u64);
        let ty = indices.get(1..)?.iter().try_fold(*source, step)?;
        let offset = layout.gep_offset(*source, indices.iter().map(|&it| body.as_constant(it)))?;
        Some(IndexedArray { offset, ty, first_variable: constants + 1 })
    }
}

impl Plan {
    /// `None` if there is nothing to split.
    pub(super) fn new(body: &mut Body, layout: DataLayout) -> Option<Plan> {
        let (objects, pointers, pieces) = Default::default();
        let mut plan = Plan { layout, objects, pointers, pieces };
        body.insts().for_each(|inst| plan.trace(body, inst));
        if plan.objects.is_empty() {
            return None;
        }
        let mut transfers = Vec::new();
        body.insts().for_each(|inst| plan.note_uses(body, inst, &mut transfers));
        transfers.into_iter().for_each(|inst| plan.note_transfer(body, inst));
        for object in plan.objects.values_mut().filter(|it| !it.pinned) {
            object.pinned = object.partition(body, layout).is_none();
        }
        let splits = plan.objects.values().any(|it| !it.pinned);
        splits.then_some(plan)
    }

    pub(super) fn is_split(&self, pointer: Value) -> bool {
        self.locate(pointer).is_some()
    }

    pub(super) fn parts(&self, pointer: Value) -> &[Part] {
        self.locate(pointer).map_or(&[], |(object, _)| &self.objects[object].parts)
    }

    pub(super) fn pieces(&self, transfer: Value) -> &[(i64, Type)] {
        &self.pieces[&transfer]
    }

    /// Where these bytes will be, if `pointer` is into an alloca that is split.
    pub(super) fn place(&self, pointer: Value, offset: i64, size: u64) -> Option<Covered<'_>> {
        let start = self.locate(pointer)?.1 + offset;
        let end = start + size as i64;
        let parts = self.parts(pointer);
        let parts = &parts[parts.partition_point(|it| it.end <= start)..];
        Some(match &parts[..parts.partition_point(|it| it.start < end)] {
            [it] if it.is_array && it.start <= start && end <= it.end => {
                Covered::Inside(it, start - it.start)
            }
            parts => Covered::Across(parts),
        })
    }

    fn locate(&self, pointer: Value) -> Option<(Idx<Object>, i64)> {
        self.pointers.get(pointer).copied().filter(|&(object, _)| !self.objects[object].pinned)
    }

    fn trace(&mut self, body: &Body, inst: Value) {
        let data = &body[inst];
        match data.op {
            Op::Alloca { ty, .. } => {
                let (accesses, arrays, parts) = Default::default();
                let object = Object { ty, pinned: false, accesses, arrays, parts };
                self.pointers.insert(inst, (self.objects.alloc(object), 0));
            }
            Op::Gep(source) => {
                let indices = data.args[1..].iter().map(|&it| body.as_constant(it));
                if let Some(&(object, base)) = self.pointers.get(data.args[0])
                    && let Some(offset) = self.layout.gep_offset(source, indices)
                {
                    self.pointers.insert(inst, (object, ((base + offset) as i32).into()));
                }
            }
            _ => {}
        }
    }

    fn note_uses(&mut self, body: &Body, inst: Value, transfers: &mut Vec<Value>) {
        let (data, layout) = (&body[inst], self.layout);
        for (position, &arg) in data.args.iter().enumerate() {
            let Some((object, offset)) = self.locate(arg) else { continue };
            let object = &mut self.objects[object];
            let understood = match (data.op, position) {
                (Op::Load { .. }, _) => object.access(layout, offset, data.ty),
                (Op::Store { .. }, 1) => object.access(layout, offset, body.ty(data.args[0])),
                (Op::Gep(_), _) if self.pointers.contains_idx(inst) => Some(()),
                (Op::Gep(_), _) => IndexedArray::of(body, layout, inst)
                    .and_then(|array| object.keep_array(layout, offset + array.offset, array.ty)),
                (Op::Llvm(it @ (Llvm::Memcpy | Llvm::Memmove | Llvm::Memset)), _) => {
                    transfers.extend((transfers.last() != Some(&inst)).then_some(inst));
                    let known_fill = it != Llvm::Memset || body.as_int(data.args[1]).is_some();
                    let end = body.as_u32(data.args[2]).map(|len| offset + i64::from(len));
                    let inside =
                        offset >= 0 && end.is_some_and(|it| it as u64 <= layout.size(object.ty));
                    (known_fill && inside && fits(object.ty, MAX_MEMBERS)).then_some(())
                }
                _ => None,
            };
            object.pinned |= understood.is_none();
        }
    }

    fn note_transfer(&mut self, body: &Body, inst: Value) {
        let args = &body[inst].args;
        let ends: Vec<_> = args[..2].iter().filter_map(|&it| self.locate(it)).collect();
        let (Some(&(object, start)), Some(len)) = (ends.first(), body.as_u32(args[2])) else {
            return;
        };
        // Padding is visible only to a punned access, and costs nothing where both ends are split.
        let with_padding = ends.len() == 2 || body[inst].op == Op::Llvm(Llvm::Memset);
        let range = start..start + i64::from(len);
        let pieces = pieces(self.layout, self.objects[object].ty, range, with_padding);
        for (object, start) in ends {
            let object = &mut self.objects[object];
            for &(offset, ty) in &pieces {
                object.pinned |= object.access(self.layout, start + offset, ty).is_none();
            }
        }
        self.pieces.insert(inst, pieces);
    }
}

impl Object {
    fn access(&mut self, layout: DataLayout, offset: i64, ty: Type) -> Option<()> {
        fits(ty, MAX_MEMBERS).then(|| self.add_scalars(layout, offset, ty))
    }

    fn add_scalars(&mut self, layout: DataLayout, offset: i64, ty: Type) {
        if is_divisible(layout, ty) {
            members(layout, ty)
                .for_each(|(start, it)| self.add_scalars(layout, offset + start as i64, it));
        } else if !ty.is_padding() {
            self.accesses.push((offset, ty));
        }
    }

    /// Fails if the array is the whole object, or no member of it.
    fn keep_array(&mut self, layout: DataLayout, offset: i64, array: Type) -> Option<()> {
        let (mut start, mut ty) = (0, self.ty);
        ty.as_struct().filter(|_| layout.size(array) > 0 && layout.size(ty) <= i32::MAX as u64)?;
        while ty.as_struct().is_some() {
            let rest = u64::try_from(offset - start).ok()?;
            let (index, field) = member_at(layout, ty, rest, layout.size(array))?;
            (start, ty) = (start + field as i64, ty.member(index)?);
        }
        self.arrays.push((start, ty));
        Some(())
    }

    /// Cuts wherever an access starts or ends.
    fn partition(&mut self, body: &mut Body, layout: DataLayout) -> Option<()> {
        let span = |&(start, ty): &(i64, Type)| start..start + layout.store_size(ty) as i64;
        self.arrays.sort_by_key(|it| it.0);
        self.arrays.dedup();
        let arrays: Vec<_> =
            self.arrays.iter().map(|&(at, ty)| at..at + layout.size(ty) as i64).collect();
        let mut scalars = Vec::with_capacity(self.accesses.len());
        for access in &self.accesses {
            let span = span(access);
            match arrays.get(arrays.partition_point(|it| it.end <= span.start)) {
                Some(array) if array.start <= span.start && span.end <= array.end => {}
                Some(array) if array.start < span.end => return None,
                _ => scalars.push((span, access.1)),
            }
        }
        let mut cuts: Vec<_> = scalars.iter().flat_map(|(it, _)| [it.start, it.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();

        let mut types: Vec<Option<Type>> = vec![None; cuts.len()];
        for (span, ty) in scalars {
            let first = cuts.partition_point(|&it| it < span.start);
            let covered = cuts[first..].iter().take_while(|&&it| it < span.end).count();
            for index in first..first + covered {
                let bytes = (cuts[index + 1] - cuts[index]) as u32;
                let own = if covered == 1 { ty } else { as_integer(ty, bytes)? };
                types[index] = Some(unite(types[index].unwrap_or(own), own, bytes)?);
            }
        }
        let scalars =
            cuts.windows(2).zip(types).filter_map(|(it, ty)| Some((it[0]..it[1], ty?, false)));
        let arrays = arrays.into_iter().zip(&self.arrays).map(|(span, it)| (span, it.1, true));
        let part = |(span, ty, is_array): (Range<i64>, Type, bool)| {
            let alloca =
                body.add_value(ValueData::new(Op::Alloca { ty, align: 0 }, Type::PTR, &[]));
            Part { start: span.start, end: span.end, ty, is_array, alloca }
        };
        self.parts = scalars.chain(arrays).map(part).collect();
        self.parts.sort_by_key(|it| it.start);
        Some(())
    }
}

/// The integer type for some of the bytes of a `ty`, if that can be taken apart.
fn as_integer(ty: Type, bytes: u32) -> Option<Type> {
    ty.bits().filter(|&bits| bits <= Type::MAX_INT_BITS).map(|_| Type::int(8 * bytes))
}

/// A type that holds what accesses of both types put in the same bytes.
fn unite(first: Type, second: Type, bytes: u32) -> Option<Type> {
    if first == second || first.bits().is_some() && first.bits() == second.bits() {
        return Some(first);
    }
    as_integer(first, bytes).and(as_integer(second, bytes))
}

/// The scalars and vectors that make up a range of a `ty`, with offsets from the range's start.
fn pieces(layout: DataLayout, ty: Type, range: Range<i64>, with_padding: bool) -> Vec<(i64, Type)> {
    let mut pieces = Vec::new();
    let add_bytes = |pieces: &mut Vec<_>, mut bytes: Range<i64>| {
        while !bytes.is_empty() {
            let fits = |&size: &i64| bytes.start % size == 0 && bytes.start + size <= bytes.end;
            let size = [4, 2].into_iter().find(fits).unwrap_or(1);
            pieces.push((bytes.start - range.start, Type::int(8 * size as u32)));
            bytes.start += size;
        }
    };
    let mut done = range.start;
    let mut pending = vec![(0, ty)];
    while let Some((start, ty)) = pending.pop() {
        let end = start + layout.store_size(ty) as i64;
        let shared = start.max(range.start)..end.min(range.end);
        let is_whole = shared == (start..end);
        if shared.is_empty() || ty.is_padding() {
            continue;
        }
        if ty.is_aggregate() || !is_whole && is_divisible(layout, ty) {
            let first = pending.len();
            pending.extend(members(layout, ty).map(|(offset, it)| (start + offset as i64, it)));
            pending[first..].reverse();
            continue;
        }
        if with_padding {
            add_bytes(&mut pieces, done..shared.start);
        }
        done = shared.end;
        if is_whole && ty.scalar().bits().is_none_or(|bits| bits % 8 == 0) {
            pieces.push((start - range.start, ty));
        } else {
            add_bytes(&mut pieces, shared);
        }
    }
    if with_padding {
        add_bytes(&mut pieces, done..range.end);
    }
    pieces
}
