//! Describing a resource and its members for reflection.

use std::sync::Arc;

use dxil_spec::ElementType;
use dxil_spec::reflection::{self, BitField, DeclaredResource, Member, MemberType};
use rustc_hash::FxHashMap;

use crate::binding::Binding;
use crate::hir::CBuffer;
use crate::types::{
    Field, Numeric, Object, Packing, Qualified, Qualifiers, Scalar, Shape, StructId, Type, Types,
};

/// Structs without numbers can nest into vast trees, of which only the low ones are shown.
const MAX_EMPTY_DEPTH: u32 = 3;

pub(super) struct Describer<'a> {
    pub types: &'a Types,
    pub structs: FxHashMap<(StructId, Packing), Arc<reflection::Struct>>,
}

impl Describer<'_> {
    pub fn cbuffer(&mut self, cbuffer: &CBuffer) -> DeclaredResource {
        let members = cbuffer.members.iter().filter_map(|&(field, offset)| {
            Some(Member { is_used: false, ..self.member(field, offset, Packing::Rows)? })
        });
        declared(&cbuffer.binding, members.collect())
    }

    pub fn resource(
        &mut self,
        object: Object,
        binding: &Binding,
        row_major: bool,
    ) -> DeclaredResource {
        let (name, packing) = match object.kind {
            kind if kind.is_constants() => (DeclaredResource::name_of(&binding.key), Packing::Rows),
            kind if kind.is_structured() => ("$Element", Packing::Natural),
            _ => return declared(binding, Vec::new()),
        };
        let qualifiers = Qualifiers { row_major: Some(row_major), ..Qualifiers::default() };
        let field = Field::new(
            dxil_hlsl_syntax::Name::new(name),
            Qualified { ty: object.element, qualifiers },
        );
        let mut described = declared(binding, Vec::from_iter(self.member(field, 0, packing)));
        // DXC's readers take only one dimension of these.
        if object.kind.is_constants() && binding.lengths.len() > 1 {
            described.lengths = vec![binding.count()];
        }
        described
    }

    /// `None` for a resource.
    fn member(&mut self, field: Field, offset: u32, packing: Packing) -> Option<Member> {
        let Field { name, ty, qualifiers, .. } = field;
        let element = match self.types.innermost(ty) {
            Type::Struct(id) => {
                let contents = self.types[id].contents;
                (contents.has_number || contents.depth <= MAX_EMPTY_DEPTH).then_some(())?;
                MemberType::Struct(self.record(id, packing))
            }
            element => {
                let shape = self.types.numeric(element)?.shape;
                let (rows, columns) = shape.dimensions();
                let shape = match shape {
                    Shape::Scalar => reflection::Shape::Scalar,
                    Shape::Vector(_) => reflection::Shape::Vector,
                    Shape::Matrix(..) if qualifiers.is_row_major() => reflection::Shape::RowMajor,
                    Shape::Matrix(..) => reflection::Shape::ColumnMajor,
                };
                let element = self.element_type(element)?;
                MemberType::Numeric { element, rows: rows as u32, columns: columns as u32, shape }
            }
        };
        let (name, lengths) = (name.to_string(), self.types.lengths(ty).collect());
        Some(Member { name, offset, lengths, ty: element, bit_fields: Vec::new(), is_used: true })
    }

    fn element_type(&self, ty: Type) -> Option<ElementType> {
        Some(match (ty, self.types.numeric(ty)?) {
            (Type::Enum(id), _) if self.types[id].is_stored_unsigned => ElementType::U32,
            (_, Numeric { scalar: Scalar::Bool, .. }) => ElementType::I1,
            (_, numeric) => numeric.scalar.element_type(None),
        })
    }

    fn record(&mut self, id: StructId, packing: Packing) -> Arc<reflection::Struct> {
        if let Some(known) = self.structs.get(&(id, packing)) {
            return known.clone();
        }
        let (types, record) = (self.types, &self.types[id]);
        let fields = record.fields.iter().zip(types.field_offsets(id, packing)).enumerate();
        let members = fields.filter_map(|(index, (&field, &offset))| {
            let mut member = self.member(field, offset, packing)?;
            for it in record.bit_fields(index) {
                let (name, element) = (it.name.to_string(), self.element_type(it.ty)?);
                let (first_bit, width) = (it.bits.offset, it.bits.width);
                member.bit_fields.push(BitField { name, element, first_bit, width });
            }
            Some(member)
        });
        let (members, size) = (members.collect(), types.size(Type::Struct(id), false, packing));
        let described = reflection::Struct { name: record.reflected_name.clone(), size, members };
        self.structs.entry((id, packing)).or_insert(Arc::new(described)).clone()
    }
}

fn declared(binding: &Binding, members: Vec<Member>) -> DeclaredResource {
    let (key, lengths) = (binding.key.clone(), binding.lengths.clone());
    DeclaredResource { key, register: None, lengths, members }
}
