//! Constants, in one canonical form each, so that equal constants are `==`.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use half::f16;

use crate::{CastOp, Flags, Name, Type, TypeKind};

#[derive(Clone, Debug, Eq)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    Undef,
    Poison,
    /// `zeroinitializer`, `null` or `none`. A scalar number is never this.
    Zero,
    Int(IntBits),
    /// The bits of the type's own format.
    Float(u64),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    /// A vector, array or struct.
    Aggregate(Arc<[Constant]>),
    /// The address of a global or a function.
    Global(Name),
    Expr(Arc<ConstExpr>),
}

/// Zero-extended from the type's width. The alignment of a bare `u128` would make every constant
/// half as large again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(8))]
pub struct IntBits(u128);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstExpr {
    Gep { source: Type, flags: Flags, base: Constant, indices: Box<[Constant]> },
    Cast(CastOp, Constant),
}

/// The derived forms recurse, which keeps the common case of a scalar from being inlined.
impl PartialEq for Constant {
    #[inline(always)]
    fn eq(&self, other: &Constant) -> bool {
        self.ty == other.ty
            && match (&self.kind, &other.kind) {
                (ConstKind::Int(a), ConstKind::Int(b)) => a == b,
                (ConstKind::Float(a), ConstKind::Float(b)) => a == b,
                (a, b) => a == b,
            }
    }
}

impl Hash for Constant {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ty.hash(state);
        match self.kind {
            ConstKind::Int(bits) => bits.hash(state),
            ConstKind::Float(bits) => bits.hash(state),
            _ => self.kind.hash(state),
        }
    }
}

impl Constant {
    #[inline]
    pub fn undef(ty: Type) -> Constant {
        Constant { ty, kind: ConstKind::Undef }
    }

    pub fn poison(ty: Type) -> Constant {
        Constant { ty, kind: ConstKind::Poison }
    }

    pub fn zero(ty: Type) -> Constant {
        let kind = match ty.kind() {
            TypeKind::Int(_) => ConstKind::Int(IntBits(0)),
            _ if ty.is_float() => ConstKind::Float(0),
            _ => ConstKind::Zero,
        };
        Constant { ty, kind }
    }

    /// An integer truncated to `ty`, in every lane if that is a vector.
    #[inline]
    pub fn int(ty: Type, value: i128) -> Constant {
        Constant::from_bits(ty, value as u128)
    }

    #[inline]
    pub fn i32(value: u32) -> Constant {
        Constant { ty: Type::I32, kind: ConstKind::Int(IntBits(value.into())) }
    }

    #[inline]
    pub fn bool(value: bool) -> Constant {
        Constant { ty: Type::I1, kind: ConstKind::Int(IntBits(value.into())) }
    }

