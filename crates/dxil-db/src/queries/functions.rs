//! From parsed functions to lowered ones.

use std::sync::Arc;

use dxil_ir::{Code, Diagnostic, Function, Name, Place, StoredFunction, Symbols, text::ItemKind};
use dxil_lower::{Lowered, Role, Summary, Usage, stage_validity};
use dxil_opt::Runner;
use dxil_spec::Stage;
use rustc_hash::FxHashMap;

use super::{
    Fallible, Problems,
    items::{definition, parse_function},
    recall::recall_lowered,
    setup::Surroundings,
};
use crate::database::{Chunk, Content, Db, Item};

/// Each link of a chain of calls is kept with its small callees inlined.
const MAX_CHAIN_WEIGHT: usize = 4_000_000;

/// Prepares callees before their callers, so that a deep call chain is no deep stack, and finds
/// recursion before it could become a cycle of queries.
pub(crate) struct CallWalk<'db> {
    db: &'db dyn Db,
    /// For each prepared function, the instructions in the heaviest chain of calls from it.
    done: FxHashMap<Name, usize>,
}

impl<'db> CallWalk<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> CallWalk<'db> {
        CallWalk { db, done: FxHashMap::default() }
    }

    /// After this, `root` may be prepared or lowered.
    pub(crate) fn prepare_callees(&mut self, root: Item) -> Fallible<()> {
        let (db, called) = (self.db, callees(self.db, root));
        if called.iter().all(|name| self.done.contains_key(name)) {
            return Ok(());
        }
        let pending = |name: &Name| definition(db, name).filter(|_| !self.done.contains_key(name));
        let order = dxil_lower::callees_first(called, |it| Some(callees(db, pending(it)?)))?;
        let wrapped = wrapped(db, root);
        for name in order {
            let item = definition(db, &name).expect("only definitions are listed");
            if Some(item) == wrapped {
                continue;
            }
            let size = prepared(db, item).as_ref()?.as_ref().map_or(0, |it| it.body.value_count());
            let below = parse_function(db, item).as_ref()?.callees();
            let weight = size + below.filter_map(|it| self.done.get(&it.name)).max().unwrap_or(&0);
            if weight > MAX_CHAIN_WEIGHT {
                let message = format!(
                    "inlining this chain of calls copies more than {MAX_CHAIN_WEIGHT} instructions"
                );
                return Err(Code::LIMIT.error(message).at(Place::Symbol(name)).into());
            }
            self.done.insert(name, weight);
        }
        Ok(())
    }
}

/// What a function calls as it was written. Nothing if it has errors.
fn callees(db: &dyn Db, function: Item) -> Vec<Name> {
    match parse_function(db, function) {
        Ok(parsed) => parsed.callees().map(|callee| callee.name.clone()).collect(),
        Err(_) => Vec::new(),
    }
}

/// The function that `root` inlines unprepared, because it is an entry that only wraps it.
fn wrapped(db: &dyn Db, root: Item) -> Option<Item> {
    let surroundings = Surroundings::new(db);
    surroundings.role(root).filter(|&role| role == Role::Entry)?;
    let entry = parse_function(db, root).as_ref().ok()?.body();
    let item = definition(db, dxil_lower::wrapped_function(&entry)?)?;
    let signature = parse_function(db, item).as_ref().ok()?.signature();
    (!dxil_lower::keeps_calls(signature, surroundings.config())).then_some(item)
}

