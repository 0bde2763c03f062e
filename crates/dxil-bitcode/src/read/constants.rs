//! Constant blocks. A constant may refer to one that comes later in its block.

use dxil_ir::{CastOp, ConstExpr, Constant, Flags, Type};

use super::stream::{Block, Record};
use super::types::{Types, pointee};
use super::{Result, error, lookup, unrotate};
use crate::codes::{block, constant as code};

/// A constant may hold another many times, so a few records can describe any number of them.
const MAX_NODES: u32 = 1 << 22;

/// The constants of a module or function, which are numbered from `first`. Of the values before
/// them, they can refer to the module's: `earlier`.
pub(super) fn read(
    owner: &Block,
    types: &Types,
    earlier: &[Constant],
    first: usize,
) -> Result<Vec<Constant>> {
    let mut ty = Type::I32;
    let mut records = Vec::new();
    for mut record in owner.records_in(block::CONSTANTS) {
        match record.code {
            code::SET_TYPE => ty = types.next(&mut record)?,
            _ => records.push((ty, record)),
        }
    }
    let ids = first as u64..(first + records.len()) as u64;
    let mut reader =
        Reader { types, earlier, first: ids.start, done: vec![None; records.len()], records };
    ids.map(|id| Ok(reader.get(id, 0)?.0)).collect()
}

struct Reader<'a> {
    types: &'a Types,
    earlier: &'a [Constant],
    first: u64,
    records: Vec<(Type, Record<'a>)>,
    done: Vec<Option<(Constant, Extent)>>,
}

/// What lies below a constant.
#[derive(Clone, Copy, Default)]
struct Extent {
    height: u32,
    nodes: u32,
}

impl Reader<'_> {
    /// The limit on depth also ends a cycle.
    fn get(&mut self, id: u64, depth: u32) -> Result<(Constant, Extent)> {
        let Some(index) = id.checked_sub(self.first) else {
            return Ok((lookup(self.earlier, id, "constant")?.clone(), Extent::default()));
        };
        if let Some(done) = lookup(&self.done, index, "constant")? {
            return Ok(done.clone());
        }
        let too_deep = || error("a constant is nested too deeply");
        if depth > Type::MAX_DEPTH {
            return Err(too_deep());
        }
        let (ty, record) = self.records[index as usize];
        let mut extent = Extent::default();
        let constant = build(ty, record, self.types, |id| {
            let (operand, below) = self.get(id, depth + 1)?;
            extent.height = extent.height.max(below.height + 1);
            extent.nodes += below.nodes + 1;
            if extent.nodes > MAX_NODES {
                return Err(error(format!("a constant has more than {MAX_NODES} members")));
            }
            if extent.height > Type::MAX_DEPTH { Err(too_deep()) } else { Ok(operand) }
        })?;
        Ok(self.done[index as usize].insert((constant, extent)).clone())
    }
}

fn build(
    ty: Type,
    mut record: Record<'_>,
    types: &Types,
    mut operand: impl FnMut(u64) -> Result<Constant>,
) -> Result<Constant> {
    let element = ty.member(0).filter(|element| element.is_int() || element.is_float());
    let numbers = |element, bits: &[u64]| {
        bits.iter().map(|&bits| Constant::from_bits(element, bits.into())).collect()
    };
    match (record.code, element) {
        (code::NULL, _) => Ok(Constant::zero(ty)),
        (code::UNDEF, _) => Ok(Constant::undef(ty)),
        (code::INTEGER, _) if ty.is_int() => Ok(Constant::int(ty, unrotate(record.next()?).into())),
        (code::FLOAT, _) if ty.is_float() => Ok(Constant::from_bits(ty, record.next()?.into())),
        (code::AGGREGATE, _) => {
            aggregate(ty, record.rest.iter().map(|&id| operand(id)).collect::<Result<_>>()?)
        }
        (code::STRING | code::DATA, Some(element)) => aggregate(ty, numbers(element, record.rest)),
        (code::C_STRING, Some(element)) => {
            aggregate(ty, numbers(element, &[record.rest, &[0]].concat()))
        }
        // LLVM 3.7 folds all arithmetic on numbers, but none on an undefined float.
        (code::BINARY, _) if ty.scalar().is_float() => Ok(Constant::undef(ty)),
        (code::CAST, _) => {
            let [op, _source_type, source] = record.take()?;
            let op = *lookup(CastOp::ALL, op, "cast")?;
            Ok(Constant::expr(ty, ConstExpr::Cast(op, operand(source)?)))
        }
        (code::GEP | code::INBOUNDS_GEP, _) => {
            let spelled =
                (record.rest.len() % 2 == 1).then(|| types.next(&mut record)).transpose()?;
            let [_base_type, base] = record.take()?;
            let base = operand(base)?;
            let source = spelled.map_or_else(|| pointee(base.ty), Ok)?;
            let indices = record.rest.iter().skip(1).step_by(2).map(|&id| operand(id));
            let indices: Box<[_]> = indices.collect::<Result<_>>()?;
            dxil_ir::verify_gep(source, base.ty, indices.iter().map(|it| (it.ty, it.as_int())))
                .map_err(error)?;
            let flags = if record.code == code::GEP { Flags::empty() } else { Flags::INBOUNDS };
            Ok(Constant::expr(ty, ConstExpr::Gep { source, flags, base, indices }))
        }
        (code, _) => Err(error(format!("DXIL has no constant of type `{ty}` with code {code}"))),
    }
}

fn aggregate(ty: Type, members: Vec<Constant>) -> Result<Constant> {
    let fits = ty.member_count() == Some(members.len() as u64)
        && (0..).zip(&members).all(|(index, member)| ty.member(index) == Some(member.ty));
    if !fits {
        return Err(error(format!("a constant does not match its type, `{ty}`")));
    }
    Ok(Constant::aggregate(ty, members))
}
