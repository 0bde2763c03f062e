//! The IR types of values and of memory.

use dxil_ir as ir;

use super::Builder;
use crate::types::{Numeric, Scalar, Shape, StructId, Type};

/// Which memory an IR type is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// No one sees its layout. Matrices go by rows.
    Private,
    Buffer,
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

    /// A number, a vector of all of a numeric type's lanes, or a handle.
    pub(crate) fn value_type(&mut self, ty: Type) -> ir::Type {
        match (self.types.numeric(ty), self.types.as_object(ty)) {
            (Some(numeric), _) => {
                self.has_min_precision |= numeric.scalar.is_min_precision();
                vector_of(numeric.scalar, numeric.lanes())
            }
            (_, Some(object)) if object.kind.is_stream() => ir::Type::I32,
            (_, Some(object)) => self.handle_type(object),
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
                match shape {
                    Shape::Matrix(..) => ir::Type::array(vector_of(scalar, lanes), vectors as u64),
                    _ => vector_of(scalar, lanes),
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
        let prefix = if form == Form::Buffer { "buffer" } else { "struct" };
        let ty = ir::Type::named_struct(&format!("{prefix}.{name}"), &fields);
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
