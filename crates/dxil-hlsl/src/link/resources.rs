//! Listing the resources that a module's functions use, in DXC's order.
//!
//! That is the order of the declarations, but within one variable it follows the uses.

use std::cmp::Reverse;

use dxil_hlsl_syntax::{Diagnostic, ItemId};
use dxil_spec::ResourceClass;
use dxil_spec::reflection::DeclaredResource;
use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::position;
use super::reflection::Describer;
use crate::Loc;
use crate::binding::{Binding, Home};
use crate::check::CheckedItem;
use crate::db::Context;
use crate::emit::{Bindable, Emitted, Instance, Use};
use crate::hir::{Definitions, GlobalKind};
use crate::types::{Object, ObjectKind};

type Position = (ItemId, u32);

/// The lowest comes first. `$Globals` has no position.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Alone(Option<Position>),
    /// Within one block, the structs and arrays come first, and then the rest from last to first.
    InBuffer(Option<Position>, Result<Position, Reverse<Position>>),
    TextureBuffer(Position),
}

struct Walk<'a> {
    cx: Context<'a>,
    functions: &'a FxHashMap<Instance, Option<&'a Emitted>>,
    visited: FxHashSet<&'a Instance>,
    describer: Describer<'a>,
    found: Vec<(Bindable, DeclaredResource)>,
    positions: FxHashMap<Bindable, usize>,
}

impl Bindable {
    fn binding(self, defs: &Definitions) -> (Object, &Binding) {
        match self {
            Bindable::Resource(global, index) => defs.resource(global, index),
            Bindable::CBuffer(id) => {
                let buffer = &defs.cbuffers[id];
                let kind = if buffer.is_tbuffer {
                    ObjectKind::TextureBuffer
                } else {
                    ObjectKind::ConstantBuffer
                };
                (Object::plain(kind), &buffer.binding)
            }
        }
    }
}

/// Also returns whether a register depends on the constant buffers that nothing uses.
pub(super) fn list<'a>(
    cx: Context<'a>,
    order: &'a [Instance],
    functions: &'a FxHashMap<Instance, Option<&'a Emitted>>,
    diagnostics: &mut Vec<Diagnostic<Loc>>,
) -> (Vec<DeclaredResource>, bool) {
    let (visited, structs, found, positions) = Default::default();
    let describer = Describer { types: &cx.defs.types, structs };
    let mut walk = Walk { cx, functions, visited, describer, found, positions };
    order.iter().for_each(|it| walk.function(it));
    let mut found = Vec::from_iter(
        walk.found.into_iter().map(|(it, declared)| (it.binding(cx.defs), declared)),
    );
    found.sort_by_cached_key(|&((object, binding), _)| order_of(cx, object, binding));
    let buffers: FxHashSet<_> =
        found.iter().filter_map(|&((object, it), _)| buffer_of(cx, object, it)).collect();
    let first_unused = (0..).find(|it| !buffers.contains(it));
    let counts_buffers = found.iter().any(|((_, binding), _)| binding.register_in_block.is_some());
    let settle = |((object, binding), mut resource): ((Object, &Binding), DeclaredResource)| {
        match binding.register_in_block {
            Some((register, _)) if buffer_of(cx, object, binding) < first_unused => {
                resource.register = Some(register)
            }
            Some((_, at)) => {
                let message =
                    "this register is ignored, as DXC does after a constant buffer that isn't used";
                let note = "`$Globals` is one; declare the resource outside the block";
                let warning = Diagnostic::warning(Diagnostic::<()>::NO_EFFECT, at, message);
                diagnostics.push(warning.with_note(None, note));
            }
            None => {}
        }
        resource
    };
    (found.into_iter().map(settle).collect(), counts_buffers)
}

fn order_of(cx: Context, object: Object, binding: &Binding) -> Order {
    match binding.home {
        Home::Globals => Order::Alone(None),
        Home::Alone(at) | Home::InBuffer { variable: at, .. }
            if object.kind == ObjectKind::TextureBuffer =>
        {
            Order::TextureBuffer(position(cx, at))
        }
        Home::Alone(at) => Order::Alone(Some(position(cx, at))),
        Home::InBuffer { block, variable, is_aggregate } => {
            let own = position(cx, variable);
            Order::InBuffer(
                block.map(|it| position(cx, it)),
                if is_aggregate { Ok(own) } else { Err(Reverse(own)) },
            )
        }
    }
}

