//! Which passes run, and in what order.

use std::sync::Arc;

use dxil_ir::{Body, DataLayout, Diagnostic, Function, Global, Name, Op};
use smallvec::SmallVec;

use crate::{
    Runner,
    census::Census,
    dead_code::{remove_dead_code, remove_markers},
    flow, inline, loops, memory, precise,
    reassociate::reassociate,
    simplify::{Outcome, Rules, simplify},
};

/// Passes feed each other, so they repeat. Each level of nested loops takes a few rounds.
const MAX_ROUNDS: usize = 48;
/// Each round of promotion frees the allocas whose addresses were stored in the last round's.
const MAX_PROMOTIONS: usize = 16;
/// Each round of tidying removes one level of nested branches, or half of a chain of empty blocks.
const MAX_TIDYINGS: usize = 16;

/// Finds a function by name, prepared or not. `None` leaves the call in place.
pub type Callees<'a> = &'a dyn Fn(&Name) -> Option<Arc<Function>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Only what a legal shader needs.
    Required,
    #[default]
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PipelineOptions {
    pub level: Level,
    /// Nothing runs before or after this function in its thread, and it calls no function that
    /// touches a global. Per-thread globals can then become its locals.
    pub owns_globals: bool,
}

/// Whether [`prepare`] could change `function`. It costs one look at each instruction.
pub fn needs_preparing(function: &Function) -> bool {
    Census::of(&function.body).intersects(Census::CALLS | Census::ALLOCAS)
}

/// Whether a prepared function should be inlined into callers that will be inlined in turn.
///
/// A larger one waits for the function that is emitted, or each level of calls would copy it again.
pub fn is_inlined_early(callee: &Function) -> bool {
    callee.body.value_count() <= 1000
}

/// Inlines callees and promotes memory to SSA values. Returns whether anything changed.
///
/// It folds nothing, since a caller may yet make any value `precise`, and it keeps convergence
/// tokens. It doesn't compact the body.
pub fn prepare(
    function: &mut Function,
    callees: Callees<'_>,
    runner: &mut Runner<'_>,
) -> Result<bool, Diagnostic> {
    let mut census = Census::of(&function.body);
    if !census.intersects(Census::CALLS | Census::ALLOCAS) {
        return Ok(false);
    }
    let mut passes = Passes::new(function, runner);
    let layout = passes.layout;
    if census.contains(Census::CALLS) {
        let inline = |function: &mut _| inline::inline_calls(function, callees, layout);
        passes.changed = passes.runner.try_run("inline", passes.function, inline)?;
        census = Census::of(&passes.function.body);
    }
    if census.contains(Census::MARKERS) {
        passes.run("markers", remove_markers);
    }
    if census.contains(Census::ALLOCAS) {
        passes.promote_memory();
    }
    if passes.changed {
        passes.run("dead-code", remove_dead_code);
        if passes.has_branches() {
            passes.run("merge-blocks", flow::merge_blocks);
        }
    }
    Ok(passes.changed)
}

/// Does what [`prepare`] does, and then what spares work in each caller. It compacts the body.
pub fn prepare_callee(
    function: &mut Function,
    callees: Callees<'_>,
    runner: &mut Runner<'_>,
) -> Result<(), Diagnostic> {
    let changed = prepare(function, callees, runner)?;
    let body = &function.body;
    // Convergence and the limits of loops are read from code that nothing has folded.
    if changed && !flow::has_loops(body) && !Census::of(body).contains(Census::TOKENS) {
        let mut passes = Passes::new(function, runner);
        let rules = Rules::Exact(passes.layout);
        passes.run("simplify", |body| simplify(body, rules) != Outcome::Unchanged);
        passes.finish("dead-code", remove_dead_code);
        if passes.has_branches() {
            passes.run("merge-blocks", flow::merge_blocks);
        }
    }
    function.body.compact();
    Ok(())
}

