//! Matches a call against the rows of its name.

use super::pattern::{Base, Class, Form, LETTERS, Pattern, Size, Slot};
use super::{How, Mismatch, Request, Row, Signature, fold, methods, rows};
use crate::types::{Numeric, Object, Scalar, Shape, Type};
use crate::types::{Param, Passing};

pub(crate) fn resolve(request: &Request) -> Result<Signature, Mismatch> {
    let name = request.name;
    let candidates = || rows(request.object, name.as_str());
    let refuse = |message| Err(Mismatch { message, notes: Vec::new(), is_unsupported: true });
    if let Some(Row { how: How::Refused(feature), .. }) = candidates().next() {
        return refuse(format!("`{name}` is not supported: it belongs to {feature}"));
    }
    // A `float1` stands in for a `float` only if no row takes it as it is.
    let found = [false, true].into_iter().find_map(|is_lenient| {
        candidates().find_map(|row| Matcher::new(request, row, is_lenient).signature())
    });
    match found {
        Some(signature) => match methods::objection(request, &signature) {
            Some(message) => Err(Mismatch { message, notes: Vec::new(), is_unsupported: false }),
            None => Ok(signature),
        },
        None => {
            let args: Vec<_> = request.args.iter().map(|&ty| request.types.display(ty)).collect();
            let message = format!("no form of `{name}` takes ({})", args.join(", "));
            Err(Mismatch {
                message,
                notes: candidates().map(|row| describe(request, row)).collect(),
                is_unsupported: false,
            })
        }
    }
}

/// The row's parameters as they are for this object: a cube has no offsets.
pub(super) fn pattern_for(row: &Row, object: Option<Object>) -> Pattern {
    let mut pattern = Pattern::parse(row.pattern);
    if object.is_some_and(|object| object.kind.is_cube()) {
        pattern.params.retain(|slot| slot.name != "offset");
    }
    pattern
}

/// What the arguments so far say about the pattern's unknowns.
struct Matcher<'a> {
    request: &'a Request<'a>,
    row: &'static Row,
    is_lenient: bool,
    tied: Option<Scalar>,
    /// A `ref` argument has fixed `tied`.
    is_pinned: bool,
    /// Of `*`.
    shape: Shape,
    letters: [Option<u16>; LETTERS.len()],
}

impl<'a> Matcher<'a> {
    fn new(request: &'a Request<'a>, row: &'static Row, is_lenient: bool) -> Self {
        let (shape, letters) = (Shape::Scalar, Default::default());
        Matcher { request, row, is_lenient, tied: None, is_pinned: false, shape, letters }
    }

    fn signature(mut self) -> Option<Signature> {
        let Request { args, template_args, object, .. } = *self.request;
        let Pattern { result, params: slots } = pattern_for(self.row, object);
        let is_template =
            slots.iter().chain([&result]).any(|it| matches!(it.base, Base::TemplateArg));
        if args.len() > slots.len()
            || slots.get(args.len()).is_some_and(|slot| !slot.is_optional)
            || template_args.len() > usize::from(is_template)
        {
            return None;
        }
        slots.iter().zip(args).try_for_each(|(slot, &arg)| self.take(slot, arg))?;
        let scalar = self.tied.map_or(Some(Scalar::U32), |tied| self.row.class.admit(tied))?;
        let passed = self.passed_as(scalar);
        let param = |(slot, &arg): (&Slot, &Type)| {
            Some(Param { ty: self.type_of(slot, passed, arg)?, passing: slot.passing })
        };
        let params = slots.iter().zip(args).map(param).collect::<Option<Vec<_>>>()?;
        // With no argument to go by, a result is a `uint` or, for `select`, the last object.
        let model = if matches!(result.base, Base::Object(_)) { *args.last()? } else { Type::UINT };
        let result = self.type_of(&result, passed, model)?;
        let param_names = slots.iter().take(args.len()).map(|slot| slot.name).collect();
        let payload = slots.iter().position(|it| it.spelling == "payload").map(|it| it as u8);
        Some(Signature { params, result, row: self.row, scalar, param_names, payload })
    }

    /// A literal type lasts only through a call that is folded away.
    fn passed_as(&self, scalar: Scalar) -> Scalar {
        let is_literal = |ty: &Type| ty.as_numeric().is_some_and(|it| it.scalar.is_literal());
        match scalar {
            _ if self.request.args.iter().all(is_literal) && fold::is_total(self.row) => scalar,
            // An atomic minimum is signed if the literal is negative, so that must still show.
            Scalar::LitInt if self.request.object.is_some() => Scalar::I64,
            _ => scalar.concrete(),
        }
    }

    fn take(&mut self, slot: &Slot, arg: Type) -> Option<()> {
        let types = self.request.types;
        match slot.base {
            Base::Object(fits) => fits(types.as_object(arg)?, self.request.object).then_some(()),
            Base::Void | Base::Element | Base::TemplateArg | Base::Computed(_) => Some(()),
            Base::Fixed(_) | Base::Texel => self.take_shape(slot.shape, types.numeric(arg)?.shape),
            Base::Tied => {
                let Numeric { scalar, shape } = types.numeric(arg)?;
                if !self.is_pinned {
                    // These classes look at each argument, and not only at what they combine to.
                    if !scalar.is_literal() {
                        self.row.class.admit(scalar)?;
                    }
                    self.tied = Some(self.tied.map_or(scalar, |tied| tied.combine(scalar)));
                    self.is_pinned = slot.passing == Passing::Reference;
                }
                self.take_shape(slot.shape, shape)
            }
        }
    }

