//! Functions: their signatures, template instances, and finding and checking their bodies.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Name, Note, Place};
use la_arena::{ArenaMap, Idx};
use rustc_hash::FxHashMap;

use super::declare::FunctionDecl;
use super::scope::{ScopeId, ScopeKind, Symbol};
use super::template::TemplateArg;
use super::{Checked, Checker, Env, Qualified, Reported};
use crate::hir::{Function, FunctionId, Param, Passing};
use crate::types::{Struct, Type};

pub(super) type FunctionDeclId = Idx<FunctionDecl<'static>>;

/// How many template instances one unit may have, so that endless instantiation ends.
pub(crate) const MAX_TEMPLATE_INSTANCES: usize = 10_000;

#[derive(Default)]
pub(super) struct Instances<'a> {
    pub info: ArenaMap<FunctionId, Instance<'a>>,
    ids: FxHashMap<Key, FunctionId>,
    templates: usize,
}

/// What makes two declarations declare the same function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    scope: ScopeId,
    name: Name,
    params: Vec<Param>,
    args: Vec<TemplateArg>,
    is_const: bool,
    /// Two templates can give one signature and yet be different functions.
    template: Option<FunctionDeclId>,
}

pub(super) struct Instance<'a> {
    /// The first declaration that was looked at.
    pub decl: FunctionDecl<'a>,
    /// The same, with the template's arguments in scope.
    pub env: Env,
    pub args: Vec<TemplateArg>,
    /// The struct of a method that isn't `static`.
    pub owner: Option<Idx<Struct>>,
    /// The first call, or the definition of a root.
    pub reached_from: Option<Place>,
}

impl<'a> Checker<'a> {
    /// The function that a declaration declares, unless that is a template.
    pub(super) fn plain_function(&mut self, id: FunctionDeclId) -> Checked<FunctionId> {
        let decl = self.decls.function(id);
        self.lazily(
            (decl.env, decl.syntax.path.last.ident),
            |this| &mut this.decls.function_mut(id).instance,
            |this| this.instantiate(id, Vec::new()),
        )
    }

    /// Runs with the template's arguments, if there are any, in scope.
    pub(super) fn instantiate(
        &mut self,
        id: FunctionDeclId,
        args: Vec<TemplateArg>,
    ) -> Checked<FunctionId> {
        let decl = self.decls.function(id);
        let (syntax, scope) = (decl.syntax, decl.env.scope);
        let is_static = syntax.result.modifiers.contains(Modifiers::STATIC);
        let owner = match self.scopes[scope].kind {
            ScopeKind::Struct(id) if !is_static => Some(id),
            _ => None,
        };
        let result = self.ty(&syntax.result)?;
        let params = self.params(syntax, owner)?;
        let ident = syntax.path.last.ident;
        let template = (!decl.decl.templates.is_empty()).then(|| self.first_template(id));
        let key =
            Key { scope, name: ident.name, params, args, is_const: syntax.is_const, template };
        if let Some(&known) = self.instances.ids.get(&key) {
            return self.redeclare(known, result.ty, ident);
        }
        let name = format!("{}{}", ident.name, self.display_args(&key.args));
        let function = self.program.functions.alloc(Function {
            name: self.qualified_name(scope, &name),
            symbol: String::new(),
            params: key.params.clone(),
            result: result.ty,
            precise: result.qualifiers.precise,
            is_external: false,
            body: None,
            at: self.at(ident.span),
        });
        let (env, args) = (self.env, key.args.clone());
        self.instances
            .info
            .insert(function, Instance { decl, env, args, owner, reached_from: None });
        self.instances.ids.insert(key, function);
        Ok(function)
    }

    /// The prototype of a template, if it has one before `id`, or else `id`.
    fn first_template(&self, id: FunctionDeclId) -> FunctionDeclId {
        let decl = self.decls.function(id);
        let is_prototype = |&other: &FunctionDeclId| {
            let other = self.decls.function(other);
            other.syntax.body.is_none()
                && other.decl.templates.last().map(Vec::len)
                    == decl.decl.templates.last().map(Vec::len)
                && other.syntax.params.len() == decl.syntax.params.len()
        };
        self.overloads(decl).into_iter().find(is_prototype).unwrap_or(id)
    }

