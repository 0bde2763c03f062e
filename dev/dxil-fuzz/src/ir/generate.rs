//! Writes random functions that have no undefined behavior and one exact result.
//!
//! A function takes four words, its thread's number and some words of a buffer. It returns a hash
//! of every value that it computes. The text is built without the compiler's help, so that the two
//! can share no mistake.

mod arithmetic;
mod control;
mod floats;
mod memory;
mod types;
mod vectors;

use std::fmt::{self, Display, Write};

pub use control::LOOP_HINTS;
use fastrand::Rng;
use memory::Variable;
use types::{I1, I32, Ty};

/// The threads that run each function, each on its own inputs.
pub const THREADS: usize = 8;
/// The words of a buffer that each thread of each function may use.
pub const SCRATCH_WORDS: usize = 16;

/// What all functions of one module must agree on.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Vectors are aligned as their elements, unlike on the host.
    pub element_aligned: bool,
    pub native_16_bit: bool,
}

/// The text of a function of `statements` statements, with its globals and callees. With fewer
/// statements, the same seed gives the start of the same function.
pub fn function(name: &str, seed: u64, statements: u32, dialect: Dialect) -> String {
    let mut writer = Writer::new(name, Rng::with_seed(seed), dialect, statements);
    writer.pool.extend(["%a", "%b", "%c", "%d"].map(|name| Value::new(name, I32)));
    while writer.budget > 0 {
        writer.statement();
    }
    writer.finish("i32 %a, i32 %b, i32 %c, i32 %d, i32 %thread, ptr %scratch")
}

/// A value. It displays with its type, as an operand does.
#[derive(Clone, Debug)]
struct Value {
    name: String,
    ty: Ty,
}

impl Value {
    fn new(name: impl Into<String>, ty: Ty) -> Value {
        Value { name: name.into(), ty }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

struct Writer {
    name: String,
    rng: Rng,
    dialect: Dialect,
    /// The statements that are left to write.
    budget: u32,
    /// How many branches, loops and calls the current statement is in.
    depth: u32,
    /// Globals and callees.
    items: String,
    allocas: String,
    code: String,
    names: u32,
    block: String,
    /// Values that dominate the current place. Floats among them are small multiples of 1/4.
    pool: Vec<Value>,
    variables: Vec<Variable>,
    hash: Value,
}

/// Writes an instruction, and yields its result if a type is given.
macro_rules! emit {
    ($writer:expr, $ty:expr => $($format:tt)*) => {{
        let text = format!($($format)*);
        $writer.define($ty.clone(), &text)
    }};
    ($writer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $writer.line(&text)
    }};
}
use emit;

/// A weight, and what to write.
type Choice = (u32, fn(&mut Writer));

impl Writer {
    fn new(name: &str, rng: Rng, dialect: Dialect, budget: u32) -> Writer {
        Writer {
            name: name.into(),
            rng,
            dialect,
            budget,
            depth: 0,
            items: String::new(),
            allocas: String::new(),
            code: String::new(),
            names: 0,
            block: "entry".into(),
            pool: Vec::new(),
            variables: Vec::new(),
            hash: Value::new("1", I32),
        }
    }

    fn finish(self, params: &str) -> String {
        let Writer { items, name, allocas, code, hash, .. } = self;
        let body = format!("entry:\n{allocas}{code}  ret {hash}\n");
        format!("{items}define internal i32 @{name}({params}) {{\n{body}}}\n")
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let kinds: &[Choice] = &[
            (10, Writer::binary),
            (4, Writer::idiom),
            (3, Writer::comparison),
            (3, Writer::cast),
            (9, Writer::integer_intrinsic),
            (8, Writer::float_statement),
            (8, Writer::vector_statement),
            (2, Writer::aggregate_statement),
            (20, Writer::memory_statement),
            (if self.depth < 2 { 12 } else { 0 }, Writer::control_statement),
        ];
        self.one_of(kinds);
    }

    /// Runs one of `choices`, going by their weights.
    fn one_of(&mut self, choices: &[Choice]) {
        let mut roll = self.rng.u32(..choices.iter().map(|it| it.0).sum::<u32>());
        for &(weight, write) in choices {
            match roll.checked_sub(weight) {
                Some(rest) => roll = rest,
                None => return write(self),
            }
        }
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, text: &str) {
        _ = writeln!(self.code, "  {text}");
    }

    fn define(&mut self, ty: Ty, text: &str) -> Value {
        let name = self.fresh("%v");
        self.line(&format!("{name} = {text}"));
        Value { name, ty }
    }

