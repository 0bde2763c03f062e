//! Random expressions without side effects, whose value no correct compiler can change.
//!
//! Each carries a bound on its size. Signed integers are cut down before they could overflow, and
//! floats before they could be rounded, so neither reassociation nor fusing shows in a result.

use super::program::Generator;
use super::shader::INPUT_WORDS;
use super::types::{FLOAT, INT, Numeric, Scalar, Shape, UINT, pick};

#[derive(Clone)]
pub struct Expr {
    pub text: String,
    pub ty: Numeric,
    /// Each lane's magnitude is at most 2 to this power.
    whole: u32,
    /// The binary digits after the point.
    fraction: u32,
}

impl Expr {
    /// A value that is read from a variable, which holds only what [`Expr::storable`] gives.
    pub fn stored(text: String, ty: Numeric) -> Expr {
        match ty.scalar {
            Scalar::Bool => Expr { text, ty, whole: 0, fraction: 0 },
            scalar if scalar.is_float() => Expr { text, ty, whole: 3, fraction: 1 },
            scalar => Expr { text, ty, whole: scalar.width(), fraction: 0 },
        }
    }

    fn digits(&self) -> u32 {
        self.whole + self.fraction
    }

    fn wrapped(self, wrap: impl FnOnce(&str) -> String) -> Expr {
        Expr { text: wrap(&self.text), ..self }
    }

    /// Something of the same type with at most `digits` digits, which is at least 4.
    fn within(self, digits: u32) -> Expr {
        let Expr { text, ty, .. } = &self;
        match ty.scalar {
            _ if self.digits() <= digits => self,
            scalar if scalar.is_float() => {
                let ints = INT.of(ty.shape);
                Expr::stored(format!("(({ty})(({ints})({text} * 2) % 16) / 2)"), *ty)
            }
            _ => {
                let whole = digits.min(14);
                Expr { text: format!("({text} % {})", (1 << whole) - 3), whole, ..self }
            }
        }
    }

    /// Something that converts to `scalar` in a defined way, and then has at most `digits` digits.
    fn ready_for(self, scalar: Scalar, digits: u32) -> Expr {
        match (self.ty.scalar, scalar) {
            (from, Scalar::Unsigned(_)) if from.is_float() => {
                self.within(14).wrapped(|it| format!("abs({it})"))
            }
            (from, Scalar::Signed(_)) if from.is_float() => self.within(digits.min(14)),
            (_, Scalar::Bool | Scalar::Unsigned(_)) => self,
            _ => self.within(digits),
        }
    }

    /// Something that can be assigned to a variable of `scalar`.
    pub fn storable(self, scalar: Scalar) -> Expr {
        match self.ty.scalar.is_float() {
            true if scalar.is_float() && (self.whole > 3 || self.fraction > 1) => {
                Expr { whole: u32::MAX / 2, ..self }.within(4)
            }
            false if scalar.is_float() && self.whole > 3 => {
                Expr { whole: 3, ..self.wrapped(|it| format!("({it} % 8)")) }
            }
            _ => self.ready_for(scalar, 64),
        }
    }

    fn cast(self, ty: Numeric) -> Expr {
        let digits = if ty.scalar.is_float() { room(ty.scalar) } else { 64 };
        let it = self.ready_for(ty.scalar, digits).wrapped(|it| format!("(({ty}){it})"));
        match ty.scalar {
            scalar if scalar.is_float() => Expr { ty, ..it },
            Scalar::Signed(width) => Expr { ty, whole: it.whole.min(width), fraction: 0, ..it },
            _ => Expr::stored(it.text, ty),
        }
    }

    /// The word that stands for a scalar in the output.
    pub fn as_word(&self) -> String {
        let text = &self.text;
        match self.ty.scalar {
            scalar if scalar.is_float() => format!("(int)({text} * {})", 1 << self.fraction),
            scalar if scalar.width() == 64 => format!("(uint)({text} ^ {text} >> 32)"),
            _ => text.clone(),
        }
    }
}

