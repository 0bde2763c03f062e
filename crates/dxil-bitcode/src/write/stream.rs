//! The bitstream: blocks of records, abbreviated where an abbreviation fits.

use crate::codes::{abbrev, block, info};

/// A kind of block and the abbreviations that the module's info block gives it.
pub(super) struct BlockKind {
    pub(super) id: u32,
    pub(super) abbreviations: &'static [Abbreviation],
}

/// A record's code and the form of its operands.
pub(super) struct Abbreviation(pub(super) u32, pub(super) &'static [Field]);

#[derive(Clone, Copy)]
pub(super) enum Field {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    /// One of `a-z A-Z 0-9 . _`.
    Char6,
    /// All remaining operands, each in the form of the next field.
    Array,
}

/// Enough for twelve abbreviations in every block.
const ID_WIDTH: u32 = 4;
const TOP_LEVEL_ID_WIDTH: u32 = 2;

pub(super) struct Stream<'a> {
    bytes: &'a mut Vec<u8>,
    /// Bits that don't fill a word yet.
    pending: u64,
    pending_count: u32,
    id_width: u32,
    abbreviations: &'static [Abbreviation],
}

impl BlockKind {
    pub(super) const fn plain(id: u32) -> BlockKind {
        BlockKind { id, abbreviations: &[] }
    }
}

impl<'a> Stream<'a> {
    /// Starts at a word, directly inside the module block.
    pub(super) fn in_module(bytes: &'a mut Vec<u8>) -> Stream<'a> {
        Stream { bytes, pending: 0, pending_count: 0, id_width: ID_WIDTH, abbreviations: &[] }
    }

    /// Opens the module block, which [`end_module`] closes.
    pub(super) fn begin_module(bytes: &'a mut Vec<u8>) -> Stream<'a> {
        bytes.extend(crate::codes::MAGIC);
        let mut stream = Stream { id_width: TOP_LEVEL_ID_WIDTH, ..Stream::in_module(bytes) };
        stream.enter(block::MODULE);
        stream
    }

    pub(super) fn block(&mut self, kind: &BlockKind, contents: impl FnOnce(&mut Self)) {
        self.enter(kind.id);
        let start = self.bytes.len();
        let outer = std::mem::replace(&mut self.abbreviations, kind.abbreviations);
        contents(self);
        self.abbreviations = outer;
        self.fixed(abbrev::END_BLOCK, ID_WIDTH);
        self.align();
        set_length(self.bytes, start);
    }

    /// Defines the abbreviations of these kinds for the whole module.
    pub(super) fn info_block(&mut self, kinds: &[&BlockKind]) {
        self.block(&BlockKind::plain(block::INFO), |stream| {
            for kind in kinds {
                stream.record(info::SET_BLOCK, &[kind.id.into()]);
                kind.abbreviations.iter().for_each(|it| stream.define(it));
            }
        });
    }

    pub(super) fn record(&mut self, code: u32, operands: &[u64]) {
        let abbreviations = self.abbreviations;
        if !(0..abbreviations.len()).any(|it| self.abbreviate(abbreviations, it, code, operands)) {
            self.unabbreviated(code, operands);
        }
    }

    /// The same within a block of this kind. Inlined for a constant `kind`, it becomes a jump to
    /// straight code for each abbreviation.
    #[inline(always)]
    pub(super) fn record_in(&mut self, kind: &BlockKind, code: u32, operands: &[u64]) {
        macro_rules! any {
            ($($index:literal)*) => {
                $(self.abbreviate(kind.abbreviations, $index, code, operands))||*
            };
        }
        if !any!(0 1 2 3 4 5 6 7 8 9 10 11) {
            self.unabbreviated(code, operands);
        }
    }

    /// A record of some numbers and then the bytes of a text.
    pub(super) fn text_record(&mut self, code: u32, numbers: &[u64], text: &[u8]) {
        let holds_text = |element| match element {
            Field::Char6 => text.iter().all(|&byte| char6(byte.into()).is_some()),
            _ => true,
        };
        for (id, Abbreviation(own, fields)) in (abbrev::FIRST_DEFINED..).zip(self.abbreviations) {
            if let (scalars, Some(element)) = split_array(fields)
                && *own == code
                && fits(scalars, numbers)
                && holds_text(element)
            {
                self.fixed(id, ID_WIDTH);
                scalars.iter().zip(numbers).for_each(|(&field, &it)| self.field(field, it));
                self.vbr(text.len() as u64, 6);
                return self.text(element, text);
            }
        }
        let operands = numbers.iter().copied().chain(text.iter().copied().map(u64::from));
        self.unabbreviated(code, &operands.collect::<Vec<_>>());
    }

    fn text(&mut self, element: Field, mut text: &[u8]) {
        if let Field::Fixed(8) = element {
            let words;
            (words, text) = text.as_chunks();
            let (mut pending, shift) = (self.pending, self.pending_count);
            self.bytes.extend(words.iter().flat_map(|&word| {
                let bits = u128::from(u64::from_le_bytes(word)) << shift | u128::from(pending);
                pending = (bits >> 64) as u64;
                (bits as u64).to_le_bytes()
            }));
            self.pending = pending;
        }
        text.iter().for_each(|&byte| self.field(element, byte.into()));
    }

    /// Writes the record if that abbreviation exists and fits.
    #[inline(always)]
    fn abbreviate(
        &mut self,
        all: &[Abbreviation],
        index: usize,
        code: u32,
        operands: &[u64],
    ) -> bool {
        let fields = match all.get(index) {
            Some(&Abbreviation(own, fields)) if own == code && fits(fields, operands) => fields,
            _ => return false,
        };
        self.fixed(abbrev::FIRST_DEFINED + index as u32, ID_WIDTH);
        let (scalars, element) = split_array(fields);
        for (&field, &operand) in scalars.iter().zip(&operands[..scalars.len()]) {
            self.field(field, operand);
        }
        if let Some(element) = element {
            self.vbr((operands.len() - scalars.len()) as u64, 6);
            for &operand in &operands[scalars.len()..] {
                self.field(element, operand);
            }
        }
        true
    }

    fn unabbreviated(&mut self, code: u32, operands: &[u64]) {
        self.fixed(abbrev::UNABBREVIATED, ID_WIDTH);
        self.vbr(code.into(), 6);
        self.vbr(operands.len() as u64, 6);
        operands.iter().for_each(|&operand| self.vbr(operand, 6));
    }

    fn enter(&mut self, id: u32) {
        self.fixed(abbrev::ENTER_BLOCK, self.id_width);
        self.vbr(id.into(), 8);
        self.vbr(ID_WIDTH.into(), 4);
        self.align();
        self.fixed(0, 32);
        self.id_width = ID_WIDTH;
    }

    fn define(&mut self, &Abbreviation(code, fields): &Abbreviation) {
        self.fixed(abbrev::DEFINE, ID_WIDTH);
        self.vbr(fields.len() as u64 + 1, 5);
        for field in std::iter::once(Field::Literal(code.into())).chain(fields.iter().copied()) {
            let (encoding, width) = match field {
                Field::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Field::Fixed(width) => (1, Some(width)),
                Field::Vbr(width) => (2, Some(width)),
                Field::Array => (3, None),
                Field::Char6 => (4, None),
            };
            self.fixed(encoding << 1, 4);
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
    }

    #[inline(always)]
    fn field(&mut self, field: Field, operand: u64) {
        match field {
            Field::Literal(_) | Field::Array => {}
            Field::Fixed(width) => self.fixed(operand as u32, width),
            Field::Vbr(width) => self.vbr(operand, width),
            Field::Char6 => self.fixed(char6(operand).unwrap_or_default(), 6),
        }
    }

    #[inline]
    fn fixed(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_count;
        self.pending_count += width;
        if self.pending_count >= 32 {
            self.flush_word();
        }
    }

    #[inline(never)]
    fn flush_word(&mut self) {
        self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
        self.pending >>= 32;
        self.pending_count -= 32;
    }

    #[inline]
    fn vbr(&mut self, value: u64, width: u32) {
        match value >> (width - 1) {
            0 => self.fixed(value as u32, width),
            _ => self.long_vbr(value, width),
        }
    }

    #[inline(never)]
    fn long_vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, width);
            value >>= width - 1;
        }
        self.fixed(value as u32, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_count) % 32);
    }
}

