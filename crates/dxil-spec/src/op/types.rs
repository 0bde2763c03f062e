//! The types in an op's signature, and the overloads that fill them in.

use std::fmt;

numbered! {
    /// A scalar type, named as in the suffix of an overloaded op.
    pub enum Scalar {
        F16 = 0 "f16",
        F32 = 1 "f32",
        F64 = 2 "f64",
        I1 = 3 "i1",
        I8 = 4 "i8",
        I16 = 5 "i16",
        I32 = 6 "i32",
        I64 = 7 "i64",
    }
}

/// The type that [`Ty::T`] stands for in one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Overload {
    /// The op is not overloaded.
    Void,
    Scalar(Scalar),
    Vector(Scalar, u16),
    /// A named struct or a pointer to one: a payload, a record, or a resource's own type.
    Named,
}

impl From<Scalar> for Overload {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Vector(scalar, lanes) => write!(f, "v{lanes}{scalar}"),
            Self::Named => f.write_str("struct"),
        }
    }
}

/// A set of overloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overloads {
    scalars: u8,
    vectors: u8,
    void: bool,
    named: bool,
}

impl Overloads {
    pub const NONE: Self = Self { scalars: 0, vectors: 0, void: false, named: false };

    /// Reads the table's shorthand: `h f d` for floats, `1 8 w i l` for integers, `v` for an op
    /// without overloads and `u` for a named struct. Types after `<` are elements of vectors.
    pub(super) const fn from_letters(letters: &str) -> Self {
        let mut set = Self::NONE;
        let mut in_vector = false;
        let mut letters = letters.as_bytes();
        while let [letter, rest @ ..] = letters {
            match letter {
                b'v' => set.void = true,
                b'u' => set.named = true,
                b'<' => in_vector = true,
                _ if in_vector => set.vectors |= scalar_bit(*letter),
                _ => set.scalars |= scalar_bit(*letter),
            }
            letters = rest;
        }
        set
    }

    pub const fn contains(self, overload: Overload) -> bool {
        match overload {
            Overload::Void => self.void,
            Overload::Named => self.named,
            Overload::Scalar(scalar) => self.scalars & 1 << scalar as u8 != 0,
            Overload::Vector(scalar, _) => self.vectors & 1 << scalar as u8 != 0,
        }
    }
}

const fn scalar_bit(letter: u8) -> u8 {
    let scalar = match letter {
        b'h' => Scalar::F16,
        b'f' => Scalar::F32,
        b'd' => Scalar::F64,
        b'1' => Scalar::I1,
        b'8' => Scalar::I8,
        b'w' => Scalar::I16,
        b'i' => Scalar::I32,
        b'l' => Scalar::I64,
        _ => panic!("unknown overload letter"),
    };
    1 << scalar as u8
}

impl fmt::Display for Overloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |bits: u8| {
            let present = Scalar::ALL.iter().filter(|&&scalar| bits & 1 << scalar as u8 != 0);
            present.map(|scalar| scalar.name()).collect::<Vec<_>>().join(", ")
        };
        match (self.scalars, self.vectors) {
            _ if self.named => f.write_str("a struct"),
            (0, 0) => f.write_str("none"),
            (scalars, 0) => f.write_str(&names(scalars)),
            (0, vectors) => write!(f, "vectors of {}", names(vectors)),
            (scalars, _) => write!(f, "{} and their vectors", names(scalars)),
        }
    }
}

/// The type of an op's operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// `float*`.
    F32Ptr,
    /// `i8*`, which only appears inside the handle structs.
    I8Ptr,
    /// The overload's type.
    T,
    /// `i1`, or a vector of them as long as the overload.
    TBool,
    /// `i32`, or a vector of them as long as the overload.
    TInt,
    /// The element of the overload's vector.
    TElement,
    /// Four of the overload (one, if it is a vector) and an `i32` status.
    ResRet,
    /// One 16-byte row of the overload.
    CBufRet,
    /// Four of the overload.
    FourT,
    Handle,
    ResBind,
    ResourceProperties,
    Dimensions,
    SamplePos,
    SplitDouble,
    TwoI32,
    FourI32,
    I32Carry,
    NodeHandle,
    NodeRecordHandle,
    NodeInfo,
    NodeRecordInfo,
    HitObject,
}

impl Ty {
    /// The name and fields of a `%dx.types.*` struct; `None` for any other type.
    ///
    /// A field may be [`Ty::T`]. A row of 16-bit values holds eight if they are native, else four.
    pub fn as_struct(
        self,
        overload: Overload,
        native_low_precision: bool,
    ) -> Option<(String, &'static [Ty])> {
        use Ty::*;
        let (name, fields): (&str, &[Ty]) = match self {
            ResRet if matches!(overload, Overload::Vector(..)) => {
                (&format!("ResRet.{overload}"), &[T, I32])
            }
            ResRet => (&format!("ResRet.{overload}"), &[T, T, T, T, I32]),
            CBufRet => match overload {
                Overload::Scalar(Scalar::F16 | Scalar::I16) if native_low_precision => {
                    (&format!("CBufRet.{overload}.8"), &[T; 8])
                }
                Overload::Scalar(Scalar::F64 | Scalar::I64) => {
                    (&format!("CBufRet.{overload}"), &[T; 2])
                }
                _ => (&format!("CBufRet.{overload}"), &[T; 4]),
            },
            FourT => (&format!("four{overload}"), &[T; 4]),
            Handle => ("Handle", &[I8Ptr]),
            ResBind => ("ResBind", &[I32, I32, I32, I8]),
            ResourceProperties => ("ResourceProperties", &[I32; 2]),
            Dimensions => ("Dimensions", &[I32; 4]),
            SamplePos => ("SamplePos", &[F32; 2]),
            SplitDouble => ("splitdouble", &[I32; 2]),
            TwoI32 => ("twoi32", &[I32; 2]),
            FourI32 => ("fouri32", &[I32; 4]),
            I32Carry => ("i32c", &[I32, I1]),
            NodeHandle => ("NodeHandle", &[I8Ptr]),
            NodeRecordHandle => ("NodeRecordHandle", &[I8Ptr]),
            NodeInfo => ("NodeInfo", &[I32; 2]),
            NodeRecordInfo => ("NodeRecordInfo", &[I32; 2]),
            HitObject => ("HitObject", &[I8Ptr]),
            Void | I1 | I8 | I16 | I32 | I64 | F16 | F32 | F64 | F32Ptr | I8Ptr | T | TBool
            | TInt | TElement => return None,
        };
        Some((format!("dx.types.{name}"), fields))
    }
}
