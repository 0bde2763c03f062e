//! What an editor asks of the text: which tokens and macros stand at an offset, and where a token
//! is written. Tokens count from the unit's first. No compile runs any of this.

use std::ops::Range;
use std::sync::Arc;

use crate::lexer::{self, Lexeme};
use crate::name::sym;
pub use crate::preprocess::ide::{FileView, MacroDefinition};
use crate::{Item, ItemId, ItemSpan, Name, SourceFile, Span, TokenKind, Unit};

/// Some bytes of a file.
#[derive(Clone, Debug)]
pub struct Site {
    pub path: Arc<str>,
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

/// A name or a keyword in a file.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub name: Name,
    pub offset: usize,
    pub(crate) lexeme: u32,
}

impl Word {
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.name.as_str().len()
    }
}

/// Whether `text` can name something.
pub fn is_identifier(text: &str) -> bool {
    lexer::single_token(text) == Some(TokenKind::Word) && !Name::new(text).is_reserved()
}

/// The words that can name nothing, and the modifiers that can.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    let modifiers = ["globallycoherent", "precise", "register", "packoffset", "static_assert"];
    Name::reserved().map(Name::as_str).chain(modifiers)
}

impl SourceFile {
    /// The word that `offset` is in, or at the end of.
    pub fn word_at(&self, offset: usize) -> Option<Word> {
        let after = self.lexemes.partition_point(|it| it.offset as usize <= offset);
        let mut nearest = (after.saturating_sub(2)..after).rev().filter_map(|at| self.word(at));
        nearest.find(|it| offset <= it.range().end)
    }

    /// In any arm of an `#if`, and in directives too.
    pub fn words(&self, name: Name) -> impl Iterator<Item = Word> {
        let all = self.lexemes.iter().enumerate();
        all.filter(move |(_, it)| it.text == name).filter_map(|(at, _)| self.word(at))
    }

    /// The name before the innermost `(` that is open at `offset`, and how many commas follow it.
    pub fn call_at(&self, offset: usize) -> Option<(Word, usize)> {
        let before = self.lexemes.partition_point(|it| (it.offset as usize) < offset);
        let (mut depth, mut commas) = (0, 0);
        for at in (1..before).rev() {
            match self.lexemes[at].text {
                sym::SEMI | sym::L_BRACE | sym::R_BRACE => break,
                sym::R_PAREN | sym::R_BRACKET => depth += 1,
                sym::L_PAREN | sym::L_BRACKET if depth > 0 => depth -= 1,
                sym::L_PAREN if let Some(callee) = self.callee_before(at) => {
                    return Some((callee, commas));
                }
                sym::L_PAREN | sym::L_BRACKET => commas = 0,
                sym::COMMA if depth == 0 => commas += 1,
                _ => {}
            }
        }
        None
    }

    /// If `word` is a parameter of the macro whose definition it is in, all its uses there.
    pub fn macro_parameter(&self, word: Word) -> Option<Vec<Word>> {
        let line = self.directive_around(word.lexeme)?;
        let start = line.start as usize;
        let lexemes = &self.lexemes[start..line.end as usize];
        let params = parameters(lexemes)?;
        let is_use = |&at: &usize| lexemes[at].text == word.name;
        (word.lexeme > line.start + 2 && params.contains(&word.name)).then(|| {
            (3..lexemes.len()).filter(is_use).filter_map(|at| self.word(start + at)).collect()
        })
    }

    /// The keyword of the directive that `word` is in, which may be `word` itself.
    pub fn directive_of(&self, word: Word) -> Option<Word> {
        self.word(self.directive_around(word.lexeme)?.start as usize + 1)
    }

    pub(crate) fn directive_around(&self, lexeme: u32) -> Option<Range<u32>> {
        let next = self.directives.partition_point(|it| it.lexemes.end <= lexeme);
        self.directives.get(next).map(|it| it.lexemes.clone()).filter(|it| it.contains(&lexeme))
    }

