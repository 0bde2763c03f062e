//! The type table.

use dxil_ir::{FunctionType, Name, StructType, Type, TypeKind};

use super::stream::{Block, Record};
use super::{Result, error, lookup};
use crate::codes::{block, ty as code};

pub(super) struct Types(Vec<Type>);

impl Types {
    /// A type that refers forward, which only a struct that points to itself needs, is refused.
    pub(super) fn read(module: &Block) -> Result<Self> {
        let mut types = Self(Vec::new());
        let mut name = None;
        for record in module.records_in(block::TYPES) {
            match record.code {
                code::COUNT => {}
                code::NAME => name = Some(record.text()),
                _ => {
                    let ty = types.define(record, &mut name)?;
                    if ty.depth() > Type::MAX_DEPTH {
                        return Err(error("a type is nested too deeply"));
                    } else if ty.is_too_long_to_print() {
                        return Err(error("a type is too long when it is written out"));
                    }
                    types.0.push(ty);
                }
            }
        }
        Ok(types)
    }

    pub(super) fn get(&self, id: u64) -> Result<Type> {
        lookup(&self.0, id, "type").copied()
    }

    /// The type that the record's next operand names.
    pub(super) fn next(&self, record: &mut Record<'_>) -> Result<Type> {
        self.get(record.next()?)
    }

    fn rest(&self, record: Record<'_>) -> Result<Vec<Type>> {
        record.rest.iter().map(|&id| self.get(id)).collect()
    }

    fn define(&self, mut record: Record<'_>, name: &mut Option<Name>) -> Result<Type> {
        let mut take_name =
            || name.take().unwrap_or_else(|| format!("type.{}", self.0.len()).into());
        Ok(match record.code {
            code::VOID => Type::VOID,
            code::HALF => Type::F16,
            code::FLOAT => Type::F32,
            code::DOUBLE => Type::F64,
            code::LABEL => Type::LABEL,
            code::METADATA => Type::METADATA,
            code::OPAQUE => Type::new(TypeKind::Opaque(&take_name())),
            code::INTEGER => match record.next()? {
                bits @ 1..=64 => Type::int(bits as u32),
                bits => return Err(error(format!("DXIL has no `i{bits}`"))),
            },
            code::POINTER => {
                Type::typed_ptr(self.next(&mut record)?, record.optional().unwrap_or(0) as u32)
            }
            code::ARRAY => {
                let length = record.next()?;
                Type::array(self.next(&mut record)?, length)
            }
            code::VECTOR => match (record.next()?, self.next(&mut record)?) {
                (lanes @ 1..=0xFFFF, element) if element.is_int() || element.is_float() => {
                    Type::vector(element, lanes as u32)
                }
                _ => return Err(error("a vector type is malformed")),
            },
            code::LITERAL_STRUCT | code::NAMED_STRUCT => {
                let packed = record.next()? != 0;
                let name = (record.code == code::NAMED_STRUCT).then(take_name);
                let (name, fields) = (name.as_deref(), &self.rest(record)?);
                Type::new(TypeKind::Struct(StructType { name, fields, packed }))
            }
            code::FUNCTION => {
                let (variadic, ret) = (record.next()? != 0, self.next(&mut record)?);
                Type::new(TypeKind::Function(FunctionType {
                    ret,
                    params: &self.rest(record)?,
                    variadic,
                }))
            }
            code => return Err(error(format!("DXIL has no type with code {code}"))),
        })
    }
}

/// What a pointer points to.
pub(super) fn pointee(pointer: Type) -> Result<Type> {
    pointer.pointee().ok_or_else(|| error(format!("`{pointer}` stands where a pointer must")))
}
