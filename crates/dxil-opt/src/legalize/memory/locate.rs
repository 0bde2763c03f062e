//! Finds the elements of planes that an offset into a variable means.

use dxil_ir::{Builder, Code, IntPredicate, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::{
    Access,
    storage::{Planner, Shape, Storage},
};
use crate::legalize::{
    Fallible,
    address::{BoundedOffset, alignment_of},
    emit::Emit,
    refuse,
};

const MAX_SITES: u64 = 1024;

/// A place where some bytes of a variable may be.
pub(super) struct Site {
    /// Whether they are here. `None` means always.
    pub(super) guard: Option<Value>,
    pub(super) plane: usize,
    pub(super) index: Value,
    /// How far into the element they start. `None` means 0.
    pub(super) byte: Option<Value>,
}

impl Site {
    /// How many bits into the element the bytes start, as a `ty`.
    pub(super) fn shift(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        let Some(byte) = self.byte else { return b.zero(ty) };
        if let Some(byte) = b.body.as_int(byte) {
            return b.int(ty, 8 * byte as i128);
        }
        let bits = b.shl(byte, 3);
        b.fit(bits, ty)
    }
}

/// A member of a variable, and the index in each plane at which its leaves start.
#[derive(Clone)]
struct Member {
    ty: Type,
    starts: SmallVec<[BoundedOffset; 1]>,
}

impl Planner {
    /// The sites of an access's bytes from `start` on, and how many of at most `len` bytes each of
    /// them holds. Padding has no site.
    pub(super) fn locate(
        &mut self,
        b: &mut Builder<'_>,
        access: &Access,
        start: u32,
        len: u32,
    ) -> Fallible<(u32, Vec<Site>)> {
        let storage = &access.variable.storage;
        let mut offset = access.offset.clone();
        offset.add_constant(start.into());
        let claimed = access.align.min(alignment_of(start.into()));
        let aligned = alignment_of(offset.divisor()).max(claimed);
        let Some(member) = self.narrow(storage, &mut offset) else { return Ok((1, Vec::new())) };
        let mut sites = Vec::new();
        if let (Shape::Leaf(leaf), true) = (self.shape(member.ty), offset.terms.is_empty()) {
            let plane = storage.plane_of(leaf);
            let index = member.starts[plane].emit(b);
            let byte = (offset.constant != 0).then(|| offset.emit(b));
            sites.push(Site { guard: None, plane, index, byte });
            let room = storage.planes[plane].width - offset.constant as u64;
            return Ok((len.min(room as u32), sites));
        }
        if self.contents(member.ty).fields > MAX_SITES {
            return refuse(
                b,
                Code::LIMIT,
                format!(
                    "an offset that is computed at run time may choose among at most {MAX_SITES} fields"
                ),
            );
        }
        let piece = aligned.min(self.contents(storage.view).granule).min(1 << len.ilog2());
        let offset = offset.emit(b);
        self.search(b, &Search { storage, piece }, member, offset, None, &mut sites);
        Ok((piece as u32, sites))
    }

    /// The smallest member that is sure to hold `offset`, which becomes relative to it.
    fn narrow(&mut self, storage: &Storage, offset: &mut BoundedOffset) -> Option<Member> {
        let starts = smallvec![BoundedOffset::default(); storage.planes.len()];
        let mut member = Member { ty: storage.view, starts };
        loop {
            let is_constant = offset.terms.is_empty();
            let lies_within = |offset: &BoundedOffset, start: u64, size: u64| {
                offset.constant >= start as i64
                    && offset.greatest().is_some_and(|last| last < (start + size) as i64)
            };
            match self.shape(member.ty) {
                Shape::Empty => return None,
                Shape::Leaf(leaf) => {
                    let is_stray = is_constant && !lies_within(offset, 0, self.layout.size(leaf));
                    return (!is_stray).then_some(member);
                }
                Shape::Array(element, len) => {
                    let size = self.layout.size(element);
                    let mut rest = offset.clone();
                    let index = rest.take_elements(size);
                    if is_constant && !lies_within(&index, 0, len) {
                        return None;
                    } else if !lies_within(&rest, 0, size) {
                        return Some(member);
                    }
                    *offset = rest;
                    self.advance(storage, &mut member, element, &index);
                    member.ty = element;
                }
                Shape::Struct => {
                    let layout = self.layout;
                    let holds =
                        |&(start, ty): &(u64, Type)| lies_within(offset, start, layout.size(ty));
                    let Some(index) = layout.fields(member.ty).position(|it| holds(&it)) else {
                        return (!is_constant).then_some(member);
                    };
                    let mut fields = layout.fields(member.ty);
                    for (_, field) in fields.by_ref().take(index) {
                        self.advance(storage, &mut member, field, &one());
                    }
                    let (start, field) = fields.next()?;
                    offset.add_constant(-(start as i64));
                    member.ty = field;
                }
            }
        }
    }

    /// Lists every leaf of `member` that an offset known only at run time may fall in.
    fn search(
        &mut self,
        b: &mut Builder<'_>,
        search: &Search<'_>,
        mut member: Member,
        offset: Value,
        guard: Option<Value>,
        sites: &mut Vec<Site>,
    ) {
        let below = |b: &mut Builder<'_>, offset: Value, size: u64| {
            let inside = b.compare(IntPredicate::Ult, offset, size);
            Some(guard.map_or(inside, |guard| b.and(guard, inside)))
        };
        match self.shape(member.ty) {
            Shape::Empty => {}
            Shape::Leaf(leaf) => {
                let plane = search.storage.plane_of(leaf);
                let width = search.storage.planes[plane].width;
                let byte = (search.piece < width).then(|| b.urem(offset, width));
                sites.push(Site { guard, plane, index: member.starts[plane].emit(b), byte });
            }
            Shape::Array(element, len) => {
                let size = self.layout.size(element);
                let is_padded = size * len != self.layout.size(member.ty);
                let guard = if is_padded { below(b, offset, size * len) } else { guard };
                let mut index = BoundedOffset::default();
                index.add_term(b.udiv(offset, size), 1, None);
                self.advance(search.storage, &mut member, element, &index);
                let offset = b.urem(offset, size);
                self.search(b, search, Member { ty: element, ..member }, offset, guard, sites);
            }
            Shape::Struct => {
                for (start, ty) in self.layout.fields(member.ty) {
                    let offset = b.sub(offset, start);
                    let guard = below(b, offset, self.layout.size(ty));
                    self.search(b, search, Member { ty, ..member.clone() }, offset, guard, sites);
                    self.advance(search.storage, &mut member, ty, &one());
                }
            }
        }
    }

    /// Moves `member` past `count` values of `ty`.
    fn advance(&mut self, storage: &Storage, member: &mut Member, ty: Type, count: &BoundedOffset) {
        let contents = self.contents(ty);
        for (start, plane) in member.starts.iter_mut().zip(&storage.planes) {
            start.add_scaled(count, contents.count(plane.class));
        }
    }
}

fn one() -> BoundedOffset {
    BoundedOffset { constant: 1, ..BoundedOffset::default() }
}

struct Search<'a> {
    storage: &'a Storage,
    /// The bytes that are sought, which the offset is a multiple of.
    piece: u64,
}
