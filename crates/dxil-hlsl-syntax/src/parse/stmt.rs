//! Statements.

use super::path::PathContext;
use super::{Failed, NameKind, Parsed, Parser};
use crate::TokenKind;
use crate::ast::{
    Attribute, Block, Condition, Decl, DeclKind, Declarators, Expr, ExprKind, Stmt, StmtKind,
};
use crate::name::sym;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let start = self.at;
        self.expect(sym::L_BRACE)?;
        let stmts = self.scoped(|p| {
            let mut stmts = Vec::new();
            while p.peek() != sym::R_BRACE && !p.is_at_end() {
                let start = p.at;
                stmts.push(p.stmt().unwrap_or_else(|Failed| p.broken_stmt(start)));
            }
            Ok(stmts)
        })?;
        self.expect(sym::R_BRACE)?;
        Ok(Block { stmts, span: self.span_from(start) })
    }

    fn broken_stmt(&mut self, start: u32) -> Stmt {
        self.recover(start);
        let span = self.span_from(start);
        Stmt {
            attributes: Vec::new(),
            kind: StmtKind::Expr(Expr { kind: ExprKind::Error, span }),
            span,
        }
    }

    fn stmt(&mut self) -> Parsed<Stmt> {
        self.nested(|p| {
            let start = p.at;
            let attributes = p.attributes()?;
            let kind = p.stmt_kind()?;
            Ok(Stmt { attributes, kind, span: p.span_from(start) })
        })
    }

    /// The statement that an `if` or a loop controls.
    fn substatement(&mut self) -> Parsed<Box<Stmt>> {
        self.scoped(Self::stmt).map(Box::new)
    }

    fn stmt_kind(&mut self) -> Parsed<StmtKind> {
        let keyword = self.peek();
        match keyword {
            sym::L_BRACE => self.block().map(StmtKind::Block),
            sym::IF => self.scoped(Self::if_chain),
            sym::FOR => self.scoped(Self::for_loop),
            sym::WHILE => self.scoped(|p| {
                Ok(StmtKind::While {
                    condition: p.keyword_and_condition()?,
                    body: p.substatement()?,
                })
            }),
            sym::DO => self.do_loop(),
            sym::SWITCH => self.scoped(Self::switch),
            sym::CASE | sym::DEFAULT => {
                self.bump();
                let value = (keyword == sym::CASE).then(|| self.conditional()).transpose()?;
                self.expect(sym::COLON).map(|()| value.map_or(StmtKind::Default, StmtKind::Case))
            }
            sym::BREAK | sym::CONTINUE | sym::DISCARD | sym::RETURN => self.jump(),
            sym::GOTO => self.fail("HLSL has no `goto`"),
            sym::ELSE => self.fail("this `else` follows no `if`"),
            _ => self.simple_stmt(),
        }
    }

    /// A declaration, an expression or nothing, and its `;`.
    fn simple_stmt(&mut self) -> Parsed<StmtKind> {
        if self.eat(sym::SEMI) {
            return Ok(StmtKind::Empty);
        }
        if self.is_at_decl()? {
            return Ok(StmtKind::Decl(Box::new(self.decl()?)));
        }
        let expr = self.expr()?;
        self.expect_semicolon("expression").map(|()| StmtKind::Expr(expr))
    }

    fn is_at_decl(&mut self) -> Parsed<bool> {
        let next = self.nth(1);
        match self.peek() {
            sym::TYPEDEF | sym::USING | sym::TEMPLATE => Ok(true),
            sym::STATIC_ASSERT | sym::C_STATIC_ASSERT => Ok(next.text == sym::L_PAREN),
            _ if self.is_at_type_keyword() => Ok(true),
            _ if !self.is_at_path() => Ok(false),
            first
                if first != sym::COLON2
                    && !matches!(
                        next.text,
                        sym::LT | sym::COLON2 | sym::STAR | sym::AMP | sym::L_PAREN
                    ) =>
            {
                Ok(next.kind == TokenKind::Word)
            }
            _ => self.look_ahead(|p| {
                let path = p.path(PathContext::Expr)?;
                let kind = p.names.classify(&path);
                Ok(match p.peek() {
                    sym::STAR | sym::AMP => kind.is_type(),
                    // As in C++, what can be a declaration is one.
                    sym::L_PAREN if kind.is_type() => {
                        p.declared_name()?;
                        p.dims()?;
                        matches!(p.peek(), sym::EQ | sym::SEMI | sym::COMMA)
                    }
                    sym::LT => {
                        kind == NameKind::Unknown
                            && p.scan_angles().is_some_and(|len| p.is_ident(len))
                    }
                    _ => p.nth(0).kind == TokenKind::Word,
                })
            }),
        }
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let kind = match self.bump().text {
            sym::BREAK => StmtKind::Break,
            sym::CONTINUE => StmtKind::Continue,
            sym::DISCARD => StmtKind::Discard,
            _ if self.peek() == sym::SEMI => StmtKind::Return(None),
            _ => StmtKind::Return(Some(self.expr()?)),
        };
        self.expect_semicolon("statement").map(|()| kind)
    }

    /// Parses `if`, and each `else if` after it in a loop, since such chains run long.
    fn if_chain(&mut self) -> Parsed<StmtKind> {
        let (mut condition, mut then) = (self.keyword_and_condition()?, self.substatement()?);
        let mut earlier = Vec::<(Condition, Box<Stmt>, u32, Vec<Attribute>)>::new();
        let mut otherwise = None;
        while self.eat(sym::ELSE) {
            let start = self.at;
            if !self.look_ahead(|p| p.attributes().map(|_| p.peek() == sym::IF))? {
                otherwise = Some(self.substatement()?);
                break;
            }
            earlier.push((condition, then, start, self.attributes()?));
            (condition, then) = (self.keyword_and_condition()?, self.substatement()?);
        }
        let mut kind = StmtKind::If { condition, then, otherwise };
        while let Some((condition, then, start, attributes)) = earlier.pop() {
            self.grow()?;
            let otherwise = Some(Box::new(Stmt { attributes, kind, span: self.span_from(start) }));
            kind = StmtKind::If { condition, then, otherwise };
        }
        Ok(kind)
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.bump();
        self.expect(sym::L_PAREN)?;
        let start = self.at;
        let kind = self.simple_stmt()?;
        let init = Box::new(Stmt { attributes: Vec::new(), kind, span: self.span_from(start) });
        let condition = (self.peek() != sym::SEMI).then(|| self.condition()).transpose()?;
        self.expect(sym::SEMI)?;
        let step = (self.peek() != sym::R_PAREN).then(|| self.expr().map(Box::new)).transpose()?;
        self.expect(sym::R_PAREN)?;
        Ok(StmtKind::For { init, condition, step, body: self.substatement()? })
    }

    fn do_loop(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let body = self.substatement()?;
        self.expect(sym::WHILE)?;
        self.expect(sym::L_PAREN)?;
        let condition = self.enclosed(sym::R_PAREN, Self::expr)?;
        self.expect_semicolon("loop").map(|()| StmtKind::DoWhile { body, condition })
    }

    fn switch(&mut self) -> Parsed<StmtKind> {
        let value = self.keyword_and_condition()?;
        if self.peek() == sym::L_BRACE {
            return Ok(StmtKind::Switch { value, body: self.block()? });
        }
        // Without braces, the body is one statement and the labels in front of it.
        let start = self.at;
        let mut stmts = vec![self.stmt()?];
        while let Some(Stmt { kind: StmtKind::Case(_) | StmtKind::Default, .. }) = stmts.last() {
            stmts.push(self.stmt()?);
        }
        Ok(StmtKind::Switch { value, body: Block { stmts, span: self.span_from(start) } })
    }

    fn keyword_and_condition(&mut self) -> Parsed<Condition> {
        self.bump();
        self.expect(sym::L_PAREN)?;
        self.enclosed(sym::R_PAREN, Self::condition)
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if !self.is_at_decl()? {
            return Ok(Condition { decl: None, value: self.expr()? });
        }
        let start = self.at;
        let (ty, name) = (self.ty()?, self.declared_name()?);
        let ident = name.path.last.ident;
        self.names.declare(ident.name, NameKind::Value);
        if self.peek() != sym::EQ {
            return self.expected("`=`");
        }
        let kind =
            DeclKind::Variables(Declarators { ty, declarators: vec![self.declarator(name)?] });
        let decl = Decl {
            attributes: Vec::new(),
            templates: Vec::new(),
            kind,
            span: self.span_from(start),
        };
        let value = Expr { kind: ExprKind::Path(Box::new(ident.into())), span: ident.span };
        Ok(Condition { decl: Some(Box::new(decl)), value })
    }
}
