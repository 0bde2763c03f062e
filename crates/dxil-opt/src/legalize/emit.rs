//! Shorthands for building arithmetic and small pieces of control flow.

use dxil_ir::{BinOp, Builder, CastOp, Flags, FloatPredicate, IntPredicate, Type, Value};

/// A value, or a number that takes the type of the other operand.
pub(super) trait Operand: Copy {
    fn to_value(self, b: &mut Builder<'_>, ty: Type) -> Value;
}

impl Operand for Value {
    fn to_value(self, _: &mut Builder<'_>, _: Type) -> Value {
        self
    }
}

macro_rules! integer_operands {
    ($($int:ty),*) => {$(
        impl Operand for $int {
            fn to_value(self, b: &mut Builder<'_>, ty: Type) -> Value {
                b.int(ty, self as i128)
            }
        }
    )*};
}
integer_operands!(i32, u32, i64, u64, u128);

impl Operand for f64 {
    fn to_value(self, b: &mut Builder<'_>, ty: Type) -> Value {
        b.float(ty, self)
    }
}

macro_rules! binary_methods {
    ($($name:ident = $op:ident),*) => {$(
        fn $name(&mut self, lhs: Value, rhs: impl Operand) -> Value {
            self.arithmetic(BinOp::$op, lhs, rhs)
        }
    )*};
}

pub(super) trait Emit<'a> {
    fn builder(&mut self) -> &mut Builder<'a>;

    binary_methods!(
        add = Add,
        sub = Sub,
        mul = Mul,
        and = And,
        or = Or,
        xor = Xor,
        shl = Shl,
        lshr = LShr,
        ashr = AShr,
        udiv = UDiv,
        urem = URem,
        sdiv = SDiv,
        fadd = FAdd,
        fsub = FSub,
        fmul = FMul,
        fdiv = FDiv
    );

    /// Builds nothing where `rhs` is the operation's identity.
    fn arithmetic(&mut self, op: BinOp, lhs: Value, rhs: impl Operand) -> Value {
        use BinOp::*;
        let b = self.builder();
        let ty = b.ty(lhs);
        let rhs = rhs.to_value(b, ty);
        match (op, b.body.as_int(lhs), b.body.as_int(rhs)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) => lhs,
            (Mul | UDiv, _, Some(1)) => lhs,
            (Add | Or | Xor, Some(0), _) => rhs,
            (UDiv, _, Some(n)) if n.is_power_of_two() => b.lshr(lhs, n.ilog2()),
            (URem, _, Some(n)) if n.is_power_of_two() => b.and(lhs, n - 1),
            _ => b.binary(op, lhs, rhs),
        }
    }

    fn not(&mut self, value: Value) -> Value {
        self.xor(value, -1)
    }

    fn neg(&mut self, value: Value) -> Value {
        let b = self.builder();
        let zero = b.zero(b.ty(value));
        b.sub(zero, value)
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let b = self.builder();
        let rhs = rhs.to_value(b, b.ty(lhs));
        b.icmp(predicate, lhs, rhs)
    }

    fn fcompare(&mut self, predicate: FloatPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let b = self.builder();
        let rhs = rhs.to_value(b, b.ty(lhs));
        b.fcmp(predicate, lhs, rhs)
    }

    fn is_negative(&mut self, value: Value) -> Value {
        self.compare(IntPredicate::Slt, value, 0)
    }

    /// `value`, or `other` where `condition` holds.
    fn unless(&mut self, value: Value, condition: Value, other: impl Operand) -> Value {
        let b = self.builder();
        let other = other.to_value(b, b.ty(value));
        b.select(condition, other, value)
    }

    /// Truncates or zero-extends.
    fn fit(&mut self, value: Value, to: Type) -> Value {
        self.builder().resize(value, to, false)
    }

    fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.builder().cast(CastOp::Bitcast, value, to)
    }

    /// A number's bits, as an integer.
    fn bits_of(&mut self, value: Value) -> Value {
        let ty = Type::int(self.width(value));
        self.bitcast(value, ty)
    }

    /// The width of a number.
    fn width(&mut self, value: Value) -> u32 {
        self.builder().ty(value).bits().expect("a number")
    }

    fn byte_gep(&mut self, pointer: Value, bytes: i64) -> Value {
        let b = self.builder();
        if bytes == 0 {
            return pointer;
        }
        let bytes = b.i32(bytes as u32);
        b.gep(Type::I8, pointer, &[bytes])
    }

    /// An instruction like `original`, with other operands.
    fn copy(&mut self, original: Value, ty: Type, args: &[Value]) -> Value {
        let b = self.builder();
        let copy = b.inst(b.body[original].op, ty, args);
        b.body[copy].flags = b.body[original].flags;
        b.body[copy].attachments = b.body[original].attachments.clone();
        copy
    }

    /// Builds float arithmetic that must be done exactly as written.
    fn exactly<T>(&mut self, build: impl FnOnce(&mut Builder<'a>) -> T) -> T {
        let b = self.builder();
        let flags = b.float_flags;
        b.float_flags &= Flags::PRECISE;
        let result = build(b);
        b.float_flags = flags;
        result
    }

    fn if_then(&mut self, condition: Value, build: impl FnOnce(&mut Builder<'a>)) {
        let b = self.builder();
        let (then, after) = (b.body.add_block(), b.body.add_block());
        b.cond_br(condition, then, after);
        b.block = then;
        build(b);
        b.br(after);
        b.block = after;
    }

    /// A loop of `count` trips. `trip` gets the `i32` number of the trip and the state, and yields
    /// the next state.
    fn repeat<const N: usize>(
        &mut self,
        count: Value,
        start: [Value; N],
        trip: impl FnOnce(&mut Builder<'a>, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let b = self.builder();
        let before = b.block;
        let [header, inside, after] = [(); 3].map(|()| b.body.add_block());
        let zero = b.i32(0);
        b.br(header);
        b.block = header;
        let number = b.phi(Type::I32, [(before, zero)]);
        let state = start.map(|value| b.phi(b.ty(value), [(before, value)]));
        let more = b.compare(IntPredicate::Ult, number, count);
        b.cond_br(more, inside, after);
        b.block = inside;
        let next = trip(b, number, state);
        let next_number = b.add(number, 1);
        for (phi, value) in state.into_iter().zip(next).chain([(number, next_number)]) {
            b.body[phi].add_incoming(b.block, value);
        }
        b.br(header);
        b.block = after;
        state
    }
}

impl<'a> Emit<'a> for Builder<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        self
    }
}
