//! Chooses the planes of a type, and gives a global's initializer to them.

use std::rc::Rc;

use dxil_ir::{
    Builder, Code, ConstKind, Constant, DataLayout, Global, Linkage, Name, Symbols, Type, TypeKind,
    Visibility,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::legalize::{
    Fallible, LegalTypes,
    address::{GROUPSHARED, alignment_of},
    refuse,
};

const MAX_BYTES: u64 = 1 << 26;

pub(super) struct Storage {
    /// A type of the same size, whose leaves are the planes' elements.
    pub(super) view: Type,
    pub(super) planes: SmallVec<[Plane; 1]>,
}

#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// What its leaves have in common. `float` and `i32` share a plane, since they cast for free.
    pub(super) class: Type,
    /// The bytes of the variable that each element holds.
    pub(super) width: u64,
    pub(super) element: Type,
    /// The element, or an array of them.
    pub(super) ty: Type,
}

impl Plane {
    pub(super) fn align(&self) -> u32 {
        self.element.bits().unwrap_or(32) / 8
    }
}

/// What a type consists of, as seen from one level up.
pub(super) enum Shape {
    Empty,
    Leaf(Type),
    Array(Type, u64),
    Struct,
}

/// The leaves of a type.
pub(super) struct Contents {
    /// For each class, one type that all its leaves can be cast to, and their number.
    classes: SmallVec<[(Type, u64); 2]>,
    /// A power of two that divides the offset and size of every leaf.
    pub(super) granule: u64,
    /// The leaves that there would be if each array had one element.
    pub(super) fields: u64,
}

impl Contents {
    pub(super) fn count(&self, class: Type) -> u64 {
        self.classes.iter().find(|it| class_of(it.0) == class).map_or(0, |it| it.1)
    }

    fn add(&mut self, other: &Contents, times: u64, offset: u64) {
        for &(leaf, count) in &other.classes {
            match self.classes.iter_mut().find(|it| class_of(it.0) == class_of(leaf)) {
                Some(it) => {
                    *it = (if it.0 == leaf { leaf } else { class_of(leaf) }, it.1 + count * times)
                }
                None => self.classes.push((leaf, count * times)),
            }
        }
        self.fields += other.fields;
        self.granule = self.granule.min(other.granule).min(alignment_of(offset));
    }
}

pub(super) fn class_of(leaf: Type) -> Type {
    if leaf == Type::F32 { Type::I32 } else { leaf }
}

pub(super) struct Planner {
    pub(super) layout: DataLayout,
    legal: LegalTypes,
    contents: FxHashMap<Type, Rc<Contents>>,
}

impl Planner {
    pub(super) fn new(layout: DataLayout, legal: LegalTypes) -> Planner {
        Planner { layout, legal, contents: FxHashMap::default() }
    }

    /// Groupshared memory is scarce, so padding takes no room there.
    pub(super) fn plan(&mut self, b: &Builder<'_>, ty: Type, is_shared: bool) -> Fallible<Storage> {
        let size = self.layout.size(ty);
        if size > MAX_BYTES {
            return refuse(
                b,
                Code::LIMIT,
                format!("a variable may have at most {MAX_BYTES} bytes"),
            );
        }
        let contents = self.contents(ty);
        let view = match contents.classes[..] {
            // Threads may write neighbors in groupshared memory at once, so those share no word.
            [(leaf, _)] if !is_shared && leaf.is_int() && !self.legal.is_legal_int(leaf) => {
                Type::array(Type::I32, size.div_ceil(4))
            }
            [(leaf, count)] if contents.granule == self.layout.size(leaf) => {
                let len = size.div_ceil(contents.granule);
                if is_shared && len != count { ty } else { Type::array(leaf, len) }
            }
            _ => ty,
        };
        let contents = self.contents(view);
        let plane = |&(leaf, len): &(Type, u64)| {
            let is_legal = !leaf.is_int() || self.legal.is_legal_int(leaf);
            let element = if is_legal { leaf } else { Type::I32 };
            let is_array = len > 1 || matches!(ty.kind(), TypeKind::Array(..));
            Plane {
                class: class_of(leaf),
                width: self.layout.size(leaf),
                element,
                ty: if is_array { Type::array(element, len) } else { element },
            }
        };
        Ok(Storage { view, planes: contents.classes.iter().map(plane).collect() })
    }

    pub(super) fn shape(&self, ty: Type) -> Shape {
        let size = self.layout.size(ty);
        let has_lanes =
            |lane: Type| lane.bits().is_none_or(|it| u64::from(it) == 8 * self.layout.size(lane));
        match ty.kind() {
            _ if size == 0 || ty.is_padding() => Shape::Empty,
            TypeKind::Array(element, len) => Shape::Array(element, len),
            TypeKind::Vector(lane, lanes) if has_lanes(lane) => Shape::Array(lane, lanes.into()),
            TypeKind::Struct(_) => Shape::Struct,
            TypeKind::Int(_) | TypeKind::Vector(..) => {
                let unit = alignment_of(size).min(8);
                let word = Type::int(8 * unit as u32);
                if unit == size { Shape::Leaf(word) } else { Shape::Array(word, size / unit) }
            }
            _ => Shape::Leaf(ty),
        }
    }

