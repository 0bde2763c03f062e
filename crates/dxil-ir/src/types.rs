//! Types, stored once for the process and compared by structure.
//!
//! A [`Type`] has no number, so it cannot depend on edit history, and no table, so a function can
//! be inlined into another without remapping. The price is that a distinct type is never freed.

use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    sync::{LazyLock, OnceLock},
};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::data_layout::Extents;

#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Half,
    Float,
    Double,
    /// An opaque pointer into an address space.
    Ptr(u32),
    /// A pointer of LLVM 3.7: pointee and address space. Only lowered code has these.
    TypedPtr(Type, u32),
    Vector(Type, u32),
    Array(Type, u64),
    Struct(StructType<'a>),
    /// A named struct without a body.
    Opaque(&'a str),
    Function(FunctionType<'a>),
    Target(TargetType<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructType<'a> {
    pub name: Option<&'a str>,
    pub fields: &'a [Type],
    pub packed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType<'a> {
    pub ret: Type,
    pub params: &'a [Type],
    pub variadic: bool,
}

/// `target("name", types..., ints...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetType<'a> {
    pub name: &'a str,
    pub types: &'a [Type],
    pub ints: &'a [u32],
}

struct TypeData {
    kind: TypeKind<'static>,
    /// A hash of the structure, so that maps keyed by types never see an address.
    hash: u64,
    depth: u32,
    extents: Extents,
}

macro_rules! primitives {
    ($($name:ident = $kind:ident $(($payload:literal))?, $hash:literal, $bytes:literal;)*) => {
        $(static $name: TypeData = TypeData {
            kind: TypeKind::$kind $(($payload))?,
            hash: $hash,
            depth: 0,
            extents: Extents::of_scalar($bytes),
        };)*

        impl Type {
            $(pub const $name: Type = Type(&$name);)*

            #[inline]
            fn primitive(kind: TypeKind<'_>) -> Option<Type> {
                match kind {
                    $(TypeKind::$kind $(($payload))? => Some(Type::$name),)*
                    _ => None,
                }
            }
        }
    };
}

primitives! {
    VOID = Void, 1, 0;
    LABEL = Label, 2, 0;
    METADATA = Metadata, 3, 0;
    TOKEN = Token, 4, 0;
    I1 = Int(1), 5, 4;
    I8 = Int(8), 6, 1;
    I16 = Int(16), 7, 2;
    I32 = Int(32), 8, 4;
    I64 = Int(64), 9, 8;
    F16 = Half, 10, 2;
    F32 = Float, 11, 4;
    F64 = Double, 12, 8;
    PTR = Ptr(0), 13, 4;
}

static TYPES: LazyLock<DashMap<u64, SmallVec<[Type; 1]>, FxBuildHasher>> =
    // The default shard count would ask the system for its number of cores at start-up.
    LazyLock::new(|| DashMap::with_hasher_and_shard_amount(FxBuildHasher, 64));

impl Type {
    /// The widest integer type.
    pub const MAX_INT_BITS: u32 = 128;
    /// Front ends refuse deeper nesting, so code may recurse over a type.
    pub const MAX_DEPTH: u32 = 128;

    #[inline]
    pub fn new(kind: TypeKind<'_>) -> Type {
        Type::primitive(kind).unwrap_or_else(|| Type::intern(kind))
    }

    fn intern(kind: TypeKind<'_>) -> Type {
        let hash = FxBuildHasher.hash_one(kind);
        let find = |bucket: &[Type]| bucket.iter().copied().find(|ty| ty.0.kind == kind);
        if let Some(ty) = TYPES.get(&hash).and_then(|bucket| find(&bucket)) {
            return ty;
        }
        let mut bucket = TYPES.entry(hash).or_default();
        find(&bucket).unwrap_or_else(|| {
            let kind = kind.leak();
            let depth = kind.children().map(|child| child.depth() + 1).max().unwrap_or(0);
            let data = TypeData { kind, hash, depth, extents: Extents::of(kind) };
            let ty = Type(Box::leak(Box::new(data)));
            bucket.push(ty);
            ty
        })
    }

    #[inline]
    pub fn int(bits: u32) -> Type {
        Type::new(TypeKind::Int(bits))
    }

    #[inline]
    pub fn ptr(address_space: u32) -> Type {
        Type::new(TypeKind::Ptr(address_space))
    }

    pub fn typed_ptr(pointee: Type, address_space: u32) -> Type {
        Type::new(TypeKind::TypedPtr(pointee, address_space))
    }

    #[inline]
    pub fn vector(element: Type, lanes: u32) -> Type {
        /// Of each primitive, by its hash. They are asked for too often to be looked up.
        static SHORT: [[OnceLock<Type>; 5]; 14] = [const { [const { OnceLock::new() }; 5] }; 14];
        let intern = || Type::new(TypeKind::Vector(element, lanes));
        match Type::primitive(element.kind()) {
            Some(_) if lanes < 5 => {
                *SHORT[element.0.hash as usize][lanes as usize].get_or_init(intern)
            }
            _ => intern(),
        }
    }

    pub fn array(element: Type, len: u64) -> Type {
        Type::new(TypeKind::Array(element, len))
    }

    /// A literal struct that is not packed.
    pub fn tuple(fields: &[Type]) -> Type {
        Type::new(TypeKind::Struct(StructType { name: None, fields, packed: false }))
    }

    /// A named struct that is not packed.
    pub fn named_struct(name: &str, fields: &[Type]) -> Type {
        Type::new(TypeKind::Struct(StructType { name: Some(name), fields, packed: false }))
    }

    pub fn function(ret: Type, params: &[Type]) -> Type {
        Type::new(TypeKind::Function(FunctionType { ret, params, variadic: false }))
    }

    pub fn target(name: &str, types: &[Type], ints: &[u32]) -> Type {
        Type::new(TypeKind::Target(TargetType { name, types, ints }))
    }

    #[inline]
    pub fn kind(self) -> TypeKind<'static> {
        self.0.kind
    }

    pub fn depth(self) -> u32 {
        self.0.depth
    }

    pub(crate) fn extents(self) -> &'static Extents {
        &self.0.extents
    }

    /// The types that this one is directly made of.
    pub fn children(self) -> impl Iterator<Item = Type> {
        self.kind().children()
    }

    /// The width of a scalar integer.
    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub fn is_int(self) -> bool {
        self.int_bits().is_some()
    }

    /// Whether this is a scalar `half`, `float` or `double`.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Half | TypeKind::Float | TypeKind::Double)
    }

    #[inline]
    pub fn is_ptr(self) -> bool {
        self.address_space().is_some()
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector(..))
    }

    /// Whether this is an array or a struct.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Array(..) | TypeKind::Struct(_))
    }

    /// Whether memory can hold a value of this type.
    #[inline]
    pub fn is_sized(self) -> bool {
        use TypeKind::*;
        !matches!(self.kind(), Void | Label | Metadata | Token | Opaque(_) | Function(_))
    }

    #[inline]
    pub fn address_space(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Ptr(space) | TypeKind::TypedPtr(_, space) => Some(space),
            _ => None,
        }
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar(self) -> Type {
        match self.kind() {
            TypeKind::Vector(element, _) => element,
            _ => self,
        }
    }

    /// A vector's length; 1 for any other type.
    #[inline]
    pub fn lanes(self) -> u32 {
        match self.kind() {
            TypeKind::Vector(_, lanes) => lanes,
            _ => 1,
        }
    }

    /// The type of this shape, scalar or vector, with another element.
    #[inline]
    pub fn with_scalar(self, scalar: Type) -> Type {
        match self.kind() {
            TypeKind::Vector(_, lanes) => Type::vector(scalar, lanes),
            _ => scalar,
        }
    }

    /// The width of a number or a vector of numbers, which is what `bitcast` preserves.
    #[inline]
    pub fn bits(self) -> Option<u32> {
        let lane = match self.scalar().kind() {
            TypeKind::Int(bits) => bits,
            TypeKind::Half => 16,
            TypeKind::Float => 32,
            TypeKind::Double => 64,
            _ => return None,
        };
        lane.checked_mul(self.lanes())
    }

    /// How many members a vector, array or struct has.
    #[inline]
    pub fn member_count(self) -> Option<u64> {
        match self.kind() {
            TypeKind::Vector(_, lanes) => Some(lanes.into()),
            TypeKind::Array(_, len) => Some(len),
            TypeKind::Struct(it) => Some(it.fields.len() as u64),
            _ => None,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector.
    #[inline]
    pub fn member(self, index: u64) -> Option<Type> {
        match self.kind() {
            TypeKind::Vector(element, _) | TypeKind::Array(element, _) => Some(element),
            TypeKind::Struct(it) => it.fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    #[inline]
    pub fn as_struct(self) -> Option<StructType<'static>> {
        match self.kind() {
            TypeKind::Struct(it) => Some(it),
            _ => None,
        }
    }

    #[inline]
    pub fn as_function(self) -> Option<FunctionType<'static>> {
        match self.kind() {
            TypeKind::Function(it) => Some(it),
            _ => None,
        }
    }

    #[inline]
    pub fn as_target(self) -> Option<TargetType<'static>> {
        match self.kind() {
            TypeKind::Target(it) => Some(it),
            _ => None,
        }
    }

    /// What nested arrays hold, and their lengths, outermost first.
    pub fn without_arrays(mut self) -> (Type, Vec<u64>) {
        let mut lengths = Vec::new();
        while let TypeKind::Array(element, length) = self.kind() {
            lengths.push(length);
            self = element;
        }
        (self, lengths)
    }

    /// Of a typed pointer.
    pub fn pointee(self) -> Option<Type> {
        if let TypeKind::TypedPtr(pointee, _) = self.kind() { Some(pointee) } else { None }
    }

    /// The name of a named or opaque struct.
    pub fn struct_name(self) -> Option<&'static str> {
        match self.kind() {
            TypeKind::Struct(it) => it.name,
            TypeKind::Opaque(name) => Some(name),
            _ => None,
        }
    }
}

