//! One pass over the targets: find the stale ones, compile their shaders, write their outputs.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::Key;
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::Settings;
use super::ledger::{Entry, Ledger, Record, Remark};
use super::workers::{Lease, Workers};
use crate::cancel::Cancel;
use crate::compile::{Engine, Job, Origin, Outcome, Verdict};
use crate::files::{self, Files, STANDARD_STREAM, Sighting};
use crate::plan::{Language, Shader, Target};
use crate::{Context, messages, output};

/// A source this large has enough functions for several threads, and is worth keeping warm.
const LARGE_SOURCE: usize = 128 << 10;
/// When no more shaders than this are stale, someone is editing them, and will again.
const FEW_SHADERS: usize = 64;

pub struct Round<'a> {
    pub context: &'a Context,
    pub settings: &'a Settings,
    pub engine: &'a Engine,
    pub files: &'a Files,
    pub cancel: &'a Cancel,
    /// Absent if nothing is recorded for another build.
    pub ledger: Option<&'a Ledger>,
}

pub enum TargetResult {
    Unchanged { key: Key, shaders: usize, remarks: Vec<Remark> },
    Cancelled(Option<Key>),
    Made(Box<Made>),
}

pub struct Made {
    pub key: Option<Key>,
    /// The file whose change made the target stale, unless the target is new.
    pub cause: Option<Utf8PathBuf>,
    /// Each shader's label and outcome, without the products and diagnostics.
    pub outcomes: Vec<(String, Outcome)>,
    pub record: Record,
    pub written: usize,
}

impl TargetResult {
    pub fn into_entry(self) -> Option<Entry> {
        match self {
            TargetResult::Unchanged { key, .. } => Some(Entry::Keep(key)),
            TargetResult::Cancelled(key) => key.map(Entry::Keep),
            TargetResult::Made(made) => Some(Entry::Replace(made.key?, made.record)),
        }
    }
}

/// A target on its way.
struct Slot<'a> {
    target: &'a Target,
    key: OnceLock<Key>,
    cause: OnceLock<Utf8PathBuf>,
    compiled: Mutex<Vec<Compiled>>,
    result: OnceLock<TargetResult>,
}

struct Compiled {
    index: usize,
    source: Option<Sighting>,
    outcome: Outcome,
}

