//! Cuts text into lexemes, with no knowledge of macros, so that the result serves every includer.

use std::borrow::Cow;

use crate::name::sym;
use crate::{Name, TokenKind};

/// A token and its place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme {
    pub text: Name,
    pub kind: TokenKind,
    pub starts_line: bool,
    pub follows_space: bool,
    pub offset: u32,
}

/// Of all but their offsets.
pub(crate) fn digest(lexemes: &[Lexeme]) -> u128 {
    let spacing = |it: &Lexeme| u8::from(it.starts_line) << 1 | u8::from(it.follows_space);
    crate::memo::digest(lexemes.iter().map(|it| (it.text, spacing(it))))
}

/// The lexemes of `text`. The last is an `End`, spelled `/*` if a comment is left open there.
pub(crate) fn lex(text: &str) -> Vec<Lexeme> {
    let (joined, splices) = join_lines(text);
    let mut lexemes = Vec::with_capacity(joined.len() / 4 + 1);
    let mut lexer = Lexer { text: &joined, at: 0, recent: [("", sym::EMPTY); RECENT] };
    let mut starts_line = true;
    loop {
        let lexeme = lexer.lexeme(std::mem::take(&mut starts_line));
        lexemes.push(lexeme);
        if lexeme.kind == TokenKind::End {
            break;
        }
    }
    restore_offsets(&mut lexemes, &splices);
    lexemes.shrink_to_fit();
    lexemes
}

/// The lexemes of `text`, given those of an earlier version.
pub(crate) fn relex(old_text: &str, old: &[Lexeme], text: &str) -> Vec<Lexeme> {
    let (before, after) = (old_text.as_bytes(), text.as_bytes());
    let prefix = common_len(before.chunks(STRIDE), after.chunks(STRIDE));
    let suffix = common_len(before[prefix..].rchunks(STRIDE), after[prefix..].rchunks(STRIDE));
    let moved =
        |offset: u32| offset.wrapping_add(after.len() as u32).wrapping_sub(before.len() as u32);
    let first_from = |offset: usize| old.partition_point(|it| (it.offset as usize) < offset);
    // Nothing before the first token of a line bears on what follows it.
    let opens_line = |&at: &usize| old[at].starts_line && old[at].kind != TokenKind::End;
    let first = (0..first_from(prefix).saturating_sub(1)).rfind(opens_line);
    let last = (first_from(before.len() - suffix)..old.len()).find(opens_line);
    let start = first.map_or(0, |at| old[at].offset);
    let end = last.map_or(text.len(), |at| moved(old[at + 1].offset) as usize);

    let mut middle = lex(&text[start as usize..end]);
    middle.iter_mut().for_each(|lexeme| lexeme.offset += start);
    first.inspect(|&at| middle[0].follows_space = old[at].follows_space);
    let mut rest = &[][..];
    if let Some(last) = last {
        middle.pop();
        if !middle.last().is_some_and(|it| it.starts_line && it.offset == moved(old[last].offset)) {
            return lex(text);
        }
        rest = &old[last + 1..];
    }
    let kept = &old[..first.unwrap_or(0)];
    let mut lexemes = Vec::with_capacity(kept.len() + middle.len() + rest.len());
    lexemes.extend_from_slice(kept);
    lexemes.extend(middle);
    lexemes.extend(rest.iter().map(|&it| Lexeme { offset: moved(it.offset), ..it }));
    lexemes
}

/// How many bytes of two versions are compared at a time.
const STRIDE: usize = if cfg!(test) { 1 } else { 128 };

fn common_len<'a>(a: impl Iterator<Item = &'a [u8]>, b: impl Iterator<Item = &'a [u8]>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum()
}

/// The kind of `text`, if it is exactly one token.
pub(crate) fn single_token(text: &str) -> Option<TokenKind> {
    let (kind, len) = measure(text)?;
    (len == text.len() && kind != TokenKind::Unknown).then_some(kind)
}

/// Where a backslash and a line break were taken out of the text, and their length.
struct Splice {
    at: u32,
    len: u32,
}

