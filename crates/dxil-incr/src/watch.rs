//! Builds again at every change.
//!
//! Events only say when to look. Each build compares the files with its manifest, so a lost event
//! costs time until the next regular look, and a needless one costs a few `stat` calls.

mod watcher;

use std::time::{Duration, Instant};

use dxil_driver::{Cancel, Dependency, Exit, Failure, Files};

use self::watcher::Watcher;
use crate::build::{Planner, Report, Session};
use crate::{Context, process};

/// The least time between looks without an event, which is all that a network drive gives.
const REGULAR_LOOK: Duration = Duration::from_secs(1);
/// Those looks take at most this share of the time.
const IDLE_SHARE: u32 = 100;
/// So many builds in a row may be cancelled. Constant writes must not starve the build.
const MOST_CANCELLATIONS: u32 = 3;

pub fn run(session: &mut Session, planner: Planner) -> Result<Exit, Failure> {
    let (context, settings) = (session.context, session.settings);
    let mut watcher = Watcher::new(&context.base);
    let (mut shaders, mut complaint) = (None, None);
    let mut is_saved = true;
    loop {
        if have_changed(context, &settings.response_files) {
            session.save(false);
            return Ok(Exit::Restart);
        }
        let start = Instant::now();
        let result = build_to_the_end(session, planner, &watcher, shaders.is_some());
        if process::is_interrupted() {
            break;
        }
        let is_news = match result {
            Ok(report) => {
                let is_news = report.did_work || shaders != Some(report.shaders);
                if complaint.take().is_some() || is_news {
                    report.print(context, settings)?;
                }
                shaders = Some(report.shaders);
                is_news
            }
            Err(failure) if failure.exit == Exit::Usage && shaders.is_none() => {
                return Err(failure);
            }
            Err(failure) => {
                let is_news = complaint.as_ref() != Some(&failure);
                if is_news {
                    context.console.say(&failure);
                }
                complaint = Some(failure);
                is_news
            }
        };
        let patience =
            if is_news { REGULAR_LOOK } else { REGULAR_LOOK.max(start.elapsed() * IDLE_SHARE) };
        is_saved &= !is_news;
        // What changed before its folder was watched has sent no event.
        if watcher.follow(session.inputs(), &session.searched) {
            continue;
        }
        if !watcher.wait(patience) && !is_saved {
            // Not sooner: an editor or a checkout may delete a file just to create it again.
            session.save(true);
            is_saved = true;
        }
    }
    session.save(true);
    Ok(Exit::Interrupted)
}

/// Waits for an edit to one of the files of a command line that is wrong. False after Ctrl-C.
pub fn await_edit(context: &Context, response_files: &[Dependency]) -> bool {
    let mut watcher = Watcher::new(&context.base);
    watcher.follow(response_files.iter().map(|file| &*file.path), &[]);
    while !process::is_interrupted() && !have_changed(context, response_files) {
        watcher.wait(REGULAR_LOOK);
    }
    !process::is_interrupted()
}

fn have_changed(context: &Context, dependencies: &[Dependency]) -> bool {
    dependencies.iter().any(|it| !Files::new(&context.base).confirms(it))
}

/// Starts over whenever a change makes the work stale.
fn build_to_the_end(
    session: &mut Session,
    planner: Planner,
    watcher: &Watcher,
    is_rebuild: bool,
) -> Result<Report, Failure> {
    let mut report = Report::new(Instant::now());
    report.is_rebuild = is_rebuild;
    for attempt in 0.. {
        let cancel = Cancel::default();
        watcher
            .cancel_on_change((is_rebuild && attempt < MOST_CANCELLATIONS).then(|| cancel.clone()));
        report = session.build(planner, &cancel, report)?;
        if !report.was_cancelled || process::is_interrupted() {
            break;
        }
        watcher.wait(Duration::ZERO);
    }
    Ok(report)
}
