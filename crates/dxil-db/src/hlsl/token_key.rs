//! Finding the sources that are the same program, so that one compile serves them all: other
//! permutations, and other versions of the files.

use std::sync::Arc;

use dxil_hlsl_syntax::ast::DeclKind;
use dxil_hlsl_syntax::{Bodies, Preprocessed, Unit, UsedItems};
use serde::{Deserialize, Serialize};

use super::Fingerprint;
use super::files::LexedFiles;
use super::settings::Settings;
use crate::{Compiler, Includes, Options, Roots, Source};

/// The function bodies that a compile needed, which are the same for all sources with its key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach(Bodies);

/// A source with all but its bodies parsed.
pub(super) struct Parsed {
    pub unit: Arc<Unit>,
    pub settings: Settings,
    /// Once its key was asked for.
    pub used_items: Option<UsedItems>,
}

/// The work for a key, which the compile that follows can use.
pub(super) struct Kept {
    pub parsed: Parsed,
    options: Options,
}

impl Kept {
    pub fn is_of(
        &self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> bool {
        let Preprocessed { opened, lookups, .. } = &*self.parsed.unit.source;
        self.options == *options
            && (&*opened[0].path, opened[0].file.text()) == (source.path, source.text)
            && lookups.iter().all(|(lookup, answer)| {
                self.parsed.roots().ask(&mut LexedFiles(includes), lookup) == *answer
            })
    }
}

impl Parsed {
    pub fn roots(&self) -> Roots<'_> {
        let input = &self.unit.source.opened[0].path;
        Roots { input, include_dirs: &self.settings.preprocessor.include_dirs }
    }

    pub fn find_used_items(&self) -> UsedItems {
        let options = &self.settings.checker;
        // Before 2021 a template is an error, used or not.
        let has_templates = || {
            let mut decls = self.unit.items.iter().map(|item| &item.decl);
            decls.any(|it| matches!(it.kind, DeclKind::Function(_)) && !it.templates.is_empty())
        };
        let counts_all = options.is_library()
            || options.check_all
            || options.hlsl_version < 2021 && has_templates();
        self.unit.used_items((!counts_all).then_some(&options.entry))
    }
}

#[doc(hidden)]
impl Compiler {
    /// Preprocesses HLSL, and gives a key unless that has messages or debug info is wanted. The next
    /// compile reuses the work. The key covers the tokens, but for functions that nothing mentions.
    ///
    /// One build of this crate gives sources with equal keys the same bytes under
    /// options that differ only in macros and include folders. Their messages may point at different
    /// lines.
    pub fn token_key(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Option<[u8; 32]> {
        let mut parsed = self.hlsl.parse(source, options, includes).ok()?;
        let has_key = parsed.unit.diagnostics.is_empty() && options.debug_info.is_none();
        parsed.used_items = has_key.then(|| parsed.find_used_items());
        let key = parsed.used_items.as_ref().map(|used_items| used_items.digest);
        self.hlsl.kept = Some(Kept { parsed, options: options.clone() });
        key
    }

    /// What the last compile of HLSL reached, for [`Compiler::fingerprint_from_reach`].
    pub fn reach(&self) -> Option<Reach> {
        self.last_key_and_reach().map(|(_, reach)| reach)
    }

    /// The fingerprint of the source that [`Compiler::token_key`] last saw, given the reach of
    /// one with its key that compiled without messages.
    pub fn fingerprint_from_reach(&mut self, reach: &Reach) -> Option<Fingerprint> {
        let parsed = self.hlsl.kept.take()?.parsed;
        let used_items = parsed.used_items.as_ref()?;
        let files =
            parsed.unit.fingerprint(parsed.roots(), &used_items.find(&reach.0)?, |_| false)?;
        Some(Fingerprint {
            files,
            key_and_reach: Some(Box::new((used_items.digest, reach.clone()))),
        })
    }

    /// The key and the reach of the last compile.
    pub(super) fn last_key_and_reach(&self) -> Option<([u8; 32], Reach)> {
        let last = self.hlsl.last.as_ref()?;
        let used_items =
            last.parsed.used_items.clone().unwrap_or_else(|| last.parsed.find_used_items());
        Some((used_items.digest, Reach(used_items.describe(&last.parsed_bodies)?)))
    }
}
