//! Brings the targets of a plan up to date.

mod diagnostics;
mod first_release;
mod manifest;
mod outputs;
mod report;
mod round;
mod trace;
mod workers;
mod writing;

use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::{Cache, Key};
use dxil_driver::{
    Cancel, Compilers, Engine, Exit, Failure, Files, IDENTITY, Plan, Settings, Sources, WARM_MEMORY,
};

use self::manifest::Manifest;
use self::outputs::OutputList;
pub use self::report::Report;
use self::round::{Round, TargetResult};
pub use self::trace::Trace;
pub use self::workers::join_jobserver;
use crate::{Context, daemon, environment, process, watch};

/// Makes the plan, which under `--watch` may differ each time.
pub type Planner<'a> = &'a (dyn Fn(&Files) -> Result<Plan, Failure> + Sync);

/// Builds once, or until a watcher is stopped, and prints the report.
pub fn run(context: &Context, settings: &Settings, planner: Planner) -> Result<Exit, Failure> {
    if context.compilers.is_some() && settings.watch {
        return Err(Failure::usage("a worker cannot `--watch`"));
    }
    if settings.time_trace.is_some() && context.trace.lock().unwrap().is_none() {
        *context.trace.lock().unwrap() = Some(Trace::start()?);
    }
    let mut session = Session::new(context, settings)?;
    match context.compilers {
        None if settings.watch || settings.name.is_some() => process::catch_interrupts(),
        None => process::announce_interrupts(),
        Some(_) => {}
    }
    let exit = if settings.watch {
        watch::run(&mut session, planner)?
    } else {
        let report = session.build(planner, &context.cancel, Report::new(Instant::now()))?;
        session.save(true);
        report.print(context, settings)?;
        report.exit()
    };
    if exit == Exit::Restart {
        return Ok(exit);
    }
    if let Some((path, trace)) =
        settings.time_trace.as_ref().zip(context.trace.lock().unwrap().take())
    {
        let plan = planner(&Files::new(&context.base)).unwrap_or_default();
        let planned = plan.targets.iter().map(|target| &*target.shaders[0].input);
        let sources = Sources::new(&context.base, planned.chain(session.inputs()));
        sources.write_other(path, &trace.finish())?;
    }
    if context.compilers.is_none() {
        // The process is about to end, which frees the compiler faster than dropping it does.
        std::mem::forget(session);
    }
    Ok(exit)
}

/// What lasts from one build to the next.
pub struct Session<'a> {
    pub context: &'a Context,
    pub settings: &'a Settings,
    engine: Engine,
    daemon: Option<daemon::Client>,
    manifest: Manifest,
    /// Whether the manifest holds more than the cache has of it.
    is_unsaved: bool,
    outputs: Option<OutputList>,
    /// Where the cache keeps the manifest for the next process.
    manifest_key: Option<Key>,
    /// The files and folders that the latest plan came from.
    plan_files: Vec<Utf8PathBuf>,
    pub searched: Vec<Utf8PathBuf>,
}

