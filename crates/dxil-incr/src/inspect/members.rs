//! The members of constant buffers, from a module's type annotations.

use dxil_ir::{Md, MdNode, Module, Type, TypeKind};
use dxil_spec::{ElementType, annotation as tag};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::bindings::{number, tagged};

/// Structs that share their members can make a small file stand for a vast list.
const MAX_MEMBERS: usize = 1 << 16;

pub(super) struct Annotations(FxHashMap<Type, MdNode>);

impl Annotations {
    pub(super) fn of(module: &Module) -> Self {
        let nodes = module.named_metadata(tag::METADATA).into_iter().flat_map(|it| &it.nodes);
        let lists = nodes.filter(|node| number(node, 0) == Some(tag::STRUCTS));
        let operands: Vec<Md> = lists.flat_map(|list| list.operands().skip(1)).collect();
        let pair = |[ty, annotation]: &[Md; 2]| {
            Some((ty.as_constant()?.ty, annotation.as_node()?.clone()))
        };
        Self(operands.as_chunks().0.iter().filter_map(pair).collect())
    }

    /// One record for each member at any depth, named by its path and with its offset in the
    /// buffer. Of an array of structs, the first element's members are listed.
    pub(super) fn members(&self, resource_pointer: Type) -> Option<Vec<Value>> {
        let TypeKind::TypedPtr(ty, _) = resource_pointer.kind() else { return None };
        let mut records = Vec::new();
        self.add_members(dimensions(ty).1, "", 0, &mut records)?;
        Some(records)
    }

    fn add_members(
        &self,
        parent: Type,
        path: &str,
        base: u32,
        records: &mut Vec<Value>,
    ) -> Option<()> {
        let annotations = self.0.get(&parent)?.operands().skip(1);
        for (&ty, annotation) in parent.as_struct()?.fields.iter().zip(annotations) {
            let tags = annotation.as_node().filter(|_| records.len() < MAX_MEMBERS)?;
            let offset = base.saturating_add(tagged(tags, tag::OFFSET)?.as_u32()?);
            if let Some(fields) = tagged(tags, tag::BIT_FIELDS) {
                for field in fields.as_node()?.operands() {
                    let tags = field.as_node().filter(|_| records.len() < MAX_MEMBERS)?;
                    let mut record =
                        record(&name_in(path, tags), offset, type_name(ty, tags, None), &[], None);
                    record["first_bit"] = tagged(tags, tag::OFFSET)?.as_u32().into();
                    record["bits"] = tagged(tags, tag::BIT_WIDTH)?.as_u32().into();
                    records.push(record);
                }
                continue;
            }
            let name = name_in(path, tags);
            let (mut lengths, element) = dimensions(ty);
            let matrix = tagged(tags, tag::MATRIX).and_then(|it| Matrix::read(it.as_node()?));
            if matrix.is_some_and(|it| it.is_stored_as_array(element, lengths.last())) {
                lengths.pop();
            }
            records.push(record(&name, offset, type_name(element, tags, matrix), &lengths, matrix));
            if matrix.is_none() && self.0.contains_key(&element) {
                self.add_members(
                    element,
                    &format!("{name}{}.", "[0]".repeat(lengths.len())),
                    offset,
                    records,
                )?;
            }
        }
        Some(())
    }
}

/// A member may have no name, as where an older validator knows no bit fields.
fn name_in(path: &str, tags: &MdNode) -> String {
    let name = tagged(tags, tag::NAME);
    format!("{path}{}", name.as_ref().and_then(Md::as_str).unwrap_or_default())
}

fn record(name: &str, offset: u32, ty: String, lengths: &[u64], matrix: Option<Matrix>) -> Value {
    json!({
        "name": name,
        "offset": offset,
        "type": ty,
        "array": lengths,
        "row_major": matrix.map(|it| it.is_row_major),
        "first_bit": null,
        "bits": null,
    })
}

#[derive(Clone, Copy)]
struct Matrix {
    rows: u32,
    columns: u32,
    is_row_major: bool,
}

impl Matrix {
    fn read(node: &MdNode) -> Option<Self> {
        let is_row_major = number(node, 2)? == tag::ROW_MAJOR;
        Some(Self { rows: number(node, 0)?, columns: number(node, 1)?, is_row_major })
    }

    /// Whether the innermost array of a member is the matrix's own rows or columns.
    fn is_stored_as_array(self, element: Type, innermost: Option<&u64>) -> bool {
        let vectors = if self.is_row_major { self.rows } else { self.columns };
        !element.is_aggregate() && innermost == Some(&vectors.into())
    }
}

/// The lengths of nested arrays, outermost first, and what they hold.
fn dimensions(mut ty: Type) -> (Vec<u64>, Type) {
    let mut lengths = Vec::new();
    while let TypeKind::Array(element, length) = ty.kind() {
        lengths.push(length);
        ty = element;
    }
    (lengths, ty)
}

fn type_name(ty: Type, tags: &MdNode, matrix: Option<Matrix>) -> String {
    let element =
        tagged(tags, tag::ELEMENT_TYPE).and_then(|it| ElementType::from_number(it.as_u32()?));
    match (element, matrix) {
        (Some(element), Some(Matrix { rows, columns, .. })) => {
            format!("{element}x{rows}x{columns}")
        }
        (Some(element), None) if ty.is_vector() => format!("{element}x{}", ty.lanes()),
        (Some(element), None) => element.to_string(),
        (None, _) => {
            let name = ty.struct_name().unwrap_or_default();
            name.trim_start_matches("hostlayout.").trim_start_matches("struct.").into()
        }
    }
}
