//! Which names are types or templates, as `(a)-b` and `a<b>(c)` can't be parsed without knowing.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::ast::{Decl, DeclKind, Path, Struct, TemplateParam, TemplateParamKind, TypeKind};
use crate::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Type,
    TypeTemplate,
    /// Of functions or of variables.
    ValueTemplate,
    /// A variable, an enumerator or a plain function.
    Value,
    /// The parser falls back on the built-in types, and then on the look of the code.
    Unknown,
}

/// The names around a function's body.
pub trait Scope {
    /// What `path` is, whose last segment has no arguments yet. The parser asks about nothing that
    /// the body, the function's parameters or the template parameters declare.
    fn classify(&self, path: &Path) -> NameKind;

    /// As [`Unit::kind_of`](crate::Unit::kind_of).
    fn kind_of(&self, name: Name) -> Option<NameKind>;
}

/// The name under which a method template is filed too, apart from functions outside structs.
pub(crate) fn as_method(name: Name) -> Name {
    Name::new(&format!(".{name}"))
}

impl NameKind {
    pub(super) fn is_type(self) -> bool {
        matches!(self, NameKind::Type | NameKind::TypeTemplate)
    }
}

/// What the declarations so far say of names.
#[derive(Default)]
pub(super) struct Declared {
    visible: FxHashMap<Name, NameKind>,
    /// All types and templates, for qualified names.
    pub anywhere: FxHashMap<Name, NameKind>,
}

#[derive(Default)]
pub(super) struct Names<'a> {
    pub own: Declared,
    /// What each declaration that is visible replaced.
    shadowed: Vec<(Name, Option<NameKind>)>,
    /// The names around a body.
    outer: Option<&'a dyn Scope>,
    /// The names before a chunk.
    pub earlier: Option<&'a Declared>,
    /// What was looked up in `earlier`.
    pub asked: RefCell<Vec<Name>>,
    /// Each call of [`Self::declare_member`].
    pub members: Vec<(Name, NameKind)>,
}

impl Declared {
    /// The name's kind where it is visible, and anywhere.
    pub fn kinds(&self, name: Name) -> [Option<NameKind>; 2] {
        [&self.visible, &self.anywhere].map(|table| table.get(&name).copied())
    }

    pub fn add_member(&mut self, name: Name, kind: NameKind) {
        let known = self.anywhere.entry(name).or_insert(kind);
        *known = first_or_template(*known, kind);
    }
}

/// Of two members with one name, the kind that counts.
fn first_or_template(first: NameKind, second: NameKind) -> NameKind {
    if second == NameKind::TypeTemplate { second } else { first }
}

impl<'a> Names<'a> {
    pub fn within(outer: Option<&'a dyn Scope>) -> Self {
        Names { outer, ..Names::default() }
    }

    pub fn classify(&self, path: &Path) -> NameKind {
        let name = path.last.ident.name;
        let is_plain = !path.global && path.qualifiers.is_empty();
        let own = |table: &FxHashMap<Name, NameKind>| table.get(&name).copied();
        if let Some(kind) = own(&self.own.visible).filter(|_| is_plain) {
            return kind;
        }
        let [visible, anywhere] = self.earlier_kinds(name);
        let outer =
            || self.outer.map(|scope| scope.classify(path)).filter(|&it| it != NameKind::Unknown);
        (visible.filter(|_| is_plain))
            .or_else(outer)
            .or_else(|| {
                anywhere.into_iter().chain(own(&self.own.anywhere)).reduce(first_or_template)
            })
            .or_else(|| builtin_type(name.as_str()).filter(|_| path.qualifiers.is_empty()))
            .unwrap_or(NameKind::Unknown)
    }

    fn earlier_kinds(&self, name: Name) -> [Option<NameKind>; 2] {
        self.earlier.map_or([None; 2], |earlier| {
            self.asked.borrow_mut().push(name);
            earlier.kinds(name)
        })
    }

    /// Whether it is one in any struct or object.
    pub fn is_method_template(&self, name: Name) -> bool {
        let filed = as_method(name);
        matches!(name.as_str(), "Load" | "Store" | "GetAttributes")
            || self.own.anywhere.contains_key(&filed)
            || self.earlier_kinds(filed)[1].is_some()
            || self.outer.is_some_and(|scope| scope.kind_of(filed).is_some())
    }

    pub fn declare_method_template(&mut self, name: Name) {
        let filed = as_method(name);
        self.members.push((filed, NameKind::ValueTemplate));
        self.own.add_member(filed, NameKind::ValueTemplate);
    }

    /// Declares a name that can be reached from outside its scope.
    pub fn declare_member(&mut self, name: Name, kind: NameKind) {
        self.members.push((name, kind));
        self.own.add_member(name, kind);
        self.declare(name, kind);
    }

