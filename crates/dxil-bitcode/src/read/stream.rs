//! The bitstream: abbreviations, records and nested blocks, with no meaning given to them.

use std::rc::Rc;

use dxil_ir::Name;
use rustc_hash::FxHashMap;

use super::{Result, error};
use crate::codes::{MAGIC, abbrev, block, info};

/// A module holds functions, which hold constants; nothing lies deeper.
const MAX_DEPTH: u32 = 8;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Default)]
pub(super) struct Block {
    id: u32,
    children: Vec<Block>,
    /// Each record's code, and where its operands end.
    records: Vec<(u32, usize)>,
    operands: Vec<u64>,
}

/// A record, consumed from the front.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) code: u32,
    pub(super) rest: &'a [u64],
}

impl Block {
    pub(super) fn children(&self, id: u32) -> impl Iterator<Item = &Block> {
        self.children.iter().filter(move |child| child.id == id)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let mut start = 0;
        self.records.iter().map(move |&(code, end)| Record {
            code,
            rest: &self.operands[std::mem::replace(&mut start, end)..end],
        })
    }

    /// The records of all children with this id.
    pub(super) fn records_in(&self, id: u32) -> impl Iterator<Item = Record<'_>> {
        self.children(id).flat_map(Block::records)
    }
}

impl Record<'_> {
    pub(super) fn next(&mut self) -> Result<u64> {
        let code = self.code;
        self.optional().ok_or_else(|| error(format!("a record with code {code} is too short")))
    }

    pub(super) fn optional(&mut self) -> Option<u64> {
        self.rest.split_off_first().copied()
    }

    pub(super) fn take<const N: usize>(&mut self) -> Result<[u64; N]> {
        let mut operands = [0; N];
        for operand in &mut operands {
            *operand = self.next()?;
        }
        Ok(operands)
    }

    /// What remains, as one byte each.
    pub(super) fn bytes(self) -> Vec<u8> {
        self.rest.iter().map(|&byte| byte as u8).collect()
    }

    pub(super) fn text(self) -> Name {
        String::from_utf8_lossy(&self.bytes()).into_owned().into()
    }
}

pub(super) fn module_block(bitcode: &[u8]) -> Result<Block> {
    const TOP_LEVEL_WIDTH: u32 = 2;
    if !bitcode.starts_with(&MAGIC) {
        return Err(error("it does not start with `BC C0 DE`"));
    }
    let mut reader = Reader {
        bytes: bitcode,
        position: 8 * MAGIC.len(),
        shared: FxHashMap::default(),
        operands_left: 16 * bitcode.len(),
    };
    if reader.fixed(TOP_LEVEL_WIDTH)? != abbrev::ENTER_BLOCK.into() {
        return Err(error("it does not start with a block"));
    }
    match reader.block(0)? {
        block if block.id == block::MODULE => Ok(block),
        block if block.id == block::LATER_LLVM_IDENTIFICATION => {
            Err(error("it is from a later LLVM, and DXIL is LLVM 3.7's; try llvm-dis"))
        }
        _ => Err(error("it does not start with a module")),
    }
}

/// A code or id that is too large becomes one that means nothing.
fn narrow(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    Array,
    Char6,
    Blob,
}

type Abbreviation = Rc<[Field]>;

struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    /// The abbreviations that block info gives each kind of block.
    shared: FxHashMap<u32, Vec<Abbreviation>>,
    /// Literals take no bits, so without a budget a small file could fill the memory.
    operands_left: usize,
}

