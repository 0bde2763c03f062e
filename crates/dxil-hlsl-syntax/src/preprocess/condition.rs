//! The arithmetic of `#if`, in 64 bits.

use super::{Origin, Piece, error};
use crate::ast::{BinaryOp, IntSuffix, Literal};
use crate::name::sym;
use crate::{Diagnostic, Name, TokenKind, literal};

const MAX_DEPTH: u32 = 256;

/// The truth of a condition whose macros are expanded.
pub(super) fn evaluate(keyword: Origin, pieces: &[Piece]) -> Result<bool, Diagnostic<Origin>> {
    let mut evaluator = Evaluator { rest: pieces, previous: keyword, depth: 0 };
    let value = evaluator.conditional(true)?;
    match evaluator.rest.first() {
        None => Ok(value.bits != 0),
        Some(extra) => Err(unexpected(*extra)),
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value { bits: truth.into(), is_unsigned: false }
    }
}

type Outcome = Result<Value, Diagnostic<Origin>>;

/// Its methods take `is_live`, which is false in an operand that short-circuiting skips.
struct Evaluator<'a> {
    rest: &'a [Piece],
    previous: Origin,
    depth: u32,
}

impl Evaluator<'_> {
    fn next(&mut self) -> Option<Piece> {
        let piece = *self.rest.split_off_first()?;
        self.previous = piece.origin;
        Some(piece)
    }

    fn eat(&mut self, text: Name) -> bool {
        self.rest.first().is_some_and(|piece| piece.text == text) && self.next().is_some()
    }

    fn expect(&mut self, text: Name) -> Result<(), Diagnostic<Origin>> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.error(format!("expected `{text}` in the condition"))),
        }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic<Origin> {
        error(self.previous, message)
    }

    fn nested(&mut self, read: fn(&mut Self, bool) -> Outcome, is_live: bool) -> Outcome {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("the condition nests over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let value = read(self, is_live);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, is_live: bool) -> Outcome {
        let test = self.binary(0, is_live)?;
        if !self.eat(sym::QUESTION) {
            return Ok(test);
        }
        let then = self.nested(Self::conditional, is_live && test.bits != 0)?;
        self.expect(sym::COLON)?;
        let otherwise = self.nested(Self::conditional, is_live && test.bits == 0)?;
        let bits = if test.bits != 0 { then.bits } else { otherwise.bits };
        Ok(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    fn binary(&mut self, weakest: u8, is_live: bool) -> Outcome {
        let mut left = self.unary(is_live)?;
        while let Some(op) = self.rest.first().and_then(|piece| BinaryOp::spelled(piece.text))
            && op.precedence() >= weakest
        {
            self.next();
            let is_skipped = op == if left.bits == 0 { BinaryOp::And } else { BinaryOp::Or };
            let right = self.binary(op.precedence() + 1, is_live && !is_skipped)?;
            left = match apply(op, left, right) {
                Some(value) => value,
                None if is_live => return Err(self.error("division by zero in the condition")),
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Outcome {
        let piece = self.next().ok_or_else(|| self.error("expected a value in the condition"))?;
        let mut operand = || self.nested(Self::unary, is_live);
        match (piece.kind, piece.text) {
            (_, sym::PLUS) => operand(),
            (_, sym::MINUS) => operand().map(|it| Value { bits: it.bits.wrapping_neg(), ..it }),
            (_, sym::TILDE) => operand().map(|it| Value { bits: !it.bits, ..it }),
            (_, sym::BANG) => operand().map(|it| Value::from(it.bits == 0)),
            (_, sym::L_PAREN) => {
                let value = self.nested(Self::conditional, is_live)?;
                self.expect(sym::R_PAREN).map(|()| value)
            }
            (TokenKind::Word, name) if self.eat(sym::L_PAREN) => {
                Err(error(piece.origin, format!("`{name}` is not a macro with parameters")))
            }
            (TokenKind::Word, name) => Ok(Value::from(name == sym::TRUE)),
            (TokenKind::Number, text) => number(text.as_str()).map_err(|it| self.error(it)),
            (TokenKind::Char, text) => match literal::character(text.as_str()) {
                Ok(bits) => Ok(Value { bits, is_unsigned: false }),
                Err(message) => Err(self.error(message)),
            },
            _ => Err(unexpected(piece)),
        }
    }
}

fn unexpected(piece: Piece) -> Diagnostic<Origin> {
    error(piece.origin, format!("unexpected `{}` in the condition", piece.text))
}

fn number(text: &str) -> Result<Value, String> {
    let Literal::Int { value, suffix, .. } = literal::number(text)? else {
        return Err(format!("the condition can't hold the floating-point number `{text}`"));
    };
    let has_u = matches!(suffix, IntSuffix::U | IntSuffix::Ul | IntSuffix::Ull);
    Ok(Value { bits: value, is_unsigned: has_u || value > i64::MAX as u64 })
}

/// `None` for a division by zero.
fn apply(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let widen = |bits: u64| if is_unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let (a, b) = (widen(left.bits), widen(right.bits));
    let truth = |value: bool| Some(Value::from(value));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::Shl => a << right.bits.min(63),
        BinaryOp::Shr => a >> right.bits.min(63),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::And => return truth(a != 0 && b != 0),
        BinaryOp::Or => return truth(a != 0 || b != 0),
        BinaryOp::Lt => return truth(a < b),
        BinaryOp::Gt => return truth(a > b),
        BinaryOp::Le => return truth(a <= b),
        BinaryOp::Ge => return truth(a >= b),
        BinaryOp::Eq => return truth(a == b),
        BinaryOp::Ne => return truth(a != b),
    };
    Some(Value { bits: result as u64, is_unsigned })
}
