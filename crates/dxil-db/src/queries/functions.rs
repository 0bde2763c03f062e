//! From parsed functions to lowered ones.

use std::{borrow::Cow, sync::Arc};

use dxil_ir::{Diagnostic, Function, Name, Op, text::ItemKind};
use dxil_lower::{Lowered, Role, Summary, Usage, stage_validity};
use dxil_opt::Runner;
use dxil_spec::Stage;
use rustc_hash::FxHashMap;

use super::{
    Fallible, Problems,
    items::{definition, parse_function},
    setup::Surroundings,
};
use crate::database::{Chunk, Db, Item};

/// Prepares callees before their callers, so that a deep call chain is no deep stack, and finds
/// recursion before it could become a cycle of queries.
pub(crate) struct CallWalk<'db> {
    db: &'db dyn Db,
    states: FxHashMap<Item, State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Active,
    Done,
}

impl<'db> CallWalk<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> CallWalk<'db> {
        CallWalk { db, states: FxHashMap::default() }
    }

    /// After this, `root` may be prepared or lowered.
    pub(crate) fn prepare_callees(&mut self, root: Item) -> Fallible<()> {
        let db = self.db;
        let enter = |item| -> Fallible<_> {
            let function: &Function = parse_function(db, item).as_ref()?;
            Ok((item, function, function.body.callees()))
        };
        let mut stack = vec![enter(root)?];
        self.states.entry(root).or_insert(State::Active);
        let result = (|| {
            while let Some((item, function, callees)) = stack.last_mut() {
                let Some((id, callee)) = callees.next() else {
                    if *item != root {
                        prepared(db, *item).as_ref()?;
                        self.states.insert(*item, State::Done);
                    }
                    stack.pop();
                    continue;
                };
                let Some(target) = definition(db, &callee.name) else { continue };
                match self.states.get(&target) {
                    Some(State::Done) => {}
                    Some(State::Active) => {
                        let body = &function.body;
                        let call = body.insts().find(|&inst| body[inst].op == Op::Call(id));
                        let place = function.place(call.expect("a compact body calls each callee"));
                        let cycle = stack.iter().skip_while(|(item, ..)| *item != target);
                        return Err(recursion(place, cycle.map(|(_, it, _)| it.name())).into());
                    }
                    None => {
                        stack.push(enter(target)?);
                        self.states.insert(target, State::Active);
                    }
                }
            }
            Ok(())
        })();
        // The root is not prepared yet, and after an error its callers must meet that error too.
        for item in stack.iter().map(|(item, ..)| item).chain([&root]) {
            if self.states.get(item) == Some(&State::Active) {
                self.states.remove(item);
            }
        }
        result
    }
}

fn recursion<'a>(place: dxil_ir::Place, cycle: impl Iterator<Item = &'a Name>) -> Diagnostic {
    const NAMED: usize = 8;
    let mut names: Vec<_> = cycle.take(NAMED + 1).map(|name| format!("`{name}`")).collect();
    if let Some(rest) = names.get_mut(NAMED) {
        *rest = "more".to_owned();
    }
    let note = format!("the cycle is {} -> {}", names.join(" -> "), names[0]);
    Diagnostic::error(place, "Recursion is not permitted").with_note(note)
}

/// A function ready to be inlined, or `None` if calls to it stay calls.
#[salsa::tracked]
pub(crate) fn prepared(db: &dyn Db, item: Item) -> Fallible<Option<Arc<Function>>> {
    let surroundings = Surroundings::new(db);
    let parsed = parse_function(db, item).as_ref()?;
    if dxil_lower::keeps_calls(&parsed.signature, surroundings.config()) {
        return Ok(None);
    }
    let _span = tracing::info_span!("prepared", name = %parsed.name()).entered();
    Ok(Some(match with_callees_inlined(db, parsed, surroundings)? {
        Cow::Borrowed(_) => parsed.clone(),
        Cow::Owned(function) => Arc::new(function),
    }))
}

fn with_callees_inlined<'a>(
    db: &dyn Db,
    function: &'a Function,
    surroundings: Surroundings<'_>,
) -> Fallible<Cow<'a, Function>> {
    db.stop_if_cancelled();
    let mut function = Cow::Borrowed(function);
    if dxil_opt::needs_preparing(&function) {
        let callee = |name: &Name| prepared(db, definition(db, name)?).clone().ok()?;
        dxil_opt::prepare(function.to_mut(), &callee, &mut Runner::new(&surroundings))?;
    }
    Ok(function)
}

