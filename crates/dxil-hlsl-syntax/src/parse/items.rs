//! The top of a file: namespaces, and the cut into items.

use std::sync::Arc;

use super::{MAX_NESTING, Parsed, Parser};
use crate::ast::{Decl, DeclKind};
use crate::name::sym;
use crate::{Code, Item, Name, Preprocessed, Span, Token, Unit};

/// Parses all but the bodies of functions.
pub fn parse(source: Arc<Preprocessed>) -> Unit {
    let mut diagnostics = source.diagnostics.clone();
    // What a failed preprocessor leaves would only give errors that follow from its own.
    let tokens = if source.has_errors() { &[] } else { source.tokens() };
    let mut parser = Parser::new(tokens, None);
    let mut namespaces = Namespaces::default();
    let (mut items, mut starts, mut start) = (Vec::new(), Vec::new(), 0);
    let mut has_parser_messages = source.has_errors();
    while !parser.is_at_end() {
        match parser.top_level(&mut namespaces, start) {
            Ok(Some(decl)) => {
                let tokens = parser.tokens[..parser.at as usize].into();
                let (namespace, bodies) = (namespaces.path.clone(), parser.bodies[..].into());
                items.push(Arc::new(Item {
                    namespace,
                    decl,
                    tokens,
                    bodies,
                    summary: Default::default(),
                }));
                starts.push(start);
            }
            Ok(None) => {}
            Err(_) => parser.recover(0),
        }
        parser.bodies.clear();
        has_parser_messages |= !parser.diagnostics.is_empty();
        let found = parser.diagnostics.drain(..).map(|it| it.map_place(|span| span.shifted(start)));
        diagnostics.extend(found.filter_map(|it| source.resolve(it)));
        start += std::mem::take(&mut parser.at);
        parser.tokens = &tokens[start as usize..];
    }
    if let Some(open) = namespaces.open.last().filter(|_| parser.error_count == 0) {
        diagnostics
            .extend(source.resolve(Code::SYNTAX.error("this `{` is never closed").at(open.brace)));
    }
    has_parser_messages |= !namespaces.open.is_empty();
    let names = Arc::new(parser.names.anywhere);
    Unit { items, diagnostics, source, starts, has_parser_messages, names }
}

impl Unit {
    /// The same as [`parse`], and far faster if only the bodies of free functions differ.
    pub fn reparse(&self, source: Arc<Preprocessed>) -> Unit {
        let can_reuse = !self.has_parser_messages && !source.has_errors();
        match can_reuse.then(|| self.items_in(source.tokens())).flatten() {
            Some((items, starts)) => Unit {
                items,
                diagnostics: source.diagnostics.clone(),
                source,
                starts,
                has_parser_messages: false,
                names: self.names.clone(),
            },
            None => parse(source),
        }
    }

    /// Finds each item again, and where it starts.
    fn items_in(&self, tokens: &[Token]) -> Option<(Vec<Arc<Item>>, Vec<u32>)> {
        let (mut items, mut starts) = (self.items.clone(), self.starts.clone());
        let (old, mut old_end, mut rest) = (self.source.tokens(), 0, tokens);
        for (item, start) in items.iter_mut().zip(&mut starts) {
            rest = rest.strip_prefix(&old[old_end..*start as usize])?;
            old_end = *start as usize + item.tokens.len();
            *start = (tokens.len() - rest.len()) as u32;
            if !rest.starts_with(&item.tokens) {
                *item = Arc::new(with_new_body(item, rest)?);
            }
            rest = &rest[item.tokens.len()..];
        }
        (*rest == old[old_end..]).then_some((items, starts))
    }
}

/// The function that `tokens` start with, if only its body differs from that of `item`.
fn with_new_body(item: &Item, tokens: &[Token]) -> Option<Item> {
    let mut decl = item.decl.clone();
    let DeclKind::Function(function) = &mut decl.kind else { return None };
    let start = function.body.filter(|body| item.bodies[..] == [*body])?.start;
    tokens.starts_with(&item.tokens[..=start as usize]).then_some(())?;
    let mut parser = Parser::new(tokens, None);
    parser.at = start;
    let body = parser.skip_braces().ok()?;
    (function.body, decl.span.end) = (Some(body), body.end);
    let (namespace, tokens) = (item.namespace.clone(), tokens[..body.end as usize].into());
    Some(Item { namespace, decl, tokens, bodies: [body].into(), summary: Default::default() })
}

#[derive(Default)]
struct Namespaces {
    path: Vec<Name>,
    open: Vec<OpenNamespace>,
}

struct OpenNamespace {
    /// Counted from the unit's first token.
    brace: Span,
    outer_path_len: usize,
    scope: usize,
}

impl Parser<'_> {
    /// Parses one item, or something between items, which starts at the unit's token `start`.
    fn top_level(&mut self, namespaces: &mut Namespaces, start: u32) -> Parsed<Option<Decl>> {
        self.height = 0;
        if self.eat(sym::SEMI) {
        } else if self.eat(sym::NAMESPACE) {
            self.open_namespace(namespaces, start)?;
        } else if self.peek() == sym::R_BRACE
            && let Some(closed) = namespaces.open.pop()
        {
            self.bump();
            namespaces.path.truncate(closed.outer_path_len);
            self.names.leave(closed.scope);
        } else if !self.skip_technique()? {
            return self.decl().map(Some);
        }
        Ok(None)
    }

    fn open_namespace(&mut self, namespaces: &mut Namespaces, start: u32) -> Parsed<()> {
        let mut names = Vec::new();
        while self.peek() != sym::L_BRACE && (names.is_empty() || self.eat(sym::COLON2)) {
            names.push(self.ident()?.name);
        }
        if namespaces.path.len() + names.len() > MAX_NESTING as usize {
            return self.past_limit(format!("namespaces nest over {MAX_NESTING} deep"));
        }
        let brace = self.here().shifted(start);
        self.expect(sym::L_BRACE)?;
        let (outer_path_len, scope) = (namespaces.path.len(), self.names.enter());
        namespaces.open.push(OpenNamespace { brace, outer_path_len, scope });
        namespaces.path.extend(names);
        Ok(())
    }

    fn skip_technique(&mut self) -> Parsed<bool> {
        let is_keyword = |word: &str| {
            ["technique", "technique10", "technique11"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        let has_block =
            [1, 2].into_iter().any(|n| matches!(self.nth(n).text, sym::L_BRACE | sym::LT));
        if !has_block || !is_keyword(self.peek().as_str()) {
            return Ok(false);
        }
        self.warn_of_effect("technique");
        while self.peek() != sym::L_BRACE && !self.is_at_end() {
            self.bump();
        }
        self.skip_braces().map(|_| true)
    }
}
