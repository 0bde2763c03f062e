//! Following calls and initializers from the roots, and checking each body on the way.

use std::collections::VecDeque;

use dxil_hlsl_syntax::{Code, Diagnostic, Digest, ItemId, Note};
use dxil_spec::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

use super::roots::Roots;
use crate::Loc;
use crate::check::{CheckedItem, EntryRequest, Fact};
use crate::db::Context;
use crate::emit::{Emission, Instance};
use crate::hir::{Body, Entry, FunctionId, FunctionKind, GlobalId, GlobalKind, Needs, Stmt};
use crate::identity::BodyKey;
use crate::types::Type;

/// How many template instances one unit may have, so that endless instantiation ends.
const MAX_TEMPLATE_INSTANCES: usize = 10_000;

/// What the roots reach.
#[derive(Default)]
pub(super) struct Program<'a> {
    pub entries: Vec<&'a Entry>,
    pub exports: Vec<FunctionId>,
    /// Each with the key of its tokens.
    pub bodies: FxHashMap<FunctionId, (&'a Body, Digest)>,
    /// In the order to run.
    pub initializers: Vec<FunctionId>,
    pub written: FxHashSet<GlobalId>,
    /// Of all the bodies together.
    pub needs: Needs,
    pub reserved: Vec<&'a CheckedItem>,
    pub mesh_payloads: Vec<GlobalId>,
    pub ray_payloads: Vec<crate::types::StructId>,
    pub subobjects: Vec<(&'a dxil_spec::Subobject<&'static str>, Loc)>,
}

pub(super) struct Walk<'a> {
    cx: Context<'a>,
    pub diagnostics: Vec<Diagnostic<Loc>>,
    /// As in [`Dependencies::bodies`](crate::Dependencies::bodies).
    pub bodies: Vec<Loc>,
    /// Each function with its first call, or with its own name if it is a root.
    queue: VecDeque<(FunctionId, Loc)>,
    pub seen: FxHashSet<FunctionId>,
    symbols: FxHashMap<&'a str, FunctionId>,
    /// Those that have storage of their own, by their symbols.
    variables: FxHashMap<&'a str, GlobalId>,
    initialized: Vec<GlobalId>,
    instances: usize,
}

