//! Loads, stores and atomics, and what the trace records of them.
//!
//! Memory that threads share is held by the word, so it doesn't matter in what pieces or as what
//! types a compiler chose to move a value.

use dxil_ir::AtomicOp;
use dxil_spec::Op;

use super::{Machine, arithmetic};
use crate::layout::Leaf;
use crate::number::{I32, Scalar};
use crate::program::{Object, offset_pointer};
use crate::space::{Location, Space, SpaceId};
use crate::trace::{Kind, Place, Word};
use crate::world::Hint;

/// A scalar in shared memory.
#[derive(Clone, Copy)]
pub struct Slot {
    pub location: Location,
    pub ty: Scalar,
    /// Whether 16 bits take half a word. Otherwise they are converted to and from 32.
    pub is_packed: bool,
    /// Group shared memory starts undefined, and nobody sees it afterwards.
    pub is_group_shared: bool,
}

#[derive(Clone, Copy)]
pub enum Update {
    Op(AtomicOp, u64),
    /// If it is the first, it becomes the second.
    Exchange(u64, u64),
}

enum Target<'a> {
    Private(Leaf),
    Constant(&'a [u8], Leaf),
    Shared(Slot),
    OutOfBounds,
}

impl Slot {
    /// Outside of buffers.
    pub fn wide(location: Location, ty: Scalar) -> Slot {
        Slot { location, ty, is_packed: false, is_group_shared: false }
    }

    /// The first word, and the shift within it.
    fn start(self) -> (Location, u32) {
        let Location { offset, .. } = self.location;
        let is_half_word = self.is_packed && self.ty.bits() == 16;
        (
            Location { offset: offset & !3, ..self.location },
            if is_half_word { offset & 2 } else { 0 } * 8,
        )
    }

    pub fn words(self, value: u64) -> impl Iterator<Item = (Location, Word)> {
        let (location, shift) = self.start();
        let word = |bits: u64, kind| Word { bits: bits as u32, mask: u32::MAX, kind };
        let first = match self.ty {
            ty if self.is_packed && ty.bits() == 16 => {
                let kind = if ty.is_float() { Kind::Halves } else { Kind::Bits };
                Word { mask: 0xffff << shift, ..word(value << shift, kind) }
            }
            Scalar::Half => word(Scalar::Float.encode(Scalar::Half.decode(value)), Kind::WideHalf),
            Scalar::Float => word(value, Kind::Float),
            _ => word(value, Kind::Bits),
        };
        let second =
            (self.ty.bits() == 64).then(|| (location.plus(4), word(value >> 32, Kind::Bits)));
        [(location, first)].into_iter().chain(second)
    }

    fn assemble(self, hint: Hint, mut word: impl FnMut(Location, Hint) -> u32) -> u64 {
        let (location, shift) = self.start();
        let mut word = |bytes, hint| u64::from(word(location.plus(bytes), hint));
        self.ty.wrap(match self.ty {
            Scalar::Half if self.is_packed => word(0, Hint::Halves) >> shift,
            Scalar::Half => Scalar::Half.encode(Scalar::Float.decode(word(0, Hint::Float))),
            Scalar::Int(16) if self.is_packed => match hint {
                Hint::Float => word(0, Hint::Halves) >> shift,
                _ => word(0, hint.max(Hint::Shorts)) >> shift,
            },
            Scalar::Double => word(0, Hint::Choice) | word(4, Hint::Double) << 32,
            ty if ty.bits() == 64 => word(0, hint) | word(4, Hint::Upper) << 32,
            _ => word(0, hint),
        })
    }
}

impl<'a> Machine<'a> {
    /// Something that no thread can write.
    pub(super) fn input(&mut self, location: Location, ty: Scalar, hint: Hint) -> u64 {
        self.read_only(Slot::wide(location, ty), hint)
    }

    pub(super) fn read_only(&mut self, slot: Slot, hint: Hint) -> u64 {
        let hint = if slot.ty == Scalar::Int(1) { Hint::Choice } else { hint };
        slot.assemble(hint, |location, hint| self.world.word(self.spaces, location, hint))
    }

    /// A made-up number below `count`.
    pub(super) fn choose(&mut self, location: Location, count: u32) -> u32 {
        self.world.word(self.spaces, location, Hint::Choice) % count
    }

