//! Functions: their signatures, and the instances of templates.

use dxil_hlsl_syntax::ast::{self, Modifiers};

use super::redeclaration::Redeclaration;
use super::{Checked, Checker, Rank, Reported, attribute};
use crate::hir::{Expr, Function, FunctionId, FunctionKind, Origin};
use crate::names::{Env, FunctionDecl, FunctionDeclId, ScopeKind, Symbol};
use crate::types::{Param, Passing, StructId, TemplateArg, Type};

/// A declaration whose types are known.
pub(super) struct Instance<'a> {
    pub id: FunctionDeclId,
    pub decl: FunctionDecl<'a>,
    /// Where it stands, with the template's arguments in scope.
    pub env: Env,
    pub args: Vec<TemplateArg>,
    pub owner: Option<StructId>,
    pub params: Vec<Param>,
    pub result: Type,
}

impl Instance<'_> {
    pub fn written_params(&self) -> &[Param] {
        &self.params[usize::from(self.owner.is_some())..]
    }
}

impl<'a> Checker<'a> {
    /// The function that a declaration declares, unless that is a template.
    pub(super) fn plain_function(&mut self, id: FunctionDeclId) -> Checked<FunctionId> {
        let FunctionDecl { syntax, env, .. } = self.decls.function(id);
        self.lazily(
            (env, syntax.path.last.ident),
            |known| known.functions.entry(id).or_default(),
            |this| {
                if !this.is_shared(env, Rank::Function) {
                    return this.instantiate(id, Vec::new());
                }
                let decl = this.id_of(Symbol::Function(id));
                this.ask(env, |cx| cx.signature(decl)).copied()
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
        let owner = self.owner_of(decl);
        let (result, params) = (self.ty(&decl.syntax.result), self.params(decl.syntax, owner));
        let (result, params) = (result?, params?);
        let instance = Instance { id, decl, env: self.env, args, owner, params, result: result.ty };
        let own = self.own_declarations(&instance)?;
        let first = self.decl_id((own[0].0.env, own[0].0.syntax.path.span));
        let key = (first, instance.args.clone(), instance.params.clone());
        if let Some(known) = self.defs.functions.get(&key) {
            return Ok(known);
        }
        let declarations = self.with_distant_declarations(own, &instance);
        let definition = self.definition(&declarations)?.map(|(it, _)| it);
        let written =
            declarations.iter().map(|(it, _)| it.syntax.result.modifiers).collect::<Modifiers>();
        let has_attribute = |name| {
            declarations.iter().any(|(it, _)| attribute::find(&it.decl.attributes, name).is_some())
        };
        let is_instance = self.is_in_template();
        let is_exported = matches!(self.decls[decl.env.scope].kind, ScopeKind::Namespace(_))
            && match &self.options.exported {
                Some(names) => {
                    names.iter().any(|it| it == decl.syntax.path.last.ident.name.as_str())
                }
                None => written.contains(Modifiers::EXPORT) || self.options.export_all,
            }
            && !written.contains(Modifiers::STATIC)
            && !has_attribute("shader");
        let is_external =
            self.options.is_library && !is_instance && (is_exported || definition.is_none());
        let is_number = |it: &Param| it.passing == Passing::In && !it.ty.is_aggregate();
        let named = definition.unwrap_or(declarations[0].0);
        let name =
            format!("{}{}", decl.syntax.path.last.ident.name, self.display_args(&instance.args));
        let mut function = Function {
            name: self.qualified_name(decl.env.scope, &name),
            symbol: String::new(),
            params: instance.params.clone(),
            result: result.ty,
            qualifiers: result.qualifiers,
            is_external,
            is_noinline: is_external
                && has_attribute("noinline")
                && !result.ty.is_aggregate()
                && instance.params.iter().all(is_number),
            at: self.at_in(named.env, named.syntax.path.span),
            kind: FunctionKind::Declared(Origin {
                decl: first,
                args: instance.args.clone(),
                owner,
                is_instance,
                unsized_original: None,
                body: definition.and_then(|it| Some(self.at_in(it.env, it.syntax.body?))),
            }),
        };
        function.qualifiers.precise |= written.contains(Modifiers::PRECISE);
        function.symbol =
            if is_external { self.mangle(&instance) } else { self.symbol(&function, &instance) };
        Ok(self.defs.functions.intern(key, || function))
    }

    fn owner_of(&self, decl: FunctionDecl) -> Option<StructId> {
        match self.decls[decl.env.scope].kind {
            ScopeKind::Struct(id) if !decl.syntax.result.modifiers.contains(Modifiers::STATIC) => {
                Some(id)
            }
            _ => None,
        }
    }

    /// It is the function's alone, and the same in every program.
    fn symbol(&self, function: &Function, instance: &Instance) -> String {
        let mut symbol = self.display_function(function);
        if instance.decl.syntax.is_const {
            symbol += " const";
        }
        // Two templates can give one signature and yet be different functions.
        if !instance.decl.decl.templates.is_empty() {
            let first = function.origin().map(|it| self.defs.decls[it.decl].at);
            let is_first =
                |it: FunctionDecl| Some(self.at_in(it.env, it.syntax.path.span)) == first;
            let earlier =
                self.overloads(instance.decl).position(|it| is_first(self.decls.function(it)));
            symbol.extend(earlier.filter(|&it| it > 0).map(|it| format!(" #{it}")));
        }
        let args = instance.args.iter().filter_map(|it| it.as_type());
        symbol
            + &self
                .suffix(instance.decl.env.scope, instance.params.iter().map(|it| it.ty).chain(args))
    }

    /// Undoes [`instantiate`](Self::instantiate), which another checker may have called.
    pub(super) fn instance_of(&mut self, function: FunctionId) -> Checked<Instance<'a>> {
        let function = &self.defs.functions[function];
        let origin = function.origin().ok_or(Reported)?;
        if let Some(original) = origin.unsized_original {
            return self.instance_of(original);
        }
        let id = self.find(origin.decl)?.as_function().ok_or(Reported)?;
        let (decl, args) = (self.decls.function(id), origin.args.clone());
        let env = match decl.decl.templates.last() {
            Some(params) => {
                self.bind_template(
                    decl.env,
                    params,
                    args.iter().copied().map(Some).collect(),
                    function.at,
                )?
                .0
            }
            None => decl.env,
        };
        Ok(Instance {
            id,
            decl,
            env,
            args,
            owner: origin.owner,
            params: function.params.clone(),
            result: function.result,
        })
    }

    /// An array of numbers without a length takes its argument's, as if the function were a template.
    pub(super) fn with_lengths_of(&mut self, id: FunctionId, args: &[Expr]) -> FunctionId {
        let function = &self.defs.functions[id];
        let is_open = |ty: Type| self.is_unsized(ty) && self.defs.types.contents(ty).has_number;
        let Some(origin) =
            function.origin().filter(|_| function.params.iter().any(|it| is_open(it.ty)))
        else {
            return id;
        };
        let sized = |(&param, arg): (&Param, &Expr)| match is_open(param.ty) {
            true => Param { ty: arg.ty, ..param },
            false => param,
        };
        let params: Vec<_> = function.params.iter().zip(args).map(sized).collect();
        self.defs.functions.intern((origin.decl, origin.args.clone(), params.clone()), || {
            let lengths = params.iter().filter_map(|it| self.defs.types.lengths(it.ty).next());
            Function {
                name: function.name.clone(),
                symbol: format!("{} {:?}", function.symbol, Vec::from_iter(lengths)),
                params,
                is_external: function.is_external && origin.body.is_none(),
                kind: FunctionKind::Declared(Origin {
                    unsized_original: Some(id),
                    ..origin.clone()
                }),
                ..*function
            }
        })
    }

    pub(super) fn is_in_template(&self) -> bool {
        self.decls
            .ancestors(self.env.scope)
            .any(|scope| self.decls[scope].kind == ScopeKind::Template)
    }

    pub(super) fn params(
        &mut self,
        syntax: &'a ast::Function,
        owner: Option<StructId>,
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
        // Each gets its errors.
        Vec::from_iter(this.map(Ok).into_iter().chain(written)).into_iter().collect()
    }

    pub(super) fn display_function(&self, function: &Function) -> String {
        function.display(&self.defs.types)
    }

    /// The declaration with the function's body.
    pub(super) fn definition(
        &mut self,
        all: &[Redeclaration<'a>],
    ) -> Checked<Option<Redeclaration<'a>>> {
        let mut definitions = all.iter().copied().filter(|(it, _)| it.syntax.body.is_some());
        match (definitions.next(), definitions.next()) {
            (Some((first, _)), Some((second, _))) if !self.is_in_template() => {
                let [first, at] = [first, second].map(|it| self.at_in(it.env, it.syntax.path.span));
                Err(self.report(crate::names::redefinition(
                    second.syntax.path.last.ident.name,
                    at,
                    first,
                )))
            }
            (first, _) => Ok(first),
        }
    }
}
