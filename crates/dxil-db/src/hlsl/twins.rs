//! Finding the permutations that preprocess to the same tokens, so that one compile serves them all.

use std::sync::Arc;

use dxil_hlsl_syntax::{Place, Preprocessed};

use super::{Footprint, on_large_stack, run_preprocessor};
use crate::{Compiler, Includes, Options, Source};

/// The function bodies that a compile needed, which are the same for all its twins.
#[derive(Clone, Debug)]
pub struct Reach(Arc<[Place]>);

/// The preprocessor's work for a key, which the compile that follows can use.
pub(super) struct Kept {
    pub preprocessed: Preprocessed,
    options: Options,
}

impl Kept {
    pub fn is_of(
        &self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> bool {
        let Preprocessed { opened, missing, .. } = &self.preprocessed;
        self.options == *options
            && (&*opened[0].path, opened[0].file.text()) == (source.path, source.text)
            && opened[1..]
                .iter()
                .all(|it| includes.read(&it.path).as_deref() == Some(it.file.text()))
            && missing.iter().all(|path| includes.read(path).is_none())
    }
}

impl Compiler {
    /// Preprocesses HLSL, and gives a key unless that has messages or debug info is wanted. The next
    /// compile reuses the work.
    ///
    /// Within one process, sources with equal keys are twins: they give the same bytes under options
    /// that differ only in macros and include folders. Their messages may point at different lines.
    pub fn token_key(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Option<[u8; 32]> {
        let (preprocessed, _) = run_preprocessor(source, options, includes).ok()?;
        let has_twins = preprocessed.diagnostics.is_empty() && options.debug_info.is_none();
        let key = has_twins.then(|| preprocessed.key());
        self.hlsl.kept = Some(Kept { preprocessed, options: options.clone() });
        key
    }

    /// What the last compile of HLSL reached, for [`Compiler::twin_footprint`].
    pub fn reach(&self) -> Option<Reach> {
        Some(Reach(self.hlsl.last.as_ref()?.parsed_bodies.as_slice().into()))
    }

    /// The footprint of the source that [`Compiler::token_key`] last saw, given the reach of a twin
    /// that compiled without messages.
    pub fn twin_footprint(&mut self, reach: &Reach) -> Option<Footprint> {
        let preprocessed = Arc::new(self.hlsl.kept.take()?.preprocessed);
        let footprint = || dxil_hlsl_syntax::parse(preprocessed).footprint(&reach.0, |_| false);
        on_large_stack(self.hlsl.has_large_stack, footprint).ok()?.map(Footprint)
    }
}
