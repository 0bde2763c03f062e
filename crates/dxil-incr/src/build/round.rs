//! One pass over the targets: find the stale ones, compile their shaders, write their outputs.

use dxil_db::Code;
use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};
use std::thread;

use camino::Utf8PathBuf;
use dxil_cache::Key;
use dxil_driver::{
    Cancel, Dependency, Files, Job, JobOptions, Language, LastCompile, Outcome, Output, Recipe,
    SharedPrograms, Target, Unaffected, files,
};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::Session;
use super::manifest::{Manifest, Record, ShaderMessages};
use super::workers::{Lease, Workers};

/// A source this large has enough functions for several threads, and is worth keeping warm.
const LARGE_SOURCE: usize = 128 << 10;
/// When no more shaders than this are stale, someone is editing them, and will again.
const FEW_SHADERS: usize = 64;

pub struct Round<'a> {
    pub session: &'a Session<'a>,
    pub files: &'a Files,
    pub cancel: &'a Cancel,
    /// Absent if nothing is recorded for another build.
    pub manifest: Option<&'a Manifest>,
}

pub enum TargetResult {
    Unchanged {
        key: Key,
        shaders: usize,
        messages: Vec<ShaderMessages>,
        edit: Option<HarmlessEdit>,
    },
    Cancelled(Option<Key>),
    Made(Box<Made>),
}

/// An edit that reaches none of a target's shaders.
pub struct HarmlessEdit {
    pub path: Utf8PathBuf,
    /// As they are now.
    pub inputs: Vec<Dependency>,
}

/// A target that was stale.
pub struct Made {
    pub key: Option<Key>,
    /// The file whose change made the target stale, unless the target is new.
    pub cause: Option<Utf8PathBuf>,
    /// Each shader's label and outcome, without the products and diagnostics.
    pub outcomes: Vec<(String, Outcome)>,
    pub record: Record,
    pub written: usize,
}

/// A target on its way.
pub(super) struct Slot<'a> {
    pub target: &'a Target,
    pub key: OnceLock<Key>,
    pub cause: OnceLock<Utf8PathBuf>,
    /// For each shader of a stale target, what its last compile says of the edits.
    findings: OnceLock<Vec<Option<Finding<'a>>>>,
    /// Its provisional record, if no file has changed since.
    pub retried: OnceLock<&'a Record>,
    pub compiled: Mutex<Vec<Compiled>>,
    pub result: OnceLock<TargetResult>,
}

type Finding<'a> = (&'a LastCompile, Result<Unaffected, String>);

/// What a shader's job owes to the other stale shaders.
#[derive(Clone, Copy)]
struct Batch<'a> {
    is_few: bool,
    shared: Option<&'a SharedPrograms>,
}

pub(super) struct Compiled {
    pub index: usize,
    pub source: Option<Dependency>,
    pub outcome: Outcome,
}

