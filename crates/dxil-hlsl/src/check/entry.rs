//! The roots of a program: its entry, or a library's entries and exports.

use dxil_hlsl_syntax::ast::Modifiers;
use dxil_hlsl_syntax::{Diagnostic, Name, Place};
use la_arena::{ArenaMap, Idx};

use super::declare::FunctionDecl;
use super::function::FunctionDeclId;
use super::scope::{ScopeKind, Symbol, most_similar};
use super::{Checked, Checker, attribute};
use crate::hir::{Expr, ExprKind, Function, FunctionId, Stmt};
use crate::types::Type;

impl<'a> Checker<'a> {
    pub(super) fn check_roots(&mut self) {
        if self.options.is_library() {
            self.refuse_subobjects();
            self.warn_of_missing_stages();
            self.free_functions().into_iter().for_each(|id| _ = self.library_root(id));
        } else {
            _ = self.find_entry().and_then(|id| self.entry(id, &self.options.stage));
        }
        self.reach_statics_with_effects();
        if self.options.legacy_resource_reservation {
            self.reserve_registers();
        }
        self.check_pending();
        self.refuse_recursion();
        self.schedule_initializers();
        if self.options.check_all {
            self.check_unreached();
        }
    }

    /// Statics get their values in the order of their declarations, before an entry's body runs.
    fn schedule_initializers(&mut self) {
        self.initializers.sort_by_key(|(order, _)| order.map(|at| (at.item.0, at.span.start)));
        let initializers: Vec<_> =
            self.initializers.iter().map(|&(_, function)| function).collect();
        for &wrapper in &self.program.wrappers {
            let Function { body: Some(body), at, .. } = &mut self.program.functions[wrapper] else {
                continue;
            };
            let run = |&function| {
                Stmt::Expr(Expr::new(ExprKind::Call(function, Vec::new()), Type::Void, *at))
            };
            body.stmts.splice(..0, initializers.iter().map(run));
        }
        if !self.program.exports.is_empty() {
            self.program.initializers = initializers;
        }
    }

    /// The functions that are neither methods nor templates.
    pub(super) fn free_functions(&self) -> Vec<FunctionDeclId> {
        let free = self.decls.functions.iter().filter(|(_, decl)| {
            decl.decl.templates.is_empty()
                && matches!(self.scopes[decl.env.scope].kind, ScopeKind::Namespace(_))
        });
        free.map(|(id, _)| Idx::from_raw(id.into_raw())).collect()
    }

    fn check_unreached(&mut self) {
        // Structs declare their methods when they are first needed, so these lists grow.
        for index in 0..self.decls.records.len() as u32 {
            let id = Idx::from_raw(index.into());
            let record = self.decls.record(id);
            if record.params.is_none() && record.syntax.members.is_some() {
                _ = self.within(record.env, |this| this.record_type(id, None, record.syntax.span));
            }
        }
        for index in 0..self.decls.variables.len() as u32 {
            _ = self.global(Idx::from_raw(index.into()));
        }
        for index in 0..self.decls.functions.len() as u32 {
            let id = Idx::from_raw(index.into());
            let decl = self.decls.function(id);
            if let (true, Some(_)) = (decl.decl.templates.is_empty(), decl.syntax.body)
                && let Ok(function) = self.plain_function(id)
            {
                self.reach(function, decl.env.at(decl.syntax.path.span));
            }
        }
        self.check_pending();
    }

    pub(super) fn find_entry(&mut self) -> Checked<FunctionDeclId> {
        let name = Name::new(&self.options.entry);
        let defined = self.scopes[self.root].all(name).filter_map(|symbol| match symbol {
            Symbol::Function(id) if self.decls.function(id).syntax.body.is_some() => Some(id),
            _ => None,
        });
        let place = |id| {
            let decl = self.decls.function(id);
            decl.env.at(decl.syntax.path.span)
        };
        let error = match defined.collect::<Vec<_>>()[..] {
            [id] if self.decls.function(id).decl.templates.is_empty() => return Ok(id),
            [id] => Diagnostic::error(place(id), "the entry point cannot be a template"),
            [first, second, ..] => {
                Diagnostic::error(place(second), format!("two entry points are called `{name}`"))
                    .with_note(Some(place(first)), "the other is here")
            }
            [] => {
                let error = Diagnostic::unplaced(format!(
                    "missing entry point: no function `{name}` is defined"
                ));
                let decls: Vec<_> = self.decls.functions.values().collect();
                let name_of = |decl: &&FunctionDecl| decl.syntax.path.last.ident.name.as_str();
                let compute = decls
                    .iter()
                    .find(|it| attribute::find(&it.decl.attributes, "numthreads").is_some());
                match most_similar(name.as_str(), decls.iter().map(name_of))
                    .or(compute.map(name_of))
                {
                    Some(similar) => error.with_note(None, format!("did you mean `-E {similar}`?")),
                    None => error,
                }
            }
        };
        Err(self.report(error))
    }

