//! HLSL's types as DXC describes them: a vector or a matrix is a typedef of a class.

use std::borrow::Cow;

use dxil_bitcode::{DebugInfo, DebugNode};
use dxil_hlsl::symbols::{Encoding, Field, Symbols, Type, TypeKind, Variable};
use dxil_ir::Constant;
use rustc_hash::FxHashMap;

use super::nodes::fields;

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

/// What a declaration says of a type, or of an array's elements.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Spelling<'a> {
    is_const: bool,
    alias: Option<&'a str>,
}

pub(super) struct Types<'a> {
    symbols: &'a Symbols,
    /// LLVM's verifier wants a file for each class, and the built-in ones have none.
    class_file: DebugNode,
    nodes: FxHashMap<(u32, Spelling<'a>), DebugNode>,
}

impl<'a> Types<'a> {
    pub fn new(symbols: &'a Symbols, class_file: DebugNode) -> Types<'a> {
        Types { symbols, class_file, nodes: FxHashMap::default() }
    }

    /// In bits, without the room that follows a value of minimum precision.
    pub fn value_size(ty: &Type) -> u64 {
        if let TypeKind::Scalar { bits, .. } = ty.kind { bits.into() } else { ty.size }
    }

    pub fn of_variable(&mut self, variable: &'a Variable, graph: &mut DebugInfo<'_>) -> DebugNode {
        self.spelled(
            variable.ty,
            Spelling { is_const: variable.is_const, alias: variable.alias.as_deref() },
            graph,
        )
    }

    pub fn node(&mut self, index: u32, graph: &mut DebugInfo<'_>) -> DebugNode {
        self.spelled(index, Spelling::default(), graph)
    }

    fn spelled(
        &mut self,
        index: u32,
        spelling: Spelling<'a>,
        graph: &mut DebugInfo<'_>,
    ) -> DebugNode {
        if let Some(&known) = self.nodes.get(&(index, spelling)) {
            return known;
        }
        let ty = self.get(index);
        let name = if matches!(ty.kind, TypeKind::Object) {
            Cow::from(&ty.name)
        } else {
            shown_name(&ty.name)
        };
        let composite = |tag: u32, elements: DebugNode| fields!(tag: tag, name: &*name, size: ty.size, align: ty.align, elements: elements);
        let is_array = matches!(ty.kind, TypeKind::Array { .. });
        let node = match ty.kind {
            _ if spelling.is_const && !is_array => {
                let base = self.spelled(index, Spelling { is_const: false, ..spelling }, graph);
                graph.node("DIDerivedType", fields!(tag: tag::CONST, baseType: base))
            }
            _ if let (Some(alias), false) = (spelling.alias, is_array) => {
                typedef(alias, self.node(index, graph), graph)
            }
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
                let (element, ranges) = (self.spelled(inner, spelling, graph), graph.list(ranges));
                let fields = fields!(tag: tag::ARRAY, baseType: element, size: ty.size, align: ty.align, elements: ranges);
                graph.node("DICompositeType", fields)
            }
            TypeKind::Struct { ref fields } => {
                let id = graph.reserve();
                let members =
                    Vec::from_iter(fields.iter().flat_map(|it| self.members(id, it, graph)));
                let fields = composite(tag::STRUCT, graph.list(members));
                graph.define(id, "DICompositeType", fields)
            }
            TypeKind::Enum { underlying, ref variants } => {
                let variant = |(name, value): &(String, i64)| {
                    graph.node("DIEnumerator", fields!(name: &**name, value: *value))
                };
                let variants = Vec::from_iter(variants.iter().map(variant));
                let fields = composite(tag::ENUMERATION, graph.list(variants));
                let fields =
                    fields.into_iter().chain(fields!(baseType: self.node(underlying, graph)));
                graph.node("DICompositeType", fields)
            }
            TypeKind::Object => {
                let fields = composite(tag::CLASS, graph.list([0_u32; 0]));
                graph.node(
                    "DICompositeType",
                    fields.into_iter().chain(fields!(file: self.class_file)),
                )
            }
        };
        *self.nodes.entry((index, spelling)).or_insert(node)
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
        graph: &mut DebugInfo<'_>,
    ) -> DebugNode {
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
        name += ">";
        let fields = fields!(
        tag: tag::CLASS,
        name: &*name, file: self.class_file, size: ty.size, align: ty.align,
                    elements: graph.list(members), templateParams: graph.list(parameters),
                );
        graph.define(id, "DICompositeType", fields);
        typedef(&ty.name, id, graph)
    }

    fn members(
        &mut self,
        owner: DebugNode,
        field: &'a Field,
        graph: &mut DebugInfo<'_>,
    ) -> Vec<DebugNode> {
        let size = Types::value_size(self.get(field.ty));
        let alias = field.alias.as_deref().filter(|_| field.bit_fields.is_empty());
        let mut member = |name: &str, ty: u32, offset: u64, size: u64| {
            let fields = fields!(
                            tag: tag::MEMBER, name: name, scope: owner,
            baseType: self.spelled(ty, Spelling { is_const: false, alias }, graph), size: size,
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

/// The `f<vector<float, 2> >` of `n::f<float2>`.
pub(super) fn shown_name(name: &str) -> Cow<'_, str> {
    let mut depth = 0_i32;
    let is_outside = |it| {
        depth += i32::from(it == '>') - i32::from(it == '<');
        it == ':' && depth <= 0
    };
    let name = name.rfind(is_outside).map_or(name, |at| &name[at + 1..]);
    let Some((template, arguments)) =
        name.split_once('<').filter(|_| !name.starts_with("operator"))
    else {
        return name.into();
    };
    let mut shown = format!("{template}<");
    for piece in arguments.split_inclusive(['<', '>', ',', ' ', '[']) {
        let (word, end) = piece.split_at(piece.trim_end_matches(['<', '>', ',', ' ', '[']).len());
        shown += &spelled_out(word).unwrap_or_else(|| c_name(word).to_owned());
        shown.extend((shown.ends_with('>') && end == ">").then_some(' '));
        shown += end;
    }
    shown.into()
}

/// The template behind a name such as `float2`.
fn spelled_out(word: &str) -> Option<String> {
    const SCALARS: &str = "bool int uint half float double min16int min16uint min16float int16_t uint16_t int64_t uint64_t";
    SCALARS.split(' ').find_map(|scalar| match *word.strip_prefix(scalar)?.as_bytes() {
        [lanes @ b'1'..=b'4'] => Some(format!("vector<{}, {}>", c_name(scalar), lanes - b'0')),
        [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            Some(format!("matrix<{}, {}, {}>", c_name(scalar), rows - b'0', columns - b'0'))
        }
        _ => None,
    })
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

fn scalar(ty: &Type, encoding: Encoding, bits: u32, graph: &mut DebugInfo<'_>) -> DebugNode {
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

fn typedef(name: &str, base: DebugNode, graph: &mut DebugInfo<'_>) -> DebugNode {
    graph.node("DIDerivedType", fields!(tag: tag::TYPEDEF, name: name, baseType: base))
}
