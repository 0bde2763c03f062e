//! Which inputs each output may depend on, as `!dx.viewIdState` records it for view instancing.

use std::iter::successors;
use std::ops::{BitOr, BitOrAssign};

use dxil_ir::{Block, Body, ConstKind, Dominators, Name, Op as IrOp, Predecessors, Table, Value};
use dxil_spec::{Entry, Op, ShaderFlags, SignatureElement, Stage};
use rustc_hash::FxHashMap;

use super::accesses::{Access, List};
use crate::{Config, Lowered, ops};

const COMPONENTS: usize = 128;

/// A bit for each component of the input and patch constant registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Sources {
    inputs: u128,
    patch_constants: u128,
    view_id: bool,
}

impl BitOr for Sources {
    type Output = Sources;

    fn bitor(self, other: Sources) -> Sources {
        Sources {
            inputs: self.inputs | other.inputs,
            patch_constants: self.patch_constants | other.patch_constants,
            view_id: self.view_id || other.view_id,
        }
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Sources) {
        *self = *self | other;
    }
}

/// The sources of each component in the four output streams, and then in the patch constants.
type Written = [[Sources; COMPONENTS]; 5];

const PATCH_CONSTANTS: usize = 4;

pub(super) fn view_id_state(functions: &[&Lowered], entry: &Entry, config: &Config) -> Vec<u32> {
    let stage = entry.properties.stage();
    if matches!(stage, Stage::Compute | Stage::Amplification)
        || config.target.is_library()
        || !config.validator.at_least(1, 1)
    {
        return Vec::new();
    }
    let mut written = [[Sources::default(); COMPONENTS]; 5];
    functions.iter().for_each(|it| trace(&it.function.body(), entry, &mut written));

    let uses_view_id =
        functions.iter().any(|it| it.summary.usage.flags.contains(ShaderFlags::VIEW_ID));
    let count = |list: List, stream| {
        let all = list.of(&entry.signatures).iter().filter(|it| it.stream == stream);
        let last = all.filter_map(|it| components(it, None, u32::from(it.columns) - 1).last());
        last.max().map_or(0, |it| it + 1)
    };
    let (inputs, patch_constants) = (count(List::Inputs, 0), count(List::PatchConstants, 0));
    let mut state = vec![inputs as u32];
    let mut add_outputs = |outputs: &[Sources]| {
        state.push(outputs.len() as u32);
        state.extend(mask(outputs, |it| it.view_id).filter(|_| uses_view_id));
        (0..inputs).for_each(|input| state.extend(mask(outputs, |it| it.inputs >> input & 1 != 0)));
    };
    for stream in 0..if stage == Stage::Geometry { 4 } else { 1 } {
        add_outputs(&written[usize::from(stream)][..count(List::Outputs, stream)]);
    }
    if matches!(stage, Stage::Hull | Stage::Mesh) {
        add_outputs(&written[PATCH_CONSTANTS][..patch_constants]);
    } else if stage == Stage::Domain {
        state.push(patch_constants as u32);
        let outputs = &written[0][..count(List::Outputs, 0)];
        (0..patch_constants)
            .for_each(|from| state.extend(mask(outputs, |it| it.patch_constants >> from & 1 != 0)));
    }
    state
}

/// Words with a bit for each output that passes `test`.
fn mask(outputs: &[Sources], test: impl Fn(&Sources) -> bool) -> impl Iterator<Item = u32> {
    outputs
        .chunks(32)
        .map(move |chunk| chunk.iter().rfold(0, |word, it| word << 1 | u32::from(test(it))))
}

/// The register components that an access may touch.
fn components(
    element: &SignatureElement,
    row: Option<u32>,
    column: u32,
) -> impl Iterator<Item = usize> {
    let rows = row.map_or(0..element.rows(), |row| row..row + 1);
    let at = move |start: dxil_spec::Location| {
        rows.map(move |row| ((start.row + row) * 4 + u32::from(start.column) + column) as usize)
    };
    element.location.map(at).into_iter().flatten().filter(|&it| it < COMPONENTS)
}

/// The variable that a pointer leads into.
#[derive(PartialEq, Eq, Hash)]
enum Variable {
    Local(Value),
    Global(Name),
}

