//! Making long vectors whole again, for Shader Model 6.9.
//!
//! All passes before work on scalars. Where a long vector is then put together from lanes that are
//! computed alike, one instruction on vectors computes it instead, and so on through its operands.
//! A scalar that something else reads stays as well, so no user is ever looked for.

use dxil_ir::{Block, Body, Constant, Op as IrOp, Type, Value, ValueData};
use dxil_spec::{Op, op::Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Config,
    ops::{self, Declaration},
};

struct Vectorizer<'a> {
    body: &'a mut Body,
    config: &'a Config,
    positions: FxHashMap<Value, Position>,
    /// The instruction on vectors that stands for these scalar ones.
    bundles: FxHashMap<Vec<Value>, Value>,
    /// Bundles that have no operands yet.
    pending: Vec<(Value, Vec<Value>)>,
    /// Old instructions that go unless something still reads them.
    replaced: FxHashSet<Value>,
    /// New instructions, by the one that they come before or after.
    before: FxHashMap<Value, Vec<Value>>,
    after: FxHashMap<Value, Vec<Value>>,
}

#[derive(Clone, Copy)]
struct Position {
    /// The block, and how many discards it has had: where the same threads are active.
    stretch: (Block, u32),
    index: usize,
}

/// Takes emitted code.
pub(super) fn run(body: &mut Body, config: &Config) {
    let is_packed = |it: Value| body[it].op == IrOp::InsertElement && ops::is_long(body.ty(it));
    let users = body.insts().filter(|&it| body[it].op != IrOp::InsertElement);
    let users: Vec<_> = users.filter(|&it| body[it].args.iter().any(|&it| is_packed(it))).collect();
    if users.is_empty() {
        return;
    }
    let (bundles, pending, replaced, before, after) = Default::default();
    let positions = positions(body);
    let mut this =
        Vectorizer { body, config, positions, bundles, pending, replaced, before, after };
    for user in users {
        for index in 0..this.body[user].args.len() {
            if let Some(lanes) = this.packed_lanes(this.body[user].args[index]) {
                this.body[user].args[index] = this.vector(lanes, this.reader(user, index));
            }
        }
    }
    while let Some((bundle, lanes)) = this.pending.pop() {
        this.fill(bundle, &lanes);
    }
    this.place();
    this.sweep();
}

fn positions(body: &Body) -> FxHashMap<Value, Position> {
    let mut positions = FxHashMap::default();
    for &block in &body.layout {
        let mut discards = 0;
        for (index, &inst) in body[block].insts.iter().enumerate() {
            discards += u32::from(matches!(ops::as_final_op(body, inst), Some((Op::Discard, _))));
            positions.insert(inst, Position { stretch: (block, discards), index });
        }
    }
    positions
}

