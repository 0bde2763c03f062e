//! HLSL's types as DXC describes them: a vector or a matrix is a typedef of a class.

use dxil_hlsl::symbols::{Encoding, Field, Symbols, Type, TypeKind, Variable};
use dxil_ir::{Constant, MdId};
use rustc_hash::FxHashMap;

use super::nodes::{Graph, fields, unqualified};

/// DWARF's.
mod tag {
    pub const ARRAY: u32 = 0x01;
    pub const CLASS: u32 = 0x02;
    pub const ENUMERATION: u32 = 0x04;
    pub const MEMBER: u32 = 0x0d;
    pub const STRUCT: u32 = 0x13;
    pub const TYPEDEF: u32 = 0x16;
    pub const INHERITANCE: u32 = 0x1c;
    pub const BASE: u32 = 0x24;
    pub const CONST: u32 = 0x26;
    pub const TEMPLATE_VALUE: u32 = 0x30;
}

const PUBLIC: u32 = 3;

pub(super) struct Types<'a> {
    symbols: &'a Symbols,
    /// LLVM's verifier wants a file for each class, and the built-in ones have none.
    class_file: MdId,
    nodes: FxHashMap<u32, MdId>,
}

impl<'a> Types<'a> {
    pub fn new(symbols: &'a Symbols, class_file: MdId) -> Types<'a> {
        Types { symbols, class_file, nodes: FxHashMap::default() }
    }

    /// In bits, without the room that follows a value of minimum precision.
    pub fn value_size(ty: &Type) -> u64 {
        if let TypeKind::Scalar { bits, .. } = ty.kind { bits.into() } else { ty.size }
    }

    pub fn of_variable(&mut self, variable: &Variable, graph: &mut Graph) -> MdId {
        let ty = self.node(variable.ty, graph);
        if variable.is_const {
            graph.node("DIDerivedType", fields!(tag: tag::CONST, baseType: ty))
        } else {
            ty
        }
    }

    pub fn node(&mut self, index: u32, graph: &mut Graph) -> MdId {
        if let Some(&known) = self.nodes.get(&index) {
            return known;
        }
        let ty = self.get(index);
        let composite = |tag: u32, name: &str, elements: MdId| fields!(tag: tag, name: name, size: ty.size, align: ty.align, elements: elements);
        let node = match ty.kind {
            TypeKind::Scalar { encoding, bits } => scalar(ty, encoding, bits, graph),
            TypeKind::Vector { element, lanes } => {
                let name = |lane: u32| match lanes {
                    ..=4 => "xyzw"[lane as usize..][..1].to_owned(),
                    _ => format!("c{lane}"),
                };
                self.numeric(
                    ty,
                    "vector",
                    element,
                    &[("element_count", lanes)],
                    (0..lanes).map(name),
                    graph,
                )
            }
            TypeKind::Matrix { element, rows, columns, .. } => {
                let names = (1..=rows)
                    .flat_map(|row| (1..=columns).map(move |column| format!("_{row}{column}")));
                self.numeric(
                    ty,
                    "matrix",
                    element,
                    &[("row_count", rows), ("col_count", columns)],
                    names,
                    graph,
                )
            }
            TypeKind::Array { .. } => {
                let (mut inner, mut ranges) = (index, Vec::new());
                while let TypeKind::Array { element, length } = self.get(inner).kind {
                    ranges.push(graph.node("DISubrange", fields!(count: length)));
                    inner = element;
                }
                let (element, ranges) = (self.node(inner, graph), graph.list(ranges));
                let fields = fields!(tag: tag::ARRAY, baseType: element, size: ty.size, align: ty.align, elements: ranges);
                graph.node("DICompositeType", fields)
            }
            TypeKind::Struct { ref fields } => {
                let id = graph.reserve();
                let members =
                    Vec::from_iter(fields.iter().flat_map(|it| self.members(id, it, graph)));
                let fields = composite(tag::STRUCT, unqualified(&ty.name), graph.list(members));
                graph.define(id, "DICompositeType", fields)
            }
            TypeKind::Enum { underlying, ref variants } => {
                let variant = |(name, value): &(String, i64)| {
                    graph.node("DIEnumerator", fields!(name: &**name, value: *value))
                };
                let variants = Vec::from_iter(variants.iter().map(variant));
                let mut fields =
                    composite(tag::ENUMERATION, unqualified(&ty.name), graph.list(variants));
                fields.extend(fields!(baseType: self.node(underlying, graph)));
                graph.node("DICompositeType", fields)
            }
            TypeKind::Object => {
                let mut fields = composite(tag::CLASS, &ty.name, graph.list([0_u32; 0]));
                fields.extend(fields!(file: self.class_file));
                graph.node("DICompositeType", fields)
            }
        };
        *self.nodes.entry(index).or_insert(node)
    }

    fn get(&self, index: u32) -> &'a Type {
        &self.symbols.types[index as usize]
    }

