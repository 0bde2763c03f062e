//! The cursor over one item's tokens, which the other modules extend with grammar.

use std::{ops::Range, str::FromStr};

use super::{
    Error, Keep, Namespace, Result, Scope, Span,
    lexer::{Kind, Lexer, Token},
    split::key_of,
};
use crate::Type;

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) scope: &'a dyn Scope,
    pub(super) token: Token<'a>,
    lexer: Lexer<'a>,
    depth: u32,
    /// Long spellings of types that were met last. A function repeats a few of them.
    pub(super) recent_types: [Option<(&'a str, Type)>; 4],
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, scope: &'a dyn Scope) -> Parser<'a> {
        Parser::at(text, 0, scope)
    }

    pub(super) fn at(text: &'a str, position: usize, scope: &'a dyn Scope) -> Parser<'a> {
        let mut lexer = Lexer::new(text, position);
        Parser { text, scope, token: lexer.next(), lexer, depth: 0, recent_types: [None; 4] }
    }

    /// A parser after the `name =` that the splitter has checked, and that name.
    pub(super) fn definition(text: &'a str, scope: &'a dyn Scope) -> (Parser<'a>, Token<'a>) {
        let mut parser = Parser::new(text, scope);
        let name = parser.bump();
        parser.bump();
        (parser, name)
    }

    pub(super) fn keeps_everything(&self) -> bool {
        self.scope.keep() == Keep::Everything
    }

    /// Where the current token starts.
    #[inline]
    pub(super) fn position(&self) -> usize {
        self.token.range_in(self.text).start
    }

    #[inline]
    pub(super) fn bump(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.token.is(punctuation).then(|| self.bump()).is_some()
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.token.is_word(word).then(|| self.bump()).is_some()
    }

    /// Takes several tokens at once, if they are spelled just so, up to a final space or bracket.
    #[inline]
    pub(super) fn eat_phrase(&mut self, phrase: &str) -> bool {
        let start = self.position();
        let is_next = self.text.as_bytes()[start..].starts_with(phrase.as_bytes());
        if is_next {
            self.lexer = Lexer::new(self.text, start + phrase.len());
            self.bump();
        }
        is_next
    }

    /// Takes a word that `lookup` knows.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let found = lookup(self.token.text)?;
        self.bump();
        Some(found)
    }

    pub(super) fn keyword<T>(&mut self, what: &str, lookup: fn(&str) -> Option<T>) -> Result<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.expected(what))
    }

    #[inline]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        match self.eat(punctuation) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{}`", char::from(punctuation)))),
        }
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    pub(super) fn expect_end(&self) -> Result<()> {
        if self.token.kind == Kind::End { Ok(()) } else { Err(self.expected("top-level entity")) }
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        self.eat_keyword(|text| text.parse().ok()).ok_or_else(|| match self.token.is_numbered() {
            true => self.error(self.token, format!("`{}` is out of range", self.token.text)),
            false => self.expected("a number"),
        })
    }

    /// Parses elements with commas between them, up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: u8,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            element(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
    }

    /// Passes the bracket at the cursor with all that it holds, and returns that text.
    pub(super) fn skip_brackets(&mut self) -> Result<&'a str> {
        let open = self.token;
        let mut depth = 0;
        loop {
            let token = self.bump();
            depth += token.nesting();
            if token.kind == Kind::End {
                return Err(self.error(open, format!("this `{}` is never closed", open.text)));
            } else if depth <= 0 {
                return Ok(
                    &self.text[open.range_in(self.text).start..token.range_in(self.text).end]
                );
            }
        }
    }

    /// Runs a rule that can contain itself.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == Type::MAX_DEPTH {
            return Err(self.too_deep(self.token));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// A parser for another item that counts its nesting on from this one's.
    pub(super) fn inner_definition(&self, text: &'a str) -> (Parser<'a>, Token<'a>) {
        let (parser, name) = Parser::definition(text, self.scope);
        (Parser { depth: self.depth, ..parser }, name)
    }

    #[cold]
    pub(super) fn too_deep(&self, at: Token<'_>) -> Box<Error> {
        self.error(at, format!("nested more than {} levels deep", Type::MAX_DEPTH))
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Error> {
        let text = self.token.text;
        let message = match self.token.kind {
            Kind::End => format!("expected {what}, but nothing follows"),
            Kind::Invalid if text.contains('"') => "this string has no closing quote".to_owned(),
            _ => format!("expected {what}, found `{}`", text.escape_debug()),
        };
        self.error(self.token, message.replace("\\\"", "\""))
    }

    #[cold]
    pub(super) fn error(&self, at: Token<'_>, message: impl Into<String>) -> Box<Error> {
        Box::new(Error { message: message.into(), span: span(self.text, at.range_in(self.text)) })
    }
}

/// A range within `text`, which is an item.
pub(super) fn span(text: &str, range: Range<usize>) -> Span {
    let (namespace, item) = match key_of(text) {
        Some((namespace, name)) => (namespace, name.name().as_ref().into()),
        None => (Namespace::Symbol, "".into()),
    };
    Span { namespace, item, range }
}
