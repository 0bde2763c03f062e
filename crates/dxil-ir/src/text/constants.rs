//! The grammar of constants.

use half::f16;

use super::{
    Result, Symbol,
    lexer::{Kind, Token},
    parser::Parser,
};
use crate::{CastOp, ConstExpr, Constant, Flags, Type, TypeKind, verify};

impl Parser<'_> {
    /// Whether a word after a type starts a value, and so is no attribute.
    pub(super) fn at_constant_word(&self) -> bool {
        let text = self.token.text;
        let is_keyword = matches!(
            text,
            "true"
                | "false"
                | "null"
                | "none"
                | "undef"
                | "poison"
                | "zeroinitializer"
                | "splat"
                | "c"
                | "getelementptr"
        );
        is_keyword
            || matches!(text.as_bytes(), [b'0'..=b'9' | b'-' | b'+', ..] | [_, b'0', b'x', ..])
            || CastOp::from_keyword(text).is_some()
    }

    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token;
        let constant = match start.kind {
            Kind::Word => self.word_constant(ty)?,
            Kind::Global => self.symbol().map(|symbol| symbol.address())?,
            Kind::Punct(b'<' | b'[' | b'{') => self.nested(|parser| parser.aggregate(ty))?,
            _ => return Err(self.expected("a value")),
        };
        if constant.ty != ty {
            let message = format!("`{}` has type `{}`, not `{ty}`", start.text, constant.ty);
            return Err(self.error(start, message));
        }
        Ok(constant)
    }

    /// Resolves the `@name` at the cursor.
    pub(super) fn symbol(&mut self) -> Result<Symbol> {
        let token = self.bump();
        self.resolve_symbol(token)
    }

    pub(super) fn resolve_symbol(&self, token: Token<'_>) -> Result<Symbol> {
        let undefined = || self.error(token, format!("use of undefined value `{}`", token.text));
        self.scope.symbol(&token.name()).ok_or_else(undefined)?
    }

    pub(super) fn gep_flags(&mut self) -> Flags {
        let flag = |word: &str| match word {
            "inbounds" => Some(Flags::INBOUNDS),
            "nusw" => Some(Flags::ASSUMED),
            "nuw" => Some(Flags::NUW),
            _ => None,
        };
        std::iter::from_fn(|| self.eat_keyword(flag)).collect()
    }

    fn word_constant(&mut self, ty: Type) -> Result<Constant> {
        let token = self.bump();
        let constant = match token.text {
            "undef" => ty.is_sized().then(|| Constant::undef(ty)),
            "poison" => (ty.is_sized() || ty == Type::TOKEN).then(|| Constant::poison(ty)),
            "zeroinitializer" => ty.is_sized().then(|| Constant::zero(ty)),
            "null" => ty.is_ptr().then(|| Constant::zero(ty)),
            "none" => Some(Constant::zero(Type::TOKEN)),
            "true" | "false" => Some(Constant::bool(token.text == "true")),
            "c" => Some(Constant::bytes(&self.expect_kind(Kind::String, "a string")?.bytes())),
            "splat" if ty.is_vector() => {
                self.expect(b'(')?;
                let lane = self.nested(|parser| parser.constant_of_type(ty.scalar()))?;
                self.expect(b')')?;
                Some(Constant::splat(ty, lane))
            }
            "getelementptr" => Some(self.nested(|parser| parser.constant_gep(token))?),
            text if ty.is_int()
                && let Some(value) = integer(text) =>
            {
                Some(Constant::int(ty, value))
            }
            text if ty.is_float()
                && let Some(bits) = self.float(text, ty)? =>
            {
                Some(Constant::from_bits(ty, bits.into()))
            }
            text if let Some(op) = CastOp::from_keyword(text) => {
                Some(self.nested(|parser| parser.constant_cast(token, op))?)
            }
            _ => None,
        };
        constant.ok_or_else(|| {
            self.error(token, format!("`{}` is not a constant of type `{ty}`", token.text))
        })
    }

    /// A type, which must be `ty`, and a constant.
    fn constant_of_type(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token;
        let written = self.ty()?;
        if written != ty {
            return Err(self.error(start, format!("expected `{ty}`, found `{written}`")));
        }
        self.constant(ty)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token;
        let brackets: &[(u8, u8)] = match ty.kind() {
            TypeKind::Vector(..) => &[(b'<', b'>')],
            TypeKind::Array(..) => &[(b'[', b']')],
            TypeKind::Struct(it) if it.packed => &[(b'<', b'>'), (b'{', b'}')],
            TypeKind::Struct(_) => &[(b'{', b'}')],
            _ => return Err(self.expected(&format!("a value of type `{ty}`"))),
        };
        brackets.iter().try_for_each(|&(open, _)| self.expect(open))?;
        let count = ty.member_count().unwrap_or_default();
        let miscounted = |parser: &Self| parser.error(start, format!("`{ty}` has {count} members"));
        let mut members = Vec::new();
        self.list(brackets[brackets.len() - 1].1, |parser| {
            let member = ty.member(members.len() as u64).ok_or_else(|| miscounted(parser))?;
            parser.constant_of_type(member).map(|member| members.push(member))
        })?;
        brackets[..brackets.len() - 1].iter().try_for_each(|&(_, close)| self.expect(close))?;
        if members.len() as u64 != count {
            return Err(miscounted(self));
        }
        Ok(Constant::aggregate(ty, members))
    }

    fn constant_gep(&mut self, start: Token<'_>) -> Result<Constant> {
        let flags = self.gep_flags();
        if self.eat_word("inrange") {
            self.skip_brackets()?;
        }
        self.expect(b'(')?;
        let source = self.sized_type()?;
        self.expect(b',')?;
        let base = self.typed_constant()?;
        let mut indices = Vec::new();
        while self.eat(b',') {
            indices.push(self.typed_constant()?);
        }
        self.expect(b')')?;
        verify::gep(source, base.ty, indices.iter().map(|index| (index.ty, index.as_int())))
            .map_err(|message| self.error(start, message))?;
        Ok(Constant::expr(base.ty, ConstExpr::Gep { source, flags, base, indices: indices.into() }))
    }

    fn constant_cast(&mut self, start: Token<'_>, op: CastOp) -> Result<Constant> {
        self.expect(b'(')?;
        let operand = self.typed_constant()?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        self.expect(b')')?;
        verify::cast(op, operand.ty, ty).map_err(|message| self.error(start, message))?;
        Ok(if operand.ty == ty {
            operand
        } else {
            Constant::expr(ty, ConstExpr::Cast(op, operand))
        })
    }

    /// The bits of a float literal that starts with the word `text`.
    fn float(&mut self, text: &str, ty: Type) -> Result<Option<u64>> {
        let format = FloatFormat::of(ty);
        let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
        if let Some(digits) = text.strip_prefix("f0x") {
            return Ok(hex(digits).filter(|_| digits.len() as u32 * 4 == format.bits));
        } else if let Some(digits) = text.strip_prefix("0xH") {
            return Ok(hex(digits).filter(|&bits| ty == Type::F16 && bits <= 0xFFFF));
        } else if let Some(bits) = text.strip_prefix("0x").and_then(hex) {
            return Ok(format.exactly(f64::from_bits(bits)));
        }
        let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
        let sign = u64::from(text.starts_with('-')) << (format.bits - 1);
        let quiet = 1 << (format.mantissa - 1);
        let bits = match magnitude {
            "inf" => Some(format.infinity()),
            "qnan" => Some(format.infinity() | quiet),
            "nan" | "snan" => {
                self.expect(b'(')?;
                let payload = self.bump().text.strip_prefix("0x").and_then(hex);
                self.expect(b')')?;
                let payload = payload.filter(|&payload| payload < quiet);
                payload
                    .map(|it| format.infinity() | it | if magnitude == "nan" { quiet } else { 0 })
            }
            _ if let Some(digits) = magnitude.strip_prefix("0x") => {
                hex_float(digits).and_then(|value| format.exactly(value))
            }
            _ if !magnitude.starts_with(|first: char| first.is_ascii_digit()) => None,
            _ if ty == Type::F32 => magnitude.parse::<f32>().ok().map(|it| it.to_bits().into()),
            _ => magnitude.parse().ok().map(|value| format.nearest(value)),
        };
        Ok(bits.map(|bits| bits | sign))
    }
}

