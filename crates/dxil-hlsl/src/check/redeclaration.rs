//! The declarations of one function: its prototypes, its definition, and what each adds to it.

use dxil_hlsl_syntax::ast;

use super::attribute::Attributes;
use super::function::Instance;
use super::{Checked, Checker, Reported};
use crate::hir::FunctionId;
use crate::names::{Env, FunctionDecl, FunctionDeclId, ScopeKind, Symbol, differs_in_result};

/// A declaration, and where it stands with the arguments of its templates in scope.
pub(super) type Redeclaration<'a> = (FunctionDecl<'a>, Env);

impl<'a> Checker<'a> {
    /// All the declarations of that name in that scope.
    pub(super) fn overloads(
        &self,
        decl: FunctionDecl,
    ) -> impl Iterator<Item = FunctionDeclId> + use<'_, 'a> {
        self.decls[decl.env.scope]
            .all(decl.syntax.path.last.ident.name)
            .filter_map(Symbol::as_function)
    }

    /// In the order of the source. An explicit specialisation stands alone.
    pub(super) fn declarations_of(
        &mut self,
        function: FunctionId,
    ) -> Checked<Vec<Redeclaration<'a>>> {
        let instance = self.instance_of(function)?;
        let own = self.own_declarations(&instance)?;
        Ok(self.with_distant_declarations(own, &instance))
    }

    /// Those in the scope that the function belongs to, in order.
    pub(super) fn own_declarations(
        &mut self,
        instance: &Instance<'a>,
    ) -> Checked<Vec<Redeclaration<'a>>> {
        let Instance { id, decl, env, .. } = *instance;
        let name = decl.syntax.path.last.ident.name;
        if !self.decls[decl.env.scope].prototypes.contains(&name) {
            return Ok(vec![(decl, env)]);
        }
        let is_template = !decl.decl.templates.is_empty();
        let all: Vec<_> = self.overloads(decl).collect();
        let types = instance.written_params().iter().map(|it| it.ty).collect();
        let likely = (!is_template).then(|| self.overloads_taking(&all, types)).flatten();
        let mut found = Vec::new();
        for other_id in likely.unwrap_or(all) {
            let other = self.decls.function(other_id);
            if other_id == id {
                found.push((decl, env));
            } else if other.decl.templates.is_empty() == is_template
                || other.env.scope != decl.env.scope
            {
            } else if !is_template {
                found.extend(self.redeclares(other, instance)?.then_some((other, other.env)));
            // Templates that differ only in what enables them declare different functions.
            } else if other.syntax.body.is_none() || decl.syntax.body.is_none() {
                found.extend(
                    self.quietly(|this| this.declares(other, instance)).map(|env| (other, env)),
                );
            }
        }
        Ok(found)
    }

    /// For two declarations in one scope that are no templates.
    fn redeclares(&mut self, other: FunctionDecl<'a>, instance: &Instance<'a>) -> Checked<bool> {
        let (syntax, own) = (other.syntax, instance.decl.syntax);
        if (syntax.params.len(), syntax.is_const) != (own.params.len(), own.is_const) {
            return Ok(false);
        }
        let types = |this: &mut Self| {
            Ok((this.params(syntax, instance.owner)?, this.ty(&syntax.result)?.ty))
        };
        match self.quietly(|this| this.apart(other.env, types)) {
            Some((params, result)) if params == instance.params && result != instance.result => {
                let mut both = [other, instance.decl];
                both.sort_by_key(|it| (it.env.item, it.decl.span.start));
                let [first, at] = both.map(|it| self.at_in(it.env, it.syntax.path.span));
                Err(self.report(differs_in_result(own.path.last.ident.name, at, first)))
            }
            found => Ok(found.is_some_and(|(params, _)| params == instance.params)),
        }
    }

    pub(super) fn with_distant_declarations(
        &mut self,
        mut all: Vec<Redeclaration<'a>>,
        instance: &Instance<'a>,
    ) -> Vec<Redeclaration<'a>> {
        for other in self.distant_declarations(instance.decl) {
            let is_special = other.decl.templates.iter().any(Vec::is_empty);
            match self.quietly(|this| this.declares(other, instance)) {
                Some(env) if is_special && other.syntax.body.is_some() => {
                    return vec![(other, env)];
                }
                Some(env) if !is_special => all.push((other, env)),
                _ => {}
            }
        }
        all.sort_by_key(|(it, _)| (it.env.item, it.decl.span.start));
        all
    }

    /// Those outside the struct or namespace that may declare what `decl` does.
    fn distant_declarations(&self, decl: FunctionDecl) -> Vec<FunctionDecl<'a>> {
        let owner = match self.decls[decl.env.scope].kind {
            ScopeKind::Struct(id) => Some(self.defs.types[id].ident),
            _ => None,
        };
        let mut all = Vec::new();
        for by_owner in self.decls.distant_bodies(decl.syntax.path.last.ident.name) {
            match owner.and_then(|it| by_owner.get(&Some(it))) {
                Some(own) => all.extend(own),
                None => all.extend(by_owner.values().flatten()),
            }
        }
        all.sort_by_key(|it: &FunctionDecl| (it.env.item, it.decl.span.start));
        all
    }

    pub(super) fn attributes_of(&mut self, id: FunctionId) -> Checked<Attributes<'a>> {
        let mut all = Vec::new();
        for (FunctionDecl { decl, syntax, .. }, env) in self.declarations_of(id)? {
            // The last one written counts, so it comes first.
            all.splice(..0, decl.attributes.iter().rev().map(|it| (it, env)));
            if syntax.body.is_some() {
                break;
            }
        }
        Ok(Attributes(all))
    }

    /// The default argument that any declaration gives a parameter.
    pub(super) fn default_argument(
        &mut self,
        id: FunctionId,
        index: usize,
    ) -> Option<(&'a ast::Expr, Env)> {
        let default = |(decl, env): Redeclaration<'a>| {
            Some((decl.syntax.params[index].declarator.init.as_ref()?, env))
        };
        let instance = self.instance_of(id).ok()?;
        default((instance.decl, instance.env)).or_else(|| {
            let own = self.own_declarations(&instance).ok()?;
            let distant = self.with_distant_declarations(Vec::new(), &instance);
            own.into_iter().chain(distant).find_map(default)
        })
    }

    /// Fails unless `candidate` declares the function.
    fn declares(&mut self, candidate: FunctionDecl<'a>, instance: &Instance<'a>) -> Checked<Env> {
        let Instance { decl, owner, ref args, .. } = *instance;
        let (syntax, home) = (candidate.syntax, decl.env.scope);
        if syntax.params.len() != decl.syntax.params.len()
            || syntax.is_const != decl.syntax.is_const
        {
            return Err(Reported);
        }
        let at = self.at_in(candidate.env, syntax.path.span);
        let (outer_lists, own_list) =
            match (decl.decl.templates.len(), &candidate.decl.templates[..]) {
                (0, lists) => (lists, None),
                (_, [outer @ .., own]) => (outer, Some(own)),
                (_, []) => return Err(Reported),
            };
        let mut env = candidate.env.in_scope(home);
        let mut around = candidate.env;
        if let Some(params) = outer_lists.last().filter(|params| !params.is_empty()) {
            let given: Vec<_> = self.decls[home].bound.iter().copied().map(Some).collect();
            around = self.bind_template(around, params, given.clone(), at)?.0;
            env = self.bind_template(env, params, given, at)?.0;
        }
        let named = self.apart(around, |this| this.qualifier_scope(&syntax.path))?;
        if named.unwrap_or(candidate.env.scope) != home {
            return Err(Reported);
        }
        if let Some(params) = own_list.filter(|params| !params.is_empty()) {
            env = self.bind_template(env, params, args.iter().copied().map(Some).collect(), at)?.0;
        }
        self.apart(env, |this| {
            let mut written =
                this.template_args(syntax.path.last.args.as_deref().unwrap_or_default())?;
            if own_list.is_some_and(Vec::is_empty) {
                let types: Vec<_> =
                    instance.written_params().iter().map(|param| param.ty).collect();
                written = this.deduce_args_of(decl, &written, &types, at)?.1;
            }
            let (params, result) = (this.params(syntax, owner)?, this.ty(&syntax.result)?.ty);
            let is_same = params == instance.params && result == instance.result;
            if is_same && args.starts_with(&written) { Ok(env) } else { Err(Reported) }
        })
    }
}
