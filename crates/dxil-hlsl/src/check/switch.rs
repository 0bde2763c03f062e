//! `switch` and its labels.

use std::ops::Range;

use dxil_hlsl_syntax::ast::{self, BinaryOp, StmtKind};

use super::{Checked, Checker};
use crate::Loc;
use crate::constant;
use crate::hir::{BranchHint, Case, Expr, ExprKind, LocalId, Stmt};
use crate::types::{Scalar, Type};

/// The labels of the innermost `switch` so far. `None` is `default`.
pub(super) struct Labels {
    scalar: Scalar,
    values: Vec<Option<u64>>,
    seen: rustc_hash::FxHashSet<Option<u64>>,
}

impl<'a> Checker<'a> {
    pub(super) fn switch(
        &mut self,
        value: &'a ast::Expr,
        body: &'a [ast::Stmt],
        hint: Option<BranchHint>,
    ) -> Checked<Stmt> {
        let value = self.expr(value)?;
        let value = self.whole_number(value);
        let Some(scalar) = self.integer_scalar(value.ty) else {
            let message =
                format!("`switch` takes an integer, and not `{}`", self.display(value.ty));
            return Err(self.error(value.at, message));
        };
        self.frame.body.switches_on_enum |= matches!(value.ty, Type::Enum(_));
        let scalar = if scalar.bits() < 32 { Scalar::I32 } else { scalar.concrete() };
        let value = self.convert(value, Type::scalar(scalar));

        let labels = Labels { scalar, values: Vec::new(), seen: Default::default() };
        let outer = (self.frame.labels.replace(labels), self.frame.can_break);
        self.frame.can_break = true;
        let stmts = self.stmts(body);
        let labels = std::mem::replace(&mut self.frame.labels, outer.0).expect("set above").values;
        self.frame.can_break = outer.1;

        let mut flat = Vec::with_capacity(stmts.len());
        flatten(stmts, &mut flat);
        if flat.iter().any(|it| matches!(it, Stmt::If { .. }) && !labels_in(it).is_empty()) {
            return Ok(self.switch_into_branches(value, flat, &labels));
        }
        // What stands before the first label never runs, but it may declare variables.
        let mut cases = vec![Case::default()];
        for stmt in flat {
            let Stmt::Label(index) = stmt else {
                cases.last_mut().expect("it starts with one").body.push(stmt);
                continue;
            };
            let mut case = cases.pop_if(|case| case.body.is_empty()).unwrap_or_default();
            case.values.extend(labels[index]);
            case.is_default |= labels[index].is_none();
            cases.push(case);
        }
        Ok(Stmt::Switch { value, cases, hint })
    }

    pub(super) fn label(&mut self, stmt: &'a ast::Stmt) -> Checked<Stmt> {
        let value = match &stmt.kind {
            StmtKind::Case(value) => Some(self.constant_int(value)?),
            _ => None,
        };
        let Some(labels) = &mut self.frame.labels else {
            return self
                .fail(stmt.span, "a label must stand in a `switch`, and in no loop within it");
        };
        let value = value.map(|it| constant::int(it as u64, labels.scalar));
        if !labels.seen.insert(value) {
            return self.fail(stmt.span, "the `switch` already has this label");
        }
        labels.values.push(value);
        Ok(Stmt::Label(labels.values.len() - 1))
    }

    /// For labels within the arms of an `if`: a variable holds the label that is sought, counted
    /// from 1, and each statement is skipped until passing that label has cleared it.
    fn switch_into_branches(
        &mut self,
        value: Expr,
        stmts: Vec<Stmt>,
        labels: &[Option<u64>],
    ) -> Stmt {
        let seeking = Seeking { local: self.add_local(Type::UINT.into(), None), at: value.at };
        let case = |(index, label): (usize, &Option<u64>)| Case {
            values: Vec::from_iter(*label),
            is_default: label.is_none(),
            body: vec![seeking.set(index + 1), Stmt::Break],
        };
        let mut block = vec![
            Stmt::Declare(seeking.local, Some(seeking.number(labels.len() + 1))),
            Stmt::Switch {
                value,
                cases: labels.iter().enumerate().map(case).collect(),
                hint: None,
            },
        ];
        // It is there for `break` to leave.
        let only = Case { is_default: true, body: self.guard(stmts, seeking), ..Case::default() };
        block.push(Stmt::Switch { value: seeking.number(0), cases: vec![only], hint: None });
        Stmt::Block(block)
    }

    fn guard(&mut self, stmts: Vec<Stmt>, seeking: Seeking) -> Vec<Stmt> {
        let (mut flat, mut out) = (Vec::new(), Vec::new());
        flatten(stmts, &mut flat);
        for stmt in flat {
            let (sought, then) = match stmt {
                Stmt::Label(index) => (index + 1, seeking.set(0)),
                Stmt::Stop(_) => continue,
                Stmt::Declare(local, value) => {
                    out.push(Stmt::Declare(local, None));
                    let Some(value) = value else { continue };
                    self.frame.body.writes.push(local);
                    (0, Stmt::assign(ExprKind::Local(local), value))
                }
                Stmt::If { condition, then, otherwise, hint }
                    if then.iter().chain(&otherwise).any(|it| !labels_in(it).is_empty()) =>
                {
                    // The labels before those of `then` are passed, and so are not sought.
                    let end = then.iter().map(|it| labels_in(it).end).max().unwrap_or(0);
                    let parts =
                        [seeking.is(BinaryOp::Eq, 0), condition, seeking.is(BinaryOp::Le, end)];
                    let condition =
                        Expr::new(ExprKind::Branch(parts.into()), Type::BOOL, seeking.at);
                    let (then, otherwise) =
                        (self.guard(then, seeking), self.guard(otherwise, seeking));
                    out.push(Stmt::If { condition, then, otherwise, hint });
                    continue;
                }
                other => (0, other),
            };
            let condition = seeking.is(BinaryOp::Eq, sought);
            out.push(Stmt::If { condition, then: vec![then], otherwise: Vec::new(), hint: None });
        }
        out
    }
}

#[derive(Clone, Copy)]
struct Seeking {
    local: LocalId,
    at: Loc,
}

impl Seeking {
    fn number(self, value: usize) -> Expr {
        Expr::constant(value as u64, Type::UINT, self.at)
    }

    fn set(self, value: usize) -> Stmt {
        Stmt::assign(ExprKind::Local(self.local), self.number(value))
    }

    fn is(self, op: BinaryOp, value: usize) -> Expr {
        let own = Expr::new(ExprKind::Local(self.local), Type::UINT, self.at);
        Expr::new(ExprKind::Binary(op, own.into(), self.number(value).into()), Type::BOOL, self.at)
    }
}

/// Opens the blocks that hold labels. Names are resolved, so no scope is lost.
fn flatten(stmts: Vec<Stmt>, flat: &mut Vec<Stmt>) {
    for stmt in stmts {
        let has_labels = !labels_in(&stmt).is_empty();
        match stmt {
            Stmt::Block(inner) if has_labels => flatten(inner, flat),
            other => flat.push(other),
        }
    }
}

fn labels_in(stmt: &Stmt) -> Range<usize> {
    let (first, second): (&[Stmt], &[Stmt]) = match stmt {
        &Stmt::Label(index) => return index..index + 1,
        Stmt::Block(stmts) => (stmts, &[]),
        Stmt::If { then, otherwise, .. } => (then, otherwise),
        _ => return 0..0,
    };
    let ranges = first.iter().chain(second).map(labels_in).filter(|it| !it.is_empty());
    ranges.reduce(|first, last| first.start..last.end).unwrap_or_default()
}
