//! Structs and enums: the types that are what their declarations make them.

use std::ops::{Deref, Index};
use std::sync::OnceLock;

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::Modifiers;
use la_arena::Idx;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::{Contents, Packing, Qualified, Qualifiers, Scalar, Type, Types};
use crate::Loc;
use crate::identity::DeclId;

/// A struct with more is [in memory](super::Contents::is_in_memory).
const MAX_COPIED_LEAVES: usize = 128;

pub(crate) type StructId = Idx<StructSlot>;
pub(crate) type EnumId = Idx<Enum>;

/// A struct's members can name it, so it has an id before it has them.
#[derive(Debug)]
pub(crate) struct StructSlot {
    declared: Struct,
    complete: OnceLock<Struct>,
}

#[derive(Clone, Debug)]
pub(crate) struct Struct {
    /// With its namespaces and template arguments.
    pub name: String,
    /// Without them.
    pub ident: Name,
    /// In clang's spelling. Empty if it has no name, not even that of a `typedef`.
    pub reflected_name: String,
    pub outer: Vec<Outer>,
    /// The first of its name. `None` if it is predefined.
    pub decl: Option<DeclId>,
    /// `decl` is then a template.
    pub is_instance: bool,
    pub args: Vec<TemplateArg>,
    /// 0 if its name is its own. A local or unnamed type has a number that tells it from its namesakes.
    pub tag: u64,
    pub is_interface: bool,
    /// Declared with `class`, which only mangled names show.
    pub is_class: bool,
    /// Whether the rest is known yet.
    pub is_complete: bool,
    pub members: Members,
    pub contents: Contents,
    pub first_leaves: Vec<usize>,
    /// By [`Packing`].
    pub layouts: [Layout; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    /// If so, it is the first field.
    pub has_base: bool,
    /// `[raypayload]`, where qualifiers are on.
    pub is_ray_payload: bool,
    /// `[NodeTrackRWInputSharing]`
    pub tracks_sharing: bool,
    /// What is stored: neighbouring bit fields share one.
    pub fields: Vec<Field>,
    pub bit_fields: Vec<BitField>,
    /// Its own fields as they are written, and those of its unnamed members.
    pub names: FxHashMap<Name, FieldRef>,
}

/// A namespace or a struct that something is declared in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outer {
    Namespace(Name),
    Struct(StructId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub name: Name,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// As written. Among them is the way in which it is interpolated.
    pub modifiers: Modifiers,
    pub semantic: Option<(Name, Loc)>,
    pub access: Option<super::PayloadAccess>,
    pub at: Option<Loc>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldRef {
    pub owner: StructId,
    /// Among the stored fields.
    pub index: usize,
    pub ty: Type,
    pub bits: Option<Bits>,
    pub at: Option<Loc>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    pub name: Name,
    pub ty: Type,
    /// The stored field that holds it.
    pub unit: usize,
    pub bits: Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub offset: u32,
    pub width: u32,
}

#[derive(Debug)]
pub(crate) struct Enum {
    pub name: String,
    pub ident: Name,
    pub outer: Vec<Outer>,
    /// As in [`Struct::tag`].
    pub tag: u64,
    pub underlying: Scalar,
    pub is_scoped: bool,
    /// So it is in a bit field, and in reflection, if it names no type and has no negative variant.
    pub is_stored_unsigned: bool,
    pub variants: FxHashMap<Name, Variant>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub bits: u64,
    pub at: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TemplateArg {
    Type(Type),
    /// `const T`, which makes another instance than `T` does.
    Const(Type),
    Value(i128),
    Template(Template),
}

/// What a template's parameter that is a template stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    pub name: Name,
    /// Of a struct or an alias. `None` for `vector`, `Buffer` and their like.
    pub decl: Option<DeclId>,
}

impl TemplateArg {
    pub fn as_type(self) -> Option<Type> {
        match self {
            TemplateArg::Type(ty) | TemplateArg::Const(ty) => Some(ty),
            TemplateArg::Value(_) | TemplateArg::Template(_) => None,
        }
    }
}

impl Field {
    /// One that has no declaration of its own.
    pub fn new(name: Name, Qualified { ty, qualifiers }: Qualified) -> Field {
        Field {
            name,
            ty,
            qualifiers,
            modifiers: Modifiers::empty(),
            semantic: None,
            access: None,
            at: None,
        }
    }
}

impl Bits {
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

impl Struct {
    /// One without members, which no declaration makes.
    pub fn named(ident: Name) -> Struct {
        Struct {
            name: ident.to_string(),
            ident,
            reflected_name: ident.to_string(),
            outer: Vec::new(),
            decl: None,
            is_instance: false,
            args: Vec::new(),
            tag: 0,
            is_interface: false,
            is_class: false,
            is_complete: false,
            members: Members::default(),
            contents: Contents::default(),
            first_leaves: Vec::new(),
            layouts: Default::default(),
        }
    }

    /// Those in one stored field.
    pub fn bit_fields(&self, unit: usize) -> &[BitField] {
        let rest = &self.members.bit_fields
            [self.members.bit_fields.partition_point(|it| it.unit < unit)..];
        &rest[..rest.partition_point(|it| it.unit == unit)]
    }
}

impl Deref for Struct {
    type Target = Members;

    fn deref(&self) -> &Members {
        &self.members
    }
}

impl Types {
    pub fn find_struct(&self, (decl, args): &(DeclId, Vec<TemplateArg>)) -> Option<StructId> {
        self.structs.get(&(Some(*decl), args.clone()))
    }

    pub fn declare_struct(
        &self,
        (decl, args): (DeclId, Vec<TemplateArg>),
        declared: Struct,
    ) -> StructId {
        self.structs
            .intern((Some(decl), args), || StructSlot { declared, complete: OnceLock::new() })
    }

    pub fn predefined_struct(&self, name: Name) -> StructId {
        let key = (None, vec![TemplateArg::Template(Template { name, decl: None })]);
        self.structs
            .intern(key, || StructSlot { declared: Struct::named(name), complete: OnceLock::new() })
    }

    /// Whoever does this for an id gives it the same members.
    pub fn complete_struct(&self, id: StructId, members: Members, default_row_major: bool) {
        let slot = &self.structs[id];
        slot.complete.get_or_init(|| {
            let has_bit_field = !members.bit_fields.is_empty();
            let (mut contents, mut first_leaves) =
                (Contents { has_bit_field, ..Contents::default() }, Vec::new());
            for field in &members.fields {
                let inner = self.contents(field.ty);
                first_leaves.push(contents.leaves);
                contents.leaves = contents.leaves.saturating_add(inner.leaves);
                contents.depth = contents.depth.max(inner.depth + 1);
                contents.is_in_memory |= inner.is_in_memory || contents.leaves > MAX_COPIED_LEAVES;
                contents.has_number |= inner.has_number;
                contents.has_precise |= inner.has_precise || field.qualifiers.precise;
                contents.has_bit_field |= inner.has_bit_field;
                contents.has_long_vector |= inner.has_long_vector;
                contents.object_fields = contents.object_fields.saturating_add(inner.object_fields);
            }
            let layouts = [Packing::Rows, Packing::Natural]
                .map(|packing| self.lay_out(&members.fields, packing, default_row_major));
            Struct {
                is_complete: true,
                members,
                contents,
                first_leaves,
                layouts,
                ..slot.declared.clone()
            }
        });
    }

    /// The field of that name, unless only a base has one.
    pub fn own_field(&self, id: StructId, name: Name) -> Option<FieldRef> {
        self[id].names.get(&name).copied()
    }

    /// The stored fields that lead from a struct to a base or an unnamed member of it.
    pub fn path_to(&self, from: StructId, to: StructId) -> Option<Vec<usize>> {
        if from == to {
            return Some(Vec::new());
        }
        self[from].fields.iter().enumerate().find_map(|(index, field)| match field.ty {
            Type::Struct(inner) if field.at.is_none() => {
                Some([vec![index], self.path_to(inner, to)?].concat())
            }
            _ => None,
        })
    }

    /// Of the [tags](Struct::tag) within some types: 0 if they all are.
    pub fn tag_of(&self, types: impl IntoIterator<Item = Type>) -> u64 {
        let own = |ty| match self.innermost(ty) {
            Type::Struct(id) => self[id].tag,
            Type::Enum(id) => self[id].tag,
            Type::Object(id) => self.tag_of(Some(self[id].element)),
            _ => 0,
        };
        types.into_iter().fold(0, |sum: u64, ty| sum.wrapping_mul(31).wrapping_add(own(ty)))
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        self.structs[id].complete.get().unwrap_or(&self.structs[id].declared)
    }
}
