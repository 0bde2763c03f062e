//! The members of buffers, and their types.

use std::sync::Arc;

use dxil_ir::{Module, TypeKind};
use dxil_spec::{Contents, ElementType, ResourceClass, ResourceKind, ShaderFlags};
use rustc_hash::FxHashMap;

use super::{Binding, Members, bindings};
use crate::annotations::{Annotations, Field, align_to};
use crate::metadata::{Metadata, ResourceRecord};

const ROW: u32 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    pub name: String,
    pub kind: BufferKind,
    /// An index into [`Reflection::bindings`](super::Reflection::bindings).
    pub binding: usize,
    pub size: u32,
    /// A structured buffer has one, `$Element`.
    pub variables: Arc<[Variable]>,
}

/// `D3D_CBUFFER_TYPE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    Constant = 0,
    Texture = 1,
    Structured = 3,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    /// Whether the code may read it.
    pub is_used: bool,
    pub ty: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// Such as `float4x4`. It is `None` if the container has no reflection.
    pub name: Option<String>,
    pub class: Class,
    pub base: BaseType,
    pub rows: u32,
    /// Of a struct, all its scalars. Of a bit field, its width.
    pub columns: u32,
    /// Of all the dimensions of an array together, or else 0.
    pub elements: u32,
    /// From the start of the struct around it: in bytes, or for a bit field in bits.
    pub offset: u32,
    /// Of a struct, or of an integer that holds bit fields.
    pub members: Members,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    pub name: String,
    pub ty: Type,
}

/// `D3D_SHADER_VARIABLE_CLASS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    #[default]
    Scalar = 0,
    Vector = 1,
    RowMajorMatrix = 2,
    ColumnMajorMatrix = 3,
    Object = 4,
    Struct = 5,
    BitField = 8,
}

/// `D3D_SHADER_VARIABLE_TYPE`. An object has one of the numbers that have no name here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BaseType(pub u32);

impl BaseType {
    pub const VOID: BaseType = BaseType(0);
    pub const BOOL: BaseType = BaseType(1);
    pub const INT: BaseType = BaseType(2);
    pub const FLOAT: BaseType = BaseType(3);
    pub const UINT: BaseType = BaseType(19);
    pub const DOUBLE: BaseType = BaseType(39);
    pub const MIN16_FLOAT: BaseType = BaseType(54);
    pub const MIN16_INT: BaseType = BaseType(56);
    pub const MIN16_UINT: BaseType = BaseType(57);
    pub const INT16: BaseType = BaseType(58);
    pub const UINT16: BaseType = BaseType(59);
    pub const FLOAT16: BaseType = BaseType(60);
    pub const INT64: BaseType = BaseType(61);
    pub const UINT64: BaseType = BaseType(62);
}

pub(super) fn read(module: &Module, metadata: &Metadata) -> (Vec<Binding>, Vec<Buffer>) {
    let mut reader = Reader {
        annotations: Annotations::read(module),
        is_native: metadata.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION),
        knows_usage: metadata.validator.at_least(1, 5),
        structs: FxHashMap::default(),
        variables: FxHashMap::default(),
    };
    let records: Vec<_> = metadata.resources_in_table_order().collect();
    let bindings = records.iter().map(|record| {
        bindings::describe(&record.resource, reader.annotations.size(record.hlsl_type().0))
    });
    let bindings = bindings.collect();
    let mut buffers = Vec::new();
    for class in [ResourceClass::Cbv, ResourceClass::Uav, ResourceClass::Srv] {
        let of_class = records.iter().enumerate().filter(|it| it.1.resource.ty.class == class);
        buffers.extend(of_class.filter_map(|(binding, record)| reader.buffer(binding, record)));
    }
    (bindings, buffers)
}

struct Reader {
    annotations: Annotations,
    is_native: bool,
    /// An old validator forbids a module to say which members it reads.
    knows_usage: bool,
    /// By whether they are laid out as in a constant buffer.
    structs: FxHashMap<(dxil_ir::Type, bool), Struct>,
    variables: FxHashMap<(dxil_ir::Type, bool), Arc<[Variable]>>,
}

#[derive(Clone, Default)]
struct Struct {
    members: Members,
    scalars: u32,
    /// In a constant buffer.
    size: u32,
}

impl Reader {
    fn buffer(&mut self, binding: usize, record: &ResourceRecord) -> Option<Buffer> {
        let (ty, lengths) = record.hlsl_type();
        let mut name = record.resource.name.clone();
        let (kind, size, variables) = match (record.resource.ty.kind, record.resource.ty.contents) {
            (ResourceKind::CBuffer, Contents::Constants { size }) => {
                let is_array = !lengths.is_empty() || record.resource.binding.size > 1;
                (BufferKind::Constant, align_to(size, ROW), self.constants(ty, is_array))
            }
            (ResourceKind::TBuffer, _) => {
                let variables = self.constants(ty, false);
                let end = variables.iter().map(|it| it.offset.wrapping_add(it.size)).max();
                (BufferKind::Texture, align_to(end.unwrap_or(0), ROW), variables)
            }
            (ResourceKind::StructuredBuffer, _) => {
                name += &"[0]".repeat(lengths.len());
                let size = self.annotations.size(ty);
                let field = self.annotations.fields(ty).and_then(|it| it.into_iter().next());
                let ty = field.map(|it| self.ty(&it, 0, false).0).unwrap_or_default();
                let element =
                    Variable { name: "$Element".into(), offset: 0, size, is_used: true, ty };
                (BufferKind::Structured, size, [element].into())
            }
            _ => return None,
        };
        Some(Buffer { name, kind, binding, size, variables })
    }