    pub(super) fn read(&mut self, thread: usize, slot: Slot, hint: Hint) -> u64 {
        let junk = self.junk(I32) as u32;
        if slot.is_group_shared && self.is_group_memory_lost {
            return self.junk(slot.ty);
        }
        slot.assemble(hint, |location, hint| {
            let (published, own) = (&self.trace.memory, &self.threads[thread].unpublished);
            let layers = [published, own].into_iter().filter_map(|it| it.get(&location).copied());
            let (bits, mask) =
                layers.reduce(Word::overlaid).map_or((0, 0), |it| (it.bits, it.mask));
            match mask {
                u32::MAX => bits,
                _ if slot.is_group_shared => junk & !mask | bits,
                _ => self.world.word(self.spaces, location, hint) & !mask | bits,
            }
        })
    }

    pub(super) fn write(&mut self, thread: usize, slot: Slot, value: u64) {
        if self.threads[thread].is_helper {
            return;
        }
        for (location, word) in slot.words(value) {
            if self.world.holds(self.spaces, location) {
                let entry = self.threads[thread].unpublished.entry(location);
                entry.and_modify(|old| *old = old.overlaid(word)).or_insert(word);
            }
            if !slot.is_group_shared {
                self.record_word(thread, location, word);
            }
        }
    }

    /// Lets every thread see what the others have stored. In a race the last thread wins.
    pub(super) fn publish(&mut self) {
        for (location, word) in self.threads.iter_mut().flat_map(|it| it.unpublished.drain()) {
            let entry = self.trace.memory.entry(location);
            entry.and_modify(|old| *old = old.overlaid(word)).or_insert(word);
        }
    }

    /// Gives the old value. Other threads see the new one at once.
    pub(super) fn atomic(&mut self, thread: usize, slot: Slot, update: Update) -> u64 {
        if self.threads[thread].is_helper {
            return self.junk(slot.ty);
        }
        if !slot.is_group_shared && self.world.is_made_up() {
            return self.atomic_among_strangers(thread, slot, update);
        }
        let old = self.read(thread, slot, Hint::Count);
        let new = match update {
            Update::Op(op, value) => arithmetic::atomic(op, slot.ty, old, value),
            Update::Exchange(expected, new) if old == expected => new,
            Update::Exchange(..) => old,
        };
        for (location, word) in slot.words(new) {
            self.threads[thread].unpublished.remove(&location);
            if self.world.holds(self.spaces, location) {
                self.trace.memory.insert(location, word);
            }
        }
        old
    }

    /// Other groups use the memory too, so any old value is possible. One that is made up doesn't
    /// depend on which thread comes first.
    fn atomic_among_strangers(&mut self, thread: usize, slot: Slot, update: Update) -> u64 {
        let (op, operands) = match update {
            Update::Op(op, value) => (Op::AtomicBinOp, [op as u64, value]),
            Update::Exchange(expected, new) => (Op::AtomicCompareExchange, [expected, new]),
        };
        let Location { space, element: [x, y, z], offset } = slot.location;
        let place = [x, y, z, offset].map(|it| (I32, it.into()));
        let values = [(Scalar::Pointer, space.0)].into_iter().chain(place);
        let space = self.spaces.id(Space::Op(op));
        let event = self.event(thread, space, values.chain(operands.map(|it| (slot.ty, it))));
        let location = space.at([self.threads[thread].index, event, 0], 0);
        match update {
            // A loop that tries until it succeeds has to end.
            Update::Exchange(expected, _)
                if event.is_multiple_of(4) || self.choose(location.plus(8), 2) == 0 =>
            {
                expected
            }
            _ => self.input(location, slot.ty, Hint::Count),
        }
    }

    pub(super) fn load(&mut self, thread: usize, pointer: u64, leaf: Leaf, hint: Hint) -> u64 {
        let layout = self.program.layout;
        let value = match self.target(pointer, leaf) {
            Target::Private(leaf) => layout.read(&self.threads[thread].private, leaf),
            Target::Constant(bytes, leaf) => layout.read(bytes, leaf),
            Target::Shared(slot) => Some(self.read(thread, slot, hint)),
            Target::OutOfBounds => None,
        };
        value.unwrap_or(self.junk(leaf.ty))
    }

