//! Keeps outcomes in the cache. Keys and entries name no checkout, so they serve in every one.

use std::path::Path;

use camino::Utf8Path;
use dxil_cache::{Cache, Hit, Input, Key};
use dxil_db::Diagnostic;
use dxil_db::internal::{Fingerprint, Lookup, Roots};
use serde::{Deserialize, Serialize};

use super::{Products, includes, other_inputs, with_other_inputs};
use crate::{
    Cancel, Compilers, Dependency, Engine, Files, Form, IDENTITY, Job, Language, Origin, Outcome,
    STANDARD_STREAM, Shader, messages,
};

/// A cache entry.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// First, so that it can be read from an entry of any version.
    identity: String,
    pub products: Products,
    /// With a [`placeholder`] for each path.
    warnings: Vec<Diagnostic>,
    fingerprint: Option<Fingerprint>,
}

/// How `cache verify` can make an entry again. It stays on this machine.
#[derive(Serialize, Deserialize)]
struct Provenance {
    base: String,
    shader: Shader,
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
    let key = job_key(job.shader, source);
    let base = job.files.absolute_base().to_string_lossy().into_owned();
    let origin = crate::to_bytes(&Provenance { base, shader: job.shader.clone() });
    cache.exclusively(key, || {
        let hit = cache.lookup(key, &origin, answers(job.shader, job.files));
        hit.and_then(|hit| replay(job, hit)).unwrap_or_else(|| {
            let outcome = compile();
            let lasts =
                outcome.succeeded() && !outcome.dependencies.iter().any(Dependency::is_clock);
            if lasts { store(cache, key, job.shader, &origin, outcome) } else { outcome }
        })
    })
}

/// Compiles the shader of the entry at `key` again, and says whether that gives the same. `None` if
/// it is of another version, or its sources are neither under `base` nor where they were.
pub fn audit(key: Key, entry: &[u8], origin: &[u8], base: &Path) -> Option<(Shader, bool)> {
    let stored = Stored::decode(entry)?;
    let Provenance { base: old_base, shader } = postcard::from_bytes(origin).ok()?;
    let is_equal = [base, old_base.as_ref()].into_iter().find_map(|base| {
        let (files, cancel) = (Files::new(base), Cancel::default());
        let source =
            (shader.input != STANDARD_STREAM).then(|| files.read(&shader.input).ok())??;
        let job = Job::new(&shader, &source.bytes, &files, &cancel);
        let fresh = Engine { compilers: Compilers::new(0).into(), cache: None, fallback: None }
            .compile(job);
        let source = with_other_inputs(source.key(), &other_inputs(job));
        let is_same_job = dxil_cache::result_key(job_key(&shader, source), &inputs(&fresh)) == key;
        let warnings = portable_warnings(&shader, &fresh);
        is_same_job.then(|| {
            stored.products.iter().filter(|it| it.0 != Form::Programs).eq(&fresh.products)
                && stored.warnings == warnings
        })
    })?;
    Some((shader, is_equal))
}

fn job_key(shader: &Shader, source: Key) -> Key {
    // Flags that only DXC heeds have no say, as what it makes is not stored.
    let Shader { input, flags, include_folders, forms, dxc_flags: _ } = shader;
    let mut key = Key::builder("shader");
    key.add(IDENTITY).add(source).add(crate::to_bytes(&(flags, forms)));
    match shader.language() {
        Language::Hlsl => key.add(crate::to_bytes(&roots(shader).shape())),
        Language::Bitcode => key.add("bitcode"),
        Language::Ir | Language::Container => &mut key,
    };
    if shader.shows_positions() {
        key.add("paths").add(crate::to_bytes(&(input, include_folders)));
    }
    key.finish()
}

fn roots(shader: &Shader) -> Roots<'_> {
    Roots { input: shader.path(), include_dirs: &shader.include_folders }
}

/// Puts a stored lookup to the files of `shader`.
fn answers(shader: &Shader, files: &Files) -> impl Fn(&[u8]) -> Option<Key> {
    move |name| {
        let lookup: Lookup = postcard::from_bytes(name).ok()?;
        let path = roots(shader).spell(&lookup.path);
        let (aspect, path) = includes::translate(shader, &lookup, &path);
        files.answer(&aspect, path)
    }
}

fn inputs(outcome: &Outcome) -> Vec<Input> {
    let input = |(lookup, it): (_, &Dependency)| Input {
        name: crate::to_bytes(lookup),
        content: it.content,
    };
    outcome.lookups.iter().zip(&outcome.dependencies).map(input).collect()
}

fn store(cache: &Cache, key: Key, shader: &Shader, origin: &[u8], outcome: Outcome) -> Outcome {
    let (inputs, warnings) = (inputs(&outcome), portable_warnings(shader, &outcome));
    let Outcome { products, fingerprint, .. } = outcome;
    let stored = Stored { identity: IDENTITY.to_owned(), products, warnings, fingerprint };
    let entry = Some(cache.store(key, &inputs, &crate::to_bytes(&stored), origin));
    Outcome { products: stored.products, fingerprint: stored.fingerprint, entry, ..outcome }
}

/// The stored outcome, with its paths as this job spells them.
fn replay(job: Job, hit: Hit) -> Option<Outcome> {
    let Stored { products, warnings, fingerprint, .. } = Stored::decode(&hit.result)?;
    let entry = Some(hit.key);
    let mut outcome =
        Outcome { origin: Origin::Cache, products, fingerprint, entry, ..Outcome::default() };
    for Input { name, content } in hit.inputs {
        let lookup: Lookup = postcard::from_bytes(&name).ok()?;
        let path = roots(job.shader).spell(&lookup.path);
        let (aspect, path) = includes::translate(job.shader, &lookup, &path);
        outcome.dependencies.push(Dependency { path: path.to_owned(), aspect, content });
        outcome.lookups.push(lookup);
    }
    let paths: Vec<_> = paths(job.shader, &outcome).collect();
    let path =
        |name: &str| Some(paths.get(name.strip_prefix('\0')?.parse::<usize>().ok()?)?.to_string());
    Some(Outcome { diagnostics: messages::with_files_renamed(warnings, path), ..outcome })
}

fn portable_warnings(shader: &Shader, outcome: &Outcome) -> Vec<Diagnostic> {
    let name =
        |path: &str| paths(shader, outcome).position(|it| it.as_str() == path).map(placeholder);
    messages::with_files_renamed(outcome.diagnostics.clone(), name)
}

fn paths<'a>(shader: &'a Shader, outcome: &'a Outcome) -> impl Iterator<Item = &'a Utf8Path> {
    [shader.path().into()].into_iter().chain(outcome.dependencies.iter().map(|it| &*it.path))
}

/// Stands for the input, or for the path of a lookup, counted from 1. No path begins so.
fn placeholder(index: usize) -> String {
    format!("\0{index}")
}
