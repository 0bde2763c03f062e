//! Variables that outlive a call: constants, statics and `groupshared` memory.

use dxil_hlsl_syntax::Place;
use dxil_hlsl_syntax::ast::{self, Modifiers};
use la_arena::Idx;

use super::attribute::Target;
use super::declare::VariableDecl;
use super::modifier::Declaration;
use super::scope::ScopeKind;
use super::{Checked, Checker, Env, Qualified};
use crate::hir::{Body, Expr, ExprKind, Function, FunctionId, Global, GlobalId, GlobalKind, Stmt};
use crate::types::Type;

impl<'a> Checker<'a> {
    pub(super) fn global(&mut self, id: Idx<VariableDecl<'static>>) -> Checked<GlobalId> {
        let variable = self.decls.variable(id);
        let origin = (variable.env, variable.declarator.ident);
        self.lazily(
            origin,
            |this| &mut this.decls.variable_mut(id).global,
            |this| match variable.uniform {
                Some(uniform) => {
                    let kind = if uniform.buffer == 0 {
                        Declaration::Uniform
                    } else {
                        Declaration::BufferMember
                    };
                    this.check_variable(variable, kind);
                    let global = this.define_uniform(variable, uniform)?;
                    Ok(this.writable_copy(global, origin.0.at(origin.1.span)))
                }
                None => this.define_static(variable, origin.1.name.as_str()),
            },
        )
    }

    pub(super) fn define_static(
        &mut self,
        variable: VariableDecl<'a>,
        name: &str,
    ) -> Checked<GlobalId> {
        self.check_variable(variable, Declaration::Global);
        let VariableDecl { syntax, mut declarator, .. } = variable;
        let name = self.qualified_name(self.env.scope, name);
        let (declared, value) = match self.distant_value(variable) {
            Some((distant, env)) => {
                let declared = self.declared_type(syntax, declarator)?;
                (declarator, self.env) = (distant, env.in_scope(self.env.scope));
                self.initialize(declared, declarator)?
            }
            None => self.declaration(syntax, declarator)?,
        };
        let is_shared = syntax.modifiers.contains(Modifiers::GROUPSHARED);
        if is_shared {
            return self.define_groupshared(name, declared, declarator);
        }
        Ok(self.add_global_static(name, declared, value, Some(self.at(declarator.ident.span))))
    }

    fn check_variable(&mut self, variable: VariableDecl<'a>, kind: Declaration) {
        self.check_attributes(variable.attributes, Target::OtherDecl);
        self.check_declarator(variable.syntax, variable.declarator, kind);
        if kind == Declaration::BufferMember
            && variable.syntax.modifiers.contains(Modifiers::GROUPSHARED)
        {
            let message = "`groupshared` is ignored: this is a member of the constant buffer";
            self.warn(super::NO_EFFECT, self.at(variable.syntax.span), message);
        }
        if let (Some(init), Some(_)) = (&variable.declarator.init, variable.uniform) {
            let message = "the initializer of a global without `static` is ignored";
            self.warn("ignored-attributes", self.at(init.span), message);
        }
    }

    /// With `-Gec` each thread has a copy of a uniform that isn't `const`.
    fn writable_copy(&mut self, uniform: GlobalId, at: Place) -> GlobalId {
        let Global { ref symbol, ty, qualifiers, .. } = self.program.globals[uniform];
        let has_resources = self.program.types.contents(ty).object_fields > 0;
        if !self.options.backward_compatible || qualifiers.is_const || has_resources {
            return uniform;
        }
        let value = Expr::new(ExprKind::Global(uniform), ty, at);
        self.add_global_static(symbol.clone(), Qualified { ty, qualifiers }, Some(value), None)
    }

    /// Initializers run in the `order` of their places, those without one first.
    fn add_global_static(
        &mut self,
        name: String,
        declared: Qualified,
        value: Option<Expr>,
        order: Option<Place>,
    ) -> GlobalId {
        let (global, assignment) = self.add_static(name, declared, value);
        if let Some(assignment) = assignment {
            // Each root of a library is checked apart, and so sees no other's writes.
            if let ExprKind::Assign(_, value) = &assignment.kind
                && (declared.qualifiers.is_const || !self.options.is_library())
                && !declared.qualifiers.precise
                && self.is_view(value)
            {
                self.program.views.insert(global, Expr::clone(value));
            }
            let name = format!("{}.init", self.program.globals[global].symbol);
            let at = assignment.at;
            let function = self.add_procedure(name, vec![Stmt::Expr(assignment)], at);
            self.initializers.push((order, function));
        }
        global
    }

