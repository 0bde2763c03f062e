//! HLSL's types. A [`Type`] is a small copy; [`Types`] holds what the compound ones consist of.

mod convert;
mod layout;
mod nominal;
mod numeric;
mod object;
mod payload;
mod predefined;

use std::ops::Index;

use la_arena::Idx;

pub(crate) use self::convert::Conversion;
pub(crate) use self::layout::{Packer, Packing};
pub(crate) use self::nominal::*;
pub(crate) use self::numeric::{Numeric, Scalar, Shape};
pub(crate) use self::object::{Access, Object, ObjectKind, SUBOBJECTS};
pub(crate) use self::payload::PayloadAccess;
use crate::identity::DeclId;
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Numeric(Numeric),
    Array(Idx<Array>),
    Struct(StructId),
    Enum(EnumId),
    Object(Idx<Object>),
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    pub element: Type,
    /// 0 for `[]`.
    pub len: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Qualified {
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Param {
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Passing {
    In,
    Out,
    InOut,
    /// No copy: `this`, a `groupshared` parameter, or the target of an atomic operation.
    Reference,
}

/// What a declaration says about its storage without making it a type of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    pub precise: bool,
    pub coherent: bool,
    pub reorder_coherent: bool,
    /// Of the matrices in it or in its elements. `None` leaves it to the default.
    pub row_major: Option<bool>,
    pub norm: Option<Norm>,
    /// A patch is an array that knows where it comes from.
    pub patch: Option<Patch>,
    /// The `typedef` that names the type, or an array's elements, for a debugger to show.
    pub alias: Option<dxil_hlsl_syntax::Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Patch {
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Norm {
    Unorm,
    Snorm,
}

/// A summary of what a type flattens to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contents {
    /// Scalars and objects.
    pub leaves: usize,
    /// How many arrays and structs lie one inside the other.
    pub depth: u32,
    /// Whether a variable lives in memory and is passed by pointer: it has an array, or so many
    /// members that copying them at each call would cost too much.
    pub is_in_memory: bool,
    pub has_number: bool,
    /// Whether a field at any depth is `precise`.
    pub has_precise: bool,
    pub has_bit_field: bool,
    /// One of more than four lanes.
    pub has_long_vector: bool,
    /// How many of the leaves are objects, where an array without a length has one element.
    pub object_fields: u32,
}

/// Threads share it, and it only grows.
#[derive(Default)]
pub(crate) struct Types {
    structs: Table<(Option<DeclId>, Vec<TemplateArg>), StructSlot>,
    pub enums: Table<DeclId, Enum>,
    arrays: Table<Array, Array>,
    objects: Table<Object, Object>,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Qualified {
        Qualified { ty, qualifiers: Qualifiers::default() }
    }
}

impl Type {
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const INT: Type = Type::scalar(Scalar::I32);
    pub const UINT: Type = Type::scalar(Scalar::U32);
    pub const FLOAT: Type = Type::scalar(Scalar::F32);

    pub const fn scalar(scalar: Scalar) -> Type {
        Type::Numeric(Numeric::new(scalar, Shape::Scalar))
    }

    /// A scalar for one lane, and a vector for more.
    pub fn vector(scalar: Scalar, lanes: usize) -> Type {
        Type::Numeric(Numeric::new(scalar, Shape::of_lanes(lanes)))
    }

    pub fn as_numeric(self) -> Option<Numeric> {
        match self {
            Type::Numeric(numeric) => Some(numeric),
            _ => None,
        }
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(_) | Type::Struct(_))
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Type {
        Type::Numeric(numeric)
    }
}

impl Types {
    pub fn array(&self, element: Type, len: u32) -> Type {
        let array = Array { element, len };
        Type::Array(self.arrays.intern(array, || array))
    }

    pub fn object(&self, object: Object) -> Type {
        Type::Object(self.objects.intern(object, || object))
    }

    pub fn as_object(&self, ty: Type) -> Option<Object> {
        match ty {
            Type::Object(id) => Some(self[id]),
            _ => None,
        }
    }

    /// The numbers that a value is made of, where an enum is its underlying integer.
    pub fn numeric(&self, ty: Type) -> Option<Numeric> {
        match ty {
            Type::Enum(id) => Some(Numeric::new(self[id].underlying, Shape::Scalar)),
            _ => ty.as_numeric(),
        }
    }

    /// What is left under all of the array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self[id].element;
        }
        ty
    }

    /// An array's lengths, outermost first.
    pub fn lengths(&self, ty: Type) -> impl Iterator<Item = u32> {
        let array = |ty| if let Type::Array(id) = ty { Some(self[id]) } else { None };
        std::iter::successors(array(ty), move |outer| array(outer.element)).map(|array| array.len)
    }

    pub fn contents(&self, ty: Type) -> Contents {
        let none = Contents::default();
        match ty {
            Type::Void | Type::String => none,
            Type::Numeric(n) => {
                let has_long_vector = matches!(n.shape, Shape::Vector(5..));
                Contents { leaves: n.lanes(), has_number: true, has_long_vector, ..none }
            }
            Type::Enum(_) => Contents { leaves: 1, has_number: true, ..none },
            Type::Object(_) => Contents { leaves: 1, object_fields: 1, ..none },
            Type::Struct(id) => self[id].contents,
            Type::Array(id) => {
                let element = self.contents(self[id].element);
                let leaves = element.leaves.saturating_mul(self[id].len as usize);
                let object_fields = element.object_fields.saturating_mul(self[id].len.max(1));
                Contents {
                    leaves,
                    object_fields,
                    depth: element.depth + 1,
                    is_in_memory: true,
                    ..element
                }
            }
        }
    }

    /// Whether an object of such a kind is within `ty`.
    pub fn holds(&self, ty: Type, is_wanted: fn(ObjectKind) -> bool) -> bool {
        match self.innermost(ty) {
            Type::Object(id) => is_wanted(self[id].kind),
            Type::Struct(id) => {
                self[id].contents.object_fields > 0
                    && self[id].fields.iter().any(|it| self.holds(it.ty, is_wanted))
            }
            _ => false,
        }
    }

    /// Whether it can pass between shaders, as a payload, a hit's attributes or a node's record.
    pub fn is_payload(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(id) if self[id].is_complete && self[id].contents.object_fields == 0 && !self[id].contents.has_long_vector)
    }

    /// Those of the object's type, and of its record's declaration.
    pub fn node_flags(&self, object: Object) -> dxil_spec::NodeFlags {
        let mut flags = object.node_flags().unwrap_or_default();
        let is_tracked = matches!(object.element, Type::Struct(id) if self[id].tracks_sharing);
        flags.set(dxil_spec::NodeFlags::TRACKS_SHARING, is_tracked);
        flags
    }

    pub fn leaf_count(&self, ty: Type) -> usize {
        self.contents(ty).leaves
    }

    /// How many leaves come before a field.
    pub fn first_leaf(&self, id: StructId, field: usize) -> usize {
        self[id].first_leaves[field]
    }

    /// The scalars and objects that `ty` flattens to, in order, with matrices by rows.
    pub fn leaves(&self, ty: Type) -> Vec<Type> {
        let mut leaves = Vec::new();
        self.push_leaves(ty, &mut leaves);
        leaves
    }

    fn push_leaves(&self, ty: Type, leaves: &mut Vec<Type>) {
        match ty {
            Type::Void | Type::String => {}
            _ if self.leaf_count(ty) == 0 => {}
            Type::Numeric(n) => leaves.extend((0..n.lanes()).map(|_| Type::scalar(n.scalar))),
            Type::Enum(id) => leaves.push(Type::scalar(self[id].underlying)),
            Type::Object(_) => leaves.push(ty),
            Type::Struct(id) => self[id].fields.iter().for_each(|f| self.push_leaves(f.ty, leaves)),
            Type::Array(id) => {
                (0..self[id].len).for_each(|_| self.push_leaves(self[id].element, leaves));
            }
        }
    }

    pub fn base_of(&self, id: StructId) -> Option<StructId> {
        match self[id].fields.first()?.ty {
            Type::Struct(base) if self[id].has_base => Some(base),
            _ => None,
        }
    }

    /// How many steps of inheritance lead from `derived` to `base`.
    pub fn base_distance(&self, derived: StructId, base: StructId) -> Option<usize> {
        std::iter::successors(Some(derived), |&id| self.base_of(id)).position(|id| id == base)
    }

    /// The type as a user writes it.
    pub fn display(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::String => "string".into(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Struct(id) => self[id].name.clone(),
            Type::Enum(id) => self[id].name.clone(),
            Type::Object(id) => match self[id].element {
                Type::Void if self[id].count > 0 => {
                    format!("{}<{}>", self[id].name(), self[id].count)
                }
                Type::Void => self[id].name(),
                element if self[id].count > 0 => {
                    format!("{}<{}, {}>", self[id].name(), self.display(element), self[id].count)
                }
                element => format!("{}<{}>", self[id].name(), self.display(element)),
            },
            Type::Array(_) => {
                let brackets = |len| if len == 0 { "[]".to_owned() } else { format!("[{len}]") };
                self.display(self.innermost(ty))
                    + &self.lengths(ty).map(brackets).collect::<String>()
            }
        }
    }
}

macro_rules! index {
    ($($arena:ident: $item:ty),*) => {$(
        impl Index<Idx<$item>> for Types {
            type Output = $item;

            fn index(&self, id: Idx<$item>) -> &$item {
                &self.$arena[id]
            }
        }
    )*};
}

index!(enums: Enum, arrays: Array, objects: Object);
