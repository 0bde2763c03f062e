//! Tokens as the parser sees them: spellings with no position.

use crate::Name;
use crate::ast::Orientation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub kind: TokenKind,
    /// As written, with quotes and suffixes.
    pub text: Name,
    /// The `#pragma pack_matrix` in force here.
    pub pack_matrix: Option<Orientation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Char,
    String,
    Punct,
    /// A stray character, or a quote that isn't closed.
    Unknown,
    End,
}

/// A run of tokens, counted from the first token of its item, so that it survives edits elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    /// Exclusive.
    pub end: u32,
}

impl Span {
    pub(crate) fn shifted(self, by: u32) -> Span {
        Span { start: self.start + by, end: self.end + by }
    }
}
