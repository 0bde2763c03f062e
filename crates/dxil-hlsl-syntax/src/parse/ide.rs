//! Getting what can be had out of half-typed code, for an editor.

use std::sync::Arc;

use super::expr::is_postfix;
use super::{NameKind, Parsed, Parser, Scope};
use crate::ast::{Block, Decl, DeclKind, Declarator, Declarators, Expr, ExprKind, Stmt, StmtKind};
use crate::name::sym;
use crate::{Item, Name, Span};

impl Item {
    /// The blocks, the declared variables and the operands among tokens that don't parse as a whole.
    pub fn salvage(&self, span: Span, scope: &dyn Scope) -> Block {
        let mut parser = Parser::new(&self.tokens[..span.end as usize], Some(scope));
        parser.at = span.start;
        parser.names.declare_around(&self.decl, span);
        let mut stmts = Vec::new();
        while parser.at < span.end {
            let start = parser.at;
            let kind = match parser.peek() {
                sym::L_BRACE => parser.attempt(Parser::block).map(StmtKind::Block),
                _ => (parser.attempt(Parser::variable).map(StmtKind::Decl))
                    .or_else(|| parser.attempt(Parser::longest_operand).map(StmtKind::Expr)),
            };
            let span = parser.span_from(start);
            stmts.extend(kind.map(|kind| Stmt { attributes: Vec::new(), kind, span }));
            parser.at = parser.at.max(start + 1);
        }
        Block { stmts, span }
    }
}

impl Parser<'_> {
    /// The tokens that were passed, as an item that declares nothing and is one `ExprKind::Error`.
    pub(super) fn broken_item(&self, namespace: &[Name]) -> Arc<Item> {
        let span = self.span_from(0);
        let condition = Expr { kind: ExprKind::Error, span };
        Arc::new(Item {
            namespace: namespace.to_vec(),
            decl: plain_decl(DeclKind::StaticAssert { condition, message: None }, span),
            tokens: self.tokens[..self.at as usize].into(),
            bodies: Box::default(),
            summary: Default::default(),
        })
    }

    /// Stays where it is if `parse` fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.at;
        (self.error_count, self.height) = (0, 0);
        parse(self).inspect_err(|_| (self.at, self.is_shift_split) = (start, false)).ok()
    }

    /// A type and a name.
    fn variable(&mut self) -> Parsed<Box<Decl>> {
        let start = self.at;
        let (ty, ident) = (self.ty()?, self.ident()?);
        if matches!(self.peek(), sym::DOT | sym::COLON2) {
            return self.expected("a declaration");
        }
        self.names.declare(ident.name, NameKind::Value);
        let (dims, annotations) =
            (self.attempt(Self::dims).unwrap_or_default(), Default::default());
        let declarator =
            Declarator { owner: None, ident, args: None, dims, annotations, init: None };
        let kind = DeclKind::Variables(Declarators { ty, declarators: vec![declarator] });
        Ok(Box::new(plain_decl(kind, self.span_from(start))))
    }

    /// With as many of its members, subscripts and calls as are whole.
    fn longest_operand(&mut self) -> Parsed<Expr> {
        /// Keeps the tree low, and the copies cheap.
        const MAX_SUFFIXES: usize = 64;
        let start = self.at;
        let mut expr = match self.attempt(Self::primary) {
            Some(primary) => primary,
            None => {
                let path = self.path(super::path::PathContext::Expr)?;
                Expr { span: path.span, kind: ExprKind::Path(Box::new(path)) }
            }
        };
        for _ in 0..MAX_SUFFIXES {
            let longer =
                is_postfix(self.peek()).then(|| self.attempt(|p| p.suffix(start, expr.clone())));
            let Some(Some(longer)) = longer else { break };
            expr = longer;
        }
        Ok(expr)
    }
}

fn plain_decl(kind: DeclKind, span: Span) -> Decl {
    Decl { attributes: Vec::new(), templates: Vec::new(), kind, span }
}
