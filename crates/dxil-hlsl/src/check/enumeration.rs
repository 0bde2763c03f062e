//! Enums.

use dxil_hlsl_syntax::{Name, ast};

use super::{Checked, Checker, Rank};
use crate::constant;
use crate::names::{EnumDecl, EnumDeclId, ScopeId, ScopeKind, Symbol};
use crate::types::{Enum, EnumId, Type, Variant};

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
        let mut defined = Enum {
            name: self.qualified_name(self.env.scope, ident.as_str()),
            ident,
            outer: self.outer_path(self.env.scope),
            tag: 0,
            underlying,
            is_scoped: syntax.is_scoped,
            is_stored_unsigned: !syntax.is_scoped && syntax.underlying.is_none(),
            variants: Default::default(),
        };
        self.env.scope = self.decls.new_scope(self.env.scope, ScopeKind::Enum);
        let mut next = 0;
        for ast::Variant { ident, value } in &syntax.variants {
            let value = value.as_ref().map_or(Ok(next), |value| self.constant_int(value))?;
            let bits = constant::int(value as u64, underlying);
            // Until the closing brace, a variant is a plain integer.
            self.define(ident.name, Symbol::Value(bits, Type::scalar(underlying)));
            defined.variants.insert(ident.name, Variant { bits, at: self.at(ident.span) });
            defined.is_stored_unsigned &= value >= 0;
            next = value + 1;
        }
        Ok(defined)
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
