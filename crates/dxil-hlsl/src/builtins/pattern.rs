//! The notation in which the tables give parameters and results.
//!
//! A pattern reads `result(parameter, parameter; optional, optional)`. A parameter is a type with
//! perhaps `out`, `inout` or `ref` before it, and perhaps a name after it. A type is a base and a shape:
//!
//! | base | meaning |
//! | --- | --- |
//! | `bool`, `uint`, `float16_t`, ... | itself |
//! | `T` | what all `T` arguments combine to, within the row's [`Class`]; a `ref` alone decides it |
//! | `E`, `texel` | the object's element, and one of its numbers |
//! | `A` | the template argument, or else the argument's own type |
//! | `sampler`, `comparison`, `any_sampler`, `sampled`, `uav`, `records`, `query` | objects |
//! | `scene`, `ray`, `hit` | an acceleration structure, a `RayDesc`, a `dx::HitObject` |
//! | `payload` | any struct of numbers |
//! | `output`, `group_records`, `thread_records` | those of a node, with the object's record |
//!
//! | shape | meaning |
//! | --- | --- |
//! | none, `<4>` | a scalar, a vector |
//! | `<n>`, `<r,c>` | a vector, a matrix: each letter is the least size that it meets |
//! | `*` | any shape: the least that all `*` arguments have in common |
//! | `<at>`, `<dims>`, `<load>` | a texture's coordinates: all; without the slice; with a level |

use smallvec::SmallVec;

use dxil_spec::NodeFlags;

use super::Request;
use crate::types::{Object, ObjectKind, Passing, Scalar, Type};

pub(super) struct Pattern {
    pub result: Slot,
    pub params: SmallVec<[Slot; 8]>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub passing: Passing,
    pub base: Base,
    pub shape: Form,
    pub name: &'static str,
    pub is_optional: bool,
    /// The base as the pattern spells it.
    pub spelling: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Void,
    Fixed(Scalar),
    Tied,
    Element,
    Texel,
    TemplateArg,
    /// It tests the argument, given the method's own object.
    Object(fn(Object, Option<Object>) -> bool),
    /// It gives the type, if it takes the argument's.
    Computed(fn(&Request, Type) -> Option<Type>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Scalar,
    Any,
    Vector(Size),
    Matrix(Size, Size),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    Fixed(u8),
    /// An index into [`LETTERS`].
    Letter(usize),
    Coordinates,
    Dimensions,
    CoordinatesAndLevel,
}

pub(super) const LETTERS: [&str; 3] = ["n", "r", "c"];

/// The types that `T` can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    /// The pattern has no `T`.
    Plain,
    Any,
    Number,
    /// Any float, `double` included.
    Real,
    /// A float of up to 32 bits.
    Float,
    Float32,
    Int,
    Int32,
    Int64,
    Int16Or32,
    // The rest convert nothing.
    OnlyDouble,
    OnlyFloat32,
    OnlyUnsigned,
    OnlySigned16Or32,
    Only16Bits,
    Only32Bits,
    OnlyAtomic,
}

