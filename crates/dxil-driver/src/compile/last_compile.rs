//! What a compile of HLSL leaves for the next build, to tell that an edit doesn't reach it.

use dxil_cache::{Cache, Key};
use dxil_db::internal::Fingerprint;
use dxil_db::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::cached::Stored;
use super::includes::RecordingIncludes;
use super::{Origin, Outcome, Products};
use crate::{Dependency, Files, Shader};

/// A shader's fingerprint, with what is needed to give its outcome again.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastCompile {
    pub(super) fingerprint: Fingerprint,
    warnings: Vec<Diagnostic>,
    /// Where the cache has the products.
    entry: Option<Key>,
}

/// The files as they are now, of a shader that needs no compile.
pub struct Unaffected {
    pub source: Dependency,
    pub dependencies: Vec<Dependency>,
}

impl LastCompile {
    /// `None` if the compile failed or left no fingerprint.
    pub fn take_from(outcome: &mut Outcome) -> Option<LastCompile> {
        let fingerprint = outcome.fingerprint.take().filter(|_| outcome.succeeded())?;
        Some(LastCompile {
            fingerprint,
            warnings: outcome.diagnostics.clone(),
            entry: outcome.entry,
        })
    }

    /// An error names the edit that reaches the shader.
    pub fn check(&self, shader: &Shader, files: &Files) -> Result<Unaffected, String> {
        let input = &shader.input;
        let read = files.read_shared(input);
        let text = read.as_ref().map_err(|_| format!("{input} is gone"))?.text();
        let (source, mut includes) =
            (Source::hlsl(shader.path(), &text), RecordingIncludes::new(files, shader));
        match self.fingerprint.change(&source, &shader.include_folders, &mut includes) {
            Some(edit) => Err(edit),
            None => Ok(Unaffected {
                source: files.record(input, &read),
                dependencies: includes.dependencies,
            }),
        }
    }

    pub(super) fn products(&self, cache: &Cache) -> Option<Products> {
        Some(Stored::decode(&cache.get(self.entry?)?)?.products)
    }

    /// The earlier outcome, unless the cache has dropped it.
    pub fn replay(&self, cache: &Cache, dependencies: &[Dependency]) -> Option<Outcome> {
        Some(Outcome {
            origin: Origin::Cache,
            products: self.products(cache)?,
            diagnostics: self.warnings.clone(),
            dependencies: dependencies.to_vec(),
            fingerprint: Some(self.fingerprint.clone()),
            entry: self.entry,
            ..Outcome::default()
        })
    }
}
