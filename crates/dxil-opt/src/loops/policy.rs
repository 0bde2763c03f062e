//! Which loops are unrolled.

use std::cell::OnceCell;

use dxil_ir::{
    Body, Code, DataLayout, Diagnostic, Function, Md, MdNode, Op, Symbols, Table, Value,
};
use la_arena::ArenaMap;

use super::{
    Loop,
    trips::{self, Trips},
    unroll::unroll,
};
use crate::{
    ConstantOperands, Level,
    flow::{LOOP_HINTS, terminator},
    fold::is_lanewise,
    inline::MAX_FUNCTION_SIZE,
    memory::{
        address::{Address, Root},
        demote_escaping_values,
        shape::holds_reference,
    },
    slice::backward_slice,
};

/// For a loop with `[unroll]`, or one that is not legal as a loop.
const DEMANDED: Trips = Trips { count: 4097, cost: MAX_FUNCTION_SIZE / 4 };
/// For a loop that indexes a local array, which may then become values.
const OVER_ARRAY: Trips = Trips { count: 65, cost: 300 };
/// Any other loop is left to the driver, unless unrolling makes it no larger.
const MAX_FREE_TRIPS: usize = 33;
/// Instructions run to count trips. Unrolling can leave thousands of inner loops that are too long.
const MAX_COUNTED: usize = 4 * MAX_FUNCTION_SIZE;

/// The loop property that remains of a limit on its trips.
const IF_POSSIBLE: &str = "dx.ext.loop.unroll";

#[derive(PartialEq)]
enum Hint {
    Unroll,
    /// `[unroll(n)]`, which also suits a loop whose count is not known.
    UnrollSome,
    Keep,
}

