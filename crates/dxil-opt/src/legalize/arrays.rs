//! Splitting an array of vectors or structs into one array for each component and member.
//!
//! A driver keeps a small array in registers and a large one in scratch memory, so several small ones
//! are worth much. A part that nothing reads is dropped, and one that is a copy is [read in
//! place](copies). A variable whose address goes anywhere but to an access stays whole.

mod copies;
mod parts;

use std::sync::Arc;

use dxil_ir::{
    Body, Builder, Constant, DataLayout, Global, Name, Op, Rewrite, Symbols, Type, Value, ValueData,
};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use self::parts::{Access, Part, Partition};
use super::{
    address::{BoundedOffset, GROUPSHARED, TracedPointer, Tracer, is_variable},
    sweep,
};
use crate::fold;

/// Each round reads in place the copies of the last round's copies.
const MAX_ROUNDS: usize = 4;

/// The variables that no other function shares. Each kind includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Splittable {
    #[default]
    Nothing,
    Locals,
    Statics,
    Groupshared,
}

/// The module's globals, and the parts of those that were split.
pub(super) struct WithParts<'a> {
    module: &'a dyn Symbols,
    parts: FxHashMap<Name, Arc<Global>>,
}

impl<'a> WithParts<'a> {
    pub(super) fn new(module: &'a dyn Symbols) -> WithParts<'a> {
        WithParts { module, parts: FxHashMap::default() }
    }
}

impl Symbols for WithParts<'_> {
    fn data_layout(&self) -> DataLayout {
        self.module.data_layout()
    }

    fn global(&self, name: &Name) -> Option<Arc<Global>> {
        self.parts.get(name).cloned().or_else(|| self.module.global(name))
    }
}

struct Variable {
    ty: Type,
    global: Option<Arc<Global>>,
    partition: Partition,
}

/// Accesses must be of scalars.
pub(super) fn split(body: &mut Body, splittable: Splittable, symbols: &mut WithParts<'_>) -> bool {
    let (mut variables, mut changed) = (self::variables(body, splittable, symbols), false);
    for _ in 0..MAX_ROUNDS {
        let parts =
            variables.iter().filter(|it| !it.is_shared()).flat_map(|it| &it.partition.parts);
        if !copies::read_in_place(body, symbols, parts) {
            break;
        }
        (variables, changed) = (self::variables(body, splittable, symbols), true);
    }
    variables.retain(|it| it.is_worth_splitting(body, symbols.data_layout()));

    let mut allocas = Vec::new();
    let mut places = ArenaMap::new();
    for variable in &variables {
        let parts = &variable.partition.parts;
        let define =
            |part: &Part| Some((part.ty(), part_of(variable.global.as_ref()?, part, symbols)?));
        let globals: Option<Vec<_>> = parts.iter().map(define).collect();
        if variable.global.is_some() && globals.is_none() {
            continue;
        }
        let mut globals = globals.into_iter().flatten();
        for part in parts {
            let root = match globals.next() {
                Some((_, global)) => {
                    let address = body.add_constant(global.address());
                    symbols.parts.insert(global.name.clone(), Arc::new(global));
                    address
                }
                None => {
                    let alloca =
                        ValueData::new(Op::Alloca { ty: part.ty(), align: 0 }, Type::PTR, &[]);
                    let origin = body[part.accesses[0].inst].origin;
                    allocas.push(body.add_value(ValueData { origin, ..alloca }));
                    allocas[allocas.len() - 1]
                }
            };
            places.extend(part.accesses.iter().map(|it| (it.inst, Some((root, part, it)))));
        }
        places.extend(variable.partition.unread.iter().map(|&store| (store, None)));
        changed = true;
    }
    if changed {
        body.rewrite(|b, inst| match places.get(inst) {
            Some(&Some((root, part, access))) => redirect(b, root, part, access),
            Some(None) => Rewrite::Remove,
            None => Rewrite::Keep,
        });
        sweep::hoist_allocas(body, allocas);
        sweep::remove_unused(body);
    }
    changed
}