impl Class {
    /// The type in which arguments of type `scalar` are passed, if they can be.
    pub fn admit(self, scalar: Scalar) -> Option<Scalar> {
        use Scalar::*;
        let scalar = if scalar.is_packed() { U32 } else { scalar };
        let is_int = scalar.is_int() && !scalar.is_min_precision();
        let (is_member, substitute) = match self {
            Class::Plain | Class::Any => (true, None),
            Class::Number => (scalar != Bool, Some(F32)),
            Class::Real => (scalar.is_float(), Some(F32)),
            Class::Float => (scalar.is_float() && scalar != F64, Some(F32)),
            Class::Float32 => (matches!(scalar, F32 | WideHalf), Some(F32)),
            Class::Int => (is_int && !scalar.is_spelt_minimum(), Some(I32)),
            Class::Int32 => (matches!(scalar, I32 | U32 | LitInt), Some(I32)),
            Class::Int64 => (matches!(scalar, I64 | U64 | LitInt), Some(I64)),
            Class::Int16Or32 => (matches!(scalar, I16 | U16 | I32 | U32), Some(I32)),
            Class::OnlyDouble => (scalar == F64, scalar.is_literal().then_some(F64)),
            Class::OnlyFloat32 => (matches!(scalar, F32 | WideHalf), None),
            Class::OnlyUnsigned => {
                (is_int && scalar.is_unsigned(), (scalar == LitInt).then_some(U32))
            }
            Class::OnlySigned16Or32 => {
                (matches!(scalar, I16 | I32), (scalar == LitInt).then_some(I32))
            }
            Class::Only16Bits if scalar.is_literal() => {
                (false, Some(if is_int { U16 } else { F16 }))
            }
            Class::Only16Bits => (matches!(scalar, I16 | U16 | F16), None),
            Class::Only32Bits => {
                (scalar.bits() == 32, scalar.is_literal().then(|| scalar.concrete()))
            }
            Class::OnlyAtomic => (matches!(scalar, I32 | U32 | I64 | U64), None),
        };
        if is_member { Some(scalar) } else { substitute }
    }

    /// What `T` is, for a message.
    pub fn describe(self) -> &'static str {
        match self {
            Class::Plain | Class::Any | Class::Number => "a number",
            Class::Real | Class::Float | Class::Float32 => "a float",
            Class::Int | Class::Int32 | Class::Int64 | Class::Int16Or32 => "an integer",
            Class::OnlyDouble => "exactly `double`",
            Class::OnlyFloat32 => "exactly `float`",
            Class::OnlyUnsigned => "an unsigned integer",
            Class::OnlySigned16Or32 => "`int` or `int16_t`",
            Class::Only16Bits => "a number of 16 bits",
            Class::Only32Bits => "`int`, `uint` or `float`",
            Class::OnlyAtomic => "an integer of 32 or 64 bits",
        }
    }
}

impl Pattern {
    /// Panics at a malformed pattern, which a test of the tables would show.
    pub fn parse(text: &'static str) -> Pattern {
        let (result, params) = text.trim_end_matches(')').split_once('(').expect("parameters");
        let (required, optional) = params.split_once("; ").unwrap_or((params, ""));
        let slots = |list: &'static str, is_optional: bool| {
            list.split(", ").filter(|it| !it.is_empty()).map(move |it| Slot::parse(it, is_optional))
        };
        let params = slots(required, false).chain(slots(optional, true)).collect();
        Pattern { result: Slot::parse(result, false), params }
    }
}

impl Slot {
    fn parse(text: &'static str, is_optional: bool) -> Slot {
        let (passing, text) = match text.split_once(' ') {
            Some(("out", rest)) => (Passing::Out, rest),
            Some(("inout", rest)) => (Passing::InOut, rest),
            Some(("ref", rest)) => (Passing::Reference, rest),
            _ => (Passing::In, text),
        };
        let (ty, name) = text.split_once(' ').unwrap_or((text, ""));
        let (spelling, shape) = ty.split_at(ty.find(['<', '*']).unwrap_or(ty.len()));
        let sizes = shape.trim_matches(['<', '>']);
        let shape = match sizes.split_once(',') {
            Some((rows, columns)) => Form::Matrix(Size::parse(rows), Size::parse(columns)),
            None if sizes.is_empty() => Form::Scalar,
            None if sizes == "*" => Form::Any,
            None => Form::Vector(Size::parse(sizes)),
        };
        Slot { passing, base: Base::parse(spelling), shape, name, is_optional, spelling }
    }
}

