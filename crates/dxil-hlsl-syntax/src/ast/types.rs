//! Types as written.

use super::{Enum, Expr, Path, Struct};
use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// Every keyword around the type's name, those that belong to the declaration included.
    pub modifiers: Modifiers,
    pub kind: TypeKind,
    /// Lengths that follow a type without a declarator: in a cast, `sizeof`, a template argument
    /// or a `using`. Outermost first; `None` is `[]`.
    pub dims: Vec<Option<Expr>>,
    /// The `#pragma pack_matrix` in force where the type is written.
    pub pack_matrix: Option<Orientation>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// `void`, `float3`, `Texture2D<float4>`, `ns::S`, `struct S`, `typename T::U`. A lone
    /// `unsigned` is `int` with that modifier.
    Named(Path),
    /// A definition in place: `struct S { ... } s;`.
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    Auto,
    Decltype(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orientation {
    RowMajor,
    ColumnMajor,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u64 {
        const CONST = 1 << 0;
        const VOLATILE = 1 << 1;
        const ROW_MAJOR = 1 << 2;
        const COLUMN_MAJOR = 1 << 3;
        const UNORM = 1 << 4;
        const SNORM = 1 << 5;
        const UNSIGNED = 1 << 6;
        const SIGNED = 1 << 7;
        const GLOBALLYCOHERENT = 1 << 8;
        const REORDERCOHERENT = 1 << 9;
        const PRECISE = 1 << 10;

        const STATIC = 1 << 11;
        const EXTERN = 1 << 12;
        const UNIFORM = 1 << 13;
        const GROUPSHARED = 1 << 14;
        const SHARED = 1 << 15;
        const INLINE = 1 << 16;
        const EXPORT = 1 << 17;

        const IN = 1 << 18;
        const OUT = 1 << 19;
        const INOUT = Self::IN.bits() | Self::OUT.bits();

        const LINEAR = 1 << 20;
        const CENTROID = 1 << 21;
        const NOINTERPOLATION = 1 << 22;
        const NOPERSPECTIVE = 1 << 23;
        const SAMPLE = 1 << 24;
        const CENTER = 1 << 25;

        const POINT = 1 << 26;
        const LINE = 1 << 27;
        const TRIANGLE = 1 << 28;
        const LINEADJ = 1 << 29;
        const TRIANGLEADJ = 1 << 30;

        const INDICES = 1 << 31;
        const VERTICES = 1 << 32;
        const PRIMITIVES = 1 << 33;
        const PAYLOAD = 1 << 34;

        /// `struct S`, which may name a struct that is defined further down.
        const ELABORATED = 1 << 35;
    }
}
