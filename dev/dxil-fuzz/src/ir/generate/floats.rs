//! Statements on floats. Operands are small multiples of 1/4, so every result is exact.

use super::{
    Value, Writer, emit,
    types::{I1, I32, Ty, splat},
};

/// A number that every float type holds exactly.
pub fn literal(ty: &Ty, number: f64) -> String {
    match ty {
        Ty::Vector(lane, _) => format!("splat ({lane} {})", literal(lane, number)),
        _ => format!("0x{:016X}", number.to_bits()),
    }
}

impl Writer {
    pub(super) fn float_statement(&mut self) {
        self.one_of(&[
            (3, Writer::float_arithmetic),
            (4, Writer::float_intrinsic),
            (2, Writer::float_comparison),
            (3, Writer::float_conversion),
            (1, Writer::float_class),
        ]);
    }

    fn floats(&mut self) -> (Ty, Value, Value) {
        let scalar = self.float_type();
        let ty = self.maybe_vector(scalar);
        (ty.clone(), self.value(&ty), self.value(&ty))
    }

    /// Direct3D does not promise the sign of a computed zero, so both count the same.
    pub(super) fn absorb_number(&mut self, value: &Value) {
        let scaled = emit!(self, value.ty => "fmul {value}, {}", literal(&value.ty, 16.0));
        let ints = value.ty.with_scalar(I32);
        let whole = emit!(self, ints => "fptosi {scaled} to {ints}");
        self.absorb(&whole);
    }

    fn float_arithmetic(&mut self) {
        let ((ty, x, y), op) = (self.floats(), self.pick(&["fadd", "fsub", "fmul"]));
        let flags = self.pick(&["", "precise ", "precise ", "reassoc nnan ninf nsz arcp afn "]);
        let x = if self.percent(30) { emit!(self, ty => "fneg {x}") } else { x };
        let result = match self.rng.u32(..8) {
            0 => {
                emit!(self, ty => "fdiv {flags}{x}, {}", literal(&ty, self.pick(&[1.0, -2.0, 4.0])))
            }
            1 => {
                emit!(self, ty => "{op} {flags}{x}, {}", literal(&ty, self.pick(&[0.0, 1.0, -1.0])))
            }
            _ => emit!(self, ty => "{op} {flags}{x}, {}", y.name),
        };
        self.absorb_number(&result);
    }

    fn float_intrinsic(&mut self) {
        let (ty, x, y) = self.floats();
        let result = match self.rng.u32(..8) {
            0..4 => {
                let names = ["fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint"];
                let name = self.pick(&names);
                self.call(&ty, name, &[&x])
            }
            4 | 5 => {
                let name = self.pick(&["minnum", "maxnum", "minimum", "maximum", "copysign"]);
                let offset = emit!(self, ty => "fadd {y}, {}", literal(&ty, 0.125));
                self.call(&ty, name, &[&x, &offset])
            }
            6 => {
                let name = self.pick(&["fmuladd", "fma"]);
                self.call(&ty, name, &[&x, &y, &x])
            }
            _ => {
                let ints = ty.with_scalar(I32);
                let exponent = self.value(&ints);
                let exponent = emit!(self, ints => "srem {exponent}, {}", splat(&ints, 3).name);
                self.call(&ty, "ldexp", &[&x, &exponent])
            }
        };
        self.absorb_number(&result);
    }

    /// `value`, or in some threads an infinity, a NaN or a number beyond many integer types.
    fn sometimes_extreme(&mut self, value: &Value) -> Value {
        let large =
            if value.ty.scalar().bits() == 16 { 32768.0 } else { 2f64.powi(self.rng.i32(7..128)) };
        let extreme = self.pick(&[f64::INFINITY, f64::NEG_INFINITY, f64::NAN, large, -large]);
        let (ty, condition) = (&value.ty, self.condition());
        emit!(self, ty => "select {condition}, {ty} {}, {value}", literal(ty, extreme))
    }

    fn float_comparison(&mut self) {
        let (ty, x, y) = self.floats();
        let relation = self.pick(&["eq", "ne", "gt", "ge", "lt", "le"]);
        let predicate = format!("{}{relation}", self.pick(&['o', 'u']));
        let predicate = self.pick(&[&predicate, &predicate, &predicate, "ord", "uno"]);
        let extreme = self.sometimes_extreme(&x);
        let holds = emit!(self, ty.with_scalar(I1) => "fcmp {predicate} {extreme}, {}", y.name);
        let chosen = emit!(self, ty => "select {holds}, {x}, {y}");
        self.keep(holds);
        self.keep(chosen);
    }

    fn float_conversion(&mut self) {
        let ((ty, x, _), sign) = (self.floats(), self.pick(&['s', 'u']));
        let (ints, float) = (ty.with_scalar(self.int_type()), ty.with_scalar(self.float_type()));
        let result = match self.rng.u32(..4) {
            0 if float != ty => {
                let op = if float.bits() > ty.bits() { "fpext" } else { "fptrunc" };
                emit!(self, float => "{op} {x} to {float}")
            }
            0 | 1 => {
                let x = self.sometimes_extreme(&x);
                self.call(&ints, &format!("fpto{sign}i.sat"), &[&x])
            }
            2 if ints.scalar().bits() > 5 => {
                let x = if sign == 'u' { self.call(&ty, "fabs", &[&x]) } else { x };
                emit!(self, ints => "fpto{sign}i {x} to {ints}")
            }
            // Rounding to nearest is exact too, short of overflow.
            _ => {
                let most = if ty.scalar().bits() == 16 { 11 } else { 127 };
                let ints = ty.with_scalar(Ty::Int(ints.scalar().bits().min(most)));
                let number = self.value(&ints);
                let rounded = emit!(self, ty => "{sign}itofp {number} to {ty}");
                return self.absorb(&rounded);
            }
        };
        self.keep(result);
    }

    fn float_class(&mut self) {
        let ((ty, x, _), any) = (self.floats(), self.rng.u32(..0x400));
        let (x, mask) = (self.sometimes_extreme(&x), self.pick(&[0x3, 0x204, 0x1f8, any, any]));
        let result = self.call(&ty.with_scalar(I1), "is.fpclass", &[&x, &format!("i32 {mask}")]);
        self.keep(result);
    }
}
