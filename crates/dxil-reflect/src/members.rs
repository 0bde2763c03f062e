//! A container's resources as a front end would declare them, so that a link keeps their reflection.

use std::sync::Arc;

use dxil_container::read::Container;
use dxil_ir::{Module, Type, TypeKind};
use dxil_spec::reflection::{BitField, DeclaredResource, Member, MemberType, Shape, Struct};
use dxil_spec::{Contents, ElementType, Resource, ResourceClass};

use crate::annotations::{Annotations, Field};
use crate::metadata::{Metadata, ResourceRecord};
use crate::{Result, reflection};

/// Structs may be shared, so a small file could describe billions.
const MOST_MEMBERS: u32 = 1 << 18;

/// One for each of the `program`'s resources, with the size of its constants. Without reflection
/// data they have no members.
pub fn of_resources(
    container: &Container<'_>,
    program: &Metadata,
) -> Result<Vec<(DeclaredResource, u32)>> {
    let module = reflection::module(container)?;
    let (described, annotations) = (Metadata::read(&module)?, Annotations::read(&module));
    let mut reader = Reader { annotations: &annotations, left: MOST_MEMBERS };
    let declare = |(index, own): (usize, &ResourceRecord)| {
        let record =
            described.resources.get(index).filter(|it| it.resource.name == own.resource.name);
        let (ty, lengths) = record.unwrap_or(own).hlsl_type();
        let members = match own.resource.ty.contents {
            Contents::Constants { .. } | Contents::Structured { .. } => reader.members(ty, true),
            _ => None,
        };
        let resource = DeclaredResource {
            key: own.resource.name.clone(),
            register: None,
            lengths: lengths.into_iter().map(|it| it as u32).collect(),
            members: members.unwrap_or_default(),
        };
        (resource, annotations.constants_size(ty).unwrap_or(0))
    };
    Ok(program.resources.iter().enumerate().map(declare).collect())
}

/// Each constant buffer of `module`, with its members if the module describes them.
pub fn of_constant_buffers<'a>(
    module: &Module,
    metadata: &'a Metadata,
) -> Vec<(&'a Resource, Option<Vec<Member>>)> {
    let mut reader = Reader { annotations: &Annotations::read(module), left: MOST_MEMBERS };
    let buffers = metadata.of_class(ResourceClass::Cbv);
    buffers.map(|it| (&it.resource, reader.members(it.hlsl_type().0, true))).collect()
}

struct Reader<'a> {
    annotations: &'a Annotations,
    left: u32,
}

impl Reader<'_> {
    fn members(&mut self, ty: Type, is_buffer: bool) -> Option<Vec<Member>> {
        self.annotations.fields(ty)?.iter().map(|it| self.member(it, is_buffer)).collect()
    }

    fn member(&mut self, field: &Field, is_buffers: bool) -> Option<Member> {
        self.left = self.left.checked_sub(1)?;
        let (inner, mut lengths) = field.ty.without_arrays();
        let numeric = |rows, columns, shape| {
            let is_sensible = (1..=4).contains(&rows) && (1..=1024).contains(&columns);
            Some(MemberType::Numeric { element: field.element()?, rows, columns, shape })
                .filter(|_| is_sensible)
        };
        let ty = match (field.matrix(), inner.kind()) {
            (Some(matrix), kind) => {
                let (shape, vectors) = match matrix.is_row_major {
                    true => (Shape::RowMajor, matrix.rows),
                    false => (Shape::ColumnMajor, matrix.columns),
                };
                if vectors > 1 && !matches!(kind, TypeKind::Struct(_)) {
                    lengths.pop();
                }
                numeric(matrix.rows, matrix.columns, shape)?
            }
            (None, TypeKind::Struct(it)) => {
                let name = it.name.unwrap_or_default().trim_start_matches("hostlayout.");
                let name =
                    name.strip_prefix("struct.").or(name.strip_prefix("class.")).unwrap_or(name);
                // DXC describes neither a resource nor a struct that holds no numbers.
                let (size, members) = match self.annotations.constants_size(inner) {
                    Some(size) => (size, self.members(inner, false)?),
                    None => (0, Vec::new()),
                };
                MemberType::Struct(Arc::new(Struct { name: name.into(), size, members }))
            }
            (None, TypeKind::Vector(_, lanes)) => numeric(1, lanes, Shape::Vector)?,
            (None, _) => numeric(1, 1, Shape::Scalar)?,
        };
        let bit_field = |(field, width): (Field, u32)| BitField {
            name: field.name(),
            element: field.element().unwrap_or(ElementType::U32),
            first_bit: field.offset(),
            width,
        };
        Some(Member {
            name: field.name(),
            offset: field.offset(),
            lengths: lengths.into_iter().map(|it| it as u32).collect(),
            ty,
            bit_fields: field.bit_fields().into_iter().map(bit_field).collect(),
            is_used: !is_buffers || !field.is_unused(),
        })
    }
}
