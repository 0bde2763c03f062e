//! From the members of buffers to struct types and their entries in `!dx.typeAnnotations`.

use std::collections::BTreeSet;
use std::sync::Arc;

use dxil_ir::{Constant, Md, MdNode, NamedMetadata, Type};
use dxil_spec::annotation as tag;
use dxil_spec::reflection::{BitField, Member, MemberType, Shape, Struct};
use dxil_spec::{Contents, ElementType, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reads;

/// Leaves room below [`Type::MAX_DEPTH`] for a member's dimensions and the resource's pointer.
const MAX_DEPTH: u32 = Type::MAX_DEPTH / 2;

#[derive(Default)]
pub(super) struct Annotations {
    native_low_precision: bool,
    structs: FxHashMap<Arc<Struct>, Option<Type>>,
    annotated: FxHashSet<Type>,
    /// The names of the types that stand for one buffer or one unnamed struct each.
    names: FxHashSet<String>,
    /// Pairs of a struct and its annotation.
    operands: Vec<Md>,
}

impl Annotations {
    pub(super) fn new(native_low_precision: bool) -> Self {
        Self { native_low_precision, ..Self::default() }
    }

    pub(super) fn finish(self) -> Option<NamedMetadata> {
        let is_needed = !self.operands.is_empty();
        let node = MdNode::tuple([Md::i32(tag::STRUCTS)].into_iter().chain(self.operands));
        is_needed.then(|| NamedMetadata { name: tag::METADATA.into(), nodes: vec![node] })
    }

    pub(super) fn buffer(
        &mut self,
        resource: &Resource,
        members: &[Member],
        reads: Option<&Reads>,
    ) -> Option<Type> {
        match resource.ty.contents {
            Contents::Constants { size } | Contents::Structured { stride: size, .. } => {
                let name = self.unique_name(&resource.name);
                self.define(&name, size, members, reads)
            }
            _ => None,
        }
    }

    fn define(
        &mut self,
        name: &str,
        size: u32,
        members: &[Member],
        reads: Option<&Reads>,
    ) -> Option<Type> {
        let starts: BTreeSet<u32> = members.iter().map(|it| it.offset).collect();
        let members = members.iter().map(|member| {
            let (ty, mut tags) = self.member(member)?;
            if let Some(reads) = reads {
                let end = starts.range(member.offset..).nth(1).copied().unwrap_or(u32::MAX);
                let is_used = member.is_used && reads.touch(member.offset, end, ty.is_aggregate());
                tags.extend([Md::i32(tag::IS_USED), Md::Value(Constant::bool(is_used))]);
            }
            Some((ty, Md::tuple(tags)))
        });
        let (fields, annotations): (Vec<_>, Vec<_>) = members.collect::<Option<_>>()?;
        let ty = Type::named_struct(name, &fields);
        if self.annotated.insert(ty) {
            let annotation = Md::tuple([Md::i32(size)].into_iter().chain(annotations));
            self.operands.extend([Md::Value(Constant::undef(ty)), annotation]);
        }
        Some(ty)
    }

    /// Numbers namesakes as LLVM does.
    fn unique_name(&mut self, name: &str) -> String {
        let mut names =
            [name.to_owned()].into_iter().chain((0u32..).map(|it| format!("{name}.{it}")));
        names.find(|it| self.names.insert(it.clone())).expect("there is no end of them")
    }

    fn member(&mut self, member: &Member) -> Option<(Type, Vec<Md>)> {
        let mut tags = named(&member.name, member.offset);
        let element = match member.ty {
            MemberType::Struct(ref it) => self.nested_struct(it)?,
            MemberType::Numeric { element, rows, columns, shape } => {
                tags.extend([tag::ELEMENT_TYPE, element as u32].map(Md::i32));
                numeric(self.scalar(element), [rows, columns], shape, &mut tags)
            }
        };
        if !member.bit_fields.is_empty() {
            let fields =
                member.bit_fields.iter().map(|BitField { name, element, first_bit, width }| {
                    let more = [tag::ELEMENT_TYPE, *element as u32, tag::BIT_WIDTH, *width];
                    Md::tuple(named(name, *first_bit).into_iter().chain(more.map(Md::i32)))
                });
            tags.extend([Md::i32(tag::BIT_FIELDS), Md::tuple(fields)]);
        }
        let ty = member.lengths.iter().rev().try_fold(element, |element, &length| {
            Some(Type::array(element, length.into())).filter(|it| it.depth() <= MAX_DEPTH)
        })?;
        Some((ty, tags))
    }

    fn nested_struct(&mut self, described: &Arc<Struct>) -> Option<Type> {
        if let Some(&known) = self.structs.get(described) {
            return known;
        }
        let Struct { name, size, members } = &**described;
        let name = if name.is_empty() { &self.unique_name("anon") } else { name };
        // Reflection goes by DXC's name: without the prefix, `struct.BufferInfo` is a `Buffer`.
        let is_host = !self.native_low_precision && self.has_host_layout(members);
        let prefix = if is_host { "hostlayout." } else { "" };
        let ty = self.define(&format!("{prefix}struct.{name}"), *size, members, None);
        *self.structs.entry(described.clone()).or_insert(ty.filter(|it| it.depth() <= MAX_DEPTH))
    }

    /// Whether DXC gives the members other types in a buffer than in code.
    fn has_host_layout(&self, members: &[Member]) -> bool {
        members.iter().any(|member| match &member.ty {
            MemberType::Struct(it) => self.structs.get(it).copied().flatten().map_or_else(
                || self.has_host_layout(&it.members),
                |ty| ty.struct_name().is_some_and(|name| name.starts_with("hostlayout.")),
            ),
            MemberType::Numeric { shape: Shape::RowMajor | Shape::ColumnMajor, .. } => true,
            MemberType::Numeric { element, .. } => element.bits() == 16,
        })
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

fn named(name: &str, offset: u32) -> Vec<Md> {
    vec![Md::i32(tag::NAME), Md::string(name), Md::i32(tag::OFFSET), Md::i32(offset)]
}

/// The type as it lies in memory. `tags` gets what that doesn't say.
fn numeric(scalar: Type, [rows, columns]: [u32; 2], shape: Shape, tags: &mut Vec<Md>) -> Type {
    let (orientation, vectors, lanes) = match shape {
        Shape::Scalar => return scalar,
        Shape::Vector => return Type::vector(scalar, columns),
        Shape::RowMajor => (tag::ROW_MAJOR, rows, columns),
        Shape::ColumnMajor => (tag::COLUMN_MAJOR, columns, rows),
    };
    tags.extend([Md::i32(tag::MATRIX), Md::tuple([rows, columns, orientation].map(Md::i32))]);
    let vector = Type::vector(scalar, lanes);
    if vectors == 1 { vector } else { Type::array(vector, vectors.into()) }
}
