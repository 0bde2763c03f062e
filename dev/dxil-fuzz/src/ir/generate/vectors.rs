//! Statements that move values between the lanes of vectors and the members of aggregates.

use super::{
    Writer, commas, emit,
    types::{I1, I32, Ty},
};

impl Writer {
    pub(super) fn vector_statement(&mut self) {
        self.one_of(&[
            (3, Writer::dynamic_lane),
            (2, Writer::shuffle),
            (4, Writer::bit_cast),
            (2, Writer::reduction),
            (1, Writer::matrix),
        ]);
    }

    fn dynamic_lane(&mut self) {
        let (lane, lanes) = (self.scalar_type(), self.rng.usize(2..=4));
        let (vector, index) = (self.value(&lane.clone().vector(lanes)), self.below(lanes));
        let index_type = Ty::Int(self.pick(&[32, 64, 8]));
        let index = self.resize(&index, &index_type, false);
        let result = match self.rng.bool() {
            true => emit!(self, lane => "extractelement {vector}, {index}"),
            false => {
                emit!(self, vector.ty => "insertelement {vector}, {}, {index}", self.value(&lane))
            }
        };
        self.keep(result);
    }

    fn shuffle(&mut self) {
        let (lane, lanes, picked) =
            (self.scalar_type(), self.rng.usize(1..=3), self.rng.usize(1..=4));
        let ty = lane.clone().vector(lanes);
        let (x, y) = (self.value(&ty), self.value(&ty));
        let mask: Vec<_> =
            (0..picked).map(|_| format!("i32 {}", self.rng.usize(..2 * lanes))).collect();
        let mask = format!("<{picked} x i32> <{}>", commas(&mask));
        let result = emit!(self, lane.vector(picked) => "shufflevector {x}, {y}, {mask}");
        self.keep(result);
    }

    fn bit_cast(&mut self) {
        let bits = self.pick(&[2, 3, 4, 6, 16, 32, 32, 48, 64, 64, 96, 128]);
        let (from, to) = (self.type_of_width(bits), self.type_of_width(bits));
        let value = self.value(&from);
        let result = emit!(self, to => "bitcast {value} to {to}");
        if matches!(to.scalar(), Ty::Float(_)) { self.absorb(&result) } else { self.keep(result) }
    }

    /// A scalar or vector of `bits` bits.
    pub(super) fn type_of_width(&mut self, bits: u32) -> Ty {
        let lanes: Vec<u32> = (1..=6).filter(|&lanes| bits.is_multiple_of(lanes)).collect();
        let lanes = self.pick(&lanes);
        let lane = match bits / lanes {
            width @ (32 | 64) if self.percent(40) => Ty::Float(width),
            width => Ty::Int(width),
        };
        if lanes == 1 && self.percent(85) { lane } else { lane.vector(lanes as usize) }
    }

    fn reduction(&mut self) {
        let lane = if self.percent(20) { I1 } else { self.scalar_type() };
        let ty = lane.clone().vector(self.rng.usize(1..=4));
        let vector = self.value(&ty);
        if let Ty::Float(_) = lane {
            let (start, name) =
                (self.value(&lane), self.pick(&["fmin", "fmax", "fminimum", "fadd"]));
            let args: &[&dyn std::fmt::Display] = &[&start, &vector];
            let args = &args[usize::from(name != "fadd")..];
            let result = self.call(&lane, &format!("vector.reduce.{name}"), args);
            return self.absorb_number(&result);
        }
        let name = self.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
        let result = self.call(&lane, &format!("vector.reduce.{name}"), &[&vector]);
        self.keep(result);
    }

    fn matrix(&mut self) {
        let [rows, inner, columns] = [3, 2, 2].map(|most| self.rng.usize(1..=most));
        let [r, i, c] = [rows, inner, columns].map(|size| format!("i32 {size}"));
        let x = self.value(&I32.vector(rows * inner));
        let result = if self.rng.bool() {
            self.call(&x.ty, "matrix.transpose", &[&x, &r, &i])
        } else {
            let y = self.value(&I32.vector(inner * columns));
            self.call(&I32.vector(rows * columns), "matrix.multiply", &[&x, &y, &r, &i, &c])
        };
        self.keep(result);
    }

    pub(super) fn aggregate_statement(&mut self) {
        let (first, second) = (self.scalar_type(), self.int_type());
        let fields = vec![self.maybe_vector(first), second.clone().array(2)];
        let ty = Ty::Struct { fields, packed: false };
        let (whole, member, index) = (self.value(&ty), self.value(&second), self.rng.u32(..2));
        let changed = emit!(self, ty => "insertvalue {whole}, {member}, 1, {index}");
        let (condition, other) = (self.value(&I1), self.constant(&ty));
        let result = emit!(self, ty => "select {condition}, {changed}, {other}");
        self.keep(result);
    }
}
