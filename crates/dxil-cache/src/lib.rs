//! Remembers the results of jobs by their content: in memory, on disk, and on a team's server.
//!
//! A job is named by a [`Key`] over all that is known before it runs. What else it read is known
//! only afterwards, so the job's key leads to the lists of [`Input`] names that earlier runs
//! consulted, and a list with today's contents leads to the result. An input that was looked for
//! and absent is on the list too, which is how a new header that shadows an old one is noticed.
//!
//! It never knows what a job is, never prints, and never fails a build: what is damaged, unreachable
//! or unwritable is a miss.
//!
//! ```
//! use dxil_cache::{Cache, Config, Input, Key};
//!
//! let cache = Cache::open(Config::default());
//! let job = Key::builder("example").add("-O3").add("#include \"a.h\"").finish();
//! let header = Input { name: b"a.h".into(), content: Some(Key::of(b"int a;")) };
//! cache.store(job, &[header], b"object code", b"");
//!
//! assert_eq!(cache.lookup(job, b"", |_| Some(Key::of(b"int a;"))).unwrap().result, b"object code");
//! assert!(cache.lookup(job, b"", |_| Some(Key::of(b"int b;"))).is_none());
//! ```

#![deny(clippy::disallowed_methods)]

mod disk;
mod entry;
mod key;
mod memory;
mod remote;
mod server;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use dashmap::DashMap;
use serde_bytes::ByteBuf;

use crate::disk::Disk;
pub use crate::disk::Usage;
use crate::entry::Entry;
pub use crate::key::{Key, KeyBuilder};
use crate::memory::Memory;
use crate::remote::Remote;
pub use crate::server::Server;

/// How many different lists of inputs are remembered for one job.
const INPUT_LISTS_PER_JOB: usize = 8;

/// Where a cache keeps its entries. The default keeps them in memory alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// The folder on disk, which is made when first written to.
    pub folder: Option<PathBuf>,
    /// The bytes that the folder may hold after a [`Cache::flush`].
    pub disk_limit: u64,
    /// The bytes that are kept in memory.
    pub memory_limit: u64,
    pub remote: Option<Server>,
    /// Whether results are sent to that server, or only fetched from it.
    pub upload: bool,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            folder: None,
            disk_limit: 2 << 30,
            memory_limit: 128 << 20,
            remote: None,
            upload: true,
        }
    }
}

/// Something that a job consulted while it ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// Any name that means the same to everyone who runs the job.
    pub name: Vec<u8>,
    /// The key of what the job read, or `None` if it found nothing.
    pub content: Option<Key>,
}

/// A remembered result, with the inputs that it was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// For [`Cache::get`].
    pub key: Key,
    pub inputs: Vec<Input>,
    pub result: Vec<u8>,
}

/// A cache that any number of threads and processes may use at once.
pub struct Cache {
    memory: Memory,
    disk: Option<Disk>,
    remote: Option<Remote>,
    running: DashMap<Key, Arc<Mutex<()>>>,
}

impl Cache {
    /// Touches neither the disk nor the network yet.
    pub fn open(config: Config) -> Cache {
        let Config { folder, disk_limit, memory_limit, remote, upload } = config;
        // Else a watcher would fill its memory with old results that the disk has too.
        let memory_limit = if folder.is_some() { memory_limit.min(4 << 20) } else { memory_limit };
        let notes_folder = folder.as_ref().map(|folder| disk::notes_folder(folder));
        Cache {
            memory: Memory::new(memory_limit),
            disk: folder.map(|folder| Disk::new(folder, disk_limit)),
            remote: remote.map(|server| Remote::new(server, upload, notes_folder)),
            running: DashMap::new(),
        }
    }

    /// Finds the result of an earlier run of `job` whose inputs all have the `content` of today.
    /// One from the server is then stored here, with this `origin`.
    pub fn lookup(
        &self,
        job: Key,
        origin: &[u8],
        mut content: impl FnMut(&[u8]) -> Option<Key>,
    ) -> Option<Hit> {
        find(job, &mut content, |key| self.get_local(key)).or_else(|| {
            let remote = self.remote.as_ref()?;
            let hit =
                find(job, &mut content, |key| Some(Entry::unseal(key, &remote.get(key)?)?.0))?;
            self.store_with(job, &hit.inputs, &hit.result, origin, None);
            Some(hit)
        })
    }

    /// Remembers what `job` made of `inputs`, which must be all that it consulted. Returns
    /// the result's key. `origin` is for [`Cache::audit`], and never leaves this machine.
    pub fn store(&self, job: Key, inputs: &[Input], result: &[u8], origin: &[u8]) -> Key {
        self.store_with(job, inputs, result, origin, self.remote.as_ref())
    }

