//! Structs, enums and `cbuffer` blocks.

use super::path::PathContext;
use super::{NameKind, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{Annotations, Buffer, Decl, DeclKind, Enum, Struct, Type, TypeKind, Variant};
use crate::name::sym;

impl Parser<'_> {
    /// Parses from `struct` on: a definition, a declaration, or a mere use as in `struct S s`.
    pub(super) fn record(&mut self) -> Parsed<TypeKind> {
        let start = self.at;
        let is_template =
            start > 0 && matches!(self.tokens[start as usize - 1].text, sym::GT | sym::SHR);
        let keyword = self.bump().text;
        let (is_interface, is_class) = (keyword == sym::INTERFACE, keyword == sym::CLASS);
        let attributes = self.attributes()?;
        let path = self.is_at_path().then(|| self.path(PathContext::Type)).transpose()?;
        let path = match path {
            Some(path) if !matches!(self.peek(), sym::L_BRACE | sym::COLON | sym::SEMI) => {
                return Ok(TypeKind::Named(path));
            }
            path => path,
        };
        if let Some(path) = &path {
            let kind = if is_template { NameKind::TypeTemplate } else { NameKind::Type };
            self.names.declare_member(path.last.ident.name, kind);
        }
        let bases = self.bases()?;
        let members = match path.is_some() && self.peek() == sym::SEMI {
            true => None,
            false => Some(self.scoped(|p| p.members(false))?),
        };
        let span = self.span_from(start);
        Ok(TypeKind::Struct(Box::new(Struct {
            is_interface,
            is_class,
            attributes,
            path,
            bases,
            members,
            span,
        })))
    }

    fn bases(&mut self) -> Parsed<Vec<Type>> {
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { sym::COLON } else { sym::COMMA }) {
            self.eat_access();
            bases.push(self.ty()?);
        }
        Ok(bases)
    }

    fn eat_access(&mut self) -> bool {
        if matches!(self.peek(), sym::PROTECTED | sym::PRIVATE) {
            let (flag, message) = (Diagnostic::<()>::NO_EFFECT, "everything is public in HLSL");
            self.diagnostics.push(Diagnostic::warning(flag, self.here(), message));
        }
        self.eat(sym::PUBLIC) || self.eat(sym::PROTECTED) || self.eat(sym::PRIVATE)
    }

    fn members(&mut self, is_buffer: bool) -> Parsed<Vec<Decl>> {
        self.expect(sym::L_BRACE)?;
        self.enclosed(sym::R_BRACE, |p| {
            let mut members = Vec::new();
            while p.peek() != sym::R_BRACE && !p.is_at_end() {
                let start = p.at;
                if p.eat_access() {
                    p.expect(sym::COLON)?;
                } else if is_buffer && p.eat(sym::NAMESPACE) {
                    let name = p.ident()?.name;
                    let kind = DeclKind::Namespace(name, p.nested(|p| p.members(true))?);
                    let (attributes, templates) = Default::default();
                    members.push(Decl { attributes, templates, kind, span: p.span_from(start) });
                } else if !p.eat(sym::SEMI) {
                    let Ok(member) = p.nested(Self::decl).inspect_err(|_| p.recover(start)) else {
                        continue;
                    };
                    if let (DeclKind::Function(it), [_, ..]) = (&member.kind, &member.templates[..])
                    {
                        p.names.declare_method_template(it.path.last.ident.name);
                    }
                    members.push(member);
                }
            }
            Ok(members)
        })
    }

    pub(super) fn enumeration(&mut self) -> Parsed<TypeKind> {
        let start = self.at;
        self.bump();
        let is_scoped = self.eat(sym::CLASS) || self.eat(sym::STRUCT);
        if self.is_at_path() && !matches!(self.nth(1).text, sym::L_BRACE | sym::COLON | sym::SEMI) {
            return self.path(PathContext::Type).map(TypeKind::Named);
        }
        let ident = self.is_ident(0).then(|| self.take_ident());
        if let Some(ident) = ident {
            self.names.declare_member(ident.name, NameKind::Type);
        }
        let underlying = self.eat(sym::COLON).then(|| self.ty()).transpose()?;
        let mut variants = Vec::new();
        if self.peek() != sym::SEMI {
            self.expect(sym::L_BRACE)?;
            variants = self.list(sym::R_BRACE, |p| {
                let ident = p.ident()?;
                Ok(Variant { ident, value: p.eat(sym::EQ).then(|| p.conditional()).transpose()? })
            })?;
        }
        for variant in variants.iter().filter(|_| !is_scoped) {
            self.names.declare(variant.ident.name, NameKind::Value);
        }
        let span = self.span_from(start);
        Ok(TypeKind::Enum(Box::new(Enum { ident, is_scoped, underlying, variants, span })))
    }

    pub(super) fn buffer(&mut self) -> Parsed<Buffer> {
        let is_tbuffer = self.bump().text == sym::TBUFFER;
        let ident = self.ident()?;
        let Annotations { registers, pack_offset, .. } = self.annotations()?;
        if let Some(offset) = pack_offset {
            self.error(offset.span, "`packoffset` places a member, and not the buffer");
        }
        Ok(Buffer { is_tbuffer, ident, registers, members: self.members(true)? })
    }

    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let scope = self.names.enter();
        let result = parse(self);
        self.names.leave(scope);
        result
    }
}