    /// All the declarations of that name in that scope.
    pub(super) fn overloads(&self, decl: FunctionDecl) -> Vec<FunctionDeclId> {
        let symbols = self.scopes[decl.env.scope].all(decl.syntax.path.last.ident.name);
        symbols.filter_map(|s| if let Symbol::Function(id) = s { Some(id) } else { None }).collect()
    }

    fn redeclare(
        &mut self,
        id: FunctionId,
        result: Type,
        ident: ast::Ident,
    ) -> Checked<FunctionId> {
        let first = &self.program.functions[id];
        if first.result == result {
            return Ok(id);
        }
        let message =
            format!("`{}` differs from another of its name only in its result", ident.name);
        let error = Diagnostic::error(self.at(ident.span), message);
        Err(self.report(error.with_note(Some(first.at), "the other is here")))
    }

    pub(super) fn is_in_template(&self) -> bool {
        self.ancestors(self.env.scope).any(|scope| self.scopes[scope].kind == ScopeKind::Template)
    }

    fn params(
        &mut self,
        syntax: &'a ast::Function,
        owner: Option<Idx<Struct>>,
    ) -> Checked<Vec<Param>> {
        let this = owner.map(|id| Param { ty: Type::Struct(id), passing: Passing::Reference });
        let written = syntax.params.iter().map(|param| {
            let ty = self.declared_type(&param.ty, &param.declarator)?.ty;
            if self.is_unsized(ty) && self.program.types.contents(ty).has_number {
                let message =
                    "a parameter that is an array of numbers without a length is not supported";
                return Err(self.report(Diagnostic::unsupported(self.at(param.span), message)));
            }
            let passing = match param.ty.modifiers {
                modifiers if modifiers.contains(Modifiers::GROUPSHARED) => Passing::Reference,
                modifiers if modifiers.contains(Modifiers::INOUT) => Passing::InOut,
                modifiers if modifiers.contains(Modifiers::OUT) => Passing::Out,
                _ => Passing::In,
            };
            Ok(Param { ty, passing })
        });
        this.map(Ok).into_iter().chain(written).collect()
    }

    /// The parameters that a call writes arguments for.
    pub(super) fn written_params(&self, id: FunctionId) -> &[Param] {
        let has_this = self.instances.info[id].owner.is_some();
        &self.program.functions[id].params[usize::from(has_this)..]
    }

    /// `ns::f(float3, out int)`
    pub(super) fn display_function(&self, id: FunctionId) -> String {
        let param = |param: &Param| {
            let direction = match param.passing {
                Passing::In | Passing::Reference => "",
                Passing::Out => "out ",
                Passing::InOut => "inout ",
            };
            format!("{direction}{}", self.display(param.ty))
        };
        let params: Vec<_> = self.written_params(id).iter().map(param).collect();
        format!("{}({})", self.program.functions[id].name, params.join(", "))
    }

    /// Makes the function a part of the program.
    pub(super) fn reach(&mut self, id: FunctionId, from: Place) {
        if self.instances.info[id].reached_from.is_none() {
            self.instances.info[id].reached_from = Some(from);
            self.program.functions[id].symbol = self.unique_symbol(self.display_function(id));
            self.pending.push_back(id);
        }
    }

    pub(super) fn make_external(&mut self, id: FunctionId) {
        let symbol = self.mangle(id);
        let function = &mut self.program.functions[id];
        (function.symbol, function.is_external) = (symbol, true);
    }

    pub(super) fn check_body(&mut self, id: FunctionId) {
        let first_new = self.diagnostics.len();
        let instance = &self.instances.info[id];
        let (env, from) = (instance.env, instance.reached_from);
        _ = self.within(env, |this| {
            let is_instance = this.is_in_template();
            this.instances.templates += usize::from(is_instance);
            if is_instance && this.instances.templates > MAX_TEMPLATE_INSTANCES {
                this.pending.clear();
                let message =
                    format!("there are more than {MAX_TEMPLATE_INSTANCES} template instances");
                return Err(this.error(this.program.functions[id].at, message));
            }
            let Some((decl, env)) = this.definition(id)? else { return this.leave_undefined(id) };
            this.env = env;
            let result = this.define_function(id, decl.syntax);
            let first_error = this.diagnostics[first_new..].iter_mut().find(|d| d.is_error());
            if let Some(error) = first_error.filter(|_| is_instance) {
                let name = &this.program.functions[id].name;
                error.notes.push(Note { message: format!("in `{name}`, used here"), place: from });
            }
            result
        });
    }

