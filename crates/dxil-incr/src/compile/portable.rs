//! Names a path by the way to it from a shader's folder, which is the same in every checkout.
//!
//! Only spellings are compared, and no `..` is resolved, as a symbolic link may stand before it.

use camino::{Utf8Path, Utf8PathBuf};

/// How many components of `folder` to drop, a colon, and what to put in their place.
pub fn name(folder: &Utf8Path, path: &Utf8Path) -> String {
    let common = folder.iter().zip(path).take_while(|(ours, theirs)| ours == theirs).count();
    let mut rest = path.iter();
    rest.by_ref().take(common).for_each(drop);
    let rest = rest.as_path().as_str().replace(std::path::MAIN_SEPARATOR, "/");
    format!("{}:{rest}", folder.iter().count() - common)
}

/// The path that [`name`] named, as seen from `folder`.
pub fn path(folder: &Utf8Path, name: &str) -> Utf8PathBuf {
    let (dropped, rest) = name.split_once(':').unwrap_or_default();
    let kept = folder.iter().count().saturating_sub(dropped.parse().unwrap_or(0));
    let path: Utf8PathBuf =
        folder.iter().take(kept).chain([rest]).filter(|part| !part.is_empty()).collect();
    // As the preprocessor spells it.
    if cfg!(windows) { path.as_str().replace('\\', "/").into() } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leads_back_to_its_path() {
        for folder in ["", ".", "src", "../src/x", "/a/b"] {
            for original in ["a.h", "./a.h", "src/../a.h", "../inc/a.h", "/a/c/a.h", "/sdk/a.h"] {
                assert_eq!(path(folder.into(), &name(folder.into(), original.into())), original);
            }
        }
    }

    #[test]
    fn a_name_moves_with_the_checkout() {
        let name = name("/one/src".into(), "/one/include/a.h".into());
        assert_eq!(path("/deep/two/src".into(), &name), "/deep/two/include/a.h");
    }
}
