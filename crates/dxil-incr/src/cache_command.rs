//! `dxil-incr cache stats|verify|clean`.

use bytesize::ByteSize;
use dxil_cache::{Cache, Config};
use dxil_driver::{Exit, Failure};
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
        match dxil_driver::audit(key, entry, origin, &context.base) {
            None => findings.skipped += 1,
            Some((_, true)) => findings.equal += 1,
            Some((shader, false)) => {
                findings.different += 1;
                let message =
                    format!("the entry for {} differs from a fresh compile", shader.label());
                context.console.say(Failure::error(message));
                return false;
            }
        }
        true
    });
    findings
}