fn join_lines(text: &str) -> (Cow<'_, str>, Vec<Splice>) {
    let (mut joined, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    for backslash in memchr::memchr_iter(b'\\', text.as_bytes()) {
        let rest = text[backslash + 1..].trim_start_matches([' ', '\t']);
        let Some(rest) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']))
        else {
            continue;
        };
        joined.push_str(&text[copied..backslash]);
        copied = text.len() - rest.len();
        splices.push(Splice { at: joined.len() as u32, len: (copied - backslash) as u32 });
    }
    if splices.is_empty() {
        return (Cow::Borrowed(text), splices);
    }
    joined.push_str(&text[copied..]);
    (Cow::Owned(joined), splices)
}

fn restore_offsets(lexemes: &mut [Lexeme], splices: &[Splice]) {
    if splices.is_empty() {
        return;
    }
    let mut splices = splices.iter().peekable();
    let mut removed = 0;
    for lexeme in lexemes {
        while let Some(splice) = splices.next_if(|splice| splice.at <= lexeme.offset) {
            removed += splice.len;
        }
        lexeme.offset += removed;
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// By hash, the spellings last seen, which need no lock of the shared interner.
    recent: [(&'a str, Name); RECENT],
}

const RECENT: usize = 256;

/// For each byte, whether it is ASCII that may stand in a word.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    fn lexeme(&mut self, mut starts_line: bool) -> Lexeme {
        let previous_end = self.at;
        let is_comment_open = self.skip_blanks(&mut starts_line);
        let (offset, follows_space) = (self.at as u32, self.at > previous_end);
        let rest = &self.text[self.at..];
        let Some((kind, len)) = measure(rest).filter(|_| !is_comment_open) else {
            let text = if is_comment_open { Name::new("/*") } else { sym::EMPTY };
            return Lexeme { text, kind: TokenKind::End, starts_line: true, follows_space, offset };
        };
        self.at += len;
        let known = if len == 1 { Name::of_byte(rest.as_bytes()[0]) } else { None };
        let text = known.unwrap_or_else(|| self.name(&rest[..len]));
        Lexeme { text, kind, starts_line, follows_space, offset }
    }

    fn name(&mut self, spelling: &'a str) -> Name {
        let (bytes, len) = (spelling.as_bytes(), spelling.len());
        let sample = u32::from_le_bytes([bytes[0], bytes[len / 2], bytes[len - 1], len as u8]);
        let recent = &mut self.recent[(sample.wrapping_mul(0x9e37_79b1) >> 24) as usize];
        if recent.0 != spelling {
            *recent = (spelling, Name::new(spelling));
        }
        recent.1
    }

    /// Passes white space and comments. Returns true at a comment that never ends.
    fn skip_blanks(&mut self, starts_line: &mut bool) -> bool {
        loop {
            self.at += match &self.text.as_bytes()[self.at..] {
                [b'0'..=b'z' | b'!'..=b'.', ..] => return false,
                [b'\n' | b'\r', ..] => {
                    *starts_line = true;
                    1
                }
                [b' ' | b'\t' | 0 | 0x0b | 0x0c | 0x1a, ..] => 1,
                // A no-break space, and a byte order mark, which joining files leaves anywhere.
                [0xc2, 0xa0, ..] => 2,
                [0xef, 0xbb, 0xbf, ..] => 3,
                rest @ [b'/', b'/', ..] => {
                    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
                }
                [b'/', b'*', rest @ ..] => {
                    let closes = |&slash: &usize| slash > 0 && rest[slash - 1] == b'*';
                    match memchr::memchr_iter(b'/', rest).find(closes) {
                        Some(slash) => slash + 3,
                        None => return true,
                    }
                }
                _ => return false,
            };
        }
    }
}

/// The kind and length of the token that `text` starts with.
#[inline(always)]
fn measure(text: &str) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => (Word, word_len(text)),
        [b'(' | b')' | b',' | b';', ..] => (Punct, 1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Number, number_len(bytes)),
        [b'"', ..] => quoted_len(bytes).map_or((Unknown, 1), |len| (String, len)),
        [b'\'', ..] => quoted_len(bytes).map_or((Unknown, 1), |len| (Char, len)),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => (Punct, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..]
        | [b'<' | b'>' | b'=' | b'!', b'=', ..]
        | [b'-', b'>', ..] => (Punct, 2),
        [a @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'#'), b, ..] if a == b => {
            (Punct, 2)
        }
        [b'\\' | b'@' | b'`', ..] => (Unknown, 1),
        [first, ..] if first.is_ascii_punctuation() => (Punct, 1),
        _ => match word_len(text) {
            0 => (Unknown, text.chars().next()?.len_utf8()),
            len => (Word, len),
        },
    })
}

#[inline]
fn word_len(text: &str) -> usize {
    let len = text.bytes().position(|byte| !IS_IN_WORD[usize::from(byte)]).unwrap_or(text.len());
    if text.as_bytes().get(len).is_none_or(u8::is_ascii) {
        return len;
    }
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())
}

fn number_len(bytes: &[u8]) -> usize {
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let mut len = 0;
    loop {
        len += match &bytes[len..] {
            // The swizzle of `1.xx`.
            [b'.', b'x' | b'r', ..] => return len,
            [b'.', b'#', b'I', b'N', b'F', ..] => 5,
            [b'e' | b'E', b'+' | b'-', ..] if !is_hex => 2,
            [b'p' | b'P', b'+' | b'-', ..] if is_hex => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.') => 1,
            _ => return len,
        };
    }
}

fn quoted_len(bytes: &[u8]) -> Option<usize> {
    let mut len = 1;
    loop {
        match *bytes.get(len)? {
            b'\n' | b'\r' => return None,
            b'\\' if !matches!(bytes.get(len + 1), Some(b'\n' | b'\r')) => len += 2,
            byte if byte == bytes[0] => return Some(len + 1),
            _ => len += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lexing_an_edit_equals_lexing_it_all() {
        const PARTS: [&str; 17] = [
            "a", "é", "1.", "e+", "#", "/", "*", "/*", "*/", "//", "\"", "\\", " ", "\r", "\n",
            "\n", "\n",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut parts = vec!["\n"; 40];
        for _ in 0..20_000 {
            let before = parts.concat();
            let at = rng.usize(..parts.len());
            parts[at] = if rng.u8(..8) == 0 { "" } else { rng.choice(PARTS).unwrap() };
            let after = parts.concat();
            assert_eq!(relex(&before, &lex(&before), &after), lex(&after), "{before:?} {after:?}");
        }
    }
}