    pub fn declare(&mut self, name: Name, kind: NameKind) {
        self.shadowed.push((name, self.own.visible.insert(name, kind)));
    }

    /// What was declared and is visible.
    pub fn visible(&self) -> impl Iterator<Item = (Name, NameKind)> {
        self.own.visible.iter().map(|(&name, &kind)| (name, kind))
    }

    pub fn declare_template_param(&mut self, param: &TemplateParam) {
        let kind = match param.kind {
            TemplateParamKind::Type { .. } => NameKind::Type,
            TemplateParamKind::Value { .. } => NameKind::Value,
            TemplateParamKind::Template { .. } => NameKind::TypeTemplate,
        };
        self.declare(param.ident.name, kind);
    }

    /// Returns what [`Self::leave`] needs.
    pub fn enter(&self) -> usize {
        self.shadowed.len()
    }

    pub fn leave(&mut self, scope: usize) {
        for (name, old) in self.shadowed.drain(scope..).rev() {
            match old {
                Some(kind) => self.own.visible.insert(name, kind),
                None => self.own.visible.remove(&name),
            };
        }
    }

    /// Declares the template parameters, fields and parameters in `decl` that `body` can see.
    pub fn declare_around(&mut self, decl: &Decl, body: Span) {
        if body.start < decl.span.start || decl.span.end < body.end {
            return;
        }
        decl.templates.iter().flatten().for_each(|param| self.declare_template_param(param));
        match &decl.kind {
            DeclKind::Function(function) => {
                for param in &function.params {
                    self.declare(param.declarator.ident.name, NameKind::Value);
                }
            }
            DeclKind::Struct(record) => self.declare_fields(record, body),
            DeclKind::Variables(it) | DeclKind::Typedef(it) => {
                if let TypeKind::Struct(record) = &it.ty.kind {
                    self.declare_fields(record, body);
                }
            }
            DeclKind::Namespace(_, members) => {
                members.iter().for_each(|it| self.declare_around(it, body))
            }
            DeclKind::Buffer(buffer) => {
                buffer.members.iter().for_each(|it| self.declare_around(it, body))
            }
            _ => {}
        }
    }

    fn declare_fields(&mut self, record: &Struct, body: Span) {
        let members = record.members.as_deref().unwrap_or_default();
        for member in members {
            if let DeclKind::Variables(fields) = &member.kind {
                fields
                    .declarators
                    .iter()
                    .for_each(|it| self.declare(it.ident.name, NameKind::Value));
            }
        }
        members.iter().for_each(|member| self.declare_around(member, body));
    }
}

#[rustfmt::skip]
const SCALARS: [&str; 21] = [
    "float", "int", "uint", "bool", "half", "double", "dword", "min16float", "min16int", "min16uint",
    "min10float", "min12int", "float16_t", "float32_t", "float64_t", "int16_t", "int32_t", "int64_t",
    "uint16_t", "uint32_t", "uint64_t",
];

fn builtin_type(name: &str) -> Option<NameKind> {
    let mut shapes = SCALARS.iter().filter_map(|scalar| name.strip_prefix(scalar));
    if shapes
        .any(|it| matches!(it.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']))
    {
        return Some(NameKind::Type);
    }
    let object =
        ["RW", "RasterizerOrdered", "Feedback"].iter().find_map(|it| name.strip_prefix(it));
    match object.unwrap_or(name) {
        "vector"
        | "matrix"
        | "Buffer"
        | "StructuredBuffer"
        | "AppendStructuredBuffer"
        | "ConsumeStructuredBuffer"
        | "ConstantBuffer"
        | "TextureBuffer"
        | "Texture1D"
        | "Texture1DArray"
        | "Texture2D"
        | "Texture2DArray"
        | "Texture2DMS"
        | "Texture2DMSArray"
        | "Texture3D"
        | "TextureCube"
        | "TextureCubeArray"
        | "InputPatch"
        | "OutputPatch"
        | "PointStream"
        | "LineStream"
        | "TriangleStream"
        | "DispatchNodeInputRecord"
        | "GroupNodeInputRecords"
        | "ThreadNodeInputRecord"
        | "NodeOutput"
        | "NodeOutputArray"
        | "GroupNodeOutputRecords"
        | "ThreadNodeOutputRecords"
        | "RayQuery" => Some(NameKind::TypeTemplate),
        "void"
        | "ByteAddressBuffer"
        | "SamplerState"
        | "SamplerComparisonState"
        | "sampler"
        | "RaytracingAccelerationStructure"
        | "RayDesc"
        | "BuiltInTriangleIntersectionAttributes"
        | "int8_t4_packed"
        | "uint8_t4_packed" => Some(NameKind::Type),
        _ => None,
    }
}
