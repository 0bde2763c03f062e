//! Types and their modifiers.

use super::path::PathContext;
use super::{Parsed, Parser};
use crate::TokenKind;
use crate::ast::{Expr, Ident, Modifiers, Path, Type, TypeKind};
use crate::name::sym;

const MAX_DIMENSIONS: usize = 32;

impl Parser<'_> {
    /// Whether a keyword stands here that can only start a type.
    pub(super) fn is_at_type_keyword(&self) -> bool {
        match self.peek() {
            sym::STRUCT | sym::CLASS | sym::INTERFACE | sym::UNION | sym::ENUM => true,
            sym::TYPENAME | sym::AUTO => true,
            _ if self.is_at_decltype() => !self.is_at_decltype_qualifier(),
            sym::CONSTEXPR => self.nth(1).kind == TokenKind::Word,
            _ => self.modifier().is_some(),
        }
    }

    /// A type with no declarator after it, which therefore carries its own `[n]`.
    pub(super) fn abstract_type(&mut self) -> Parsed<Type> {
        let mut ty = self.ty()?;
        ty.dims = self.dims()?;
        ty.span.end = self.at;
        Ok(ty)
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (start, pack_matrix) = (self.at, self.nth(0).pack_matrix);
        let mut modifiers = self.modifiers();
        let has_keyword = matches!(self.peek(), sym::STRUCT | sym::CLASS);
        let kind = self.type_kind(modifiers)?;
        modifiers.set(Modifiers::ELABORATED, has_keyword && matches!(kind, TypeKind::Named(_)));
        // In `float line;` the keyword was meant as a name, and the error should say so.
        if self.peek() == sym::CONST || self.nth(1).kind == TokenKind::Word {
            modifiers |= self.modifiers();
        }
        match self.peek() {
            sym::STAR => self.fail("HLSL has no pointers"),
            sym::AMP | sym::AMP2 => self.fail("HLSL has no references; a parameter can be `inout`"),
            _ => Ok(Type {
                modifiers,
                kind,
                dims: Vec::new(),
                pack_matrix,
                span: self.span_from(start),
            }),
        }
    }

    pub(super) fn plain_type(&self, path: Path) -> Type {
        let (span, pack_matrix) = (path.span, self.tokens[path.span.start as usize].pack_matrix);
        Type {
            modifiers: Modifiers::empty(),
            kind: TypeKind::Named(path),
            dims: Vec::new(),
            pack_matrix,
            span,
        }
    }

    fn type_kind(&mut self, modifiers: Modifiers) -> Parsed<TypeKind> {
        match self.peek() {
            sym::STRUCT | sym::CLASS | sym::INTERFACE => self.nested(Self::record),
            sym::ENUM => self.nested(Self::enumeration),
            sym::UNION => self.fail("HLSL has no unions"),
            sym::CONSTEXPR if self.nth(1).kind == TokenKind::Word => {
                self.fail("HLSL has no `constexpr`; use `static const`")
            }
            _ if self.is_at_decltype() && !self.is_at_decltype_qualifier() => {
                Ok(TypeKind::Decltype(Box::new(self.decltype_operand()?)))
            }
            _ if self.eat(sym::AUTO) => Ok(TypeKind::Auto),
            _ if modifiers.intersects(Modifiers::UNSIGNED | Modifiers::SIGNED)
                && !self.is_at_type_name() =>
            {
                Ok(TypeKind::Named(
                    Ident { name: sym::INT, span: self.span_from(self.at - 1) }.into(),
                ))
            }
            _ if self.eat(sym::TYPENAME) || self.is_at_path() => {
                self.path(PathContext::Type).map(TypeKind::Named)
            }
            _ => self.expected("a type"),
        }
    }

    pub(super) fn is_at_decltype(&self) -> bool {
        matches!(self.peek(), sym::DECLTYPE | sym::DXC_DECLTYPE) && self.nth(1).text == sym::L_PAREN
    }

    pub(super) fn decltype_operand(&mut self) -> Parsed<Expr> {
        self.at += 2;
        self.enclosed(sym::R_PAREN, Self::expr)
    }

    fn is_at_type_name(&self) -> bool {
        let path = Path::from(Ident { name: self.peek(), span: self.here() });
        self.is_ident(0) && (self.is_ident(1) || self.names.classify(&path).is_type())
    }

    pub(super) fn dims(&mut self) -> Parsed<Vec<Option<Expr>>> {
        let mut dims = Vec::new();
        while self.peek() == sym::L_BRACKET && self.nth(1).text != sym::L_BRACKET {
            if dims.len() == MAX_DIMENSIONS {
                return self.fail(format!("an array has at most {MAX_DIMENSIONS} dimensions"));
            }
            self.bump();
            let len = |p: &mut Self| (p.peek() != sym::R_BRACKET).then(|| p.expr()).transpose();
            dims.push(self.enclosed(sym::R_BRACKET, len)?);
        }
        Ok(dims)
    }

    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::empty();
        while let Some(modifier) = self.modifier() {
            modifiers |= modifier;
            self.bump();
        }
        modifiers
    }

    fn modifier(&self) -> Option<Modifiers> {
        let modifier = match self.peek() {
            sym::CONST => Modifiers::CONST,
            sym::VOLATILE => Modifiers::VOLATILE,
            sym::ROW_MAJOR => Modifiers::ROW_MAJOR,
            sym::COLUMN_MAJOR => Modifiers::COLUMN_MAJOR,
            sym::UNORM => Modifiers::UNORM,
            sym::SNORM => Modifiers::SNORM,
            sym::UNSIGNED => Modifiers::UNSIGNED,
            sym::SIGNED => Modifiers::SIGNED,
            sym::GLOBALLYCOHERENT => Modifiers::GLOBALLYCOHERENT,
            sym::REORDERCOHERENT => Modifiers::REORDERCOHERENT,
            sym::PRECISE => Modifiers::PRECISE,
            sym::STATIC => Modifiers::STATIC,
            sym::EXTERN => Modifiers::EXTERN,
            sym::UNIFORM => Modifiers::UNIFORM,
            sym::GROUPSHARED => Modifiers::GROUPSHARED,
            sym::SHARED => Modifiers::SHARED,
            sym::INLINE => Modifiers::INLINE,
            sym::EXPORT => Modifiers::EXPORT,
            sym::IN => Modifiers::IN,
            sym::OUT => Modifiers::OUT,
            sym::INOUT => Modifiers::INOUT,
            sym::LINEAR => Modifiers::LINEAR,
            sym::CENTROID => Modifiers::CENTROID,
            sym::NOINTERPOLATION => Modifiers::NOINTERPOLATION,
            sym::NOPERSPECTIVE => Modifiers::NOPERSPECTIVE,
            sym::SAMPLE => Modifiers::SAMPLE,
            sym::CENTER => Modifiers::CENTER,
            sym::POINT => Modifiers::POINT,
            sym::LINE => Modifiers::LINE,
            sym::TRIANGLE => Modifiers::TRIANGLE,
            sym::LINEADJ => Modifiers::LINEADJ,
            sym::TRIANGLEADJ => Modifiers::TRIANGLEADJ,
            sym::INDICES => Modifiers::INDICES,
            sym::VERTICES => Modifiers::VERTICES,
            sym::PRIMITIVES => Modifiers::PRIMITIVES,
            sym::PAYLOAD => Modifiers::PAYLOAD,
            _ => return None,
        };
        // `sample` and its like are names too, unless another word follows.
        (self.peek().is_reserved() || self.nth(1).kind == TokenKind::Word).then_some(modifier)
    }
}
