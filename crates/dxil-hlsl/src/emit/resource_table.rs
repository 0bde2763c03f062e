//! Listing the resources that a module's functions use, in DXC's order.
//!
//! That is the order of the declarations, but within one variable it follows the uses.

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, Place};
use dxil_ir::Name;
use dxil_spec::reflection::DeclaredResource;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::Rank;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declared {
    pub(super) resource: DeclaredResource,
    pub(super) rank: Rank,
}

/// What a function does that bears on the table, in the order of its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Resource(Arc<Declared>),
    /// The resource is an argument.
    Passed(Arc<Declared>),
    /// Of a `cbuffer` or of `$Globals`, by its offset.
    Member(Arc<Declared>, u32),
    /// DXC lists the uses of an inlined function last to first, unless it reaches them through a
    /// parameter.
    Call {
        callee: Name,
        is_in_order: bool,
    },
}

struct Walk<'a, F> {
    uses_of: F,
    visited: FxHashSet<&'a Name>,
    found: Vec<(&'a Declared, DeclaredResource)>,
    positions: FxHashMap<&'a str, usize>,
}

pub(crate) fn list<'a>(
    functions: impl IntoIterator<Item = &'a Name>,
    uses_of: impl Fn(&Name) -> &'a [Use],
    diagnostics: &mut Vec<Diagnostic<Place>>,
) -> Vec<DeclaredResource> {
    let (visited, found, positions) = Default::default();
    let mut walk = Walk { uses_of, visited, found, positions };
    functions.into_iter().for_each(|it| walk.function(it, true));
    let buffers: FxHashSet<_> = walk.found.iter().filter_map(|(it, _)| it.rank.buffer).collect();
    let first_unused = (0..).find(|it| !buffers.contains(it));
    walk.found.sort_by_key(|(it, _)| it.rank.order);
    let settle = |(declared, mut resource): (&Declared, DeclaredResource)| {
        match declared.rank.register_in_block {
            Some((register, _)) if declared.rank.buffer < first_unused => {
                resource.register = Some(register);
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
    walk.found.into_iter().map(settle).collect()
}

impl<'a, F: Fn(&Name) -> &'a [Use]> Walk<'a, F> {
    fn function(&mut self, name: &'a Name, is_in_order: bool) {
        if !self.visited.insert(name) {
            return;
        }
        let mut uses: Vec<_> = (0isize..).zip((self.uses_of)(name)).collect();
        uses.sort_by_key(|&(index, it)| match it {
            _ if !is_in_order => (0, -index),
            Use::Call { is_in_order: false, .. } => (0, -index),
            Use::Call { .. } => (1, index),
            Use::Resource(_) | Use::Member(..) => (2, index),
            Use::Passed(_) => (3, -index),
        });
        for (_, it) in uses {
            match it {
                Use::Call { callee, is_in_order: own } => {
                    self.function(callee, is_in_order && *own)
                }
                Use::Resource(declared) | Use::Passed(declared) => _ = self.add(declared),
                Use::Member(declared, offset) => {
                    let members = self.add(declared).members.iter_mut();
                    members.filter(|it| it.offset == *offset).for_each(|it| it.is_used = true);
                }
            }
        }
    }

    fn add(&mut self, declared: &'a Declared) -> &mut DeclaredResource {
        let position = *self.positions.entry(&declared.resource.key).or_insert_with(|| {
            self.found.push((declared, declared.resource.clone()));
            self.found.len() - 1
        });
        &mut self.found[position].1
    }
}
