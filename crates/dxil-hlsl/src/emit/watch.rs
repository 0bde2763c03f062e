//! For debug info: a [`Dx::Watch`] wherever a variable gets a value, and the scope of each place.
//!
//! Every hook does nothing unless the emission [is watched](super::Emission::is_watched).

use dxil_ir::{self as ir, Dx, Op, Value};

use super::Emitter;
use super::place::Place;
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

/// Scope 0 is the function's, and the others count from 1.
#[derive(Default)]
pub(crate) struct Watches {
    /// The parent of each block, and its first place.
    pub blocks: Vec<(u32, Option<Loc>)>,
    /// The scope of each of the function's places.
    pub scopes: Vec<u32>,
    /// Each with its scope.
    pub locals: Vec<(LocalId, u32)>,
    /// The variable and the leaf, by a watch's first operand.
    pub leaves: Vec<(Variable, u32)>,
    /// The locals that have slots, each with its first, in order.
    slots: Vec<(usize, LocalId)>,
    scope: u32,
}

impl Watches {
    pub(super) fn mark(&mut self, at: Loc) {
        self.scopes.push(self.scope);
        let mut scope = self.scope;
        while let Some((parent, start @ None)) =
            self.blocks.get_mut((scope as usize).wrapping_sub(1))
        {
            (scope, *start) = (*parent, Some(at));
        }
    }

    pub(super) fn give_slots(&mut self, first: usize, local: LocalId) {
        self.slots.truncate(self.slots.partition_point(|it| it.0 < first));
        self.slots.push((first, local));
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
        watches.blocks.push((outer, None));
        watches.scope = watches.blocks.len() as u32;
        self.stmts(stmts);
        self.watches.iter_mut().for_each(|it| it.scope = outer);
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
        if matches!(place, Place::Slots(_) | Place::Memory(_) | Place::Port(_))
            && !self.is_mesh_output(&place)
            && self.is_small(ty)
        {
            let lanes = self.load(place, ty);
            self.show(Variable::Local(local), (0..).zip(lanes), at);
        }
    }

    /// Lets a debugger stop at `at`, though there may be no code for it.
    pub(super) fn watch_stop(&mut self, at: Option<Loc>) {
        let (Some(_), Some(_), Some(at)) = (&self.watches, self.function.origin(), at) else {
            return;
        };
        let origin = self.b.origin;
        self.mark(at);
        let nothing = self.b.i32(u32::MAX);
        self.b.inst(Op::Dx(Dx::Watch), ir::Type::VOID, &[nothing]);
        self.b.origin = origin;
    }

    /// After `target` has changed.
    pub(super) fn watch_assignment(&mut self, target: &Expr) {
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
        if self.is_small(root.ty) {
            let (part, leaves) = self.fixed_part(target);
            let place = self.place(part);
            let lanes = self.load(place, part.ty);
            self.show(variable, leaves.into_iter().zip(lanes), target.at);
        }
    }

    /// Where paths join, a slot's phi is its variable's new value.
    pub(super) fn watch_phis(&mut self) {
        let Some(watches) = &self.watches else { return };
        let phis: Vec<_> = self.b.body.phis(self.b.block).collect();
        for (first, local) in watches.slots.clone() {
            let Some(at) = declared_at(self.body, self.function, local) else { continue };
            let count = self.b.types.leaf_count(self.body.locals[local].ty);
            let values = self.slots.iter().skip(first).take(count).copied();
            // The phis were made in order.
            let joined: Vec<_> =
                (0..).zip(values).filter(|it| phis.binary_search(&it.1).is_ok()).collect();
            self.show(Variable::Local(local), joined, at);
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
            let number = self.b.i32(watches.leaves.len() as u32);
            watches.leaves.push((variable, leaf));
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
