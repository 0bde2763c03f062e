//! A buffer of a pipeline file: read from YAML, and printed as the suite's own runner prints it.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use dxil_testkit::job::{Format, Scalar, Texture};

use super::yaml::Node;

pub struct Buffer {
    pub name: String,
    format_name: String,
    pub format: Format,
    stride: u32,
    /// The bytes of each element of an array of resources, or of the one resource.
    pub elements: Vec<Vec<u8>>,
    pub counters: Vec<u32>,
    size: [u32; 3],
    mip_levels: u32,
}

pub fn format(node: &Node) -> Result<Format> {
    let scalar = match node.name("Format")? {
        "Int16" => Scalar::I16,
        "UInt16" | "Hex16" => Scalar::U16,
        "Float16" => Scalar::F16,
        "Int32" => Scalar::I32,
        "UInt32" | "Hex32" | "Bool" => Scalar::U32,
        "Float32" => Scalar::F32,
        "Depth32" => Scalar::Depth32,
        "Int64" => Scalar::I64,
        "UInt64" | "Hex64" => Scalar::U64,
        "Float64" => Scalar::F64,
        other => bail!("it needs the format {other}"),
    };
    Ok(Format { scalar, channels: node.value_or("Channels", 1)? })
}

impl Buffer {
    pub fn parse(node: &Node) -> Result<Buffer> {
        let format = format(node)?;
        let count = node.value_or("ArraySize", 1)?;
        let data = |list: &Node| -> Result<Vec<u8>> {
            let texts = list.items().iter().map(|item| item.text().unwrap_or_default());
            let values = texts.map(|text| encode(text, format.scalar));
            Ok(values.collect::<Result<Vec<_>>>()?.concat())
        };
        let elements = match node.value_or("FillSize", 0)? {
            0 if count == 1 => vec![data(node.get("Data"))?],
            0 => node.get("Data").items().iter().map(data).collect::<Result<_>>()?,
            size => {
                let fill = encode(node.get("FillValue").text().unwrap_or("0"), format.scalar)?;
                vec![fill.into_iter().cycle().take(size).collect(); count]
            }
        };
        let image = node.get("OutputProps");
        let side = |key| image.value_or(key, 1);
        Ok(Buffer {
            name: node.value("Name")?,
            format_name: node.value("Format")?,
            format,
            stride: node.value_or("Stride", 0)?,
            elements,
            counters: Vec::new(),
            size: [side("Width")?, side("Height")?, side("Depth")?],
            mip_levels: side("MipLevels")?,
        })
    }

    pub fn texture(&self, element: usize) -> Texture {
        let Buffer { format, size, mip_levels, .. } = *self;
        Texture { bytes: self.elements[element].clone(), format, size, mip_levels }
    }

    /// The bits of each value in one of the buffer's `elements`.
    pub fn values(&self, bytes: &[u8]) -> Vec<u64> {
        let value = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks(self.format.scalar.size()).map(value).collect()
    }

    pub fn show(&self, bits: u64) -> String {
        match self.format.scalar {
            scalar if scalar == Scalar::F16 || self.format_name.starts_with("Hex") => {
                format!("{bits:#X}")
            }
            Scalar::I16 => (bits as i16).to_string(),
            Scalar::I32 => (bits as i32).to_string(),
            Scalar::I64 => (bits as i64).to_string(),
            Scalar::F32 | Scalar::Depth32 => general(f32::from_bits(bits as u32).into()),
            Scalar::F64 => general(f64::from_bits(bits)),
            _ => bits.to_string(),
        }
    }

    pub fn print(&self, out: &mut String) {
        _ = writeln!(out, "  - {:17}{}", "Name:", self.name);
        let mut field = |key: &str, value: String| _ = writeln!(out, "    {key:17}{value}");
        field("Format:", self.format_name.clone());
        let count = self.elements.len() as u32;
        let numbers = [
            ("Channels:", self.format.channels, 1),
            ("Stride:", self.stride, 0),
            ("ArraySize:", count, 1),
        ];
        for (key, value, _) in numbers.into_iter().filter(|(_, value, default)| value != default) {
            field(key, value.to_string());
        }
        match self.counters[..] {
            [] => {}
            [counter] => field("Counter:", counter.to_string()),
            _ => field("Counters:", flow(21, self.counters.iter().map(u32::to_string))),
        }
        let data = |column, bytes| {
            flow(column, self.values(bytes).into_iter().map(|bits| self.show(bits)))
        };
        match &self.elements[..] {
            [bytes] => field("Data:", data(21, bytes)),
            elements => {
                field(
                    "Data:",
                    elements.iter().map(|bytes| format!("\n      - {}", data(8, bytes))).collect(),
                );
            }
        }
    }
}

/// A value's bytes. A `Float16` is written as its bits.
fn encode(text: &str, scalar: Scalar) -> Result<Vec<u8>> {
    let bytes = match scalar {
        Scalar::F32 | Scalar::Depth32 => {
            let value = text.parse().ok().or_else(|| Some(hex_float(text)? as f32));
            value.map(|value| u64::from(value.to_bits()))
        }
        Scalar::F64 => text.parse().ok().or_else(|| hex_float(text)).map(f64::to_bits),
        _ => integer(text),
    };
    let bytes = bytes.with_context(|| format!("`{text}` is no {scalar:?}"))?.to_le_bytes();
    Ok(bytes[..scalar.size()].to_vec())
}

fn hex_float(text: &str) -> Option<f64> {
    let exponent = if text.contains(['p', 'P']) { "" } else { "p0" };
    hexf_parse::parse_hexf64(&format!("{text}{exponent}"), false).ok()
}

fn integer(text: &str) -> Option<u64> {
    if let Some(magnitude) = text.strip_prefix('-') {
        return integer(magnitude).map(u64::wrapping_neg);
    }
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16).ok(),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => text.parse().ok(),
    }
}

/// A list that starts at `column`, wrapped where LLVM's YAML writer wraps.
fn flow(column: usize, items: impl Iterator<Item = String>) -> String {
    let (mut text, mut width) = (String::from("[ "), column + 2);
    for (index, item) in items.enumerate() {
        if index > 0 {
            text.push_str(", ");
            width += 2;
        }
        if width > 70 {
            width = column + 2;
            _ = write!(text, "\n{:width$}", "");
        }
        text.push_str(&item);
        width += item.len();
    }
    text + " ]"
}

/// C's `%g`.
fn general(value: f64) -> String {
    let scientific = format!("{value:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.to_lowercase();
    };
    let trim = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    match exponent.parse().unwrap_or(0) {
        exponent @ -4..6 => trim(&format!("{value:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_c() {
        let printed = [2.0 / 3.0, 100.0, -0.0, 1e6, 1.5e-5, f64::NAN].map(general);
        assert_eq!(printed, ["0.666667", "100", "-0", "1e+06", "1.5e-05", "nan"]);
    }

    #[test]
    fn the_format_decides_what_a_scalar_means() {
        assert_eq!(encode("-0", Scalar::F32).unwrap(), [0, 0, 0, 0x80]);
        assert_eq!(encode("0x1.8p1", Scalar::F32).unwrap(), 3f32.to_le_bytes());
        assert_eq!(encode("0x3c00", Scalar::F16).unwrap(), [0, 0x3c]);
        assert_eq!(encode("-2", Scalar::I16).unwrap(), [0xfe, 0xff]);
        assert!(encode("1.5", Scalar::I32).is_err());
    }
}
