//! Reads the `ISG1`, `OSG1` and `PSG1` parts.

use super::{Cursor, Result};

/// One row of a signature. The enumerations are Direct3D's, not the metadata's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureRow {
    pub name: String,
    pub index: u32,
    pub stream: u32,
    pub system_value: u32,
    pub component_type: u32,
    pub register: Option<u32>,
    pub mask: u8,
    /// The columns that an input always reads, or that an output never writes.
    pub access_mask: u8,
    pub minimum_precision: u32,
}

impl SignatureRow {
    /// The component type as HLSL spells it.
    pub fn format(&self) -> &'static str {
        const TYPES: [&str; 10] = [
            "unknown", "uint", "int", "float", "uint16_t", "int16_t", "half", "uint64_t",
            "int64_t", "double",
        ];
        match self.minimum_precision {
            1 => "min16float",
            4 => "min16int",
            5 => "min16uint",
            _ => TYPES.get(self.component_type as usize).unwrap_or(&TYPES[0]),
        }
    }
}

pub(super) fn read(mut part: Cursor<'_>) -> Result<Vec<SignatureRow>> {
    let [count, offset] = part.words()?;
    part.at(offset)?.repeat(count, |row| {
        let [stream, name, index, system_value, component_type, register] = row.words()?;
        let [mask, access_mask, _, _] = row.array()?;
        Ok(SignatureRow {
            name: part.c_string_at(name)?,
            index,
            stream,
            system_value,
            component_type,
            register: (register != u32::MAX).then_some(register),
            mask,
            access_mask,
            minimum_precision: row.u32()?,
        })
    })
}