/// The digits that a result of this type can have and still be exact.
fn room(scalar: Scalar) -> u32 {
    match scalar.is_float() {
        true if scalar.width() == 16 => 10,
        true => 20,
        false => scalar.width() - 2,
    }
}

/// The result of an operation that `whole` and `fraction` describe unless it wraps.
fn result(text: String, ty: Numeric, whole: u32, fraction: u32) -> Expr {
    match ty.scalar {
        Scalar::Unsigned(_) | Scalar::Bool => Expr::stored(text, ty),
        _ => Expr { text, ty, whole, fraction },
    }
}

/// DXC forgets to mask the count when it shifts a matrix, and so gives undefined values.
pub fn right_operand(op: &str, shape: Shape, operand: Expr) -> String {
    match shape {
        Shape::Matrix(..) if op.starts_with(['<', '>']) => format!("({} & 15)", operand.text),
        _ => operand.text,
    }
}

impl Generator {
    /// An expression of any scalar type.
    pub fn expr(&mut self, shape: Shape, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        match self.rng.u8(..24) {
            0..6 => self.arithmetic(shape, depth),
            6..9 => self.bitwise(shape, depth),
            9 => self.comparison(shape, depth),
            10 => self.unary(shape, depth),
            11 => self.choice(shape, depth),
            12 => self.with_literal(shape, depth),
            13 | 14 => {
                let ty = self.dialect.scalar(&mut self.rng).of(shape);
                self.convertible(shape, depth).cast(ty)
            }
            15 | 16 => self.reshaped(shape, depth),
            17..20 => self.lanewise_intrinsic(shape, depth),
            20 => self.product(shape, depth),
            21 => self.call(shape, depth).unwrap_or_else(|| self.leaf(shape)),
            _ => self.leaf(shape),
        }
    }

    pub fn int(&mut self, shape: Shape, depth: u32) -> Expr {
        let it = self.expr(shape, depth);
        if it.ty.scalar.is_int() {
            it
        } else {
            it.cast(pick(&mut self.rng, &[INT, UINT]).of(shape))
        }
    }

    /// An expression that is no `bool`.
    fn number(&mut self, shape: Shape, depth: u32) -> Expr {
        let it = self.expr(shape, depth);
        if it.ty.scalar == Scalar::Bool { it.cast(INT.of(shape)) } else { it }
    }

    /// An expression that has the shape, or is splatted or cut to it.
    pub fn convertible(&mut self, shape: Shape, depth: u32) -> Expr {
        let shape = match (self.rng.u8(..8), shape) {
            (0, _) => Shape::Scalar,
            (1, Shape::Vector(_)) => Shape::Vector(4),
            (1, Shape::Matrix(..)) => Shape::Matrix(3, 3),
            _ => shape,
        };
        self.expr(shape, depth)
    }

    pub fn leaf(&mut self, shape: Shape) -> Expr {
        if self.rng.u8(..8) > 0
            && let Some(place) = self.place(Some(shape), false)
        {
            return place;
        }
        let ty = self.dialect.scalar(&mut self.rng).of(shape);
        self.fresh(ty)
    }

    /// A storable value out of the input buffer, or a constant.
    pub fn fresh(&mut self, ty: Numeric) -> Expr {
        let is_constant = self.rng.u8(..4) == 0;
        let lane = |_| {
            let (index, number) = (self.rng.usize(..INPUT_WORDS), self.rng.i32(-16..16));
            match ty.scalar {
                Scalar::Bool if is_constant => (number > 0).to_string(),
                scalar if scalar.is_float() && is_constant => {
                    format!("{:?}", f64::from(number) / 2.0)
                }
                _ if is_constant => number.to_string(),
                Scalar::Bool => format!("get({index}) & 2"),
                scalar if scalar.is_float() => format!("(int)get({index}) % 16 * 0.5"),
                scalar if scalar.width() == 64 => {
                    format!("(uint64_t)get({index}) * 0x100000001b3ull")
                }
                _ => format!("get({index})"),
            }
        };
        let lanes: Vec<_> = (0..ty.shape.lanes()).map(lane).collect();
        Expr::stored(format!("{ty}({})", lanes.join(", ")), ty)
    }

