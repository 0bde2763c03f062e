//! A recursive-descent parser that recovers at statements and declarations.

mod annotation;
mod chunk;
mod decl;
mod expr;
mod ide;
mod items;
mod path;
mod record;
mod scope;
mod stmt;
mod types;

use std::cell::Cell;

use rustc_hash::FxHashMap;

pub use self::items::parse;
use self::scope::Names;
pub(crate) use self::scope::as_method;
pub use self::scope::{NameKind, Scope};
use crate::ast::{Block, Ident, MAX_HEIGHT};
use crate::name::sym;
use crate::preprocess::MAX_ERRORS;
use crate::{Code, Diagnostic, Item, Name, Span, Token, TokenKind};

/// How deep brackets, blocks and prefix operators may nest.
const MAX_NESTING: u32 = 256;

const END: Token = Token { kind: TokenKind::End, text: sym::EMPTY, pack_matrix: None };

pub(crate) fn parse_body(
    item: &Item,
    body: Span,
    scope: &dyn Scope,
) -> (Block, Vec<Diagnostic<Span>>) {
    let mut parser = Parser::new(&item.tokens[..body.end as usize], Some(scope));
    parser.at = body.start;
    parser.names.declare_around(&item.decl, body);
    let block = parser.block().unwrap_or(Block { stmts: Vec::new(), span: body });
    (block, parser.diagnostics)
}

/// The index of the `}` that closes the `{` that `tokens` start with.
fn closing_brace(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| match token.text {
        sym::L_BRACE | sym::R_BRACE => {
            depth += if token.text == sym::L_BRACE { 1 } else { -1 };
            depth == 0
        }
        _ => false,
    })
}

