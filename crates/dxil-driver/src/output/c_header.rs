//! A container as a C array.

use std::fmt::Write;

use crate::ArrayHeader;

/// What `dxc -Fh` writes, line ends included.
pub fn dxc(variable: &str, listing: &str, container: &[u8]) -> String {
    let mut text = String::from("#if 0\r\n");
    for line in listing.lines() {
        text += &inert(line);
        text += "\r\n";
    }
    _ = write!(text, "#endif\r\n\r\nconst unsigned char {variable}[] = {{");
    for (index, byte) in container.iter().enumerate() {
        let separator = match index {
            0 => "\r\n  ",
            _ if index % 12 == 0 => ",\r\n  ",
            _ => ", ",
        };
        _ = write!(text, "{separator}0x{byte:02x}");
    }
    text + "\r\n};\r\n"
}

/// What ShaderMake's `--header` writes.
pub fn shadermake(header: &ArrayHeader, bytes: &[u8]) -> String {
    const LINE_LENGTH: usize = 128;
    let ArrayHeader { comment, variable } = header;
    let mut text = format!("// {{{}}}\nconst uint8_t {variable}[] = {{", inert(comment));
    let mut line_start = None;
    for byte in bytes {
        if line_start.is_none_or(|start| text.len() - start > LINE_LENGTH) {
            text += "\n    ";
            line_start = Some(text.len());
        }
        _ = write!(text, "{byte},");
    }
    text + "\n};\n"
}

/// Keeps a line that holds the user's names from meaning anything to C's preprocessor, which sees
/// comments, raw strings, directives and joined lines even in an `#if 0`.
fn inert(line: &str) -> String {
    let line = line.replace("/*", "/ *").replace("R\"", "R \"").replace("??", "? ?");
    let line = line.replace(['\r', '\n'], " ");
    let is_directive = ["#", "%:"].iter().any(|mark| line.trim_start().starts_with(mark));
    let joins_next = line.trim_end().ends_with('\\');
    format!("{}{line}{}", if is_directive { "; " } else { "" }, if joins_next { ";" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dxc_writes_twelve_bytes_to_a_line() {
        let expected = "#if 0\n; a / * b\n; #endif\nc\\;\n#endif\n\nconst unsigned char g[] = {\n  \
            0x00, 0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07, 0x08, 0x09, 0x0a, 0x0b,\n  0x0c\n};\n";
        let header = dxc("g", "; a /* b\n#endif\nc\\\n", &Vec::from_iter(0..13));
        assert_eq!(header, expected.replace('\n', "\r\n"));
    }
}
