//! Telling that an edit leaves a shader's output as it is, without compiling.

use serde::{Deserialize, Serialize};

use super::files::{LexedFiles, lexed};
use crate::{Compiler, Diagnostic, Includes, Source};

/// What a compile of HLSL used of its files. It is small, and can be stored by one build of this
/// crate for later runs of the same build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint(pub(super) dxil_hlsl_syntax::Footprint);

impl Footprint {
    /// Why compiling with the same path and options may now give other bytes or messages.
    ///
    /// It is `None` if the files differ at most in comments, spacing, `#if` arms that aren't taken,
    /// and the bodies of functions that the shader doesn't reach. Then `includes` was asked for
    /// every path that a compile would ask for.
    pub fn change(&self, source: &Source<'_>, includes: &mut dyn Includes) -> Option<String> {
        self.0.change(lexed(source.path, source.text), &mut LexedFiles(includes))
    }
}

impl Compiler {
    /// The footprint of the last compile, which must have been of HLSL and given `diagnostics`.
    /// There is none after errors, or if the output depends on positions or on the time.
    pub fn footprint(&self, diagnostics: &[Diagnostic]) -> Option<Footprint> {
        if self.hlsl.has_debug_info {
            return None;
        }
        let last =
            self.hlsl.last.as_ref().filter(|_| !diagnostics.iter().any(Diagnostic::is_error))?;
        let notes = || diagnostics.iter().flat_map(|it| &it.notes);
        let places =
            diagnostics.iter().map(|it| &it.location).chain(notes().map(|it| &it.location));
        let quoted: Vec<_> = places.flatten().map(|location| location.path.as_str()).collect();
        // After a `#line` there is no telling which file a message is about.
        let is_unsure =
            quoted.iter().any(|path| last.unit.source.opened.iter().all(|it| *it.path != **path));
        let is_quoted = |path: &str| {
            is_unsure || quoted.contains(&path) || notes().any(|it| it.message.contains(path))
        };
        last.unit.footprint(&last.parsed_bodies, is_quoted).map(Footprint)
    }
}
