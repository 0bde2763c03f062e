//! The generator's own account of HLSL's types.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub native_16bit: bool,
    pub is_2021: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    Min16Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Scalar,
    Vector(usize),
    Matrix(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Numeric(Numeric),
    Array(Box<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(Default, PartialEq)]
pub struct Struct {
    /// Empty, if no variable can be declared with it.
    pub name: String,
    pub base: Option<Rc<Struct>>,
    /// Those of its base come first.
    pub fields: Vec<(String, Type)>,
    /// With `$` for the object.
    pub methods: Vec<Function>,
    pub operators: Vec<&'static str>,
    /// The operator that makes one of two of these structs.
    pub combiner: Option<&'static str>,
}

/// A way to call a function, a method or an operator.
#[derive(Clone, PartialEq)]
pub struct Function {
    /// The text around the arguments.
    pub before: String,
    pub after: &'static str,
    pub result: Numeric,
    /// Each with its keyword.
    pub params: Vec<(&'static str, Numeric)>,
    /// It may stand in an expression, whose order of evaluation isn't defined.
    pub is_pure: bool,
    /// The arguments' types choose among several functions, so each is cast.
    pub is_exact: bool,
}

pub const INT: Scalar = Scalar::Signed(32);
pub const UINT: Scalar = Scalar::Unsigned(32);
pub const FLOAT: Scalar = Scalar::Float(32);

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

impl Function {
    pub fn called(name: &str, result: Numeric, params: Vec<(&'static str, Numeric)>) -> Function {
        Function {
            before: format!("{name}("),
            after: ")",
            result,
            params,
            is_pure: true,
            is_exact: false,
        }
    }

    pub fn exact(name: &str, result: Numeric, argument: Numeric) -> Function {
        Function { is_exact: true, ..Function::called(name, result, vec![("", argument)]) }
    }

    pub fn with(&self, args: &[String]) -> String {
        format!("{}{}{}", self.before, args.join(", "), self.after)
    }
}

impl Dialect {
    pub fn scalars(self) -> Vec<Scalar> {
        use Scalar::*;
        let narrow: &[_] =
            if self.native_16bit { &[Signed(16), Unsigned(16), Float(16)] } else { &[Min16Float] };
        [&[Bool, INT, UINT, FLOAT, Signed(64), Unsigned(64), Float(64)], narrow].concat()
    }

    pub fn scalar(self, rng: &mut Rng) -> Scalar {
        if rng.bool() { pick(rng, &[INT, UINT, FLOAT]) } else { pick(rng, &self.scalars()) }
    }

    pub fn numeric(self, rng: &mut Rng) -> Numeric {
        let shape = match rng.u8(..8) {
            0..4 => Shape::Scalar,
            4..7 => Shape::Vector(rng.usize(2..=4)),
            _ => Shape::Matrix(rng.usize(2..=3), rng.usize(2..=3)),
        };
        self.scalar(rng).of(shape)
    }
}

impl Scalar {
    pub fn of(self, shape: Shape) -> Numeric {
        Numeric { scalar: self, shape }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_) | Scalar::Min16Float)
    }

    pub fn is_int(self) -> bool {
        matches!(self, Scalar::Signed(_) | Scalar::Unsigned(_))
    }

    pub fn width(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Min16Float => 16,
            Scalar::Signed(width) | Scalar::Unsigned(width) | Scalar::Float(width) => width,
        }
    }

    /// The type in which an operator computes on the two.
    pub fn combine(self, other: Scalar) -> Scalar {
        use Scalar::*;
        match (self, other) {
            (Bool, Bool) => INT,
            (Bool, it) | (it, Bool) => it,
            (Signed(a), Signed(b)) => Signed(a.max(b)),
            _ if self.is_int() && other.is_int() => Unsigned(self.width().max(other.width())),
            _ if (self.is_float(), self.width()) > (other.is_float(), other.width()) => self,
            _ => other,
        }
    }
}

impl Shape {
    pub fn lanes(self) -> usize {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(len) => len,
            Shape::Matrix(rows, columns) => rows * columns,
        }
    }

    /// What follows a value to name each of its lanes.
    pub fn suffixes(self) -> Vec<String> {
        let suffix = |lane: usize| match self {
            Shape::Scalar => String::new(),
            Shape::Vector(_) => format!(".{}", &"xyzw"[lane..=lane]),
            Shape::Matrix(_, columns) => format!("._m{}{}", lane / columns, lane % columns),
        };
        (0..self.lanes()).map(suffix).collect()
    }
}

impl Type {
    pub fn declare(&self, name: &str) -> String {
        match self {
            Type::Numeric(numeric) => format!("{numeric} {name}"),
            Type::Array(element, len) => element.declare(&format!("{name}[{len}]")),
            Type::Struct(record) => format!("{} {name}", record.name),
        }
    }

    /// Each scalar, vector or matrix in a value called `name`.
    pub fn parts(&self, name: &str) -> Vec<(String, Numeric)> {
        match self {
            Type::Numeric(numeric) => vec![(name.to_owned(), *numeric)],
            Type::Array(element, len) => {
                (0..*len).flat_map(|index| element.parts(&format!("{name}[{index}]"))).collect()
            }
            Type::Struct(record) => record
                .fields
                .iter()
                .flat_map(|(field, ty)| ty.parts(&format!("{name}.{field}")))
                .collect(),
        }
    }

    pub fn lanes(&self) -> usize {
        self.parts("").iter().map(|part| part.1.shape.lanes()).sum()
    }

    /// A keyword for the orientation of the matrices in it, or nothing.
    pub fn orientation(&self, rng: &mut Rng) -> &'static str {
        match self {
            Type::Numeric(Numeric { shape: Shape::Matrix(..), .. }) => {
                pick(rng, &["", "row_major ", "column_major "])
            }
            Type::Array(element, _) => element.orientation(rng),
            _ => "",
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Scalar::Bool => f.write_str("bool"),
            Scalar::Min16Float => f.write_str("min16float"),
            INT => f.write_str("int"),
            UINT => f.write_str("uint"),
            FLOAT => f.write_str("float"),
            Scalar::Signed(width) => write!(f, "int{width}_t"),
            Scalar::Unsigned(width) => write!(f, "uint{width}_t"),
            Scalar::Float(width) => f.write_str(if width == 16 { "half" } else { "double" }),
        }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Scalar => write!(f, "{}", self.scalar),
            Shape::Vector(len) => write!(f, "{}{len}", self.scalar),
            Shape::Matrix(rows, columns) => write!(f, "{}{rows}x{columns}", self.scalar),
        }
    }
}