impl Reader<'_> {
    fn block(&mut self, depth: u32) -> Result<Block> {
        let (id, width) = (narrow(self.vbr(8)?), self.vbr(4)?);
        if depth > MAX_DEPTH || !(2..=32).contains(&width) {
            return Err(error(format!("block {id} is malformed")));
        }
        self.align();
        let _words = self.fixed(32)?;

        let mut block = Block { id, ..Block::default() };
        let mut abbreviations = self.shared.get(&id).cloned().unwrap_or_default();
        let mut described = None;
        loop {
            match narrow(self.fixed(width as u32)?) {
                abbrev::END_BLOCK => break,
                abbrev::ENTER_BLOCK => block.children.push(self.block(depth + 1)?),
                abbrev::DEFINE => {
                    let abbreviation = self.abbreviation()?;
                    match described {
                        Some(id) => self.shared.entry(id).or_default().push(abbreviation),
                        None => abbreviations.push(abbreviation),
                    }
                }
                abbreviation_id => {
                    let code = narrow(match abbreviation_id.checked_sub(abbrev::FIRST_DEFINED) {
                        None => self.plain_record(&mut block.operands)?,
                        Some(index) => {
                            let fields =
                                super::lookup(&abbreviations, index.into(), "abbreviation")?;
                            self.abbreviated_record(fields, &mut block.operands)?
                        }
                    });
                    block.records.push((code, block.operands.len()));
                    if (id, code) == (block::INFO, info::SET_BLOCK) {
                        described = block.operands.last().copied().map(narrow);
                    }
                }
            }
        }
        self.align();
        Ok(block)
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        (0..self.vbr(5)?).map(|_| self.field()).collect()
    }

    fn field(&mut self) -> Result<Field> {
        if self.fixed(1)? == 1 {
            return self.vbr(8).map(Field::Literal);
        }
        let encoding = self.fixed(3)?;
        let width = if matches!(encoding, 1 | 2) { self.vbr(5)? } else { 0 };
        Ok(match (encoding, width) {
            (1 | 2, 0) => Field::Literal(0),
            (1, 1..=64) => Field::Fixed(width as u32),
            (2, 2..=32) => Field::Vbr(width as u32),
            (3, _) => Field::Array,
            (4, _) => Field::Char6,
            (5, _) => Field::Blob,
            _ => return Err(error("an abbreviation has an unknown encoding")),
        })
    }

    fn plain_record(&mut self, out: &mut Vec<u64>) -> Result<u64> {
        let code = self.vbr(6)?;
        let count = self.vbr(6)?;
        self.scalars(Field::Vbr(6), count, out)?;
        Ok(code)
    }

    fn abbreviated_record(&mut self, fields: &[Field], out: &mut Vec<u64>) -> Result<u64> {
        let mut fields = fields.iter().copied();
        // `Array` stands in for a missing field, as `scalar` refuses it.
        let code = self.scalar(fields.next().unwrap_or(Field::Array))?;
        while let Some(field) = fields.next() {
            match field {
                Field::Array => {
                    let count = self.vbr(6)?;
                    self.scalars(fields.next().unwrap_or(Field::Array), count, out)?;
                }
                Field::Blob => {
                    let count = self.vbr(6)?;
                    self.align();
                    self.scalars(Field::Fixed(8), count, out)?;
                    self.align();
                }
                _ => self.scalars(field, 1, out)?,
            }
        }
        Ok(code)
    }

    fn scalars(&mut self, field: Field, count: u64, out: &mut Vec<u64>) -> Result<()> {
        self.operands_left = (usize::try_from(count).ok())
            .and_then(|count| self.operands_left.checked_sub(count))
            .ok_or_else(|| error("a record is longer than the file"))?;
        for _ in 0..count {
            out.push(self.scalar(field)?);
        }
        Ok(())
    }

    fn scalar(&mut self, field: Field) -> Result<u64> {
        match field {
            Field::Literal(value) => Ok(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Vbr(width) => self.vbr(width),
            Field::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Field::Array | Field::Blob => Err(error("an abbreviation is malformed")),
        }
    }

    fn fixed(&mut self, width: u32) -> Result<u64> {
        let end = self.position + width as usize;
        let bytes = self.bytes.get(self.position / 8..end.div_ceil(8));
        let bytes = bytes.ok_or_else(|| error("it ends in the middle of a block"))?;
        let window = bytes.iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte));
        let value = (window >> (self.position % 8)) & ((1 << width) - 1);
        self.position = end;
        Ok(value as u64)
    }

    fn vbr(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        Err(error("a number has more than 64 bits"))
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}
