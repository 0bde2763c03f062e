//! Expressions.

use super::path::PathContext;
use super::{NameKind, Parsed, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, IntSuffix, Literal, Path, Segment, UnaryOp};
use crate::name::sym;
use crate::{Name, TokenKind, literal};

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let mut left = self.assignment()?;
        while self.eat(sym::COMMA) {
            let right = self.assignment()?;
            left = self.node(start, ExprKind::Comma(Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    pub(super) fn initializer(&mut self) -> Parsed<Expr> {
        let start = self.at;
        if !self.eat(sym::L_BRACE) {
            return self.assignment();
        }
        let elements = self.nested(|p| p.list(sym::R_BRACE, Self::initializer))?;
        Ok(Expr { kind: ExprKind::InitList(elements), span: self.span_from(start) })
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|p| {
            let start = p.at;
            // Tables have numbers by the thousand.
            if p.nth(0).kind == TokenKind::Number
                && matches!(p.nth(1).text, sym::COMMA | sym::R_PAREN | sym::R_BRACE | sym::SEMI)
            {
                return Ok(Expr { kind: p.literal()?, span: p.span_from(start) });
            }
            let target = p.ternary()?;
            let Some(op) = assignment_op(p.peek()) else { return Ok(target) };
            p.bump();
            let value = Box::new(p.assignment()?);
            p.node(start, ExprKind::Assign { op, target: Box::new(target), value })
        })
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        self.nested(Self::ternary)
    }

    fn ternary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let condition = self.binary(0)?;
        if !self.eat(sym::QUESTION) {
            return Ok(condition);
        }
        let then = Box::new(self.enclosed(sym::COLON, Self::expr)?);
        let otherwise = Box::new(self.assignment()?);
        self.node(start, ExprKind::Conditional { condition: Box::new(condition), then, otherwise })
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr> {
        let start = self.at;
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::spelled(self.peek())
            && op.precedence() >= weakest
            && !(self.in_template_args && matches!(op, BinaryOp::Gt | BinaryOp::Shr))
        {
            self.bump();
            let left_height = std::mem::take(&mut self.height);
            let right = self.binary(op.precedence() + 1)?;
            self.height = self.height.max(left_height);
            left = self.node(start, ExprKind::Binary(op, Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    /// The expression from `start` to here, which stands above those just parsed.
    fn node(&mut self, start: u32, kind: ExprKind) -> Parsed<Expr> {
        self.grow()?;
        Ok(Expr { kind, span: self.span_from(start) })
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let op = match self.peek() {
            sym::PLUS => UnaryOp::Plus,
            sym::MINUS => UnaryOp::Neg,
            sym::BANG => UnaryOp::Not,
            sym::TILDE => UnaryOp::BitNot,
            sym::PLUS2 => UnaryOp::PreInc,
            sym::MINUS2 => UnaryOp::PreDec,
            sym::STAR | sym::AMP => return self.fail("HLSL has no pointers"),
            sym::SIZEOF => return self.size_of(),
            sym::L_PAREN if self.is_at_enclosed_type()? => return self.cast(),
            _ => return self.postfix(),
        };
        self.bump();
        let operand = self.operand()?;
        Ok(Expr { kind: ExprKind::Unary(op, operand), span: self.span_from(start) })
    }

    fn operand(&mut self) -> Parsed<Box<Expr>> {
        self.nested(Self::unary).map(Box::new)
    }

    /// Whether this `(` holds a type.
    fn is_at_enclosed_type(&mut self) -> Parsed<bool> {
        if self.nth(1).kind != TokenKind::Word && self.nth(1).text != sym::COLON2 {
            return Ok(false);
        }
        self.look_ahead(|p| {
            p.bump();
            if p.is_at_type_keyword() {
                p.modifiers();
                return Ok(p.peek() != sym::L_PAREN);
            }
            let may_go_on = matches!(
                p.nth(1).text,
                sym::R_PAREN | sym::LT | sym::COLON2 | sym::L_BRACKET | sym::CONST
            );
            if !(p.is_ident(0) && may_go_on || p.peek() == sym::COLON2 || p.is_at_decltype()) {
                return Ok(false);
            }
            let path = p.path(PathContext::Expr)?;
            Ok(match p.names.classify(&path) {
                NameKind::Type | NameKind::TypeTemplate => {
                    p.modifiers();
                    p.dims()?;
                    matches!(p.peek(), sym::R_PAREN | sym::STAR | sym::AMP)
                }
                NameKind::Unknown => p.eat(sym::R_PAREN) && p.can_only_start_operand(),
                NameKind::Value | NameKind::ValueTemplate => false,
            })
        })
    }

    fn can_only_start_operand(&self) -> bool {
        matches!(self.nth(0).kind, TokenKind::Word | TokenKind::Number)
            || matches!(self.peek(), sym::L_PAREN | sym::BANG | sym::TILDE)
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.bump();
        let ty = Box::new(self.enclosed(sym::R_PAREN, Self::abstract_type)?);
        let value = self.operand()?;
        self.node(start, ExprKind::Cast { ty, value })
    }

    fn size_of(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.bump();
        let kind = if self.peek() == sym::L_PAREN && self.is_at_enclosed_type()? {
            self.bump();
            ExprKind::SizeofType(Box::new(self.enclosed(sym::R_PAREN, Self::abstract_type)?))
        } else {
            ExprKind::SizeofValue(self.operand()?)
        };
        self.node(start, kind)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let mut expr = self.primary()?;
        loop {
            let text = self.peek();
            if text == sym::ARROW {
                return self.fail("HLSL has no `->`; use `.`, also after `this`");
            }
            if !is_postfix(text) {
                return Ok(expr);
            }
            expr = self.suffix(start, expr)?;
        }
    }

    /// One call, subscript, member, `++` or `--` after `expr`, which begins at `start`.
    #[inline]
    pub(super) fn suffix(&mut self, start: u32, expr: Expr) -> Parsed<Expr> {
        let (text, base) = (self.bump().text, Box::new(expr));
        let kind = match text {
            sym::L_PAREN => ExprKind::Call { callee: base, args: self.args()? },
            sym::L_BRACKET => ExprKind::Index {
                base,
                index: Box::new(self.enclosed(sym::R_BRACKET, Self::expr)?),
            },
            sym::DOT => self.member(base)?,
            sym::PLUS2 => ExprKind::Unary(UnaryOp::PostInc, base),
            _ => ExprKind::Unary(UnaryOp::PostDec, base),
        };
        self.node(start, kind)
    }

    fn args(&mut self) -> Parsed<Vec<Expr>> {
        self.list(sym::R_PAREN, Self::assignment)
    }

    fn member(&mut self, base: Box<Expr>) -> Parsed<ExprKind> {
        let is_marked_template = self.eat(sym::TEMPLATE);
        if self.is_at_owner() {
            let Path { global, mut qualifiers, last: member, span } =
                self.path(PathContext::Expr)?;
            let owner =
                qualifiers.pop().map(|last| Box::new(Path { global, qualifiers, last, span }));
            return Ok(ExprKind::Member { base, owner, member });
        }
        let ident = self.member_name()?;
        let has_args =
            self.peek() == sym::LT && (is_marked_template || self.opens_method_args(ident));
        let args = has_args.then(|| self.template_args()).transpose()?;
        Ok(ExprKind::Member { base, owner: None, member: Segment { ident, args } })
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let kind = match self.peek() {
            _ if self.is_at_path() || self.peek() == sym::OPERATOR => self.path_expr()?,
            sym::L_PAREN => {
                self.bump();
                self.enclosed(sym::R_PAREN, Self::expr)?.kind
            }
            sym::THIS => {
                self.bump();
                ExprKind::This
            }
            sym::STATIC_CAST => self.static_cast()?,
            sym::UNSIGNED | sym::TYPENAME => {
                let ty = Box::new(self.ty()?);
                self.expect(sym::L_PAREN)?;
                ExprKind::Construct { ty, args: self.args()? }
            }
            _ => self.literal()?,
        };
        Ok(Expr { kind, span: self.span_from(start) })
    }

    fn path_expr(&mut self) -> Parsed<ExprKind> {
        let path = self.path(PathContext::Expr)?;
        if self.peek() != sym::L_PAREN || !self.names.classify(&path).is_type() {
            return Ok(ExprKind::Path(Box::new(path)));
        }
        self.bump();
        Ok(ExprKind::Construct { ty: Box::new(self.plain_type(path)), args: self.args()? })
    }

    fn static_cast(&mut self) -> Parsed<ExprKind> {
        self.bump();
        let Ok([ty]) = <[_; 1]>::try_from(self.angle_list(Self::abstract_type)?) else {
            return self.fail("`static_cast` takes one type");
        };
        self.expect(sym::L_PAREN)?;
        let value = Box::new(self.enclosed(sym::R_PAREN, Self::expr)?);
        Ok(ExprKind::Cast { ty: Box::new(ty), value })
    }

    fn literal(&mut self) -> Parsed<ExprKind> {
        let text = self.peek();
        let value = match self.nth(0).kind {
            TokenKind::Number => literal::number(text.as_str()),
            TokenKind::Char => literal::character(text.as_str()).map(|value| Literal::Int {
                value,
                suffix: IntSuffix::None,
                is_decimal: true,
            }),
            TokenKind::String => return Ok(ExprKind::Literal(self.strings())),
            _ if matches!(text, sym::TRUE | sym::FALSE) => Ok(Literal::Bool(text == sym::TRUE)),
            _ => return self.expected("an expression"),
        };
        let kind = value.map(ExprKind::Literal).unwrap_or_else(|message| {
            self.error(self.here(), message);
            ExprKind::Error
        });
        self.bump();
        Ok(kind)
    }

    fn strings(&mut self) -> Literal {
        let mut text = String::new();
        while self.nth(0).kind == TokenKind::String {
            text += &literal::unquote(self.bump().text.as_str());
        }
        Literal::String(Name::new(&text))
    }
}

/// For `=` and its compounds, the operator that they apply.
pub(super) fn is_postfix(text: Name) -> bool {
    matches!(text, sym::L_PAREN | sym::L_BRACKET | sym::DOT | sym::PLUS2 | sym::MINUS2)
}

fn assignment_op(text: Name) -> Option<Option<BinaryOp>> {
    Some(Some(match text {
        sym::EQ => return Some(None),
        sym::PLUS_EQ => BinaryOp::Add,
        sym::MINUS_EQ => BinaryOp::Sub,
        sym::STAR_EQ => BinaryOp::Mul,
        sym::SLASH_EQ => BinaryOp::Div,
        sym::PERCENT_EQ => BinaryOp::Rem,
        sym::AMP_EQ => BinaryOp::BitAnd,
        sym::PIPE_EQ => BinaryOp::BitOr,
        sym::CARET_EQ => BinaryOp::BitXor,
        sym::SHL_EQ => BinaryOp::Shl,
        sym::SHR_EQ => BinaryOp::Shr,
        _ => return None,
    }))
}
