//! From the front end's layouts to struct types and their entries in `!dx.typeAnnotations`.

use std::collections::BTreeSet;

use dxil_ir::{Constant, Md, MdNode, NamedMetadata, Type};
use dxil_spec::annotation as tag;
use dxil_spec::{Contents, ElementType, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reads;

/// Leaves room below [`Type::MAX_DEPTH`] for a member's dimensions and the resource's pointer.
const MAX_DEPTH: u32 = Type::MAX_DEPTH / 2;

const SCALAR: u32 = 0;
const VECTOR: u32 = 1;
const ROW_MAJOR: u32 = 2;
const COLUMN_MAJOR: u32 = 3;

pub(super) struct Annotations {
    native_low_precision: bool,
    /// By a struct's node in the layouts, which many members may share.
    structs: FxHashMap<MdNode, Option<Type>>,
    annotated: FxHashSet<Type>,
    /// Pairs of a struct and its annotation.
    operands: Vec<Md>,
}

impl Annotations {
    pub(super) fn new(native_low_precision: bool) -> Self {
        let (structs, annotated) = Default::default();
        Self { native_low_precision, structs, annotated, operands: Vec::new() }
    }

    pub(super) fn finish(self) -> Option<NamedMetadata> {
        let is_needed = !self.operands.is_empty();
        let node = MdNode::tuple([Md::i32(tag::STRUCTS)].into_iter().chain(self.operands));
        is_needed.then(|| NamedMetadata { name: tag::METADATA.into(), nodes: vec![node] })
    }

    pub(super) fn buffer(
        &mut self,
        resource: &Resource,
        members: &MdNode,
        reads: Option<&Reads>,
    ) -> Option<Type> {
        match resource.ty.contents {
            Contents::Constants { size } | Contents::Structured { stride: size, .. } => {
                self.define(&resource.name, size, members, 0, reads)
            }
            _ => None,
        }
    }

    fn define(
        &mut self,
        name: &str,
        size: u32,
        members: &MdNode,
        depth: u32,
        reads: Option<&Reads>,
    ) -> Option<Type> {
        let offset = |member: &Md| member.as_node()?.operand(1)?.as_u32();
        let starts: BTreeSet<u32> = members.operands().filter_map(|it| offset(&it)).collect();
        let members = members.operands().map(|member| {
            let (ty, mut tags) = self.member(member.as_node()?, depth)?;
            if let Some(reads) = reads {
                let start = offset(&member)?;
                let end = starts.range(start..).nth(1).copied().unwrap_or(u32::MAX);
                let is_used = reads.touch(start, end, ty.is_aggregate());
                tags.extend([Md::i32(tag::IS_USED), Md::Value(Constant::bool(is_used))]);
            }
            Some((ty, Md::tuple(tags)))
        });
        let (fields, annotations): (Vec<_>, Vec<_>) = members.collect::<Option<_>>()?;
        let ty = Some(Type::named_struct(name, &fields)).filter(|_| !fields.is_empty())?;
        if self.annotated.insert(ty) {
            let annotation = Md::tuple([Md::i32(size)].into_iter().chain(annotations));
            self.operands.extend([Md::Value(Constant::undef(ty)), annotation]);
        }
        Some(ty)
    }

    fn member(&mut self, member: &MdNode, depth: u32) -> Option<(Type, Vec<Md>)> {
        let [name @ Md::String(_), offset, Md::Node(dimensions), Md::Node(ty)] =
            &member.operands().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let mut tags = vec![Md::i32(tag::NAME), name.clone()];
        tags.extend([tag::OFFSET, offset.as_u32()?].map(Md::i32));
        let element = match ty.operand(0)?.as_str() {
            Some(name) => self.nested_struct(name, ty, depth + 1)?,
            None => self.numeric(ty, &mut tags)?,
        };
        let ty = dimensions.operands().rev().try_fold(element, |element, length| {
            Some(Type::array(element, length.as_u32()?.into())).filter(|it| it.depth() <= MAX_DEPTH)
        })?;
        Some((ty, tags))
    }

    fn nested_struct(&mut self, name: &str, node: &MdNode, depth: u32) -> Option<Type> {
        if let Some(&known) = self.structs.get(node) {
            return known;
        }
        let (size, members) = (node.operand(1)?.as_u32()?, node.operand(2)?);
        let members = members.as_node().filter(|_| depth <= MAX_DEPTH)?;
        // Without the first prefix, reflection takes a `struct.BufferInfo` for a `Buffer`.
        let ty = self.define(&format!("hostlayout.struct.{name}"), size, members, depth, None);
        *self.structs.entry(node.clone()).or_insert(ty.filter(|it| it.depth() <= MAX_DEPTH))
    }

    /// The type as it lies in memory. `tags` gets what that doesn't say.
    fn numeric(&self, node: &MdNode, tags: &mut Vec<Md>) -> Option<Type> {
        let numbers: Vec<u32> = node.operands().map(|it| it.as_u32()).collect::<Option<_>>()?;
        let [element, rows @ 1..=4, columns @ 1..=4, shape] = numbers[..] else { return None };
        let scalar = self.scalar(ElementType::from_number(element)?);
        tags.extend([tag::ELEMENT_TYPE, element].map(Md::i32));
        let (orientation, vectors, lanes) = match shape {
            SCALAR => return Some(scalar),
            VECTOR => return Some(Type::vector(scalar, columns)),
            ROW_MAJOR => (tag::ROW_MAJOR, rows, columns),
            COLUMN_MAJOR => (tag::COLUMN_MAJOR, columns, rows),
            _ => return None,
        };
        tags.extend([Md::i32(tag::MATRIX), Md::tuple([rows, columns, orientation].map(Md::i32))]);
        let vector = Type::vector(scalar, lanes);
        Some(if vectors == 1 { vector } else { Type::array(vector, vectors.into()) })
    }

    fn scalar(&self, element: ElementType) -> Type {
        let is_float = (ElementType::F16..=ElementType::UNormF64).contains(&element);
        match (element.bits(), is_float) {
            (16, true) if self.native_low_precision => Type::F16,
            (16, false) if self.native_low_precision => Type::I16,
            (64, true) => Type::F64,
            (64, false) => Type::I64,
            (_, true) => Type::F32,
            (_, false) => Type::I32,
        }
    }
}
