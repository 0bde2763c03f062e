//! Control flow, with SSA form built on the way.
//!
//! Each leaf of a local is a slot that holds its latest value. An edge carries a copy of the slots,
//! and where edges join, the slots that differ become phis.

use dxil_ir::{self as ir, Attachment, Block, Llvm, Md, MdNode, Op, Value};

use super::Emitter;
use super::place::ExprPlace;
use crate::builder::Storage;
use crate::builtins;
use crate::hir::{BranchHint, Case, Expr, LocalId, Loop, LoopHint, Stmt};
use crate::types::Type;

/// A block that is not entered yet, and the edges that lead to it so far.
pub(super) struct Join {
    block: Block,
    edges: Vec<(Block, Vec<Value>)>,
}

/// A loop that is being emitted.
pub(super) struct LoopNest {
    header: Block,
    /// Its convergence token, which the first early exit makes.
    token: Option<Value>,
}

impl Emitter<'_> {
    pub(super) fn join(&mut self) -> Join {
        Join { block: self.b.body.add_detached_block(), edges: Vec::new() }
    }

    fn add_edge(&self, to: &mut Join) {
        to.edges.push((self.b.block, self.slots.clone()));
    }

    pub(super) fn jump(&mut self, to: &mut Join) -> Option<Value> {
        if !std::mem::take(&mut self.is_reachable) {
            return None;
        }
        to.edges.push((self.b.block, std::mem::take(&mut self.slots)));
        Some(self.b.br(to.block))
    }

    fn branch(&mut self, condition: Value, then: &mut Join, otherwise: &mut Join) -> Option<Value> {
        if let Some(known) = self.b.body.as_int(condition) {
            return self.jump(if known != 0 { then } else { otherwise });
        }
        self.add_edge(then);
        self.add_edge(otherwise);
        self.is_reachable = false;
        Some(self.b.cond_br(condition, then.block, otherwise.block))
    }

    /// The two ways on from a condition.
    pub(super) fn fork(&mut self, condition: Value, hint: Option<BranchHint>) -> [Join; 2] {
        let (mut then, mut otherwise) = (self.join(), self.join());
        let branch = self.branch(condition, &mut then, &mut otherwise);
        self.hint_branch(branch, hint);
        [then, otherwise]
    }

    /// Emits code that runs only if the condition holds.
    pub(super) fn when(&mut self, condition: Value, run: impl FnOnce(&mut Self)) {
        let (live, [then, mut end]) = (self.slots.len(), self.fork(condition, None));
        if self.enter(then, live) {
            run(self);
            self.jump(&mut end);
        }
        self.enter(end, live);
    }

    /// Goes on at the join with `live` slots, and returns whether anything leads there.
    pub(super) fn enter(&mut self, mut join: Join, live: usize) -> bool {
        let Some((last_block, mut slots)) = join.edges.pop() else { return false };
        self.b.body.layout.push(join.block);
        self.b.block = join.block;
        slots.truncate(live);
        for (index, slot) in slots.iter_mut().enumerate() {
            if join.edges.iter().any(|(_, other)| other[index] != *slot) {
                let incoming = join.edges.iter().map(|(block, other)| (*block, other[index]));
                let ty = self.b.ty(*slot);
                *slot = self.b.phi(ty, incoming.chain([(last_block, *slot)]));
            }
        }
        (self.slots, self.is_reachable) = (slots, true);
        self.watch_phis();
        true
    }

    fn attach(&mut self, inst: Option<Value>, kind: &str, node: MdNode) {
        if let Some(inst) = inst {
            self.b.body[inst].attachments.push(Attachment { kind: kind.into(), node });
        }
    }

    fn hint_branch(&mut self, branch: Option<Value>, hint: Option<BranchHint>) {
        const KIND: &str = "hlsl.controlflow.hint";
        let usual = self
            .b
            .options
            .prefer_flow_control
            .map(|prefers| if prefers { BranchHint::Branch } else { BranchHint::Flatten });
        if let Some(hint) =
            hint.or(usual).filter(|_| branch.is_some_and(|it| self.b.body[it].op != Op::Br))
        {
            self.attach(branch, KIND, MdNode::tuple([Md::string(KIND), Md::i32(hint as u32)]));
        }
    }

    pub(super) fn stmts(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            if !self.is_reachable {
                break;
            }
            self.stmt(stmt);
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let live = self.slots.len();
        if let &Stmt::Declare(local, Some(_)) = stmt {
            self.watch_stop(self.body.locals[local].name.map(|it| it.1));
        }
        if let Stmt::Expr(first)
        | Stmt::Declare(_, Some(first))
        | Stmt::Return(Some(first))
        | Stmt::If { condition: first, .. } = stmt
        {
            self.mark(first.at);
            self.watch_stop(Some(first.at));
        }
        match stmt {
            Stmt::Expr(expr) => self.effect(expr),
            &Stmt::Declare(local, ref value) => {
                self.declare(local, value.as_ref());
                self.watch_declaration(local);
            }
            Stmt::Block(stmts) => {
                self.block(stmts);
                self.slots.truncate(live);
            }
            &Stmt::If { ref condition, ref then, ref otherwise, hint } => {
                self.if_stmt(condition, [then, otherwise], hint)
            }
            Stmt::Loop(parts) => self.loop_stmt(parts),
            &Stmt::Switch { ref value, ref cases, hint } => self.switch(value, cases, hint),
            Stmt::Label(_) => unreachable!("the checker leaves none"),
            &Stmt::Stop(at) => self.watch_stop(Some(at)),
            Stmt::Break => {
                let (mut exit, is_loop) =
                    self.breaks.pop().expect("the checker saw a loop or a switch");
                if is_loop {
                    self.end_trip();
                }
                self.jump(&mut exit);
                self.breaks.push((exit, is_loop));
            }
            Stmt::Continue => {
                let mut latch = self.continues.pop().expect("the checker saw a loop");
                self.jump(&mut latch);
                self.continues.push(latch);
            }
            &Stmt::Discard(at) => {
                self.mark(at);
                let first_new = self.b.body.value_count();
                builtins::discard(&mut self.b);
                self.note_discards(first_new);
            }
            Stmt::Return(value) => {
                // As in DXC, several returns meet at the closing brace.
                let is_last = self.body.stmts.last().is_some_and(|it| std::ptr::eq(it, stmt));
                self.returns_early |= !is_last;
                self.leave(value.as_ref(), self.body.end.filter(|_| self.returns_early));
            }
        }
    }

    /// The place of a local, which the first request makes.
    pub(super) fn local(&mut self, local: LocalId) -> ExprPlace {
        if let Some(place) = self.locals.get(local) {
            return place.clone();
        }
        let ty = self.body.locals[local].ty;
        let place = if self.b.types.contents(ty).is_in_memory {
            ExprPlace::Memory(self.b.temporary(ty))
        } else {
            let (first, undefined) = (self.slots.len(), self.undefined(ty));
            self.slots.extend(undefined);
            self.watches.iter_mut().for_each(|it| it.give_slots(first, local));
            ExprPlace::Slots(first)
        };
        self.locals.insert(local, place.clone());
        place
    }

    fn declare(&mut self, local: LocalId, value: Option<&Expr>) {
        let own = self.local(local);
        let Some(value) = value else { return };
        if !matches!(own, ExprPlace::Memory(_)) {
            let lanes = self.value(value);
            return self.initialize(local, &own, ExprPlace::Value(lanes));
        }
        match self.place(value) {
            // A copy of a table that no one changes may as well be the table.
            table if table.is_immutable() && !self.is_written(local) && !self.in_case => {
                self.locals.insert(local, table);
            }
            value => self.initialize(local, &own, value),
        }
    }

    pub(super) fn initialize(&mut self, local: LocalId, own: &ExprPlace, value: ExprPlace) {
        let crate::hir::Local { ty, qualifiers, .. } = self.body.locals[local];
        self.watch_initializer(local, own, &value);
        if !qualifiers.precise && !self.b.types.contents(ty).has_precise {
            return self.copy(value, own, ty);
        }
        let lanes = self.load(value, ty);
        self.keep_precise(&lanes, ty, qualifiers.precise);
        self.store(own, ty, &lanes);
    }

    fn if_stmt(&mut self, condition: &Expr, bodies: [&[Stmt]; 2], hint: Option<BranchHint>) {
        let (value, live) = (self.scalar(condition), self.slots.len());
        self.mark(condition.at);
        let [then, otherwise] = self.fork(value, hint);
        let (arms, mut end) = match bodies {
            [_, []] => ([Some(then), None], otherwise),
            _ => ([Some(then), Some(otherwise)], self.join()),
        };
        for (arm, body) in arms.into_iter().zip(bodies) {
            if arm.is_some_and(|arm| self.enter(arm, live)) {
                self.block(body);
                self.jump(&mut end);
            }
        }
        self.enter(end, live);
    }

    fn switch(&mut self, value: &Expr, cases: &[Case], hint: Option<BranchHint>) {
        let (scalar, selector, outer) =
            (self.numeric(value.ty).scalar, self.scalar(value), self.slots.len());
        // A label can jump past a declaration, and the variable is still in scope.
        for stmt in cases.iter().flat_map(|case| &case.body) {
            if let &Stmt::Declare(local, _) = stmt {
                self.local(local);
            }
        }
        let (live, mut exit) = (self.slots.len(), self.join());
        let mut joins: Vec<_> = cases.iter().map(|_| self.join()).collect();
        let (mut args, mut targets) = (vec![selector], vec![exit.block]);
        for (case, join) in cases.iter().zip(&mut joins) {
            args.extend(case.values.iter().map(|&bits| self.b.number(bits, scalar)));
            targets.extend(case.values.iter().map(|_| join.block));
            if case.is_default {
                targets[0] = join.block;
            }
            if case.is_default || !case.values.is_empty() {
                self.add_edge(join);
            }
        }
        if targets[0] == exit.block {
            self.add_edge(&mut exit);
        }
        self.mark(value.at);
        let switch = self.b.terminate(Op::Switch, &args, &targets);
        self.hint_branch(Some(switch), hint);
        self.is_reachable = false;
        self.breaks.push((exit, false));
        let was_in_case = std::mem::replace(&mut self.in_case, true);
        for (case, mut join) in cases.iter().zip(joins) {
            self.jump(&mut join);
            self.enter(join, live);
            self.stmts(&case.body);
        }
        self.in_case = was_in_case;
        self.finish_breakable(outer);
    }

    fn finish_breakable(&mut self, live: usize) {
        let (mut exit, _) = self.breaks.pop().expect("pushed by the caller");
        self.jump(&mut exit);
        self.enter(exit, live);
    }

    fn loop_stmt(&mut self, parts: &Loop) {
        let (live, before) = (self.slots.len(), self.b.block);
        let mut header = self.join();
        let back = Join { block: header.block, edges: Vec::new() };
        self.jump(&mut header);
        self.enter(header, live);
        let phis = self.loop_phis(parts, before);
        self.watch_phis();
        self.nests.push(LoopNest { header: back.block, token: None });

        let (mut exit, latch) = (self.join(), self.join());
        self.stmts(&parts.prelude);
        let live_inside = self.slots.len();
        if let Some(condition) = parts.condition.as_ref().filter(|_| parts.tests_first) {
            let (condition, mut body) = (self.scalar(condition), self.join());
            self.mark(parts.at);
            self.branch(condition, &mut body, &mut exit);
            self.enter(body, live_inside);
        }
        self.breaks.push((exit, true));
        self.continues.push(latch);
        self.block(&parts.body);
        let back = self.close_loop(parts, back, live_inside);
        for (slot, phi) in phis {
            match back.edges.first() {
                Some((block, slots)) if self.b.body.resolve(slots[slot]) != phi => {
                    self.b.body[phi].add_incoming(*block, slots[slot]);
                }
                _ => {
                    let first = self.b.body[phi].args[0];
                    self.b.body.replace(phi, first);
                }
            }
        }
        self.nests.pop();
        self.finish_breakable(live);
    }

    /// Puts a phi in each slot that the loop may change.
    fn loop_phis(&mut self, parts: &Loop, before: Block) -> Vec<(usize, Value)> {
        let mut written = self.body.writes[parts.writes.clone()].to_vec();
        written.sort_unstable();
        written.dedup();
        let mut phis = Vec::new();
        for local in written {
            let Some(&ExprPlace::Slots(first)) = self.locals.get(local) else { continue };
            for slot in first..first + self.b.types.leaf_count(self.body.locals[local].ty) {
                let ty = self.b.ty(self.slots[slot]);
                self.slots[slot] = self.b.phi(ty, [(before, self.slots[slot])]);
                phis.push((slot, self.slots[slot]));
            }
        }
        phis
    }

    /// Emits the step and the way back to the header, which gets one edge at most.
    fn close_loop(&mut self, parts: &Loop, mut back: Join, live: usize) -> Join {
        let mut latch = self.continues.pop().expect("pushed by the caller");
        if !latch.edges.is_empty() {
            self.jump(&mut latch);
            self.enter(latch, live);
        }
        if !self.is_reachable {
            return back;
        }
        parts.step.iter().for_each(|step| self.effect(step));
        let condition =
            parts.condition.as_ref().filter(|_| !parts.tests_first).map(|it| self.scalar(it));
        self.mark(parts.at);
        let (mut exit, _) = self.breaks.pop().expect("pushed by the caller");
        let edge = match condition {
            Some(condition) => self.branch(condition, &mut back, &mut exit),
            None => self.jump(&mut back),
        };
        self.breaks.push((exit, true));
        if let Some(hint) = parts.hint.filter(|_| !back.edges.is_empty()) {
            let property = match hint {
                LoopHint::Unroll => Md::tuple([Md::string("llvm.loop.unroll.full")]),
                LoopHint::Limit(trips) => {
                    Md::tuple([Md::string("dx.ext.loop.limit"), Md::i32(trips)])
                }
                LoopHint::Keep => Md::tuple([Md::string("llvm.loop.unroll.disable")]),
            };
            self.attach(edge, "llvm.loop", MdNode::self_referring([property]));
        }
        back
    }

    /// No op says that a pixel was discarded, so a static remembers those from `first_new` on.
    pub(super) fn note_discards(&mut self, first_new: usize) {
        for raw in (first_new..self.b.body.value_count())
            .filter(|_| self.emission.pipeline.emulates_helper_lanes)
        {
            let inst = &self.b.body[Value::from_raw((raw as u32).into())];
            if let (Op::Dx(ir::Dx::Discard), Some(&condition)) = (inst.op, inst.args.first()) {
                let (flag, after) = self.or_discarded(condition);
                self.store(&flag, Type::BOOL, &[after]);
            }
        }
    }

    /// Returns that static, and whether it or `condition` holds.
    pub(super) fn or_discarded(&mut self, condition: Value) -> (ExprPlace, Value) {
        let flag = ExprPlace::Memory(self.b.variable(
            "pixel.discarded",
            Type::BOOL,
            Storage::Private,
            None,
            None,
        ));
        let before = self.load(flag.clone(), Type::BOOL)[0];
        (flag, self.b.binary(ir::BinOp::Or, before, condition))
    }

    /// Says that the code up to here, though it leaves the loops around it, runs inside them.
    pub(super) fn end_trip(&mut self) {
        let Some(innermost) = self.nests.len().checked_sub(1) else { return };
        let token = self.loop_token(innermost);
        let end = self.b.inst(Op::Llvm(Llvm::ConvergenceEnd), ir::Type::VOID, &[]);
        self.b.body[end].set_token(token);
    }

    fn loop_token(&mut self, depth: usize) -> Value {
        let LoopNest { header, token } = self.nests[depth];
        if let Some(token) = token {
            return token;
        }
        let parent = match depth.checked_sub(1) {
            Some(parent) => self.loop_token(parent),
            None => self
                .b
                .in_prologue(|b| b.inst(Op::Llvm(Llvm::ConvergenceEntry), ir::Type::TOKEN, &[])),
        };
        let body = &mut *self.b.body;
        let mut heart = ir::ValueData::new(Op::Llvm(Llvm::ConvergenceLoop), ir::Type::TOKEN, &[]);
        heart.set_token(parent);
        let (token, after_phis) = (body.add_value(heart), body.phis(header).count());
        body[header].insts.insert(after_phis, token);
        *self.nests[depth].token.insert(token)
    }
}
