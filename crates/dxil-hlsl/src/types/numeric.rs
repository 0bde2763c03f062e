//! Scalars, vectors and matrices, and how two of them combine as operands.

use std::fmt;

use dxil_spec::ElementType;

use super::Norm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    /// A number without a suffix, before HLSL 202x: 64 bits until it meets a typed operand.
    LitInt,
    /// A `min16int` in all but overloading, as `min10float` is a `min16float`.
    Min12Int,
    Min16Int,
    Min16Uint,
    /// `min16int` with 16-bit types: an `int16_t` in all but overloading, as are the others so named.
    ExactMin16Int,
    ExactMin12Int,
    ExactMin16Uint,
    I16,
    U16,
    I32,
    U32,
    /// `int8_t4_packed`: a `uint` in all but overloading, as is the next.
    PackedI8,
    PackedU8,
    I64,
    U64,
    /// Like `LitInt`, with the precision of a `double`.
    LitFloat,
    Min10Float,
    Min16Float,
    ExactMin10Float,
    ExactMin16Float,
    F16,
    /// `half` without 16-bit types: a `float` in all but overloading.
    WideHalf,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Scalar,
    Vector(u16),
    /// Rows, then columns.
    Matrix(u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

impl Scalar {
    /// The common type that a rare one stands for, or else itself.
    pub fn plain(self) -> Scalar {
        use Scalar::*;
        match self {
            Min12Int => Min16Int,
            ExactMin12Int => ExactMin16Int,
            Min10Float => Min16Float,
            ExactMin10Float => ExactMin16Float,
            PackedI8 | PackedU8 => U32,
            other => other,
        }
    }

    pub fn is_float(self) -> bool {
        use Scalar::*;
        matches!(self.plain(), LitFloat | Min16Float | ExactMin16Float | F16 | WideHalf | F32 | F64)
    }

    /// `bool` is neither an integer nor a float.
    pub fn is_int(self) -> bool {
        !self.is_float() && self != Scalar::Bool
    }

    pub fn is_unsigned(self) -> bool {
        use Scalar::*;
        matches!(self.plain(), Min16Uint | ExactMin16Uint | U16 | U32 | U64)
    }

    pub fn is_signed_int(self) -> bool {
        self.is_int() && !self.is_unsigned()
    }

    pub fn is_packed(self) -> bool {
        matches!(self, Scalar::PackedI8 | Scalar::PackedU8)
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Scalar::LitInt | Scalar::LitFloat)
    }

    pub fn is_min_precision(self) -> bool {
        matches!(self.plain(), Scalar::Min16Int | Scalar::Min16Uint | Scalar::Min16Float)
    }

    /// Whether it is written `min...`, whatever that means under the options.
    pub fn is_spelt_minimum(self) -> bool {
        use Scalar::*;
        self.is_min_precision()
            || matches!(self.plain(), ExactMin16Int | ExactMin16Uint | ExactMin16Float)
    }

    /// The width of a value. Memory may give it more room.
    pub fn bits(self) -> u32 {
        use Scalar::*;
        match self {
            Bool => 1,
            Min16Int | Min16Uint | I16 | U16 | Min16Float | F16 => 16,
            ExactMin16Int | ExactMin16Uint | ExactMin16Float => 16,
            Min12Int | ExactMin12Int | Min10Float | ExactMin10Float => 16,
            I32 | U32 | PackedI8 | PackedU8 | WideHalf | F32 => 32,
            LitInt | I64 | U64 | LitFloat | F64 => 64,
        }
    }

    /// What a literal becomes when nothing else decides.
    pub fn concrete(self) -> Scalar {
        match self {
            Scalar::LitInt => Scalar::I32,
            Scalar::LitFloat => Scalar::F32,
            other => other,
        }
    }

    /// The type in which an operator computes on the two.
    pub fn combine(self, other: Scalar) -> Scalar {
        use Scalar::*;
        let adapts = |scalar: Scalar| scalar.is_literal() || scalar == Bool;
        match (self, other) {
            _ if self == other => self,
            (PackedI8 | PackedU8, rest) | (rest, PackedI8 | PackedU8) => U32.combine(rest),
            (LitInt, LitFloat) | (LitFloat, LitInt) => LitFloat,
            (LitFloat, typed) | (typed, LitFloat) if !typed.is_float() => F32,
            (LitInt, Bool) | (Bool, LitInt) => I32,
            _ if adapts(self) => other,
            _ if adapts(other) => self,
            (ExactMin16Int, ExactMin16Uint) | (ExactMin16Uint, ExactMin16Int) => ExactMin16Uint,
            (ExactMin10Float, ExactMin16Float) | (ExactMin16Float, ExactMin10Float) => {
                ExactMin16Float
            }
            (Min10Float, Min16Float) | (Min16Float, Min10Float) => Min16Float,
            (Min12Int | ExactMin12Int, _) if other.is_int() => self.plain().combine(other),
            (_, Min12Int | ExactMin12Int) if self.is_int() => self.combine(other.plain()),
            (WideHalf, rest) | (rest, WideHalf) if rest != F64 => F32,
            _ if self.is_float() != other.is_float() => {
                if self.is_float() {
                    self
                } else {
                    other
                }
            }
            _ => {
                let bits = self.bits().max(other.bits());
                let unsigned = self.is_unsigned() || other.is_unsigned();
                match (self.is_float(), bits, unsigned) {
                    (true, 16, _) => F16,
                    (true, 32, _) => F32,
                    (true, ..) => F64,
                    (false, 16, _) if self.is_min_precision() => Min16Uint,
                    (false, 16, false) => I16,
                    (false, 16, true) => U16,
                    (false, 32, false) => I32,
                    (false, 32, true) => U32,
                    (false, _, false) => I64,
                    (false, _, true) => U64,
                }
            }
        }
    }

    /// How DXIL's metadata names an integer or a float.
    pub fn element_type(self, norm: Option<Norm>) -> ElementType {
        use ElementType::*;
        let by_width = match norm {
            _ if self.is_unsigned() => [U16, U32, U64],
            _ if self.is_int() => [I16, I32, I64],
            None => [F16, F32, F64],
            Some(Norm::Unorm) => [UNormF16, UNormF32, UNormF64],
            Some(Norm::Snorm) => [SNormF16, SNormF32, SNormF64],
        };
        by_width[self.bits() as usize / 32]
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::LitInt => "literal int",
            Scalar::Min12Int | Scalar::ExactMin12Int => "min12int",
            Scalar::Min16Int | Scalar::ExactMin16Int => "min16int",
            Scalar::Min16Uint | Scalar::ExactMin16Uint => "min16uint",
            Scalar::I16 => "int16_t",
            Scalar::U16 => "uint16_t",
            Scalar::I32 => "int",
            Scalar::U32 => "uint",
            Scalar::PackedI8 => "int8_t4_packed",
            Scalar::PackedU8 => "uint8_t4_packed",
            Scalar::I64 => "int64_t",
            Scalar::U64 => "uint64_t",
            Scalar::LitFloat => "literal float",
            Scalar::Min10Float | Scalar::ExactMin10Float => "min10float",
            Scalar::Min16Float | Scalar::ExactMin16Float => "min16float",
            Scalar::F16 | Scalar::WideHalf => "half",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
        }
    }

    fn named(name: &str, native_16bit: bool) -> Option<Scalar> {
        use Scalar::*;
        let narrow = |native, minimum| Some(if native_16bit { native } else { minimum });
        match name {
            "float" | "float32_t" => Some(F32),
            "uint" | "dword" | "uint32_t" => Some(U32),
            "int8_t4_packed" => Some(PackedI8),
            "uint8_t4_packed" => Some(PackedU8),
            "int" | "int32_t" => Some(I32),
            "bool" => Some(Bool),
            "double" | "float64_t" => Some(F64),
            "int64_t" => Some(I64),
            "uint64_t" => Some(U64),
            "half" => narrow(F16, WideHalf),
            "min10float" => narrow(ExactMin10Float, Min10Float),
            "min16float" => narrow(ExactMin16Float, Min16Float),
            "min12int" => narrow(ExactMin12Int, Min12Int),
            "min16int" => narrow(ExactMin16Int, Min16Int),
            "min16uint" => narrow(ExactMin16Uint, Min16Uint),
            "float16_t" if native_16bit => Some(F16),
            "int16_t" if native_16bit => Some(I16),
            "uint16_t" if native_16bit => Some(U16),
            _ => None,
        }
    }
}

