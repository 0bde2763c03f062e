//! For debug info: where each variable gets a value, and the scope of each place.
//!
//! Every hook does nothing unless the emission [is watched](super::Emission::watching).

mod values;

use dxil_ir::{self as ir, Dx, Op, Value};

use super::Emitter;
use super::place::ExprPlace;
use crate::Loc;
use crate::hir::{Expr, ExprKind, GlobalId, GlobalKind, LocalId, Stmt};
use crate::types::{Shape, Type};

/// An assignment at a computed index shows every element again, so large arrays are left out.
pub(crate) const MOST_LEAVES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Local(LocalId),
    Static(GlobalId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Watching {
    /// With [debug values](ir::DebugValue), which leave the code as it is.
    Values,
    /// With a [`Dx::Watch`] that keeps each value alive, and one without a value wherever a debugger
    /// should be able to stop.
    Calls,
}

/// Scope 0 is the function's, and the others count from 1.
pub(crate) struct Watches {
    pub blocks: Vec<Block>,
    /// The scope of each of the function's places.
    pub scopes: Vec<u32>,
    /// Each with its scope.
    pub locals: Vec<(LocalId, u32)>,
    /// By the number of the assignment.
    pub leaves: Vec<Leaf>,
    /// The locals that have slots, each with its first, in order.
    slots: Vec<(usize, LocalId)>,
    scope: u32,
    watching: Watching,
    open: values::Open,
}

pub(crate) struct Block {
    pub parent: u32,
    pub start: Option<Loc>,
    /// The ordinal of the first place after it.
    pub end: u32,
}

/// As in [`Watch`](crate::symbols::Watch).
pub(crate) struct Leaf {
    pub variable: Variable,
    pub leaf: u32,
    pub from: u32,
    pub until: u32,
    pub scope_start: u32,
}

impl Watches {
    pub(super) fn new(watching: Watching) -> Watches {
        let (blocks, scopes, locals, leaves, slots, open) = Default::default();
        Watches { blocks, scopes, locals, leaves, slots, scope: 0, watching, open }
    }

    /// Returns the assignment's number.
    fn add(&mut self, variable: Variable, leaf: u32, scope_start: u32) -> u32 {
        self.leaves.push(Leaf {
            variable,
            leaf,
            from: self.scopes.len() as u32,
            until: u32::MAX,
            scope_start,
        });
        self.leaves.len() as u32 - 1
    }

    /// Of the debug values, those that hold at no place.
    pub(super) fn drop_unseen(&self, body: &mut ir::Body) {
        body.debug_values.retain(|it| {
            let leaf = it.assignment.ordinal().map(|number| &self.leaves[number as usize]);
            leaf.is_some_and(|it| it.from < it.until)
        });
    }
    pub(super) fn mark(&mut self, at: Loc) {
        self.scopes.push(self.scope);
        let mut scope = self.scope;
        while let Some(Block { parent, start: start @ None, .. }) =
            self.blocks.get_mut((scope as usize).wrapping_sub(1))
        {
            (scope, *start) = (*parent, Some(at));
        }
    }

    pub(super) fn give_slots(&mut self, first: usize, local: LocalId) {
        self.free_slots(first);
        self.slots.push((first, local));
    }

    fn free_slots(&mut self, first: usize) {
        self.slots.truncate(self.slots.partition_point(|it| it.0 < first));
        self.close_slots(first);
    }
}

impl Emitter<'_> {
    /// Statements whose declarations end with them.
    pub(super) fn block(&mut self, stmts: &[Stmt]) {
        let declares = || stmts.iter().any(|it| matches!(it, Stmt::Declare(..)));
        let Some(watches) = self.watches.as_mut().filter(|_| declares()) else {
            return self.stmts(stmts);
        };
        let outer = watches.scope;
        let index = watches.blocks.len();
        watches.blocks.push(Block { parent: outer, start: None, end: 0 });
        watches.scope = index as u32 + 1;
        self.stmts(stmts);
        let end = self.places.len() as u32;
        self.watches.iter_mut().for_each(|it| (it.scope, it.blocks[index].end) = (outer, end));
    }

    pub(super) fn watch_parameters(&mut self) {
        for (local, _) in self.body.locals.iter().take(self.function.params.len()) {
            self.watch_declaration(local);
        }
    }

    pub(super) fn watch_declaration(&mut self, local: LocalId) {
        let (Some(watches), Some(at)) =
            (&mut self.watches, declared_at(self.body, self.function, local))
        else {
            return;
        };
        watches.locals.push((local, watches.scope));
        let (place, ty) = (self.local(local), self.body.locals[local].ty);
        match (self.emission.watching, &place) {
            _ if self.is_mesh_output(&place) => self.watch_stop(Some(at)),
            _ if !self.is_small(ty) => {}
            (Some(Watching::Values), &ExprPlace::Slots(first)) => self.note_slots(local, first),
            (
                Some(Watching::Calls),
                ExprPlace::Slots(_) | ExprPlace::Memory(_) | ExprPlace::Port(_),
            ) => {
                let lanes = self.load(place, ty);
                self.show(Variable::Local(local), (0..).zip(lanes), at);
            }
            _ => {}
        }
    }

    /// Before `own` gets the `value`.
    pub(super) fn watch_initializer(&mut self, local: LocalId, own: &ExprPlace, value: &ExprPlace) {
        if let (Some(Watching::Values), ExprPlace::Memory(_), ExprPlace::Value(lanes)) =
            (self.emission.watching, own, value)
            && self.is_small(self.body.locals[local].ty)
        {
            self.note_memory(Variable::Local(local), &Vec::from_iter(0..lanes.len() as u32), lanes);
        }
    }

    /// Before a call, which may change what is in memory.
    pub(super) fn watch_call(&mut self, at: Loc) {
        self.watch_stop(Some(at));
        self.watches.iter_mut().for_each(|it| it.close_memory());
    }

    /// A part of a statement may have a line of its own.
    #[inline]
    pub(super) fn watch_operand(&mut self, expr: &Expr) {
        if self.emission.watching == Some(Watching::Calls)
            && !matches!(
                expr.kind,
                ExprKind::Local(_) | ExprKind::Constant(_) | ExprKind::Convert(_)
            )
        {
            self.watch_stop(Some(expr.at));
        }
    }

    /// Lets a debugger stop at `at`, though there may be no code for it.
    pub(super) fn watch_stop(&mut self, at: Option<Loc>) {
        let (Some(Watching::Calls), Some(_), Some(at)) =
            (self.emission.watching, self.function.origin(), at)
        else {
            return;
        };
        let origin = self.b.origin;
        self.mark(at);
        let nothing = self.b.i32(u32::MAX);
        self.b.inst(Op::Dx(Dx::Watch), ir::Type::VOID, &[nothing]);
        self.b.origin = origin;
    }

    /// After `target` has changed: to `values`, if those are at hand.
    pub(super) fn watch_assignment(&mut self, target: &Expr, values: &[Value]) {
        if self.watches.is_none() {
            return;
        }
        let root = target.root();
        let variable = match root.kind {
            ExprKind::Local(local) if declared_at(self.body, self.function, local).is_some() => {
                Variable::Local(local)
            }
            ExprKind::Global(id) if matches!(self.defs.globals[id].kind, GlobalKind::Static(_)) => {
                Variable::Static(id)
            }
            _ => return,
        };
        if !self.is_small(root.ty) {
            return;
        }
        if let (Some(Watching::Values), Variable::Local(local)) = (self.emission.watching, variable)
            && let Some(&ExprPlace::Slots(first)) = self.locals.get(local)
        {
            return self.note_slots(local, first);
        }
        let (part, leaves) = self.fixed_part(target);
        if self.emission.watching == Some(Watching::Values) {
            return self.note_memory(
                variable,
                &leaves,
                if std::ptr::eq(part, target) { values } else { &[] },
            );
        }
        let place = self.place(part);
        let lanes = self.load(place, part.ty);
        self.show(variable, leaves.into_iter().zip(lanes), target.at);
    }

    /// At the start of a block, a slot's phi is its variable's new value.
    pub(super) fn watch_phis(&mut self) {
        let Some(watches) = &mut self.watches else { return };
        watches.free_slots(self.slots.len());
        watches.close_memory();
        let (locals, watching) = (watches.slots.clone(), watches.watching);
        let phis: Vec<_> = self.b.body.phis(self.b.block).collect();
        for (first, local) in locals {
            let (ty, at) =
                (self.body.locals[local].ty, declared_at(self.body, self.function, local));
            let Some(at) = at.filter(|_| self.is_small(ty)) else { continue };
            if watching == Watching::Values {
                self.note_slots(local, first);
                continue;
            }
            let values = self.slots.iter().skip(first).take(self.b.types.leaf_count(ty)).copied();
            // The phis were made in order.
            let joined: Vec<_> =
                (0..).zip(values).filter(|it| phis.binary_search(&it.1).is_ok()).collect();
            self.show(Variable::Local(local), joined, at);
        }
        // What follows is at a place of its own, though it may have the same source.
        if let (Watching::Values, Some(&last)) = (watching, self.places.last()) {
            self.mark(last);
        }
    }

    fn is_small(&self, ty: Type) -> bool {
        let contents = self.b.types.contents(ty);
        contents.has_number && contents.leaves <= MOST_LEAVES
    }

    /// The smallest part around `expr` that no computed index picks, and its leaves in the variable.
    fn fixed_part<'e>(&self, expr: &'e Expr) -> (&'e Expr, Vec<u32>) {
        let types = self.b.types;
        let count = types.leaf_count(expr.ty);
        let Some(whole) = expr.whole() else { return (expr, (0..count as u32).collect()) };
        let (part, leaves) = self.fixed_part(whole);
        let run = |first: usize| Some(leaves.get(first..)?.get(..count)?.to_vec());
        let picked = match (&expr.kind, whole.ty) {
            _ if !std::ptr::eq(part, whole) => None,
            (&ExprKind::Field(_, index), Type::Struct(id)) => run(types.first_leaf(id, index)),
            (ExprKind::Element(_, index), _) if let ExprKind::Constant(bits) = &index.kind => {
                run((bits[0] as usize).saturating_mul(count))
            }
            (ExprKind::Swizzle(_, lanes), _) if self.numeric(whole.ty).shape != Shape::Scalar => {
                Some(lanes.iter().map(|&lane| leaves[usize::from(lane)]).collect())
            }
            _ => None,
        };
        picked.map_or((part, leaves), |picked| (expr, picked))
    }

    fn show(
        &mut self,
        variable: Variable,
        values: impl IntoIterator<Item = (u32, Value)>,
        at: Loc,
    ) {
        let origin = self.b.origin;
        self.mark(at);
        for (leaf, mut value) in values {
            let (Some(watches), Some(bits)) = (&mut self.watches, self.b.ty(value).bits()) else {
                continue;
            };
            let number = self.b.i32(watches.add(variable, leaf, 0));
            if bits == 1 {
                value = self.b.resize(value, ir::Type::I32, false);
            }
            self.b.inst(Op::Dx(Dx::Watch), ir::Type::VOID, &[number, value]);
        }
        self.b.origin = origin;
    }
}

/// `None` for a local that the source doesn't have. It has a method's `this`, but not its name.
pub(crate) fn declared_at(
    body: &crate::hir::Body,
    function: &crate::hir::Function,
    local: LocalId,
) -> Option<Loc> {
    let is_this = local.into_raw().into_u32() == 0 && function.origin()?.owner.is_some();
    function.origin()?;
    body.locals[local].name.map(|it| it.1).or(is_this.then_some(function.at))
}
