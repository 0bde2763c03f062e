//! `!dx.ext.layouts`: the members of constant and structured buffers, for reflection.
//!
//! Each node is a resource's name and its members. A member is its name, offset, array lengths and
//! type; a type is an element type with rows, columns and a shape, or a struct's name, size and members.

use dxil_ir::{Md, MdNode};
use dxil_spec::ElementType;
use la_arena::Idx;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::place::Fixed;
use crate::hir::{Binding, CBuffer};
use crate::types::{
    Field, Numeric, Object, Packing, Qualifiers, Scalar, Shape, Struct, Type, Types,
};

/// The nodes of the buffers that have been bound so far, in that order.
#[derive(Default)]
pub(super) struct Layouts {
    pub nodes: Vec<MdNode>,
    described: FxHashSet<Fixed>,
    structs: FxHashMap<(Idx<Struct>, Packing), Md>,
}

struct Describer<'a> {
    types: &'a Types,
    structs: &'a mut FxHashMap<(Idx<Struct>, Packing), Md>,
}

impl Builder<'_> {
    pub(super) fn describe_cbuffer(&mut self, key: Fixed, cbuffer: &CBuffer) {
        let members = cbuffer.members.iter().copied();
        self.describe(key, &cbuffer.binding, |it| it.members(members, Packing::Rows));
    }

    pub(super) fn describe_resource(&mut self, key: Fixed, object: Object, binding: &Binding) {
        let (name, packing) = match object.kind {
            kind if kind.is_constants() => (binding.name.as_str(), Packing::Rows),
            kind if kind.is_structured() => ("$Element", Packing::Natural),
            _ => return,
        };
        let qualifiers =
            Qualifiers { row_major: Some(self.options.row_major), ..Qualifiers::default() };
        self.describe(key, binding, |it| {
            Md::tuple(it.member(name, 0, object.element, qualifiers, packing))
        });
    }

    fn describe(
        &mut self,
        key: Fixed,
        binding: &Binding,
        members: impl FnOnce(&mut Describer) -> Md,
    ) {
        let Layouts { nodes, described, structs } = &mut self.shared.layouts;
        if described.insert(key) {
            let members = members(&mut Describer { types: self.types, structs });
            nodes.push(MdNode::tuple([Md::string(&binding.name), members]));
        }
    }
}

impl Describer<'_> {
    fn members(&mut self, members: impl Iterator<Item = (Field, u32)>, packing: Packing) -> Md {
        let describe = |(field, offset): (Field, u32)| {
            self.member(field.name.as_str(), offset, field.ty, field.qualifiers, packing)
        };
        Md::tuple(members.filter_map(describe))
    }

    /// `None` for what holds no numbers.
    fn member(
        &mut self,
        name: &str,
        offset: u32,
        ty: Type,
        qualifiers: Qualifiers,
        packing: Packing,
    ) -> Option<Md> {
        let element = match self.types.innermost(ty) {
            Type::Struct(id) if self.types[id].contents.has_number => self.record(id, packing),
            // DXC's reflection shows an enum as unsigned, whatever lies under it.
            Type::Enum(id) if self.types[id].underlying == Scalar::I32 => {
                numeric(Numeric::new(Scalar::U32, Shape::Scalar), qualifiers)
            }
            element => numeric(self.types.numeric(element)?, qualifiers),
        };
        let lengths = Md::tuple(self.types.lengths(ty).map(Md::i32));
        Some(Md::tuple([Md::string(name), Md::i32(offset), lengths, element]))
    }

    fn record(&mut self, id: Idx<Struct>, packing: Packing) -> Md {
        if let Some(known) = self.structs.get(&(id, packing)) {
            return known.clone();
        }
        let types = self.types;
        let members = self.members(
            types[id].fields.iter().copied().zip(types.field_offsets(id, packing)),
            packing,
        );
        let size = types.size(Type::Struct(id), false, packing);
        let node = Md::tuple([Md::string(&types[id].name), Md::i32(size), members]);
        self.structs.insert((id, packing), node.clone());
        node
    }
}

fn numeric(Numeric { scalar, shape }: Numeric, qualifiers: Qualifiers) -> Md {
    let element = if scalar == Scalar::Bool { ElementType::I1 } else { scalar.element_type(None) };
    let (rows, columns) = shape.dimensions();
    let class = match shape {
        Shape::Scalar => 0,
        Shape::Vector(_) => 1,
        Shape::Matrix(..) if qualifiers.is_row_major() => 2,
        Shape::Matrix(..) => 3,
    };
    Md::tuple([element as u32, rows as u32, columns as u32, class].map(Md::i32))
}
