//! Variables that outlive a call: constants, statics and `groupshared` memory.

use dxil_hlsl_syntax::ast::{self, Modifiers};

use super::attribute::Target;
use super::modifier::Declaration;
use super::{Checked, Checker, Rank};
use crate::Loc;
use crate::hir::{
    Body, Expr, ExprKind, Function, FunctionKind, Global, GlobalId, GlobalKey, GlobalKind, Stmt,
};
use crate::names::{Env, ScopeKind, Symbol, UniformDecl, VariableDecl, VariableId};
use crate::types::{ObjectKind, Qualified, Type};

impl<'a> Checker<'a> {
    pub(super) fn global(&mut self, id: VariableId) -> Checked<GlobalId> {
        let variable = self.decls.variable(id);
        let (env, ident) = (variable.env, variable.declarator.ident);
        self.lazily(
            (env, ident),
            |known| known.globals.entry((id, Vec::new())).or_default(),
            |this| {
                let decl = this.id_of(Symbol::Variable(id));
                if this.is_shared(env, Rank::Global) {
                    return this.ask(env, |cx| cx.global_def(decl)).copied();
                }
                let key = GlobalKey { decl, args: Vec::new(), is_companion: false };
                let Some(uniform) = variable.uniform else {
                    return this.define_static(variable, key, ident.name.as_str());
                };
                let kind = if uniform.buffer == 0 {
                    Declaration::Uniform
                } else {
                    Declaration::BufferMember
                };
                this.check_variable(variable, kind);
                let global = this.define_unshared(variable, uniform)?;
                let global = this.defs.globals.intern(key.clone(), || global);
                Ok(this.writable_copy(global, key))
            },
        )
    }

    /// A global that is neither `static` nor `groupshared`.
    fn define_unshared(
        &mut self,
        variable: VariableDecl<'a>,
        uniform: UniformDecl,
    ) -> Checked<Global> {
        let declared = self.declared_type(variable.syntax, variable.declarator)?;
        match self.defs.types.as_object(declared.ty).map(|it| it.kind) {
            Some(ObjectKind::Subobject(name)) => self.define_subobject(variable, declared, name),
            _ if self.defs.types.holds(declared.ty, |it| !it.is_resource() && !it.is_stream()) => {
                let message =
                    format!("the application cannot bind a `{}`", self.display(declared.ty));
                self.fail(variable.declarator.ident.span, message)
            }
            _ => {
                if let Some(init) = &variable.declarator.init {
                    let message = "the initializer of a global without `static` is ignored";
                    self.warn("ignored-attributes", self.at(init.span), message);
                }
                self.define_uniform(variable, uniform)
            }
        }
    }

    /// What a variable without an initializer starts as, if that takes code.
    pub(super) fn initial_value(&self, ty: Type, at: Loc) -> Option<Expr> {
        let initial = || Expr::new(ExprKind::Provided(crate::hir::Provided::Initial), ty, at);
        self.defs.types.holds(ty, ObjectKind::is_constructed).then(initial)
    }

    pub(super) fn define_static(
        &mut self,
        variable: VariableDecl<'a>,
        key: GlobalKey,
        name: &str,
    ) -> Checked<GlobalId> {
        self.check_variable(variable, Declaration::Global);
        let VariableDecl { syntax, mut declarator, .. } = variable;
        let suffix = self.suffix(self.env.scope, key.args.iter().filter_map(|it| it.as_type()));
        let symbol = self.qualified_name(self.env.scope, name) + &suffix;
        let (declared, value) = match self.distant_value(variable) {
            Some((distant, env)) => {
                let declared = self.declared_type(syntax, declarator)?;
                (declarator, self.env) = (distant, env.in_scope(self.env.scope));
                self.initialize(declared, declarator)?
            }
            None => self.declaration(syntax, declarator)?,
        };
        let at = self.at(declarator.ident.span);
        if syntax.modifiers.contains(Modifiers::GROUPSHARED) {
            self.check_groupshared(declared.ty, declarator)?;
            return Ok(self
                .defs
                .globals
                .intern(key, || Global::new(symbol, declared, GlobalKind::GroupShared, at)));
        }
        Ok(self.add_global_static(key, self.new_static(symbol, declared, value, at)))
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
    }

