//! Little-endian input that never reads out of bounds.

use super::{Error, Result};
use crate::PartName;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    part: Option<PartName>,
    data: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(part: Option<PartName>, data: &'a [u8]) -> Self {
        Self { part, data, position: 0 }
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        Error { part: self.part, cause: cause.into() }
    }

    /// Moves to `offset` from the start of the data.
    pub(crate) fn seek(&mut self, offset: u32) -> Result<&mut Self> {
        self.position = 0;
        self.bytes(offset)?;
        Ok(self)
    }

    /// Another cursor, at `offset` from the start of the data.
    pub(crate) fn at(mut self, offset: u32) -> Result<Self> {
        self.seek(offset).copied()
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.position == self.data.len()
    }

    pub(crate) fn bytes(&mut self, count: u32) -> Result<&'a [u8]> {
        let (position, size) = (self.position, self.data.len());
        let bytes = self.data[position..].get(..count as usize).ok_or_else(|| {
            self.error(format!("{count} bytes at offset {position} run past the end, at {size}"))
        })?;
        self.position += bytes.len();
        Ok(bytes)
    }

    /// A cursor over the next `count` bytes alone.
    pub(crate) fn section(&mut self, count: u32) -> Result<Self> {
        Ok(Self::new(self.part, self.bytes(count)?))
    }

    /// A section that starts with its own size.
    pub(crate) fn sized_section(&mut self) -> Result<Self> {
        let size = self.u32()?;
        self.section(size)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.bytes(N as u32)?.try_into().expect("`bytes` gives as many as were asked for"))
    }

    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.u32()?;
        }
        Ok(words)
    }

    /// Reads `count` items. Each consumes bytes, so a false count runs out of data, not of memory.
    pub(crate) fn repeat<T>(
        &mut self,
        count: u32,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }

    /// Reads a stride and `count` records of that size, which later versions may lengthen.
    pub(crate) fn records<T>(
        &mut self,
        count: u32,
        mut read: impl FnMut(Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let stride = if count == 0 { 0 } else { self.u32()? };
        self.repeat(count, |table| read(table.section(stride)?))
    }

    pub(crate) fn c_string_at(self, offset: u32) -> Result<String> {
        self.at(offset)?.c_string()
    }

    pub(crate) fn c_string(&mut self) -> Result<String> {
        let offset = self.position;
        let text = std::ffi::CStr::from_bytes_until_nul(&self.data[offset..])
            .map_err(|_| self.error(format!("the string at offset {offset} has no end")))?;
        self.position += text.count_bytes() + 1;
        Ok(text.to_string_lossy().into_owned())
    }

    /// The value of an enumeration.
    pub(crate) fn known<T>(
        &self,
        what: &str,
        number: u32,
        find: fn(u32) -> Option<T>,
    ) -> Result<T> {
        find(number).ok_or_else(|| self.error(format!("{number} is no known {what}")))
    }
}
