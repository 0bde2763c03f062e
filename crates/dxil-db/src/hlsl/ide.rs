//! What the language server takes from a compiler, besides compiles.

use dxil_hlsl::Session;
use dxil_hlsl_syntax::Preprocessed;

use super::Hlsl;
use crate::reuse::SharedDatabase;
use crate::{Diagnostic, Includes, Options, Source};

impl SharedDatabase {
    /// Preprocesses `source` as a compile would. The session is the one to parse and check it in,
    /// with the options that come with it.
    pub fn preprocess(
        &self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<(Preprocessed, dxil_hlsl::CheckOptions, Session), Box<Diagnostic>> {
        let mut hlsl = Hlsl { database: self.front_end.clone(), ..Hlsl::default() };
        let (preprocessed, mut settings, session) =
            hlsl.run_preprocessor(source, options, includes)?;
        settings.checker.root_signature = preprocessed.root_signature.clone();
        Ok((preprocessed, settings.checker, session))
    }
}
