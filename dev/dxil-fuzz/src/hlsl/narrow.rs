//! Types whose values have fewer bits than their room: bit fields, and minimum precision. Each
//! stays within a function of its own, from a `uint` to a `uint`.

use fastrand::Rng;

use super::program::{Generator, Variable};
use super::types::{Dialect, Function, Scalar, Shape, Type, UINT, pick};

/// A base type, and a width that fits it.
pub fn bit_field(rng: &mut Rng, dialect: Dialect) -> (Scalar, u32) {
    let mut integers = dialect.scalars();
    integers.retain(|it| it.is_int());
    let scalar = if rng.bool() { UINT } else { pick(rng, &integers) };
    let most = if rng.bool() { 9 } else { scalar.width() };
    (scalar, rng.u32(1..=most))
}

impl Generator {
    pub fn bit_field_function(&mut self) {
        let (record, count) = (self.name('B'), self.rng.usize(2..7));
        let fields = Vec::from_iter(
            (0..count).map(|_| (self.name('m'), bit_field(&mut self.rng, self.dialect))),
        );
        let declare = |(name, (scalar, width)): &(String, (Scalar, u32))| match width % 7 {
            0 => format!(" {scalar} {name};"),
            _ => format!(" {scalar} {name} : {width};"),
        };
        self.line(
            0,
            format!("struct {record} {{{} }};", String::from_iter(fields.iter().map(declare))),
        );
        self.word_function(|it| {
            let list =
                Vec::from_iter((0..count).map(|index| format!("word >> {index}"))).join(", ");
            let start = pick(&mut it.rng, &[format!("({record})0"), format!("{{ {list} }}")]);
            it.line(0, format!(" {record} s = {start};"));
            for _ in 0..4 {
                let (name, (scalar, _)) = pick(&mut it.rng, &fields);
                let wraps = matches!(scalar, Scalar::Unsigned(32 | 64));
                let operators =
                    if wraps { &["+=", "-=", "=", "^="][..] } else { &["=", "^=", "|=", "&="] };
                let (operator, value) =
                    (pick(&mut it.rng, operators), it.int(Shape::Scalar, 1).text);
                it.line(1, format!("s.{name} {operator} {value};"));
            }
            it.line(0, format!(" {record} copy = s;"));
            let word = |name| {
                format!("(uint)copy.{name} + (uint)((int64_t)s.{name} >> 32) + kind(s.{name} + 0)")
            };
            fields.iter().fold(format!("sizeof({record})"), |sum, (name, _)| {
                format!("({sum}) * 33 + {}", word(name))
            })
        });
    }

    /// Its numbers are small enough for any width that a driver may choose.
    pub fn minimum_precision_function(&mut self) {
        const TYPES: [&str; 8] = [
            "min16int",
            "min16uint",
            "min16float",
            "min16int",
            "min16uint",
            "int",
            "uint",
            "float",
        ];
        self.word_function(|it| {
            let mut terms = Vec::new();
            for index in 0..4 {
                let (ty, lanes) = (pick(&mut it.rng, &TYPES), it.rng.usize(2..=4));
                it.line(0, format!(" {ty}{lanes} x{index}[2] = {{ ({ty}{lanes})((word >> {index}) % 6), ({ty}{lanes}){index} }};"));
                terms.push(format!("x{index}[word & 1].{}", pick(&mut it.rng, &["x", "y"])));
                terms.push(format!("({ty})(sizeof(x{index}) / sizeof(x{index}[0].x) % 6)"));
            }
            let combine = |rng: &mut Rng, [a, b]: [String; 2]| match rng.u8(..5) {
                0 => format!("max({a}, {b})"),
                1 => format!("({a} < {b} ? {a} : {b})"),
                2 => format!("({a} * {b})"),
                _ => format!("({a} + {b})"),
            };
            it.line(0, " uint sum = 0;");
            for _ in 0..3 {
                let halves = [(); 2].map(|()| {
                    let pair = [(); 2].map(|()| pick(&mut it.rng, &terms));
                    combine(&mut it.rng, pair)
                });
                let value = combine(&mut it.rng, halves);
// With 16-bit types, no overload of `kind` takes one of minimum precision.
let kind = if it.dialect.native_16bit { "0".into() } else { format!("kind({value})") };
it.line(1, format!("sum = sum * 33 + (uint)(int)((min16int){value} - 9) * 17 + {kind};"));
            }
            "sum".into()
        });
    }

    /// `write` writes the statements, and gives the result.
    fn word_function(&mut self, write: impl FnOnce(&mut Self) -> String) {
        let (name, ty) = (self.name('f'), UINT.of(Shape::Scalar));
        self.line(0, format!("uint {name}(uint word) {{"));
        self.variables.push(Variable::new("word", Type::Numeric(ty)));
        let result = write(self);
        self.variables.pop();
        self.line(0, format!("return {result}; }}"));
        self.functions.push(Function::called(&name, ty, vec![("", ty)]));
    }
}
