//! Declarations, in a file, a struct, a `cbuffer` or a body.

use super::{Attribute, Expr, Ident, Path, Type};
use crate::{Name, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decl {
    pub attributes: Vec<Attribute>,
    /// The `template <...>` lists in front, outermost first: two for a member template defined
    /// outside its class template. An empty list marks an explicit specialisation.
    pub templates: Vec<Vec<TemplateParam>>,
    pub kind: DeclKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    /// Variables or fields: `static float a = 1, b[2];`, or `struct { ... } s;`.
    Variables(Declarators),
    /// `typedef T a, b[2];`, or `using a = T;`.
    Typedef(Declarators),
    Function(Box<Function>),
    /// A struct declared or defined with no variable after it.
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    Buffer(Box<Buffer>),
    /// Only within a `cbuffer`. Elsewhere, each declaration of a namespace is an item.
    Namespace(Name, Vec<Decl>),
    /// `template uint f<uint>(uint);` or `template struct S<uint>;`
    Instantiation(Box<DeclKind>),
    /// `using ns::name;`
    Using(Path),
    /// `using namespace ns;`
    UsingNamespace(Path),
    StaticAssert {
        condition: Expr,
        message: Option<Name>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declarators {
    pub ty: Type,
    pub declarators: Vec<Declarator>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declarator {
    /// The `S` of `const int S::count = 2;`.
    pub owner: Option<Box<Path>>,
    /// Empty for a parameter or a bit field without a name.
    pub ident: Ident,
    /// In a specialisation of a variable template.
    pub args: Option<Box<[super::TemplateArg]>>,
    /// Outermost first; `None` is `[]`.
    pub dims: Vec<Option<Expr>>,
    pub annotations: Annotations,
    /// The initializer, or a parameter's default. Braces are an `ExprKind::InitList`.
    pub init: Option<Expr>,
}

/// What follows a name after colons.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Annotations {
    /// As written, with its index: `TEXCOORD3`.
    pub semantic: Option<Ident>,
    /// Several only if they name profiles or different classes.
    pub registers: Vec<Register>,
    pub pack_offset: Option<PackOffset>,
    pub bit_width: Option<Box<Expr>>,
    pub payload_access: Vec<PayloadAccess>,
}

/// `read(caller, miss)` or `write(anyhit)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PayloadAccess {
    pub keyword: Ident,
    pub stages: Vec<Ident>,
}

/// `register(t3, space1)`, `register(space1)` or `register(ps, s0)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub profile: Option<Name>,
    /// The class letter in lower case, and the number. The `n` of `t3[n]` doesn't move it.
    pub slot: Option<(char, u32)>,
    pub space: Option<u32>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackOffset {
    /// 36 for `packoffset(c2.y)`.
    pub bytes: u32,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// Its modifiers hold the function's too: `static`, `inline`, `export`, `precise`.
    pub result: Type,
    /// Qualified for a method defined outside its struct, and with arguments in a specialisation.
    pub path: Path,
    pub params: Vec<Param>,
    /// `const` after the parameters.
    pub is_const: bool,
    /// The result's semantic.
    pub semantic: Option<Ident>,
    /// The braces and all between them, for [`Item::parse_body`](crate::Item::parse_body).
    pub body: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub attributes: Vec<Attribute>,
    pub ty: Type,
    pub declarator: Declarator,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// `interface`, and not `struct` or `class`.
    pub is_interface: bool,
    /// `class`, which shows only in mangled names.
    pub is_class: bool,
    /// Those after the keyword: `struct [raypayload] P`.
    pub attributes: Vec<Attribute>,
    /// With arguments in a specialisation.
    pub path: Option<Path>,
    pub bases: Vec<Type>,
    /// `None` in `struct S;`.
    pub members: Option<Vec<Decl>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enum {
    pub ident: Option<Ident>,
    /// `enum class` or `enum struct`.
    pub is_scoped: bool,
    pub underlying: Option<Type>,
    pub variants: Vec<Variant>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub ident: Ident,
    pub value: Option<Expr>,
}

/// A `cbuffer` or `tbuffer` block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    pub is_tbuffer: bool,
    pub ident: Ident,
    pub registers: Vec<Register>,
    pub members: Vec<Decl>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TemplateParam {
    /// Empty if it has no name.
    pub ident: Ident,
    pub kind: TemplateParamKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemplateParamKind {
    Type {
        default: Option<Type>,
    },
    Value {
        ty: Type,
        default: Option<Expr>,
    },
    /// `template <typename> class C`
    Template {
        default: Option<Type>,
    },
}
