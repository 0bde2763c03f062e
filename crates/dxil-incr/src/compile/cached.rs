//! Keeps outcomes in the cache, under keys that are the same in every checkout.

use std::path;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::{Cache, Hit, Input, Key};
use dxil_db::{Diagnostic, Footprint};
use serde::{Deserialize, Serialize};

use super::{Job, Origin, Outcome, Products, portable};
use crate::files::Sighting;
use crate::plan::{Language, Shader};
use crate::{IDENTITY, messages};

/// A cache entry: a result, and how `cache verify` can make it again.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// First, so that it can be read from an entry of any version.
    pub identity: String,
    pub base: String,
    pub shader: Shader,
    pub source: Key,
    pub reads: Vec<Sighting>,
    pub products: Products,
    pub warnings: Vec<Diagnostic>,
    footprint: Option<Footprint>,
}

impl Stored {
    /// `None` for an entry of another version.
    pub fn decode(bytes: &[u8]) -> Option<Stored> {
        let (identity, _) = postcard::take_from_bytes::<&str>(bytes).ok()?;
        (identity == IDENTITY).then(|| postcard::from_bytes(bytes).ok())?
    }
}

/// Only what was built is stored: an error may come from the machine, and is soon mended anyway.
pub fn get_or_compile(
    cache: &Cache,
    job: Job,
    source: Key,
    compile: impl FnOnce() -> Outcome,
) -> Outcome {
    let folder = folder_of(job.shader);
    let key = job_key(job.shader, source);
    cache.exclusively(key, || {
        let hit = cache.lookup(key, |name| job.files.key(&portable::path(folder, name)));
        hit.and_then(|hit| replay(job.shader, hit)).unwrap_or_else(|| {
            let outcome = compile();
            if outcome.succeeded() { store(cache, key, job, source, outcome) } else { outcome }
        })
    })
}

fn folder_of(shader: &Shader) -> &Utf8Path {
    shader.input.parent().unwrap_or("".into())
}

fn job_key(shader: &Shader, source: Key) -> Key {
    let Shader { input, flags, include_folders, forms } = shader;
    let mut key = Key::builder("shader");
    key.add(IDENTITY).add(source).add(crate::to_bytes(&(flags, forms)));
    if shader.language() == Language::Hlsl {
        let name = |path: &Utf8PathBuf| portable::name(folder_of(shader), path);
        key.add(crate::to_bytes(
            &[input].into_iter().chain(include_folders).map(name).collect::<Vec<_>>(),
        ));
    }
    if shader.language() == Language::Bitcode {
        key.add("bitcode");
    }
    if shader.shows_positions() {
        key.add("paths").add(crate::to_bytes(&(input, include_folders)));
    }
    key.finish()
}

fn store(cache: &Cache, key: Key, job: Job, source: Key, outcome: Outcome) -> Outcome {
    let input = |read: &Sighting| Input {
        name: portable::name(folder_of(job.shader), &read.path),
        content: read.content,
    };
    let inputs: Vec<_> = outcome.reads.iter().map(input).collect();
    let base = path::absolute(job.files.base().join(".")).unwrap_or_default();
    let stored = Stored {
        identity: IDENTITY.to_owned(),
        base: base.to_string_lossy().into_owned(),
        shader: job.shader.clone(),
        source,
        reads: outcome.reads,
        products: outcome.products,
        warnings: outcome.diagnostics,
        footprint: outcome.footprint,
    };
    let entry = Some(cache.store(key, &inputs, &crate::to_bytes(&stored)));
    Outcome {
        reads: stored.reads,
        products: stored.products,
        diagnostics: stored.warnings,
        footprint: stored.footprint,
        entry,
        ..outcome
    }
}

/// The stored outcome, with its paths as this job spells them.
fn replay(shader: &Shader, hit: Hit) -> Option<Outcome> {
    let Stored {
        shader: original, reads: original_reads, products, mut warnings, footprint, ..
    } = Stored::decode(&hit.result)?;
    let sighting = |input: Input| Sighting {
        path: portable::path(folder_of(shader), &input.name),
        content: input.content,
    };
    let reads: Vec<_> = hit.inputs.into_iter().map(sighting).collect();
    let headers = original_reads.iter().zip(&reads).map(|(then, now)| (&then.path, &now.path));
    let renames: Vec<_> = headers.chain([(&original.input, &shader.input)]).collect();
    for warning in &mut warnings {
        messages::rename_files(warning, |path| {
            renames
                .iter()
                .find(|(then, _)| *then == Utf8Path::new(path))
                .map(|(_, now)| now.as_str())
        });
    }
    // A footprint names its files as they were spelled.
    let footprint = footprint.filter(|_| original == *shader);
    Some(Outcome {
        origin: Origin::Cache,
        footprint,
        entry: Some(hit.key),
        products,
        diagnostics: warnings,
        reads,
        ..Outcome::default()
    })
}
