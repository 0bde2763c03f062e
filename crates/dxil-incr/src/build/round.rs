//! One pass over the targets: find the stale ones, compile their shaders, write their outputs.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};
use std::thread;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::Key;
use dxil_driver::{
    Cancel, Dependency, Engine, Files, Job, Language, Origin, Outcome, Receipt, Recipe, Settings,
    Shader, Sources, Target, Twins, Unaffected, Verdict, files, messages,
};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::ledger::{Entry, Ledger, Record, Remark};
use super::workers::{Lease, Workers};
use crate::{Context, daemon};

/// A source this large has enough functions for several threads, and is worth keeping warm.
const LARGE_SOURCE: usize = 128 << 10;
/// When no more shaders than this are stale, someone is editing them, and will again.
const FEW_SHADERS: usize = 64;

pub struct Round<'a> {
    pub context: &'a Context,
    pub settings: &'a Settings,
    pub engine: &'a Engine,
    pub daemon: Option<&'a daemon::Client>,
    pub files: &'a Files,
    /// What the targets were planned from.
    pub plan_files: &'a [Utf8PathBuf],
    pub cancel: &'a Cancel,
    /// Absent if nothing is recorded for another build.
    pub ledger: Option<&'a Ledger>,
}

pub enum TargetResult {
    Unchanged { key: Key, shaders: usize, remarks: Vec<Remark>, edit: Option<HarmlessEdit> },
    Cancelled(Option<Key>),
    Made(Box<Made>),
}

/// An edit that reaches none of a target's shaders.
pub struct HarmlessEdit {
    pub path: Utf8PathBuf,
    inputs: Vec<Dependency>,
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
            TargetResult::Unchanged { key, edit: Some(edit), .. } => {
                Some(Entry::Renew(key, edit.inputs))
            }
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
    /// For each shader of a stale target, what its receipt says of the edits.
    findings: OnceLock<Vec<Option<Finding<'a>>>>,
    /// Its provisional record, if no file has changed since.
    retried: OnceLock<&'a Record>,
    compiled: Mutex<Vec<Compiled>>,
    result: OnceLock<TargetResult>,
}

type Finding<'a> = (&'a Receipt, Result<Unaffected, String>);

/// What a shader's job owes to the other stale shaders.
#[derive(Clone, Copy)]
struct Company<'a> {
    is_few: bool,
    twins: Option<&'a Twins>,
}

struct Compiled {
    index: usize,
    source: Option<Dependency>,
    outcome: Outcome,
}