impl<'a> Session<'a> {
    fn new(context: &'a Context, settings: &'a Settings) -> Result<Session<'a>, Failure> {
        let is_build = settings.name.is_some();
        let (files, config) = (Files::new(&context.base), environment::cache(is_build)?);
        let list = |folder| OutputList::new(&files, folder, config.clone(), settings.prune);
        let mut outputs = settings.out.as_deref().and_then(list);
        let config = if settings.force { Default::default() } else { config };
        let has_cache = is_build || config.folder.is_some() || config.remote.is_some();
        let keeps_manifest = config.folder.is_some();
        let budget = match (is_build, settings.watch) {
            (false, _) => u64::MAX,
            (true, true) => WARM_MEMORY,
            (true, false) => 0,
        };
        let engine = Engine {
            compilers: context
                .compilers
                .clone()
                .unwrap_or_else(|| Arc::new(Compilers::new(budget))),
            cache: has_cache.then(|| Cache::open(config)),
            fallback: settings.fallback.clone().or_else(environment::fallback),
        };
        let key_of_version = |identity: &str| {
            let name = settings.name.as_ref().filter(|_| keeps_manifest)?;
            // The first release called it so.
            let (mut key, folder) = (Key::builder("ledger"), files.absolute_base());
            key.add(identity).add(name).add(folder.as_os_str().as_encoded_bytes());
            Some(key.add(engine.fallback.as_ref().map_or("", |dxc| dxc.as_str())).finish())
        };
        let note = |identity| engine.cache.as_ref()?.note(key_of_version(identity)?);
        let manifest = note(IDENTITY).and_then(|bytes| Manifest::decode(&bytes));
        if manifest.is_none()
            && let Some((note, outputs)) = note(first_release::IDENTITY).zip(outputs.as_mut())
        {
            first_release::import(&note, outputs);
        }
        let (manifest, manifest_key) = (manifest.unwrap_or_default(), key_of_version(IDENTITY));
        let (is_unsaved, plan_files, searched) = Default::default();
        Ok(Session {
            context,
            settings,
            engine,
            daemon: settings.daemon.then(daemon::Client::default),
            manifest,
            is_unsaved,
            outputs,
            manifest_key,
            plan_files,
            searched,
        })
    }

    /// Adds to `report`, which holds what an earlier, cancelled attempt got done.
    pub fn build(
        &mut self,
        planner: Planner,
        cancel: &Cancel,
        mut report: Report,
    ) -> Result<Report, Failure> {
        let files =
            Files::new(&self.context.base).with_stamps(std::mem::take(&mut self.manifest.stamps));
        let plan = planner(&files);
        self.plan_files = files.examined();
        self.plan_files.extend(self.settings.response_files.iter().map(|file| file.path.clone()));
        let plan = plan?;
        // A trace must spare the headers, which only the manifest lists.
        let keeps_manifest =
            self.settings.watch || self.outputs.is_some() || self.settings.time_trace.is_some();
        let manifest = keeps_manifest.then_some(&self.manifest);
        let results = Round { session: self, files: &files, cancel, manifest }.run(&plan.targets);
        report.begin_attempt(cancel.is_cancelled());
        self.list_outputs(&plan, &results, !report.is_rebuild);
        results.iter().for_each(|result| report.add(result));
        self.is_unsaved |= self.manifest.update(files, results);
        self.searched = plan.searched;
        report.warnings.extend(self.engine.cache.iter().flat_map(Cache::flush));
        report.warnings.extend(self.daemon.as_ref().and_then(daemon::Client::take_warning));
        Ok(report)
    }

    /// Stores what the next process needs. A manifest that is out of date is still true, so a
    /// watcher does this only once it is idle.
    pub fn save(&mut self, may_prune: bool) {
        self.outputs.iter_mut().for_each(|outputs| outputs.save(self.context, may_prune));
        if let Some((cache, key)) = self.engine.cache.as_ref().zip(self.manifest_key)
            && std::mem::take(&mut self.is_unsaved)
        {
            cache.set_note(key, self.manifest.encode());
            // The build has already said so if the cache can't be written.
            cache.flush();
        }
    }

    fn list_outputs(&mut self, plan: &Plan, results: &[TargetResult], is_first: bool) {
        let Some(list) = &mut self.outputs else { return };
        for (index, (target, result)) in plan.targets.iter().zip(results).enumerate() {
            let record = match result {
                TargetResult::Made(made) => Some(&made.record),
                // The list may have been lost since they were made.
                &TargetResult::Unchanged { key, shaders, .. }
                    if is_first && self.settings.prune =>
                {
                    self.manifest.get(key, shaders)
                }
                _ => None,
            };
            let configuration =
                || plan.configurations.iter().find(|it| it.targets.contains(&index));
            let source = [&*target.shaders[0].input].into_iter();
            record.inspect(|record| list.add(&record.outputs, source, configuration()));
        }
        if self.settings.prune {
            list.prune_for(plan);
        }
    }

    /// The paths whose change calls for another build, absent ones included.
    pub fn inputs(&self) -> impl Iterator<Item = &Utf8Path> {
        self.manifest.inputs().chain(self.plan_files.iter().map(Utf8PathBuf::as_path))
    }
}
