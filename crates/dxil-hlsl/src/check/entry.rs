//! The roots of a program: its entry, or a library's entries and exports.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Name, Place};
use la_arena::{ArenaMap, Idx};

use super::function::FunctionDeclId;
use super::scope::{ScopeKind, Symbol, most_similar};
use super::{Checked, Checker, attribute};
use crate::hir::{Entry, Expr, ExprKind, FunctionId, Param, Passing, Stmt, SystemValue};
use crate::types::{Scalar, Type};

/// An entry whose wrapper waits for the initializers to be known.
struct Wrapper {
    entry: Entry,
    call: Expr,
}

impl<'a> Checker<'a> {
    pub(super) fn check_roots(&mut self) {
        let mut wrappers = Vec::new();
        if self.options.is_library() {
            for id in self.free_functions() {
                wrappers.extend(self.library_root(id).ok().flatten());
            }
        } else {
            let stage = self.options.stage.as_str();
            wrappers.extend(self.find_entry().and_then(|id| self.entry(id, stage)));
        }
        self.reach_statics_with_effects();
        self.check_pending();
        self.refuse_recursion();
        self.initializers.sort_by_key(|&(order, _)| order);
        let initializers: Vec<_> =
            self.initializers.iter().map(|&(_, function)| function).collect();
        for Wrapper { entry, call } in wrappers {
            let run =
                |&function| Expr::new(ExprKind::Call(function, Vec::new()), Type::Void, call.at);
            let mut stmts: Vec<_> = initializers.iter().map(run).map(Stmt::Expr).collect();
            stmts.push(Stmt::Expr(call));
            self.program.functions[entry.function].body.get_or_insert_default().stmts = stmts;
            self.program.entries.push(entry);
        }
        if !self.program.exports.is_empty() {
            self.program.initializers = initializers;
        }
        if self.options.check_all {
            self.check_unreached();
        }
    }