    /// A result by its own key, if this machine still has it.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        match self.get_local(key)? {
            Entry::Result(result) => Some(result),
            Entry::InputLists(_) | Entry::Note(_) => None,
        }
    }

    /// Runs `work` while no other thread does so for `job`, so that equal jobs run once: the
    /// second finds what the first has stored.
    pub fn exclusively<T>(&self, job: Key, work: impl FnOnce() -> T) -> T {
        let turn = Arc::clone(&self.running.entry(job).or_default());
        let result = {
            let _guard = turn.lock().unwrap_or_else(PoisonError::into_inner);
            work()
        };
        drop(turn);
        self.running.remove_if(&job, |_, turn| Arc::strong_count(turn) == 1);
        result
    }

    /// Reads what [`Cache::set_note`] left under `key`.
    pub fn note(&self, key: Key) -> Option<Vec<u8>> {
        match Entry::unseal(key, &self.disk.as_ref()?.get(key)?)?.0 {
            Entry::Note(note) => Some(note),
            Entry::Result(_) | Entry::InputLists(_) => None,
        }
    }

    /// Keeps bytes that matter to this machine alone. They go to disk and never to the server.
    pub fn set_note(&self, key: Key, note: Vec<u8>) {
        if let Some(disk) = &self.disk {
            disk.put(key, &Entry::Note(note).seal(key, &[]));
        }
    }

    /// Brings the folder under its limit, and returns what went wrong since the last call, in
    /// words for the user.
    pub fn flush(&self) -> Vec<String> {
        let disk = self.disk.as_ref().and_then(Disk::flush);
        let remote = self.remote.as_ref().and_then(Remote::take_warning);
        disk.into_iter().chain(remote).collect()
    }

    /// What the folder holds.
    pub fn usage(&self) -> Usage {
        self.disk.as_ref().map(Disk::usage).unwrap_or_default()
    }

    /// Removes every entry from this machine, and nothing else that lies in the folder.
    pub fn clear(&self) -> io::Result<()> {
        self.memory.clear();
        self.disk.as_ref().map_or(Ok(()), Disk::clear)
    }

    /// Shows each result on disk, with its key and origin, to `keep`. Removes those that it rejects
    /// and the entries that are damaged. Returns how many were damaged.
    pub fn audit(&self, mut keep: impl FnMut(Key, &[u8], &[u8]) -> bool) -> usize {
        let Some(disk) = &self.disk else { return 0 };
        self.memory.clear();
        let mut damaged = 0;
        for key in disk.keys() {
            let Some(sealed) = disk.get(key) else { continue };
            match Entry::unseal(key, &sealed) {
                Some((Entry::Result(result), origin)) if !keep(key, &result, origin) => {
                    disk.remove(key)
                }
                Some(_) => {}
                None => {
                    damaged += 1;
                    disk.remove(key);
                }
            }
        }
        damaged
    }

    fn get_local(&self, key: Key) -> Option<Entry> {
        self.memory.get(key).or_else(|| {
            let entry = Entry::unseal(key, &self.disk.as_ref()?.get(key)?)?.0;
            self.memory.put(key, entry.clone());
            Some(entry)
        })
    }

    /// The result goes before the list that leads to it.
    fn store_with(
        &self,
        job: Key,
        inputs: &[Input],
        result: &[u8],
        origin: &[u8],
        remote: Option<&Remote>,
    ) -> Key {
        let result = (result_key(job, inputs), Entry::Result(result.to_vec()), origin);
        let lists =
            (!inputs.is_empty()).then(|| (job, self.input_lists_with(job, inputs), &[][..]));
        let (stored_at, was_known) = (result.0, self.memory.get(job).is_some());
        for (key, entry, origin) in [result].into_iter().chain(lists) {
            if let Some(disk) = &self.disk {
                let sealed = entry.seal(key, origin);
                // Most edits leave a job's lists as they are, and replacing a file is dear.
                if !(was_known && key == job && disk.get(key).is_some_and(|old| old == sealed)) {
                    disk.put(key, &sealed);
                }
            }
            remote.inspect(|remote| remote.put(key, &entry.seal(key, &[])));
            self.memory.put(key, entry);
        }
        stored_at
    }

    fn input_lists_with(&self, job: Key, inputs: &[Input]) -> Entry {
        let names: Vec<_> = inputs.iter().map(|input| ByteBuf::from(&*input.name)).collect();
        let mut lists = match self.get_local(job) {
            Some(Entry::InputLists(lists)) => lists,
            _ => Vec::new(),
        };
        lists.retain(|list| *list != names);
        lists.insert(0, names);
        lists.truncate(INPUT_LISTS_PER_JOB);
        Entry::InputLists(lists)
    }
}

fn find(
    job: Key,
    content: &mut impl FnMut(&[u8]) -> Option<Key>,
    get: impl Fn(Key) -> Option<Entry>,
) -> Option<Hit> {
    let lists = match get(job)? {
        Entry::Result(result) => return Some(Hit { key: job, inputs: Vec::new(), result }),
        Entry::InputLists(lists) => lists,
        Entry::Note(_) => return None,
    };
    lists.into_iter().find_map(|names| {
        let inputs: Vec<_> = names
            .into_iter()
            .map(|name| Input { content: content(&name), name: name.into_vec() })
            .collect();
        let key = result_key(job, &inputs);
        match get(key)? {
            Entry::Result(result) => Some(Hit { key, inputs, result }),
            Entry::InputLists(_) | Entry::Note(_) => None,
        }
    })
}

/// The key under which [`Cache::store`] puts a result.
pub fn result_key(job: Key, inputs: &[Input]) -> Key {
    // A job that consulted nothing once never will.
    if inputs.is_empty() {
        return job;
    }
    let mut key = Key::builder("result");
    key.add(job);
    for Input { name, content } in inputs {
        key.add(name).add(content.as_ref().map_or(&[][..], Key::as_ref));
    }
    key.finish()
}
