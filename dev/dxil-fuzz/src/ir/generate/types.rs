//! Types, their layout on the host, and random choices of them.

use std::fmt::{self, Display};

use super::{Value, Writer, commas};

pub const I1: Ty = Ty::Int(1);
pub const I8: Ty = Ty::Int(8);
pub const I32: Ty = Ty::Int(32);

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Int(u32),
    Float(u32),
    Pointer(u32),
    Vector(Box<Ty>, usize),
    Array(Box<Ty>, usize),
    Struct { fields: Vec<Ty>, packed: bool },
}

impl Ty {
    pub fn vector(self, lanes: usize) -> Ty {
        Ty::Vector(Box::new(self), lanes)
    }

    pub fn array(self, len: usize) -> Ty {
        Ty::Array(Box::new(self), len)
    }

    pub fn scalar(&self) -> &Ty {
        if let Ty::Vector(lane, _) = self { lane } else { self }
    }

    pub fn with_scalar(&self, scalar: Ty) -> Ty {
        if let Ty::Vector(_, lanes) = self { scalar.vector(*lanes) } else { scalar }
    }

    /// The width of a number or a vector.
    pub fn bits(&self) -> u32 {
        match self {
            Ty::Int(bits) | Ty::Float(bits) => *bits,
            _ => self.members().iter().map(Ty::bits).sum(),
        }
    }

    pub fn members(&self) -> Vec<Ty> {
        match self {
            Ty::Vector(element, len) | Ty::Array(element, len) => vec![(**element).clone(); *len],
            Ty::Struct { fields, .. } => fields.clone(),
            _ => Vec::new(),
        }
    }

    /// What surrounds the members of a constant.
    pub fn brackets(&self) -> (&'static str, &'static str) {
        match self {
            Ty::Vector(..) => ("<", ">"),
            Ty::Array(..) => ("[", "]"),
            Ty::Struct { packed: true, .. } => ("<{", "}>"),
            _ => ("{", "}"),
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Ty::Struct { packed: true, .. } => 1,
            Ty::Struct { .. } | Ty::Array(..) => {
                self.members().iter().map(Ty::align).max().unwrap_or(1)
            }
            _ => (self.bits().div_ceil(8) as usize).next_power_of_two(),
        }
    }

    pub fn size(&self) -> usize {
        let end = match self {
            Ty::Struct { .. } | Ty::Array(..) => self.offset(self.members().len()),
            _ => self.bits().div_ceil(8) as usize,
        };
        end.next_multiple_of(self.align())
    }

    /// The offset of a member, or the end of the last one.
    pub fn offset(&self, index: usize) -> usize {
        let (members, packed) = (self.members(), matches!(self, Ty::Struct { packed: true, .. }));
        let place =
            |end: usize, ty: &Ty| if packed { end } else { end.next_multiple_of(ty.align()) };
        let end = members[..index].iter().fold(0, |end, ty| place(end, ty) + ty.size());
        members.get(index).map_or(end, |ty| place(end, ty))
    }

    /// Whether every bit of its memory belongs to a number.
    pub fn is_dense(&self) -> bool {
        self.bits() as usize == 8 * self.size()
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = self.brackets();
        match self {
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Float(16) => f.write_str("half"),
            Ty::Float(32) => f.write_str("float"),
            Ty::Float(_) => f.write_str("double"),
            Ty::Pointer(0) => f.write_str("ptr"),
            Ty::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Ty::Vector(element, len) | Ty::Array(element, len) => {
                write!(f, "{open}{len} x {element}{close}")
            }
            Ty::Struct { fields, .. } => write!(f, "{open}{}{close}", commas(fields)),
        }
    }
}

/// The low bits of `bits`, in every lane of an integer type.
pub fn splat(ty: &Ty, bits: u128) -> Value {
    let unused = 128 - ty.scalar().bits();
    let number = match (bits << unused) as i128 >> unused {
        0 if unused == 127 => "false".into(),
        _ if unused == 127 => "true".into(),
        number => number.to_string(),
    };
    match ty {
        Ty::Vector(lane, _) => Value::new(format!("splat ({lane} {number})"), ty.clone()),
        _ => Value::new(number, ty.clone()),
    }
}

impl Writer {
    pub(super) fn int_type(&mut self) -> Ty {
        let (narrow, any) = (self.rng.u32(2..32), self.rng.u32(33..128));
        Ty::Int(self.pick(&[32, 32, 32, 32, 32, 64, 64, 16, 8, 1, 33, 128, narrow, narrow, any]))
    }

    pub(super) fn float_type(&mut self) -> Ty {
        Ty::Float(self.pick(&[32, 32, 64, if self.dialect.native_16_bit { 16 } else { 32 }]))
    }

    /// `scalar`, or at times a vector of it.
    pub(super) fn maybe_vector(&mut self, scalar: Ty) -> Ty {
        if self.percent(20) { scalar.vector(self.rng.usize(1..=3)) } else { scalar }
    }

    /// A scalar or vector of integers.
    pub(super) fn ints_type(&mut self) -> Ty {
        let scalar = self.int_type();
        self.maybe_vector(scalar)
    }

    pub(super) fn scalar_type(&mut self) -> Ty {
        if self.percent(25) { self.float_type() } else { self.int_type() }
    }

    /// A type that has the same layout in the host's memory as in DXIL's.
    pub(super) fn memory_type(&mut self, depth: u32) -> Ty {
        let (float, odd) = (self.float_type(), Ty::Int(self.pick(&[5, 24, 33])));
        let leaf = self.pick(&[I32, I32, I32, float.clone(), float, Ty::Int(64), Ty::Int(16), I8]);
        match self.rng.u32(..if depth == 0 { 4 } else { 10 }) {
            0 if self.percent(20) => odd,
            0..3 => leaf,
            3 if self.dialect.element_aligned => leaf.vector(self.pick(&[2, 4])),
            3 => leaf.vector(self.rng.usize(2..=4)),
            4..8 => self.memory_type(depth - 1).array(self.rng.usize(2..=3)),
            _ => Ty::Struct {
                fields: (0..self.rng.u32(2..=3)).map(|_| self.memory_type(depth - 1)).collect(),
                packed: self.dialect.element_aligned || self.percent(30),
            },
        }
    }
}
