//! A file's text, lexed once for all who include it.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_64;

use crate::fingerprint::Outline;
use crate::lexer::{self, Lexeme};
use crate::name::sym;
use crate::{Name, TokenKind};

/// The text of a file, with its tokens. It doesn't know its path, and compares by text.
pub struct SourceFile {
    text: String,
    pub(crate) lexemes: Vec<Lexeme>,
    pub(crate) directives: Vec<Directive>,
    blocks: Vec<Block>,
    line_starts: OnceLock<Vec<u32>>,
    outline: OnceLock<Outline>,
    text_hash: OnceLock<u64>,
}

/// A line that starts with `#`.
pub(crate) struct Directive {
    /// Indices of lexemes, the `#` first.
    pub lexemes: Range<u32>,
    /// For a line that opens an arm of an `#if`, the directive that closes that arm.
    pub arm_end: Option<u32>,
}

/// Some whole lines. The text near a block's ends decides where they are, so an edit to a long file
/// leaves the other blocks as they were.
struct Block {
    lexemes: Range<u32>,
    digest: OnceLock<u128>,
}

impl SourceFile {
    pub fn new(text: impl Into<String>) -> SourceFile {
        let text = text.into();
        let lexemes = lexer::lex(&text);
        SourceFile::with_lexemes(text, lexemes)
    }

    /// The same as [`SourceFile::new`], but it lexes only the lines that differ from this file's.
    pub fn edited(&self, text: impl Into<String>) -> SourceFile {
        let text = text.into();
        let lexemes = lexer::relex(&self.text, &self.lexemes, &text);
        SourceFile::with_lexemes(text, lexemes)
    }

    fn with_lexemes(text: String, lexemes: Vec<Lexeme>) -> SourceFile {
        let (directives, blocks) = survey(&text, &lexemes);
        SourceFile {
            text,
            lexemes,
            directives,
            blocks,
            line_starts: OnceLock::new(),
            outline: OnceLock::new(),
            text_hash: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Equal texts have equal ones, in this process.
    pub(crate) fn text_hash(&self) -> u64 {
        *self.text_hash.get_or_init(|| FxBuildHasher.hash_one(&self.text))
    }

    /// The lexemes of the block that holds this one, and their digest. The `End` is in none.
    pub(crate) fn block_of(&self, lexeme: u32) -> Option<(Range<u32>, u128)> {
        let block = self.blocks.get(self.blocks.partition_point(|it| it.lexemes.end <= lexeme))?;
        let Range { start, end } = block.lexemes;
        let digest = || lexer::digest(&self.lexemes[start as usize..end as usize]);
        Some((start..end, *block.digest.get_or_init(digest)))
    }

    /// Whatever a `#define` names, in any arm.
    pub(crate) fn defined_macros(&self) -> impl Iterator<Item = Name> {
        self.directives.iter().filter_map(|directive| match self.line(directive) {
            [_, Lexeme { text: sym::DEFINE, .. }, name, ..] => Some(name.text),
            _ => None,
        })
    }

    pub(crate) fn line(&self, directive: &Directive) -> &[Lexeme] {
        &self.lexemes[directive.lexemes.start as usize..directive.lexemes.end as usize]
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(self))
    }

    /// The line of a lexeme, counted from 1, and the range of that line without its break.
    pub(crate) fn line_of(&self, lexeme: u32) -> (u32, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| line_starts(self.text.as_bytes()));
        let offset = self.lexemes[lexeme as usize].offset;
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        (line as u32, start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }
}

fn survey(text: &str, lexemes: &[Lexeme]) -> (Vec<Directive>, Vec<Block>) {
    let (mut hashes, mut cuts) = (Vec::new(), vec![0]);
    for (index, lexeme) in lexemes.iter().enumerate().filter(|(_, it)| it.starts_line) {
        if lexeme.text == sym::HASH {
            hashes.push(index);
        }
        if index > 0 && lexemes[index - 1].text == sym::R_BRACE && is_cut(text, lexeme) {
            cuts.push(index as u32);
        }
    }
    cuts.push(lexemes.len() as u32 - 1);
    let block = |ends: &[u32]| Block { lexemes: ends[0]..ends[1], digest: OnceLock::new() };
    (find_directives(lexemes, hashes), cuts.windows(2).map(block).collect())
}

/// True of one line in 32.
fn is_cut(text: &str, first: &Lexeme) -> bool {
    let rest = &text.as_bytes()[first.offset as usize..];
    xxh3_64(&rest[..rest.len().min(96)]).is_multiple_of(32)
}

fn find_directives(lexemes: &[Lexeme], hashes: Vec<usize>) -> Vec<Directive> {
    let mut directives = Vec::<Directive>::new();
    let mut open_arms = Vec::<usize>::new();
    for start in hashes {
        let len = lexemes[start + 1..].iter().take_while(|lexeme| !lexeme.starts_line).count();
        let keyword = lexemes[start + 1..][..len].first().filter(|it| it.kind == TokenKind::Word);
        let keyword = keyword.map_or(sym::EMPTY, |keyword| keyword.text);
        let is_opening = match keyword {
            sym::IF | sym::IFDEF | sym::IFNDEF => true,
            sym::ELIF | sym::ELSE | sym::ENDIF => open_arms.pop().is_some_and(|arm| {
                directives[arm].arm_end = Some(directives.len() as u32);
                keyword != sym::ENDIF
            }),
            _ => false,
        };
        open_arms.extend(is_opening.then_some(directives.len()));
        let lexemes = start as u32..(start + 1 + len) as u32;
        directives.push(Directive { lexemes, arm_end: None });
    }
    directives
}

fn line_starts(text: &[u8]) -> Vec<u32> {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text);
    let starts = breaks.filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| at as u32 + 1);
    [0].into_iter().chain(starts).collect()
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &SourceFile) -> bool {
        self.text == other.text
    }
}

impl Eq for SourceFile {}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SourceFile({} bytes)", self.text.len())
    }
}