impl<'a> Walk<'a> {
    pub fn new(cx: Context<'a>) -> Walk<'a> {
        let (diagnostics, bodies, queue, seen, symbols, variables, initialized, instances) =
            Default::default();
        Walk { cx, diagnostics, bodies, queue, seen, symbols, variables, initialized, instances }
    }

    pub fn has_errors(&self) -> bool {
        super::has_errors(&self.diagnostics)
    }

    fn learn<T>(&mut self, fact: &'a Fact<T>) -> Option<&'a T> {
        self.diagnostics.extend_from_slice(&fact.diagnostics);
        fact.value.as_ref().ok()
    }

    fn item(&mut self, item: ItemId) -> &'a CheckedItem {
        let cx = self.cx;
        cx.keys
            .take_chain_below(item)
            .into_iter()
            .for_each(|it| _ = cx.check_item(cx.item_key(it)));
        self.learn(cx.check_item(cx.item_key(item)))
            .expect("an item has an answer despite its errors")
    }

    pub fn program(&mut self, roots: &Roots) -> Program<'a> {
        let (cx, mut program) = (self.cx, Program::default());
        if let Some(name) = roots.entry {
            let mut functions = self.item(name.item).functions.iter().map(|&(it, _)| it);
            let entry = functions.find(|&it| cx.defs.functions[it].at == cx.keys.loc(name));
            entry.into_iter().for_each(|it| self.add_entry(it, cx.options.stage, &mut program));
        }
        let (mut listed, mut entry_names) = (FxHashSet::default(), FxHashMap::default());
        for &item in &roots.library {
            let item = self.item(item);
            for global in item.globals.iter().map(|&id| &cx.defs.globals[id]) {
                if let GlobalKind::Subobject(subobject) = &global.kind {
                    program.subobjects.push((subobject, global.at));
                }
            }
            for &(id, stage) in item.functions.iter().filter(|(id, _)| listed.insert(*id)) {
                let function = &cx.defs.functions[id];
                if let Some(stage) = stage {
                    let (exports, name) = (&cx.options.exports, function.name.rsplit("::").next());
                    if let Some(first) = entry_names.insert(&function.name, function.at) {
                        self.diagnostics.push(crate::names::redefinition(
                            &function.name,
                            function.at,
                            first,
                        ));
                    } else if exports.is_empty()
                        || exports.iter().any(|it| Some(it.function_name()) == name)
                    {
                        self.add_entry(id, stage, &mut program);
                    }
                } else if function.is_external && function.source().is_some() {
                    self.reach(id, function.at);
                    program.exports.push(id);
                }
            }
        }
        for &item in &roots.statics {
            self.item(item).globals.iter().for_each(|&it| self.reach_global(it));
        }
        program.reserved = roots.reserved.iter().map(|&it| self.item(it)).collect();
        let mut order = Vec::new();
        while let Some((id, from)) = self.queue.pop_front() {
            let Some((body, tokens)) = self.body(id, from) else {
                self.require_body(id, from);
                continue;
            };
            body.uses.calls.iter().for_each(|&(callee, at)| self.reach(callee, at));
            body.uses.globals.iter().for_each(|&it| self.reach_global(it));
            // An initializer's assignment is not among these.
            program.written.extend(&body.uses.written);
            program.needs |= body.uses.needs;
            program.mesh_payloads.extend(&body.uses.mesh_payloads);
            for id in &body.uses.ray_payloads {
                program.ray_payloads.extend((!program.ray_payloads.contains(id)).then_some(*id));
            }
            program.bodies.insert(id, (body, tokens));
            order.push(id);
        }
        self.refuse_recursion(&program, order);
        let mut statics =
            Vec::from_iter(self.initialized.iter().map(|&id| (id, &cx.defs.globals[id])));
        statics.retain(|(id, global)| global.view.is_none() || program.written.contains(id));
        statics.sort_by_cached_key(|(_, global)| super::messages::position(cx, global.at));
        program.initializers =
            statics.iter().filter_map(|(_, it)| it.initializer.get().copied()).collect();
        program
    }

    fn add_entry(&mut self, function: FunctionId, stage: Stage, program: &mut Program<'a>) {
        let (cx, at) = (self.cx, self.cx.defs.functions[function].at);
        let ask = |shares_patch_constants| {
            cx.check_entry(EntryRequest { function, stage, shares_patch_constants })
        };
        let second = ask(false).value.as_ref().ok().and_then(|it| it.patch_constants);
        let is_taken =
            second.is_some_and(|it| self.symbols.contains_key(&*cx.defs.functions[it].symbol));
        let Some(entry) = self.learn(ask(is_taken)) else {
            return self.reach(function, at);
        };
        [entry.wrapper].into_iter().chain(entry.patch_constants).for_each(|it| self.reach(it, at));
        program.entries.push(entry);
    }

    fn reach(&mut self, id: FunctionId, from: Loc) {
        if !self.seen.insert(id) {
            return;
        }
        let functions = &self.cx.defs.functions;
        if let Some(other) = self.symbols.insert(&functions[id].symbol, id) {
            let mut both = [&functions[other], &functions[id]];
            both.sort_by_key(|it| super::messages::position(self.cx, it.at));
            self.diagnostics.push(both[1].clash(both[0]));
        }
        self.queue.push_back((id, from));
    }

    fn reach_global(&mut self, id: GlobalId) {
        let global = &self.cx.defs.globals[id];
        if matches!(global.kind, GlobalKind::Uniform { .. }) {
            return;
        }
        match (self.variables.insert(&global.symbol, id), global.initializer.get()) {
            (Some(other), _) if other != id => {
                let first = self.cx.defs.globals[other].at;
                self.diagnostics.push(crate::names::redefinition(&global.symbol, global.at, first));
            }
            (None, Some(&initializer)) => {
                self.initialized.push(id);
                self.reach(initializer, global.at);
            }
            _ => {}
        }
    }