    /// Whether reading a part of `value` costs no more than reading that part of a copy.
    fn is_view(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Compose(parts) => {
                let Type::Struct(id) = value.ty else { return false };
                let fields = self.program.types[id].fields.iter().map(|field| field.ty);
                fields.eq(parts.iter().map(|part| part.ty))
                    && parts.iter().all(|part| self.is_uniform(part))
            }
            ExprKind::Convert(array) => {
                let has_objects = self.program.types.contents(array.ty).object_fields > 0;
                matches!(array.ty, Type::Array(_)) && !has_objects && self.is_uniform(array)
            }
            _ => self.is_uniform(value),
        }
    }

    fn is_uniform(&self, value: &Expr) -> bool {
        match &value.kind {
            &ExprKind::Global(id) => {
                matches!(self.program.globals[id].kind, GlobalKind::Uniform { .. })
            }
            ExprKind::Field(whole, _) | ExprKind::Contents(whole) => self.is_uniform(whole),
            _ => false,
        }
    }

    /// The `const int S::count = 2;` that gives a static member its value.
    fn distant_value(&mut self, variable: VariableDecl<'a>) -> Option<(&'a ast::Declarator, Env)> {
        let scope = variable.env.scope;
        let ScopeKind::Struct(id) = self.scopes[scope].kind else { return None };
        let candidates = self.decls.distant_values.get(&variable.declarator.ident.name)?.clone();
        let mut general = None;
        for (declarator, env) in candidates.into_iter().filter(|(it, _)| it.init.is_some()) {
            let owner = declarator.owner.as_deref()?;
            let info = &self.records.structs[id];
            let is_template = info.template.is_some() && info.name == owner.last.ident.name;
            match self.attempt(|this| this.within(env, |this| this.path_scope(owner))) {
                Some(named) if named == scope => return Some((declarator, env)),
                None if is_template => general = general.or(Some((declarator, env))),
                _ => {}
            }
        }
        general
    }

    fn define_groupshared(
        &mut self,
        name: String,
        Qualified { ty, qualifiers }: Qualified,
        declarator: &ast::Declarator,
    ) -> Checked<GlobalId> {
        if self.program.types.contents(ty).object_fields > 0 {
            return self.fail(declarator.ident.span, "`groupshared` memory cannot hold resources");
        }
        if let Some(init) = &declarator.init {
            let message = "the initializer of a `groupshared` variable is ignored";
            self.warn("ignored-attributes", self.at(init.span), message);
        }
        let symbol = self.unique_symbol(name);
        let global = Global { symbol, ty, qualifiers, kind: GlobalKind::GroupShared };
        Ok(self.program.globals.alloc(global))
    }

    /// Also returns the assignment that must run first, unless the value is a constant.
    pub(super) fn add_static(
        &mut self,
        name: String,
        Qualified { ty, qualifiers }: Qualified,
        value: Option<Expr>,
    ) -> (GlobalId, Option<Expr>) {
        let constant = value.as_ref().and_then(|value| self.evaluate(value)).map(Into::into);
        let value = value.filter(|_| constant.is_none());
        let kind = match constant {
            Some(constant) if qualifiers.is_const => GlobalKind::Constant(constant),
            constant => GlobalKind::Static(constant),
        };
        let symbol = self.unique_symbol(name);
        let global = self.program.globals.alloc(Global { symbol, ty, qualifiers, kind });
        let assignment = value.map(|value| {
            let at = value.at;
            let target = Expr::new(ExprKind::Global(global), ty, at);
            Expr::new(ExprKind::Assign(Box::new(target), Box::new(value)), ty, at)
        });
        (global, assignment)
    }

    /// Adds a function that the source doesn't spell out, with no parameters and no result.
    pub(super) fn add_procedure(
        &mut self,
        name: String,
        stmts: Vec<Stmt>,
        at: Place,
    ) -> FunctionId {
        let body = Body { stmts, ..std::mem::take(&mut self.frame.body) };
        let function = Function {
            symbol: self.unique_symbol(name.clone()),
            name,
            params: Vec::new(),
            result: Type::Void,
            qualifiers: Default::default(),
            is_external: false,
            is_noinline: false,
            body: Some(body),
            at,
        };
        self.program.functions.alloc(function)
    }

    /// A library carries its ray-tracing subobjects, though no code names them.
    pub(super) fn refuse_subobjects(&mut self) {
        let has_list = |variable: &&VariableDecl| {
            let init = variable.declarator.init.as_ref();
            variable.params.is_none()
                && init.is_some_and(|it| matches!(it.kind, ast::ExprKind::InitList(_)))
        };
        let listed: Vec<_> = self.decls.variables.values().filter(has_list).copied().collect();
        for VariableDecl { syntax, env, .. } in listed {
            let ty = self.attempt(|this| this.within(env, |this| this.ty(syntax)));
            if let Some(Qualified { ty: ty @ Type::Object(_), .. }) = ty {
                _ = self.require_supported(ty, env.at(syntax.span));
            }
        }
    }

    /// A static's initializer runs even if nothing reads the variable, and a call in it may write.
    pub(super) fn reach_statics_with_effects(&mut self) {
        let ids: Vec<_> = (self.decls.variables.iter())
            .filter(|(_, variable)| {
                let modifiers = variable.syntax.modifiers;
                modifiers.contains(Modifiers::STATIC)
                    && !modifiers.contains(Modifiers::CONST)
                    && variable.params.is_none()
                    && variable.declarator.init.as_ref().is_some_and(may_write)
            })
            .map(|(id, _)| Idx::from_raw(id.into_raw()))
            .collect();
        ids.into_iter().for_each(|id| _ = self.global(id));
    }
}

fn may_write(expr: &ast::Expr) -> bool {
    use ast::ExprKind::*;
    use ast::UnaryOp::{BitNot, Neg, Not, Plus};
    match &expr.kind {
        Literal(_) | Path(_) | This | SizeofType(_) | SizeofValue(_) | Error => false,
        Unary(Plus | Neg | Not | BitNot, value) | Cast { value, .. } => may_write(value),
        Member { base, .. } => may_write(base),
        Binary(_, a, b) | Comma(a, b) | Index { base: a, index: b } => may_write(a) || may_write(b),
        Construct { args, .. } | InitList(args) => args.iter().any(may_write),
        Conditional { condition, then, otherwise } => {
            [condition, then, otherwise].into_iter().any(|part| may_write(part))
        }
        Unary(..) | Assign { .. } | Call { .. } => true,
    }
}
