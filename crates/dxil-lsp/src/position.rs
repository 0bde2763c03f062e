//! From the protocol's lines and characters to offsets in a text, and back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub start: Position,
    pub end: Position,
}

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[default]
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Utf32,
}

/// A line ends at `\n`, `\r\n` or `\r`, for the protocol as for the compiler.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl Encoding {
    pub fn width(self, text: &str) -> u32 {
        (match self {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16 => text.encode_utf16().count(),
            Encoding::Utf32 => text.chars().count(),
        }) as u32
    }

    pub fn lines(self, text: &str) -> Lines<'_> {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Lines {
            text,
            starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(),
            encoding: self,
        }
    }
}

impl Lines<'_> {
    /// Its bytes without the break. Past the last line, the end of the text.
    pub fn line(&self, line: u32) -> Range<usize> {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        let (start, end) = (start(line as usize), start(line as usize + 1));
        start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len()
    }

    /// A position past its line's end is at that end, and one within a character is before it.
    pub fn offset(&self, position: Position) -> usize {
        let (line, mut width) = (self.line(position.line), 0);
        let mut characters = self.text[line.clone()].char_indices();
        let is_past = |&(_, it): &(usize, char)| {
            width += self.encoding.width(it.encode_utf8(&mut [0; 4]));
            width > position.character
        };
        characters.find(is_past).map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position {
            line: line as u32,
            character: self.encoding.width(&self.text[self.starts[line]..offset]),
        }
    }

    pub fn extent(&self, range: Range<usize>) -> Extent {
        Extent { start: self.position(range.start), end: self.position(range.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_in_each_encoding_and_after_each_line_ending() {
        let text = "a\r\nb\rc\né😀x";
        for (encoding, character) in
            [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)]
        {
            let (lines, x) = (encoding.lines(text), Position { line: 3, character });
            assert_eq!((lines.position(text.len() - 1), lines.offset(x)), (x, text.len() - 1));
        }
    }

    #[test]
    fn clamps_what_is_out_of_range() {
        let lines = Encoding::Utf16.lines("😀\r\nb");
        let offset = |line, character| lines.offset(Position { line, character });
        assert_eq!([offset(0, 1), offset(0, 9), offset(7, 0)], [0, 4, 7]);
    }
}