    pub(super) fn store(&mut self, thread: usize, pointer: u64, leaf: Leaf, value: u64) {
        match self.target(pointer, leaf) {
            Target::Private(leaf) => {
                self.program.layout.write(&mut self.threads[thread].private, leaf, value)
            }
            Target::Shared(slot) => self.write(thread, slot, value),
            Target::Constant(..) | Target::OutOfBounds => self.store_out_of_bounds(thread, pointer),
        }
    }

    pub(super) fn atomic_at(
        &mut self,
        thread: usize,
        pointer: u64,
        ty: Scalar,
        update: Update,
    ) -> u64 {
        match self.target(pointer, Leaf { offset: 0, ty }) {
            Target::Shared(slot) => self.atomic(thread, slot, update),
            _ => {
                self.store_out_of_bounds(thread, pointer);
                self.junk(ty)
            }
        }
    }

    /// It may have landed anywhere in the variable, or in any of the group's.
    fn store_out_of_bounds(&mut self, thread: usize, pointer: u64) {
        let junk = (self.junk(I32) as u32).to_le_bytes();
        match self.object(pointer) {
            _ if !self.variation.exploits_undefined => {}
            Some(&Object::Private { start, size }) => {
                let bytes = &mut self.threads[thread].private[start as usize..][..size as usize];
                bytes.iter_mut().zip(junk.iter().cycle()).for_each(|(byte, junk)| *byte = *junk);
            }
            Some(Object::GroupShared { .. }) => self.is_group_memory_lost = true,
            _ => {}
        }
    }

    pub(super) fn object(&self, pointer: u64) -> Option<&Object> {
        let (index, objects) = ((pointer >> 32) as usize, &self.program.objects);
        objects.get(index).or_else(|| self.records.get(index - objects.len()))
    }

    fn target(&self, pointer: u64, Leaf { offset, ty }: Leaf) -> Target<'a> {
        let (layout, offset) = (self.program.layout, offset_pointer(pointer, offset.into()) as u32);
        let fits = |size| offset.saturating_add(layout.scalar_size(ty)) <= size;
        let shared = |space: SpaceId, index, is_group_shared| {
            let location = space.at([index, 0, 0], offset);
            Target::Shared(Slot { location, ty, is_packed: layout.native_16_bit, is_group_shared })
        };
        if let Some(Object::Constant(bytes)) = self.program.objects.get((pointer >> 32) as usize) {
            return Target::Constant(bytes, Leaf { offset, ty });
        }
        match self.object(pointer) {
            Some(&Object::Private { start, size }) if fits(size) => {
                Target::Private(Leaf { offset: start + offset, ty })
            }
            Some(&Object::GroupShared { space, size }) if fits(size) => shared(space, 0, true),
            Some(&Object::Record { space, index }) => shared(space, index, false),
            _ => Target::OutOfBounds,
        }
    }

    /// Records something whose order among the thread's other events matters. Gives its number.
    pub(super) fn event(
        &mut self,
        thread: usize,
        space: SpaceId,
        values: impl IntoIterator<Item = (Scalar, u64)>,
    ) -> u32 {
        // The first word says that it happened.
        for (position, (ty, value)) in (0..).zip([(I32, 1)].into_iter().chain(values)) {
            self.record(thread, space.at([0; 3], 8 * position), ty, value);
        }
        self.threads[thread].events += 1;
        self.threads[thread].events
    }

    pub(super) fn record(&mut self, thread: usize, location: Location, ty: Scalar, value: u64) {
        let words = Slot::wide(location, ty).words(value);
        words.for_each(|(location, word)| self.record_word(thread, location, word));
    }

    /// By its layout in memory.
    pub(super) fn record_pointee(
        &mut self,
        thread: usize,
        start: Location,
        pointer: u64,
        leaves: &[Leaf],
    ) {
        for &leaf in leaves {
            let value = self.load(thread, pointer, leaf, Hint::of(leaf.ty));
            let slot = Slot::wide(start.plus(leaf.offset), leaf.ty);
            let words = Slot { is_packed: self.program.layout.native_16_bit, ..slot }.words(value);
            words.for_each(|(location, word)| self.record_word(thread, location, word));
        }
    }

    pub(super) fn record_word(&mut self, thread: usize, location: Location, word: Word) {
        let it = &self.threads[thread];
        if !it.is_helper {
            let entry =
                self.trace.words.entry(Place { thread: it.index, events: it.events, location });
            entry.and_modify(|old| *old = old.overlaid(word)).or_insert(word);
        }
    }
}