impl Round<'_> {
    pub fn run(&self, targets: &[Target]) -> Vec<TargetResult> {
        let workers = Workers { limit: self.session.settings.jobs };
        let slot = |target| {
            let (key, cause, findings, retried, compiled, result) = Default::default();
            Slot { target, key, cause, findings, retried, compiled, result }
        };
        let slots: Vec<Slot> = targets.iter().map(slot).collect();
        if let Some(manifest) = self.manifest {
            let _span = tracing::info_span!("find stale targets").entered();
            workers.for_each(&slots, |slot| self.check(manifest, slot));
        }

        let stale = || slots.iter().filter(|slot| slot.result.get().is_none());
        let mut work: Vec<_> = stale()
            .flat_map(|slot| (0..slot.target.shaders.len()).map(move |index| (slot, index)))
            .collect();
        if self.session.settings.name.is_some() {
            self.prepare_folders(stale().map(|slot| slot.target));
            // The largest first, so that no core is left to finish one alone.
            work.sort_by_cached_key(|(slot, index)| {
                Reverse(self.files.size(&slot.target.shaders[*index].input) / LARGE_SOURCE as u64)
            });
        }
        let is_hlsl = |(slot, index): &&(&Slot, usize)| {
            slot.target.shaders[*index].language() == Language::Hlsl
        };
        let shared = work.iter().filter(is_hlsl).nth(1).map(|_| SharedPrograms::default());
        let batch = Batch { is_few: work.len() <= FEW_SHADERS, shared: shared.as_ref() };
        let progress = self.progress_bar(work.len());
        workers.for_each(&work, |&(slot, index)| {
            if !self.cancel.is_cancelled() {
                let compiled = self.produce(slot, index, batch);
                self.deliver(slot, compiled, slots.len() == 1);
                progress.iter().for_each(|bar| bar.inc(1));
            }
        });
        progress.iter().for_each(ProgressBar::finish_and_clear);
        self.finish_waiting(&slots, workers);

        let result = |slot: Slot| {
            slot.result.into_inner().unwrap_or(TargetResult::Cancelled(slot.key.into_inner()))
        };
        slots.into_iter().map(result).collect()
    }

    fn check<'a>(&self, manifest: &'a Manifest, slot: &Slot<'a>) {
        let key = *slot.key.get_or_init(|| Manifest::key(slot.target));
        let Some(record) = manifest.get(key, slot.target.shaders.len()) else { return };
        let unchanged = |edit| {
            let (shaders, messages) = (slot.target.shaders.len(), record.messages.clone());
            _ = slot.result.set(TargetResult::Unchanged { key, shaders, messages, edit });
        };
        // A warm compiler finds what changed in a large source sooner than a hash tells whether.
        let mut sources = slot.target.shaders.iter().map(|shader| &*shader.input);
        let saved = sources
            .find(|it| self.session.settings.watch && self.files.was_saved(it, LARGE_SOURCE));
        let Some(path) = saved.or_else(|| record.changed(self.files)).map(ToOwned::to_owned) else {
            return if record.is_provisional {
                _ = slot.retried.set(record)
            } else {
                unchanged(None)
            };
        };
        let examine = |(last_compile, shader): (&'a Option<LastCompile>, _)| {
            last_compile
                .as_ref()
                .map(|last_compile| (last_compile, last_compile.check(shader, self.files)))
        };
        let findings: Vec<_> =
            record.last_compiles.iter().zip(&slot.target.shaders).map(examine).collect();
        if findings.iter().all(|it| matches!(it, Some((_, Ok(_)))))
            && !record.is_provisional
            && record.has_its_outputs(self.files)
        {
            let unaffected = findings.into_iter().flatten().flat_map(|(_, finding)| finding);
            let inputs =
                distinct(unaffected.flat_map(|it| it.dependencies.into_iter().chain([it.source])));
            return unchanged(Some(HarmlessEdit { path, inputs }));
        }
        _ = (slot.cause.set(path), slot.findings.set(findings));
    }

    fn produce(&self, slot: &Slot, index: usize, batch: Batch) -> Compiled {
        let finding = slot.findings.get().and_then(|findings| findings.get(index)?.as_ref());
        if let Some((last_compile, Ok(Unaffected { source, dependencies }))) = finding
            && let Some(outcome) = self
                .session
                .engine
                .cache
                .as_ref()
                .and_then(|cache| last_compile.replay(cache, dependencies))
        {
            return Compiled { index, source: Some(source.clone()), outcome };
        }
        let earlier = finding.map(|&(last_compile, _)| last_compile);
        let mut compiled = self.compile(slot.target, index, batch, earlier);
        if let Some((_, Err(edit))) = finding {
            compiled.outcome.explanation.insert(0, edit.clone());
        }
        compiled
    }

    fn prepare_folders<'t>(&self, targets: impl Iterator<Item = &'t Target>) {
        let outputs = targets.flat_map(|target| &target.outputs);
        let folders: FxHashSet<_> = outputs.filter_map(|output| output.path.parent()).collect();
        folders.into_iter().for_each(|folder| files::prepare_folder(&self.files.resolve(folder)));
    }

    fn progress_bar(&self, shaders: usize) -> Option<ProgressBar> {
        let style =
            || ProgressStyle::with_template("{bar:40} {pos}/{len} shaders, {eta} left").ok();
        let is_wanted = shaders > FEW_SHADERS && self.session.context.console.is_terminal();
        Some(ProgressBar::new(shaders as u64).with_style(is_wanted.then(style)??))
    }

    fn compile(
        &self,
        target: &Target,
        index: usize,
        batch: Batch,
        earlier: Option<&LastCompile>,
    ) -> Compiled {
        let shader = &target.shaders[index];
        let _span = tracing::info_span!("shader", input = %shader.input).entered();
        let source = match shader.language() {
            Language::Hlsl => self.files.read_shared(&shader.input),
            _ => self.files.read(&shader.input),
        };
        let outcome = match &source {
            Err(error) => {
                Outcome::error(Code::FILE, format!("cannot read {}: {error}", shader.input))
            }
            Ok(source) => {
                let (is_large, settings) =
                    (source.bytes.len() >= LARGE_SOURCE, self.session.settings);
                let workers = Workers { limit: settings.jobs };
                let lease =
                    if is_large && batch.is_few { workers.lease() } else { Lease::ONE_THREAD };
                let is_depfile = |it: &Output| matches!(it.recipe, Recipe::Depfile { .. });
                let options = JobOptions {
                    threads: lease.threads,
                    explain: settings.explain,
                    keep_warm: is_large || batch.is_few,
                    // A warm compiler serves a large source better.
                    wants_fingerprint: self.manifest.is_some() && !(is_large && settings.watch),
                    wants_dependencies: self.manifest.is_some()
                        || target.outputs.iter().any(is_depfile),
                    ..JobOptions::default()
                };
                let served =
                    self.session.daemon.as_ref().map(|daemon| move |job: Job| daemon.compile(job));
                let job = Job {
                    options,
                    shared: batch.shared,
                    earlier: earlier.zip(self.session.engine.cache.as_ref()),
                    elsewhere: served.as_ref().map(|it| it as _),
                    ..Job::new(shader, &source.bytes, self.files, self.cancel)
                };
                self.while_hashing(
                    source.bytes.len(),
                    || _ = source.key(),
                    || self.session.engine.produce(job, || source.key()),
                )
            }
        };
        let source = self.manifest.map(|_| self.files.record(&shader.input, &source));
        Compiled { index, source, outcome }
    }

    /// Someone waits for a watcher's `work`, so it leaves hashing `len` bytes to another thread,
    /// if they are many. Otherwise `hash` is not called.
    pub(super) fn while_hashing<T>(
        &self,
        len: usize,
        hash: impl FnOnce() + Send,
        work: impl FnOnce() -> T,
    ) -> T {
        /// Hashing this much takes far longer than starting a thread.
        const LEAST: usize = 1 << 20;
        thread::scope(|scope| {
            if self.session.settings.watch && len >= LEAST {
                _ = thread::Builder::new().spawn_scoped(scope, hash);
            }
            work()
        })
    }
}

pub(super) fn distinct(dependencies: impl Iterator<Item = Dependency>) -> Vec<Dependency> {
    // Spellings compare much faster than paths do.
    fn key(it: &Dependency) -> impl Ord {
        (it.path.as_str(), &it.aspect, it.content)
    }
    let mut dependencies: Vec<_> = dependencies.collect();
    dependencies.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
    dependencies.dedup_by(|a, b| key(a) == key(b));
    dependencies
}