impl<'a> TypeKind<'a> {
    fn children(self) -> impl Iterator<Item = Type> + use<'a> {
        let (first, rest): (_, &[Type]) = match self {
            TypeKind::TypedPtr(ty, _) | TypeKind::Vector(ty, _) | TypeKind::Array(ty, _) => {
                (Some(ty), &[])
            }
            TypeKind::Struct(it) => (None, it.fields),
            TypeKind::Function(it) => (Some(it.ret), it.params),
            TypeKind::Target(it) => (None, it.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    fn leak(self) -> TypeKind<'static> {
        use TypeKind::*;
        let text = |text: &str| &*Box::leak(Box::<str>::from(text));
        let types = |types: &[Type]| &*Box::leak(Box::<[Type]>::from(types));
        match self {
            Void => Void,
            Label => Label,
            Metadata => Metadata,
            Token => Token,
            Int(bits) => Int(bits),
            Half => Half,
            Float => Float,
            Double => Double,
            Ptr(space) => Ptr(space),
            TypedPtr(pointee, space) => TypedPtr(pointee, space),
            Vector(element, lanes) => Vector(element, lanes),
            Array(element, len) => Array(element, len),
            Struct(StructType { name, fields, packed }) => {
                Struct(StructType { name: name.map(text), fields: types(fields), packed })
            }
            Opaque(name) => Opaque(text(name)),
            Function(FunctionType { ret, params, variadic }) => {
                Function(FunctionType { ret, params: types(params), variadic })
            }
            Target(it) => Target(TargetType {
                name: text(it.name),
                types: types(it.types),
                ints: Box::leak(Box::from(it.ints)),
            }),
        }
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