    pub(super) fn is_library_entry(&self, id: FunctionDeclId) -> bool {
        let decl = self.decls.function(id);
        let has_stage = |it: FunctionDecl| attribute::find(&it.decl.attributes, "shader").is_some();
        decl.syntax.body.is_some() && (has_stage(decl) || self.prototypes(decl).any(has_stage))
    }

    /// Those of its name, which may be of other functions.
    fn prototypes(&self, decl: FunctionDecl) -> impl Iterator<Item = FunctionDecl<'a>> {
        let all = self.overloads(decl).into_iter().map(|id| self.decls.function(id));
        all.filter(|it| it.syntax.body.is_none())
    }

    /// Whether a free function is an entry of a library, or is to be exported if it can be.
    pub(super) fn may_be_root(&self, id: FunctionDeclId) -> bool {
        let syntax = self.decls.function(id).syntax;
        let modifiers = syntax.result.modifiers;
        let by_default = syntax.body.is_some() && !modifiers.contains(Modifiers::STATIC);
        modifiers.contains(Modifiers::EXPORT)
            || self.options.export_all && by_default
            || self.is_library_entry(id)
    }

    pub(super) fn warn_of_missing_stages(&mut self) {
        for id in self.free_functions() {
            let FunctionDecl { decl, syntax, env, .. } = self.decls.function(id);
            if let Some(attribute) = decl.attributes.iter().find(|it| attribute::is_for_entries(it))
                && syntax.body.is_some()
                && !self.is_library_entry(id)
            {
                let message =
                    format!("`{}` is ignored without `[shader(...)]`", attribute.name.name);
                self.warn("misplaced-attributes", env.at(attribute.span), message);
            }
        }
    }

    pub(super) fn library_root(&mut self, id: FunctionDeclId) -> Checked<()> {
        let decl = self.decls.function(id);
        let has_body = decl.syntax.body.is_some();
        if !self.may_be_root(id) {
            return Ok(());
        }
        let function = self.plain_function(id)?;
        let attributes = self.within(decl.env, |this| Ok(this.attributes_of(function)))?;
        if let Some((shader, env)) = attributes.named("shader").next().filter(|_| has_body) {
            let stage = self.within(env, |this| this.attribute_string(shader))?;
            return self.entry(id, stage);
        }
        let declarations = self.within(decl.env, |this| Ok(this.declarations(function)))?;
        let all =
            declarations.iter().map(|(it, _)| it.syntax.result.modifiers).collect::<Modifiers>();
        if all.contains(Modifiers::STATIC)
            || !all.contains(Modifiers::EXPORT) && !self.options.export_all
        {
            return Ok(());
        }
        let (at, signature) =
            (decl.env.at(decl.syntax.path.span), &self.program.functions[function]);
        let mut types = signature.params.iter().map(|param| param.ty).chain([signature.result]);
        if types.any(|ty| self.program.types.contents(ty).object_fields > 0) {
            return Err(self.error(at, "an exported function cannot take or return a resource"));
        }
        let is_new = !signature.is_external;
        if is_new
            && (has_body || self.within(decl.env, |this| this.definition(function))?.is_some())
        {
            self.reach(function, at);
            self.make_external(function);
            self.program.exports.push(function);
        }
        Ok(())
    }

    /// A search in depth over the calls, with a stack of its own.
    fn refuse_recursion(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Open,
            Done,
        }
        let mut callees: ArenaMap<FunctionId, Vec<(FunctionId, Place)>> = ArenaMap::new();
        for &(caller, callee, at) in &self.calls {
            caller
                .into_iter()
                .for_each(|caller| callees.entry(caller).or_default().push((callee, at)));
        }
        let mut states: ArenaMap<FunctionId, State> = ArenaMap::new();
        for (root, _) in self.program.functions.iter() {
            let mut stack = vec![root];
            while let Some(&caller) = stack.last() {
                states.entry(caller).or_insert(State::Open);
                match callees.get_mut(caller).and_then(Vec::pop) {
                    Some((callee, at)) if states.get(callee) == Some(&State::Open) => {
                        let name = &self.program.functions[callee].name;
                        let message = format!(
                            "`{name}` calls itself through this, and HLSL has no recursion"
                        );
                        return self.diagnostics.push(Diagnostic::error(at, message));
                    }
                    Some((callee, _)) => stack.push(callee),
                    None => {
                        states.insert(caller, State::Done);
                        stack.pop();
                    }
                }
            }
        }
    }
}
