//! From parsed functions to lowered ones.

use std::{borrow::Cow, sync::Arc};

use dxil_ir::{Diagnostic, Function, Name, text::ItemKind};
use dxil_lower::{Lowered, Role, Summary, Usage, stage_validity};
use dxil_opt::Runner;
use dxil_spec::Stage;
use rustc_hash::FxHashSet;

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
    done: FxHashSet<Item>,
}

impl<'db> CallWalk<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> CallWalk<'db> {
        CallWalk { db, done: FxHashSet::default() }
    }

    /// After this, `root` may be prepared or lowered.
    pub(crate) fn prepare_callees(&mut self, root: Item) -> Fallible<()> {
        let (db, called) = (self.db, callees(self.db, root));
        if called.is_empty() {
            return Ok(());
        }
        let pending = |name: &Name| definition(db, name).filter(|item| !self.done.contains(item));
        let order = dxil_lower::callees_first(called, |it| Some(callees(db, pending(it)?)))?;
        for item in order.iter().filter_map(|name| definition(db, name)) {
            prepared(db, item).as_ref()?;
            self.done.insert(item);
        }
        Ok(())
    }
}

/// What a function calls as it was written. Nothing if it has errors.
fn callees(db: &dyn Db, function: Item) -> Vec<Name> {
    let body = parse_function(db, function).iter().flat_map(|parsed| parsed.body.callees());
    body.map(|(_, callee)| callee.name.clone()).collect()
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
        Cow::Owned(mut function) => {
            function.body.compact();
            Arc::new(function)
        }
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
    let callees = |name: &Name| definition(db, name).map(|it| callees(db, it)).unwrap_or_default();
    violation.diagnostics(&function.function, callees)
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
