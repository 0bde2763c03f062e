//! The list of what builds have written into a folder, from which `--prune` removes the outputs of
//! deleted sources and dropped permutations, so that no game goes on loading them.
//!
//! Every command that writes into the folder adds to one list, which any version can read.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::{Cache, Config, Key};
use dxil_driver::{Aspect, Configuration, Dependency, Files, Plan, Sources, files};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Context;

/// Where the list lies in the folder itself, if there is no cache to hold it.
const FILE_NAME: &str = ".dxil-incr.outputs";
/// Starts the list, and changes with its layout.
const FORMAT: &str = "dxil-incr outputs 1";

pub struct OutputList {
    /// As the command spells it.
    folder: Utf8PathBuf,
    /// The absolute folder at which the command's paths start.
    root: Utf8PathBuf,
    cache: Option<Cache>,
    /// What isn't in the stored list yet.
    recent: Outputs,
    /// Under `--prune`, the latest plan's outputs, and its [readings](Output::readings).
    wanted: Option<(FxHashSet<Utf8PathBuf>, Vec<Key>)>,
}

/// By their paths from the folder.
type Outputs = BTreeMap<String, Output>;

#[derive(Serialize, Deserialize)]
struct Output {
    content: Key,
    /// Absolute. It is an orphan once one of them is gone.
    sources: Vec<Utf8PathBuf>,
    /// For each command that had it from a configuration, the key of that file and of the options
    /// that select from it. It is an orphan once such a command no longer has it.
    readings: Vec<Key>,
}

impl OutputList {
    /// `None` if there is no cache, and nobody has asked for a list.
    pub fn new(
        files: &Files,
        folder: &Utf8Path,
        cache: Config,
        prunes: bool,
    ) -> Option<OutputList> {
        let cache = cache.folder.is_some().then(|| Cache::open(Config { remote: None, ..cache }));
        (cache.is_some() || prunes || !files.is_gone(&folder.join(FILE_NAME))).then_some(())?;
        let root = files.absolute_base().try_into().ok()?;
        Some(OutputList {
            folder: folder.to_owned(),
            root,
            cache,
            recent: Outputs::new(),
            wanted: None,
        })
    }

    /// Notes outputs that were made from `sources`.
    pub fn add<'a>(
        &mut self,
        outputs: &[Dependency],
        sources: impl Iterator<Item = &'a Utf8Path>,
        configuration: Option<&'a Configuration>,
    ) {
        let sources = sources.chain(configuration.map(|it| &*it.path));
        let sources: Vec<_> = sources.map(|source| self.root.join(source)).collect();
        let readings = Vec::from_iter(configuration.map(|it| self.reading(it)));
        for Dependency { path, content, .. } in outputs {
            let inner =
                path.strip_prefix(&self.folder).map_or_else(|_| self.root.join(path), Into::into);
            let (sources, readings) = (sources.clone(), readings.clone());
            self.recent.extend(
                content.map(|content| (inner.into(), Output { content, sources, readings })),
            );
        }
    }

    /// Has the next [`OutputList::save`] remove the orphans that `plan` doesn't make.
    pub fn prune_for(&mut self, plan: &Plan) {
        let outputs = plan.targets.iter().flat_map(|target| &target.outputs);
        let readings = plan.configurations.iter().map(|it| self.reading(it)).collect();
        self.wanted = Some((outputs.map(|output| output.path.clone()).collect(), readings));
    }

    /// Merges what was added into the stored list.
    pub fn save(&mut self, context: &Context, may_prune: bool) {
        let wanted = self.wanted.take().filter(|_| may_prune);
        if self.recent.is_empty() && wanted.is_none() {
            return;
        }
        let files = Files::new(&context.base);
        let Some(real_folder) = files.real_path(&self.folder) else { return };
        let (key, file) =
            (Key::builder(FORMAT).add(&real_folder).finish(), self.folder.join(FILE_NAME));
        let old = match &self.cache {
            Some(cache) => cache.note(key),
            None => files.read(&file).ok().map(|content| content.bytes.clone()),
        };
        // A list that was copied with its folder speaks of another checkout's sources.
        let stored =
            old.as_deref().and_then(|it| postcard::from_bytes::<(&str, &str, Outputs)>(it).ok());
        let mut outputs = stored
            .filter(|it| (it.0, it.1) == (FORMAT, &real_folder))
            .map(|it| it.2)
            .unwrap_or_default();
        for (path, mut output) in std::mem::take(&mut self.recent) {
            output.readings.extend(outputs.remove(&path).into_iter().flat_map(|old| old.readings));
            output.readings.sort_unstable();
            output.readings.dedup();
            outputs.insert(path, output);
        }
        if let Some((planned, readings)) = &wanted {
            // On a disk that ignores letter case, an orphan may be a planned output too.
            let spared = Sources::new(&context.base, planned.iter().map(|path| &**path));
            outputs.retain(|path, output| {
                let path = self.folder.join(path);
                planned.contains(&path)
                    || !self.prune(context, &files, &path, output, readings, &spared)
            });
        }
        let new = dxil_driver::to_bytes(&(FORMAT, &real_folder, &outputs));
        match &self.cache {
            _ if old.as_ref() == Some(&new) => {}
            Some(cache) => {
                cache.set_note(key, new);
                // The build has already said so if the cache can't be written.
                cache.flush();
            }
            None => {
                if let Err(error) = files::write(&files.resolve(&file), &new, &Sources::default()) {
                    context.console.warn(format_args!("cannot write {file}: {error}"));
                }
            }
        }
    }

    /// Returns whether the output can be forgotten. One whose bytes are not the build's has become
    /// someone else's, and stays.
    fn prune(
        &self,
        context: &Context,
        files: &Files,
        path: &Utf8Path,
        output: &Output,
        readings: &[Key],
        spared: &Sources,
    ) -> bool {
        let cause = match output.sources.iter().find(|source| files.is_gone(source)) {
            Some(source) => {
                format!("{} is gone", source.strip_prefix(&self.root).unwrap_or(source))
            }
            None if output.readings.iter().any(|it| readings.contains(it)) => {
                "it has left the configuration".to_owned()
            }
            None => return files.is_gone(path),
        };
        if files.answer(&Aspect::Content, path) != Some(output.content)
            || spared.contains(&files.resolve(path))
        {
            return true;
        }
        let removed = files::remove(&files.resolve(path));
        match &removed {
            Ok(()) => context.console.say(format_args!("removed {path}, as {cause}")),
            Err(error) => context.console.warn(format_args!("cannot remove {path}: {error}")),
        }
        removed.is_ok()
    }

    fn reading(&self, configuration: &Configuration) -> Key {
        let path: Utf8PathBuf = self.root.join(&configuration.path).components().collect();
        Key::builder("reading").add(path.as_str()).add(configuration.selection).finish()
    }
}
