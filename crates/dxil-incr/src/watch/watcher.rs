//! Tells when an input may have changed.
//!
//! Folders are watched, not files: editors save by rename, and an absent file has no watch.

#![expect(clippy::disallowed_methods, reason = "what it learns only says when to build")]

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use dxil_driver::{Cancel, Language};
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::process;

/// The quiet that ends a burst, after a file was closed or renamed into place.
const QUIET_AFTER_SAVE: Duration = Duration::from_millis(1);
/// The same while a file may be half written, or absent for a moment. Only Linux reports the end
/// of a write, so elsewhere this delays each build.
const QUIET_DURING_SAVE: Duration =
    Duration::from_millis(if cfg!(target_os = "linux") { 100 } else { 15 });
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// How soon Ctrl-C is noticed.
const INTERRUPT_CHECK: Duration = Duration::from_millis(100);

pub struct Watcher {
    base: PathBuf,
    /// Absent if the system has no watches to spare. Regular looks then do all the work.
    system: Option<RecommendedWatcher>,
    shared: Arc<Mutex<Shared>>,
    /// For each event that matters, the quiet to wait for.
    events: Receiver<Duration>,
}

struct Shared {
    /// By canonical path.
    folders: FxHashMap<PathBuf, Interest>,
    cancel: Option<Cancel>,
    sender: Sender<Duration>,
}

#[derive(Default)]
struct Interest {
    /// In lower case: on Windows and macOS an event may spell a name as no `#include` does.
    names: FxHashSet<OsString>,
    /// New IR files and folders matter too.
    is_searched: bool,
}

impl Watcher {
    pub fn new(base: &Path) -> Watcher {
        let (sender, events) = mpsc::channel();
        let shared =
            Arc::new(Mutex::new(Shared { folders: FxHashMap::default(), cancel: None, sender }));
        let listener = shared.clone();
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let system =
            RecommendedWatcher::new(move |event| listener.lock().unwrap().hear(event), config);
        Watcher { base: base.join("."), system: system.ok(), shared, events }
    }

    /// Listens for these paths from now on. Returns whether any is new to it.
    pub fn follow<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a Utf8Path>,
        searched: &[Utf8PathBuf],
    ) -> bool {
        let mut wanted = Interests::default();
        let inputs: FxHashSet<&str> = inputs.map(Utf8Path::as_str).collect();
        inputs.into_iter().for_each(|input| wanted.add_file(&self.base.join(input)));
        searched.iter().for_each(|folder| wanted.add_searched(&self.base.join(folder)));
        let folders: Vec<_> = wanted.folders.keys().cloned().collect();

        // The lock is not held over the calls below, which wait for the thread that takes it.
        let mut shared = self.shared.lock().unwrap();
        let mut known = std::mem::replace(&mut shared.folders, wanted.folders);
        let is_new = shared.folders.iter().any(|(folder, interest)| {
            known.get(folder).is_none_or(|known| !interest.names.is_subset(&known.names))
        });
        drop(shared);
        if let Some(system) = &mut self.system {
            // A folder that can't be watched is left to the regular looks.
            for folder in folders.iter().filter(|folder| known.remove(*folder).is_none()) {
                _ = system.watch(folder, RecursiveMode::NonRecursive);
            }
            known.keys().for_each(|folder| _ = system.unwatch(folder));
        }
        is_new
    }

    /// The next change that matters cancels this, if it is given.
    pub fn cancel_on_change(&self, cancel: Option<Cancel>) {
        self.shared.lock().unwrap().cancel = cancel;
    }

    /// Waits up to `patience` for a change, and then for its burst to end. False if none came.
    pub fn wait(&self, patience: Duration) -> bool {
        let start = Instant::now();
        let mut quiet = loop {
            match self.events.recv_timeout(patience.min(INTERRUPT_CHECK)) {
                Ok(quiet) => break quiet,
                Err(_) if start.elapsed() >= patience || process::is_interrupted() => return false,
                Err(_) => {}
            }
        };
        let start = Instant::now();
        while start.elapsed() < LONGEST_BURST
            && let Ok(next) = self.events.recv_timeout(quiet)
        {
            quiet = next;
        }
        true
    }
}

impl Shared {
    fn hear(&mut self, event: notify::Result<Event>) {
        let Ok(event) = event else { return };
        if !event.need_rescan() && !event.paths.iter().any(|path| self.matters(path)) {
            return;
        }
        let quiet = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both))
            | EventKind::Modify(ModifyKind::Metadata(_)) => QUIET_AFTER_SAVE,
            EventKind::Access(_) => return,
            _ => QUIET_DURING_SAVE,
        };
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            // The watch went with the folder. One that takes its place needs its own.
            event.paths.iter().for_each(|path| _ = self.folders.remove(path));
        }
        _ = self.sender.send(quiet);
        self.cancel.take().inspect(Cancel::cancel);
    }

    fn matters(&self, path: &Path) -> bool {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return false };
        let is_source = || Utf8Path::from_path(path).and_then(Language::of_ir_file).is_some();
        self.folders.contains_key(path)
            || self.folders.get(folder).is_some_and(|interest| {
                interest.names.contains(&name.to_ascii_lowercase())
                    || interest.is_searched && (is_source() || path.is_dir())
            })
    }
}

#[derive(Default)]
struct Interests {
    folders: FxHashMap<PathBuf, Interest>,
    canonical: FxHashMap<OsString, Option<PathBuf>>,
}

impl Interests {
    fn add_file(&mut self, path: &Path) {
        self.add_name(path);
        if path.is_symlink()
            && let Ok(target) = path.canonicalize()
        {
            self.add_name(&target);
        }
    }

    fn add_searched(&mut self, folder: &Path) {
        self.add_name(folder);
        if let Some(interest) = self.interest(folder) {
            interest.is_searched = true;
        }
    }

    /// A path in an absent folder is watched through the nearest folder that exists.
    fn add_name(&mut self, path: &Path) {
        for (inner, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
            if let Some(interest) = self.interest(folder) {
                interest.names.extend(inner.file_name().map(OsStr::to_ascii_lowercase));
                return;
            }
        }
    }

    fn interest(&mut self, folder: &Path) -> Option<&mut Interest> {
        let canonical =
            self.canonical.entry(folder.into()).or_insert_with(|| folder.canonicalize().ok());
        Some(self.folders.entry(canonical.clone()?).or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_may_spell_a_name_in_another_case() {
        let folder = tempfile::tempdir().unwrap();
        let mut watcher = Watcher::new(folder.path());
        watcher.follow([Utf8Path::new("Common.h")].into_iter(), &[]);
        let folder = folder.path().canonicalize().unwrap();
        let matters = |name| watcher.shared.lock().unwrap().matters(&folder.join(name));
        assert_eq!(["Common.h", "common.H", "other.h"].map(matters), [true, true, false]);
    }
}