    /// With `-Gec` each thread has a copy of a uniform that isn't `const`.
    fn writable_copy(&mut self, uniform: GlobalId, key: GlobalKey) -> GlobalId {
        let Global { ref symbol, ty, qualifiers, at, .. } = self.defs.globals[uniform];
        let has_resources = self.defs.types.contents(ty).object_fields > 0;
        if !self.options.backward_compatible || qualifiers.is_const || has_resources {
            return uniform;
        }
        let value = Expr::new(ExprKind::Global(uniform), ty, at);
        let copy = self.new_static(symbol.clone(), Qualified { ty, qualifiers }, Some(value), at);
        self.add_global_static(GlobalKey { is_companion: true, ..key }, copy)
    }

    fn add_global_static(
        &mut self,
        key: GlobalKey,
        (mut global, value): (Global, Option<Expr>),
    ) -> GlobalId {
        // In a library, one export's write would otherwise change the code of all the others.
        let may_be_view =
            (global.qualifiers.is_const || !self.options.is_library) && !global.qualifiers.precise;
        global.view = value.as_ref().filter(|it| may_be_view && self.is_view(it)).cloned();
        let id = self.defs.globals.intern(key, || global);
        if let (Some(value), global) = (value, &self.defs.globals[id]) {
            let at = value.at;
            self.uses.globals.push(id);
            let body =
                Body { stmts: vec![Stmt::assign(ExprKind::Global(id), value)], ..self.take_body() };
            let function = Function::procedure(
                format!("{}.init", global.symbol),
                at,
                FunctionKind::Initializer(body),
            );
            global.initializer.get_or_init(|| self.defs.functions.add(function));
        }
        id
    }

    /// Whether reading a part of `value` costs no more than reading that part of a copy.
    fn is_view(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Compose(parts) => {
                let Type::Struct(id) = value.ty else { return false };
                let fields = self.defs.types[id].fields.iter().map(|field| field.ty);
                fields.eq(parts.iter().map(|part| part.ty))
                    && parts.iter().all(|part| self.is_uniform(part))
            }
            ExprKind::Convert(array) => {
                let has_objects = self.defs.types.contents(array.ty).object_fields > 0;
                matches!(array.ty, Type::Array(_)) && !has_objects && self.is_uniform(array)
            }
            _ => self.is_uniform(value),
        }
    }

    fn is_uniform(&self, value: &Expr) -> bool {
        match &value.kind {
            &ExprKind::Global(id) => {
                matches!(self.defs.globals[id].kind, GlobalKind::Uniform { .. })
            }
            ExprKind::Field(whole, _) | ExprKind::Contents(whole) => self.is_uniform(whole),
            _ => false,
        }
    }

    /// The `const int S::count = 2;` that gives a static member its value.
    fn distant_value(&mut self, variable: VariableDecl<'a>) -> Option<(&'a ast::Declarator, Env)> {
        let scope = variable.env.scope;
        let ScopeKind::Struct(id) = self.decls[scope].kind else { return None };
        let candidates =
            self.cx.decls.file().distant_values.get(&variable.declarator.ident.name)?;
        let mut general = None;
        for &(declarator, env) in candidates.iter().filter(|(it, _)| it.init.is_some()) {
            let owner = declarator.owner.as_deref()?;
            let record = &self.defs.types[id];
            let is_template = record.is_instance && record.ident == owner.last.ident.name;
            match self.attempt(|this| this.within(env, |this| this.path_scope(owner))) {
                Some(named) if named == scope => return Some((declarator, env)),
                None if is_template => general = general.or(Some((declarator, env))),
                _ => {}
            }
        }
        general
    }

    fn check_groupshared(&mut self, ty: Type, declarator: &ast::Declarator) -> Checked<()> {
        if let Some(init) = &declarator.init {
            let message = "the initializer of a `groupshared` variable is ignored";
            self.warn("ignored-attributes", self.at(init.span), message);
        }
        if self.defs.types.contents(ty).object_fields > 0 {
            return self.fail(declarator.ident.span, "`groupshared` memory cannot hold resources");
        }
        Ok(())
    }

    /// Also returns the value that code must assign first, unless that is a constant.
    pub(super) fn new_static(
        &self,
        symbol: String,
        declared: Qualified,
        value: Option<Expr>,
        at: Loc,
    ) -> (Global, Option<Expr>) {
        let value = value.or_else(|| self.initial_value(declared.ty, at));
        let constant = value.as_ref().and_then(|value| self.evaluate(value)).map(Into::into);
        let value = value.filter(|_| constant.is_none());
        let kind = match constant {
            Some(constant) if declared.qualifiers.is_const => GlobalKind::Constant(constant),
            constant => GlobalKind::Static(constant),
        };
        (Global::new(symbol, declared, kind, at), value)
    }
}