/// Optimises a prepared function that has no convergence tokens, and returns its warnings.
///
/// Afterwards control flow is reducible, and blocks are in reverse postorder. What becomes of a
/// flattened branch is simplified by the next call, or by [`refine`].
pub fn optimize(
    function: &mut Function,
    options: PipelineOptions,
    runner: &mut Runner<'_>,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut passes = Passes::new(function, runner);
    let layout = passes.layout;
    let had_loops = flow::has_loops(&passes.function.body);
    if had_loops {
        passes.runner.try_run("reducible", passes.function, flow::make_reducible)?;
        passes.run("trip-limits", loops::apply_trip_limits);
    }
    let census = Census::of(&passes.function.body);
    if census.contains(Census::MARKERS) {
        passes.run("markers", remove_markers);
    }
    let localizes = options.owns_globals && census.contains(Census::GLOBALS);
    let has_variables = localizes || census.contains(Census::ALLOCAS);
    let has_stores = has_variables || census.contains(Census::GLOBALS | Census::STORES);
    if has_variables {
        passes.free_memory(localizes);
    }
    if census.contains(Census::PRECISE) {
        passes.run("precise", |body| precise::spread_precise(body, layout));
    }
    for _ in 0..MAX_ROUNDS {
        let mut again = passes.simplify();
        if has_stores && passes.have_accesses_changed() {
            again |= has_variables && passes.free_memory(localizes);
            again |= passes.run("dead-stores", |it| memory::remove_dead_stores(it, layout));
        }
        if passes.has_branches() {
            again |= passes.tidy_flow(options.level);
            again = again || passes.reshape_flow(options.level, had_loops);
        }
        if !again {
            break;
        }
    }
    Ok(if had_loops { loops::warn_of_rolled_loops(function) } else { Vec::new() })
}

/// Regroups arithmetic, and moves code to where it runs least often. It sees most in scalar code whose accesses to resources
/// have been expanded, so it belongs after the last [`optimize`].
pub fn refine(function: &mut Function, runner: &mut Runner<'_>) {
    let mut passes = Passes::new(function, runner);
    let layout = passes.layout;
    if passes.has_branches() {
        if passes.run("hoist", flow::hoist_common_code) {
            passes.tidy_flow(Level::Full);
        }
        if passes.run("sink", flow::sink_common_code) {
            passes.run("dead-code", remove_dead_code);
        }
    }
    let has_loops = flow::has_loops(&passes.function.body);
    if has_loops {
        passes.run("preheaders", loops::add_preheaders);
        passes.run("invariants", loops::hoist_invariants);
    }
    let is_uniform = passes.runner.is_uniform;
    passes.run("reassociate", |body| reassociate(body, is_uniform));
    if passes.changed || passes.runner.has_flattened {
        passes.simplify();
        if has_loops {
            passes.run("preheaders", loops::add_preheaders);
            passes.run("invariants", loops::hoist_invariants);
        }
    }
    if has_loops {
        passes.run("exit-tests", loops::test_for_equality);
    }
    passes.run("interleave", |body| memory::interleave_copies(body, layout));
}

/// Replaces local arrays that only ever hold constants with constant globals, and returns those.
///
/// It knows only arrays of scalars, so it belongs after legalization and the last [`optimize`].
pub fn extract_tables(function: &mut Function, runner: &mut Runner<'_>) -> Vec<Global> {
    let layout = runner.symbols.data_layout();
    let mut globals = Vec::new();
    runner.run("tables", function, |function| {
        globals = memory::extract_tables(function, layout);
        !globals.is_empty()
    });
    globals
}

/// Folds, and removes repeated and unused instructions. It asks nothing of the module, and knows
/// a call only by its effects, so it also suits lowered code.
pub fn cleanup(function: &mut Function) -> bool {
    let body = &mut function.body;
    body.sort_blocks();
    let changed = (simplify(body, Rules::Local) != Outcome::Unchanged) | remove_dead_code(body);
    changed | (body.layout.len() > 1 && flow::merge_blocks(body))
}

struct Passes<'a, 'b> {
    function: &'a mut Function,
    runner: &'a mut Runner<'b>,
    layout: DataLayout,
    changed: bool,
    /// The passes that found nothing to do since the last change.
    idle: SmallVec<[&'static str; 16]>,
    /// What [`memory::fingerprint`] last gave.
    accesses: Option<u64>,
}

impl<'a, 'b> Passes<'a, 'b> {
    fn new(function: &'a mut Function, runner: &'a mut Runner<'b>) -> Passes<'a, 'b> {
        function.body.sort_blocks();
        let (layout, idle) = (runner.symbols.data_layout(), SmallVec::new());
        Passes { function, layout, runner, changed: false, idle, accesses: None }
    }

    fn run(&mut self, name: &'static str, pass: impl FnOnce(&mut Body) -> bool) -> bool {
        if self.idle.contains(&name) {
            return false;
        }
        let changed = self.runner.run(name, self.function, |function| pass(&mut function.body));
        if changed {
            self.idle.clear()
        } else {
            self.idle.push(name)
        }
        self.changed |= changed;
        changed
    }

