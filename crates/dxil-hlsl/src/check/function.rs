//! Functions: their signatures, template instances, and checking their bodies.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Name, Note, Place};
use la_arena::{ArenaMap, Idx};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::{self, Target};
use super::declare::FunctionDecl;
use super::modifier::Declaration;
use super::redeclaration::Redeclaration;
use super::scope::{ScopeId, ScopeKind};
use super::template::TemplateArg;
use super::{Checked, Checker, Env, NO_EFFECT, Qualified, Reported};
use crate::hir::{Expr, Function, FunctionId, Param, Passing};
use crate::types::{Struct, Type};

pub(super) type FunctionDeclId = Idx<FunctionDecl<'static>>;

/// How many template instances one unit may have, so that endless instantiation ends.
pub(crate) const MAX_TEMPLATE_INSTANCES: usize = 10_000;

#[derive(Default)]
pub(super) struct Instances<'a> {
    pub info: ArenaMap<FunctionId, Instance<'a>>,
    ids: FxHashMap<Key, FunctionId>,
    templates: usize,
    /// The names and numbers of parameters whose overloads are all resolved.
    pub resolved: FxHashSet<(ScopeId, Name, usize)>,
    /// The functions that are no templates, by their names and the types that they take.
    pub by_types: FxHashMap<(ScopeId, Name, Vec<Type>), Vec<FunctionDeclId>>,
    with_lengths: FxHashMap<(FunctionId, Vec<Param>), FunctionId>,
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

#[derive(Clone)]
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
    /// Those in its own scope that were resolved so far.
    pub declarations: Vec<FunctionDeclId>,
    /// The function as it is declared, if this one gives lengths to its arrays.
    pub unsized_original: Option<FunctionId>,
}

