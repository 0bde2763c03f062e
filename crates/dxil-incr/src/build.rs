//! Brings the targets of a plan up to date.

mod ledger;
mod orphans;
mod report;
mod round;
mod trace;
mod workers;
mod writing;

use std::num::NonZero;
use std::path::{self, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::{Cache, Key};

use self::ledger::Ledger;
use self::orphans::Orphans;
pub use self::report::Report;
use self::round::Round;
use self::trace::Trace;
pub use self::workers::join_jobserver;
use crate::cancel::{self, Cancel};
use crate::compile::{Compilers, Engine, WARM_MEMORY};
use crate::failure::{Exit, Failure};
use crate::files::Files;
use crate::plan::Plan;
use crate::{Context, IDENTITY, daemon, environment, watch};
use dxil_db::LocationFormat;

/// How a command builds, as opposed to what.
#[derive(Clone, Default)]
pub struct Settings {
    pub watch: bool,
    pub json: bool,
    pub explain: bool,
    pub daemon: bool,
    /// Gives unchanged outputs a new time too.
    pub touch: bool,
    /// Takes nothing from a cache or an earlier build.
    pub force: bool,
    /// Removes the outputs of deleted sources.
    pub prune: bool,
    pub jobs: Option<NonZero<usize>>,
    pub fallback: Option<PathBuf>,
    pub time_trace: Option<Utf8PathBuf>,
    pub format: LocationFormat,
    /// `None` is on a terminal.
    pub colour: Option<bool>,
    /// Those that the command line came from, which no output may replace.
    pub response_files: Vec<Utf8PathBuf>,
    /// For `build`, what tells it from other builds in this folder. A single compile has none: it
    /// makes no folders, prints no summary, and uses a cache only where one is named.
    pub name: Option<String>,
}

/// Makes the plan, which under `--watch` may differ each time.
pub type Planner<'a> = &'a (dyn Fn(&Files) -> Result<Plan, Failure> + Sync);

pub fn run(context: &Context, settings: &Settings, planner: Planner) -> Result<Exit, Failure> {
    if context.compilers.is_some() && settings.watch {
        return Err(Failure::usage("a worker cannot `--watch`"));
    }
    let trace = settings.time_trace.as_deref().map(Trace::start).transpose()?;
    let mut session = Session::new(context, settings)?;
    match context.compilers {
        None if settings.watch || settings.name.is_some() => cancel::catch_interrupts(),
        None => cancel::announce_interrupts(),
        Some(_) => {}
    }
    let exit = if settings.watch {
        watch::run(&mut session, planner)?
    } else {
        let report = session.build(planner, &context.cancel, Report::new(Instant::now()))?;
        session.remove_orphans();
        report.print(context, settings)?;
        report.exit()
    };
    if let Some(trace) = trace {
        let plan = planner(&Files::new(&context.base, Default::default())).unwrap_or_default();
        let planned = plan.targets.iter().map(|target| &*target.shaders[0].input);
        trace.finish(
            &context.base,
            planned.chain(session.inputs()).chain(settings.response_files.iter().map(|it| &**it)),
        )?;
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
    ledger: Ledger,
    orphans: Orphans,
    /// Where the cache keeps the ledger for the next process.
    ledger_key: Option<Key>,
    /// The files and folders that the latest plan came from.
    plan_files: Vec<Utf8PathBuf>,
    searched: Vec<Utf8PathBuf>,
}

impl<'a> Session<'a> {
    fn new(context: &'a Context, settings: &'a Settings) -> Result<Session<'a>, Failure> {
        let is_build = settings.name.is_some();
        let config =
            if settings.force { Default::default() } else { environment::cache(is_build)? };
        let has_cache = is_build || config.folder.is_some() || config.remote.is_some();
        let keeps_ledger = config.folder.is_some();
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
            daemon: settings.daemon.then(daemon::Client::default),
            fallback: settings
                .fallback
                .clone()
                .or_else(|| environment::path("DXIL_INCR_FALLBACK_DXC")),
        };
        let ledger_key = settings.name.as_ref().filter(|_| keeps_ledger).and_then(|name| {
            let folder = path::absolute(context.base.join(".")).ok()?;
            let fallback = engine.fallback.clone().unwrap_or_default();
            let mut key = Key::builder("ledger");
            key.add(IDENTITY).add(name).add(folder.as_os_str().as_encoded_bytes());
            Some(key.add(fallback.as_os_str().as_encoded_bytes()).finish())
        });
        let stored = engine.cache.as_ref().zip(ledger_key).and_then(|(cache, key)| cache.note(key));
        let ledger = stored.and_then(|bytes| Ledger::decode(&bytes)).unwrap_or_default();
        let (orphans, plan_files, searched) = Default::default();
        Ok(Session { context, settings, engine, ledger, orphans, ledger_key, plan_files, searched })
    }

    /// Adds to `report`, which holds what an earlier, cancelled attempt got done.
    pub fn build(
        &mut self,
        planner: Planner,
        cancel: &Cancel,
        mut report: Report,
    ) -> Result<Report, Failure> {
        let files = Files::new(&self.context.base, std::mem::take(&mut self.ledger.stamps));
        let plan = planner(&files);
        self.plan_files = files.examined();
        let plan = plan?;
        // A trace must spare the headers, which only the ledger lists.
        let keeps_ledger =
            self.settings.watch || self.ledger_key.is_some() || self.settings.time_trace.is_some();
        let round = Round {
            context: self.context,
            settings: self.settings,
            engine: &self.engine,
            files: &files,
            plan_files: &self.plan_files,
            cancel,
            ledger: keeps_ledger.then_some(&self.ledger),
        };
        let results = round.run(&plan.targets);
        report.begin_attempt(cancel.is_cancelled());
        let (changed, dropped) =
            self.ledger.update(files, results.into_iter().map(|result| report.add(result)));
        if self.settings.prune {
            self.orphans.add(dropped, &plan);
        }
        self.searched = plan.searched;

        if let Some(cache) = &self.engine.cache {
            // A ledger that is out of date is still true, so a watcher saves it once it is idle.
            if changed && !self.settings.watch {
                self.save_ledger();
            }
            report.troubles.extend(cache.flush());
        }
        report.troubles.extend(self.engine.daemon.as_ref().and_then(daemon::Client::take_trouble));
        Ok(report)
    }

    pub fn remove_orphans(&mut self) {
        self.orphans.remove(self.context);
    }

    pub fn save_ledger(&self) {
        if let Some((cache, key)) = self.engine.cache.as_ref().zip(self.ledger_key) {
            cache.set_note(key, self.ledger.encode());
        }
    }

    /// The paths whose change calls for another build, absent ones included.
    pub fn inputs(&self) -> impl Iterator<Item = &Utf8Path> {
        self.ledger.inputs().chain(self.plan_files.iter().map(Utf8PathBuf::as_path))
    }

    pub fn searched_folders(&self) -> &[Utf8PathBuf] {
        &self.searched
    }
}