    /// For a pass that leaves no work for itself.
    fn finish(&mut self, name: &'static str, pass: impl FnOnce(&mut Body) -> bool) -> bool {
        let changed = self.run(name, pass);
        self.idle.extend(changed.then_some(name));
        changed
    }

    fn have_accesses_changed(&mut self) -> bool {
        let accesses = Some(memory::fingerprint(&self.function.body));
        std::mem::replace(&mut self.accesses, accesses) != accesses
    }

    fn has_branches(&self) -> bool {
        self.function.body.layout.len() > 1
    }

    fn has_allocas(&self) -> bool {
        let body = &self.function.body;
        body.insts().any(|inst| matches!(body[inst].op, Op::Alloca { .. }))
    }

    /// Returns whether it is worth running again.
    fn simplify(&mut self) -> bool {
        let symbols = self.runner.symbols;
        let mut outcome = Outcome::Unchanged;
        self.runner.has_flattened = false;
        self.run("simplify", |body| {
            outcome = simplify(body, Rules::All(symbols));
            outcome != Outcome::Unchanged
        });
        if self.finish("dead-code", remove_dead_code) {
            // Inlined code mostly folds away, and every pass would stride over what it left.
            let body = &mut self.function.body;
            let live: usize = body.layout.iter().map(|&it| body[it].insts.len()).sum();
            if body.value_count() > 2 * live + 1000 {
                body.compact();
            }
        }
        outcome == Outcome::Unfinished
    }

    fn promote_memory(&mut self) -> bool {
        let layout = self.layout;
        let mut changed = false;
        for _ in 0..MAX_PROMOTIONS {
            let mut held_pointers = false;
            let promoted = self.run("promote", |body| {
                memory::promote(body).inspect(|it| held_pointers = it.held_pointers).is_some()
            });
            changed |= promoted;
            if !self.has_allocas() {
                break;
            }
            let is_split = self.run("split", |body| memory::split_allocas(body, layout));
            if !(is_split || promoted && held_pointers) {
                break;
            }
            changed = true;
        }
        changed
    }

    fn free_memory(&mut self, localizes: bool) -> bool {
        let symbols = self.runner.symbols;
        let promoted = self.promote_memory();
        let localized =
            localizes && self.run("globals", |body| memory::localize_globals(body, symbols));
        promoted | (localized && self.promote_memory())
    }

    /// Returns whether that may have made a constant of a phi.
    fn tidy_flow(&mut self, level: Level) -> bool {
        let mut has_lost_edges = false;
        for _ in 0..MAX_TIDYINGS {
            has_lost_edges |= self.run("branches", flow::simplify_branches);
            let skipped = self.run("empty-arms", flow::skip_empty_arms);
            let merged = self.finish("merge-blocks", flow::merge_blocks);
            let flattened = level == Level::Full && self.run("flatten", flow::flatten);
            self.runner.has_flattened |= flattened;
            let removed = flattened || self.run("bypass", flow::bypass_empty_blocks);
            // A branch takes its condition with it, which may leave another's arms empty.
            if !(skipped | merged | removed || self.finish("dead-code", remove_dead_code)) {
                break;
            }
        }
        has_lost_edges
    }

    /// The passes that copy or drop whole regions, which wait until all else has settled.
    fn reshape_flow(&mut self, level: Level, may_have_loops: bool) -> bool {
        let changed = level == Level::Full && self.run("thread", flow::thread_jumps)
            || may_have_loops && self.reshape_loops(level);
        if changed {
            self.promote_memory();
        }
        changed
    }

    fn reshape_loops(&mut self, level: Level) -> bool {
        let Runner { symbols, constant_operands, preferred_constants, .. } = *self.runner;
        let layout = self.layout;
        let all = loops::Loop::all(&self.function.body);
        if all.is_empty() {
            return false;
        }
        self.run("idle-loops", |body| loops::delete_idle_loops(body, layout, &all))
            || self.run("unroll", |body| {
                loops::unroll_loops(
                    body,
                    symbols,
                    constant_operands,
                    preferred_constants,
                    &all,
                    level,
                )
            })
            || self.run("rotate", |body| loops::rotate_loops(body, &all))
            || level == Level::Full
                && self.run("steady", |body| loops::fold_steady_variables(body, &all))
    }
}
