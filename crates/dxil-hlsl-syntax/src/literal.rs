//! The values of numbers, characters and strings.

use crate::ast::{FloatSuffix, IntSuffix, Literal};

pub(crate) fn number(text: &str) -> Result<Literal, String> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let len = digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len());
    let (digits, suffix) = digits.split_at(len);
    match (radix, suffix.as_bytes()) {
        (10, [b'.' | b'e' | b'E' | b'f' | b'F' | b'h' | b'H', ..]) => decimal_float(text),
        (16, [b'.' | b'p' | b'P', ..]) => {
            hex_float(&text[2..]).ok_or_else(|| format!("`{text}` is not a valid number"))
        }
        (10, _) if digits.starts_with('0') && len > 1 => integer(text, digits, 8, suffix),
        _ => integer(text, digits, radix, suffix),
    }
}

fn integer(text: &str, digits: &str, radix: u32, suffix: &str) -> Result<Literal, String> {
    let suffix = match suffix {
        "" => IntSuffix::None,
        _ => match suffix.to_ascii_lowercase().as_str() {
            "u" => IntSuffix::U,
            "l" => IntSuffix::L,
            "ul" | "lu" => IntSuffix::Ul,
            "ll" => IntSuffix::Ll,
            "ull" | "llu" => IntSuffix::Ull,
            _ => return Err(format!("invalid suffix `{suffix}` on an integer")),
        },
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(Literal::Int { value, suffix, is_decimal: radix == 10 }),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err(format!("`{text}` is too large for any integer type"))
        }
        Err(_) if radix == 8 => Err(format!("invalid digit in the octal number `{text}`")),
        Err(_) => Err(format!("`{text}` is not a valid number")),
    }
}

fn decimal_float(text: &str) -> Result<Literal, String> {
    let (digits, suffix) = match text.split_once('#').and_then(|it| it.1.strip_prefix("INF")) {
        Some(suffix) => ("inf", suffix),
        None => {
            let is_digit = |it: &u8| matches!(it, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
            text.split_at(text.bytes().take_while(is_digit).count())
        }
    };
    let suffix = float_suffix(suffix)
        .ok_or_else(|| format!("invalid suffix `{suffix}` on a floating-point number"))?;
    // Rounding to `f64` first would round twice.
    let value = match suffix {
        FloatSuffix::Float => digits.parse::<f32>().map(f64::from),
        _ => digits.parse::<f64>(),
    };
    let value = value.map_err(|_| format!("`{text}` is not a valid number"))?;
    Ok(Literal::Float { bits: value.to_bits(), suffix })
}

fn hex_float(text: &str) -> Option<Literal> {
    let (mantissa, rest) = text.split_once(['p', 'P'])?;
    let (exponent, suffix) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    let (value, suffix) = (digits as f64 * exponent.exp2(), float_suffix(suffix)?);
    let value = if suffix == FloatSuffix::Float { f64::from(value as f32) } else { value };
    Some(Literal::Float { bits: value.to_bits(), suffix })
}

fn float_suffix(suffix: &str) -> Option<FloatSuffix> {
    Some(match suffix {
        "" => FloatSuffix::None,
        "h" | "H" | "f16" | "F16" => FloatSuffix::Half,
        "f" | "F" | "f32" | "F32" => FloatSuffix::Float,
        "l" | "L" | "f64" | "F64" => FloatSuffix::Double,
        _ => return None,
    })
}

pub(crate) fn character(text: &str) -> Result<u64, String> {
    match unquote(text).as_bytes() {
        [byte] => Ok(u64::from(*byte)),
        _ => Err(format!("{text} must hold exactly one ASCII character")),
    }
}

/// What a string or character literal stands for.
pub(crate) fn unquote(text: &str) -> String {
    let mut value = String::new();
    let mut rest = &text[1..text.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let (character, len) = unescape(escape);
        value.push(character);
        rest = &escape[len..];
    }
    value + rest
}

/// The character that the text after a backslash stands for, and the length of the escape.
fn unescape(escape: &str) -> (char, usize) {
    let code = |skip: usize, radix: u32, most: usize| {
        let digits = escape[skip..].chars().take(most).map_while(|c| c.to_digit(radix));
        let (code, len) =
            digits.fold((0, skip), |(code, len), digit| (code * radix + digit, len + 1));
        (char::from(code as u8), len)
    };
    match escape.chars().next() {
        Some('n') => ('\n', 1),
        Some('t') => ('\t', 1),
        Some('r') => ('\r', 1),
        Some('a') => ('\x07', 1),
        Some('b') => ('\x08', 1),
        Some('v') => ('\x0b', 1),
        Some('f') => ('\x0c', 1),
        Some('x') => code(1, 16, 2),
        Some('0'..='7') => code(0, 8, 3),
        Some(other) => (other, other.len_utf8()),
        None => ('\\', 0),
    }
}

/// The string literal that stands for `value`.
pub(crate) fn quote(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
