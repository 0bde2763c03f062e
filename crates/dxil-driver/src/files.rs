//! The one door to the file system, as one build sees it: each file is examined once, however many
//! shaders read it, and whatever is learnt can be recorded as a [`Dependency`] and asked again.

#![expect(clippy::disallowed_methods, reason = "this is the door")]

mod names;
mod programs;
mod stamp;
mod write;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use dxil_cache::Key;
use dxil_db::internal::Question;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use self::names::Listing;
pub use self::programs::{Program, read_product};
use self::stamp::Stamp;
pub use self::write::{
    Sources, Written, check_writable, holds_container, prepare_folder, remove, touch, write,
};

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";
/// The largest source file.
pub const LARGEST_SOURCE: u64 = 1 << 30;

static IS_INPUT_RESERVED: AtomicBool = AtomicBool::new(false);

/// Something that was learnt of a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    pub path: Utf8PathBuf,
    pub aspect: Aspect,
    /// The key of the answer, or of the error. `None` if there was nothing.
    pub content: Option<Key>,
}

impl Dependency {
    /// Whether it says that the shader shows the time.
    pub fn is_clock(&self) -> bool {
        self.aspect == Aspect::Name(Question::Clock)
    }

    /// Its path, if it is a source that was there.
    pub fn source(&self) -> Option<&Utf8Path> {
        (self.aspect == Aspect::Content && self.content.is_some()).then_some(&self.path)
    }
}