    /// The functions that are neither methods nor templates.
    fn free_functions(&self) -> Vec<FunctionDeclId> {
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

    fn find_entry(&mut self) -> Checked<FunctionDeclId> {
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
                let name_of = |decl: &&super::declare::FunctionDecl| {
                    decl.syntax.path.last.ident.name.as_str()
                };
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

    fn library_root(&mut self, id: FunctionDeclId) -> Checked<Option<Wrapper>> {
        let decl = self.decls.function(id);
        let (modifiers, attributes) = (decl.syntax.result.modifiers, &decl.decl.attributes);
        let has_body = decl.syntax.body.is_some();
        if let Some(shader) = attribute::find(attributes, "shader").filter(|_| has_body) {
            let stage = self.within(decl.env, |this| this.attribute_string(shader))?;
            return self.entry(id, stage).map(Some);
        }
        let by_default =
            self.options.export_all && has_body && !modifiers.contains(Modifiers::STATIC);
        if !by_default && !modifiers.contains(Modifiers::EXPORT) {
            return Ok(None);
        }
        let function = self.plain_function(id)?;
        let (at, signature) =
            (decl.env.at(decl.syntax.path.span), &self.program.functions[function]);
        let mut types = signature.params.iter().map(|param| param.ty).chain([signature.result]);
        if types.any(|ty| self.program.types.contents(ty).object_fields > 0) {
            if !modifiers.contains(Modifiers::EXPORT) {
                return Ok(None);
            }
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
        Ok(None)
    }

    fn entry(&mut self, id: FunctionDeclId, stage: &str) -> Checked<Wrapper> {
        let decl = self.decls.function(id);
        self.within(decl.env, |this| {
            let (ident, attributes) = (decl.syntax.path.last.ident, &decl.decl.attributes);
            let at = this.at(ident.span);
            this.refuse_stage(stage, at)?;
            this.warn_of_unknown_attributes(attributes);
            let function = this.plain_function(id)?;
            this.reach(function, at);
            let (properties, call) =
                (this.compute_attributes(attributes, at), this.compute_call(function, decl.syntax));
            let root_signature = match (
                &this.options.root_signature,
                attribute::find(attributes, "rootsignature"),
            ) {
                (Some(text), _) => Some((text.clone(), at)),
                (None, Some(it)) => Some((this.attribute_string(it)?.to_owned(), this.at(it.span))),
                (None, None) => None,
            };
            let wrapper = this.add_procedure(ident.name.to_string(), Vec::new(), at);
            let wrapped = &mut this.program.functions[wrapper];
            (wrapped.symbol, wrapped.is_external) = (ident.name.to_string(), true);
            Ok(Wrapper {
                entry: Entry { function: wrapper, attributes: properties?, root_signature },
                call: call?,
            })
        })
    }

    fn refuse_stage(&mut self, stage: &str, at: Place) -> Checked<()> {
        let message = match stage {
            "compute" => return Ok(()),
            "vertex" | "pixel" | "geometry" | "hull" | "domain" | "mesh" | "amplification" => {
                format!("{stage} shaders are not supported")
            }
            "raygeneration" | "intersection" | "anyhit" | "closesthit" | "miss" | "callable" => {
                format!("{stage} shaders: ray tracing is not supported")
            }
            "node" => "node shaders: work graphs are not supported".to_owned(),
            _ => format!("unknown shader stage `{stage}`"),
        };
        Err(self.error(at, message))
    }

    fn compute_attributes(
        &mut self,
        written: &'a [ast::Attribute],
        at: Place,
    ) -> Checked<Vec<(&'static str, String)>> {
        let Some(threads) = attribute::find(written, "numthreads") else {
            return Err(self.error(at, "a compute shader needs `[numthreads(x, y, z)]`"));
        };
        let mut attributes = vec![("hlsl.shader", "compute".to_owned())];
        attributes.push(("hlsl.numthreads", self.three_numbers(threads, 3)?));
        if let Some(size) = attribute::find(written, "wavesize") {
            attributes.push(("hlsl.wavesize", self.three_numbers(size, 1)?));
        }
        Ok(attributes)
    }

    /// `8,4,1`, with zeros for those left out.
    fn three_numbers(&mut self, attribute: &'a ast::Attribute, at_least: usize) -> Checked<String> {
        if !(at_least..=3).contains(&attribute.args.len()) {
            return self
                .fail(attribute.span, format!("`{}` takes three numbers", attribute.name.name));
        }
        let mut numbers = [0; 3];
        for (number, arg) in numbers.iter_mut().zip(&attribute.args) {
            *number = self.attribute_number(arg)?;
        }
        Ok(numbers.map(|number| number.to_string()).join(","))
    }

    fn compute_call(&mut self, function: FunctionId, syntax: &'a ast::Function) -> Checked<Expr> {
        if self.program.functions[function].result != Type::Void {
            return self.fail(syntax.result.span, "a compute shader returns `void`");
        }
        let mut args = Vec::new();
        for (index, param) in syntax.params.iter().enumerate() {
            let Param { ty, passing } = self.program.functions[function].params[index];
            if passing != Passing::In {
                return self.fail(param.span, "a compute shader has no outputs");
            }
            args.push(self.compute_input(ty, &param.declarator, self.at(param.span))?);
        }
        Ok(Expr::new(ExprKind::Call(function, args), Type::Void, self.at(syntax.path.span)))
    }

    fn compute_input(
        &mut self,
        ty: Type,
        declarator: &ast::Declarator,
        at: Place,
    ) -> Checked<Expr> {
        let name = declarator.ident.name;
        let Some(semantic) = declarator.annotations.semantic else {
            let Type::Struct(id) = ty else {
                return Err(self.error(at, format!("`{name}` needs a semantic")));
            };
            let base = self
                .program
                .types
                .base_of(id)
                .map(|base| self.compute_input(Type::Struct(base), declarator, at));
            let members = self.records.structs[id].members.clone();
            let own =
                members.iter().map(|it| self.compute_input(it.field.ty, it.declarator, it.at));
            let parts = base.into_iter().chain(own).collect::<Checked<_>>()?;
            return self.compose(parts, ty, at);
        };
        let (value, lanes) = match semantic.name.as_str().to_lowercase().trim_end_matches('0') {
            "sv_dispatchthreadid" => (SystemValue::DispatchThreadId, 3),
            "sv_groupid" => (SystemValue::GroupId, 3),
            "sv_groupthreadid" => (SystemValue::GroupThreadId, 3),
            "sv_groupindex" => (SystemValue::GroupIndex, 1),
            _ => {
                let error = Diagnostic::error(
                    at,
                    format!("`{}` is no input of a compute shader", semantic.name),
                );
                let known =
                    "it has SV_DispatchThreadID, SV_GroupID, SV_GroupThreadID and SV_GroupIndex";
                return Err(self.report(error.with_note(None, known)));
            }
        };
        let wanted = self.program.types.contents(ty);
        if wanted.leaves > lanes || wanted.object_fields > 0 {
            let given = Type::vector(Scalar::U32, lanes);
            return Err(self.cannot_convert(given, ty, at));
        }
        let input =
            Expr::new(ExprKind::SystemValue(value), Type::vector(Scalar::U32, wanted.leaves), at);
        self.cast(input, ty.into(), at)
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
