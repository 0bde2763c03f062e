//! Finding the sources that are the same program, so that one compile serves them all: other
//! permutations, and other versions of the files.

use dxil_hlsl::Key;
use dxil_hlsl_syntax::Preprocessed;

use super::Checked;
use super::files::LexedFiles;
use crate::{Compiler, Includes, Options, Source};

/// The work for a key, which the compile that follows can use.
pub(super) struct Kept {
    pub checked: Checked,
    options: Options,
}

impl Kept {
    pub fn is_of(
        &self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> bool {
        let Preprocessed { opened, lookups, .. } = &*self.checked.unit.source;
        self.options == *options
            && (&*opened[0].path, opened[0].file.text()) == (source.path, source.text)
            && lookups.iter().all(|(lookup, answer)| {
                self.checked.roots().ask(&mut LexedFiles(includes), lookup) == *answer
            })
    }
}

#[doc(hidden)]
impl Compiler {
    /// Runs the front end, and gives a key unless that has messages or debug info is wanted. The next
    /// compile reuses the work. The key covers what the program reaches.
    ///
    /// One build of this crate gives sources with equal keys the same bytes under
    /// options that differ only in macros and include folders.
    pub fn token_key(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Option<Key> {
        let checked = self.hlsl.check(source, options, includes).ok()?;
        let has_key = checked.diagnostics().is_empty() && options.debug_info.is_none();
        let key = has_key.then_some(checked.output.module_key);
        self.hlsl.kept = Some(Kept { checked, options: options.clone() });
        key
    }

    /// That of the source which [`Compiler::token_key`] last saw, for when another's output serves it.
    pub fn fingerprint_of_key(&mut self) -> Option<super::Fingerprint> {
        self.hlsl.kept.take()?.checked.fingerprint(&[])
    }
}
