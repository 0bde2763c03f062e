//! The declarations of one function: its prototypes, its definition, and what each adds to it.

use dxil_hlsl_syntax::ast;

use super::attribute::Attributes;
use super::declare::FunctionDecl;
use super::function::{FunctionDeclId, Instance};
use super::scope::{ScopeKind, Symbol};
use super::{Checked, Checker, Env, Reported};
use crate::hir::FunctionId;

/// A declaration, and where it stands with the arguments of its templates in scope.
pub(super) type Redeclaration<'a> = (FunctionDecl<'a>, Env);

impl<'a> Checker<'a> {
    /// All the declarations of that name in that scope.
    pub(super) fn overloads(&self, decl: FunctionDecl) -> Vec<FunctionDeclId> {
        let symbols = self.scopes[decl.env.scope].all(decl.syntax.path.last.ident.name);
        symbols.filter_map(|s| if let Symbol::Function(id) = s { Some(id) } else { None }).collect()
    }

    /// Resolves those that take as many arguments as `decl` and are no templates, once for all.
    pub(super) fn resolve_overloads(&mut self, decl: FunctionDecl) {
        let (name, count) = (decl.syntax.path.last.ident.name, decl.syntax.params.len());
        if !self.instances.resolved.insert((decl.env.scope, name, count)) {
            return;
        }
        for id in self.overloads(decl) {
            let other = self.decls.function(id);
            if other.decl.templates.is_empty() && other.syntax.params.len() == count {
                self.attempt(|this| this.plain_function(id));
            }
        }
    }

    /// In the order of the source. An explicit specialisation stands alone.
    pub(super) fn declarations(&mut self, id: FunctionId) -> Vec<Redeclaration<'a>> {
        let id = self.instances.info[id].unsized_original.unwrap_or(id);
        let Instance { decl, env, .. } = self.instances.info[id];
        let (special, mut others): (Vec<_>, Vec<_>) = (self.distant_declarations(decl).into_iter())
            .partition(|other| other.decl.templates.iter().any(Vec::is_empty));
        for candidate in special.into_iter().filter(|it| it.syntax.body.is_some()) {
            if let Some(env) = self.attempt(|this| this.declares(candidate, id)) {
                return vec![(candidate, env)];
            }
        }
        let mut all = Vec::new();
        if decl.decl.templates.is_empty() {
            self.resolve_overloads(decl);
            let own =
                self.instances.info[id].declarations.iter().map(|&it| self.decls.function(it));
            all.extend(own.map(|it| (it, it.env)));
        } else {
            all.push((decl, env));
            // Templates that differ only in what enables them declare different functions.
            let apart = self.overloads(decl).into_iter().map(|other| self.decls.function(other));
            others
                .extend(apart.filter(|it| it.syntax.body.is_some() != decl.syntax.body.is_some()));
        }
        for other in others {
            all.extend(self.attempt(|this| this.declares(other, id)).map(|env| (other, env)));
        }
        all.sort_by_key(|(it, _)| (it.env.item, it.decl.span.start));
        all
    }

    /// Those outside the struct or namespace that may declare what `decl` does.
    fn distant_declarations(&self, decl: FunctionDecl) -> Vec<FunctionDecl<'a>> {
        let Some(by_owner) = self.decls.distant_bodies.get(&decl.syntax.path.last.ident.name)
        else {
            return Vec::new();
        };
        let own = match self.scopes[decl.env.scope].kind {
            ScopeKind::Struct(id) => by_owner.get(&Some(self.records.structs[id].name)),
            _ => None,
        };
        own.cloned().unwrap_or_else(|| {
            let mut all: Vec<_> = by_owner.values().flatten().copied().collect();
            all.sort_by_key(|it| it.env.item);
            all
        })
    }

    /// The declaration with the function's body.
    pub(super) fn definition(&mut self, id: FunctionId) -> Checked<Option<Redeclaration<'a>>> {
        let declarations = self.declarations(id);
        let mut definitions = declarations.into_iter().filter(|(it, _)| it.syntax.body.is_some());
        match (definitions.next(), definitions.next()) {
            (Some((first, _)), Some((second, env))) if !self.is_in_template() => {
                self.env = env;
                let first = first.env.at(first.syntax.path.span);
                Err(self.redefinition(second.syntax.path.last.ident, first))
            }
            (first, _) => Ok(first),
        }
    }

    pub(super) fn attributes_of(&mut self, id: FunctionId) -> Attributes<'a> {
        let mut all = Vec::new();
        for (FunctionDecl { decl, syntax, .. }, env) in self.declarations(id) {
            all.splice(..0, decl.attributes.iter().map(|it| (it, env)));
            if syntax.body.is_some() {
                break;
            }
        }
        Attributes(all)
    }

    /// The default argument that any declaration in sight gives a parameter.
    pub(super) fn default_argument(
        &mut self,
        id: FunctionId,
        index: usize,
    ) -> Option<(&'a ast::Expr, Env)> {
        let Instance { decl, env, .. } = self.instances.info[id];
        let default = |(decl, env): Redeclaration<'a>| {
            Some((decl.syntax.params[index].declarator.init.as_ref()?, env))
        };
        default((decl, env)).or_else(|| self.declarations(id).into_iter().find_map(default))
    }

    /// Fails unless `candidate` declares the function.
    fn declares(&mut self, candidate: FunctionDecl<'a>, id: FunctionId) -> Checked<Env> {
        let Instance { decl, owner, ref args, .. } = self.instances.info[id];
        let (syntax, args, home) = (candidate.syntax, args.clone(), decl.env.scope);
        if syntax.params.len() != decl.syntax.params.len()
            || syntax.is_const != decl.syntax.is_const
        {
            return Err(Reported);
        }
        let at = candidate.env.at(syntax.path.span);
        let (outer_lists, own_list) =
            match (decl.decl.templates.len(), &candidate.decl.templates[..]) {
                (0, lists) => (lists, None),
                (_, [outer @ .., own]) => (outer, Some(own)),
                (_, []) => return Err(Reported),
            };
        let mut env = candidate.env.in_scope(home);
        let mut around = candidate.env;
        if let Some(params) = outer_lists.last().filter(|params| !params.is_empty()) {
            let ScopeKind::Struct(id) = self.scopes[home].kind else { return Err(Reported) };
            let given: Vec<_> = self.records.structs[id].bound.iter().copied().map(Some).collect();
            around = self.bind_template(around, params, given.clone(), at)?.0;
            env = self.bind_template(env, params, given, at)?.0;
        }
        let named = self.within(around, |this| this.qualifier_scope(&syntax.path))?;
        if named.unwrap_or(candidate.env.scope) != home {
            return Err(Reported);
        }
        if let Some(params) = own_list.filter(|params| !params.is_empty()) {
            env = self.bind_template(env, params, args.iter().copied().map(Some).collect(), at)?.0;
        }
        self.within(env, |this| {
            let mut written =
                this.template_args(syntax.path.last.args.as_deref().unwrap_or_default())?;
            if own_list.is_some_and(Vec::is_empty) {
                let types: Vec<_> = this.written_params(id).iter().map(|param| param.ty).collect();
                written = this.deduce_args_of(decl, &written, &types, at)?.1;
            }
            let (params, result) = (this.params(syntax, owner)?, this.ty(&syntax.result)?.ty);
            let function = &this.program.functions[id];
            let is_same = params == function.params && result == function.result;
            if is_same && args.starts_with(&written) { Ok(env) } else { Err(Reported) }
        })
    }
}
