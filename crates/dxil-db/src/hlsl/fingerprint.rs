//! Telling that an edit leaves a shader's output as it is, without compiling.

use serde::{Deserialize, Serialize};

use super::files::{LexedFiles, lexed};
use crate::{Compiler, Diagnostic, Includes, Reach, Roots, Source};

/// What a compile of HLSL used of its files. It is small, and can be stored by one build of this
/// crate for later runs of the same build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub(super) files: dxil_hlsl_syntax::Fingerprint,
    /// The key and the reach of a compile without messages.
    pub(super) key_and_reach: Option<Box<([u8; 32], Reach)>>,
}

impl Fingerprint {
    /// Why compiling with the same path and options may now give other bytes or messages.
    ///
    /// It is `None` if the files differ at most in comments, spacing, `#if` arms that aren't taken,
    /// and the bodies of functions that the shader doesn't reach. Then `includes` was asked all
    /// that a compile would ask.
    pub fn change(
        &self,
        source: &Source<'_>,
        include_dirs: &[String],
        includes: &mut dyn Includes,
    ) -> Option<String> {
        let roots = Roots { input: source.path, include_dirs };
        self.files.change(roots, lexed(source.path, source.text), &mut LexedFiles(includes))
    }

    /// The reach of the compile, if it had no messages and `key` is its [`Compiler::token_key`]. Its
    /// output then still holds, even if [`Fingerprint::change`] couldn't tell.
    pub fn reach_for_key(&self, key: [u8; 32]) -> Option<&Reach> {
        self.key_and_reach.as_ref().filter(|it| it.0 == key).map(|it| &it.1)
    }
}

#[doc(hidden)]
impl Compiler {
    /// The fingerprint of the last compile, which must have been of HLSL and given `diagnostics`.
    /// There is none after errors, or if the output holds debug info or the time.
    pub fn fingerprint(&self, diagnostics: &[Diagnostic]) -> Option<Fingerprint> {
        if self.hlsl.has_debug_info {
            return None;
        }
        let last =
            self.hlsl.last.as_ref().filter(|_| !diagnostics.iter().any(Diagnostic::is_error))?;
        let notes = || diagnostics.iter().flat_map(|it| &it.notes);
        let places = diagnostics.iter().map(|it| &it.place).chain(notes().map(|it| &it.place));
        let quoted: Vec<_> = places.flatten().map(|location| &*location.path).collect();
        // After a `#line` there is no telling which file a message is about.
        let is_unsure = quoted
            .iter()
            .any(|path| last.parsed.unit.source.opened.iter().all(|it| *it.path != **path));
        let is_quoted = |path: &str| {
            is_unsure || quoted.contains(&path) || notes().any(|it| it.message.contains(path))
        };
        let files =
            last.parsed.unit.fingerprint(last.parsed.roots(), &last.parsed_bodies, is_quoted)?;
        Some(Fingerprint {
            files,
            key_and_reach: diagnostics
                .is_empty()
                .then(|| self.last_key_and_reach().map(Box::new))
                .flatten(),
        })
    }
}
