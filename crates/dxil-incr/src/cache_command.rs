//! `dxil-incr cache stats|verify|clean`.

use std::path::Path;
use std::sync::Arc;

use bytesize::ByteSize;
use dxil_cache::{Cache, Config, Key};
use dxil_driver::{
    Compilers, Engine, Exit, Failure, Files, Job, Provenance, STANDARD_STREAM, Shader, Stamps,
    Stored,
};
use serde::Serialize;

use crate::{Context, environment};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Action {
    /// Say where the cache is, and how full
    Stats,
    /// Compile each entry again and compare; remove those that differ or are damaged
    Verify,
    /// Remove every entry
    Clean,
}

#[derive(Serialize)]
struct Stats<'a> {
    folder: &'a str,
    entries: usize,
    bytes: u64,
    limit: u64,
}

#[derive(Default, Serialize)]
struct Findings {
    equal: usize,
    different: usize,
    damaged: usize,
    /// Of another version, or of sources that have changed or gone.
    skipped: usize,
}

pub fn run(context: &Context, action: Action, json: bool) -> Result<Exit, Failure> {
    let config = environment::cache(true)?;
    let folder =
        config.folder.as_ref().ok_or(Failure::error("the cache is off"))?.display().to_string();
    let limit = config.disk_limit;
    let cache = Cache::open(Config { remote: None, ..config });
    let report = |line: String, text: String| context.console.print(if json { line } else { text });
    match action {
        Action::Clean => {
            cache
                .clear()
                .map_err(|error| Failure::error(format!("cannot clean {folder}: {error}")))?;
        }
        Action::Stats => {
            let dxil_cache::Usage { entries, bytes } = cache.usage();
            let text = format!(
                "{folder}: {entries} entries, {} of {}\n",
                ByteSize(bytes),
                ByteSize(limit)
            );
            report(crate::json_line(&Stats { folder: &folder, entries, bytes, limit }), text)?;
        }
        Action::Verify => {
            let findings @ Findings { equal, different, damaged, skipped } =
                verify(context, &cache);
            let text = format!(
                "{equal} equal, {different} different, {damaged} damaged, \
                 {skipped} skipped (other sources or another version)\n"
            );
            report(crate::json_line(&findings), text)?;
            if different + damaged > 0 {
                return Ok(Exit::Errors);
            }
        }
    }
    Ok(Exit::Success)
}

fn verify(context: &Context, cache: &Cache) -> Findings {
    let mut findings = Findings::default();
    findings.damaged = cache.audit(|key, entry, origin| {
        let Some((shader, is_equal)) = Stored::decode(entry).and_then(|stored| {
            let Provenance { base, shader } = postcard::from_bytes(origin).ok()?;
            // The checkout may have moved.
            let bases = [&context.base, Path::new(&base)];
            let check = |base| reproduces(context, base, &shader, key, &stored);
            let is_equal = bases.into_iter().find_map(check)?;
            Some((shader, is_equal))
        }) else {
            findings.skipped += 1;
            return true;
        };
        if is_equal {
            findings.equal += 1;
        } else {
            findings.different += 1;
            let label = shader.label();
            context
                .console
                .say(Failure::error(format!("the entry for {label} differs from a fresh compile")));
        }
        is_equal
    });
    findings
}

/// `None` if the entry's sources are not under `base`.
fn reproduces(
    context: &Context,
    base: &Path,
    shader: &Shader,
    key: Key,
    stored: &Stored,
) -> Option<bool> {
    let files = &Files::new(base, Stamps::default());
    let source = (shader.input != STANDARD_STREAM).then(|| files.read(&shader.input).ok())??;
    let engine = Engine { compilers: Arc::new(Compilers::new(0)), cache: None, fallback: None };
    let job = Job::new(shader, &source.bytes, files, &context.cancel);
    let (fresh, fresh_key) = engine.audit(job, source.key());
    (fresh_key == key).then(|| stored.matches(shader, &fresh))
}