    pub(crate) fn word(&self, at: usize) -> Option<Word> {
        let Lexeme { text: name, kind, offset, .. } = self.lexemes[at];
        (kind == TokenKind::Word).then_some(Word {
            name,
            offset: offset as usize,
            lexeme: at as u32,
        })
    }

    /// The bytes of some lexemes.
    pub(crate) fn extent(&self, first: u32, last: u32) -> Range<usize> {
        let [first, last] = [first, last.max(first)].map(|it| self.lexemes[it as usize]);
        let end = last.offset as usize + last.text.as_str().len();
        first.offset as usize..self.text().floor_char_boundary(end)
    }

    fn callee_before(&self, open: usize) -> Option<Word> {
        let mut angles = 0;
        for at in (0..open).rev() {
            match self.lexemes[at].text {
                sym::GT => angles += 1,
                sym::SHR => angles += 2,
                sym::LT if angles > 0 => angles -= 1,
                sym::SEMI | sym::L_PAREN | sym::R_PAREN => break,
                _ if angles == 0 => return self.word(at).filter(|it| !it.name.is_reserved()),
                _ => {}
            }
        }
        None
    }
}

/// Those of a `#define` line, if the macro takes any.
pub(crate) fn parameters(line: &[Lexeme]) -> Option<Vec<Name>> {
    let [_, Lexeme { text: sym::DEFINE, .. }, _, open, rest @ ..] = line else { return None };
    let names = rest.iter().map(|it| it.text).take_while(|&it| it != sym::R_PAREN);
    (open.text == sym::L_PAREN && !open.follows_space)
        .then(|| names.filter(|&it| it != sym::COMMA).collect())
}

impl Unit {
    /// `None` between items.
    pub fn place_of(&self, token: u32) -> Option<ItemSpan> {
        let item = self.starts.partition_point(|&it| it <= token).checked_sub(1)?;
        let start = token - self.starts[item];
        ((start as usize) < self.items[item].tokens.len())
            .then_some(ItemSpan { item: ItemId(item as u32), span: Span { start, end: start + 1 } })
    }

    /// The first token of `place`.
    pub fn token_at(&self, place: ItemSpan) -> u32 {
        self.absolute(place).start
    }
}

impl Item {
    /// Those of its functions and methods, in order.
    pub fn body_spans(&self) -> &[Span] {
        &self.bodies
    }

    /// Some of its tokens on one line, spaced as declarations usually are.
    pub fn spell(&self, span: Span) -> String {
        let tokens = self.tokens.get(span.start as usize..span.end as usize).unwrap_or_default();
        spell(tokens.iter().map(|it| (it.kind, it.text)))
    }
}

pub(crate) fn spell(tokens: impl Iterator<Item = (TokenKind, Name)>) -> String {
    let (mut text, mut before) = (String::new(), (TokenKind::Punct, sym::L_PAREN));
    let mut follows_sign = false;
    for token in tokens {
        let ends_operand =
            before.0 != TokenKind::Punct || matches!(before.1, sym::R_PAREN | sym::R_BRACKET);
        let is_tight = match (before.1, token.1) {
            (sym::L_PAREN | sym::L_BRACKET | sym::DOT | sym::COLON2 | sym::LT, _) => true,
            (_, sym::R_PAREN | sym::R_BRACKET | sym::COMMA | sym::SEMI | sym::DOT) => true,
            (_, sym::LT | sym::GT | sym::L_BRACKET | sym::COLON2) => true,
            (_, sym::L_PAREN) => before.0 == TokenKind::Word || before.1 == sym::GT,
            _ => follows_sign,
        };
        text.extend((!is_tight).then_some(' '));
        text += token.1.as_str();
        follows_sign = !ends_operand && matches!(token.1, sym::MINUS | sym::BANG | sym::TILDE);
        before = token;
    }
    text
}