    fn numeric(
        &mut self,
        ty: &Type,
        template: &str,
        element: u32,
        counts: &[(&str, u32)],
        names: impl Iterator<Item = String>,
        graph: &mut Graph,
    ) -> MdId {
        let (id, scalar, base) = (graph.reserve(), self.get(element), self.node(element, graph));
        let members = (0..).zip(names).map(|(lane, name): (u64, _)| {
            let fields = fields!(
                tag: tag::MEMBER, name: &*name, scope: id, baseType: base, size: Types::value_size(scalar),
                align: scalar.align, offset: lane * scalar.size, flags: PUBLIC,
            );
            graph.node("DIDerivedType", fields)
        });
        let members = Vec::from_iter(members);
        let int = graph.node(
            "DIBasicType",
            fields!(tag: tag::BASE, name: "int", size: 32_u32, align: 32_u32, encoding: 5_u32),
        );
        let mut parameters =
            vec![graph.node("DITemplateTypeParameter", fields!(name: "element", r#type: base))];
        let mut name = format!("{template}<{}", c_name(&scalar.name));
        for &(parameter, count) in counts {
            let fields = fields!(tag: tag::TEMPLATE_VALUE, name: parameter, r#type: int, value: Constant::i32(count));
            parameters.push(graph.node("DITemplateValueParameter", fields));
            name += &format!(", {count}");
        }
        let fields = fields!(
            tag: tag::CLASS, name: &*(name + ">"), file: self.class_file, size: ty.size, align: ty.align,
            elements: graph.list(members), templateParams: graph.list(parameters),
        );
        graph.define(id, "DICompositeType", fields);
        typedef(&ty.name, id, graph)
    }

    fn members(&mut self, owner: MdId, field: &Field, graph: &mut Graph) -> Vec<MdId> {
        let size = Types::value_size(self.get(field.ty));
        let mut member = |name: &str, ty: u32, offset: u64, size: u64| {
            let fields = fields!(
                tag: tag::MEMBER, name: name, scope: owner, baseType: self.node(ty, graph), size: size,
                align: self.get(ty).align, offset: field.offset + offset,
            );
            graph.node("DIDerivedType", fields)
        };
        match (&field.name, &field.bit_fields[..]) {
            (_, bit_fields @ [_, ..]) => bit_fields
                .iter()
                .map(|&(ref name, ty, first, width)| member(name, ty, first.into(), width.into()))
                .collect(),
            (Some(name), _) => vec![member(name, field.ty, 0, size)],
            (None, _) => {
                let fields = fields!(tag: tag::INHERITANCE, scope: owner, baseType: self.node(field.ty, graph));
                vec![graph.node("DIDerivedType", fields)]
            }
        }
    }
}

/// What the type is a typedef of in DXC.
fn c_name(name: &str) -> &str {
    match name {
        "uint" | "dword" => "unsigned int",
        "int16_t" => "short",
        "uint16_t" => "unsigned short",
        "int64_t" => "long long",
        "uint64_t" => "unsigned long long",
        other => other,
    }
}

fn scalar(ty: &Type, encoding: Encoding, bits: u32, graph: &mut Graph) -> MdId {
    let encoding: u32 = match encoding {
        Encoding::Bool => 2,
        Encoding::Float => 4,
        Encoding::Signed => 5,
        Encoding::Unsigned => 7,
    };
    let name = c_name(&ty.name);
    let base = graph.node(
        "DIBasicType",
        fields!(tag: tag::BASE, name: name, size: bits, align: ty.align, encoding: encoding),
    );
    if name == ty.name { base } else { typedef(&ty.name, base, graph) }
}

fn typedef(name: &str, base: MdId, graph: &mut Graph) -> MdId {
    graph.node("DIDerivedType", fields!(tag: tag::TYPEDEF, name: name, baseType: base))
}