/// `None` for a function that is not emitted.
#[salsa::tracked]
pub(crate) fn lower_function(db: &dyn Db, item: Item) -> Option<Fallible<Arc<Lowered>>> {
    let surroundings = Surroundings::new(db);
    let role = surroundings.role(item)?;
    let _span = tracing::info_span!("lower_function", name = %item.label(db).name).entered();
    let lower = || {
        let parsed = parse_function(db, item).as_ref()?;
        let function = with_callees_inlined(db, parsed, surroundings)?.into_owned();
        let config = surroundings.config();
        Ok(Arc::new(dxil_lower::lower_function(function, role, config, &surroundings)?))
    };
    Some(lower())
}

/// An emitted function of a module without errors.
pub(crate) fn lowered(db: &dyn Db, item: Item) -> Option<&Arc<Lowered>> {
    lower_function(db, item).as_ref()?.as_ref().ok()
}

/// Keeps most edits to a body from whatever follows calls.
#[salsa::tracked]
pub(crate) fn summary(db: &dyn Db, item: Item) -> Option<Summary> {
    Some(lowered(db, item)?.summary.clone())
}

/// A chunk's emitted functions.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct LoweredChunk {
    pub(crate) functions: Vec<Arc<Lowered>>,
    problems: Problems,
}

#[salsa::tracked]
pub(crate) fn lower_chunk(db: &dyn Db, chunk: Chunk) -> LoweredChunk {
    let surroundings = Surroundings::new(db);
    let mut walk = CallWalk::new(db);
    let mut result = LoweredChunk::default();
    for &item in chunk.items(db) {
        if item.label(db).kind != ItemKind::Function || surroundings.role(item).is_none() {
            continue;
        }
        match walk.prepare_callees(item).err().map(Err).or_else(|| lower_function(db, item).clone())
        {
            Some(Ok(function)) => {
                result.problems.add(function.warnings.clone());
                result.problems.add(export_violations(db, &function, surroundings));
                result.functions.extend(function.summary.is_emitted().then_some(function));
            }
            Some(Err(problems)) => result.problems.add(problems),
            None => {}
        }
    }
    result
}

/// An export has no stage, and whatever it still calls is an export too, so it is checked alone.
fn export_violations(db: &dyn Db, function: &Lowered, surroundings: Surroundings<'_>) -> Problems {
    let Summary { name, role, uses, .. } = &function.summary;
    if !matches!(role, Role::Export | Role::Constructor) {
        return Problems::default();
    }
    let model = surroundings.config().target.model;
    let root = stage_validity::Root { name: name.clone(), stage: Stage::Library, model };
    let violations = stage_validity::check(&root, |it| (it == name).then_some(uses));
    violations.iter().map(|it| explain_violation(db, it, function)).collect()
}

pub(crate) fn explain_violation(
    db: &dyn Db,
    violation: &stage_validity::Violation,
    function: &Lowered,
) -> Vec<Diagnostic> {
    violation.diagnostics(&function.function, |name| {
        let parsed = definition(db, name).and_then(|item| parse_function(db, item).as_ref().ok());
        parsed.iter().flat_map(|it| it.body.callees()).map(|(_, it)| it.name.clone()).collect()
    })
}

/// What the module needs to know of a chunk's functions. Most edits to a body leave it equal.
#[derive(PartialEq, Eq)]
pub(crate) struct ChunkSummary {
    functions: Vec<Summarized>,
    pub(crate) usage: Usage,
    pub(crate) problems: Problems,
}

/// Shares a function with its chunk, and shows only its summary.
struct Summarized(Arc<Lowered>);

impl PartialEq for Summarized {
    fn eq(&self, other: &Summarized) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.summary == other.0.summary
    }
}

impl Eq for Summarized {}

impl ChunkSummary {
    pub(crate) fn functions(&self) -> impl Iterator<Item = &Summary> {
        self.functions.iter().map(|function| &function.0.summary)
    }
}

#[salsa::tracked]
pub(crate) fn summarize_chunk(db: &dyn Db, chunk: Chunk) -> ChunkSummary {
    let LoweredChunk { functions, problems } = lower_chunk(db, chunk);
    ChunkSummary {
        usage: functions.iter().map(|function| &function.summary.usage).collect(),
        functions: functions.iter().cloned().map(Summarized).collect(),
        problems: problems.clone(),
    }
}