impl Round<'_> {
    pub fn run(&self, targets: &[Target]) -> Vec<TargetResult> {
        let workers = Workers { limit: self.settings.jobs };
        let slot = |target| {
            let (key, cause, findings, retried, compiled, result) = Default::default();
            Slot { target, key, cause, findings, retried, compiled, result }
        };
        let slots: Vec<Slot> = targets.iter().map(slot).collect();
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
                Reverse(self.files.size(&slot.target.shaders[*index].input) / LARGE_SOURCE as u64)
            });
        }
        let is_hlsl = |(slot, index): &&(&Slot, usize)| {
            slot.target.shaders[*index].language() == Language::Hlsl
        };
        let twins = work.iter().filter(is_hlsl).nth(1).map(|_| Twins::new());
        let company = Company { is_few: work.len() <= FEW_SHADERS, twins: twins.as_ref() };
        let progress = self.progress_bar(work.len());
        workers.for_each(&work, |&(slot, index)| {
            if !self.cancel.is_cancelled() {
                let compiled = self.produce(slot, index, company);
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

    fn check<'a>(&self, ledger: &'a Ledger, slot: &Slot<'a>) {
        let key = *slot.key.get_or_init(|| Ledger::key(slot.target));
        let Some(record) = ledger.get(key, slot.target.shaders.len()) else { return };
        let unchanged = |edit| {
            let (shaders, remarks) = (slot.target.shaders.len(), record.remarks.clone());
            _ = slot.result.set(TargetResult::Unchanged { key, shaders, remarks, edit });
        };
        // A warm compiler finds what changed in a large source sooner than a hash tells whether.
        let mut sources = slot.target.shaders.iter().map(|shader| &*shader.input);
        let saved =
            sources.find(|it| self.settings.watch && self.files.was_saved(it, LARGE_SOURCE));
        let Some(path) = saved.or_else(|| record.changed(self.files)).map(ToOwned::to_owned) else {
            return if record.is_provisional {
                _ = slot.retried.set(record)
            } else {
                unchanged(None)
            };
        };
        let examine = |(receipt, shader): (&'a Option<Receipt>, _)| {
            receipt.as_ref().map(|receipt| (receipt, receipt.check(shader, self.files)))
        };
        let findings: Vec<_> =
            record.receipts.iter().zip(&slot.target.shaders).map(examine).collect();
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

    fn produce(&self, slot: &Slot, index: usize, company: Company) -> Compiled {
        let finding = slot.findings.get().and_then(|findings| findings.get(index)?.as_ref());
        if let Some((receipt, Ok(Unaffected { source, dependencies }))) = finding
            && let Some(outcome) =
                self.engine.cache.as_ref().and_then(|cache| receipt.redeem(cache, dependencies))
        {
            return Compiled { index, source: Some(source.clone()), outcome };
        }
        let earlier = finding.map(|&(receipt, _)| receipt);
        let mut compiled = self.compile(slot.target, index, company, earlier);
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
        let is_wanted = shaders > FEW_SHADERS && self.context.console.is_terminal();
        Some(ProgressBar::new(shaders as u64).with_style(is_wanted.then(style)??))
    }

    fn compile(
        &self,
        target: &Target,
        index: usize,
        company: Company,
        earlier: Option<&Receipt>,
    ) -> Compiled {
        let shader = &target.shaders[index];
        let _span = tracing::info_span!("shader", input = %shader.input).entered();
        let source = match shader.language() {
            Language::Hlsl => self.files.read_shared(&shader.input),
            Language::Ir | Language::Bitcode => self.files.read(&shader.input),
        };
        let outcome = match &source {
            Err(error) => Outcome::error(format!("cannot read {}: {error}", shader.input)),
            Ok(source) => {
                let is_large = source.bytes.len() >= LARGE_SOURCE;
                let workers = Workers { limit: self.settings.jobs };
                let lease =
                    if is_large && company.is_few { workers.lease() } else { Lease::ONE_THREAD };
                let served = self.daemon.map(|daemon| move |job: Job| daemon.compile(job));
                let job = Job {
                    threads: lease.threads,
                    explain: self.settings.explain,
                    keep_warm: is_large || company.is_few,
                    // A warm compiler serves a large source better.
                    wants_footprint: self.ledger.is_some() && !(is_large && self.settings.watch),
                    wants_dependencies: self.ledger.is_some()
                        || target
                            .outputs
                            .iter()
                            .any(|it| matches!(it.recipe, Recipe::Depfile { .. })),
                    twins: company.twins,
                    earlier: earlier.zip(self.engine.cache.as_ref()),
                    elsewhere: served.as_ref().map(|it| it as _),
                    ..Job::new(shader, &source.bytes, self.files, self.cancel)
                };
                self.while_hashing(
                    source.bytes.len(),
                    || _ = source.key(),
                    || self.engine.produce(job, || source.key()),
                )
            }
        };
        Compiled {
            index,
            source: self.ledger.map(|_| self.files.record(&shader.input, &source)),
            outcome,
        }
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
            if self.settings.watch && len >= LEAST {
                _ = thread::Builder::new().spawn_scoped(scope, hash);
            }
            work()
        })
    }

    /// Whoever brings a target's last shader writes its outputs, unless one of those may be a
    /// source: which files are is known only when all shaders have been compiled.
    fn deliver(&self, slot: &Slot, compiled: Compiled, is_only_target: bool) {
        if compiled.outcome.verdict == Verdict::Cancelled {
            return;
        }
        let mut all = slot.compiled.lock().unwrap();
        all.push(compiled);
        if all.len() == slot.target.shaders.len()
            && !is_only_target
            && !self.may_replace_source(slot)
        {
            _ = slot.result.set(self.finish(slot, std::mem::take(&mut all), &Sources::default()));
        }
    }

    fn may_replace_source(&self, slot: &Slot) -> bool {
        let holds_other = |path| files::holds_container(&self.files.resolve(path)) == Some(false);
        slot.target.outputs.iter().any(|output| holds_other(&output.path))
    }

    fn finish_waiting(&self, slots: &[Slot], workers: Workers) {
        let is_compiled =
            |slot: &&Slot| slot.compiled.lock().unwrap().len() == slot.target.shaders.len();
        let waiting: Vec<_> = slots.iter().filter(is_compiled).collect();
        let unfinished = slots.iter().filter(|slot| slot.result.get().is_none()).count();
        if waiting.is_empty() || waiting.len() < unfinished {
            return;
        }
        let mut fresh = FxHashSet::default();
        for slot in &waiting {
            let compiled = slot.compiled.lock().unwrap();
            let dependencies = compiled.iter().flat_map(|it| &it.outcome.dependencies);
            fresh.extend(dependencies.filter_map(Dependency::source).map(ToString::to_string));
        }
        let paths = slots.iter().flat_map(|slot| self.sources_of(slot));
        let paths = paths
            .chain(fresh.iter().map(|it| it.as_str().into()))
            .chain(self.plan_files.iter().map(|it| &**it));
        let sources = Sources::new(self.files.base(), paths);
        workers.for_each(&waiting, |slot| {
            let compiled = std::mem::take(&mut *slot.compiled.lock().unwrap());
            _ = slot.result.set(self.finish(slot, compiled, &sources));
        });
    }

    /// A shader that has failed may have stopped before the headers that it once read.
    fn sources_of<'s>(&'s self, slot: &'s Slot) -> impl Iterator<Item = &'s Utf8Path> {
        let (made, has_succeeded) = match slot.result.get() {
            Some(TargetResult::Made(made)) => {
                (&made.record.inputs[..], !made.record.has_failures())
            }
            Some(_) => (&[][..], false),
            None => {
                (&[][..], slot.compiled.lock().unwrap().iter().all(|it| it.outcome.succeeded()))
            }
        };
        let ledger = self.ledger.zip(slot.key.get()).filter(|_| !has_succeeded);
        let earlier = ledger.into_iter().flat_map(|(ledger, key)| ledger.inputs_of(*key));
        let inputs = slot.target.shaders.iter().map(|shader| &*shader.input);
        made.iter().chain(earlier).filter_map(Dependency::source).chain(inputs)
    }

    fn finish(&self, slot: &Slot, mut compiled: Vec<Compiled>, sources: &Sources) -> TargetResult {
        let _span = tracing::info_span!("write outputs").entered();
        let mut made = Made {
            key: slot.key.get().copied(),
            cause: slot.cause.get().cloned(),
            outcomes: Vec::new(),
            record: Record::default(),
            written: 0,
        };
        compiled.sort_unstable_by_key(|compiled| compiled.index);
        made.record.is_provisional = compiled.iter().any(|it| it.outcome.has_unknown_inputs);
        let outcomes: Vec<_> = compiled.iter().map(|compiled| &compiled.outcome).collect();
        if let Err(message) = self.write_outputs(slot.target, &outcomes, sources, &mut made) {
            made.record.is_provisional = true;
            let outcome = &mut compiled[0].outcome;
            outcome.verdict = Verdict::Errors;
            outcome.diagnostics.push(messages::error(message));
        }
        let mut inputs = Vec::new();
        for (shader, Compiled { source, mut outcome, .. }) in
            slot.target.shaders.iter().zip(compiled)
        {
            inputs.extend(source.into_iter().chain(outcome.dependencies.drain(..)));
            made.record.receipts.push(Receipt::take_from(&mut outcome));
            made.record.remarks.extend(take_remark(shader, &mut outcome));
            made.outcomes.push((
                shader.label(),
                Outcome { products: Vec::new(), lookups: Vec::new(), ..outcome },
            ));
        }
        made.record.inputs = distinct(inputs.into_iter());
        if let Some((record, key)) = slot.retried.get().zip(made.key) {
            // A watcher tries again every second or so, and says only what is new.
            if made.written == 0 && made.record.remarks == record.remarks {
                let (shaders, remarks) = (slot.target.shaders.len(), made.record.remarks);
                return TargetResult::Unchanged { key, shaders, remarks, edit: None };
            }
            made.cause = slot.target.outputs.first().map(|output| output.path.clone());
        }
        TargetResult::Made(Box::new(made))
    }
}

fn distinct(dependencies: impl Iterator<Item = Dependency>) -> Vec<Dependency> {
    // Spellings compare much faster than paths do.
    fn key(it: &Dependency) -> impl Ord {
        (it.path.as_str(), &it.aspect, it.content)
    }
    let mut dependencies: Vec<_> = dependencies.collect();
    dependencies.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
    dependencies.dedup_by(|a, b| key(a) == key(b));
    dependencies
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