    /// The nearest value of `ty`, in every lane if that is a vector.
    pub fn float(ty: Type, value: f64) -> Constant {
        let bits = match ty.scalar().kind() {
            TypeKind::Half => f16::from_f64(value).to_bits().into(),
            TypeKind::Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Constant::from_bits(ty, bits.into())
    }

    /// The integer or float with these low bits, in every lane if `ty` is a vector.
    #[inline]
    pub fn from_bits(ty: Type, bits: u128) -> Constant {
        let scalar = ty.scalar();
        let width = scalar.bits().expect("a number type");
        let bits = bits & (u128::MAX >> (128 - width));
        let kind = if scalar.is_int() {
            ConstKind::Int(IntBits(bits))
        } else {
            ConstKind::Float(bits as u64)
        };
        Constant::splat(ty, Constant { ty: scalar, kind })
    }

    /// `lane` in every lane of `ty`, or `lane` itself if that is no vector.
    #[inline]
    pub fn splat(ty: Type, lane: Constant) -> Constant {
        match ty.kind() {
            TypeKind::Vector(_, lanes) => Constant::aggregate(ty, vec![lane; lanes as usize]),
            _ => lane,
        }
    }

    pub fn aggregate(ty: Type, members: Vec<Constant>) -> Constant {
        let all = |kind: ConstKind| members.iter().all(|member| member.kind == kind);
        let kind = if members.iter().all(Constant::is_zero) {
            ConstKind::Zero
        } else if all(ConstKind::Poison) {
            ConstKind::Poison
        } else if all(ConstKind::Undef) {
            ConstKind::Undef
        } else if matches!(ty.kind(), TypeKind::Array(element, _) if element == Type::I8)
            && let Some(bytes) = members.iter().map(|it| Some(it.as_int()? as u8)).collect()
        {
            ConstKind::Bytes(bytes)
        } else {
            ConstKind::Aggregate(members.into())
        };
        Constant { ty, kind }
    }

    /// An array of `i8`.
    pub fn bytes(bytes: &[u8]) -> Constant {
        let zero = bytes.iter().all(|&byte| byte == 0);
        let kind = if zero { ConstKind::Zero } else { ConstKind::Bytes(bytes.into()) };
        Constant { ty: Type::array(Type::I8, bytes.len() as u64), kind }
    }

    /// The address of a global or function, where `ty` is the pointer type.
    pub fn global(ty: Type, name: Name) -> Constant {
        Constant { ty, kind: ConstKind::Global(name) }
    }

    /// With `undef` for poison, if it has any.
    #[inline]
    pub fn without_poison(&self) -> Option<Constant> {
        match &self.kind {
            ConstKind::Poison => Some(Constant::undef(self.ty)),
            ConstKind::Aggregate(members) => {
                members.iter().find_map(Constant::without_poison)?;
                let mend = |it: &Constant| it.without_poison().unwrap_or_else(|| it.clone());
                Some(Constant::aggregate(self.ty, members.iter().map(mend).collect()))
            }
            _ => None,
        }
    }

    /// The address of a `void()` function, as a typed pointer.
    pub fn procedure(name: Name) -> Constant {
        Constant::global(Type::typed_ptr(Type::function(Type::VOID, &[]), 0), name)
    }

    pub fn expr(ty: Type, expr: ConstExpr) -> Constant {
        Constant { ty, kind: ConstKind::Expr(Arc::new(expr)) }
    }

    /// Whether every bit is zero, which `-0.0` is not.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.kind, ConstKind::Zero | ConstKind::Int(IntBits(0)) | ConstKind::Float(0))
    }

    /// Whether this is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self) -> bool {
        matches!(self.kind, ConstKind::Undef | ConstKind::Poison)
    }

    /// A scalar integer, zero-extended.
    #[inline]
    pub fn as_int(&self) -> Option<u128> {
        match self.kind {
            ConstKind::Int(IntBits(value)) => Some(value),
            _ => None,
        }
    }

    /// A scalar integer, sign-extended.
    pub fn as_signed(&self) -> Option<i128> {
        let unused = 128 - self.ty.int_bits()?;
        Some(((self.as_int()? << unused) as i128) >> unused)
    }

    /// A scalar float, widened exactly.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        let ConstKind::Float(bits) = self.kind else { return None };
        Some(match self.ty.kind() {
            TypeKind::Half => f16::from_bits(bits as u16).to_f64(),
            TypeKind::Float => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        })
    }

    /// The bits of a scalar integer or float.
    pub fn as_bits(&self) -> Option<u128> {
        match self.kind {
            ConstKind::Int(IntBits(bits)) => Some(bits),
            ConstKind::Float(bits) => Some(bits.into()),
            _ => None,
        }
    }

    #[inline]
    pub fn as_global(&self) -> Option<&Name> {
        match &self.kind {
            ConstKind::Global(name) => Some(name),
            _ => None,
        }
    }

    /// A member of a vector, array or struct, whatever form the whole has.
    pub fn member(&self, index: u64) -> Option<Constant> {
        let ty = self.ty.member(index).filter(|_| Some(index) < self.ty.member_count())?;
        match &self.kind {
            ConstKind::Undef => Some(Constant::undef(ty)),
            ConstKind::Poison => Some(Constant::poison(ty)),
            ConstKind::Zero => Some(Constant::zero(ty)),
            ConstKind::Bytes(bytes) => Some(Constant::int(ty, bytes[index as usize].into())),
            ConstKind::Aggregate(members) => Some(members[index as usize].clone()),
            _ => None,
        }
    }

    /// The constants that an aggregate or expression directly holds.
    pub fn children(&self) -> impl Iterator<Item = &Constant> + Clone {
        let (first, rest): (_, &[Constant]) = match &self.kind {
            ConstKind::Aggregate(members) => (None, members),
            ConstKind::Expr(expr) => match &**expr {
                ConstExpr::Gep { base, indices, .. } => (Some(base), indices),
                ConstExpr::Cast(_, operand) => (Some(operand), &[]),
            },
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    /// Calls `visit` with each global or function that this mentions.
    pub fn for_each_global<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        match &self.kind {
            ConstKind::Global(name) => visit(name),
            _ => self.children().for_each(|child| child.for_each_global(visit)),
        }
    }
}