    /// `is_array` is said of the buffer, whose one variable is then an array of one.
    fn constants(&mut self, buffer: dxil_ir::Type, is_array: bool) -> Arc<[Variable]> {
        if let Some(known) = self.variables.get(&(buffer, is_array)) {
            return known.clone();
        }
        let fields = self.annotations.fields(buffer).unwrap_or_default();
        let are_all_used = fields.len() < 2 || !self.knows_usage;
        let variables = fields.iter().map(|field| {
            let (mut ty, size) = self.ty(field, 0, true);
            ty.elements = if is_array { 1 } else { ty.elements };
            let is_used = are_all_used || field.is_used();
            Variable { name: field.name(), offset: field.offset(), size, is_used, ty }
        });
        let variables: Arc<[_]> = variables.collect();
        self.variables.insert((buffer, is_array), variables.clone());
        variables
    }

    /// Also gives its size in a constant buffer.
    fn ty(&mut self, field: &Field, offset: u32, is_constant: bool) -> (Type, u32) {
        let (base, name, scalar_size) = self.scalar(field.element());
        let mut shape = match (field.matrix(), field.vector_size()) {
            (Some(it), _) if it.is_row_major => Some((Class::RowMajorMatrix, it.rows, it.columns)),
            (Some(it), _) => Some((Class::ColumnMajorMatrix, it.rows, it.columns)),
            (None, size) => size.map(|size| (Class::Vector, 1, size)),
        };
        let (mut inner, mut elements) = (field.ty, 0_u32);
        while let TypeKind::Array(element, length) = inner.kind() {
            if shape.is_some_and(|shape| is_stored_form(inner, in_registers(shape))) {
                break;
            }
            (inner, elements) = (element, elements.max(1).wrapping_mul(length as u32));
        }
        shape = shape.or(inner.is_vector().then(|| (Class::Vector, 1, inner.lanes())));
        let ty = Type { base, elements, offset, ..Type::default() };
        if shape.is_none() && inner.as_struct().is_some() {
            return self.compound(inner, ty, is_constant);
        }

        let shape @ (class, rows, columns) = shape.unwrap_or((Class::Scalar, 1, 1));
        let name = match class {
            Class::Scalar if base == BaseType::UINT => "dword".to_owned(),
            Class::Scalar => name.to_owned(),
            Class::Vector => format!("{name}{columns}"),
            _ => format!("{name}{rows}x{columns}"),
        };
        let (registers, lanes) = in_registers(shape);
        let stride = if scalar_size > 4 && lanes > 2 { 2 * ROW } else { ROW };
        let whole_rows = registers.wrapping_mul(elements.max(1)).wrapping_sub(1);
        let size = whole_rows.wrapping_mul(stride).wrapping_add(lanes.wrapping_mul(scalar_size));
        (Type { name: Some(name), class, rows, columns, ..ty }, size)
    }

    fn compound(&mut self, inner: dxil_ir::Type, ty: Type, is_constant: bool) -> (Type, u32) {
        if let Some(base) = object_type(inner) {
            let name = Some(String::new());
            return (Type { name, class: Class::Object, base, ..ty }, 0);
        }
        let Struct { members, scalars, size } = self.members(inner, is_constant);
        let more = ty.elements.saturating_sub(1).wrapping_mul(align_to(size, ROW));
        let prefixes = ["dx.alignment.legacy.", "hostlayout.", "struct."];
        let name = Some(trim(inner.struct_name().unwrap_or_default(), &prefixes).to_owned());
        let ty = Type { name, class: Class::Struct, rows: 1, columns: scalars, members, ..ty };
        (ty, size.wrapping_add(more))
    }

    fn members(&mut self, ty: dxil_ir::Type, is_constant: bool) -> Struct {
        if let Some(known) = self.structs.get(&(ty, is_constant)) {
            return known.clone();
        }
        let (mut members, mut scalars, mut size) = (Vec::new(), 0_u32, 0);
        let is_empty = self.annotations.constants_size(ty) == Some(0);
        let fields = self.annotations.fields(ty).filter(|_| !is_empty).unwrap_or_default();
        let layout = self.annotations.layout(ty);
        for (field, &offset) in fields.iter().zip(&layout.offsets) {
            if object_type(field.ty.without_arrays().0).is_some() {
                continue;
            }
            let offset = if is_constant { field.offset() } else { offset };
            let (mut ty, own_size) = self.ty(field, offset, is_constant);
            size = offset.wrapping_add(own_size);
            if field.ty.as_struct().is_none() || ty.columns != 0 {
                let counts = [ty.rows, ty.columns, ty.elements].map(|it| it.max(1));
                scalars = scalars.wrapping_add(counts.into_iter().fold(1, u32::wrapping_mul));
            }
            if let bit_fields @ [_, ..] = &field.bit_fields()[..] {
                ty.members = divide(&ty, bit_fields);
            }
            members.push(Member { name: field.name(), ty });
        }
        let described = Struct { members: members.into(), scalars, size };
        self.structs.insert((ty, is_constant), described.clone());
        described
    }

