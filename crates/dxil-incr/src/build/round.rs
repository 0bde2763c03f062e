//! One pass over the targets: find the stale ones, compile their shaders, write their outputs.

use std::cmp::Reverse;
use std::fs;
use std::sync::{Mutex, OnceLock};
use std::thread;

use camino::Utf8PathBuf;
use dxil_cache::Key;
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::Settings;
use super::ledger::{Entry, Ledger, Record, Remark};
use super::workers::{Lease, Workers};
use crate::cancel::Cancel;
use crate::compile::{Engine, Job, Origin, Outcome, Receipt, Twins, Unaffected, Verdict};
use crate::files::{self, Files, Sighting};
use crate::plan::{Language, Shader, Target};
use crate::{Context, messages};

/// A source this large has enough functions for several threads, and is worth keeping warm.
const LARGE_SOURCE: usize = 128 << 10;
/// When no more shaders than this are stale, someone is editing them, and will again.
const FEW_SHADERS: usize = 64;

pub struct Round<'a> {
    pub context: &'a Context,
    pub settings: &'a Settings,
    pub engine: &'a Engine,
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
    inputs: Vec<Sighting>,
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
    source: Option<Sighting>,
    outcome: Outcome,
}

impl Round<'_> {
    pub fn run(&self, targets: &[Target]) -> Vec<TargetResult> {
        let workers = Workers { limit: self.settings.jobs };
        let slot = |target| {
            let (key, cause, findings, compiled, result) = Default::default();
            Slot { target, key, cause, findings, compiled, result }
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
                Reverse(self.size(&slot.target.shaders[*index]) / LARGE_SOURCE)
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
            return unchanged(None);
        };
        let examine = |(receipt, shader): (&'a Option<Receipt>, _)| {
            receipt.as_ref().map(|receipt| (receipt, receipt.check(shader, self.files)))
        };
        let findings: Vec<_> =
            record.receipts.iter().zip(&slot.target.shaders).map(examine).collect();
        if findings.iter().all(|it| matches!(it, Some((_, Ok(_)))))
            && record.has_its_outputs(self.files)
        {
            let unaffected = findings.into_iter().flatten().flat_map(|(_, finding)| finding);
            let inputs =
                distinct(unaffected.flat_map(|it| it.reads.into_iter().chain([it.source])));
            return unchanged(Some(HarmlessEdit { path, inputs }));
        }
        _ = (slot.cause.set(path), slot.findings.set(findings));
    }

    fn produce(&self, slot: &Slot, index: usize, company: Company) -> Compiled {
        let finding = slot.findings.get().and_then(|findings| findings.get(index)?.as_ref());
        if let Some((receipt, Ok(Unaffected { source, reads }))) = finding
            && let Some(outcome) =
                self.engine.cache.as_ref().and_then(|cache| receipt.redeem(cache, reads))
        {
            return Compiled { index, source: Some(source.clone()), outcome };
        }
        let earlier = finding.map(|&(receipt, _)| receipt);
        let mut compiled = self.compile(&slot.target.shaders[index], index, company, earlier);
        if let Some((_, Err(edit))) = finding {
            compiled.outcome.explanation.insert(0, edit.clone());
        }
        compiled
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

    fn compile(
        &self,
        shader: &Shader,
        index: usize,
        company: Company,
        earlier: Option<&Receipt>,
    ) -> Compiled {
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
                let job = Job {
                    threads: lease.threads,
                    explain: self.settings.explain,
                    keep_warm: is_large || company.is_few,
                    // A warm compiler serves a large source better.
                    wants_footprint: self.ledger.is_some() && !(is_large && self.settings.watch),
                    twins: company.twins,
                    earlier: earlier.zip(self.engine.cache.as_ref()),
                    is_inquiry: false,
                    ..Job::new(shader, &source.bytes, self.files, self.cancel)
                };
                self.while_hashing(
                    source.bytes.len(),
                    || _ = source.key(),
                    || self.engine.produce(job, || source.key()),
                )
            }
        };
        let sighting = self.ledger.map(|_| self.files.sight(&shader.input, source.as_deref().ok()));
        Compiled { index, source: sighting, outcome }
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
        let mut inputs = Vec::new();
        for (shader, Compiled { source, mut outcome, .. }) in
            slot.target.shaders.iter().zip(compiled)
        {
            inputs.extend(source.into_iter().chain(outcome.reads.drain(..)));
            made.record.receipts.push(Receipt::take_from(&mut outcome));
            made.record.remarks.extend(take_remark(shader, &mut outcome));
            made.outcomes.push((shader.label(), Outcome { products: Vec::new(), ..outcome }));
        }
        made.record.inputs = distinct(inputs.into_iter());
        made
    }
}

fn distinct(sightings: impl Iterator<Item = Sighting>) -> Vec<Sighting> {
    let mut sightings: Vec<_> = sightings.collect();
    sightings
        .sort_unstable_by(|a, b| (a.path.as_str(), a.content).cmp(&(b.path.as_str(), b.content)));
    sightings.dedup_by(|a, b| (a.path.as_str(), a.content) == (b.path.as_str(), b.content));
    sightings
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