    pub(super) fn contents(&mut self, ty: Type) -> Rc<Contents> {
        if let Some(known) = self.contents.get(&ty) {
            return known.clone();
        }
        let mut contents = Contents { classes: SmallVec::new(), granule: 8, fields: 0 };
        match self.shape(ty) {
            Shape::Empty => {}
            Shape::Leaf(leaf) => {
                contents.classes.push((leaf, 1));
                contents.fields = 1;
                contents.granule = self.layout.size(leaf);
            }
            Shape::Array(element, len) => {
                contents.add(&self.contents(element), len, self.layout.size(element));
            }
            Shape::Struct => self.layout.fields(ty).for_each(|(offset, field)| {
                contents.add(&self.contents(field), 1, offset);
            }),
        }
        self.contents.entry(ty).or_insert(Rc::new(contents)).clone()
    }

    /// A global for each plane, unless the initializer is not made of numbers.
    pub(super) fn globals(
        &self,
        global: &Global,
        storage: &Storage,
        symbols: &dyn Symbols,
    ) -> Option<Vec<Global>> {
        let global = with_legal_linkage(global);
        if storage.keeps(global.ty) {
            return Some(vec![global]);
        }
        let mut elements = vec![Vec::new(); storage.planes.len()];
        let initializer = global.initializer.as_ref();
        if let Some(constant) = initializer.filter(|it| !it.is_zero() && !it.is_undefined()) {
            let mut image =
                vec![0; self.layout.size(storage.view).max(self.layout.size(global.ty)) as usize];
            self.write(constant, &mut image)?;
            self.distribute(storage, storage.view, &image, &mut elements);
        }
        let define = |(plane, mut elements): (&Plane, Vec<Constant>)| Global {
            name: plane_name(&global.name, storage, plane, symbols),
            ty: plane.ty,
            align: plane.align(),
            initializer: initializer.map(|constant| match elements.len() {
                0 if constant.is_zero() => Constant::zero(plane.ty),
                0 => Constant::undef(plane.ty),
                _ if plane.ty == plane.element => elements.swap_remove(0),
                _ => Constant::aggregate(plane.ty, elements),
            }),
            ..global.clone()
        };
        Some(storage.planes.iter().zip(elements).map(define).collect())
    }

    /// Writes a constant's bytes to the start of `image`.
    fn write(&self, constant: &Constant, image: &mut [u8]) -> Option<()> {
        match &constant.kind {
            ConstKind::Undef | ConstKind::Poison | ConstKind::Zero => {}
            ConstKind::Bytes(bytes) => image[..bytes.len()].copy_from_slice(bytes),
            ConstKind::Aggregate(members) if constant.ty.is_vector() => {
                let width = constant.ty.scalar().bits()? as usize;
                for (lane, member) in members.iter().enumerate() {
                    let bits = if member.is_undefined() { 0 } else { member.as_bits()? };
                    for (bit, at) in (lane * width..).take(width).enumerate() {
                        image[at / 8] |= ((bits >> bit) as u8 & 1) << (at % 8);
                    }
                }
            }
            ConstKind::Aggregate(members) => {
                let mut fields = self.layout.fields(constant.ty);
                for (index, member) in (0..).zip(members.iter()) {
                    let offset =
                        fields.next().map_or(index * self.layout.size(member.ty), |it| it.0);
                    self.write(member, &mut image[offset as usize..])?;
                }
            }
            _ => {
                let len = self.layout.store_size(constant.ty) as usize;
                image[..len].copy_from_slice(&constant.as_bits()?.to_le_bytes()[..len]);
            }
        }
        Some(())
    }

    /// Appends each leaf of the `ty` at the start of `image` to its plane's elements.
    fn distribute(&self, storage: &Storage, ty: Type, image: &[u8], planes: &mut [Vec<Constant>]) {
        let mut visit =
            |offset: u64, ty| self.distribute(storage, ty, &image[offset as usize..], planes);
        match self.shape(ty) {
            Shape::Empty => {}
            Shape::Array(element, len) => {
                (0..len).for_each(|index| visit(index * self.layout.size(element), element));
            }
            Shape::Struct => {
                self.layout.fields(ty).for_each(|(offset, field)| visit(offset, field))
            }
            Shape::Leaf(leaf) => {
                let index = storage.plane_of(leaf);
                let Plane { element, width, .. } = storage.planes[index];
                let bytes = image[..width as usize].iter().rev();
                let bits = bytes.fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                planes[index].push(match element.bits() {
                    Some(_) => Constant::from_bits(element, bits),
                    None => Constant::undef(element),
                });
            }
        }
    }
}

impl Storage {
    /// Whether a variable of `ty` is legal as it is.
    pub(super) fn keeps(&self, ty: Type) -> bool {
        matches!(self.planes[..], [plane] if plane.ty == ty)
    }

    pub(super) fn plane_of(&self, leaf: Type) -> usize {
        let plane = self.planes.iter().position(|plane| plane.class == class_of(leaf));
        plane.expect("each leaf has a plane")
    }
}

/// Groupshared memory is defined by being declared. A static must be internal.
pub(super) fn with_legal_linkage(global: &Global) -> Global {
    let mut global = Global { visibility: Visibility::Default, ..global.clone() };
    let is_shared = global.address_space == GROUPSHARED;
    if is_shared || global.initializer.as_ref().is_some_and(Constant::is_undefined) {
        global.initializer = Some(Constant::undef(global.ty));
    }
    if global.initializer.is_some() {
        global.linkage = if is_shared { Linkage::External } else { Linkage::Internal };
    }
    global
}

fn plane_name(global: &Name, storage: &Storage, plane: &Plane, symbols: &dyn Symbols) -> Name {
    let mut name = match storage.planes.len() {
        1 => format!("{global}.1dim"),
        _ => format!("{global}.{}.1dim", storage.plane_of(plane.class)),
    };
    while symbols.global(&name.as_str().into()).is_some() {
        name.push('_');
    }
    name.into()
}