    /// With its name, and its size in a constant buffer.
    fn scalar(&self, element: Option<ElementType>) -> (BaseType, &'static str, u32) {
        use {BaseType as B, ElementType as E};
        let short = |native, minimum| if self.is_native { native } else { minimum };
        match element {
            Some(E::I1) => (B::BOOL, "bool", 4),
            Some(E::I16) => short((B::INT16, "int16_t", 2), (B::MIN16_INT, "min16int", 4)),
            Some(E::U16) => short((B::UINT16, "uint16_t", 2), (B::MIN16_UINT, "min16uint", 4)),
            Some(E::F16 | E::SNormF16 | E::UNormF16) => {
                short((B::FLOAT16, "float16_t", 2), (B::MIN16_FLOAT, "min16float", 4))
            }
            Some(E::I32) => (B::INT, "int", 4),
            Some(E::U32) => (B::UINT, "uint", 4),
            Some(E::F32 | E::SNormF32 | E::UNormF32) => (B::FLOAT, "float", 4),
            Some(E::I64) => (B::INT64, "int64_t", 8),
            Some(E::U64) => (B::UINT64, "uint64_t", 8),
            Some(E::F64 | E::SNormF64 | E::UNormF64) => (B::DOUBLE, "double", 8),
            Some(E::PackedS8x32 | E::PackedU8x32) | None => (B::VOID, "", 4),
        }
    }
}

fn divide(integer: &Type, bit_fields: &[(Field, u32)]) -> Members {
    let members = bit_fields.iter().scan(0_u32, |end, (field, width)| {
        let offset = std::mem::replace(end, end.wrapping_add(*width));
        let ty = Type { class: Class::BitField, columns: *width, offset, ..integer.clone() };
        Some(Member { name: field.name(), ty })
    });
    members.collect()
}

/// How many registers a vector or a matrix takes, and how many lanes of each.
fn in_registers((class, rows, columns): (Class, u32, u32)) -> (u32, u32) {
    if class == Class::ColumnMajorMatrix { (columns, rows) } else { (rows, columns) }
}

/// Whether `array` is one vector or matrix as memory holds it, and not an array of them.
fn is_stored_form(array: dxil_ir::Type, (registers, lanes): (u32, u32)) -> bool {
    let levels =
        std::iter::successors(Some(array), |it| it.member(0).filter(|_| it.as_struct().is_none()));
    let lengths: Vec<_> =
        levels.filter(|it| it.as_struct().is_none()).filter_map(|it| it.member_count()).collect();
    let count = lengths.iter().fold(1, |count, &it| it.saturating_mul(count));
    lengths.len() <= if registers == 1 { 1 } else { 2 }
        && count == u64::from(registers) * u64::from(lanes)
}

/// DXC means to take off each prefix, and takes off any of its letters. So to a program that was
/// written against DXC, `struct surface` is called `face`.
fn trim<'a>(name: &'a str, prefixes: &[&str]) -> &'a str {
    prefixes.iter().fold(name, |name, prefix| name.trim_start_matches(|it| prefix.contains(it)))
}

/// Only its name tells a resource from another struct.
fn object_type(ty: dxil_ir::Type) -> Option<BaseType> {
    #[rustfmt::skip]
    const TEMPLATES: &[(&str, u32)] = &[
        ("TriangleStream", 0), ("PointStream", 0), ("LineStream", 0),
        ("AppendStructuredBuffer", 50), ("ConsumeStructuredBuffer", 51), ("ConstantBuffer", 26),
    ];
    #[rustfmt::skip]
    const MAY_BE_ORDERED: &[(&str, u32)] = &[
        ("Buffer", 25), ("RWBuffer", 45), ("StructuredBuffer", 48), ("RWStructuredBuffer", 49),
        ("Texture1D", 6), ("RWTexture1D", 40), ("Texture2D", 7), ("RWTexture2D", 42),
        ("Texture3D", 8), ("RWTexture3D", 44), ("TextureCube", 9),
    ];
    let name = trim(ty.struct_name()?, &["class.", "struct."]);
    let unordered = trim(name, &["RasterizerOrdered"]);
    let find = |table: &[(&str, u32)], name: &str| {
        table.iter().find(|it| name.starts_with(it.0)).map(|it| it.1)
    };
    Some(BaseType(match (name, unordered) {
        _ if name.ends_with("_slice_type") => return None,
        ("SamplerState" | "SamplerComparisonState", _) => 10,
        (_, "ByteAddressBuffer") => 46,
        _ => find(TEMPLATES, name).or_else(|| find(MAY_BE_ORDERED, unordered))?,
    }))
}