impl Shape {
    pub fn lanes(self) -> usize {
        let (rows, columns) = self.dimensions();
        rows * columns
    }

    /// Rows and columns, where a vector is one row.
    pub fn dimensions(self) -> (usize, usize) {
        match self {
            Shape::Scalar => (1, 1),
            Shape::Vector(len) => (1, len.into()),
            Shape::Matrix(rows, columns) => (rows.into(), columns.into()),
        }
    }

    /// A scalar for one lane, and a vector for more.
    pub fn of_lanes(lanes: usize) -> Shape {
        if lanes == 1 { Shape::Scalar } else { Shape::Vector(lanes as u16) }
    }

    /// Whether a value splats, is cut or is reshaped to `target` without a cast.
    pub fn converts_to(self, target: Shape) -> bool {
        let (from, to) = (self.lanes(), target.lanes());
        match (self, target) {
            _ if from == 1 || to == 1 => true,
            (Shape::Matrix(rows, columns), Shape::Matrix(to_rows, to_columns)) => {
                to_rows <= rows && to_columns <= columns
            }
            (Shape::Matrix(rows, columns), _) | (_, Shape::Matrix(rows, columns)) => {
                from == to || (to < from && (rows == 1 || columns == 1))
            }
            _ => to <= from,
        }
    }