    /// Two operands, and the type in which they meet with at most `digits(type)` digits each.
    fn operands(
        &mut self,
        shape: Shape,
        depth: u32,
        digits: fn(Scalar) -> u32,
    ) -> (Expr, Expr, Numeric) {
        let (mut a, mut b) = (self.expr(shape, depth), self.convertible(shape, depth));
        if self.rng.bool() {
            (a, b) = (b, a);
        }
        let ty = a.ty.scalar.combine(b.ty.scalar).of(shape);
        let [a, b] = [a, b].map(|it| it.ready_for(ty.scalar, digits(ty.scalar)));
        (a, b, ty)
    }

    fn arithmetic(&mut self, shape: Shape, depth: u32) -> Expr {
        // Half the room leaves enough for a product, or for a sum of a large and a fine number.
        let (a, b, ty) = self.operands(shape, depth, |scalar| room(scalar) / 2 - 1);
        let (x, y) = (&a.text, &b.text);
        match pick(&mut self.rng, &["+", "-", "*", "*", "/", "%"]) {
            "*" => result(format!("({x} * {y})"), ty, a.whole + b.whole, a.fraction + b.fraction),
            op @ ("/" | "%") if ty.scalar.is_int() && b.ty.scalar.is_int() => {
                result(format!("({x} {op} ({y} | 1))"), ty, a.whole, 0)
            }
            op => {
                let op = if op == "+" { '+' } else { '-' };
                result(
                    format!("({x} {op} {y})"),
                    ty,
                    a.whole.max(b.whole) + 1,
                    a.fraction.max(b.fraction),
                )
            }
        }
    }

    fn with_literal(&mut self, shape: Shape, depth: u32) -> Expr {
        let a = self.number(shape, depth);
        let (literal, scalar, fraction) = match self.rng.u8(..5) {
            0 => ("1.5f", a.ty.scalar.combine(FLOAT), 1),
            1 if a.ty.scalar.is_float() => ("2.5", a.ty.scalar, 1),
            1 => ("2.5", FLOAT, 1),
            2 => ("3u", a.ty.scalar.combine(UINT), 0),
            3 => ("(7 / 2)", a.ty.scalar, 0),
            _ => ("-3", a.ty.scalar, 0),
        };
        let (a, op) =
            (a.ready_for(scalar, room(scalar) - 4), pick(&mut self.rng, &["+", "-", "*"]));
        let text = if self.rng.bool() {
            format!("({} {op} {literal})", a.text)
        } else {
            format!("({literal} {op} {})", a.text)
        };
        result(text, scalar.of(shape), a.whole + 3, a.fraction + fraction)
    }

    fn bitwise(&mut self, shape: Shape, depth: u32) -> Expr {
        let other = if self.rng.bool() { shape } else { Shape::Scalar };
        let (a, b) = (self.int(shape, depth), self.int(other, depth));
        let op = pick(&mut self.rng, &["&", "|", "^", "<<", ">>"]);
        let scalar = if op.len() == 2 { a.ty.scalar } else { a.ty.scalar.combine(b.ty.scalar) };
        Expr::stored(format!("({} {op} {})", a.text, right_operand(op, shape, b)), scalar.of(shape))
    }

    pub fn comparison(&mut self, shape: Shape, depth: u32) -> Expr {
        let (a, b, _) =
            self.operands(
                shape,
                depth,
                |scalar| if scalar.is_float() { room(scalar) / 2 - 1 } else { 64 },
            );
        let text = match pick(&mut self.rng, &["<", "<=", ">", ">=", "==", "!=", "&&", "||"]) {
            op @ ("&&" | "||") if self.dialect.is_2021 && shape != Shape::Scalar => {
                let bools = Scalar::Bool.of(shape);
                format!(
                    "{}(({bools}){}, ({bools}){})",
                    if op == "&&" { "and" } else { "or" },
                    a.text,
                    b.text
                )
            }
            op => format!("({} {op} {})", a.text, b.text),
        };
        Expr::stored(text, Scalar::Bool.of(shape))
    }