impl Round<'_> {
    pub fn run(&self, targets: &[Target]) -> Vec<TargetResult> {
        let workers = Workers { limit: self.settings.jobs };
        let slot = |target| {
            let (key, cause, compiled, result) = Default::default();
            Slot { target, key, cause, compiled, result }
        };
        let slots: Vec<_> = targets.iter().map(slot).collect();
        if let Some(ledger) = self.ledger {
            let _span = tracing::info_span!("find stale targets").entered();
            workers.for_each(&slots, |slot| self.check(ledger, slot));
        }

        let stale = || slots.iter().filter(|slot| slot.result.get().is_none());
        let mut work: Vec<_> = stale()
            .flat_map(|slot| (0..slot.target.shaders.len()).map(move |index| (slot, index)))
            .collect();
        if self.settings.name.is_some() {
            self.prepare_folders(stale().map(|slot| slot.target));
            // The largest first, so that no core is left to finish one alone.
            work.sort_by_cached_key(|(slot, index)| {
                Reverse(self.size(&slot.target.shaders[*index]) / LARGE_SOURCE)
            });
        }
        let progress = self.progress_bar(work.len());
        workers.for_each(&work, |&(slot, index)| {
            if !self.cancel.is_cancelled() {
                let compiled = self.compile(&slot.target.shaders[index], index, work.len());
                self.deliver(slot, compiled);
                progress.iter().for_each(|bar| bar.inc(1));
            }
        });
        progress.iter().for_each(ProgressBar::finish_and_clear);

        let result = |slot: Slot| {
            slot.result.into_inner().unwrap_or(TargetResult::Cancelled(slot.key.into_inner()))
        };
        slots.into_iter().map(result).collect()
    }

    fn check(&self, ledger: &Ledger, slot: &Slot) {
        let key = *slot.key.get_or_init(|| Ledger::key(slot.target));
        let Some(record) = ledger.get(key) else { return };
        match record.changed(self.files) {
            Some(path) => _ = slot.cause.set(path.to_owned()),
            None => {
                let (shaders, remarks) = (slot.target.shaders.len(), record.remarks.clone());
                _ = slot.result.set(TargetResult::Unchanged { key, shaders, remarks });
            }
        }
    }

    fn size(&self, shader: &Shader) -> usize {
        fs::metadata(self.files.resolve(&shader.input)).map_or(0, |file| file.len() as usize)
    }

    fn prepare_folders<'t>(&self, targets: impl Iterator<Item = &'t Target>) {
        let outputs = targets.flat_map(|target| &target.outputs);
        let folders: FxHashSet<_> = outputs.filter_map(|output| output.path.parent()).collect();
        for folder in folders.into_iter().map(|folder| self.files.resolve(folder)) {
            // If this fails, so does writing into the folder, which is reported.
            _ = fs::create_dir_all(&folder);
            files::remove_abandoned(&folder);
        }
    }

    fn progress_bar(&self, shaders: usize) -> Option<ProgressBar> {
        let style =
            || ProgressStyle::with_template("{bar:40} {pos}/{len} shaders, {eta} left").ok();
        let is_wanted = shaders > FEW_SHADERS && self.context.console.is_terminal();
        Some(ProgressBar::new(shaders as u64).with_style(is_wanted.then(style)??))
    }

    fn compile(&self, shader: &Shader, index: usize, stale_shaders: usize) -> Compiled {
        let _span = tracing::info_span!("shader", input = %shader.input).entered();
        let source = match shader.language() {
            Language::Hlsl => self.files.read_shared(&shader.input),
            Language::Ir | Language::Bitcode => self.files.read(&shader.input),
        };
        let sighting = self.ledger.map(|_| self.files.sight(&shader.input, source.as_deref().ok()));
        let outcome = match source {
            Err(error) => Outcome::error(format!("cannot read {}: {error}", shader.input)),
            Ok(source) => {
                let (is_large, is_among_few) =
                    (source.bytes.len() >= LARGE_SOURCE, stale_shaders <= FEW_SHADERS);
                let workers = Workers { limit: self.settings.jobs };
                let lease =
                    if is_large && is_among_few { workers.lease() } else { Lease::ONE_THREAD };
                let job = Job {
                    shader,
                    source: &source.bytes,
                    files: self.files,
                    cancel: self.cancel,
                    threads: lease.threads,
                    explain: self.settings.explain,
                    keep_warm: is_large || is_among_few,
                };
                self.engine.produce(job, || source.key())
            }
        };
        Compiled { index, source: sighting, outcome }
    }

    /// Whoever brings a target's last shader writes its outputs.
    fn deliver(&self, slot: &Slot, compiled: Compiled) {
        if compiled.outcome.verdict == Verdict::Cancelled {
            return;
        }
        let mut all = slot.compiled.lock().unwrap();
        all.push(compiled);
        if all.len() == slot.target.shaders.len() {
            all.sort_unstable_by_key(|compiled| compiled.index);
            _ = slot
                .result
                .set(TargetResult::Made(Box::new(self.finish(slot, std::mem::take(&mut all)))));
        }
    }

    fn finish(&self, slot: &Slot, mut compiled: Vec<Compiled>) -> Made {
        let _span = tracing::info_span!("write outputs").entered();
        let mut made = Made {
            key: slot.key.get().copied(),
            cause: slot.cause.get().cloned(),
            outcomes: Vec::new(),
            record: Record::default(),
            written: 0,
        };
        let outcomes: Vec<_> = compiled.iter().map(|compiled| &compiled.outcome).collect();
        if let Err(message) = self.write_outputs(slot.target, &outcomes, &mut made) {
            let outcome = &mut compiled[0].outcome;
            outcome.verdict = Verdict::Errors;
            outcome.diagnostics.push(messages::error(message));
        }
        for (shader, Compiled { source, mut outcome, .. }) in
            slot.target.shaders.iter().zip(compiled)
        {
            made.record.inputs.extend(source.into_iter().chain(outcome.reads.drain(..)));
            made.record.remarks.extend(take_remark(shader, &mut outcome));
            made.outcomes.push((shader.label(), Outcome { products: Vec::new(), ..outcome }));
        }
        let mut distinct = FxHashSet::default();
        made.record.inputs.retain(|seen| distinct.insert((seen.path.to_string(), seen.content)));
        made
    }

    fn write_outputs(
        &self,
        target: &Target,
        outcomes: &[&Outcome],
        made: &mut Made,
    ) -> Result<(), String> {
        for output in &target.outputs {
            let Some(bytes) = output::render(&output.recipe, target, outcomes) else { continue };
            let path = &output.path;
            if path == STANDARD_STREAM {
                self.context.console.print(&bytes).map_err(|failure| failure.message)?;
                continue;
            }
            let resolved = self.files.resolve(path);
            let spare_sources = |doomed: &Path| self.refuse_source(doomed, target, outcomes);
            let written = files::write(&resolved, &bytes, spare_sources).and_then(|written| {
                if self.settings.touch && !written.changed {
                    File::options().write(true).open(&resolved)?.set_modified(SystemTime::now())?;
                }
                Ok(written)
            });
            let written = written.map_err(|error| format!("cannot write {path}: {error}"))?;
            made.written += usize::from(written.changed);
            if self.ledger.is_some() && resolved.is_file() {
                made.record.outputs.push(self.files.sight_output(path, &bytes, &written));
            }
        }
        Ok(())
    }

    fn refuse_source(
        &self,
        doomed: &Path,
        target: &Target,
        outcomes: &[&Outcome],
    ) -> io::Result<()> {
        let is_namesake = |path: &&Utf8Path| {
            path.file_name().zip(doomed.file_name()).is_some_and(|(a, b)| b.eq_ignore_ascii_case(a))
        };
        let headers = outcomes.iter().flat_map(|outcome| &outcome.reads).map(|read| &*read.path);
        let mut sources = headers.filter(is_namesake).chain([&*target.shaders[0].input]);
        sources.try_for_each(|source| files::refuse_same(doomed, &self.files.resolve(source)))
    }
}

fn take_remark(shader: &Shader, outcome: &mut Outcome) -> Option<Remark> {
    let failed = !outcome.succeeded();
    let fallback = (outcome.origin == Origin::Fallback)
        .then(|| std::mem::take(&mut outcome.explanation).concat());
    let diagnostics = std::mem::take(&mut outcome.diagnostics);
    (failed || fallback.is_some() || !diagnostics.is_empty()).then(|| Remark {
        label: shader.label(),
        is_hlsl: shader.language() == Language::Hlsl,
        failed,
        fallback,
        diagnostics,
    })
}
