//! `!dx.typeAnnotations`, which says what the fields of structs were in HLSL, and their layout.

use std::rc::Rc;

use dxil_ir::interface::tags::Tags;
use dxil_ir::{MdNode, Module, Type, TypeKind};
use dxil_spec::{ElementType, annotation as tag};
use rustc_hash::FxHashMap;

const VECTOR_SIZE: u32 = 13;

pub struct Annotations {
    structs: FxHashMap<Type, MdNode>,
    /// Whether 16-bit numbers take two bytes in memory, and not four.
    has_short_scalars: bool,
    layouts: FxHashMap<Type, Rc<Layout>>,
}

/// A struct as it lies in a structured buffer.
pub struct Layout {
    pub offsets: Vec<u32>,
    size: u32,
    align: u32,
}

/// What is said of one field.
pub struct Field {
    pub ty: Type,
    tags: Tags,
}

pub struct Matrix {
    pub rows: u32,
    pub columns: u32,
    pub is_row_major: bool,
}

impl Annotations {
    pub fn read(module: &Module) -> Annotations {
        let mut lists = module.nodes(tag::METADATA).iter();
        let list = lists.find(|it| it.number(0) == Some(tag::STRUCTS));
        let structs = list.into_iter().flat_map(|list| {
            let pair = |at| Some((list.constant(at)?.ty, list.child(at + 1)?));
            (1..list.len()).step_by(2).filter_map(pair)
        });
        Annotations {
            structs: structs.collect(),
            has_short_scalars: module.data_layout.iter().any(|it| it.contains("i16:16")),
            layouts: FxHashMap::default(),
        }
    }

    /// `None` unless `ty` is a struct that has an annotation.
    pub fn fields(&self, ty: Type) -> Option<Vec<Field>> {
        let node = self.structs.get(&ty)?;
        // An empty struct is given a byte, which has no annotation.
        let fields = ty.as_struct()?.fields.iter().zip(node.operands().skip(1));
        Some(fields.map(|(&ty, tags)| Field { ty, tags: Tags::new(Some(tags)) }).collect())
    }

    /// Of a struct in a constant buffer.
    pub fn constants_size(&self, ty: Type) -> Option<u32> {
        self.structs.get(&ty)?.number(0)
    }

    pub fn size(&mut self, ty: Type) -> u32 {
        self.size_and_align(ty).0
    }

    fn size_and_align(&mut self, ty: Type) -> (u32, u32) {
        match ty.kind() {
            TypeKind::Vector(element, _) | TypeKind::Array(element, _) => {
                let (size, align) = self.size_and_align(element);
                (size.wrapping_mul(ty.member_count().unwrap_or(0) as u32), align)
            }
            TypeKind::Struct(_) => {
                let layout = self.layout(ty);
                (layout.size, layout.align)
            }
            _ => match ty.bits() {
                Some(64) => (8, 8),
                Some(bits @ (8 | 16)) if self.has_short_scalars => (bits / 8, bits / 8),
                _ => (4, 4),
            },
        }
    }

    pub fn layout(&mut self, ty: Type) -> Rc<Layout> {
        if let Some(known) = self.layouts.get(&ty) {
            return known.clone();
        }
        let mut layout = Layout { offsets: Vec::new(), size: 0, align: 1 };
        for field in ty.children() {
            let (size, align) = self.size_and_align(field);
            let align = if ty.as_struct().is_some_and(|it| it.packed) { 1 } else { align };
            let offset = align_to(layout.size, align);
            layout.offsets.push(offset);
            (layout.size, layout.align) = (offset.wrapping_add(size), layout.align.max(align));
        }
        layout.size = align_to(layout.size, layout.align);
        self.layouts.entry(ty).or_insert(Rc::new(layout)).clone()
    }
}

/// Sizes come from the file, so they may wrap.
pub fn align_to(size: u32, align: u32) -> u32 {
    size.wrapping_add(align - 1) & !(align - 1)
}

impl Field {
    pub fn name(&self) -> String {
        self.tags.get(tag::NAME).and_then(|it| it.as_str().map(str::to_owned)).unwrap_or_default()
    }

    /// In a constant buffer. DXC's reader makes it -1 where it is absent.
    pub fn offset(&self) -> u32 {
        self.tags.number(tag::OFFSET).unwrap_or(u32::MAX)
    }

    pub fn element(&self) -> Option<ElementType> {
        ElementType::from_number(self.tags.number(tag::ELEMENT_TYPE)?)
    }

    pub fn is_used(&self) -> bool {
        self.tags.number(tag::IS_USED) == Some(1)
    }

    /// Unlike the opposite of `is_used`, not if nothing is said.
    pub fn is_unused(&self) -> bool {
        self.tags.number(tag::IS_USED) == Some(0)
    }

    pub fn matrix(&self) -> Option<Matrix> {
        let [rows, columns, orientation] = self.tags.numbers(tag::MATRIX)?;
        Some(Matrix { rows, columns, is_row_major: orientation == tag::ROW_MAJOR })
    }

    /// The length of a vector that has become an array.
    pub fn vector_size(&self) -> Option<u32> {
        self.tags.number(VECTOR_SIZE).filter(|&it| it != 0)
    }

    /// Each with its width. An integer has room for 64.
    pub fn bit_fields(&self) -> Vec<(Field, u32)> {
        let list = self.tags.node(tag::BIT_FIELDS);
        let all = list.iter().flat_map(MdNode::operands).take(64).map(|it| Tags::new(Some(it)));
        let width = |tags: &Tags| tags.number(tag::BIT_WIDTH).unwrap_or(0);
        all.map(|tags| (width(&tags), tags))
            .map(|(width, tags)| (Field { ty: self.ty, tags }, width))
            .collect()
    }
}
