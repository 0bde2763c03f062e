//! Statements on integers, and vectors of them.

use super::{
    Value, Writer, emit,
    types::{I1, I32, Ty, splat},
};

const OPERATIONS: [&str; 13] = [
    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem",
];

impl Writer {
    pub(super) fn binary(&mut self) {
        let (ty, op) = (self.ints_type(), self.pick(&OPERATIONS));
        // The only divisor of an `i1` is -1, which overflows.
        let op = if *ty.scalar() == I1 && matches!(op, "sdiv" | "srem") { "udiv" } else { op };
        let x = self.value(&ty);
        let y = self.right_operand(op, &x);
        // The same again is a common subexpression.
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let result = emit!(self, ty => "{op} {x}, {}", y.name);
            self.keep(result);
        }
    }

    /// An operand for which `op` is defined.
    fn right_operand(&mut self, op: &str, x: &Value) -> Value {
        let ty = &x.ty;
        if op.contains("sh") {
            return self.shift_count(ty);
        }
        let y = self.value(ty);
        if !op.contains("div") && !op.contains("rem") {
            return y;
        }
        let (bools, bits) = (ty.with_scalar(I1), ty.scalar().bits());
        if bits > 2 && self.percent(40) {
            let (small, power) =
                (self.rng.u128(2..1 << (bits - 1).min(5)), 1 << self.rng.u32(..bits - 1));
            return splat(ty, self.pick(&[small, small.wrapping_neg(), power]));
        }
        let mut is_bad = emit!(self, bools => "icmp eq {y}, zeroinitializer");
        if op.starts_with('s') {
            let is_least = emit!(self, bools => "icmp eq {x}, {}", splat(ty, 1 << (bits - 1)).name);
            let is_minus_one = emit!(self, bools => "icmp eq {y}, {}", splat(ty, u128::MAX).name);
            let overflows = emit!(self, bools => "and {is_least}, {}", is_minus_one.name);
            is_bad = emit!(self, bools => "or {is_bad}, {}", overflows.name);
        }
        emit!(self, ty => "select {is_bad}, {}, {y}", splat(ty, 1))
    }

    fn shift_count(&mut self, ty: &Ty) -> Value {
        let bits = u128::from(ty.scalar().bits());
        if bits == 1 || self.percent(40) {
            return splat(ty, self.rng.u128(..bits));
        }
        let count = self.value(ty);
        emit!(self, ty => "urem {count}, {}", splat(ty, bits).name)
    }

    /// A chain of operations with constants or repeated operands, which an optimiser can simplify.
    pub(super) fn idiom(&mut self) {
        let ty = self.pick(&[I32, I32, Ty::Int(64), Ty::Int(16)]);
        let first = self.value(&ty);
        let (mut result, mut op) = (first.clone(), self.pick(&OPERATIONS[..9]));
        for _ in 0..self.rng.u32(2..=3) {
            let operand = match op.contains("sh") {
                true => splat(&ty, self.pick(&[0, 1, 3, 8, ty.bits() - 1]).into()),
                false if self.percent(30) => first.clone(),
                false => self.constant(&ty),
            };
            result = match !op.contains("sh") && self.percent(25) {
                true => emit!(self, ty => "{op} {operand}, {}", result.name),
                false => emit!(self, ty => "{op} {result}, {}", operand.name),
            };
            op = if self.percent(40) { op } else { self.pick(&OPERATIONS[..9]) };
        }
        if self.percent(30) {
            let (predicate, limit) = (self.predicate(), self.constant(&ty));
            result = emit!(self, I1 => "icmp {predicate} {result}, {}", limit.name);
        }
        self.keep(result);
    }

    pub(super) fn comparison(&mut self) {
        let (ty, predicate) = (self.ints_type(), self.predicate());
        let (x, y) = (self.value(&ty), self.value(&ty));
        let mut holds = emit!(self, ty.with_scalar(I1) => "icmp {predicate} {x}, {}", y.name);
        if self.percent(30) {
            holds = emit!(self, holds.ty => "xor {holds}, {}", splat(&holds.ty, 1).name);
        }
        let arms = ty.with_scalar(self.int_type());
        let (x, y) = if arms == ty && self.rng.bool() {
            (x, y)
        } else {
            (self.value(&arms), self.value(&arms))
        };
        let chosen = emit!(self, arms => "select {holds}, {x}, {y}");
        self.keep(holds);
        self.keep(chosen);
    }

    pub(super) fn cast(&mut self) {
        let ty = self.ints_type();
        let mut value = self.value(&ty);
        for _ in 0..self.rng.u32(1..=3) {
            let (to, signed) = (ty.with_scalar(self.int_type()), self.rng.bool());
            value = self.resize(&value, &to, signed);
        }
        if self.percent(40) {
            value = emit!(self, value.ty => "freeze {value}");
        }
        self.keep(value);
    }

    pub(super) fn integer_intrinsic(&mut self) {
        let ty = self.ints_type();
        let (x, sign) = (self.value(&ty), self.pick(&['s', 'u']));
        let result = match self.rng.u32(..10) {
            0 if ty.scalar().bits().is_multiple_of(16) => self.call(&ty, "bswap", &[&x]),
            0 | 1 => {
                let name = self.pick(&["ctpop", "bitreverse"]);
                self.call(&ty, name, &[&x])
            }
            2 | 3 => {
                let name = self.pick(&["ctlz", "cttz", "abs"]);
                self.call(&ty, name, &[&x, &"i1 false"])
            }
            4 => {
                let (y, count, name) =
                    (self.value(&ty), self.value(&ty), self.pick(&["fshl", "fshr"]));
                self.call(&ty, name, &[&x, &y, &count])
            }
            5 if self.rng.bool() => {
                let count = self.shift_count(&ty);
                self.call(&ty, &format!("{sign}shl.sat"), &[&x, &count])
            }
            5 => {
                let (y, order) = (self.value(&ty), ty.with_scalar(Ty::Int(self.pick(&[2, 8, 32]))));
                self.call(&order, &format!("{sign}cmp"), &[&x, &y])
            }
            6 | 7 => {
                let (y, name) = (self.value(&ty), self.pick(&["min", "max", "add.sat", "sub.sat"]));
                self.call(&ty, &format!("{sign}{name}"), &[&x, &y])
            }
            _ => {
                let (y, name) = (self.value(&ty), self.pick(&["add", "sub", "mul"]));
                let pair =
                    Ty::Struct { fields: vec![ty.clone(), ty.with_scalar(I1)], packed: false };
                self.call(&pair, &format!("{sign}{name}.with.overflow"), &[&x, &y])
            }
        };
        if self.percent(10) {
            let holds = emit!(self, I1 => "icmp ult i32 %thread, 8");
            emit!(self, "call void @llvm.assume({holds})");
        }
        self.keep(result);
    }
}
