//! The IR types of values and of memory.

use dxil_ir as ir;

use dxil_ir::interface::handle::{ExplicitLayout, Opaque};

use super::{Builder, Storage};
use crate::types::{Numeric, Object, ObjectKind, Scalar, Shape, StructId, Type};

/// Which memory an IR type is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// No one sees its layout. Matrices go by rows.
    Private,
    Buffer,
    /// As DXC lays out a ray's payload.
    Payload,
    /// The same with arrays for vectors, as in mesh payloads and the records of nodes.
    Flat,
}

/// The scalar itself for one lane.
pub(crate) fn vector_of(scalar: Scalar, lanes: usize) -> ir::Type {
    if lanes == 1 { scalar.ir() } else { ir::Type::vector(scalar.ir(), lanes as u32) }
}

impl Builder<'_> {
    /// The type of a structured buffer's element, whose size and alignment are DXC's.
    pub fn buffer_type(&mut self, ty: Type) -> ir::Type {
        self.memory_type(ty, Form::Buffer, self.options.row_major)
    }

    /// The handle of a constant buffer. Its layout says only how large it is.
    pub fn cbuffer_type(&mut self, size: u32) -> ir::Type {
        let bytes = ir::Type::array(ir::Type::I8, size.into());
        let contents = ir::Type::named_struct(&format!("cbuffer.{size}"), &[bytes]);
        ir::interface::handle::Handle::CBuffer { contents }.to_type()
    }

    pub(crate) fn variable_type(&mut self, ty: Type) -> ir::Type {
        self.memory_type(ty, Form::Private, true)
    }

    pub(crate) fn stored_type(&mut self, ty: Type, storage: Storage, row_major: bool) -> ir::Type {
        self.memory_type(ty, storage.form(), row_major || !storage.has_orientation())
    }

    /// The operand that tells an op the struct behind its pointer.
    pub(crate) fn carrier(&mut self, ty: Type, storage: Storage) -> ir::Value {
        let fields = self.stored_type(ty, storage, false);
        self.undef(ExplicitLayout { fields, size: 0, offsets: &[] }.to_type())
    }

    pub(crate) fn object_type(&mut self, object: Object) -> ir::Type {
        match object.kind {
            kind if kind.is_resource() => self.handle_type(object),
            ObjectKind::HitObject => Opaque::HitObject.to_type(),
            ObjectKind::Node(_) if object.is_node_records() => Opaque::NodeRecord.to_type(),
            ObjectKind::Node(_) => Opaque::Node.to_type(),
            _ => ir::Type::I32,
        }
    }

    /// A number, a vector of all of a numeric type's lanes, or a handle.
    pub(crate) fn value_type(&mut self, ty: Type) -> ir::Type {
        match (self.types.numeric(ty), self.types.as_object(ty)) {
            (Some(numeric), _) => {
                self.has_min_precision |= numeric.scalar.is_min_precision();
                vector_of(numeric.scalar, numeric.lanes())
            }
            (_, Some(object)) => self.object_type(object),
            _ => ir::Type::VOID,
        }
    }

    fn memory_type(&mut self, ty: Type, form: Form, row_major: bool) -> ir::Type {
        let types = self.types;
        match ty {
            Type::Array(id) => ir::Type::array(
                self.memory_type(types[id].element, form, row_major),
                types[id].len.into(),
            ),
            Type::Struct(id) => self.struct_type(id, form),
            Type::Object(_) => self.value_type(ty),
            _ => {
                let Some(Numeric { scalar, shape }) = types.numeric(ty) else {
                    return ir::Type::tuple(&[]);
                };
                let scalar =
                    if form == Form::Buffer { scalar.in_buffer() } else { scalar.in_variable() };
                self.has_min_precision |= scalar.is_min_precision();
                let (vectors, lanes) = shape.stored_vectors(row_major);
                let vector = match form {
                    Form::Flat if lanes > 1 => ir::Type::array(scalar.ir(), lanes as u64),
                    _ => vector_of(scalar, lanes),
                };
                match shape {
                    Shape::Matrix(..) => ir::Type::array(vector, vectors as u64),
                    _ => vector,
                }
            }
        }
    }

    fn struct_type(&mut self, id: StructId, form: Form) -> ir::Type {
        if let Some(&known) = self.structs.get(&(id, form)) {
            return known;
        }
        let (name, fields) = (&self.types[id].name, &self.types[id].fields);
        let field_type = |field: &crate::types::Field| {
            self.memory_type(
                field.ty,
                form,
                form == Form::Private || field.qualifiers.is_row_major(),
            )
        };
        let fields: Vec<_> = fields.iter().map(field_type).collect();
        let is_as_private = |this: &mut Self| {
            this.struct_type(id, Form::Private).as_struct().is_some_and(|it| it.fields == fields)
        };
        let name = match (form, self.types[id].tag) {
            (Form::Private, _) => format!("struct.{name}"),
            (Form::Buffer, _) => format!("buffer.{name}"),
            // An op is named after its struct, so two that differ need two names.
            (Form::Payload, 0) if is_as_private(self) => format!("struct.{name}"),
            (Form::Payload, 0) => format!("payload.{name}"),
            (Form::Flat, 0) => format!("record.{name}"),
            (_, tag) => format!("local{}.{tag:x}_{name}", form as u8),
        };
        let ty = ir::Type::named_struct(&name, &fields);
        self.structs.insert((id, form), ty);
        ty
    }

    /// The initializer of a variable, from the front of `leaves`.
    pub(super) fn initializer(&mut self, ty: Type, leaves: &mut &[u64]) -> ir::Constant {
        let (types, whole) = (self.types, self.variable_type(ty));
        let members = match ty {
            // Empty structs, of which there may be any number.
            _ if types.leaf_count(ty) == 0 => return ir::Constant::zero(whole),
            Type::Array(id) => {
                (0..types[id].len).map(|_| self.initializer(types[id].element, leaves)).collect()
            }
            Type::Struct(id) => {
                types[id].fields.iter().map(|field| self.initializer(field.ty, leaves)).collect()
            }
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }) => (0..rows)
                .map(|_| self.initializer(Type::vector(scalar, columns.into()), leaves))
                .collect(),
            Type::Numeric(numeric) if numeric.lanes() > 1 => (0..numeric.lanes())
                .map(|_| self.initializer(Type::scalar(numeric.scalar), leaves))
                .collect(),
            _ => match (types.numeric(ty), leaves.split_off_first()) {
                (Some(numeric), Some(&bits)) => {
                    return numeric.scalar.in_variable().ir_constant(bits);
                }
                _ => return ir::Constant::zero(whole),
            },
        };
        ir::Constant::aggregate(whole, members)
    }
}
