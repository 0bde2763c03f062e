//! Tokens.

use std::borrow::Cow;

use super::scan::{block_comment_end, line_end, run_length, string_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or a number.
    Word,
    /// A word or string with a colon after it.
    Label,
    String,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, or a bare `!` before a brace.
    Meta,
    /// `!"text"`
    MetaString,
    /// `#0` or `#dbg_value`
    Hash,
    /// `$name` or `^0`
    Linker,
    Punct(u8),
    /// A stray character, or a string or comment without an end.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// As written, with sigil, quotes and colon.
    pub(super) text: &'a str,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

/// What a byte means where a token may start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    /// `$`, which continues a word but starts a name.
    Dollar,
    Space,
    Percent,
    Punct,
    Rare,
}

static CLASSES: [Class; 256] = {
    let mut table = [Class::Rare; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'+' | b'.' | b'_' | b'\\' => {
                Class::Word
            }
            b'$' => Class::Dollar,
            b' ' | b'\n' | b'\t' | b'\r' => Class::Space,
            b'%' => Class::Percent,
            b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' => {
                Class::Punct
            }
            _ => Class::Rare,
        };
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, position: usize) -> Lexer<'a> {
        Lexer { text, position }
    }

    /// The end of the last token.
    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn tokens(mut self) -> impl Iterator<Item = Token<'a>> {
        std::iter::repeat_with(move || self.next()).take_while(|token| token.kind != Kind::End)
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        match self.next_usual() {
            Some(token) => token,
            None => self.next_rare(),
        }
    }

    /// Passes spaces, and then takes a word, a plain local name or punctuation. It calls nothing.
    #[inline(always)]
    fn next_usual(&mut self) -> Option<Token<'a>> {
        let (bytes, mut start) = (self.text.as_bytes(), self.position);
        let (kind, end) = loop {
            let &byte = bytes.get(start)?;
            match CLASSES[usize::from(byte)] {
                Class::Space => start += 1,
                Class::Word => break self.label(Kind::Word, self.word_end(start + 1)),
                Class::Punct => break (Kind::Punct(byte), start + 1),
                Class::Percent => {
                    break (
                        Kind::Local,
                        Some(self.word_end(start + 1)).filter(|&it| it > start + 1)?,
                    );
                }
                _ => return None,
            }
        };
        let text = self.text.get(start..end)?;
        self.position = end;
        Some(Token { kind, text })
    }

    #[inline(never)]
    fn next_rare(&mut self) -> Token<'a> {
        let (bytes, mut start) = (self.text.as_bytes(), self.position);
        let (kind, end) = loop {
            let Some(&byte) = bytes.get(start) else { break (Kind::End, start) };
            match byte {
                b';' => start = line_end(bytes, start),
                b'%' => break self.name(Kind::Local, start),
                b'@' => break self.name(Kind::Global, start),
                b'!' if bytes.get(start + 1) == Some(&b'"') => {
                    break self.name(Kind::MetaString, start);
                }
                b'!' => break (Kind::Meta, self.word_end(start + 1)),
                b'#' => break self.name(Kind::Hash, start),
                b'$' | b'^' => break self.name(Kind::Linker, start),
                b'"' => match string_end(bytes, start) {
                    Ok(end) => break self.label(Kind::String, end),
                    Err(end) => break (Kind::Invalid, end),
                },
                _ => match (CLASSES[usize::from(byte)], block_comment_end(bytes, start)) {
                    (Class::Space, _) => start += 1,
                    (Class::Word, _) => break self.label(Kind::Word, self.word_end(start)),
                    (Class::Punct, _) => break (Kind::Punct(byte), start + 1),
                    (_, Some(end)) => start = end,
                    (_, None) => break (Kind::Invalid, self.text.ceil_char_boundary(start + 1)),
                },
            }
        };
        self.position = end;
        Token { kind, text: &self.text[start..end] }
    }

    #[inline]
    fn word_end(&self, mut end: usize) -> usize {
        let continues =
            |&byte: &u8| matches!(CLASSES[usize::from(byte)], Class::Word | Class::Dollar);
        while self.text.as_bytes().get(end).is_some_and(continues) {
            end += 1;
        }
        end
    }

    #[inline]
    fn label(&self, kind: Kind, end: usize) -> (Kind, usize) {
        match self.text.as_bytes().get(end) {
            Some(b':') => (Kind::Label, end + 1),
            _ => (kind, end),
        }
    }

    #[inline]
    fn name(&self, kind: Kind, sigil: usize) -> (Kind, usize) {
        let bytes = self.text.as_bytes();
        match self.word_end(sigil + 1) {
            end if end > sigil + 1 => (kind, end),
            end if bytes.get(end) != Some(&b'"') => (Kind::Invalid, end),
            end => {
                string_end(bytes, end).map_or_else(|end| (Kind::Invalid, end), |end| (kind, end))
            }
        }
    }
}

impl<'a> Token<'a> {
    #[inline]
    pub(super) fn is_word(self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word
    }

    #[inline]
    pub(super) fn is(self, punctuation: u8) -> bool {
        self.kind == Kind::Punct(punctuation)
    }

    /// The text without sigil or colon. Quotes stay.
    #[inline]
    pub(super) fn spelling(self) -> &'a str {
        match self.kind {
            Kind::Label => &self.text[..self.text.len() - 1],
            Kind::Local | Kind::Global | Kind::Meta | Kind::MetaString | Kind::Hash => {
                &self.text[1..]
            }
            _ => self.text,
        }
    }

    /// The text without sigil, colon or quotes. Escapes stay.
    #[inline]
    pub(super) fn unquoted(self) -> &'a str {
        let spelling = self.spelling();
        spelling.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(spelling)
    }

    /// What a name or string stands for.
    pub(super) fn bytes(self) -> Cow<'a, [u8]> {
        let mut rest = self.unquoted().as_bytes();
        if run_length(rest, |byte| byte == b'\\') == rest.len() {
            return rest.into();
        }
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        let mut bytes = Vec::with_capacity(rest.len());
        loop {
            let (byte, length) = match *rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    (high << 4 | low, 3)
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub(super) fn name(self) -> Cow<'a, str> {
        match self.bytes() {
            Cow::Borrowed(_) => self.unquoted().into(),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }

    /// Whether the spelling starts with a digit, as in `%4`, `!4` and `#4`.
    #[inline]
    pub(super) fn is_numbered(self) -> bool {
        self.spelling().as_bytes().first().is_some_and(u8::is_ascii_digit)
    }

    /// +1 for an opening bracket, -1 for a closing one.
    pub(super) fn nesting(self) -> isize {
        match self.kind {
            Kind::Punct(b'(' | b'[' | b'{' | b'<') => 1,
            Kind::Punct(b')' | b']' | b'}' | b'>') => -1,
            _ => 0,
        }
    }

    /// Where this lies in `text`, which it was lexed from.
    pub(super) fn range_in(self, text: &str) -> std::ops::Range<usize> {
        let start = self.text.as_ptr().addr() - text.as_ptr().addr();
        start..start + self.text.len()
    }

    pub(super) fn starts_line_in(self, text: &str) -> bool {
        text[..self.range_in(text).start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    }
}