    fn unary(&mut self, shape: Shape, depth: u32) -> Expr {
        let a = self.number(shape, depth);
        match self.rng.u8(..3) {
            0 => Expr::stored(format!("(!{})", a.text), Scalar::Bool.of(shape)),
            1 if a.ty.scalar.is_int() => Expr::stored(format!("(~{})", a.text), a.ty),
            _ => {
                let (scalar, ty) = (a.ty.scalar, a.ty);
                let a = a.ready_for(scalar, room(scalar));
                result(format!("(-{})", a.text), ty, a.whole, a.fraction)
            }
        }
    }

    fn choice(&mut self, shape: Shape, depth: u32) -> Expr {
        let test_shape = if self.rng.bool() { shape } else { Shape::Scalar };
        let (test, a, b) = (
            self.comparison(test_shape, depth).text,
            self.number(shape, depth),
            self.number(shape, depth),
        );
        let scalar = a.ty.scalar.combine(b.ty.scalar);
        let [a, b] = [a, b].map(|it| it.ready_for(scalar, room(scalar) / 2));
        let text = match self.dialect.is_2021 && test_shape != Shape::Scalar {
            true => format!("select({test}, {}, {})", a.text, b.text),
            false => format!("({test} ? {} : {})", a.text, b.text),
        };
        result(text, scalar.of(shape), a.whole.max(b.whole), a.fraction.max(b.fraction))
    }

    /// A swizzle, a transposition or a constructor.
    fn reshaped(&mut self, shape: Shape, depth: u32) -> Expr {
        let (source, text): (_, fn(&str, &str) -> String) = match (self.rng.bool(), shape) {
            (true, Shape::Matrix(rows, columns)) => {
                (Shape::Matrix(columns, rows), |it, _| format!("transpose({it})"))
            }
            (true, _) => {
                (self.dialect.numeric(&mut self.rng).shape, |it, lanes| format!("{it}.{lanes}"))
            }
            (false, _) => return self.constructed(shape, depth),
        };
        if source == Shape::Scalar && self.in_template {
            return self.constructed(shape, depth);
        }
        let (lanes, it) = (self.swizzle(source, shape.lanes(), true), self.expr(source, depth));
        Expr { text: text(&it.text, &lanes), ty: it.ty.scalar.of(shape), ..it }
    }

    pub fn swizzle(&mut self, source: Shape, len: usize, may_repeat: bool) -> String {
        let mut names: Vec<_> =
            source.suffixes().iter().map(|it| it.get(1..).unwrap_or("x").to_owned()).collect();
        self.rng.shuffle(&mut names);
        let name = |lane: usize| {
            names[if may_repeat { self.rng.usize(..names.len()) } else { lane }].clone()
        };
        (0..len).map(name).collect()
    }

    fn constructed(&mut self, shape: Shape, depth: u32) -> Expr {
        let ty = self.dialect.scalar(&mut self.rng).of(shape);
        let (mut args, mut missing) = (Vec::new(), shape.lanes());
        while missing > 0 {
            let part = match self.rng.usize(1..=missing.min(4)) {
                1 => Shape::Scalar,
                4 if self.rng.bool() => Shape::Matrix(2, 2),
                len => Shape::Vector(len),
            };
            args.push(self.expr(part, depth / 2).storable(ty.scalar).text);
            missing -= part.lanes();
        }
        Expr::stored(format!("{ty}({})", args.join(", ")), ty)
    }