    fn body(&mut self, id: FunctionId, from: Loc) -> Option<(&'a Body, Digest)> {
        let function = &self.cx.defs.functions[id];
        let origin = match &function.kind {
            FunctionKind::Wrapper { body, .. } | FunctionKind::Initializer(body) => {
                return Some((body, 0));
            }
            FunctionKind::Declared(origin) => origin,
        };
        self.instances += usize::from(origin.is_instance);
        if self.instances > MAX_TEMPLATE_INSTANCES {
            self.queue.clear();
            let message =
                format!("there are more than {MAX_TEMPLATE_INSTANCES} template instances");
            self.diagnostics.push(Code::LIMIT.error(message).at(function.at));
            return None;
        }
        let tokens = self.body_key(origin.body?);
        let checked = self.cx.check_body(BodyKey { function: id, tokens });
        let first_new = self.diagnostics.len();
        self.diagnostics.extend_from_slice(&checked.diagnostics);
        if let Some(error) =
            self.diagnostics[first_new..].iter_mut().find(|it| it.is_error() && origin.is_instance)
        {
            error.notes.push(Note {
                message: format!("in `{}`, used here", function.name),
                place: Some(from),
            });
        }
        Some((checked.body.as_ref()?, tokens))
    }

    fn body_key(&mut self, body: Loc) -> Digest {
        self.bodies.push(body);
        self.cx.keys.body(body).expect("the key of what leads to a body covers its item")
    }

    fn require_body(&mut self, id: FunctionId, from: Loc) {
        let function = &self.cx.defs.functions[id];
        if function.source().is_none() && !function.is_external {
            let message =
                format!("`{}` is declared, but has no body", function.display(&self.cx.defs.types));
            self.diagnostics.push(
                Diagnostic::error(from, message)
                    .with_note(Some(function.at), "it is declared here"),
            );
        }
    }

    fn refuse_recursion(&mut self, program: &Program, roots: Vec<FunctionId>) {
        let calls = |id: &_| program.bodies.get(id).map(|(body, _)| &body.uses.calls);
        let callees = |id: &_| Some(calls(id)?.iter().map(|it| it.0).collect());
        if let Err([.., caller, callee]) =
            dxil_ir::postorder(roots, callees).as_ref().map_err(Vec::as_slice)
        {
            let call = calls(caller).into_iter().flatten().find(|it| it.0 == *callee);
            let name = &self.cx.defs.functions[*callee].name;
            let message = format!("`{name}` calls itself through this, and HLSL has no recursion");
            self.diagnostics.extend(call.map(|it| Diagnostic::error(it.1, message)));
        }
    }

    /// Checks the roots that the program doesn't reach, and the instances of their templates.
    pub fn check_rest(&mut self, roots: &Roots) {
        let (cx, first_new) = (self.cx, self.diagnostics.len());
        for &item in &roots.checked {
            let item = self.item(item);
            item.functions.iter().for_each(|&(id, _)| self.reach(id, cx.defs.functions[id].at));
            for &body in &item.templates {
                let key = (self.body_key(body), body);
                self.learn(cx.parse_body(key));
            }
        }
        let is_checked = |body: Loc| roots.checked.binary_search(&cx.keys.place(body).item).is_ok();
        while let Some((id, from)) = self.queue.pop_front() {
            let errors_before = self.diagnostics.len();
            let source = cx.defs.functions[id].source().filter(|&it| is_checked(it));
            let Some((body, tokens)) = source.and_then(|_| self.body(id, from)) else { continue };
            body.uses.calls.iter().for_each(|&(callee, at)| self.reach(callee, at));
            let may_fall_off = cx.defs.functions[id].result != Type::Void
                && !matches!(body.stmts.last(), Some(Stmt::Return(_)));
            if may_fall_off && !super::has_errors(&self.diagnostics[errors_before..]) {
                let (copied, pipeline, initializers) = Default::default();
                let emission = Emission {
                    watching: None,
                    instance: Instance::usual(id, cx.defs),
                    tokens,
                    copied,
                    pipeline,
                    initializers,
                };
                self.diagnostics.extend(super::module::missing_return(
                    cx,
                    id,
                    cx.emit_function(emission),
                ));
            }
        }
        // Code that doesn't run may use what we cannot compile.
        let unreached = self.diagnostics.split_off(first_new).into_iter();
        self.diagnostics.extend(unreached.filter(|it| !it.is_unsupported()));
    }
}