    fn leave_undefined(&mut self, id: FunctionId) -> Checked<()> {
        if self.options.is_library() && !self.is_in_template() {
            self.make_external(id);
            return Ok(());
        }
        let at = self.program.functions[id].at;
        let message = format!("`{}` is declared, but has no body", self.display_function(id));
        let error = Diagnostic::error(self.instances.info[id].reached_from.unwrap_or(at), message);
        Err(self.report(error.with_note(Some(at), "it is declared here")))
    }

    /// The declaration with the function's body, and where it stands.
    pub(super) fn definition(
        &mut self,
        id: FunctionId,
    ) -> Checked<Option<(FunctionDecl<'a>, Env)>> {
        let Instance { decl, env, .. } = self.instances.info[id];
        let ident = decl.syntax.path.last.ident;
        let distant = self.decls.distant_bodies.get(&ident.name).cloned().unwrap_or_default();
        let (special, mut others): (Vec<_>, Vec<_>) =
            distant.into_iter().partition(|other| other.decl.templates.iter().any(Vec::is_empty));
        for candidate in special {
            if let Some(env) = self.attempt(|this| this.defines(candidate, id)) {
                return Ok(Some((candidate, env)));
            }
        }
        let mut found = decl.syntax.body.map(|_| (decl, env));
        if found.is_some() && self.is_in_template() {
            return Ok(found);
        }
        others.extend(self.overloads(decl).into_iter().map(|other| self.decls.function(other)));
        others.retain(|other| !std::ptr::eq(other.syntax, decl.syntax));
        for candidate in others {
            let Some(env) = self.attempt(|this| this.defines(candidate, id)) else { continue };
            if let Some((first, _)) = found.replace((candidate, env)) {
                let first = first.env.at(first.syntax.path.span);
                self.env = env;
                return Err(self.redefinition(candidate.syntax.path.last.ident, first));
            }
        }
        Ok(found)
    }

    /// Fails unless `candidate` has the body of the function.
    fn defines(&mut self, candidate: FunctionDecl<'a>, id: FunctionId) -> Checked<Env> {
        let Instance { decl, owner, ref args, .. } = self.instances.info[id];
        let (syntax, args, home) = (candidate.syntax, args.clone(), decl.env.scope);
        if syntax.body.is_none()
            || syntax.params.len() != decl.syntax.params.len()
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

    fn define_function(&mut self, id: FunctionId, syntax: &'a ast::Function) -> Checked<()> {
        let result = self.ty(&syntax.result)?;
        (self.frame.function, self.frame.result) = (Some(id), Some(result));
        if let Some(owner) = self.instances.info[id].owner {
            let mut this = Qualified::from(Type::Struct(owner));
            this.qualifiers.is_const = syntax.is_const;
            self.frame.this = Some(self.add_local(this));
        }
        for param in &syntax.params {
            let declared = self.declared_type(&param.ty, &param.declarator)?;
            let local = self.add_local(declared);
            self.name_variable(param.declarator.ident, Ok(super::stmt::Variable::Local(local)));
        }
        let Some(span) = syntax.body else { return Ok(()) };
        self.program.parsed_bodies.push(self.at(span));
        let (block, errors) = self.unit.items[self.env.item.0 as usize].parse_body(span, self);
        let has_errors = errors.iter().any(Diagnostic::is_error);
        let env = self.env;
        errors.into_iter().for_each(|error| _ = self.report(error.map_place(|span| env.at(span))));
        if has_errors {
            return Err(Reported);
        }
        let block = &self.bodies[self.bodies.push(block)];
        self.frame.body.stmts = self.stmts(&block.stmts);
        let function = &mut self.program.functions[id];
        function.body = Some(std::mem::take(&mut self.frame.body));
        function.precise |= result.qualifiers.precise;
        function.at = env.at(syntax.path.span);
        Ok(())
    }
}
