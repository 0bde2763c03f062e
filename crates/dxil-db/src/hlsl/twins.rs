//! Finding the sources that are the same program, so that one compile serves them all: other
//! permutations, and other versions of the files.

use std::sync::Arc;

use dxil_hlsl_syntax::ast::DeclKind;
use dxil_hlsl_syntax::{Bodies, Essence, Preprocessed, Unit};
use serde::{Deserialize, Serialize};

use super::Footprint;
use super::files::LexedFiles;
use super::settings::Settings;
use crate::{Compiler, Includes, Options, Roots, Source};

/// The function bodies that a compile needed, which are the same for all its twins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach(Bodies);

/// A source with all but its bodies parsed.
pub(super) struct Parsed {
    pub unit: Arc<Unit>,
    pub settings: Settings,
    /// Once its key was asked for.
    pub essence: Option<Essence>,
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

    pub fn find_essence(&self) -> Essence {
        let options = &self.settings.checker;
        // Before 2021 a template is an error, used or not.
        let has_templates = || {
            let mut decls = self.unit.items.iter().map(|item| &item.decl);
            decls.any(|it| matches!(it.kind, DeclKind::Function(_)) && !it.templates.is_empty())
        };
        let counts_all = options.is_library()
            || options.check_all
            || options.hlsl_version < 2021 && has_templates();
        self.unit.essence((!counts_all).then_some(&options.entry))
    }
}

impl Compiler {
    /// Preprocesses HLSL, and gives a key unless that has messages or debug info is wanted. The next
    /// compile reuses the work. The key covers the tokens, but for functions that nothing mentions.
    ///
    /// Sources with equal keys are twins: one build of this crate gives them the same bytes under
    /// options that differ only in macros and include folders. Their messages may point at different
    /// lines.
    pub fn token_key(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Option<[u8; 32]> {
        let mut parsed = self.hlsl.parse(source, options, includes).ok()?;
        let has_twins = parsed.unit.diagnostics.is_empty() && options.debug_info.is_none();
        parsed.essence = has_twins.then(|| parsed.find_essence());
        let key = parsed.essence.as_ref().map(|essence| essence.digest);
        self.hlsl.kept = Some(Kept { parsed, options: options.clone() });
        key
    }

    /// What the last compile of HLSL reached, for [`Compiler::twin_footprint`].
    pub fn reach(&self) -> Option<Reach> {
        self.last_as_twin().map(|(_, reach)| reach)
    }

    /// The footprint of the source that [`Compiler::token_key`] last saw, given the reach of a twin
    /// that compiled without messages.
    pub fn twin_footprint(&mut self, reach: &Reach) -> Option<Footprint> {
        let parsed = self.hlsl.kept.take()?.parsed;
        let essence = parsed.essence.as_ref()?;
        let files = parsed.unit.footprint(parsed.roots(), &essence.find(&reach.0)?, |_| false)?;
        Some(Footprint { files, twin: Some(Box::new((essence.digest, reach.clone()))) })
    }

    /// The key and the reach of the last compile.
    pub(super) fn last_as_twin(&self) -> Option<([u8; 32], Reach)> {
        let last = self.hlsl.last.as_ref()?;
        let essence = last.parsed.essence.clone().unwrap_or_else(|| last.parsed.find_essence());
        Some((essence.digest, Reach(essence.describe(&last.parsed_bodies)?)))
    }
}
