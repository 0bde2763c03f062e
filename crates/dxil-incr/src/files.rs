//! The file system as one build sees it: each file is examined once, however many shaders read it.

mod stamp;
mod write;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use dxil_cache::Key;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use self::stamp::Stamp;
pub use self::write::{Written, refuse_same, remove_abandoned, write};

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";
/// The largest source file.
pub const LARGEST_SOURCE: u64 = 1 << 30;

static IS_INPUT_RESERVED: AtomicBool = AtomicBool::new(false);

/// A path that was consulted, and the key of what was there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub path: Utf8PathBuf,
    pub content: Option<Key>,
}

/// For files that were seen before, their stamp and content then.
pub type Stamps = FxHashMap<String, (Stamp, Key)>;

/// The bytes of a file.
pub struct Content {
    pub bytes: Vec<u8>,
    key: OnceLock<Key>,
    text: OnceLock<Arc<str>>,
    stamp: Option<Stamp>,
}

impl Content {
    pub fn new(bytes: Vec<u8>) -> Content {
        Content { bytes, key: OnceLock::new(), text: OnceLock::new(), stamp: None }
    }

    pub fn text(&self) -> Arc<str> {
        self.text.get_or_init(|| dxil_db::decode(&self.bytes).into()).clone()
    }

    pub fn key(&self) -> Key {
        *self.key.get_or_init(|| Key::of(&self.bytes))
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Seen {
    content: Option<Key>,
    stamp: Option<Stamp>,
}

/// Stands in for the disk: the bytes at a path, if there are any.
pub type Supplier = Box<dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync>;

pub struct Files {
    base: PathBuf,
    supplier: Option<Supplier>,
    earlier: Stamps,
    // Keyed by spelling, which hashes much faster than a path does.
    seen: DashMap<String, Seen, FxBuildHasher>,
    shared: DashMap<String, Arc<Content>, FxBuildHasher>,
}

impl Files {
    /// Relative paths start at `base`.
    pub fn new(base: &Path, earlier: Stamps) -> Files {
        // Counting the cores, as the default does, would be a tenth of a small compile.
        const SHARDS: usize = 32;
        Files {
            base: base.to_owned(),
            supplier: None,
            earlier,
            seen: DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS),
            shared: DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS),
        }
    }

    pub fn supplied_by(supplier: Supplier) -> Files {
        Files { supplier: Some(supplier), ..Files::new(Path::new(""), Stamps::default()) }
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn resolve(&self, path: &Utf8Path) -> PathBuf {
        self.base.join(path)
    }

    /// The key of the file at `path`, which is read only if its stamp doesn't vouch for it.
    pub fn key(&self, path: &Utf8Path) -> Option<Key> {
        if let Some(seen) = self.seen.get(path.as_str()) {
            return seen.content;
        }
        let seen = self.vouched_for(path).unwrap_or_else(|| match self.read(path) {
            Ok(content) => Seen { content: Some(content.key()), stamp: content.stamp },
            Err(_) => Seen { content: None, stamp: None },
        });
        self.seen.entry(path.as_str().to_owned()).or_insert(seen).content
    }

    /// Whether a file of at least `size` bytes was saved since the last build, changed or not.
    pub fn was_saved(&self, path: &Utf8Path, size: usize) -> bool {
        let earlier = self.earlier.get(path.as_str()).filter(|it| it.0.size >= size as u64);
        earlier.is_some_and(|it| self.stamp(path).is_some_and(|today| today.differs_from(it.0)))
    }

    /// Reads a file that no other shader is likely to read.
    pub fn read(&self, path: &Utf8Path) -> io::Result<Arc<Content>> {
        if let Some(supplier) = &self.supplier {
            let bytes = supplier(path.as_str()).ok_or(io::ErrorKind::NotFound)?;
            return Ok(Arc::new(Content::new(bytes)));
        }
        if path == STANDARD_STREAM {
            if IS_INPUT_RESERVED.load(Relaxed) {
                return Err(io::Error::other("a worker's standard input holds its requests"));
            }
            return Ok(Arc::new(Content::new(read_bounded(io::stdin(), 0)?)));
        }
        let now = SystemTime::now();
        let file = File::open(self.resolve(path))?;
        let metadata = file.metadata()?;
        let stamp = Stamp::of(&metadata).map(|stamp| stamp.read_at(now));
        Ok(Arc::new(Content { stamp, ..Content::new(read_bounded(file, metadata.len())?) }))
    }

    /// Reads a file and keeps it for the other shaders of this build.
    pub fn read_shared(&self, path: &Utf8Path) -> io::Result<Arc<Content>> {
        if let Some(content) = self.shared.get(path.as_str()) {
            return Ok(content.clone());
        }
        let content = self.read(path)?;
        Ok(self.shared.entry(path.as_str().to_owned()).or_insert(content).clone())
    }

    /// The same for a path that an `#include` tries, where most are absent.
    pub fn header(&self, path: &Utf8Path) -> Option<Arc<Content>> {
        let is_absent = self.seen.get(path.as_str()).is_some_and(|seen| seen.content.is_none());
        if is_absent { None } else { self.read_shared(path).ok() }
    }

    /// Notes that `content` was read from `path`, so that a later build need not read it.
    pub fn sight(&self, path: &Utf8Path, content: Option<&Content>) -> Sighting {
        let stamp = content.and_then(|content| content.stamp);
        self.note(path, Seen { content: content.map(Content::key), stamp })
    }

    /// The same for a file that this build has just written.
    pub fn sight_output(&self, path: &Utf8Path, key: Key, written: &Written) -> Sighting {
        self.note(path, Seen { content: Some(key), stamp: written.stamp })
    }

    /// The paths whose keys were asked for or noted so far.
    pub fn examined(&self) -> Vec<Utf8PathBuf> {
        self.seen.iter().map(|entry| entry.key().into()).collect()
    }

    /// The stamps for the next build, and whether they differ from those for this one.
    pub fn into_stamps(self) -> (Stamps, bool) {
        let vouching = |(path, seen): (String, Seen)| Some((path, (seen.stamp?, seen.content?)));
        let stamps: Stamps = self.seen.into_iter().filter_map(vouching).collect();
        let changed = stamps != self.earlier;
        (stamps, changed)
    }

    fn note(&self, path: &Utf8Path, seen: Seen) -> Sighting {
        if self.seen.get(path.as_str()).is_none_or(|known| *known != seen) {
            self.seen.insert(path.as_str().to_owned(), seen);
        }
        Sighting { path: path.to_owned(), content: seen.content }
    }

    fn vouched_for(&self, path: &Utf8Path) -> Option<Seen> {
        let &(stamp, key) = self.earlier.get(path.as_str())?;
        (self.stamp(path)? == stamp).then_some(Seen { content: Some(key), stamp: Some(stamp) })
    }

    fn stamp(&self, path: &Utf8Path) -> Option<Stamp> {
        Stamp::of(&fs::metadata(self.resolve(path)).ok()?)
    }
}

impl Written {
    /// As opposed to a device or a pipe.
    pub fn is_file(&self) -> bool {
        self.stamp.is_some()
    }
}

/// From now on, reading [`STANDARD_STREAM`] fails, where it would wait for ever.
pub fn reserve_standard_input() -> io::StdinLock<'static> {
    IS_INPUT_RESERVED.store(true, Relaxed);
    io::stdin().lock()
}

pub fn read_bounded(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= LARGEST_SOURCE {
        bytes.try_reserve_exact(expected as usize + 1)?;
        if source.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_SOURCE {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 1 GiB"))
}
