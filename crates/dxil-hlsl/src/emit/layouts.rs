//! `!dx.ext.layouts`: the members of constant and structured buffers, for reflection.
//!
//! Each node is a resource's name and its members. A member is its name, offset, array lengths and
//! type; a type is an element type with rows, columns and a shape, or a struct's name, size and members.

use dxil_ir::{Md, MdNode};
use dxil_spec::ElementType;
use la_arena::Idx;
use rustc_hash::FxHashMap;

use crate::Options;
use crate::hir::{GlobalKind, Program};
use crate::types::{Field, Numeric, Packing, Qualifiers, Scalar, Shape, Struct, Type, Types};

struct Describer<'a> {
    types: &'a Types,
    structs: FxHashMap<(Idx<Struct>, Packing), Md>,
}

pub(super) fn layouts(program: &Program, options: &Options) -> Vec<MdNode> {
    let mut describer = Describer { types: &program.types, structs: FxHashMap::default() };
    let mut nodes = Vec::new();
    for cbuffer in program.cbuffers.values() {
        let members = describer.members(cbuffer.members.iter().copied(), Packing::Rows);
        nodes.push(MdNode::tuple([Md::string(&cbuffer.binding.name), members]));
    }
    for global in program.globals.values() {
        let GlobalKind::Uniform { resources, .. } = &global.kind else { continue };
        for (object, binding) in resources {
            let (name, packing) = match object.kind {
                kind if kind.is_constants() => (binding.name.as_str(), Packing::Rows),
                kind if kind.is_structured() => ("$Element", Packing::Natural),
                _ => continue,
            };
            let qualifiers =
                Qualifiers { row_major: Some(options.row_major), ..Qualifiers::default() };
            let only = describer.member(name, 0, object.element, qualifiers, packing);
            nodes.push(MdNode::tuple([Md::string(&binding.name), Md::tuple(only)]));
        }
    }
    nodes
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
