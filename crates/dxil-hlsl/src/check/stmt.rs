//! Statements and local variables.

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers, StmtKind};
use dxil_hlsl_syntax::{Diagnostic, ItemId, Name, Span};

use super::modifier::Declaration;
use super::{Checked, Checker, Reported, attribute};
use crate::hir::{
    BranchHint, Expr, ExprKind, GlobalId, GlobalKey, Local, LocalId, Loop, LoopHint, Needs, Stmt,
};
use crate::identity::{DeclKey, Parent};
use crate::names::{ScopeKind, Symbol, Wanted};
use crate::types::{Qualified, Type};

/// What a name declared in a body stands for.
#[derive(Clone, Copy)]
pub(super) enum Variable {
    Local(LocalId),
    Static(GlobalId),
}

/// The parts that `for`, `while` and `do` have in common.
struct LoopSyntax<'a> {
    variable: Option<&'a ast::Decl>,
    condition: Option<&'a ast::Expr>,
    step: Option<&'a ast::Expr>,
    body: &'a ast::Stmt,
    tests_first: bool,
}

impl<'a> LoopSyntax<'a> {
    fn new(condition: Option<&'a ast::Condition>, body: &'a ast::Stmt) -> LoopSyntax<'a> {
        let variable = condition.and_then(|condition| condition.decl.as_deref());
        let condition = condition.map(|condition| &condition.value);
        LoopSyntax { variable, condition, step: None, body, tests_first: true }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn stmts(&mut self, stmts: &'a [ast::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(stmts.len() + 2);
        stmts.iter().for_each(|stmt| _ = self.stmt(stmt, &mut out));
        out
    }

    fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, outer_start) = (self.env.scope, self.frame.block_start);
        self.frame.block_start = self.frame.names.len();
        let result = run(self);
        self.frame.names.truncate(self.frame.block_start);
        (self.env.scope, self.frame.block_start) = (scope, outer_start);
        result
    }

    /// The body of an `if` or a loop.
    fn controlled(&mut self, stmt: &'a ast::Stmt) -> Vec<Stmt> {
        let mut stmts = self.nested(stmt);
        if matches!(stmt.kind, StmtKind::Block(_)) && !stmts.is_empty() {
            stmts.push(Stmt::Stop(self.at(Span { start: stmt.span.end - 1, ..stmt.span })));
        }
        stmts
    }
    fn nested(&mut self, stmt: &'a ast::Stmt) -> Vec<Stmt> {
        match &stmt.kind {
            StmtKind::Block(block) => self.scoped(|this| this.stmts(&block.stmts)),
            _ => self.scoped(|this| this.stmts(std::slice::from_ref(stmt))),
        }
    }

    /// Checks a statement whose header may declare variables, in a block of its own.
    fn block(
        &mut self,
        run: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Checked<Stmt>,
    ) -> Checked<Stmt> {
        let mut stmts = Vec::new();
        let last = self.scoped(|this| run(this, &mut stmts))?;
        if stmts.is_empty() {
            return Ok(last);
        }
        stmts.push(last);
        Ok(Stmt::Block(stmts))
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        self.check_attributes(&stmt.attributes, attribute::Target::of(stmt));
        let checked = match &stmt.kind {
            StmtKind::Empty => return Ok(()),
            StmtKind::Decl(decl) => return self.local_decl(decl, out),
            StmtKind::Expr(value) => Stmt::Expr(self.expr(value)?),
            StmtKind::Block(_) => Stmt::Block(self.nested(stmt)),
            StmtKind::If { condition, then, otherwise } => self.block(|this, out| {
                condition.decl.iter().for_each(|decl| _ = this.local_decl(decl, out));
                let (condition, then) = (this.condition(&condition.value), this.controlled(then));
                let otherwise =
                    otherwise.as_deref().map_or_else(Vec::new, |it| this.controlled(it));
                Ok(Stmt::If { condition: condition?, then, otherwise, hint: branch_hint(stmt) })
            })?,
            StmtKind::While { condition, body } => {
                self.loop_stmt(stmt, LoopSyntax::new(Some(condition), body))?
            }
            StmtKind::DoWhile { body, condition } => {
                let parts = LoopSyntax::new(None, body);
                self.loop_stmt(
                    stmt,
                    LoopSyntax { condition: Some(condition), tests_first: false, ..parts },
                )?
            }
            StmtKind::For { init, condition, step, body } => {
                let parts = LoopSyntax {
                    step: step.as_deref(),
                    ..LoopSyntax::new(condition.as_ref(), body)
                };
                self.for_stmt(stmt, init, parts, out)?
            }
            StmtKind::Switch { value, body } => self.block(|this, out| {
                value.decl.iter().for_each(|decl| _ = this.local_decl(decl, out));
                this.switch(&value.value, &body.stmts, branch_hint(stmt))
            })?,
            StmtKind::Break if self.frame.can_break => Stmt::Break,
            StmtKind::Continue if self.frame.can_continue => Stmt::Continue,
            StmtKind::Break => {
                return self.fail(stmt.span, "`break` is outside any loop or `switch`");
            }
            StmtKind::Continue => return self.fail(stmt.span, "`continue` is outside any loop"),
            StmtKind::Case(_) | StmtKind::Default => self.label(stmt)?,
            StmtKind::Discard => {
                self.uses.needs |= Needs::DISCARD;
                Stmt::Discard(self.at(stmt.span))
            }
            StmtKind::Return(value) => self.return_stmt(value.as_ref(), stmt.span)?,
        };
        if matches!(checked, Stmt::Break | Stmt::Continue | Stmt::Return(_)) {
            out.push(Stmt::Stop(self.at(stmt.span)));
        }
        out.push(checked);
        Ok(())
    }

    fn return_stmt(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Checked<Stmt> {
        let result = self.frame.result.unwrap_or(Type::Void.into());
        match value {
            Some(value) => {
                let value = self.expr(value)?;
                Ok(Stmt::Return(Some(self.coerce_declared(value, result)?)))
            }
            None if result.ty == Type::Void => Ok(Stmt::Return(None)),
            None => self.fail(span, format!("this must return a `{}`", self.display(result.ty))),
        }
    }

    fn for_stmt(
        &mut self,
        stmt: &'a ast::Stmt,
        init: &'a ast::Stmt,
        parts: LoopSyntax<'a>,
        out: &mut Vec<Stmt>,
    ) -> Checked<Stmt> {
        let check = |this: &mut Self, out: &mut Vec<Stmt>| {
            _ = this.stmt(init, out);
            this.loop_stmt(stmt, parts)
        };
        // Before HLSL 2021 the variable outlives the loop.
        if self.is_at_least(2021) { self.block(check) } else { check(self, out) }
    }

    fn loop_stmt(&mut self, stmt: &'a ast::Stmt, parts: LoopSyntax<'a>) -> Checked<Stmt> {
        let at = self.at(Span { end: stmt.span.start + 1, ..stmt.span });
        let hint = self.loop_hint(stmt);
        let first_write = self.frame.body.writes.len();
        let outer = (self.frame.can_break, self.frame.can_continue, self.frame.labels.take());
        (self.frame.can_break, self.frame.can_continue) = (true, true);
        let mut prelude = Vec::new();
        let (condition, step, body) = self.scoped(|this| {
            parts.variable.iter().for_each(|decl| _ = this.local_decl(decl, &mut prelude));
            let condition = parts.condition.map(|condition| this.condition(condition));
            (
                condition.transpose(),
                parts.step.map(|step| this.expr(step)).transpose(),
                this.controlled(parts.body),
            )
        });
        (self.frame.can_break, self.frame.can_continue, self.frame.labels) = outer;
        Ok(Stmt::Loop(Box::new(Loop {
            prelude,
            condition: condition?,
            tests_first: parts.tests_first,
            body,
            step: step?,
            hint: hint?,
            writes: first_write..self.frame.body.writes.len(),
            at,
        })))
    }

    fn loop_hint(&mut self, stmt: &'a ast::Stmt) -> Checked<Option<LoopHint>> {
        let Some(unroll) = attribute::find(&stmt.attributes, "unroll") else {
            return Ok(attribute::find(&stmt.attributes, "loop").map(|_| LoopHint::Keep));
        };
        let trips = match unroll.args.first() {
            Some(ast::Expr {
                kind: ast::ExprKind::Literal(ast::Literal::Float { bits, .. }),
                span,
            }) if f64::from_bits(*bits).fract() != 0.0 => {
                let message = "this count is not a whole number, and is ignored";
                self.report(Diagnostic::warning("ignored-attributes", self.at(*span), message));
                0
            }
            Some(count) => self.attribute_number(count)?,
            None => 0,
        };
        Ok(Some(if trips == 0 { LoopHint::Unroll } else { LoopHint::Limit(trips) }))
    }

    fn local_decl(&mut self, decl: &'a ast::Decl, out: &mut Vec<Stmt>) -> Checked<()> {
        let variables = match &decl.kind {
            DeclKind::Variables(variables) => variables,
            DeclKind::Buffer(_) => {
                return self.fail(decl.span, "a constant buffer cannot be local");
            }
            DeclKind::Function(function) if function.body.is_some() => {
                return self.fail(decl.span, "a function cannot be defined within another");
            }
            DeclKind::Function(function)
                if self.declare_prototype(function.path.last.ident.name)? =>
            {
                return Ok(());
            }
            _ => {
                self.declare_in_body(decl)?;
                self.check_use(decl);
                return Ok(());
            }
        };
        if matches!(variables.ty.kind, ast::TypeKind::Struct(_) | ast::TypeKind::Enum(_)) {
            self.declare_in_body(decl)?;
        }
        for declarator in &variables.declarators {
            let variable = self.local_variable(&variables.ty, declarator, out);
            self.name_variable(declarator.ident, variable);
        }
        Ok(())
    }

    /// A prototype in a body brings in the namespace's functions of its name, wherever they stand.
    /// Returns whether there are any.
    fn declare_prototype(&mut self, name: Name) -> Checked<bool> {
        let is_namespace = |&it: &_| matches!(self.decls[it].kind, ScopeKind::Namespace(_));
        let namespace =
            self.decls.ancestors(self.env.scope).find(is_namespace).unwrap_or(self.root);
        let mut symbols = self.decls.lookup_in(namespace, name, Wanted::Anything, ItemId(u32::MAX));
        symbols.retain(|it| matches!(it, Symbol::Function(_)));
        self.open_block_scope()?;
        symbols.iter().for_each(|&it| self.define(name, it));
        Ok(!symbols.is_empty())
    }

    fn local_variable(
        &mut self,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
        out: &mut Vec<Stmt>,
    ) -> Checked<Variable> {
        let ident = declarator.ident;
        self.check_declarator(syntax, declarator, Declaration::Local);
        let is_static = syntax.modifiers.contains(Modifiers::STATIC);
        if is_static || syntax.kind == ast::TypeKind::Auto {
            let (declared, value) = self.declaration(syntax, declarator)?;
            self.require_supported(declared.ty, self.at(ident.span))?;
            if is_static {
                return self.static_local(ident, declared, value, out).map(Variable::Static);
            }
            let local = self.add_local(declared, Some(ident));
            return Ok(self.finish_local(local, value, out));
        }
        let declared = self.declared_type(syntax, declarator)?;
        self.require_supported(declared.ty, self.at(ident.span))?;
        // As in C, a variable is in scope in its own initializer.
        let local = self.add_local(declared, Some(ident));
        self.frame.names.push((ident.name, Ok(Variable::Local(local))));
        let initialized = self.initialize(declared, declarator);
        self.frame.names.pop();
        Ok(self.finish_local(local, initialized?.1, out))
    }

    fn finish_local(
        &mut self,
        local: LocalId,
        value: Option<Expr>,
        out: &mut Vec<Stmt>,
    ) -> Variable {
        if let Some(value) = &value {
            let is_const = self.frame.body.locals[local].qualifiers.is_const;
            self.frame.body.locals[local].value =
                self.evaluate(value).filter(|_| is_const).map(Into::into);
            self.frame.body.locals[local].ty = value.ty;
        }
        let crate::hir::Local { ty, name, .. } = self.frame.body.locals[local];
        out.push(Stmt::Declare(local, value.or_else(|| self.initial_value(ty, name?.1))));
        Variable::Local(local)
    }

    /// It gets its value when its declaration first runs.
    fn static_local(
        &mut self,
        ident: ast::Ident,
        declared: Qualified,
        value: Option<Expr>,
        out: &mut Vec<Stmt>,
    ) -> Checked<GlobalId> {
        let (body, at) = (self.frame.key.ok_or(Reported)?, self.at(ident.span));
        let decl = DeclKey { item: body.tokens, at, parent: Parent::Body(body) };
        let key = GlobalKey {
            decl: self.defs.decls.intern(decl, || decl),
            args: Vec::new(),
            is_companion: false,
        };
        let mut symbol = format!("{}::{}", self.defs.functions[body.function].symbol, ident.name);
        let namesakes = self.frame.statics.iter().filter(|&&it| it == ident.name).count();
        symbol.extend((namesakes > 0).then(|| format!(".{namesakes}")));
        self.frame.statics.push(ident.name);
        let (global, value) = self.new_static(symbol.clone(), declared, value, at);
        let global = self.defs.globals.intern(key.clone(), || global);
        if let Some(value) = value {
            let (guard, _) = self.new_static(symbol + ".ready", Type::BOOL.into(), None, at);
            let guard = self.defs.globals.intern(GlobalKey { is_companion: true, ..key }, || guard);
            let (at, condition) =
                (value.at, Expr::new(ExprKind::Global(guard), Type::BOOL, value.at));
            let otherwise = vec![
                Stmt::assign(ExprKind::Global(global), value),
                Stmt::assign(ExprKind::Global(guard), Expr::constant(1, Type::BOOL, at)),
            ];
            out.push(Stmt::If { condition, then: Vec::new(), otherwise, hint: None });
        }
        Ok(global)
    }

    pub(super) fn add_local(
        &mut self,
        Qualified { ty, qualifiers }: Qualified,
        ident: Option<ast::Ident>,
    ) -> LocalId {
        let name = ident.map(|it| (it.name, self.at(it.span)));
        self.frame.body.locals.alloc(Local { name, ty, qualifiers, value: None })
    }

    pub(super) fn name_variable(&mut self, ident: ast::Ident, variable: Checked<Variable>) {
        let is_taken =
            self.frame.names[self.frame.block_start..].iter().any(|&(name, _)| name == ident.name);
        if is_taken && self.is_at_least(2021) && !ident.name.as_str().is_empty() {
            self.error(
                self.at(ident.span),
                format!("`{}` is declared twice in this block", ident.name),
            );
        }
        self.frame.names.push((ident.name, variable));
    }

    /// The innermost variable of the body that has this name.
    pub(super) fn variable(&self, name: Name) -> Option<Checked<Variable>> {
        self.frame
            .names
            .iter()
            .rev()
            .find(|&&(other, _)| other == name)
            .map(|&(_, variable)| variable)
    }
}

fn branch_hint(stmt: &ast::Stmt) -> Option<BranchHint> {
    stmt.attributes.iter().find_map(|attribute| match attribute.name.name.as_str() {
        "branch" => Some(BranchHint::Branch),
        "flatten" => Some(BranchHint::Flatten),
        "forcecase" if matches!(stmt.kind, StmtKind::Switch { .. }) => Some(BranchHint::ForceCase),
        _ => None,
    })
}