/// The constant buffer that a resource is or is declared in, counted from `$Globals`.
fn buffer_of(cx: Context, object: Object, binding: &Binding) -> Option<usize> {
    let end = match binding.home {
        Home::Globals => None,
        Home::Alone(at) => Some(object.kind.is_constants().then_some(at)?),
        Home::InBuffer { block, .. } => block,
    };
    Some(end.map_or(0, |at| {
        1 + cx.decls.file().constant_buffers.partition_point(|&it| it < position(cx, at))
    }))
}

/// The registers that these items write, used or not.
pub(super) fn reserved(
    cx: Context,
    items: &[&CheckedItem],
) -> Vec<(ResourceClass, dxil_spec::Binding)> {
    let globals = items.iter().flat_map(|it| &it.globals).flat_map(|&id| {
        let count = match &cx.defs.globals[id].kind {
            GlobalKind::Uniform { resources, .. } => resources.len() as u32,
            _ => 0,
        };
        (0..count).map(move |index| Bindable::Resource(id, index))
    });
    let buffers = items.iter().flat_map(|it| &it.buffers).map(|&id| Bindable::CBuffer(id));
    let reserve = |(object, binding): (Object, &Binding)| {
        let class =
            ResourceClass::ALL.iter().find(|it| it.register_letter() == object.register_class());
        let size =
            Some(binding.count()).filter(|&it| it > 0).unwrap_or(dxil_spec::Binding::UNBOUNDED);
        Some((*class?, dxil_spec::Binding { space: binding.space, lower: binding.register?, size }))
    };
    globals.chain(buffers).filter_map(|it| reserve(it.binding(cx.defs))).collect()
}

impl<'a> Walk<'a> {
    /// With a stack of its own, as calls can nest as deep as a unit is long.
    fn function(&mut self, root: &'a Instance) {
        let mut stack = vec![(self.uses_of(root, true), true)];
        while let Some((uses, is_in_order)) = stack.last_mut() {
            match uses.pop() {
                Some(Use::Call { callee, is_in_order: own }) => {
                    let is_in_order = *is_in_order && *own;
                    stack.push((self.uses_of(callee, is_in_order), is_in_order));
                }
                Some(&(Use::Resource(it) | Use::Passed(it))) => _ = self.add(it),
                Some(&Use::Member(buffer, offset)) => {
                    let members = self.add(Bindable::CBuffer(buffer)).members.iter_mut();
                    members.filter(|it| it.offset == offset).for_each(|it| it.is_used = true);
                }
                None => _ = stack.pop(),
            }
        }
    }

    /// The one to take first comes last. Nothing for a function that was visited.
    fn uses_of(&mut self, function: &'a Instance, is_in_order: bool) -> Vec<&'a Use> {
        let emitted = self.functions[function].filter(|_| self.visited.insert(function));
        let mut uses: Vec<_> = (0isize..).zip(emitted.iter().flat_map(|it| &it.uses)).collect();
        uses.sort_by_key(|&(index, it)| match it {
            _ if !is_in_order => (0, -index),
            Use::Call { is_in_order: false, .. } => (0, -index),
            Use::Call { .. } => (1, index),
            Use::Resource(_) | Use::Member(..) => (2, index),
            Use::Passed(_) => (3, -index),
        });
        uses.into_iter().rev().map(|(_, it)| it).collect()
    }

    fn add(&mut self, bindable: Bindable) -> &mut DeclaredResource {
        let position = *self.positions.entry(bindable).or_insert_with(|| {
            let (object, binding) = bindable.binding(self.cx.defs);
            let declared = match bindable {
                Bindable::CBuffer(id) => self.describer.cbuffer(&self.cx.defs.cbuffers[id]),
                Bindable::Resource(..) => {
                    self.describer.resource(object, binding, self.cx.options.dialect.row_major)
                }
            };
            self.found.push((bindable, declared));
            self.found.len() - 1
        });
        &mut self.found[position].1
    }
}