fn variable(body: &Body, mut pointer: Value) -> Variable {
    while let IrOp::Gep(_) = body[pointer].op {
        pointer = body[pointer].args[0];
    }
    let inside = successors(body.as_constant(pointer), |it| it.children().next()).last();
    match inside.map(|it| &it.kind) {
        Some(ConstKind::Global(name)) => Variable::Global(name.clone()),
        _ => Variable::Local(pointer),
    }
}

/// For each block, the sources of the branches that decide whether it runs.
struct Control<'a> {
    body: &'a Body,
    post_dominators: Dominators,
    blocks: Table<Block, Sources>,
    /// Many loops with one header would take quadratic time. When no steps are left, a branch
    /// counts for every block.
    steps_left: usize,
    everywhere: Sources,
}

impl<'a> Control<'a> {
    fn new(body: &'a Body, predecessors: &Predecessors) -> Self {
        let post_dominators = Dominators::reversed(body, predecessors);
        let (blocks, everywhere) = (body.block_table(Sources::default()), Sources::default());
        Control { body, post_dominators, blocks, steps_left: 1 << 22, everywhere }
    }

    fn of(&self, block: Block) -> Sources {
        self.blocks[block] | self.everywhere
    }

    /// A branch decides on the blocks that an arm must pass before all arms meet.
    fn add_branch(&mut self, block: Block, sources: Sources) {
        let next = |block: &Block| self.post_dominators.immediate_dominator(*block);
        for &arm in self.body.successors(block) {
            for inner in successors(Some(arm), next).take_while(|&it| Some(it) != next(&block)) {
                let Some(steps_left) = self.steps_left.checked_sub(1) else {
                    return self.everywhere |= sources;
                };
                self.steps_left = steps_left;
                self.blocks[inner] |= sources;
            }
        }
    }
}

fn trace(body: &Body, entry: &Entry, written: &mut Written) {
    let mut values = vec![Sources::default(); body.value_count()];
    let mut variables = FxHashMap::<Variable, Sources>::default();
    let predecessors = body.predecessors();
    let mut control = Control::new(body, &predecessors);
    let index = |value: Value| value.into_raw().into_u32() as usize;
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for &block in &body.layout {
            for &inst in &body[block].insts {
                let data = &body[inst];
                let known = values[index(inst)];
                // A phi is also decided by the branches that lead to it.
                let ways_in = if data.op == IrOp::Phi { predecessors.of(block) } else { &[] };
                let branches = ways_in.iter().filter_map(|&it| body.terminator(it));
                let inputs = data.args.iter().copied().chain(branches).map(|it| values[index(it)]);
                let mut sources = inputs.fold(known | control.of(block), Sources::bitor);
                match data.op {
                    IrOp::CondBr | IrOp::Switch if sources != known => {
                        control.add_branch(block, sources)
                    }
                    IrOp::Load { .. } => {
                        sources |= *variables.entry(variable(body, data.args[0])).or_default()
                    }
                    IrOp::Store { .. } => {
                        *variables.entry(variable(body, data.args[1])).or_default() |= sources
                    }
                    _ => trace_op(body, inst, entry, &mut sources, written),
                }
                is_growing |= sources != known;
                values[index(inst)] = sources;
            }
        }
    }
}

fn trace_op(body: &Body, inst: Value, entry: &Entry, sources: &mut Sources, written: &mut Written) {
    let Some((op, operands)) = ops::as_final_op(body, inst) else { return };
    sources.view_id |= op == Op::ViewID;
    let Some(access) = Access::of(body, op, operands) else { return };
    let element = &access.list.of(&entry.signatures)[access.element];
    for component in components(element, access.row, access.column) {
        match (access.list, access.is_write) {
            (List::Inputs, _) => sources.inputs |= 1 << component,
            (List::Outputs, false) => *sources |= written[0][component],
            (List::Outputs, true) => written[usize::from(element.stream)][component] |= *sources,
            (List::PatchConstants, false) => sources.patch_constants |= 1 << component,
            (List::PatchConstants, true) => written[PATCH_CONSTANTS][component] |= *sources,
        }
    }
}