/// What was asked about a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// The bytes of a source or an output.
    Content,
    /// The bytes of a program that was run, or of its library.
    Tool,
    /// The way to the file from this folder, with no link in it.
    Identity(Utf8PathBuf),
    /// Any other question of the preprocessor's.
    Name(Question),
    /// Which program has this name.
    Program,
    /// What the program says to `--version`.
    Version,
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

    /// As opposed to a pipe, which can't be read twice.
    pub fn is_from_file(&self) -> bool {
        self.stamp.is_some()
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

impl Seen {
    fn of(read: &io::Result<Arc<Content>>) -> Seen {
        match read {
            Ok(content) => Seen { content: Some(content.key()), stamp: content.stamp },
            Err(error) if is_absence(error) => Seen { content: None, stamp: None },
            Err(error) => Seen { content: Some(error_key(&error.to_string())), stamp: None },
        }
    }
}

/// Stands in for the disk: the bytes at a path.
pub type Supplier = Box<dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync>;

/// A name, or nothing, or why it can't be told.
pub type NameAnswer = Result<Option<String>, String>;

/// The files of one build or compile. Any number of threads may share it.
pub struct Files {
    base: PathBuf,
    supplier: Option<Supplier>,
    earlier: Stamps,
    // Keyed by spelling, which hashes much faster than a path does.
    seen: DashMap<String, Seen, FxBuildHasher>,
    shared: DashMap<String, Arc<Content>, FxBuildHasher>,
    names: Mutex<FxHashMap<(Aspect, String), NameAnswer>>,
    listings: Mutex<FxHashMap<String, Result<Listing, String>>>,
}

impl Files {
    /// Relative paths start at `base`.
    pub fn new(base: &Path) -> Files {
        // Counting the cores, as the default does, would be a tenth of a small compile.
        const SHARDS: usize = 32;
        Files {
            base: base.to_owned(),
            supplier: None,
            earlier: Stamps::default(),
            seen: DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS),
            shared: DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS),
            names: Mutex::default(),
            listings: Mutex::default(),
        }
    }

    /// It reads only the files whose stamps are not these, from [`Files::into_stamps`].
    pub fn with_stamps(self, earlier: Stamps) -> Files {
        Files { earlier, ..self }
    }

    /// It reads no file's bytes from the disk.
    pub fn supplied_by(supplier: Supplier) -> Files {
        Files { supplier: Some(supplier), ..Files::new(Path::new("")) }
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn absolute_base(&self) -> PathBuf {
        path::absolute(self.base.join(".")).unwrap_or_default()
    }

    /// The path to open.
    pub fn resolve(&self, path: &Utf8Path) -> PathBuf {
        self.base.join(path)
    }

    /// Whether asking again gives the same answer.
    pub fn confirms(&self, dependency: &Dependency) -> bool {
        self.answer(&dependency.aspect, &dependency.path) == dependency.content
    }

    /// Asks, and records the answer.
    pub fn dependency(&self, aspect: Aspect, path: Utf8PathBuf) -> Dependency {
        Dependency { content: self.answer(&aspect, &path), aspect, path }
    }

    /// The key that a dependency would record now.
    pub fn answer(&self, aspect: &Aspect, path: &Utf8Path) -> Option<Key> {
        match aspect {
            Aspect::Content | Aspect::Tool => self.key(path),
            _ => match self.name(aspect, path) {
                Ok(name) => Some(Key::of(name?.as_bytes())),
                Err(cause) => Some(error_key(&cause)),
            },
        }
    }

    /// The key of the file at `path`, which is read only if its stamp doesn't vouch for it.
    pub fn key(&self, path: &Utf8Path) -> Option<Key> {
        if let Some(seen) = self.seen.get(path.as_str()) {
            return seen.content;
        }
        let seen = self.known_by_stamp(path).unwrap_or_else(|| Seen::of(&self.read(path)));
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
            return Ok(Arc::new(Content::new(supplier(path.as_str())?)));
        }
        if path == STANDARD_STREAM {
            if IS_INPUT_RESERVED.load(Relaxed) {
                return Err(io::Error::other("a worker's standard input holds its requests"));
            }
            return Ok(Arc::new(Content::new(read_bounded(io::stdin(), 0)?)));
        }
        let now = SystemTime::now();
        let path = self.resolve(path);
        // Windows says that a folder may not be read.
        let is_folder =
            |error: &io::Error| error.kind() == ErrorKind::PermissionDenied && path.is_dir();
        let explain =
            |error| if is_folder(&error) { ErrorKind::IsADirectory.into() } else { error };
        let file = File::open(&path).map_err(explain)?;
        let metadata = file.metadata()?;
        let stamp = Stamp::of(&file, &metadata).map(|stamp| stamp.read_at(now));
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
    pub fn header(&self, path: &Utf8Path) -> io::Result<Arc<Content>> {
        let is_absent = self.seen.get(path.as_str()).is_some_and(|seen| seen.content.is_none());
        if is_absent { Err(ErrorKind::NotFound.into()) } else { self.read_shared(path) }
    }

    /// Notes what came of reading `path`, so that a later build need not read it.
    pub fn record(&self, path: &Utf8Path, read: &io::Result<Arc<Content>>) -> Dependency {
        self.note(path, Seen::of(read))
    }

    /// The same for a file that this build has just written.
    pub fn record_output(&self, path: &Utf8Path, key: Key, written: &Written) -> Dependency {
        self.note(path, Seen { content: Some(key), stamp: written.stamp })
    }

    /// For scheduling alone, as it isn't recorded. It is 0 where there is no file.
    pub fn size(&self, path: &Utf8Path) -> u64 {
        fs::metadata(self.resolve(path)).map_or(0, |file| file.len())
    }

    /// Absolute, and with no link in it.
    pub fn real_path(&self, path: &Utf8Path) -> Option<String> {
        Some(self.resolve(path).join(".").canonicalize().ok()?.to_string_lossy().into_owned())
    }

    /// Whether `path` is known not to exist, as opposed to out of reach.
    pub fn is_gone(&self, path: &Utf8Path) -> bool {
        self.resolve(path).try_exists().is_ok_and(|exists| !exists)
    }

    /// The folder that would change if `path`, which is absent, came to be.
    pub fn nearest_folder<'p>(&self, path: &'p Utf8Path) -> &'p Utf8Path {
        let mut folders = path.ancestors().skip(1).filter(|it| !it.as_str().is_empty());
        folders.find(|folder| self.resolve(folder).is_dir()).unwrap_or(".".into())
    }

    /// The paths whose keys were asked for or noted so far.
    pub fn examined(&self) -> Vec<Utf8PathBuf> {
        self.seen.iter().map(|entry| entry.key().into()).collect()
    }

    /// The stamps for the next build, and whether they differ from those for this one.
    pub fn into_stamps(self) -> (Stamps, bool) {
        let stamped = |(path, seen): (String, Seen)| Some((path, (seen.stamp?, seen.content?)));
        let stamps: Stamps = self.seen.into_iter().filter_map(stamped).collect();
        let changed = stamps != self.earlier;
        (stamps, changed)
    }

    fn note(&self, path: &Utf8Path, seen: Seen) -> Dependency {
        if self.seen.get(path.as_str()).is_none_or(|known| *known != seen) {
            self.seen.insert(path.as_str().to_owned(), seen);
        }
        Dependency { path: path.to_owned(), aspect: Aspect::Content, content: seen.content }
    }

    fn known_by_stamp(&self, path: &Utf8Path) -> Option<Seen> {
        let &(stamp, key) = self.earlier.get(path.as_str())?;
        (stamp.proves_unchanged(self.stamp(path)?))
            .then_some(Seen { content: Some(key), stamp: Some(stamp) })
    }

    fn stamp(&self, path: &Utf8Path) -> Option<Stamp> {
        Stamp::at(&self.resolve(path))
    }
}

/// Whether an error says that there is no file, and not that one can't be read.
pub fn is_absence(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory | InvalidFilename | InvalidInput)
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

fn error_key(cause: &str) -> Key {
    Key::builder("error").add(cause).finish()
}

/// From now on, reading [`STANDARD_STREAM`] fails, where it would wait for ever.
pub fn reserve_standard_input() -> io::StdinLock<'static> {
    IS_INPUT_RESERVED.store(true, Relaxed);
    io::stdin().lock()
}

fn read_bounded(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= LARGEST_SOURCE {
        bytes.try_reserve_exact(expected as usize + 1)?;
        if source.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_SOURCE {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 1 GiB"))
}
