//! The values of expressions.

use dxil_hlsl_syntax::ast::BinaryOp;
use dxil_ir::Value;

use super::Emitter;
use super::place::ExprPlace;
use crate::builder::{Argument, Lanes, Storage};
use crate::builtins::{self, NOT_SHARED, Signature};
use crate::hir::{Expr, ExprKind, GlobalKind, Provided};
use crate::types::{Numeric, Object, Passing, Type};

/// How many operations an arm of `?:`, `&&` or `||` may have and still be evaluated regardless.
const MAX_SPECULATED: u32 = 4;

impl Emitter<'_> {
    pub(super) fn numeric(&self, ty: Type) -> Numeric {
        self.b.types.numeric(ty).expect("the checker made this a number")
    }

    pub(super) fn object(&self, ty: Type) -> Object {
        self.b.types.as_object(ty).expect("the checker made this a resource")
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Value {
        self.value(expr)[0]
    }

    /// Evaluates what the expression does, and not what it yields.
    pub(super) fn effect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(target, value)
                if let contents = self.b.types.contents(expr.ty)
                    && contents.is_in_memory
                    && !contents.has_precise
                    && !self.is_precise(target) =>
            {
                let (from, to) = (self.place(value), self.place(target));
                self.copy(from, &to, expr.ty);
                self.watch_assignment(target, &[]);
            }
            ExprKind::Constant(_) => {}
            _ => _ = self.place(expr),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Lanes {
        let ty = expr.ty;
        self.watch_operand(expr);
        match &expr.kind {
            ExprKind::Constant(bits) => self.constant(bits, ty),
            &ExprKind::Global(id)
                if let GlobalKind::Constant(bits) = &self.defs.globals[id].kind =>
            {
                self.constant(bits, ty)
            }
            &ExprKind::Heap(ref index, qualifiers) => {
                let (object, index) = (self.object(ty), self.scalar(index));
                self.mark(expr.at);
                smallvec::smallvec![self.b.bind_from_heap(object, qualifiers, index)]
            }
            ExprKind::Provided(Provided::Initial) => {
                self.mark(expr.at);
                let leaves = self.defs.types.leaves(ty);
                let initial = |leaf| match self.b.types.as_object(leaf) {
                    Some(object) if object.kind.is_constructed() => {
                        builtins::construct(&mut self.b, object)
                    }
                    Some(_) => self.undefined(leaf)[0],
                    None => self.constant(&[0], leaf)[0],
                };
                leaves.into_iter().map(initial).collect()
            }
            &ExprKind::Provided(Provided::NodePort { index, extra }) => {
                let object = self.object(ty);
                smallvec::smallvec![builtins::port_handle(&mut self.b, object, index, extra)]
            }
            &ExprKind::Stream(port) => {
                let number = self.emission.pipeline.streams.iter().position(|it| it.port == port);
                smallvec::smallvec![
                    self.b.i32(number.expect("the pipeline has each stream") as u32)
                ]
            }
            &ExprKind::Output(port, ref value) => {
                let lanes = self.value(value);
                self.mark(expr.at);
                self.store_output(port, &lanes);
                Lanes::new()
            }
            ExprKind::Append(stream, vertex) => {
                self.mark(expr.at);
                self.append(stream, vertex.as_deref());
                Lanes::new()
            }
            ExprKind::Convert(value) => {
                let lanes = self.value(value);
                self.b.convert_lanes(lanes, value.ty, ty)
            }
            ExprKind::Compose(parts) => self.compose(parts, ty),
            &ExprKind::Unary(op, ref value) => {
                let (scalar, lanes) = (self.numeric(ty).scalar, self.value(value));
                lanes.into_iter().map(|lane| self.b.operate_on_one(op, lane, scalar)).collect()
            }
            &ExprKind::Binary(op, ref left, ref right) => {
                let first = self.value(left);
                self.watch_stop(Some(right.at));
                let operands = (first, self.value(right));
                self.mark(expr.at);
                self.operate(op, &operands.0, &operands.1, left.ty)
            }
            ExprKind::Select(parts) => self.select(parts),
            ExprKind::Branch(parts) => self.branch_value(parts),
            ExprKind::Assign(target, value) => {
                let lanes = self.value(value);
                let place = self.place(target);
                self.assign(target, &place, lanes)
            }
            &ExprKind::Update { op, ref target, ref operand, yields_old } => {
                self.update(op, target, operand, yields_old)
            }
            ExprKind::Builtin { signature, object, args } => {
                self.builtin(signature, object.as_deref(), args, expr)
            }
            _ => {
                let place = self.place(expr);
                let mut lanes = self.load(place, ty);
                if let (Type::Object(_), [handle]) = (ty, &mut lanes[..]) {
                    let qualifiers = self.defs.qualifiers(expr, self.body);
                    *handle = self.b.qualify(*handle, qualifiers);
                }
                lanes
            }
        }
    }

    pub(super) fn constant(&mut self, bits: &[u64], ty: Type) -> Lanes {
        if let Some(numeric) = self.b.types.numeric(ty) {
            return bits.iter().map(|&bits| self.b.number(bits, numeric.scalar)).collect();
        }
        let leaves = bits.iter().zip(self.b.types.leaves(ty));
        leaves
            .map(|(&bits, leaf)| {
                let scalar = self.numeric(leaf).scalar;
                self.b.number(bits, scalar)
            })
            .collect()
    }

    fn compose(&mut self, parts: &[Expr], ty: Type) -> Lanes {
        let types = self.b.types;
        let scalar = |ty| types.numeric(ty).map(|numeric| numeric.scalar);
        let mut lanes = Lanes::new();
        if scalar(ty).is_some() && parts.iter().all(|part| scalar(part.ty) == scalar(ty)) {
            parts.iter().for_each(|part| lanes.extend(self.value(part)));
            return lanes;
        }
        let mut targets = types.leaves(ty).into_iter();
        for part in parts {
            for ((value, from), to) in
                self.value(part).into_iter().zip(types.leaves(part.ty)).zip(&mut targets)
            {
                lanes.push(self.b.convert_leaf(value, from, to));
            }
        }
        lanes
    }

    fn operate(&mut self, op: BinaryOp, left: &[Value], right: &[Value], ty: Type) -> Lanes {
        let scalar = self.numeric(ty).scalar;
        left.iter()
            .zip(right)
            .map(|(&left, &right)| self.b.operate(op, left, right, scalar))
            .collect()
    }

    fn select(&mut self, parts: &[Expr; 3]) -> Lanes {
        let [mask, then, otherwise] = parts.each_ref().map(|part| self.value(part));
        let lanes = mask.iter().cycle().zip(then).zip(otherwise);
        lanes.map(|((&mask, then), otherwise)| self.b.select(mask, then, otherwise)).collect()
    }

    fn branch_value(&mut self, parts: &[Expr; 3]) -> Lanes {
        let [condition, then, otherwise] = parts;
        let is_cheap = |arm| self.speculation_cost(arm).is_some_and(|cost| cost <= MAX_SPECULATED);
        if is_cheap(then) && is_cheap(otherwise) {
            return self.select(parts);
        }
        let (condition, live) = (self.scalar(condition), self.slots.len());
        let (arms, mut end) = (self.fork(condition, None), self.join());
        for (arm, value) in arms.into_iter().zip([then, otherwise]) {
            if self.enter(arm, live) {
                // The result rides on the slots, so that the join merges it too.
                let lanes = self.value(value);
                self.slots.extend(lanes);
                self.jump(&mut end);
            }
        }
        self.enter(end, live + self.b.types.leaf_count(then.ty));
        self.slots.drain(live..).collect()
    }

    /// How many operations it takes, if it is arithmetic on constants and locals that cannot fail.
    fn speculation_cost(&self, expr: &Expr) -> Option<u32> {
        self.b.types.numeric(expr.ty)?;
        match &expr.kind {
            ExprKind::Constant(_) => Some(0),
            ExprKind::Local(_) | ExprKind::Field(..) => self.is_in_slots(expr).then_some(0),
            ExprKind::Swizzle(value, _) => self.speculation_cost(value),
            ExprKind::Convert(value) | ExprKind::Unary(_, value) => {
                Some(self.speculation_cost(value)? + 1)
            }
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => None,
            ExprKind::Binary(_, left, right) => {
                Some(self.speculation_cost(left)? + self.speculation_cost(right)? + 1)
            }
            _ => None,
        }
    }

    fn is_in_slots(&self, expr: &Expr) -> bool {
        match &expr.kind {
            &ExprKind::Local(local) => matches!(self.locals.get(local), Some(ExprPlace::Slots(_))),
            ExprKind::Field(whole, _) => self.is_in_slots(whole),
            _ => false,
        }
    }

    /// Returns what the target then holds.
    pub(super) fn assign(&mut self, target: &Expr, place: &ExprPlace, mut lanes: Lanes) -> Lanes {
        self.keep_precise(&lanes, target.ty, self.is_precise(target));
        self.store(place, target.ty, &lanes);
        self.watch_assignment(target, &lanes);
        if let &ExprPlace::Bits { unit, bits, .. } = place {
            let scalar = self.numeric(target.ty).scalar;
            let value = self.b.convert(lanes[0], scalar, unit);
            let kept =
                self.extract_bits(value, unit, crate::types::Bits { offset: 0, ..bits }, target.ty);
            lanes[0] = self.b.convert(kept, unit, scalar);
        }
        lanes
    }

    fn update(&mut self, op: BinaryOp, target: &Expr, operand: &Expr, yields_old: bool) -> Lanes {
        let (right, place) = (self.value(operand), self.place(target));
        let old = self.load(place.clone(), target.ty);
        let left = self.b.convert_lanes(old.clone(), target.ty, operand.ty);
        self.mark(target.at);
        let result = self.operate(op, &left, &right, operand.ty);
        let result = self.b.convert_lanes(result, operand.ty, target.ty);
        let new = self.assign(target, &place, result);
        if yields_old { old } else { new }
    }

    fn builtin(
        &mut self,
        signature: &Signature,
        object: Option<&Expr>,
        args: &[Expr],
        call: &Expr,
    ) -> Lanes {
        if signature.name().contains("TessFactors") && self.b.partitioning.is_none() {
            let message = format!(
                "`{}` needs a hull shader, and in a library all must have one partitioning",
                signature.name()
            );
            return self.refuse(call.at, message, call.ty);
        }
        let object = object.map(|object| (self.object(object.ty), self.scalar(object)));
        let mut outputs = Vec::new();
        let mut arguments = Vec::with_capacity(args.len());
        // As in any call, from right to left.
        for (index, (arg, param)) in args.iter().zip(&signature.params).enumerate().rev() {
            if signature.name() == "DispatchMesh" && signature.payload() == Some(index) {
                arguments.push(self.mesh_payload(arg));
                continue;
            } else if param.passing == Passing::In {
                arguments.push(Argument::Value(self.value(arg)));
                continue;
            }
            let place = self.place(arg);
            if param.passing != Passing::Reference {
                let given =
                    (param.passing == Passing::InOut).then(|| self.load(place.clone(), arg.ty));
                arguments.push(Argument::Value(given.unwrap_or_default()));
                outputs.push((index, place));
                continue;
            }
            match self.atomic_target(place) {
                Some(target) => arguments.push(target),
                None => return self.refuse(arg.at, NOT_SHARED.into(), call.ty),
            }
        }
        arguments.reverse();
        self.keep_atomic_precise(signature, args, &arguments);
        self.mark(call.at);
        let first_new = self.b.body.value_count();
        let mut result = builtins::emit(&mut self.b, signature, object, &mut arguments);
        if self.b.emulates_helper_lanes && signature.name() == "IsHelperLane" {
            result[0] = self.or_discarded(result[0]).1;
        }
        self.note_discards(first_new);
        for (index, place) in outputs.into_iter().rev() {
            let Argument::Value(lanes) = &mut arguments[index] else { continue };
            let lanes = self.b.convert_lanes(
                std::mem::take(lanes),
                signature.params[index].ty,
                args[index].ty,
            );
            self.assign(&args[index], &place, lanes);
        }
        result
    }

    fn mesh_payload(&mut self, payload: &Expr) -> Argument {
        let place = self.place(payload);
        match &place {
            ExprPlace::Memory(memory) if memory.storage == Storage::SharedMeshPayload => {
                return Argument::Pointer(self.b.pointer(memory));
            }
            // The call is a barrier, which must then come before the copy.
            ExprPlace::Memory(memory) if memory.storage == Storage::GroupShared => {
                self.b.inst(
                    dxil_ir::Op::Dx(dxil_ir::Dx::GroupBarrierSync),
                    dxil_ir::Type::VOID,
                    &[],
                );
            }
            _ => {}
        }
        Argument::Value(self.load(place, payload.ty))
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Lanes {
        let mut undef = |leaf: Type| {
            let ty = self.b.value_type(leaf);
            self.b.undef(ty)
        };
        match ty {
            Type::Numeric(numeric) => {
                smallvec::smallvec![undef(Type::scalar(numeric.scalar)); numeric.lanes()]
            }
            _ => self.defs.types.leaves(ty).into_iter().map(undef).collect(),
        }
    }
}
