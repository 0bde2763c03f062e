//! Enums.

use dxil_hlsl_syntax::{Name, ast};

use super::{Checked, Checker, Rank};
use crate::constant;
use crate::names::{EnumDecl, EnumDeclId, ScopeId, ScopeKind, Symbol};
use crate::types::{Enum, EnumId, Scalar, Type, Variant};

impl<'a> Checker<'a> {
    pub(super) fn enum_type(&mut self, id: EnumDeclId) -> Checked<EnumId> {
        let EnumDecl { syntax, env } = self.decls.enumeration(id);
        let anonymous = || ast::Ident { name: Name::new("anonymous"), span: syntax.span };
        let ident = syntax.ident.unwrap_or_else(anonymous);
        self.lazily(
            (env, ident),
            |known| known.enums.entry(id).or_default(),
            |this| {
                let decl = this.id_of(Symbol::Enum(id));
                if this.is_shared(env, Rank::Type) {
                    return this.ask(env, |cx| cx.enum_def(decl)).copied();
                }
                let defined = this.define_enum(syntax, ident.name)?;
                let tag = this
                    .tag(decl, syntax.ident.is_none(), &[])
                    .wrapping_add(this.hidden_depth(env.scope));
                Ok(this.defs.types.enums.intern(decl, || Enum { tag, ..defined }))
            },
        )
    }

    fn define_enum(&mut self, syntax: &'a ast::Enum, ident: Name) -> Checked<Enum> {
        self.require_version(2017, syntax.span, "enums")?;
        let written = syntax.underlying.as_ref().map_or(Ok(Type::INT.into()), |ty| self.ty(ty))?;
        let Some(underlying) = self.integer_scalar(written.ty) else {
            return self.fail(syntax.span, "an enum's underlying type is an integer");
        };
        let (name, outer) =
            (self.qualified_name(self.env.scope, ident.as_str()), self.outer_path(self.env.scope));
        let fixed = (syntax.is_scoped || syntax.underlying.is_some()).then_some(underlying);
        self.env.scope = self.decls.new_scope(self.env.scope, ScopeKind::Enum);
        let mut values: Vec<i128> = Vec::new();
        for ast::Variant { ident, value } in &syntax.variants {
            let next = values.last().map_or(0, |it| it + 1);
            let value = value.as_ref().map_or(Ok(next), |value| self.constant_int(value))?;
            // Until the closing brace, a variant is a plain integer.
            let scalar = fixed.unwrap_or_else(|| holding(&[value]));
            let bits = constant::int(value as u64, scalar);
            self.define(ident.name, Symbol::Value(bits, Type::scalar(scalar)));
            values.push(value);
        }
        let underlying = fixed.unwrap_or_else(|| holding(&values));
        let variant = |(ast::Variant { ident, .. }, &value): (&ast::Variant, &i128)| {
            let bits = constant::int(value as u64, underlying);
            (ident.name, Variant { bits, at: self.at(ident.span) })
        };
        Ok(Enum {
            name,
            ident,
            outer,
            tag: 0,
            underlying,
            is_scoped: syntax.is_scoped,
            is_stored_unsigned: fixed.is_none()
                && underlying == Scalar::I32
                && values.iter().all(|&it| it >= 0),
            variants: syntax.variants.iter().zip(&values).map(variant).collect(),
        })
    }

    /// Where `E::name` is sought.
    pub(super) fn enum_scope(&mut self, id: EnumId) -> ScopeId {
        *self.known.enum_scopes.entry(id).or_insert_with(|| {
            let scope = self.decls.new_scope(self.root, ScopeKind::Enum);
            for (&name, variant) in &self.defs.types[id].variants {
                self.decls[scope].replace(name, Symbol::Value(variant.bits, Type::Enum(id)));
            }
            scope
        })
    }
}

/// The type of an enum that names none.
fn holding(values: &[i128]) -> Scalar {
    let holds = |&scalar: &Scalar| values.iter().all(|&it| constant::holds(scalar, it));
    [Scalar::I32, Scalar::U32, Scalar::I64].into_iter().find(holds).unwrap_or(Scalar::U64)
}