/// Leaves allocas to promote. A loop around one that is unrolled waits for the next call.
pub(crate) fn unroll_loops(
    body: &mut Body,
    symbols: &dyn Symbols,
    constant_operands: ConstantOperands<'_>,
    preferred_constants: Option<ConstantOperands<'_>>,
    loops: &[Loop],
    level: Level,
) -> bool {
    let mut regions = ArenaMap::new();
    let mut room = MAX_FUNCTION_SIZE.saturating_sub(body.value_count());
    let mut fuel = MAX_COUNTED;
    let mut chosen = Vec::new();
    let layout = symbols.data_layout();
    let unfolded = unfolded_constants(body, layout, constant_operands, loops);
    let preferred = preferred_constants.and_then(|it| unfolded_constants(body, layout, it, loops));
    let stuck = OnceCell::new();
    let is_freed = |body: &Body, array| {
        !stuck.get_or_init(|| stuck_arrays(body, layout, loops)).contains_idx(array)
    };
    for it in loops {
        if !it.is_unclaimed(&regions) || !starts_from_something_known(body, it) {
            continue;
        }
        let computes = |marked: &Table<Value, bool>| it.insts(body).any(|it| marked[it]);
        let is_needed = unfolded.as_ref().is_some_and(computes)
            || preferred.as_ref().is_some_and(computes) && loop_hint(body, it) != Some(Hint::Keep);
        let limit =
            if is_needed { Some(DEMANDED) } else { limit(body, layout, it, level, is_freed) };
        let Some(mut limit) = limit else { continue };
        let size = it.insts(body).count();
        limit.count = limit.count.min(room / size);
        if let Some(trips) = trips::count(body, symbols, it, &limit, &mut fuel) {
            room -= trips.count * size;
            it.claim(&mut regions);
            chosen.push((it, trips.count));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let detached = demote_escaping_values(body, &regions);
    unroll(body, &chosen, &detached);
    body.sort_blocks();
    true
}

/// Reports each `[unroll]` that was not followed, and drops it so that it is reported once.
pub(crate) fn warn_of_rolled_loops(function: &mut Function) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for position in 0..function.body.layout.len() {
        let branch = terminator(&function.body, function.body.layout[position]);
        if hint(&function.body, branch) == Some(Hint::Unroll) {
            function.body[branch].attachments.retain(|it| it.kind != LOOP_HINTS);
            let message = "could not unroll this loop";
            let note = format!(
                "it must end within {} trips, whatever the shader's inputs",
                DEMANDED.count - 1
            );
            warnings.push(
                Code::UNROLL.warning(message).at(function.place(branch)).with_note(None, note),
            );
        }
    }
    warnings
}

/// Only a constant or a pointer can be counted from.
fn starts_from_something_known(body: &Body, it: &Loop) -> bool {
    let is_known = |&value: &Value| body.as_constant(value).is_some() || body.ty(value).is_ptr();
    body.phis(it.header()).any(|phi| body[phi].args.iter().any(is_known))
}

/// How large the loop may become, if it is to be unrolled at all.
fn limit(
    body: &Body,
    layout: DataLayout,
    it: &Loop,
    level: Level,
    is_freed: impl Fn(&Body, Value) -> bool,
) -> Option<Trips> {
    let hint = loop_hint(body, it);
    let arrays = || it.insts(body).filter_map(|inst| indexed_alloca(body, layout, inst));
    if matches!(hint, Some(Hint::Unroll | Hint::UnrollSome))
        || arrays().any(|(_, ty)| holds_reference(ty))
    {
        return Some(DEMANDED);
    }
    if hint.is_some() || level == Level::Required {
        return None;
    }
    let cost = it.insts(body).map(|inst| trips::cost(body, inst)).sum();
    Some(match arrays().find(|&(array, _)| is_freed(body, array)) {
        Some(_) => Trips { cost: OVER_ARRAY.cost.max(cost), ..OVER_ARRAY },
        None => Trips { count: MAX_FREE_TRIPS, cost },
    })
}

pub(super) fn unroll_if_possible() -> MdNode {
    MdNode::self_referring([Md::tuple([Md::string(IF_POSSIBLE)])])
}

fn loop_hint(body: &Body, it: &Loop) -> Option<Hint> {
    it.latches.iter().find_map(|&latch| hint(body, terminator(body, latch)))
}

fn hint(body: &Body, branch: Value) -> Option<Hint> {
    body[branch].attachment(LOOP_HINTS)?.operands().find_map(|operand| {
        let node = operand.as_node()?;
        let count = node.number(1);
        let name = node.operand(0)?;
        if name.as_str()? == IF_POSSIBLE {
            return Some(Hint::UnrollSome);
        }
        match name.as_str()?.strip_prefix("llvm.loop.unroll.")? {
            "enable" | "full" => Some(Hint::Unroll),
            "count" if count != Some(1) => Some(Hint::UnrollSome),
            "count" | "disable" => Some(Hint::Keep),
            _ => None,
        }
    })
}

/// The locals that stay in memory however much is unrolled, since an index depends on more than
/// counters.
fn stuck_arrays(body: &Body, layout: DataLayout, loops: &[Loop]) -> ArenaMap<Value, ()> {
    let mut is_counted = body.value_table(false);
    let is_known = |is_counted: &Table<Value, bool>, it: Value| {
        is_counted[it] || body.as_constant(it).is_some()
    };
    let mut headers = body.block_table(None);
    loops.iter().for_each(|it| headers[it.header()] = Some(it));
    let mut stuck = ArenaMap::new();
    for &block in &body.layout {
        for &inst in &body[block].insts {
            let data = &body[inst];
            is_counted[inst] = match (data.op, headers[block]) {
                (Op::Alloca { .. }, _) => true,
                (Op::Phi, Some(it)) => data
                    .incoming()
                    .all(|(from, value)| it.contains(from) || is_known(&is_counted, value)),
                (Op::Dx(_), _) if !is_lanewise(data.op) => false,
                _ => data.args.iter().all(|&arg| is_known(&is_counted, arg)),
            };
            if !is_counted[inst] {
                stuck.extend(indexed_alloca(body, layout, inst).map(|(array, _)| (array, ())));
            }
        }
    }
    stuck
}

/// The local that `inst` makes a pointer into, at an offset that is not constant, and its type.
fn indexed_alloca(body: &Body, layout: DataLayout, inst: Value) -> Option<(Value, dxil_ir::Type)> {
    let data = &body[inst];
    let pointers = match data.op {
        Op::Gep(_) if data.args[1..].iter().any(|&it| body.as_int(it).is_none()) => &data.args[..1],
        Op::Phi if data.ty.is_ptr() => &data.args[..],
        _ => return None,
    };
    pointers.iter().find_map(|&pointer| match Address::of(body, layout, pointer).root {
        Root::Alloca(alloca) if let Op::Alloca { ty, .. } = body[alloca].op => Some((alloca, ty)),
        _ => None,
    })
}

/// Marks what computes the operands that must become constants and are none yet, if there are any,
/// and the tests that say how often it runs.
fn unfolded_constants(
    body: &Body,
    layout: DataLayout,
    constant_operands: ConstantOperands<'_>,
    loops: &[Loop],
) -> Option<Table<Value, bool>> {
    let ops = body.insts().filter(|&inst| matches!(body[inst].op, Op::Dx(_)));
    let operands = ops.flat_map(|inst| constant_operands(body, inst));
    let seeds: Vec<_> = operands.filter(|&it| body.as_constant(it).is_none()).collect();
    if seeds.is_empty() {
        return None;
    }
    let mut unvisited: Vec<_> = loops.iter().map(Some).collect();
    let counters =
        (0..).zip(loops).flat_map(|(n, it)| body.phis(it.header()).map(move |phi| (phi, n)));
    let counters: ArenaMap<Value, usize> = counters.collect();
    Some(backward_slice(body, layout, seeds, |inst, pending| {
        let Some(it) = counters.get(inst).and_then(|&index| unvisited[index].take()) else {
            return;
        };
        let tests = it.blocks.iter().filter(|&&block| it.exit_test(body, block).is_some());
        pending.extend(tests.map(|&block| terminator(body, block)));
    }))
}