/// The arrays and structs of which every access is understood, in the order of their roots.
fn variables(body: &Body, splittable: Splittable, symbols: &dyn Symbols) -> Vec<Variable> {
    let mut tracer = Tracer::new(symbols.data_layout());
    let mut found = ArenaMap::<Value, Option<Vec<Access>>>::new();
    for inst in body.insts().filter(|&inst| !Tracer::is_step(&body[inst])) {
        let pointers = body[inst].args.iter().enumerate().filter(|(_, it)| body.ty(**it).is_ptr());
        for (position, &pointer) in pointers {
            let TracedPointer { root, offset } = tracer.trace(body, pointer);
            if is_variable(body, root) {
                let accesses = found.entry(root).or_insert(Some(Vec::new()));
                match (accesses.as_mut(), Access::new(body, inst, position, offset)) {
                    (Some(accesses), Some(access)) => accesses.push(access),
                    _ => *accesses = None,
                }
            }
        }
    }
    let variable = |(root, accesses): (Value, Option<Vec<Access>>)| {
        let (accesses, is_shared) = (accesses?, body.ty(root).address_space() == Some(GROUPSHARED));
        let (ty, global) = match body[root].op {
            Op::Alloca { ty, .. } => (ty, None),
            _ => {
                let needed = if is_shared { Splittable::Groupshared } else { Splittable::Statics };
                (splittable >= needed).then_some(())?;
                let global = symbols.global(body.as_constant(root)?.as_global()?)?;
                (is_shared || !global.is_constant && global.initializer.is_some()).then_some(())?;
                (global.ty, Some(global))
            }
        };
        let partition = Partition::new(tracer.layout, ty, is_shared, accesses)?;
        Some(Variable { ty, global, partition })
    };
    found.into_iter().filter_map(variable).collect()
}

impl Variable {
    fn is_shared(&self) -> bool {
        self.global.as_ref().is_some_and(|it| it.address_space == GROUPSHARED)
    }

    /// A table of constants stays whole, so that one load gets several of them.
    fn is_worth_splitting(&self, body: &Body, layout: DataLayout) -> bool {
        let Partition { parts, unread } = &self.partition;
        let is_whole =
            matches!(&parts[..], [only] if layout.size(only.ty()) == layout.size(self.ty));
        let is_constant = |it: &Access| match (body[it.inst].op, &self.global) {
            (Op::Load { .. }, _) => true,
            (Op::Store { .. }, None) => {
                body.as_constant(body[it.inst].args[0]).is_some() && it.is_fixed()
            }
            _ => false,
        };
        let is_table =
            !self.is_shared() && parts.iter().flat_map(|it| &it.accesses).all(is_constant);
        !is_whole && (!is_table || !unread.is_empty() && self.global.is_none())
    }
}

/// Its name says which bytes it holds, since another entry point may split the global differently.
fn part_of(whole: &Global, part: &Part, symbols: &dyn Symbols) -> Option<Global> {
    let ty = part.ty();
    let initializer = match &whole.initializer {
        Some(it) if whole.address_space == GROUPSHARED || it.is_undefined() => Constant::undef(ty),
        None => Constant::undef(ty),
        Some(it) if it.is_zero() => Constant::zero(ty),
        Some(it) => {
            let load = |offset| fold::load(symbols.data_layout(), it, offset, part.element);
            let mut elements: Vec<_> = part.offsets().map(load).collect::<Option<_>>()?;
            if ty == part.element { elements.pop()? } else { Constant::aggregate(ty, elements) }
        }
    };
    let mut name = format!("{}.{}.{}", whole.name, part.start, part.len());
    while symbols.global(&name.as_str().into()).is_some() {
        name.push('_');
    }
    Some(Global {
        name: name.into(),
        ty,
        initializer: Some(initializer),
        align: 0,
        ..whole.clone()
    })
}

fn redirect(b: &mut Builder<'_>, root: Value, part: &Part, access: &Access) -> Rewrite {
    let mut pointer = root;
    if part.ty() != part.element {
        let mut index = BoundedOffset::default();
        for (own, dimension) in access.indices.iter().zip(&part.dimensions) {
            let outer = std::mem::replace(&mut index, own.clone());
            index.add_scaled(&outer, dimension.len);
        }
        let indices = [b.i32(0), index.emit(b)];
        pointer = b.gep(part.ty(), root, &indices);
    }
    let data = &mut b.body[access.inst];
    data.args[usize::from(matches!(data.op, Op::Store { .. }))] = pointer;
    if let Op::Load { align } | Op::Store { align } = &mut data.op {
        *align = 0;
    }
    Rewrite::Keep
}
