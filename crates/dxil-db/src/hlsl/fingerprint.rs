//! Telling that an edit leaves a shader's output as it is, without compiling.

use dxil_hlsl::Key;
use serde::{Deserialize, Serialize};

use super::Checked;
use super::files::{LexedFiles, lexed};
use crate::{Compiler, Diagnostic, Includes, Roots, Source};

/// What a compile of HLSL used of its files. It is small, and can be stored by one build of this
/// crate for later runs of the same build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub(super) files: dxil_hlsl_syntax::Fingerprint,
    /// Of a compile without messages.
    key: Option<Key>,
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

    /// Whether the compile had no messages and `key` is its [`Compiler::token_key`]. Its output then
    /// still holds, even if [`Fingerprint::change`] couldn't tell.
    pub fn has_key(&self, key: Key) -> bool {
        self.key == Some(key)
    }
}

#[doc(hidden)]
impl Compiler {
    /// The fingerprint of the last compile, which must have been of HLSL and given `diagnostics`.
    /// There is none after errors, or if the output holds debug info or the time.
    pub fn fingerprint(&self, diagnostics: &[Diagnostic]) -> Option<Fingerprint> {
        let has_one = !self.hlsl.has_debug_info && !diagnostics.iter().any(Diagnostic::is_error);
        self.hlsl.last.as_ref().filter(|_| has_one)?.fingerprint(diagnostics)
    }
}

impl Checked {
    pub(super) fn fingerprint(&self, diagnostics: &[Diagnostic]) -> Option<Fingerprint> {
        let notes = || diagnostics.iter().flat_map(|it| &it.notes);
        let places = diagnostics.iter().map(|it| &it.place).chain(notes().map(|it| &it.place));
        let quoted: Vec<_> = places.flatten().map(|location| &*location.path).collect();
        // After a `#line` there is no telling which file a message is about.
        let is_unsure =
            quoted.iter().any(|path| self.unit.source.opened.iter().all(|it| *it.path != **path));
        let is_quoted = |path: &str| {
            is_unsure || quoted.contains(&path) || notes().any(|it| it.message.contains(path))
        };
        let bodies: Vec<_> =
            self.output.dependencies.bodies.iter().map(|&it| self.place(it)).collect();
        let files = self.unit.fingerprint(self.roots(), &bodies, is_quoted)?;
        Some(Fingerprint { files, key: diagnostics.is_empty().then_some(self.output.module_key) })
    }
}