impl Base {
    fn parse(text: &str) -> Base {
        match text {
            "void" => Base::Void,
            "T" => Base::Tied,
            "E" => Base::Element,
            "texel" => Base::Texel,
            "A" => Base::TemplateArg,
            "bool" => Base::Fixed(Scalar::Bool),
            "int" => Base::Fixed(Scalar::I32),
            "uint" => Base::Fixed(Scalar::U32),
            "int8_t4_packed" => Base::Fixed(Scalar::PackedI8),
            "uint8_t4_packed" => Base::Fixed(Scalar::PackedU8),
            "float" => Base::Fixed(Scalar::F32),
            "double" => Base::Fixed(Scalar::F64),
            "int16_t" => Base::Fixed(Scalar::I16),
            "uint16_t" => Base::Fixed(Scalar::U16),
            "uint64_t" => Base::Fixed(Scalar::U64),
            "float16_t" => Base::Fixed(Scalar::F16),
            "sampler" => Base::Object(|it, _| it.kind == ObjectKind::SamplerState),
            "comparison" => Base::Object(|it, _| it.kind == ObjectKind::SamplerComparisonState),
            "any_sampler" => Base::Object(|it, _| it.kind.is_sampler()),
            "uav" => Base::Object(|it, _| it.is_writable() && it.kind.is_resource()),
            "records" => Base::Object(|it, _| it.is_node_records()),
            "query" => Base::Object(|it, _| it.kind == ObjectKind::RayQuery),
            "scene" => Base::Computed(|it, _| {
                Some(it.types.object(Object::plain(ObjectKind::AccelerationStructure)))
            }),
            "hit" => {
                Base::Computed(|it, _| Some(it.types.object(Object::plain(ObjectKind::HitObject))))
            }
            "ray" => {
                Base::Computed(|it, _| it.types.predefined(dxil_hlsl_syntax::Name::new("RayDesc")))
            }
            "payload" => Base::Computed(|it, arg| {
                let constants = it.types.as_object(arg).filter(|it| it.kind.is_constants());
                Some(constants.map_or(arg, |it| it.element)).filter(|&ty| it.types.is_payload(ty))
            }),
            "output" => Base::Computed(|it, _| node_object(it, NodeFlags::ARRAY)),
            "group_records" => Base::Computed(|it, _| node_object(it, NodeFlags::GROUP)),
            "thread_records" => Base::Computed(|it, _| node_object(it, NodeFlags::THREAD)),
            "sampled" => Base::Object(|it, feedback| {
                let is_2d = matches!(it.kind, ObjectKind::Texture2D | ObjectKind::Texture2DArray);
                let is_alike = |own: Object| own.kind.coordinates() == it.kind.coordinates();
                is_2d && !it.is_writable() && feedback.is_some_and(is_alike)
            }),
            _ => panic!("`{text}` is no base of a pattern"),
        }
    }
}

/// The method's object, with one flag flipped.
fn node_object(request: &Request, flag: NodeFlags) -> Option<Type> {
    let object = request.object?;
    Some(
        request
            .types
            .object(Object { kind: ObjectKind::Node(object.node_flags()? ^ flag), ..object }),
    )
}

impl Size {
    fn parse(text: &str) -> Size {
        match text {
            "at" => Size::Coordinates,
            "dims" => Size::Dimensions,
            "load" => Size::CoordinatesAndLevel,
            _ => match LETTERS.iter().position(|letter| *letter == text) {
                Some(letter) => Size::Letter(letter),
                None => Size::Fixed(text.parse().expect("a size")),
            },
        }
    }

    /// `None` for a letter.
    pub fn known(self, object: Option<Object>) -> Option<u8> {
        let kind = || object.map(|object| object.kind);
        match self {
            Size::Fixed(size) => Some(size),
            Size::Letter(_) => None,
            Size::Coordinates => Some(kind()?.coordinates() as u8),
            Size::Dimensions => Some(super::texture::dimensions(kind()?) as u8),
            Size::CoordinatesAndLevel => Some(kind()?.coordinates() as u8 + 1),
        }
    }
}
