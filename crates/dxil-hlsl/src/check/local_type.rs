//! Structs, enums and aliases that are declared in a body.
//!
//! They are worked out apart from the body's variables, so what they need of those is settled here.

use dxil_hlsl_syntax::ast::{self, DeclKind};
use dxil_hlsl_syntax::{Name, TokenKind};
use rustc_hash::FxHashSet;

use super::stmt::Variable;
use super::{Checked, Checker, Lazy, Reported};
use crate::names::{ScopeKind, Symbol};

impl<'a> Checker<'a> {
    /// Declares all that `decl` does but variables.
    pub(super) fn declare_in_body(&mut self, decl: &'a ast::Decl) -> Checked<()> {
        let variables = self.variables_named_in(decl);
        self.open_block_scope()?;
        for &(name, variable) in &variables {
            self.define(name, self.seen_from_type(variable));
        }
        self.open_block_scope()?;
        match &decl.kind {
            DeclKind::Variables(it) => {
                self.decls.declare_inline_type(self.env, &it.ty, None);
                self.report_declarations();
            }
            _ => self.declare(decl),
        }
        // `__decltype` and `sizeof` may name any variable.
        if let (DeclKind::Typedef(it), [], [_, ..]) =
            (&decl.kind, &decl.templates[..], &variables[..])
        {
            for declarator in &it.declarators {
                if let Some(Symbol::Alias(id)) = self.declared_at(declarator.ident.span) {
                    let ty = self.aliased_type(self.decls.alias(id));
                    self.known.aliases.insert(id, Lazy::Known(ty));
                }
            }
        }
        Ok(())
    }

    pub(super) fn open_block_scope(&mut self) -> Checked<()> {
        let body = self.frame.key.ok_or(Reported)?;
        self.env.scope = self.decls.new_scope(self.env.scope, ScopeKind::Block(body));
        Ok(())
    }

    fn variables_named_in(&self, decl: &ast::Decl) -> Vec<(Name, Variable)> {
        let tokens = &self.item(self.env).tokens[decl.span.start as usize..decl.span.end as usize];
        let mut seen = FxHashSet::default();
        let names = tokens.iter().filter(|it| it.kind == TokenKind::Word && seen.insert(it.text));
        names.filter_map(|it| Some((it.text, self.variable(it.text)?.ok()?))).collect()
    }

    fn seen_from_type(&self, variable: Variable) -> Symbol {
        match variable {
            Variable::Static(id) => Symbol::Local(Some(id)),
            Variable::Local(id) => match &self.frame.body.locals[id] {
                local if let Some(&[bits]) = local.value.as_deref() => {
                    Symbol::Value(bits, local.ty)
                }
                _ => Symbol::Local(None),
            },
        }
    }
}
