//! Programs that show where the members of random structs lie in each kind of buffer.

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use super::narrow::bit_field;
use super::types::{Dialect, Numeric, Scalar, Shape, Struct, Type, pick};

pub fn generate(mut rng: Rng, dialect: Dialect, register: u32) -> String {
    let rng = &mut rng;
    let mut text = String::from("uint low(double x) { uint a, b; asuint(x, a, b); return a; }\n");
    let inner = record(rng, dialect, "Inner", None, &mut text);
    let outer = record(rng, dialect, "Outer", Some(&inner), &mut text);
    let (declaration, value) = match rng.u8(..5) {
        0 => (format!("ConstantBuffer<Outer> source : register(b{register});"), "source"),
        1 | 2 => {
            let first = numeric(rng, dialect);
            (
                format!(
                    "cbuffer C{register} : register(b{register}) {{ {first} first; Outer source; }}"
                ),
                "source",
            )
        }
        3 => (
            format!("StructuredBuffer<Outer> source : register(t{register});"),
            "source[thread % 2]",
        ),
        _ => (
            format!("ByteAddressBuffer source : register(t{register});"),
            "source.Load<Outer>(8 * thread)",
        ),
    };
    let (target, store) = match rng.bool() {
        true => ("RWStructuredBuffer<Outer>", "target[1] = copy"),
        false => ("RWByteAddressBuffer", "target.Store(16, copy)"),
    };
    _ = writeln!(text, "{declaration}\n{target} target : register(u{register});\nvoid run() {{");
    let (is_cbuffer, mut parts) = (value == "source", outer.parts(value));
    // In a cbuffer DXC reads some matrices from other offsets than it reports, and garbles arrays
    // of them when it copies a struct. Those still move their neighbours.
    if is_cbuffer && parts.iter().any(|part| matches!(part.1.shape, Shape::Matrix(..))) {
        parts.retain(|&(_, numeric)| !is_misread_in_cbuffer(numeric));
        _ = writeln!(text, "  Outer copy = (Outer)0;");
        for (part, _) in &parts {
            _ = writeln!(text, "  {} = {part};", part.replacen(value, "copy", 1));
        }
    } else {
        _ = writeln!(text, "  Outer copy = {value};");
    }
    // A true `bool` that is merely copied may keep its bits, or become 1. How many bits of a
    // `min16float` survive is the driver's choice.
    let is_loose =
        |part: &(String, Numeric)| matches!(part.1.scalar, Scalar::Bool | Scalar::Min16Float);
    for (part, _) in outer.parts("copy").iter().filter(|part| is_loose(part)) {
        _ = writeln!(text, "  {part} = true;");
    }
    _ = writeln!(text, "  if (thread == 0) {store};\n  put(sizeof(Outer));");
    parts.retain(|part| part.1.scalar != Scalar::Min16Float);
    // Elsewhere it misreads single elements of a 16-bit matrix, though not the whole.
    parts.retain(|&(_, Numeric { scalar, shape })| {
        is_cbuffer || scalar.width() != 16 || !matches!(shape, Shape::Matrix(..))
    });
    for _ in 0..if parts.is_empty() { 0 } else { 8 } {
        let (part, Numeric { scalar, shape }) = pick(rng, &parts);
        // Every array has at least two elements.
        let part = if rng.bool() { part.replacen("[1]", "[thread / 2]", 1) } else { part };
        _ = writeln!(text, "  put({});", bits(&(part + &pick(rng, &shape.suffixes())), scalar));
    }
    text + "}\n"
}

fn is_misread_in_cbuffer(Numeric { scalar, shape }: Numeric) -> bool {
    matches!(shape, Shape::Matrix(rows, columns) if rows == 1 || columns == 1 || scalar.width() == 64)
}

fn numeric(rng: &mut Rng, dialect: Dialect) -> Numeric {
    let shape = match rng.u8(..8) {
        0 => Shape::Matrix(rng.usize(1..=4), rng.usize(1..=3)),
        1..4 => Shape::Scalar,
        _ => Shape::Vector(rng.usize(2..=4)),
    };
    dialect.scalar(rng).of(shape)
}

fn record(
    rng: &mut Rng,
    dialect: Dialect,
    name: &str,
    inner: Option<&Type>,
    text: &mut String,
) -> Type {
    _ = writeln!(text, "struct {name} {{");
    let mut was_bits = false;
    let field = |index: usize| {
        let name = format!("m{index}");
        if dialect.is_2021 && rng.u8(..if was_bits { 2 } else { 8 }) == 0 {
            let (scalar, width) = bit_field(rng, dialect);
            _ = writeln!(text, "  {scalar} {name} : {width};");
            was_bits = true;
            return (name, Type::Numeric(scalar.of(Shape::Scalar)));
        }
        was_bits = false;
        let ty = match inner {
            Some(inner) if rng.u8(..4) == 0 => inner.clone(),
            _ => Type::Numeric(numeric(rng, dialect)),
        };
        let ty = if rng.u8(..4) == 0 && ty.lanes() < 10 {
            Type::Array(Box::new(ty), rng.usize(2..=3))
        } else {
            ty
        };
        let declaration = format!("{}{};", ty.orientation(rng), ty.declare(&name));
        _ = match rng.u8(..8) {
            0 => writeln!(text, "  struct {{ {declaration} }};"),
            _ => writeln!(text, "  {declaration}"),
        };
        (name, ty)
    };
    let fields = (0..if inner.is_some() { 4 } else { 2 }).map(field).collect();
    text.push_str("};\n");
    Type::Struct(Rc::new(Struct { name: name.into(), fields, ..Struct::default() }))
}

/// Enough of a number's bits to tell where it was read.
fn bits(value: &str, scalar: Scalar) -> String {
    match scalar {
        Scalar::Float(16) => format!("asuint16({value})"),
        Scalar::Float(32) => format!("asuint({value})"),
        Scalar::Float(_) => format!("low({value})"),
        _ => format!("(uint){value}"),
    }
}