/// An error was reported, and the caller is to recover.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    /// From the first token of the item on.
    tokens: &'a [Token],
    at: u32,
    /// Whether more tokens might have changed what was parsed.
    has_seen_end: Cell<bool>,
    /// The token at `at` is a `>>` whose first half has closed a list of template arguments.
    is_shift_split: bool,
    /// Within template arguments and no brackets, where `>` is no operator.
    in_template_args: bool,
    nesting: u32,
    /// The height of the tallest tree that was built since this was last cleared.
    height: u32,
    /// How many more tokens may be read again after looking ahead.
    lookahead_budget: usize,
    /// Whether the template argument at a token is a type. Looking ahead anew would double the
    /// work with each level of nesting. Tokens count from the end, as `at` restarts in each item.
    is_type_arg: FxHashMap<usize, bool>,
    names: Names<'a>,
    /// The function bodies that were passed over.
    bodies: Vec<Span>,
    diagnostics: Vec<Diagnostic<Span>>,
    error_count: usize,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], scope: Option<&'a dyn Scope>) -> Self {
        Parser {
            tokens,
            at: 0,
            has_seen_end: Cell::new(false),
            is_shift_split: false,
            in_template_args: false,
            nesting: 0,
            height: 0,
            lookahead_budget: 16 * tokens.len() + 100_000,
            is_type_arg: FxHashMap::default(),
            names: Names::within(scope),
            bodies: Vec::new(),
            diagnostics: Vec::new(),
            error_count: 0,
        }
    }

    fn nth(&self, n: u32) -> Token {
        self.tokens.get((self.at + n) as usize).copied().unwrap_or_else(|| {
            self.has_seen_end.set(true);
            END
        })
    }

    fn peek(&self) -> Name {
        if self.is_shift_split { sym::GT } else { self.nth(0).text }
    }

    fn is_at_end(&self) -> bool {
        self.at as usize >= self.tokens.len() || self.error_count >= MAX_ERRORS
    }

    fn is_ident(&self, n: u32) -> bool {
        let token = self.nth(n);
        token.kind == TokenKind::Word && !token.text.is_reserved()
    }

    fn bump(&mut self) -> Token {
        let token = self.nth(0);
        self.at += u32::from(token.kind != TokenKind::End);
        self.is_shift_split = false;
        token
    }

    fn eat(&mut self, text: Name) -> bool {
        let is_there = self.peek() == text;
        if is_there {
            self.bump();
        }
        is_there
    }

    fn expect(&mut self, text: Name) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Takes the `;` after `what`. If a word stands there, it probably starts the next statement.
    fn expect_semicolon(&mut self, what: &str) -> Parsed<()> {
        if self.eat(sym::SEMI) {
            return Ok(());
        }
        if self.nth(0).kind != TokenKind::Word && self.peek() != sym::R_BRACE {
            return self.expected("`;`");
        }
        self.error(self.span_from(self.at - 1), format!("expected `;` after the {what}"));
        Ok(())
    }

    fn ident(&mut self) -> Parsed<Ident> {
        if self.is_ident(0) { Ok(self.take_ident()) } else { self.expected("a name") }
    }

    /// A name where keywords are none.
    fn word(&mut self) -> Parsed<Ident> {
        if self.nth(0).kind == TokenKind::Word {
            Ok(self.take_ident())
        } else {
            self.expected("a name")
        }
    }

    fn optional_ident(&mut self) -> Ident {
        if self.is_ident(0) {
            self.take_ident()
        } else {
            Ident { name: sym::EMPTY, span: self.here() }
        }
    }

    fn take_ident(&mut self) -> Ident {
        Ident { span: self.here(), name: self.bump().text }
    }

    fn here(&self) -> Span {
        Span { start: self.at, end: self.at + 1 }
    }

    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.at }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Code::SYNTAX.error(message).at(span));
    }

    fn report(&mut self, error: Diagnostic<Span>) {
        // A second error at one place only repeats the first.
        let is_repeat =
            self.diagnostics.last().is_some_and(|it| it.is_error() && it.place == error.place);
        if !is_repeat && self.error_count < MAX_ERRORS {
            self.error_count += 1;
            self.diagnostics.push(error);
        }
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        self.error(self.here(), message);
        Err(Failed)
    }

    fn past_limit<T>(&mut self, message: String) -> Parsed<T> {
        self.report(Code::LIMIT.error(message).at(self.here()));
        Err(Failed)
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let Token { kind, text, .. } = self.nth(0);
        self.fail(match kind {
            TokenKind::End => format!("expected {what}, found the end of the file"),
            TokenKind::Unknown if matches!(text.as_str(), "\"" | "'") => {
                format!("this {text} is not closed on its line")
            }
            TokenKind::Unknown => {
                format!("unexpected character `{}`", text.as_str().escape_debug())
            }
            _ if text.is_reserved() => format!("expected {what}, found the keyword `{text}`"),
            _ => format!("expected {what}, found `{text}`"),
        })
    }

    /// Parses a part that may contain its own kind, and keeps both limits on depth.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return self.past_limit(format!("this nests over {MAX_NESTING} deep"));
        }
        self.nesting += 1;
        let siblings = std::mem::take(&mut self.height);
        let result = parse(self).and_then(|tree| self.grow().map(|()| tree));
        self.height = if result.is_ok() { self.height.max(siblings) } else { siblings };
        self.nesting -= 1;
        result
    }

    /// Counts a node that is put above all that this level has parsed so far.
    fn grow(&mut self) -> Parsed<()> {
        self.height += 1;
        match self.height > MAX_HEIGHT {
            true => self.past_limit(format!("this chain is over {MAX_HEIGHT} operations long")),
            false => Ok(()),
        }
    }

    /// Runs `probe`, then undoes all that it did.
    fn look_ahead(&mut self, probe: impl FnOnce(&mut Self) -> Parsed<bool>) -> Parsed<bool> {
        if self.lookahead_budget == 0 {
            return self.fail("this is too ambiguous to parse");
        }
        let before = (self.at, self.is_shift_split, self.error_count, self.height);
        let diagnostic_count = self.diagnostics.len();
        let answer = probe(self).unwrap_or(false);
        self.lookahead_budget = self.lookahead_budget.saturating_sub((self.at - before.0) as usize);
        (self.at, self.is_shift_split, self.error_count, self.height) = before;
        self.diagnostics.truncate(diagnostic_count);
        Ok(answer)
    }

    /// Parses what is within brackets, where `>` is an operator again, and takes the closing one.
    fn enclosed<T>(
        &mut self,
        close: Name,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_template_args, false);
        let result = parse(self);
        self.in_template_args = outer;
        result.and_then(|tree| self.expect(close).map(|()| tree))
    }

    /// Parses elements between commas up to `close`. Within braces a last comma is allowed.
    fn list<T>(
        &mut self,
        close: Name,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.enclosed(close, |p| {
            let mut elements = Vec::new();
            let mut has_more = p.peek() != close;
            while has_more {
                elements.push(element(p)?);
                has_more = p.eat(sym::COMMA) && !(close == sym::R_BRACE && p.peek() == close);
            }
            Ok(elements)
        })
    }

    /// Passes a `{` and all up to its `}`.
    fn skip_braces(&mut self) -> Parsed<Span> {
        let start = self.at;
        let Some(close) = closing_brace(&self.tokens[start as usize..]) else {
            let failure = self.fail("this `{` is never closed");
            self.at = self.tokens.len() as u32;
            return failure;
        };
        self.at += close as u32 + 1;
        Ok(self.span_from(start))
    }

    /// After an error, moves past the statement or declaration that starts at `start`.
    fn recover(&mut self, start: u32) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let is_for =
            self.tokens[start as usize..failed_at as usize].iter().any(|it| it.text == sym::FOR);
        let (mut braces, mut parens) = (0, 0);
        self.is_shift_split = false;
        while !self.is_at_end() {
            let is_past_error = self.at >= failed_at;
            if self.peek() == sym::R_BRACE && braces == 0 && self.at > start {
                break;
            }
            let text = self.bump().text;
            braces += i32::from(text == sym::L_BRACE) - i32::from(text == sym::R_BRACE);
            parens += i32::from(text == sym::L_PAREN) - i32::from(text == sym::R_PAREN);
            let is_over = match text {
                sym::R_BRACE => !matches!(self.peek(), sym::SEMI | sym::COMMA),
                sym::SEMI => !(is_for && parens > 0),
                _ => false,
            };
            if is_over && is_past_error && braces <= 0 && self.peek() != sym::ELSE {
                break;
            }
        }
    }
}