impl Vectorizer<'_> {
    /// The scalars that a run of insertions makes a long vector of.
    fn packed_lanes(&mut self, mut vector: Value) -> Option<Vec<Value>> {
        let ty = Some(self.body.ty(vector)).filter(|&it| ops::is_long(it))?;
        let mut lanes = vec![None; ty.lanes() as usize];
        while let (IrOp::InsertElement, &[rest, lane, index]) =
            (self.body[vector].op, &self.body[vector].args[..])
        {
            lanes.get_mut(self.body.as_u32(index)? as usize)?.get_or_insert(lane);
            self.replaced.insert(vector);
            vector = rest;
        }
        let rest = self.body.as_constant(vector).cloned();
        let mut given = |index| Some(self.body.add_constant(rest.as_ref()?.member(index)?));
        (0..).zip(lanes).map(|(index, lane)| lane.or_else(|| given(index))).collect()
    }

    /// The instruction before which operand `index` of `user` must be ready.
    fn reader(&self, user: Value, index: usize) -> Value {
        let is_phi = self.body[user].op == IrOp::Phi;
        is_phi
            .then(|| self.body.terminator(self.body[user].blocks[index]))
            .flatten()
            .unwrap_or(user)
    }

    /// A vector of `lanes` that is ready for `reader`.
    fn vector(&mut self, lanes: Vec<Value>, reader: Value) -> Value {
        let ty = Type::vector(self.body.ty(lanes[0]), lanes.len() as u32);
        let constants = lanes.iter().map(|&it| self.body.as_constant(it).cloned());
        if let Some(constants) = constants.collect() {
            return self.body.add_constant(Constant::aggregate(ty, constants));
        } else if let Some(&known) = self.bundles.get(&lanes) {
            return known;
        } else if let Some((source, indices)) = self.extracted(&lanes) {
            self.replaced.extend(lanes);
            return self.shuffle(source, &indices, reader);
        } else if lanes.iter().all(|&it| it == lanes[0]) {
            let first = self.insertions(ty, &lanes[..1], reader);
            return self.shuffle(first, &vec![0; lanes.len()], reader);
        } else if !self.are_alike(&lanes) {
            return self.insertions(ty, &lanes, reader);
        }
        let last = lanes.iter().copied().max_by_key(|it| self.positions[it].index);
        let last = last.expect("a vector has lanes");
        let bundle = self.body.add_value(ValueData { ty, ..self.body[last].clone() });
        self.after.entry(last).or_default().push(bundle);
        self.replaced.extend(&lanes);
        self.bundles.insert(lanes.clone(), bundle);
        self.pending.push((bundle, lanes));
        bundle
    }

    /// The one vector that all of `lanes` are taken from, and where.
    fn extracted(&self, lanes: &[Value]) -> Option<(Value, Vec<u32>)> {
        let source = *self.body[lanes[0]].args.first()?;
        let index = |&lane: &Value| match (self.body[lane].op, &self.body[lane].args[..]) {
            (IrOp::ExtractElement, &[from, index]) if from == source => self.body.as_u32(index),
            _ => None,
        };
        Some((source, lanes.iter().map(index).collect::<Option<_>>()?))
    }

    /// A scalar joins one bundle at most, which keeps the work linear.
    fn are_alike(&self, lanes: &[Value]) -> bool {
        let (body, first) = (&*self.body, &self.body[lanes[0]]);
        let is_lanewise = match (first.op, ops::as_final_op(body, lanes[0])) {
            (_, Some((op, operands))) => {
                let scalar = ops::overload_of(op, first.ty, |it| Some(body.ty(operands[it])));
                let overload = ops::overload(Type::vector(scalar, lanes.len() as u32));
                matches!(op.row().result, Ty::T | Ty::TBool | Ty::TInt)
                    && op.overloads(self.config.target.model).contains(overload)
            }
            (op, _) => {
                use IrOp::*;
                matches!(op, Binary(_) | Cast(_) | ICmp(_) | FCmp(_) | Select | Phi)
            }
        };
        let stretch = |lane: &Value| self.positions.get(lane).map(|it| it.stretch);
        let is_like_first = |lane: &Value| {
            let data = &body[*lane];
            let mut pairs = data.args.iter().zip(&first.args).enumerate();
            (data.op, data.flags, &data.blocks) == (first.op, first.flags, &first.blocks)
                && data.attachments == first.attachments
                && stretch(lane) == stretch(&lanes[0])
                && !self.replaced.contains(lane)
                && pairs.all(|(index, (&a, &b))| {
                    a == b || body.ty(a) == body.ty(b) && self.is_per_lane(lanes[0], index)
                })
        };
        is_lanewise && lanes.iter().all(is_like_first)
    }

    fn is_per_lane(&self, inst: Value, operand: usize) -> bool {
        ops::as_final_op(self.body, inst)
            .is_none_or(|(op, _)| operand > 0 && op.row().params[operand - 1] == Ty::T)
    }

    fn fill(&mut self, bundle: Value, lanes: &[Value]) {
        for index in 0..self.body[bundle].args.len() {
            if self.is_per_lane(lanes[0], index) {
                let operands = lanes.iter().map(|&it| self.body[it].args[index]).collect();
                self.body[bundle].args[index] = self.vector(operands, self.reader(bundle, index));
            }
        }
        if let Some((op, operands)) = ops::as_final_op(self.body, bundle) {
            let operand = |index: usize| Some(self.body.ty(operands[index]));
            let overload = ops::overload_of(op, self.body.ty(bundle), operand);
            let callee = &Declaration::get(op, overload, self.config).callee;
            self.body[bundle].op = IrOp::Call(self.body.add_callee(callee));
        }
    }

    fn insertions(&mut self, ty: Type, lanes: &[Value], reader: Value) -> Value {
        let empty = self.body.add_constant(Constant::undef(ty));
        (0..).zip(lanes).fold(empty, |vector, (index, &lane)| {
            if self.body.as_constant(lane).is_some_and(Constant::is_undefined) {
                return vector;
            }
            let index = self.body.add_constant(Constant::i32(index));
            self.add(ValueData::new(IrOp::InsertElement, ty, &[vector, lane, index]), reader)
        })
    }

    fn shuffle(&mut self, source: Value, indices: &[u32], reader: Value) -> Value {
        let (from, count) = (self.body.ty(source), indices.len() as u32);
        if indices.iter().copied().eq(0..from.lanes()) {
            return source;
        }
        let mask = indices.iter().map(|&it| Constant::i32(it)).collect();
        let mask = Constant::aggregate(Type::vector(Type::I32, count), mask);
        let [unused, mask] = [Constant::undef(from), mask].map(|it| self.body.add_constant(it));
        let ty = Type::vector(from.scalar(), count);
        self.add(ValueData::new(IrOp::ShuffleVector, ty, &[source, unused, mask]), reader)
    }

    fn add(&mut self, data: ValueData, reader: Value) -> Value {
        let inst = self.body.add_value(ValueData { origin: self.body[reader].origin, ..data });
        self.before.entry(reader).or_default().push(inst);
        inst
    }

    fn place(&mut self) {
        for block in self.body.layout.clone() {
            let mut placed = Vec::new();
            for old in std::mem::take(&mut self.body[block].insts) {
                for inst in [old].into_iter().chain(self.after.remove(&old).unwrap_or_default()) {
                    placed.extend(self.before.remove(&inst).unwrap_or_default());
                    placed.push(inst);
                }
            }
            self.body[block].insts = placed;
        }
    }

    fn sweep(mut self) {
        let mut live: Vec<_> = self.body.insts().filter(|it| !self.replaced.contains(it)).collect();
        while let Some(inst) = live.pop() {
            live.extend(self.body[inst].args.iter().filter(|&it| self.replaced.remove(it)));
        }
        for block in self.body.layout.clone() {
            self.body[block].insts.retain(|it| !self.replaced.contains(it));
        }
    }
}
