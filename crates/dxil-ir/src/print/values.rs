//! The text of types, constants and names.

use std::fmt::{self, Display, Formatter, Write};

use crate::{ConstExpr, ConstKind, Constant, Flags, StructType, Type, TypeKind, TypeTable};

/// Which LLVM the text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Types print as they are: LLVM 3.7's syntax for lowered code, today's for the rest.
    Exact,
    /// Typed pointers print as `ptr`, so that today's LLVM reads lowered code.
    OpaquePointers,
}

/// What the text of a type depends on.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub(super) dialect: Dialect,
    /// Tells apart different structs of one name.
    pub(super) types: Option<&'a TypeTable>,
}

const PLAIN: Style<'static> = Style { dialect: Dialect::Exact, types: None };

/// Displays a type or constant in a style.
#[derive(Clone, Copy)]
pub(super) struct In<'a, T>(pub(super) Style<'a>, pub(super) T);

/// Displays a name after its sigil, in quotes if it needs them.
pub(crate) struct Ident<'a>(pub(crate) &'a str);

/// Displays bytes in quotes.
pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

/// Displays items with commas between them.
pub(crate) struct Commas<I>(pub(crate) I);

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        In(PLAIN, *self).fmt(f)
    }
}

/// The type and the value.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        typed(PLAIN, self).fmt(f)
    }
}

impl Display for In<'_, Type> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let of = |ty: Type| In(self.0, ty);
        match self.1.kind() {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Half => f.write_str("half"),
            TypeKind::Float => f.write_str("float"),
            TypeKind::Double => f.write_str("double"),
            TypeKind::TypedPtr(pointee, space) if self.0.dialect == Dialect::Exact => {
                write!(f, "{}{}*", of(pointee), address_space(space))
            }
            TypeKind::Ptr(space) | TypeKind::TypedPtr(_, space) => {
                write!(f, "ptr{}", address_space(space))
            }
            TypeKind::Vector(element, lanes) => write!(f, "<{lanes} x {}>", of(element)),
            TypeKind::Array(element, len) => write!(f, "[{len} x {}]", of(element)),
            TypeKind::Struct(StructType { name: Some(name), .. }) | TypeKind::Opaque(name) => {
                let unique = self.0.types.and_then(|types| types.name(self.1));
                write!(f, "%{}", Ident(unique.unwrap_or(name)))
            }
            TypeKind::Struct(it) => In(self.0, it).fmt(f),
            TypeKind::Function(it) => {
                let params = Commas(it.params.iter().copied().map(of));
                write!(f, "{} ({params}{})", of(it.ret), ellipsis(it))
            }
            TypeKind::Target(it) => {
                write!(f, "target({}", Quoted(it.name.as_bytes()))?;
                it.types.iter().try_for_each(|&ty| write!(f, ", {}", of(ty)))?;
                it.ints.iter().try_for_each(|int| write!(f, ", {int}"))?;
                f.write_char(')')
            }
        }
    }
}

/// The body, even of a named struct.
impl Display for In<'_, StructType<'_>> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        braces(f, self.1, Commas(self.1.fields.iter().map(|&ty| In(self.0, ty))))
    }
}

/// The value without its type.
impl Display for In<'_, &Constant> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let &In(style, constant) = self;
        let ty = constant.ty;
        match &constant.kind {
            ConstKind::Undef => f.write_str("undef"),
            ConstKind::Poison => f.write_str("poison"),
            ConstKind::Zero if ty.is_ptr() => f.write_str("null"),
            ConstKind::Zero if ty == Type::TOKEN => f.write_str("none"),
            ConstKind::Zero => f.write_str("zeroinitializer"),
            ConstKind::Int(_) if ty == Type::I1 => write!(f, "{}", !constant.is_zero()),
            ConstKind::Int(_) => write!(f, "{}", constant.as_signed().unwrap_or_default()),
            ConstKind::Float(bits) => float(f, ty, *bits),
            ConstKind::Bytes(bytes) => write!(f, "c{}", Quoted(bytes)),
            ConstKind::Aggregate(members) => {
                let members = Commas(members.iter().map(|it| typed(style, it)));
                match ty.kind() {
                    TypeKind::Vector(..) => write!(f, "<{members}>"),
                    TypeKind::Struct(it) => braces(f, it, members),
                    _ => write!(f, "[{members}]"),
                }
            }
            ConstKind::Global(name) => write!(f, "@{}", Ident(name)),
            ConstKind::Expr(expr) => match &**expr {
                ConstExpr::Gep { source, flags, .. } => {
                    let operands = Commas(constant.children().map(|it| typed(style, it)));
                    let source = In(style, *source);
                    write!(f, "getelementptr{} ({source}, {operands})", gep_flags(*flags))
                }
                ConstExpr::Cast(op, operand) => {
                    let (operand, ty) = (typed(style, operand), In(style, ty));
                    write!(f, "{} ({operand} to {ty})", op.keyword())
                }
            },
        }
    }
}

pub(super) fn typed<'a>(style: Style<'a>, constant: &'a Constant) -> impl Display + 'a {
    fmt::from_fn(move |f| write!(f, "{} {}", In(style, constant.ty), In(style, constant)))
}

pub(super) fn address_space(space: u32) -> impl Display {
    fmt::from_fn(move |f| if space == 0 { Ok(()) } else { write!(f, " addrspace({space})") })
}

pub(super) fn ellipsis(ty: crate::FunctionType<'_>) -> &'static str {
    match (ty.variadic, ty.params.is_empty()) {
        (false, _) => "",
        (true, true) => "...",
        (true, false) => ", ...",
    }
}

pub(super) fn gep_flags(flags: Flags) -> impl Display {
    let words = [(Flags::INBOUNDS, " inbounds"), (Flags::ASSUMED, " nusw"), (Flags::NUW, " nuw")];
    fmt::from_fn(move |f| {
        words.iter().filter(|(flag, _)| flags.contains(*flag)).try_for_each(|it| f.write_str(it.1))
    })
}

fn braces(f: &mut Formatter<'_>, ty: StructType<'_>, members: impl Display) -> fmt::Result {
    let (open, close) = if ty.packed { ("<", ">") } else { ("", "") };
    match ty.fields {
        [] => write!(f, "{open}{{}}{close}"),
        _ => write!(f, "{open}{{ {members} }}{close}"),
    }
}

/// Writes the forms that every LLVM reads: six decimals where that is exact, or else the bits.
fn float(f: &mut Formatter<'_>, ty: Type, bits: u64) -> fmt::Result {
    let wide = match ty.kind() {
        TypeKind::Half => return write!(f, "0xH{bits:04X}"),
        // A conversion would quieten a signalling NaN.
        TypeKind::Float if f32::from_bits(bits as u32).is_nan() => {
            f64::from_bits(bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
        }
        TypeKind::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    let decimal = format!("{wide:.6e}");
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse() == Ok(wide) => {
            write!(f, "{digits}e{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?)
        }
        _ => write!(f, "0x{:X}", wide.to_bits()),
    }
}

impl Display for Ident<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bytes = self.0.as_bytes();
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
        let is_number = bytes.iter().all(u8::is_ascii_digit);
        match bytes.first() {
            Some(first) if is_number || !first.is_ascii_digit() && bytes.iter().all(plain) => {
                f.write_str(self.0)
            }
            _ => Quoted(bytes).fmt(f),
        }
    }
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

impl<I: IntoIterator<Item: Display> + Clone> Display for Commas<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.clone().into_iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}