    fn call(&mut self, ty: &Ty, intrinsic: &str, args: &[&dyn Display]) -> Value {
        emit!(self, ty => "call {ty} @llvm.{intrinsic}({})", commas(args))
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Makes a value count towards the result, and offers it to later statements.
    fn keep(&mut self, value: Value) {
        self.absorb(&value);
        self.pool.push(value);
    }

    fn absorb(&mut self, value: &Value) {
        match value.ty {
            Ty::Int(bits) => {
                for shift in (0..bits).step_by(32) {
                    let part = match shift {
                        0 => value.clone(),
                        _ => emit!(self, value.ty => "lshr {value}, {shift}"),
                    };
                    let word = self.resize(&part, &I32, false);
                    let scaled = emit!(self, I32 => "mul {}, 16777619", self.hash);
                    self.hash = emit!(self, I32 => "add {scaled}, {}", word.name);
                }
            }
            Ty::Float(bits) => {
                let bits = emit!(self, Ty::Int(bits) => "bitcast {value} to i{bits}");
                self.absorb(&bits);
            }
            _ => (0..value.ty.members().len()).for_each(|index| {
                let member = self.extract(value, index);
                self.absorb(&member);
            }),
        }
    }

    fn extract(&mut self, whole: &Value, index: usize) -> Value {
        match &whole.ty {
            Ty::Vector(lane, _) => emit!(self, **lane => "extractelement {whole}, i64 {index}"),
            ty => emit!(self, ty.members()[index] => "extractvalue {whole}, {index}"),
        }
    }

    fn resize(&mut self, value: &Value, to: &Ty, signed: bool) -> Value {
        let op = match value.ty.scalar().bits().cmp(&to.scalar().bits()) {
            std::cmp::Ordering::Equal => return value.clone(),
            std::cmp::Ordering::Greater => "trunc",
            std::cmp::Ordering::Less if signed => "sext",
            std::cmp::Ordering::Less => "zext",
        };
        emit!(self, to => "{op} {value} to {to}")
    }

    /// Some value of `ty`.
    fn value(&mut self, ty: &Ty) -> Value {
        let known: Vec<Value> = self.pool.iter().filter(|it| it.ty == *ty).cloned().collect();
        if self.percent(15) {
            return self.constant(ty);
        } else if !known.is_empty() && (*ty == I32 || self.percent(70)) {
            return self.pick(&known);
        }
        let value = match *ty {
            Ty::Int(1) => self.condition(),
            Ty::Int(_) => self.integer(ty),
            Ty::Float(_) => {
                let (word, quarter) = (self.value(&I32), floats::literal(ty, 0.25));
                let small = emit!(self, I32 => "srem {word}, 41");
                let whole = emit!(self, ty => "sitofp {small} to {ty}");
                emit!(self, ty => "fmul {whole}, {quarter}")
            }
            _ => (0..).zip(ty.members()).fold(
                Value::new("poison", ty.clone()),
                |whole, (index, it)| {
                    let member = self.value(&it);
                    match ty {
                        Ty::Vector(..) => {
                            emit!(self, ty => "insertelement {whole}, {member}, i32 {index}")
                        }
                        _ => emit!(self, ty => "insertvalue {whole}, {member}, {index}"),
                    }
                },
            ),
        };
        self.pool.push(value.clone());
        value
    }

    /// An integer of another width, resized. A wide one often gets high bits.
    fn integer(&mut self, ty: &Ty) -> Value {
        let known = self.pool.iter().filter(|it| matches!(it.ty, Ty::Int(2..)));
        let (source, signed) = (self.pick(&known.cloned().collect::<Vec<_>>()), self.rng.bool());
        let resized = self.resize(&source, ty, signed);
        if ty.bits() <= source.ty.bits() || self.percent(30) {
            return resized;
        }
        let shifted = emit!(self, ty => "shl {resized}, {}", ty.bits() - source.ty.bits());
        emit!(self, ty => "xor {shifted}, {}", resized.name)
    }

    /// A new `i1` that is true about half of the time.
    fn condition(&mut self) -> Value {
        let (x, y, predicate) = (self.value(&I32), self.value(&I32), self.predicate());
        if self.percent(50) {
            return emit!(self, I1 => "icmp {predicate} {x}, {}", y.name);
        }
        let bit = emit!(self, I32 => "and {x}, {}", 1 << self.rng.u32(..5));
        emit!(self, I1 => "icmp ne {bit}, 0")
    }

    fn predicate(&mut self) -> &'static str {
        self.pick(&["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"])
    }

    /// An `i32` below `limit`.
    fn below(&mut self, limit: usize) -> Value {
        let word = self.value(&I32);
        emit!(self, I32 => "urem {word}, {limit}")
    }

    fn constant(&mut self, ty: &Ty) -> Value {
        let name = match *ty {
            Ty::Int(bits) => {
                let (sign, any) = (1u128 << (bits - 1), self.rng.u128(..));
                let power = 1 << self.rng.u32(..bits);
                let choices = [0, 1, 2, u128::MAX, sign, sign - 1, power, power - 1, any % 40, any];
                return types::splat(ty, self.pick(&choices));
            }
            Ty::Float(_) => floats::literal(ty, f64::from(self.rng.i32(-20..=20)) / 4.0),
            _ if self.percent(15) => "zeroinitializer".into(),
            _ => {
                let members: Vec<Value> = ty.members().iter().map(|it| self.constant(it)).collect();
                let (open, close) = ty.brackets();
                format!("{open}{}{close}", commas(&members))
            }
        };
        Value::new(name, ty.clone())
    }
}

fn commas<T: Display>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}