/// Closes the module block of `bytes`, whose last inner block has ended.
pub(super) fn end_module(bytes: &mut Vec<u8>) {
    /// After the magic, the word that enters the block, and its length.
    const CONTENTS: usize = 12;
    bytes.extend(abbrev::END_BLOCK.to_le_bytes());
    set_length(bytes, CONTENTS);
}

/// Writes the length of the block whose contents run from `start` to the end.
fn set_length(bytes: &mut [u8], start: usize) {
    let words = ((bytes.len() - start) / 4) as u32;
    bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
}

#[inline(always)]
fn split_array(fields: &[Field]) -> (&[Field], Option<Field>) {
    match fields {
        [scalars @ .., Field::Array, element] => (scalars, Some(*element)),
        scalars => (scalars, None),
    }
}

#[inline(always)]
fn fits(fields: &[Field], operands: &[u64]) -> bool {
    let (scalars, element) = split_array(fields);
    let Some((first, rest)) = operands.split_at_checked(scalars.len()) else { return false };
    for (&field, &operand) in scalars.iter().zip(first) {
        if !holds(field, operand) {
            return false;
        }
    }
    element.map_or(rest.is_empty(), |field| rest.iter().all(|&it| holds(field, it)))
}

#[inline(always)]
fn holds(field: Field, operand: u64) -> bool {
    match field {
        Field::Literal(value) => operand == value,
        Field::Fixed(width) => operand >> width == 0,
        Field::Vbr(_) | Field::Array => true,
        Field::Char6 => char6(operand).is_some(),
    }
}

fn char6(operand: u64) -> Option<u32> {
    let index = match u8::try_from(operand).ok()? {
        byte @ b'a'..=b'z' => byte - b'a',
        byte @ b'A'..=b'Z' => byte - b'A' + 26,
        byte @ b'0'..=b'9' => byte - b'0' + 52,
        b'.' => 62,
        b'_' => 63,
        _ => return None,
    };
    Some(index.into())
}

/// The magnitude, with the sign in the lowest bit.
pub(super) fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// The logarithm plus one, or 0 for no alignment.
pub(super) fn alignment(align: u32) -> u64 {
    align.checked_ilog2().map_or(0, |log| u64::from(log) + 1)
}
