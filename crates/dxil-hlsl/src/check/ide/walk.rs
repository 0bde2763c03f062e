//! Going through declarations, statements and expressions, with the scopes that each sees.

use dxil_hlsl_syntax::Span;
use dxil_hlsl_syntax::ast::{self, DeclKind, ExprKind, Modifiers, StmtKind};

use super::{Local, Position, Walker};
use crate::check::stmt::Variable;
use crate::check::{Frame, Reported};
use crate::hir::FunctionId;
use crate::ide::Kind;
use crate::identity::BodyKey;
use crate::names::{ScopeKind, Symbol, Wanted, record_name};
use crate::types::{Qualified, Type};

/// Broken code within broken code is parsed once more at each level.
const MAX_SALVAGES: u32 = 16;

impl<'a> Walker<'_, 'a> {
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (env, names, locals) =
            (self.checker.env, self.checker.frame.names.len(), self.locals.len());
        walk(self);
        self.checker.env = env;
        self.checker.frame.names.truncate(names);
        self.locals.truncate(locals);
    }

    /// Only this walk knows what it is. It hides any namesake from the checker.
    fn shadow(&mut self, ident: ast::Ident, kind: Kind, ty: Option<&'a ast::Type>) {
        self.locals.push(Local { ident, kind, ty, id: None });
    }

    fn declare_shadow(&mut self, ident: ast::Ident, kind: Kind, ty: Option<&'a ast::Type>) {
        self.declared(ident, |this| [this.local(Local { ident, kind, ty, id: None })]);
        self.shadow(ident, kind, ty);
    }

    pub(super) fn decl(&mut self, decl: &'a ast::Decl) {
        if !self.wants(decl.span) {
            return;
        }
        self.scoped(|this| {
            this.attributes(&decl.attributes);
            decl.templates.iter().flatten().for_each(|it| this.template_param(it));
            this.decl_kind(&decl.kind, !decl.templates.is_empty());
        });
    }

    fn decl_kind(&mut self, kind: &'a DeclKind, is_template: bool) {
        match kind {
            DeclKind::Variables(it) | DeclKind::Typedef(it) => {
                self.ty(&it.ty);
                for declarator in &it.declarators {
                    self.member_name(&it.ty, declarator);
                    self.declarator(declarator);
                }
            }
            DeclKind::Function(it) => self.function(it),
            DeclKind::Struct(it) => self.record(it, is_template),
            DeclKind::Enum(it) => self.enumeration(it),
            DeclKind::Buffer(it) => {
                self.declared(it.ident, |this| [this.buffer(it)]);
                it.members.iter().for_each(|it| self.decl(it));
            }
            DeclKind::Namespace(name, members) => {
                if let Some(&Symbol::Namespace(scope)) =
                    self.checker.lookup(*name, Wanted::Type).first()
                {
                    self.checker.env.scope = scope;
                }
                members.iter().for_each(|it| self.decl(it));
            }
            DeclKind::Instantiation(kind) => self.decl_kind(kind, false),
            DeclKind::Using(path) => self.path(path, Wanted::Anything, None),
            DeclKind::UsingNamespace(path) => self.path(path, Wanted::Type, None),
            DeclKind::StaticAssert { condition, .. } => self.expr(condition),
        }
    }

    fn template_param(&mut self, param: &'a ast::TemplateParam) {
        use ast::TemplateParamKind::{Template, Type, Value};
        let ty = match &param.kind {
            Type { default } | Template { default } => {
                default.iter().for_each(|it| self.ty(it));
                None
            }
            Value { ty, default } => {
                self.ty(ty);
                default.iter().for_each(|it| self.expr(it));
                Some(ty)
            }
        };
        self.declare_shadow(param.ident, Kind::TemplateParameter, ty);
    }

    /// The name of a variable, a field or an alias outside any body.
    fn member_name(&mut self, ty: &'a ast::Type, declarator: &'a ast::Declarator) {
        let ident = declarator.ident;
        if let Some(owner) = &declarator.owner {
            self.path(owner, Wanted::Type, None);
            if let Some(scope) = self.checker.quietly(|it| it.path_scope(owner)) {
                self.checker.env.scope = scope;
            }
        }
        self.declared(ident, |this| {
            let scope = this.checker.env.scope;
            let is_in_struct = matches!(this.checker.decls[scope].kind, ScopeKind::Struct(_));
            let known = match this.checker.declared_at(ident.span) {
                Some(symbol) => Some(symbol),
                None => this.checker.decls[scope].all(ident.name).next().filter(|_| is_in_struct),
            };
            let own = Local { ident, kind: Kind::Field, ty: Some(ty), id: None };
            known.and_then(|it| this.describe(ident.name, it)).or_else(|| Some(this.local(own)))
        });
    }

    /// All but its name.
    fn declarator(&mut self, declarator: &'a ast::Declarator) {
        self.template_args(&declarator.args);
        let ast::Annotations { semantic, bit_width, .. } = &declarator.annotations;
        self.semantic(*semantic);
        let dims = declarator.dims.iter().flatten();
        dims.chain(bit_width.as_deref()).chain(&declarator.init).for_each(|it| self.expr(it));
    }

    fn semantic(&mut self, semantic: Option<ast::Ident>) {
        if let Some(ident) = semantic.filter(|&it| self.visits(it)) {
            self.used(ident, &Position::Semantic, None);
        }
    }

    fn attributes(&mut self, attributes: &'a [ast::Attribute]) {
        for attribute in attributes {
            if self.visits(attribute.name) {
                self.used(attribute.name, &Position::Attribute, None);
            }
            attribute.args.iter().for_each(|it| self.expr(it));
        }
    }

    fn record(&mut self, record: &'a ast::Struct, is_template: bool) {
        if !self.wants(record.span) {
            return;
        }
        let symbol = self.checker.declared_at(record_name(record));
        if let Some(path) = &record.path {
            self.qualifiers(path);
            self.template_args(&path.last.args);
            let ident = path.last.ident;
            self.declared(ident, |this| {
                let own = Local { ident, kind: Kind::Type, ty: None, id: None };
                symbol
                    .and_then(|it| this.describe(ident.name, it))
                    .or_else(|| Some(this.local(own)))
            });
        }
        self.attributes(&record.attributes);
        record.bases.iter().for_each(|it| self.ty(it));
        let id = symbol.and_then(Symbol::as_record).filter(|_| !is_template);
        let scope = self.checker.quietly(|it| {
            match it.record_type(id.ok_or(Reported)?, None, record.span)? {
                Type::Struct(id) => it.struct_scope(id),
                _ => Err(Reported),
            }
        });
        self.scoped(|this| {
            let members = record.members.as_deref().unwrap_or_default();
            match scope {
                Some(scope) => this.checker.env.scope = scope,
                None => members.iter().for_each(|it| this.shadow_names(it, Kind::Field)),
            }
            members.iter().for_each(|it| this.decl(it));
        });
    }

    /// For a struct that is a template or has an error, and for a body that has no signature.
    fn shadow_names(&mut self, decl: &'a ast::Decl, variable: Kind) {
        match &decl.kind {
            DeclKind::Variables(it) | DeclKind::Typedef(it) => {
                let kind =
                    if matches!(decl.kind, DeclKind::Typedef(_)) { Kind::Type } else { variable };
                it.declarators.iter().for_each(|own| self.shadow(own.ident, kind, Some(&it.ty)));
            }
            DeclKind::Function(it) => {
                self.shadow(it.path.last.ident, Kind::Method, Some(&it.result))
            }
            DeclKind::Struct(it) => {
                it.path.iter().for_each(|it| self.shadow(it.last.ident, Kind::Type, None));
            }
            DeclKind::Enum(it) => {
                it.ident.iter().for_each(|&it| self.shadow(it, Kind::Enum, None));
                it.variants.iter().for_each(|it| self.shadow(it.ident, Kind::Variant, None));
            }
            _ => {}
        }
    }

    fn enumeration(&mut self, syntax: &'a ast::Enum) {
        let symbol = self.checker.declared_at(syntax.ident.map_or(syntax.span, |it| it.span));
        if let Some(ident) = syntax.ident {
            self.declared(ident, |this| this.describe(ident.name, symbol?));
        }
        syntax.underlying.iter().for_each(|it| self.ty(it));
        self.scoped(|this| {
            for ast::Variant { ident, value } in &syntax.variants {
                this.declared(*ident, |this| {
                    this.describe(ident.name, Symbol::Variant(symbol?.as_enum()?))
                });
                value.iter().for_each(|it| this.expr(it));
                this.shadow(*ident, Kind::Variant, None);
            }
        });
    }

    /// A template is walked once for each of its instances, or without arguments if it has none.
    fn function(&mut self, syntax: &'a ast::Function) {
        let own = self.instances.iter().filter(|it| std::ptr::eq(it.0, syntax));
        let instances = Vec::from_iter(own.map(|&(_, id, env)| (id, env)));
        let (path, ident) = (&syntax.path, syntax.path.last.ident);
        self.qualifiers(path);
        self.template_args(&path.last.args);
        self.declared(ident, |this| {
            match (instances.first(), this.checker.declared_at(path.span)) {
                (Some(&(id, _)), _) => this.instance(ident.name, id).into_iter().collect(),
                (None, Some(symbol)) => this.describe(ident.name, symbol).into_iter().collect(),
                (None, None) if path.qualifiers.is_empty() && path.last.args.is_none() => {
                    vec![this.local(Local {
                        ident,
                        kind: Kind::Method,
                        ty: Some(&syntax.result),
                        id: None,
                    })]
                }
                (None, None) => {
                    let scope = this.checker.quietly(|it| it.qualifier_scope(path));
                    let position = scope.map(|it| Position::Path(it, Wanted::Anything));
                    position.map(|it| this.meanings(ident.name, &it)).unwrap_or_default()
                }
            }
        });
        self.semantic(syntax.semantic);
        if instances.is_empty() {
            self.definition(syntax, None);
        }
        for (id, env) in instances {
            // The instance has scopes for the members, but knows no place for the parameters.
            let all = std::mem::take(&mut self.locals);
            self.locals.extend(all.iter().filter(|it| it.kind == Kind::TemplateParameter));
            let outer = std::mem::replace(&mut self.checker.env, env);
            self.definition(syntax, Some(id));
            (self.locals, self.checker.env) = (all, outer);
        }
    }

    fn definition(&mut self, syntax: &'a ast::Function, id: Option<FunctionId>) {
        let body = syntax.body.filter(|&it| self.wants(it));
        // What the body declares is stored under its key, which must be no key of a compile's.
        let tokens = body.and_then(|it| self.checker.cx.keys.body(self.checker.at(it)));
        let key = id.zip(tokens).map(|(function, tokens)| BodyKey { function, tokens: !tokens });
        let outer = std::mem::replace(&mut self.checker.frame, Frame { key, ..Frame::default() });
        // The variables of a body around this one are in that body's frame.
        let ids = Vec::from_iter(self.locals.iter_mut().map(|it| it.id.take()));
        let scopes = self.checker.decls.ancestors(self.checker.env.scope);
        let owner = { scopes }.find_map(|it| match self.checker.decls[it].kind {
            ScopeKind::Struct(id) => Some(Type::Struct(id)),
            _ => None,
        });
        self.checker.frame.this = owner.map(|it| self.checker.add_local(it.into(), None));
        self.scoped(|this| {
            this.ty(&syntax.result);
            for param in &syntax.params {
                this.attributes(&param.attributes);
                this.ty(&param.ty);
                this.variable(&param.ty, &param.declarator, false);
            }
            if let Some(span) = body {
                let (block, _) = this.syntax().parse_body(span, this.checker);
                this.stmts(this.keep(block));
            }
        });
        self.checker.frame = outer;
        self.locals.iter_mut().zip(ids).for_each(|(it, id)| it.id = id);
    }

    fn keep(&self, block: ast::Block) -> &'a [ast::Stmt] {
        let bodies = self.checker.bodies;
        &bodies[bodies.push(block)].stmts
    }

    pub(super) fn salvage(&mut self, span: Span) {
        if self.salvages < MAX_SALVAGES {
            self.salvages += 1;
            let block = self.syntax().salvage(span, self.checker);
            self.stmts(self.keep(block));
            self.salvages -= 1;
        }
    }

    fn variable(&mut self, ty: &'a ast::Type, declarator: &'a ast::Declarator, is_local: bool) {
        let ident = declarator.ident;
        let needs_value = ty.modifiers.contains(Modifiers::CONST)
            || ty.kind == ast::TypeKind::Auto
            || declarator.dims.contains(&None);
        let checker = &mut *self.checker;
        let whole =
            (is_local && needs_value).then(|| checker.quietly(|it| it.declaration(ty, declarator)));
        let known = whole.flatten().or_else(|| {
            checker.quietly(|it| it.declared_type(ty, declarator)).map(|it| (it, None))
        });
        let id = known.map(|(declared, value)| {
            let ty = value.as_ref().map_or(declared.ty, |it| it.ty);
            let value = value.as_ref().and_then(|it| checker.evaluate(it)).map(Into::into);
            let id = checker.add_local(Qualified { ty, ..declared }, Some(ident));
            checker.frame.body.locals[id].value = value.filter(|_| declared.qualifiers.is_const);
            id
        });
        let local = Local { ident, kind: Kind::Variable, ty: Some(ty), id };
        checker.frame.names.push((ident.name, id.map(Variable::Local).ok_or(Reported)));
        self.locals.push(local);
        self.declared(ident, |this| [this.local(local)]);
        self.declarator(declarator);
    }

    fn stmts(&mut self, stmts: &'a [ast::Stmt]) {
        let last = self.wanted.last().copied().unwrap_or_default();
        stmts.iter().take_while(|it| it.span.start <= last).for_each(|it| self.stmt(it));
    }

    fn nested(&mut self, stmt: &'a ast::Stmt) {
        self.scoped(|this| this.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt) {
        self.attributes(&stmt.attributes);
        match &stmt.kind {
            StmtKind::Decl(decl) => self.local_decl(decl),
            // Before HLSL 2021 the variable outlives the loop.
            StmtKind::For { init, .. } if !self.checker.is_at_least(2021) => {
                self.stmt(init);
                self.scoped(|this| this.compound(&stmt.kind));
            }
            StmtKind::For { init, .. } if self.wants(stmt.span) => self.scoped(|this| {
                this.stmt(init);
                this.compound(&stmt.kind);
            }),
            StmtKind::Expr(ast::Expr { kind: ExprKind::Error, span }) => self.salvage(*span),
            kind if self.wants(stmt.span) => self.scoped(|this| this.compound(kind)),
            _ => {}
        }
    }

    /// A statement that declares nothing for those after it.
    fn compound(&mut self, kind: &'a StmtKind) {
        match kind {
            StmtKind::Expr(it) | StmtKind::Case(it) | StmtKind::Return(Some(it)) => self.expr(it),
            StmtKind::Block(block) => self.stmts(&block.stmts),
            StmtKind::If { condition, then, otherwise } => {
                self.condition(condition);
                [then].into_iter().chain(otherwise).for_each(|it| self.nested(it));
            }
            StmtKind::While { condition, body } => {
                self.condition(condition);
                self.nested(body);
            }
            StmtKind::DoWhile { body, condition } => {
                self.nested(body);
                self.expr(condition);
            }
            StmtKind::For { condition, step, body, .. } => {
                condition.iter().for_each(|it| self.condition(it));
                step.iter().for_each(|it| self.expr(it));
                self.nested(body);
            }
            StmtKind::Switch { value, body } => {
                self.condition(value);
                self.stmts(&body.stmts);
            }
            _ => {}
        }
    }

    fn condition(&mut self, condition: &'a ast::Condition) {
        match &condition.decl {
            Some(decl) => self.local_decl(decl),
            None => self.expr(&condition.value),
        }
    }

    fn local_decl(&mut self, decl: &'a ast::Decl) {
        let checker = &mut *self.checker;
        let declares_type = match &decl.kind {
            DeclKind::Variables(it) => {
                matches!(it.ty.kind, ast::TypeKind::Struct(_) | ast::TypeKind::Enum(_))
            }
            DeclKind::Function(_) | DeclKind::Buffer(_) => false,
            _ => true,
        };
        match (checker.frame.key.filter(|_| declares_type), &decl.kind) {
            (Some(_), _) => _ = checker.declare_in_body(decl),
            (None, DeclKind::Variables(_) | DeclKind::Function(_)) => {}
            (None, _) => self.shadow_names(decl, Kind::Variable),
        }
        match &decl.kind {
            DeclKind::Variables(it) => {
                self.ty(&it.ty);
                it.declarators.iter().for_each(|own| self.variable(&it.ty, own, true));
            }
            _ => self.decl(decl),
        }
    }

    fn ty(&mut self, ty: &'a ast::Type) {
        match &ty.kind {
            ast::TypeKind::Named(path) => self.path(path, Wanted::Type, None),
            ast::TypeKind::Struct(it) => self.record(it, false),
            ast::TypeKind::Enum(it) => self.enumeration(it),
            ast::TypeKind::Decltype(it) => self.expr(it),
            ast::TypeKind::Auto => {}
        }
        ty.dims.iter().flatten().for_each(|it| self.expr(it));
    }

    fn template_args(&mut self, args: &'a Option<Box<[ast::TemplateArg]>>) {
        for arg in args.iter().flatten() {
            match arg {
                // A lone path may name a constant.
                ast::TemplateArg::Type(ast::Type {
                    kind: ast::TypeKind::Named(path),
                    dims,
                    ..
                }) if dims.is_empty() => {
                    self.path(path, Wanted::Anything, None);
                }
                ast::TemplateArg::Type(it) => self.ty(it),
                ast::TemplateArg::Value(it) => self.expr(it),
            }
        }
    }

    fn qualifiers(&mut self, path: &'a ast::Path) {
        for (index, segment) in path.qualifiers.iter().enumerate() {
            self.template_args(&segment.args);
            if !self.visits(segment.ident) {
                continue;
            }
            let qualifiers = path.qualifiers[..index].to_vec();
            let prefix = ast::Path { qualifiers, last: segment.clone(), ..path.clone() };
            let prefix = self.keep_path(prefix);
            if let Some(scope) = self.checker.quietly(|it| it.qualifier_scope(prefix)) {
                self.used(segment.ident, &Position::Path(scope, Wanted::Type), None);
            }
        }
    }

    /// The checker takes only syntax that lives as long as it does.
    fn keep_path(&self, path: ast::Path) -> &'a ast::Path {
        let span = path.span;
        let kind = StmtKind::Expr(ast::Expr { kind: ExprKind::Path(Box::new(path)), span });
        let stmts = vec![ast::Stmt { attributes: Vec::new(), kind, span }];
        match &self.keep(ast::Block { stmts, span })[0].kind {
            StmtKind::Expr(ast::Expr { kind: ExprKind::Path(path), .. }) => path,
            _ => unreachable!("it was made above"),
        }
    }

    fn path(&mut self, path: &'a ast::Path, wanted: Wanted, call: Option<&'a ast::Expr>) {
        self.qualifiers(path);
        self.template_args(&path.last.args);
        if self.visits(path.last.ident)
            && let Some(scope) = self.checker.quietly(|it| it.qualifier_scope(path))
        {
            self.used(path.last.ident, &Position::Path(scope, wanted), call);
        }
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        self.operand(expr, None);
    }

    fn operand(&mut self, expr: &'a ast::Expr, call: Option<&'a ast::Expr>) {
        if !self.wants(expr.span) {
            return;
        }
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::This => {}
            ExprKind::Error => self.salvage(expr.span),
            ExprKind::Path(path) => self.path(path, Wanted::Anything, call),
            ExprKind::Unary(_, it) | ExprKind::SizeofValue(it) => self.expr(it),
            ExprKind::SizeofType(ty) => self.ty(ty),
            ExprKind::Binary(_, a, b)
            | ExprKind::Comma(a, b)
            | ExprKind::Assign { target: a, value: b, .. }
            | ExprKind::Index { base: a, index: b } => {
                [a, b].into_iter().for_each(|it| self.expr(it))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|it| self.expr(it));
            }
            ExprKind::InitList(args) => args.iter().for_each(|it| self.expr(it)),
            ExprKind::Call { callee, args } => {
                self.operand(callee, Some(expr));
                args.iter().for_each(|it| self.expr(it));
            }
            ExprKind::Construct { ty, args } => {
                self.ty(ty);
                args.iter().for_each(|it| self.expr(it));
            }
            ExprKind::Cast { ty, value } => {
                self.ty(ty);
                self.expr(value);
            }
            ExprKind::Member { base, owner, member } => {
                self.expr(base);
                owner.iter().for_each(|it| self.path(it, Wanted::Type, None));
                self.template_args(&member.args);
                if !self.visits(member.ident) {
                    return;
                }
                let position = self.checker.quietly(|it| match owner {
                    Some(owner) => {
                        Ok(Position::Path(Some(it.path_scope(owner)?), Wanted::Anything))
                    }
                    None => it.expr(base).map(|value| Position::Member(it.contents(value))),
                });
                let position =
                    position.or_else(|| self.written_record(base).map(Position::Written));
                position.iter().for_each(|it| self.used(member.ident, it, call));
            }
        }
    }
}
