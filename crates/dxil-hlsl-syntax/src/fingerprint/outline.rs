//! A file cut into the stretches that a unit may use or leave unused, each with a hash.

use std::ops::Range;

use super::{Mark, Use};
use crate::lexer::Lexeme;
use crate::name::sym;
use crate::{Name, SourceFile, TokenKind};

pub(super) type Digest = [u8; 16];

pub(crate) struct Outline {
    /// They cover all lexemes. Each line of an `#if` is one, and so is the inside of each function
    /// body, as far as no such line divides it.
    pub(super) segments: Vec<Segment>,
    /// Of all the segments: it ignores comments and spacing.
    pub(super) tokens: Digest,
    /// Whatever a `#define` names, in any arm.
    pub macros: Vec<Name>,
}

pub(super) struct Segment {
    pub lexemes: Range<u32>,
    /// The keyword of a line that belongs to an `#if`.
    pub condition: Option<Name>,
    /// For the first segment of an arm, the line that closes the arm.
    pub arm_end: Option<usize>,
    pub has_directive: bool,
    pub digest: Digest,
}

pub(super) fn digest(bytes: &[u8]) -> Digest {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("a hash has 32 bytes")
}

/// Appends a lexeme's spelling, with an end that UTF-8 can't contain.
pub(super) fn spell(bytes: &mut Vec<u8>, lexeme: &Lexeme) {
    bytes.extend_from_slice(lexeme.text.as_str().as_bytes());
    bytes.push(0xff);
}

impl Outline {
    pub fn new(file: &SourceFile) -> Outline {
        let mut cutter = Cutter::default();
        let (mut at, mut last_segments) = (0, Vec::with_capacity(file.directives.len()));
        for directive in &file.directives {
            cutter.code(file, at..directive.lexemes.start);
            cutter.directive(file.line(directive), directive.lexemes.clone());
            last_segments.push(cutter.segments.len().saturating_sub(1));
            at = directive.lexemes.end;
        }
        cutter.code(file, at..file.lexemes.len() as u32);
        cutter.cut(file.lexemes.len() as u32, None);
        let mut segments = cutter.segments;
        for (directive, &line) in file.directives.iter().zip(&last_segments) {
            if let Some(end) = directive.arm_end {
                segments[line + 1].arm_end = Some(last_segments[end as usize]);
            }
        }
        let digests: Vec<_> = segments.iter().flat_map(|segment| segment.digest).collect();
        Outline { segments, tokens: digest(&digests), macros: file.defined_macros().collect() }
    }

    /// The segments in order, with what `use_of` says of each. The first of an arm that it calls
    /// skipped stands for the whole arm, whatever that holds.
    pub(super) fn walk(
        &self,
        mut use_of: impl FnMut(&Segment) -> Option<Mark>,
    ) -> impl Iterator<Item = (&Segment, Option<Mark>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let segment = self.segments.get(next)?;
            let mark = use_of(segment);
            let is_skipped = mark.is_some_and(|mark| mark.0 == Use::Skipped);
            next = segment.arm_end.filter(|_| is_skipped).unwrap_or(next + 1);
            Some((segment, mark))
        })
    }
}

#[derive(Default)]
struct Cutter {
    segments: Vec<Segment>,
    /// The spelling of the segment that is still open.
    bytes: Vec<u8>,
    has_directive: bool,
    /// How many braces are open in the current function body.
    depth: u32,
}

impl Cutter {
    fn code(&mut self, file: &SourceFile, lexemes: Range<u32>) {
        for at in lexemes {
            let lexeme = &file.lexemes[at as usize];
            if lexeme.text == sym::R_BRACE && self.depth > 0 {
                self.depth -= 1;
                if self.depth == 0 {
                    self.cut(at, None);
                }
            }
            spell(&mut self.bytes, lexeme);
            if lexeme.text == sym::L_BRACE
                && (self.depth > 0 || ends_like_a_function(&file.lexemes[..at as usize]))
            {
                self.depth += 1;
                if self.depth == 1 {
                    self.cut(at + 1, None);
                }
            }
        }
    }

    fn directive(&mut self, line: &[Lexeme], lexemes: Range<u32>) {
        let is_condition = |keyword: &Name| {
            matches!(
                *keyword,
                sym::IF | sym::IFDEF | sym::IFNDEF | sym::ELIF | sym::ELSE | sym::ENDIF
            )
        };
        let condition = line.get(1).map(|keyword| keyword.text).filter(is_condition);
        if condition.is_some() {
            self.cut(lexemes.start, None);
        }
        // On these lines spaces matter, and so does where the line ends.
        self.has_directive = true;
        for lexeme in line {
            self.bytes.push(if lexeme.follows_space && !lexeme.starts_line { 0xfd } else { 0xfc });
            spell(&mut self.bytes, lexeme);
        }
        self.bytes.push(0xfe);
        if condition.is_some() {
            self.cut(lexemes.end, condition);
        }
    }

    fn cut(&mut self, end: u32, condition: Option<Name>) {
        let start = self.segments.last().map_or(0, |last| last.lexemes.end);
        let has_directive = std::mem::take(&mut self.has_directive);
        self.segments.push(Segment {
            lexemes: start..end,
            condition,
            arm_end: None,
            has_directive,
            digest: digest(&self.bytes),
        });
        self.bytes.clear();
    }
}

/// A wrong guess only makes segments less useful: the parser decides what is a body.
fn ends_like_a_function(lexemes: &[Lexeme]) -> bool {
    match lexemes {
        [.., Lexeme { text: sym::R_PAREN | sym::CONST, .. }] => true,
        [.., close, colon, semantic] => {
            (close.text, colon.text, semantic.kind) == (sym::R_PAREN, sym::COLON, TokenKind::Word)
        }
        _ => false,
    }
}
