//! Containers, and the bitcode in them.

use crate::{MANY, is_accepted, is_refused, run};

const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const METADATA: u64 = 15;
const TYPES: u64 = 17;
const INT32: Record = (7, [32, 0, 0]);
const ARRAY: u64 = 11;
const LITERAL_STRUCT: u64 = 18;

/// A code and operands. The reader passes over those that it doesn't need.
type Record = (u64, [u64; 3]);

/// A bitstream without abbreviations.
struct Bits(Vec<bool>);

impl Bits {
    fn module() -> Bits {
        let mut bits = Bits(Vec::new());
        bits.fixed(u32::from_le_bytes(*b"BC\xc0\xde").into(), 32).enter(MODULE);
        bits
    }

    fn fixed(&mut self, value: u64, width: u32) -> &mut Bits {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
        self
    }

    fn vbr(&mut self, value: u64) -> &mut Bits {
        match value >> 5 {
            0 => self.fixed(value, 6),
            rest => self.fixed(value | 32, 6).vbr(rest),
        }
    }

    fn align(&mut self) -> &mut Bits {
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self
    }

    fn enter(&mut self, block: u64) -> &mut Bits {
        self.fixed(1, 2).fixed(block, 8).fixed(2, 4).align().fixed(0, 32)
    }

    fn record(&mut self, code: u64, operands: &[u64]) -> &mut Bits {
        self.fixed(3, 2).vbr(code).vbr(operands.len() as u64);
        operands.iter().fold(self, |bits, &operand| bits.vbr(operand))
    }

    fn end(&mut self) -> &mut Bits {
        self.fixed(0, 2).align()
    }

    /// Type 0 is `i32`, and `link` makes each next from the last.
    fn types(&mut self, count: u64, link: impl Fn(u64) -> Record) -> &mut Bits {
        let records = [INT32].into_iter().chain((0..count).map(link));
        records.fold(self.enter(TYPES), |bits, (code, operands)| bits.record(code, &operands)).end()
    }

    fn disassemble(&mut self) -> (Option<i32>, String) {
        let byte =
            |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        run("dis", "a.bc", self.end().0.chunks(8).map(byte).collect::<Vec<_>>())
    }
}

#[test]
fn lengths_in_a_container() {
    let container = |size, count, length| {
        let words = [0, 0, 0, 0, 1, size, count, 36, u32::from_le_bytes(*b"DXIL"), length];
        [&b"DXBC"[..], words.map(u32::to_le_bytes).as_flattened()].concat()
    };
    for command in ["dump", "dis"] {
        is_refused(run(command, "a.dxil", container(u32::MAX, 1, 0)), "says 4294967295 bytes");
        is_refused(run(command, "a.dxil", container(44, u32::MAX, 0)), "a.dxil: error:");
        is_refused(run(command, "a.dxil", container(44, 1, u32::MAX)), "a.dxil: error:");
    }
}

#[test]
fn lengths_and_blocks_in_bitcode() {
    let long_record = Bits::module().fixed(3, 2).vbr(1).vbr(4_000_000_000).disassemble();
    is_refused(long_record, "a record is longer than the file");
    let nested = (0..MANY).fold(&mut Bits::module(), |bits, _| bits.enter(TYPES)).disassemble();
    is_refused(nested, "block 17 is malformed");
}

#[test]
fn types_in_bitcode() {
    let arrays = Bits::module().types(MANY as u64, |last| (ARRAY, [1, last, 0])).disassemble();
    is_refused(arrays, "a type is nested too deeply");
    let pairs = Bits::module().types(60, |last| (LITERAL_STRUCT, [0, last, last])).disassemble();
    is_refused(pairs, "a type is too long");
    let (integer, vector) = (7, 12);
    is_refused(Bits::module().types(1, |_| (integer, [65, 0, 0])).disassemble(), "no `i65`");
    let lanes = Bits::module().types(1, |_| (vector, [1 << 16, 0, 0])).disassemble();
    is_refused(lanes, "a vector type is malformed");
}

#[test]
fn constants_in_bitcode() {
    let (set_type, integer, aggregate, cast) = (1, 4, 7, 11);
    let mut bits = Bits::module();
    bits.types(60, |last| (ARRAY, [2, last, 0])).enter(CONSTANTS).record(integer, &[2]);
    for last in 0..60 {
        bits.record(set_type, &[last + 1]).record(aggregate, &[last, last]);
    }
    is_refused(bits.end().disassemble(), "a constant has more than 4194304 members");

    let mut bits = Bits::module();
    bits.types(0, |_| INT32).enter(CONSTANTS).record(cast, &[0, 0, 0]);
    is_refused(bits.end().disassemble(), "a constant is nested too deeply");
}

#[test]
fn a_long_cycle_of_metadata_in_bitcode() {
    let (node, name, named_node, count) = (3, 4, 10, MANY as u64);
    let mut bits = Bits::module();
    (1..=count).fold(bits.enter(METADATA), |bits, next| bits.record(node, &[next % count + 1]));
    is_accepted(bits.record(name, &[b'a'.into()]).record(named_node, &[0]).end().disassemble());
}
