//! The top of a file: namespaces, and the cut into items.

use std::sync::Arc;

use salsa::Database;

use super::{MAX_NESTING, Parsed, Parser, chunk};
use crate::name::sym;
use crate::{Code, Item, Name, Preprocessed, Span, Unit};

/// Parses all but the bodies of functions. Units that have a stretch of tokens in common, and give
/// its names the same kinds, share its items.
pub fn parse(db: &dyn Database, source: Arc<Preprocessed>) -> Unit {
    let mut diagnostics = source.diagnostics.clone();
    // What a failed preprocessor leaves would only give errors that follow from its own.
    let tokens = if source.has_errors() { &[] } else { source.tokens() };
    let mut parser = Parser::new(tokens, None);
    let mut namespaces = Namespaces::default();
    let (mut items, mut starts, mut weight) = (Vec::new(), Vec::new(), 0);
    let (mut start, mut chunk_end) = (0, 0);
    while !parser.is_at_end() {
        let len = if start < chunk_end {
            0
        } else {
            chunk::len(parser.tokens, source.rest_of_file(start))
        };
        if len > 0 {
            chunk_end = start + len;
            let chunk =
                parser.take_chunk(db, &source, start..chunk_end, &namespaces.path, &mut weight);
            items.extend_from_slice(&chunk.items);
            starts.extend(chunk.starts.iter().map(|it| start + it));
        } else {
            match parser.top_level(&mut namespaces, start) {
                Ok(Some(item)) => {
                    items.push(item);
                    starts.push(start);
                }
                Ok(None) => {}
                Err(_) if source.is_mended => {
                    parser.recover(0);
                    items.push(parser.broken_item(&namespaces.path));
                    starts.push(start);
                }
                Err(_) => parser.recover(0),
            }
        }
        let found = parser.diagnostics.drain(..).map(|it| it.map_place(|span| span.shifted(start)));
        diagnostics.extend(found.filter_map(|it| source.resolve(it)));
        start += parser.forget_passed_tokens();
    }
    if let Some(open) = namespaces.open.last().filter(|_| parser.error_count == 0) {
        let error = Code::SYNTAX.error("this `{` is never closed");
        diagnostics.extend(source.resolve(error.at(open.brace)));
    }
    let names = parser.names.own.anywhere;
    Unit { items, diagnostics, source, weight, starts, names }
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
    fn top_level(&mut self, namespaces: &mut Namespaces, start: u32) -> Parsed<Option<Arc<Item>>> {
        if self.eat(sym::NAMESPACE) {
            self.open_namespace(namespaces, start)?;
        } else if self.peek() == sym::R_BRACE
            && let Some(closed) = namespaces.open.pop()
        {
            self.bump();
            namespaces.path.truncate(closed.outer_path_len);
            self.names.leave(closed.scope);
        } else {
            return self.item(&namespaces.path);
        }
        Ok(None)
    }

    /// `None` for what declares nothing.
    pub(super) fn item(&mut self, namespace: &[Name]) -> Parsed<Option<Arc<Item>>> {
        self.height = 0;
        self.bodies.clear();
        if self.eat(sym::SEMI) || self.skip_technique()? {
            return Ok(None);
        }
        Ok(Some(Arc::new(Item {
            namespace: namespace.to_vec(),
            decl: self.decl()?,
            tokens: self.tokens[..self.at as usize].into(),
            bodies: self.bodies[..].into(),
            summary: Default::default(),
        })))
    }

    /// Makes spans count from the next token, and returns how far that is.
    pub(super) fn forget_passed_tokens(&mut self) -> u32 {
        self.tokens = &self.tokens[self.at as usize..];
        std::mem::take(&mut self.at)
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