    /// Whether `target` is its first lanes, or a matrix's top left corner.
    pub fn is_cut_to(self, target: Shape) -> bool {
        target.lanes() < self.lanes()
            && (matches!(self, Shape::Matrix(..)) || !matches!(target, Shape::Matrix(..)))
    }

    /// Which of this shape's lanes becomes lane `lane` of `target`.
    pub fn source_lane(self, target: Shape, lane: usize) -> usize {
        match (self, target) {
            _ if self.lanes() == 1 => 0,
            (Shape::Matrix(_, columns), Shape::Matrix(_, kept)) => {
                lane / usize::from(kept) * usize::from(columns) + lane % usize::from(kept)
            }
            _ => lane,
        }
    }

    /// The shape in which an operator computes on the two: one lane splats, or the smaller wins.
    pub fn combine(self, other: Shape) -> Option<Shape> {
        if other.lanes() == 1 && (self.lanes() > 1 || self != Shape::Scalar) {
            Some(self)
        } else if self.lanes() == 1 {
            Some(other)
        } else if other.converts_to(self) {
            Some(self)
        } else {
            self.converts_to(other).then_some(other)
        }
    }
}

impl Numeric {
    pub const fn new(scalar: Scalar, shape: Shape) -> Numeric {
        Numeric { scalar, shape }
    }

    /// Reads names such as `uint`, `half3` and `float4x4`.
    pub fn named(name: &str, native_16bit: bool) -> Option<Numeric> {
        let size = |digit: u8| (b'1'..=b'4').contains(&digit).then(|| digit - b'0');
        let (suffix, shape) = match *name.as_bytes() {
            [.., rows, b'x', columns] => (3, Shape::Matrix(size(rows)?, size(columns)?)),
            [.., len @ b'0'..=b'9'] => (1, Shape::Vector(size(len)?.into())),
            _ => (0, Shape::Scalar),
        };
        Some(Numeric { scalar: Scalar::named(&name[..name.len() - suffix], native_16bit)?, shape })
    }

    pub fn lanes(self) -> usize {
        self.shape.lanes()
    }

    pub fn with_shape(self, shape: Shape) -> Numeric {
        Numeric { shape, ..self }
    }

    pub fn with_scalar(self, scalar: Scalar) -> Numeric {
        Numeric { scalar, ..self }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.scalar.name();
        match self.shape {
            Shape::Scalar => f.write_str(name),
            Shape::Vector(len) => write!(f, "{name}{len}"),
            Shape::Matrix(rows, columns) => write!(f, "{name}{rows}x{columns}"),
        }
    }
}
