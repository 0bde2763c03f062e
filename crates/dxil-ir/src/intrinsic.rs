//! Intrinsics: calls that the compiler knows by name.

mod dx;
mod llvm;

pub use dx::{Dx, HandleFlags};
pub use llvm::Llvm;

use crate::{Effects, Op, Type};

#[derive(Debug)]
pub struct IntrinsicInfo {
    /// The name without the suffix that mangles types.
    pub name: &'static str,
    pub params: &'static [Shape],
    pub ret: Shape,
    pub effects: Effects,
    /// On vectors it works lane by lane, and scalar arguments apply to every lane.
    pub lanewise: bool,
}

/// What the verifier demands of an argument or result, so that later code can index freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A float or a vector of floats. All `F`, `I` and `T` of one call are the same type.
    F,
    /// An integer or a vector of integers.
    I,
    /// Any scalar or vector of numbers.
    T,
    /// The element type of `F`, `I` or `T`.
    Element,
    /// As many lanes of `i1` as `F`, `I` or `T` has.
    Bools,
    /// As many lanes of some integer.
    Ints,
    /// As many lanes of some float.
    Floats,
    /// `{I, Bools}`.
    Checked,
    Void,
    I1,
    I8,
    I32,
    F32,
    /// A scalar integer of any width.
    Int,
    /// A scalar integer constant of any width.
    Immediate,
    Ptr,
    /// A target extension type.
    Handle,
    Any,
    /// Any further arguments.
    Rest,
}

impl Op {
    /// The intrinsic with the longest name that is `name` or a prefix of it ending before a dot.
    pub fn from_intrinsic_name(name: &str) -> Option<Op> {
        if !name.starts_with("llvm.") && !name.starts_with("dx.ext.") {
            return None;
        }
        std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0)).find_map(|name| {
            Dx::from_name(name).map(Op::Dx).or_else(|| Llvm::from_name(name).map(Op::Llvm))
        })
    }
}

impl IntrinsicInfo {
    /// Whether a call fits. Each argument is its type and whether it is a constant integer.
    pub fn accepts(&self, ret: Type, args: &[(Type, bool)]) -> bool {
        let (fixed, open) = match self.params {
            [fixed @ .., Shape::Rest] => (fixed, true),
            fixed => (fixed, false),
        };
        if args.len() < fixed.len() || (args.len() > fixed.len() && !open) {
            return false;
        }
        let pairs = || fixed.iter().zip(args.iter().copied()).chain([(&self.ret, (ret, false))]);
        let overload = pairs().find(|(shape, _)| matches!(shape, Shape::F | Shape::I | Shape::T));
        let overload = overload.map_or(ret, |(_, (ty, _))| ty);
        pairs().all(|(shape, (ty, immediate))| shape.accepts(ty, immediate, overload))
    }
}

impl Shape {
    fn accepts(self, ty: Type, immediate: bool, overload: Type) -> bool {
        let scalar = ty.scalar();
        let same_lanes = || ty == overload.with_scalar(scalar);
        match self {
            Shape::F => ty == overload && scalar.is_float(),
            Shape::I => ty == overload && scalar.is_int(),
            Shape::T => ty == overload && ty.bits().is_some(),
            Shape::Element => ty == overload.scalar(),
            Shape::Bools => scalar == Type::I1 && same_lanes(),
            Shape::Ints => scalar.is_int() && same_lanes(),
            Shape::Floats => scalar.is_float() && same_lanes(),
            Shape::Checked => ty == Type::tuple(&[overload, overload.with_scalar(Type::I1)]),
            Shape::Void => ty == Type::VOID,
            Shape::I1 => ty == Type::I1,
            Shape::I8 => ty == Type::I8,
            Shape::I32 => ty == Type::I32,
            Shape::F32 => ty == Type::F32,
            Shape::Int => ty.is_int(),
            Shape::Immediate => immediate,
            Shape::Ptr => ty.is_ptr(),
            Shape::Handle => ty.as_target().is_some(),
            Shape::Any | Shape::Rest => true,
        }
    }
}

/// Defines an enum of intrinsics from rows `Variant "name" (params) -> ret [properties];`, where
/// the properties are `LANEWISE` and the names of [`Effects`].
macro_rules! intrinsics {
    ($(#[$doc:meta])* $name:ident { $(
        $(#[$row_doc:meta])*
        $variant:ident $text:literal ($($param:ident),*) -> $ret:ident [$($property:ident)*];
    )* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$row_doc])* $variant),*
        }

        impl $name {
            pub(crate) const ALL: &[$name] = &[$($name::$variant),*];

            #[inline]
            pub fn info(self) -> &'static $crate::IntrinsicInfo {
                use $crate::{Effects, IntrinsicInfo, Shape, intrinsic::property};
                static TABLE: &[IntrinsicInfo] = &[$(IntrinsicInfo {
                    name: $text,
                    params: &[$(Shape::$param),*],
                    ret: Shape::$ret,
                    effects: Effects::from_bits_truncate(0 $(| property::$property)*),
                    lanewise: property::is_lanewise(0 $(| property::$property)*),
                }),*];
                &TABLE[self as usize]
            }

            pub(super) fn from_name(name: &str) -> Option<$name> {
                match name {
                    $($text => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
use intrinsics;

mod property {
    use crate::Effects;

    pub(super) const READS: u8 = Effects::READS.bits();
    pub(super) const WRITES: u8 = Effects::WRITES.bits();
    pub(super) const CONVERGENT: u8 = Effects::CONVERGENT.bits();
    pub(super) const LANEWISE: u8 = 0x80;

    pub(super) const fn is_lanewise(properties: u8) -> bool {
        properties & LANEWISE != 0
    }
}
