//! The top of a file: namespaces, and the cut into items.

use std::sync::Arc;

use super::{MAX_NESTING, Parsed, Parser};
use crate::ast::Decl;
use crate::name::sym;
use crate::{Diagnostic, Item, Name, Preprocessed, Span, Unit};

/// Parses all but the bodies of functions.
pub fn parse(source: Arc<Preprocessed>) -> Unit {
    let mut diagnostics = source.diagnostics.clone();
    // What a failed preprocessor leaves would only give errors that follow from its own.
    let tokens = if source.has_errors() { &[] } else { source.tokens() };
    let mut parser = Parser::new(tokens, None);
    let mut namespaces = Namespaces::default();
    let (mut items, mut starts, mut start) = (Vec::new(), Vec::new(), 0);
    let mut bodies = Vec::new();
    while !parser.is_at_end() {
        match parser.top_level(&mut namespaces, start) {
            Ok(Some(decl)) => {
                let tokens = parser.tokens[..parser.at as usize].into();
                items.push(Arc::new(Item { namespace: namespaces.path.clone(), decl, tokens }));
                starts.push(start);
            }
            Ok(None) => {}
            Err(_) => parser.recover(0),
        }
        bodies.extend(parser.bodies.drain(..).map(|body| body.shifted(start)));
        let found = parser.diagnostics.drain(..).map(|it| it.map_place(|span| span.shifted(start)));
        diagnostics.extend(found.filter_map(|it| source.resolve(it)));
        start += std::mem::take(&mut parser.at);
        parser.tokens = &tokens[start as usize..];
    }
    if let Some(open) = namespaces.open.last().filter(|_| parser.error_count == 0) {
        diagnostics
            .extend(source.resolve(Diagnostic::error(open.brace, "this `{` is never closed")));
    }
    let names = parser.names.anywhere;
    Unit { items, diagnostics, source, starts, bodies, names }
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
            return self.fail(format!("namespaces nest over {MAX_NESTING} deep"));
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
