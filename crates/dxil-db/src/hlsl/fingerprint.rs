//! Telling that an edit leaves a shader's output as it is, without compiling.

use dxil_hlsl::Dependencies;
use serde::{Deserialize, Serialize};

use super::Checked;
use super::files::{LexedFiles, lexed};
use crate::reuse::ProgramKey;
use crate::{Diagnostic, Includes, Options, Roots, Source};

/// What a compile of HLSL used. It is small, and can be stored by one build of this crate for later
/// runs of the same build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// `None` if the output shows where things stand in the files, or the time.
    files: Option<dxil_hlsl_syntax::Fingerprint>,
    pub(super) dependencies: Dependencies,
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
        let Some(files) = &self.files else {
            return Some("its output shows lines, paths or the time".into());
        };
        let roots = Roots { input: source.path, include_dirs };
        files.change(roots, lexed(source.path, source.text), &mut LexedFiles(includes))
    }

    pub(crate) fn program_key(&self, options: &Options) -> ProgramKey {
        ProgramKey::new(self.dependencies.module_key, options)
    }
}

impl Checked {
    /// `diagnostics` are all that the compile gave.
    pub fn fingerprint(&self, options: &Options, diagnostics: &[Diagnostic]) -> Fingerprint {
        let notes = || diagnostics.iter().flat_map(|it| &it.notes);
        let places = diagnostics.iter().map(|it| &it.place).chain(notes().map(|it| &it.place));
        let quoted: Vec<_> = places.flatten().map(|location| &*location.path).collect();
        // After a `#line` there is no telling which file a message is about.
        let is_unsure =
            quoted.iter().any(|path| self.unit.source.opened.iter().all(|it| *it.path != **path));
        let is_quoted = |path: &str| {
            is_unsure || quoted.contains(&path) || notes().any(|it| it.message.contains(path))
        };
        let dependencies = self.output.dependencies.clone();
        let files = options.debug_info.is_none().then(|| {
            let bodies: Vec<_> = dependencies.bodies.iter().map(|&it| self.place(it)).collect();
            self.unit.fingerprint(self.roots(), &bodies, is_quoted)
        });
        Fingerprint { files: files.flatten(), dependencies }
    }
}
