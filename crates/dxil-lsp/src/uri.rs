//! File URIs and paths.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `None` unless it names a file.
pub fn to_path(uri: &str) -> Option<Utf8PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let local = ["///", "//localhost/"]
        .iter()
        .find_map(|it| rest.starts_with(it).then(|| &rest[it.len() - 1..]));
    let path = local.unwrap_or(&rest);
    let has_drive = cfg!(windows) && matches!(path.as_bytes(), [b'/', _, b':', ..]);
    Some(path[usize::from(has_drive)..].into())
}

/// `path` is absolute.
pub fn from_path(path: &str) -> String {
    let path = without_dots(path.into());
    let path = if cfg!(windows) { path.as_str().replace('\\', "/") } else { path.into() };
    let slashes = match path.as_bytes() {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED))
}

pub fn without_dots(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::ParentDir if plain.pop() => {}
            Utf8Component::CurDir => {}
            _ => plain.push(part),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_survive_escaping() {
        let root = if cfg!(windows) { "c:" } else { "" };
        let uri = from_path(&format!("{root}/a b/x/../é#%.hlsl"));
        assert!(uri.starts_with("file:///") && uri.ends_with("/a%20b/%C3%A9%23%25.hlsl"), "{uri}");
        assert_eq!(to_path(&uri.replace("c:", "c%3A")).unwrap(), format!("{root}/a b/é#%.hlsl"));
        assert_eq!([to_path("untitled:1"), to_path("file:/a")], [None, Some("/a".into())]);
    }
}