    fn lanewise_intrinsic(&mut self, shape: Shape, depth: u32) -> Expr {
        let (a, b) = (self.number(shape, depth), self.number(shape, depth / 2));
        let (own, both) = (a.ty, a.ty.scalar.combine(b.ty.scalar).of(shape));
        let is_matrix = matches!(shape, Shape::Matrix(..));
        let tied = |digits| [a.clone(), b.clone()].map(|it| it.ready_for(both.scalar, digits));
        match self.rng.u8(..8) {
            0 | 1 => {
                let [a, b] = tied(if both.scalar.is_float() { room(both.scalar) / 2 } else { 64 });
                let name = pick(&mut self.rng, &["min(", "max(", "clamp(2, "]);
                result(
                    format!("{name}{}, {})", a.text, b.text),
                    both,
                    a.whole.max(b.whole).max(1),
                    a.fraction.max(b.fraction),
                )
            }
            2 => {
                let [a, b] = tied(4);
                let is_real = both.scalar.is_float() && both.scalar.width() < 64;
                let text = match self.rng.u8(..3) {
                    0 if is_real => format!("lerp({}, {}, 0.5)", a.text, b.text),
                    1 if is_real => format!("step({}, {})", a.text, b.text),
                    _ => format!("mad({}, {}, 1)", a.text, b.text),
                };
                result(
                    text,
                    both,
                    a.whole + b.whole + 1,
                    a.fraction + b.fraction + u32::from(is_real),
                )
            }
            3 => {
                Expr { text: format!("sign({})", a.text), ty: INT.of(shape), whole: 0, fraction: 0 }
            }
            4 | 5 if own.scalar.is_int() && own.scalar.width() == 32 && !is_matrix => {
                let name = pick(
                    &mut self.rng,
                    &["countbits", "firstbithigh", "firstbitlow", "reversebits", "asuint"],
                );
                Expr::stored(
                    format!("{name}({})", a.text),
                    if name == "reversebits" { own } else { UINT.of(shape) },
                )
            }
            4..7 if own.scalar.is_float() && own.scalar.width() < 64 => {
                let name =
                    pick(&mut self.rng, &["floor", "ceil", "trunc", "round", "frac", "saturate"]);
                a.wrapped(|it| format!("{name}({it})"))
            }
            _ => a.ready_for(own.scalar, room(own.scalar)).wrapped(|it| format!("abs({it})")),
        }
    }

    /// `mul`, `dot`, `any` or `all`.
    fn product(&mut self, shape: Shape, depth: u32) -> Expr {
        let inner = self.rng.usize(2..=3);
        let (name, left, right) = match shape {
            Shape::Scalar if self.rng.bool() => {
                let (name, it) =
                    (pick(&mut self.rng, &["any", "all"]), self.expr(Shape::Vector(inner), depth));
                return Expr::stored(format!("{name}({})", it.text), Scalar::Bool.of(shape));
            }
            Shape::Scalar => ("dot", Shape::Vector(inner), Shape::Vector(inner)),
            Shape::Vector(len) if self.rng.bool() => {
                ("mul", Shape::Vector(inner), Shape::Matrix(inner, len))
            }
            Shape::Vector(len) => ("mul", Shape::Matrix(len, inner), Shape::Vector(inner)),
            Shape::Matrix(rows, columns) => {
                ("mul", Shape::Matrix(rows, inner), Shape::Matrix(inner, columns))
            }
        };
        let (a, b) = (self.number(left, depth / 2), self.number(right, depth / 2));
        let scalar = a.ty.scalar.combine(b.ty.scalar);
        // DXC writes an op that doesn't exist for a dot product of doubles.
        if name == "dot" && scalar == Scalar::Float(64) {
            return self.leaf(shape);
        }
        let [a, b] = [a, b].map(|it| it.ready_for(scalar, room(scalar) / 2 - 1));
        result(
            format!("{name}({}, {})", a.text, b.text),
            scalar.of(shape),
            a.whole + b.whole + 2,
            a.fraction + b.fraction,
        )
    }
}