impl<'a> Checker<'a> {
    /// The function that a declaration declares, unless that is a template.
    pub(super) fn plain_function(&mut self, id: FunctionDeclId) -> Checked<FunctionId> {
        let decl = self.decls.function(id);
        self.lazily(
            (decl.env, decl.syntax.path.last.ident),
            |this| &mut this.decls.function_mut(id).instance,
            |this| {
                let function = this.instantiate(id, Vec::new())?;
                this.instances.info[function].declarations.push(id);
                let types = this.written_params(function).iter().map(|it| it.ty).collect();
                let key = (decl.env.scope, decl.syntax.path.last.ident.name, types);
                this.instances.by_types.entry(key).or_default().push(id);
                Ok(function)
            },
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
            qualifiers: result.qualifiers,
            is_external: false,
            is_noinline: false,
            body: None,
            at: self.at(ident.span),
        });
        let (env, args) = (self.env, key.args.clone());
        let (reached_from, declarations, unsized_original) = Default::default();
        let instance =
            Instance { decl, env, args, owner, reached_from, declarations, unsized_original };
        self.instances.info.insert(function, instance);
        self.instances.ids.insert(key, function);
        Ok(function)
    }

    /// An array of numbers without a length takes its argument's, as if the function were a template.
    pub(super) fn with_lengths_of(&mut self, id: FunctionId, args: &[Expr]) -> FunctionId {
        let function = &self.program.functions[id];
        let is_open = |ty: Type| self.is_unsized(ty) && self.program.types.contents(ty).has_number;
        if !function.params.iter().any(|param| is_open(param.ty)) {
            return id;
        }
        let sized = |(&param, arg): (&Param, &Expr)| match is_open(param.ty) {
            true => Param { ty: arg.ty, ..param },
            false => param,
        };
        let params: Vec<_> = function.params.iter().zip(args).map(sized).collect();
        *self.instances.with_lengths.entry((id, params)).or_insert_with_key(|(_, params)| {
            let function = &self.program.functions[id];
            let (name, symbol, params) = (function.name.clone(), String::new(), params.clone());
            let sized = Function { name, symbol, params, body: None, ..*function };
            let sized = self.program.functions.alloc(sized);
            let instance =
                Instance { unsized_original: Some(id), ..self.instances.info[id].clone() };
            self.instances.info.insert(sized, Instance { reached_from: None, ..instance });
            sized
        })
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

    pub(super) fn params(
        &mut self,
        syntax: &'a ast::Function,
        owner: Option<Idx<Struct>>,
    ) -> Checked<Vec<Param>> {
        let this = owner.map(|id| Param { ty: Type::Struct(id), passing: Passing::Reference });
        let written = syntax.params.iter().map(|param| {
            let ty = self.declared_type(&param.ty, &param.declarator)?.ty;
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
            let declarations = this.declarations(id);
            this.check_declarations(id, &declarations);
            this.env = env;
            let result = this.define_function(id, decl.syntax, &declarations);
            let first_error = this.diagnostics[first_new..].iter_mut().find(|d| d.is_error());
            if let Some(error) = first_error.filter(|_| is_instance) {
                let name = &this.program.functions[id].name;
                error.notes.push(Note { message: format!("in `{name}`, used here"), place: from });
            }
            result
        });
    }

    /// Checks what each says besides the types, and gives the function what any of them adds.
    fn check_declarations(&mut self, id: FunctionId, declarations: &[Redeclaration<'a>]) {
        let home = self.instances.info[id].decl.env.scope;
        let is_method = matches!(self.scopes[home].kind, ScopeKind::Struct(_));
        let (mut is_defined, mut has_default) = (false, vec![false; self.written_params(id).len()]);
        for &(FunctionDecl { decl, syntax, .. }, env) in declarations {
            self.env = env;
            let kind = if is_method { Declaration::Method } else { Declaration::Function };
            self.check_modifiers(&syntax.result, kind);
            self.check_attributes(&decl.attributes, Target::Function);
            if let (true, Some(late)) = (is_defined, decl.attributes.first()) {
                let message = "an attribute after the function's definition is ignored";
                self.warn("ignored-attributes", self.at(late.span), message);
            }
            if let Some(attribute) = attribute::find(&decl.attributes, "noinline") {
                self.keep_calls(id, self.at(attribute.span));
            }
            if syntax.is_const && !is_method {
                self.error(self.at(syntax.path.span), "only a method can be `const`");
            }
            is_defined |= syntax.body.is_some();
            self.program.functions[id].qualifiers.precise |=
                syntax.result.modifiers.contains(Modifiers::PRECISE);
            let mut follows_default = false;
            for (param, has_default) in syntax.params.iter().zip(&mut has_default) {
                self.check_declarator(&param.ty, &param.declarator, Declaration::Param);
                self.check_attributes(&param.attributes, Target::Param);
                match (&param.declarator.init, *has_default) {
                    (Some(again), true) => {
                        self.error(self.at(again.span), "this parameter already has a default");
                    }
                    (None, false) if follows_default => {
                        self.error(
                            self.at(param.span),
                            "this needs a default, as the one before has",
                        );
                    }
                    _ => {}
                }
                *has_default |= param.declarator.init.is_some();
                follows_default = *has_default;
            }
        }
    }

    fn keep_calls(&mut self, id: FunctionId, at: Place) {
        let function = &mut self.program.functions[id];
        let is_number = |it: &Param| it.passing == Passing::In && !it.ty.is_aggregate();
        function.is_noinline = function.is_external
            && !function.result.is_aggregate()
            && function.params.iter().all(is_number);
        if !function.is_noinline {
            let message = "this is inlined: only an export that takes and returns numbers is not";
            self.warn(NO_EFFECT, at, message);
        }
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

    fn define_function(
        &mut self,
        id: FunctionId,
        syntax: &'a ast::Function,
        declarations: &[Redeclaration<'a>],
    ) -> Checked<()> {
        let result = self.ty(&syntax.result)?;
        (self.frame.function, self.frame.result) = (Some(id), Some(result));
        if let Some(owner) = self.instances.info[id].owner {
            let mut this = Qualified::from(Type::Struct(owner));
            this.qualifiers.is_const = syntax.is_const;
            self.frame.this = Some(self.add_local(this));
        }
        for (index, param) in syntax.params.iter().enumerate() {
            let mut declared = self.declared_type(&param.ty, &param.declarator)?;
            let Param { ty, passing } = self.written_params(id)[index];
            declared.ty = ty;
            declared.qualifiers.precise |= (declarations.iter())
                .any(|(it, _)| it.syntax.params[index].ty.modifiers.contains(Modifiers::PRECISE));
            let is_stream = self.program.types.as_object(ty).is_some_and(|it| it.kind.is_stream());
            if is_stream && passing != Passing::InOut {
                self.error(self.at(param.span), "a stream must be an `inout` parameter");
            }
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
        function.qualifiers.precise |= result.qualifiers.precise;
        function.at = env.at(syntax.path.span);
        Ok(())
    }
}