    fn take_shape(&mut self, form: Form, shape: Shape) -> Option<()> {
        match (form, shape) {
            (Form::Any, _) => self.shape = self.least_shape(shape)?,
            (Form::Scalar | Form::Vector(_), Shape::Scalar) => {}
            (Form::Scalar, _) if self.is_lenient && shape.lanes() == 1 => {}
            (Form::Vector(size), Shape::Vector(len)) => self.take_size(size, len)?,
            (Form::Matrix(rows, columns), Shape::Matrix(height, width)) => {
                self.take_size(rows, height.into())?;
                self.take_size(columns, width.into())?;
            }
            _ => return None,
        }
        Some(())
    }

    fn least_shape(&self, other: Shape) -> Option<Shape> {
        Some(match (self.shape, other) {
            (Shape::Scalar, shape) | (shape, Shape::Scalar) => shape,
            (Shape::Vector(a), Shape::Vector(b)) => Shape::Vector(a.min(b)),
            (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Shape::Matrix(a.min(c), b.min(d)),
            _ => return None,
        })
    }

    fn take_size(&mut self, size: Size, given: u16) -> Option<()> {
        if let Size::Letter(letter) = size {
            self.letters[letter] =
                Some(self.letters[letter].map_or(given, |least| least.min(given)));
        }
        (given >= self.size(size)).then_some(())
    }

    fn size(&self, size: Size) -> u16 {
        match size {
            Size::Letter(letter) => self.letters[letter].unwrap_or(1),
            _ => size.known(self.request.object).unwrap_or(1).into(),
        }
    }

    fn type_of(&self, slot: &Slot, tied: Scalar, arg: Type) -> Option<Type> {
        let Request { types, options, object, template_args, .. } = *self.request;
        let scalar = match slot.base {
            Base::Void => return Some(Type::Void),
            Base::Object(_) => return Some(arg),
            Base::Computed(compute) => return compute(self.request, arg),
            Base::Element => return Some(object?.element),
            Base::TemplateArg => {
                return Some(template_args.first().copied().unwrap_or(stored(arg)));
            }
            Base::Fixed(Scalar::F16) if !options.native_16bit => Scalar::Min16Float,
            Base::Fixed(Scalar::I16) if !options.native_16bit => Scalar::Min16Int,
            Base::Fixed(Scalar::U16) if !options.native_16bit => Scalar::Min16Uint,
            Base::Fixed(scalar) => scalar,
            Base::Tied => tied,
            Base::Texel => types.numeric(object?.element)?.scalar,
        };
        let shape = match slot.shape {
            Form::Scalar => Shape::Scalar,
            Form::Any => self.shape,
            Form::Vector(size) => Shape::of_lanes(self.size(size).into()),
            Form::Matrix(rows, columns) => {
                Shape::Matrix(self.size(rows) as u8, self.size(columns) as u8)
            }
        };
        Some(Numeric::new(scalar, shape).into())
    }
}

/// The type in which `Store` writes a value.
fn stored(ty: Type) -> Type {
    match ty.as_numeric() {
        Some(numeric) if numeric.scalar == Scalar::LitInt => {
            numeric.with_scalar(Scalar::U32).into()
        }
        Some(numeric) => numeric.with_scalar(numeric.scalar.concrete()).into(),
        None => ty,
    }
}

/// The row as a declaration, for a message.
fn describe(request: &Request, row: &Row) -> String {
    let Pattern { result, params } = pattern_for(row, request.object);
    let mut text = format!("candidate: {} {}(", describe_slot(request, &result), row.name);
    for (index, slot) in params.iter().enumerate() {
        text += if slot.is_optional { "[" } else { "" };
        text += if index > 0 { ", " } else { "" };
        text += &describe_slot(request, slot);
    }
    text.extend(params.iter().filter(|slot| slot.is_optional).map(|_| ']'));
    text.push(')');
    if row.class != Class::Plain {
        text += &format!(", where T is {}", row.class.describe());
    }
    text
}

pub(super) fn describe_slot(request: &Request, slot: &Slot) -> String {
    let size = |size: Size| match size {
        Size::Letter(letter) => LETTERS[letter].to_uppercase(),
        _ => size.known(request.object).unwrap_or(1).to_string(),
    };
    let base = match (slot.spelling, request.object) {
        ("E", Some(object)) => &request.types.display(object.element),
        ("A", _) => "T",
        ("scene", _) => "RaytracingAccelerationStructure",
        ("ray", _) => "RayDesc",
        ("hit", _) => "dx::HitObject",
        ("payload", _) => "struct",
        ("sampler" | "any_sampler", _) => "SamplerState",
        ("comparison", _) => "SamplerComparisonState",
        (spelling, _) => spelling,
    };
    let shape = match slot.shape {
        Form::Scalar | Form::Any => String::new(),
        Form::Vector(len) => size(len),
        Form::Matrix(rows, columns) => format!("{}x{}", size(rows), size(columns)),
    };
    let passing = match slot.passing {
        Passing::In => "",
        Passing::Out => "out ",
        Passing::InOut | Passing::Reference => "inout ",
    };
    format!("{passing}{base}{shape} {}", slot.name).trim_end().to_owned()
}
