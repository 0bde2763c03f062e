//! What the functions of a module have in common: IR types, field offsets and globals.

use dxil_ir::{self as ir, Linkage};
use dxil_spec::Partitioning;
use la_arena::Idx;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::place::Fixed;
use super::reflection::Structs;
use super::resource_table::Declared;
use crate::builtins;
use crate::types::{Numeric, Packing, Scalar, Shape, Struct, Type};

#[derive(Default)]
pub(super) struct Shared {
    /// In the order of their first use.
    pub globals: Vec<ir::Global>,
    pub has_min_precision: bool,
    pub declared: FxHashMap<Fixed, std::sync::Arc<Declared>>,
    pub described_structs: Structs,
    /// Of the hull shaders, if they agree.
    pub partitioning: Option<Partitioning>,
    addresses: FxHashMap<ir::Name, ir::Constant>,
    structs: FxHashMap<(Idx<Struct>, Form), ir::Type>,
    struct_names: FxHashMap<String, ir::Type>,
    offsets: FxHashMap<(Idx<Struct>, Packing), Vec<u32>>,
}

/// Which memory an IR type is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// No one sees its layout. Matrices go by rows.
    Private,
    Buffer,
}

impl Shared {
    pub fn address(&self, name: &str) -> Option<ir::Constant> {
        self.addresses.get(name).cloned()
    }

    pub fn add(&mut self, global: ir::Global) -> ir::Constant {
        let address = global.address();
        self.addresses.insert(global.name.clone(), address.clone());
        self.globals.push(global);
        address
    }

    pub fn string(&mut self, text: &str) -> ir::Constant {
        let name = format!("{text}.str");
        self.address(&name).unwrap_or_else(|| {
            let bytes = ir::Constant::bytes(&[text.as_bytes(), &[0]].concat());
            let global = ir::Global::new(name.into(), bytes.ty);
            let (linkage, initializer) = (Linkage::Private, Some(bytes));
            self.add(ir::Global {
                linkage,
                initializer,
                is_constant: true,
                unnamed_addr: true,
                ..global
            })
        })
    }

    /// Two structs of one name and different fields get different names.
    fn named_struct(&mut self, wanted: &str, fields: &[ir::Type]) -> ir::Type {
        let mut ty = ir::Type::named_struct(wanted, fields);
        for suffix in 1.. {
            let name = ty.struct_name().unwrap_or_default().to_owned();
            if *self.struct_names.entry(name).or_insert(ty) == ty {
                break;
            }
            ty = ir::Type::named_struct(&format!("{wanted}.{suffix}"), fields);
        }
        ty
    }
}

/// The scalar itself for one lane.
pub(super) fn vector_of(scalar: Scalar, lanes: usize) -> ir::Type {
    if lanes == 1 { scalar.ir() } else { ir::Type::vector(scalar.ir(), lanes as u32) }
}

impl Builder<'_> {
    pub fn partitioning(&self) -> Option<Partitioning> {
        self.shared.partitioning
    }

    /// The type of a structured buffer's element, whose size and alignment are DXC's.
    pub fn buffer_type(&mut self, ty: Type) -> ir::Type {
        self.memory_type(ty, Form::Buffer, self.options.row_major)
    }

    /// The handle of a constant buffer. Its layout says only how large it is.
    pub fn cbuffer_type(&mut self, size: u32) -> ir::Type {
        let bytes = ir::Type::array(ir::Type::I8, size.into());
        let contents = self.shared.named_struct(&format!("cbuffer.{size}"), &[bytes]);
        ir::interface::handle::Handle::CBuffer { contents }.to_type()
    }

    pub(super) fn variable_type(&mut self, ty: Type) -> ir::Type {
        self.memory_type(ty, Form::Private, true)
    }

    /// A number, a vector of all of a numeric type's lanes, or a handle.
    pub(super) fn value_type(&mut self, ty: Type) -> ir::Type {
        match (self.types.numeric(ty), self.types.as_object(ty)) {
            (Some(numeric), _) => {
                self.shared.has_min_precision |= numeric.scalar.is_min_precision();
                vector_of(numeric.scalar, numeric.lanes())
            }
            (_, Some(object)) if object.kind.is_stream() => ir::Type::I32,
            (_, Some(object)) => builtins::handle_type(self, object),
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
                self.shared.has_min_precision |= scalar.is_min_precision();
                let (vectors, lanes) = shape.stored_vectors(row_major);
                match shape {
                    Shape::Matrix(..) => ir::Type::array(vector_of(scalar, lanes), vectors as u64),
                    _ => vector_of(scalar, lanes),
                }
            }
        }
    }

    fn struct_type(&mut self, id: Idx<Struct>, form: Form) -> ir::Type {
        if let Some(&known) = self.shared.structs.get(&(id, form)) {
            return known;
        }
        let Struct { name, fields, .. } = &self.types[id];
        let field_type = |field: &crate::types::Field| {
            self.memory_type(
                field.ty,
                form,
                form == Form::Private || field.qualifiers.is_row_major(),
            )
        };
        let fields: Vec<_> = fields.iter().map(field_type).collect();
        let prefix = if form == Form::Buffer { "buffer" } else { "struct" };
        let ty = self.shared.named_struct(&format!("{prefix}.{name}"), &fields);
        self.shared.structs.insert((id, form), ty);
        ty
    }

    pub(super) fn field_offset(&mut self, id: Idx<Struct>, field: usize, packing: Packing) -> u32 {
        let types = self.types;
        self.shared.offsets.entry((id, packing)).or_insert_with(|| types.field_offsets(id, packing))
            [field]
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