struct FloatFormat {
    bits: u32,
    mantissa: u32,
}

impl FloatFormat {
    fn of(ty: Type) -> FloatFormat {
        match ty.kind() {
            TypeKind::Half => FloatFormat { bits: 16, mantissa: 10 },
            TypeKind::Float => FloatFormat { bits: 32, mantissa: 23 },
            _ => FloatFormat { bits: 64, mantissa: 52 },
        }
    }

    fn infinity(&self) -> u64 {
        (1 << (self.bits - 1)) - (1 << self.mantissa)
    }

    fn nearest(&self, value: f64) -> u64 {
        match self.bits {
            16 => f16::from_f64(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// `value` in this format, if nothing is lost.
    fn exactly(&self, value: f64) -> Option<u64> {
        if value.is_nan() {
            let payload = (value.to_bits() & ((1 << 52) - 1)) >> (52 - self.mantissa);
            let sign = value.to_bits() >> 63 << (self.bits - 1);
            return (payload != 0).then_some(sign | self.infinity() | payload);
        }
        let bits = self.nearest(value);
        let back = match self.bits {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => value,
        };
        (back == value).then_some(bits)
    }
}

/// C's `1.8p3`, after the `0x`.
fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len().min(16) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn integer(text: &str) -> Option<i128> {
    if let Ok(small) = text.parse::<i64>() {
        return Some(small.into());
    }
    let unsigned = match text.split_at_checked(3) {
        Some(("u0x", digits)) => u128::from_str_radix(digits, 16).ok()?,
        Some(("s0x", digits)) => {
            let value = u128::from_str_radix(digits, 16).ok()?;
            let unused = value.leading_zeros().min(127);
            return Some(((value << unused) as i128) >> unused);
        }
        _ if text.starts_with('-') => return text.parse().ok(),
        _ => text.parse().ok()?,
    };
    Some(unsigned as i128)
}