/// A function ready to be inlined, or `None` if calls to it stay calls. It still calls what is large.
#[salsa::tracked]
pub(crate) fn prepared(db: &dyn Db, item: Item) -> Fallible<Option<Arc<Function>>> {
    let surroundings = Surroundings::new(db);
    let parsed = parse_function(db, item).as_ref()?;
    if dxil_lower::keeps_calls(parsed.signature(), surroundings.config()) {
        return Ok(None);
    }
    if let Some(function) = parsed.as_shared().filter(|it| !dxil_opt::needs_preparing(it)) {
        return Ok(Some(function.clone()));
    }
    let small = |name: &Name| {
        let callee = prepared(db, definition(db, name)?).clone().ok()?;
        callee.filter(|it| dxil_opt::is_inlined_early(it))
    };
    let prepare = || {
        let _span = tracing::info_span!("prepared", name = %parsed.signature().name).entered();
        let function =
            edited(db, parsed, |it, runner| dxil_opt::prepare_callee(it, &small, runner));
        function.map(Arc::new)
    };
    let Content::Function(built, _) = item.content(db) else { return prepare().map(Some) };
    let callees = parsed.callees().filter_map(|it| small(&it.name));
    let inputs = Vec::from_iter([built.clone()].into_iter().chain(callees));
    db.prepared_functions().get_or_prepare(&inputs, prepare).map(Some)
}

/// A function that is emitted, with all its callees inlined.
pub(crate) fn inlined(db: &dyn Db, root: Item) -> Fallible<Function> {
    let wrapped = wrapped(db, root);
    let callee = |name: &Name| match definition(db, name)? {
        item if Some(item) == wrapped => Some(parse_function(db, item).as_ref().ok()?.to_shared()),
        item => prepared(db, item).clone().ok()?,
    };
    let parsed = parse_function(db, root).as_ref()?;
    edited(db, parsed, |it, runner| dxil_opt::prepare(it, &callee, runner).map(drop))
}

/// The passes see no global, so that the result holds in any module.
fn edited(
    db: &dyn Db,
    function: &StoredFunction,
    passes: impl FnOnce(&mut Function, &mut Runner<'_>) -> Result<(), Diagnostic>,
) -> Fallible<Function> {
    db.stop_if_cancelled();
    let mut function = function.open().into_owned();
    let no_globals = (Surroundings::new(db).data_layout(), FxHashMap::default());
    passes(&mut function, &mut Runner::new(&no_globals))?;
    Ok(function)
}

/// `None` for a function that is not emitted.
#[salsa::tracked]
pub(crate) fn lower_function(db: &dyn Db, item: Item) -> Option<Fallible<Arc<Lowered>>> {
    let surroundings = Surroundings::new(db);
    let role = surroundings.role(item)?;
    let _span = tracing::info_span!("lower_function", name = %item.label(db).name).entered();
    let lower = || {
        let (function, config) = (inlined(db, item)?, surroundings.config());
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
pub(crate) fn lower_chunk(db: &dyn Db, chunk: Chunk) -> Arc<LoweredChunk> {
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
    Arc::new(result)
}

/// An export has no stage, and whatever it still calls is an export too, so it is checked alone.
fn export_violations(db: &dyn Db, function: &Lowered, surroundings: Surroundings<'_>) -> Problems {
    let Summary { name, role, uses, .. } = &function.summary;
    if uses.ops.is_empty() || !matches!(role, Role::Export | Role::Constructor) {
        return Problems::default();
    }
    let model = surroundings.config().target.model;
    let root = stage_validity::Root {
        name: name.clone(),
        patch_constants: None,
        stage: Stage::Library,
        model,
    };
    let violations = stage_validity::check(&root, |it| (it == name).then_some(uses));
    violations.iter().map(|it| explain_violation(db, it, function)).collect()
}

pub(crate) fn explain_violation(
    db: &dyn Db,
    violation: &stage_validity::Violation,
    function: &Lowered,
) -> Vec<Diagnostic> {
    let callees = |name: &Name| definition(db, name).map(|it| callees(db, it)).unwrap_or_default();
    violation.diagnostics(&function.function.open(), callees)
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
    let LoweredChunk { functions, problems } = recall_lowered(db, chunk);
    ChunkSummary {
        usage: functions.iter().map(|function| &function.summary.usage).collect(),
        functions: functions.iter().cloned().map(Summarized).collect(),
        problems: problems.clone(),
    }
}
