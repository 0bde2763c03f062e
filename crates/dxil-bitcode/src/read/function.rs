//! A function block: the numbering of its values, its blocks, and its attachments.

use dxil_ir::{Attachment, Block, Body, Md, Op, Type, Value, ValueData};
use rustc_hash::FxHashMap;

use super::module::Tables;
use super::stream::{self, Record};
use super::{Result, constants, error, lookup};
use crate::codes::{block, inst, metadata};

pub(super) struct Reader<'a> {
    pub(super) tables: &'a Tables,
    pub(super) body: &'a mut Body,
    /// Parameters, constants and results, which are numbered after the module's values.
    locals: Vec<Value>,
    /// Results that were used before their instruction came.
    awaited: FxHashMap<u64, Value>,
    /// The type and value id of each local value that is wrapped as metadata.
    local_metadata: Vec<[u64; 2]>,
    /// The block being filled, as a position in the layout.
    position: u64,
}

/// Fills in `body`, which has only its parameters.
pub(super) fn read(block: &stream::Block, tables: &Tables, body: &mut Body) -> Result<()> {
    let mut locals: Vec<Value> = body.params().collect();
    let first = tables.values.len() + locals.len();
    let constants = constants::read(block, &tables.types, &tables.values, first)?;
    locals.extend(constants.into_iter().map(|constant| body.add_constant(constant)));
    let wrapped = block.records_in(block::METADATA).map(|mut record| match record.code {
        metadata::VALUE => record.take(),
        _ => Err(error("a function has metadata nodes of its own")),
    });
    let local_metadata = wrapped.collect::<Result<_>>()?;

    let awaited = FxHashMap::default();
    let mut reader = Reader { tables, body, locals, awaited, local_metadata, position: 0 };
    let insts = reader.instructions(block)?;
    if !reader.awaited.is_empty() {
        return Err(error("a value is used but never defined"));
    }
    if reader.position == 0 || reader.position != reader.body.layout.len() as u64 {
        return Err(error("a block has no terminator"));
    }
    block.records_in(block::ATTACHMENTS).try_for_each(|record| reader.attach(record, &insts))
}

impl Reader<'_> {
    /// Returns one value for each instruction record.
    fn instructions(&mut self, block: &stream::Block) -> Result<Vec<Value>> {
        let record_count = block.records().count() as u64;
        let (mut insts, mut location) = (Vec::new(), None);
        for mut record in block.records() {
            match record.code {
                inst::BLOCK_COUNT if self.body.layout.is_empty() => {
                    // Each block takes a record, so a larger count is false.
                    for _ in 0..record.next()?.min(record_count) {
                        self.body.add_block();
                    }
                }
                inst::LOCATION | inst::SAME_LOCATION => {
                    if record.code == inst::LOCATION {
                        location = Some(self.tables.metadata.location(record.take()?)?);
                    }
                    let inst = *insts.last().ok_or_else(|| error("a location comes first"))?;
                    let inst: &mut ValueData = &mut self.body[inst];
                    inst.attachments.extend(location.clone());
                }
                _ => {
                    let data = self.instruction(record)?;
                    insts.push(self.define(data)?);
                }
            }
        }
        Ok(insts)
    }

    /// Numbers an instruction, and puts it at the end of the current block.
    fn define(&mut self, data: ValueData) -> Result<Value> {
        let (ty, op) = (data.ty, data.op);
        let awaited = if ty == Type::VOID { None } else { self.awaited.remove(&self.next_id()) };
        let value = match awaited {
            None => self.body.add_value(data),
            Some(value) if self.body.ty(value) == ty => {
                self.body[value] = data;
                value
            }
            Some(_) => return Err(error("a value is used with a type that it doesn't have")),
        };
        self.append(value)?;
        self.locals.extend((ty != Type::VOID).then_some(value));
        self.position += u64::from(op.is_terminator());
        Ok(value)
    }

    pub(super) fn append(&mut self, inst: Value) -> Result<()> {
        let block = self.block(self.position)?;
        self.body[block].insts.push(inst);
        Ok(())
    }

    /// With an odd length the record starts with an instruction's number, or else it is the function's.
    fn attach(&mut self, mut record: Record<'_>, insts: &[Value]) -> Result<()> {
        let attachments = match record.rest.len() % 2 {
            0 => &mut self.body.attachments,
            _ => &mut self.body[*lookup(insts, record.next()?, "instruction")?].attachments,
        };
        for &[kind, node] in record.rest.as_chunks().0 {
            attachments.push(self.tables.metadata.attachment(kind, node)?);
        }
        Ok(())
    }

    pub(super) fn block(&self, id: u64) -> Result<Block> {
        lookup(&self.body.layout, id, "block").copied()
    }

    pub(super) fn next_id(&self) -> u64 {
        (self.tables.values.len() + self.locals.len()) as u64
    }

    /// Operands count back from the next value, in 32 bits, so that a forward one wraps.
    pub(super) fn absolute(&self, relative: u64) -> u64 {
        (self.next_id().wrapping_sub(relative) as u32).into()
    }

    /// The value numbered `id`, which must be of type `ty`, and may come later.
    pub(super) fn value(&mut self, id: u64, ty: Type) -> Result<Value> {
        if ty == Type::METADATA {
            return self.metadata_operand(id);
        }
        let value = self.defined(id).unwrap_or_else(|| {
            let placeholder = || self.body.add_value(ValueData::new(Op::Unreachable, ty, &[]));
            *self.awaited.entry(id).or_insert_with(placeholder)
        });
        match self.body.ty(value) {
            found if found == ty => Ok(value),
            found => Err(error(format!("an operand has the type `{found}` instead of `{ty}`"))),
        }
    }

    fn defined(&mut self, id: u64) -> Option<Value> {
        let index = usize::try_from(id).ok()?;
        match self.tables.values.get(index) {
            Some(constant) => Some(self.body.add_constant(constant.clone())),
            None => self.locals.get(index - self.tables.values.len()).copied(),
        }
    }

    /// An operand whose type the instruction implies.
    pub(super) fn operand_of(&mut self, ty: Type, record: &mut Record<'_>) -> Result<Value> {
        self.value(self.absolute(record.next()?), ty)
    }

    /// An operand that is followed by its type if it refers forward.
    pub(super) fn operand(&mut self, record: &mut Record<'_>) -> Result<(Value, Type)> {
        let id = self.absolute(record.next()?);
        let value = match self.defined(id) {
            Some(value) => value,
            None => self.value(id, self.tables.types.next(record)?)?,
        };
        Ok((value, self.body.ty(value)))
    }

    /// An argument of `llvm.dbg.value` or the like.
    fn metadata_operand(&mut self, id: u64) -> Result<Value> {
        let entries = &self.tables.metadata.entries;
        let mut data = ValueData::new(Op::Metadata, Type::METADATA, &[]);
        match entries.get(id as usize) {
            Some(Md::Node(node)) => {
                data.attachments.push(Attachment { kind: Default::default(), node: node.clone() });
            }
            Some(Md::Value(constant)) => data.args.push(self.body.add_constant(constant.clone())),
            Some(_) => return Err(error("a string is passed as metadata")),
            None => {
                let [ty, id] =
                    *lookup(&self.local_metadata, id - entries.len() as u64, "metadata")?;
                let ty = self.tables.types.get(ty)?;
                if ty == Type::METADATA {
                    return Err(error("metadata wraps itself"));
                }
                data.args.push(self.value(id, ty)?);
            }
        }
        Ok(self.body.add_value(data))
    }
}
