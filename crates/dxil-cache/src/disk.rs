//! Entries as files, which many processes share without waiting for each other.
//!
//! `FOLDER/v1/ab/KEY` is an entry, put in place by a rename. `FOLDER/v1/notes/allocated` is a
//! running total, so that the folder is walked only when it has outgrown its limit.
//!
//! The user may keep other things in the folder. A file is ours only by its name and its first bytes.

#![expect(clippy::disallowed_methods, reason = "these files are results, and no compile's inputs")]

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use crate::Key;
use crate::entry::{FORMAT_VERSION, MAGIC};

/// An entry's time says when it was last used, to this precision: most hits then write nothing.
const USE_PRECISION: Duration = Duration::from_secs(3600);
/// The most that a killed process leaves out of the running total.
const UNCOUNTED_BYTES: u64 = 16 << 20;
/// What a small file or a folder takes on most disks.
const BLOCK: u64 = 4096;
const TEMPORARY_PREFIX: &str = ".tmp";
/// The running total, and that of the first release, which left out the unused ends of blocks.
const TOTALS: [&str; 2] = ["allocated", "size"];
pub(crate) const OUTAGE_PREFIX: &str = "outage-";

/// What a cache's folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    /// As the disk counts them, in whole blocks and with the folders.
    pub bytes: u64,
}

pub(crate) struct Disk {
    folder: PathBuf,
    limit: u64,
    uncounted: AtomicU64,
    warning: Mutex<Option<io::Error>>,
}

/// A folder of the entries whose keys begin alike.
struct Shard {
    path: PathBuf,
    own_size: u64,
    files: Vec<StoredFile>,
}

struct StoredFile {
    used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl Disk {
    pub(crate) fn new(folder: PathBuf, limit: u64) -> Disk {
        Disk { folder, limit, uncounted: AtomicU64::new(0), warning: Mutex::new(None) }
    }

    pub(crate) fn get(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        let mut file = File::open(&path).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        if age > USE_PRECISION {
            // A cache that can't be written still serves.
            let file = File::options().write(true).open(path);
            _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(bytes)
    }

    pub(crate) fn put(&self, key: Key, sealed: &[u8]) {
        let result = write_by_rename(&self.path(key), sealed).and_then(|made_folder| {
            let size =
                (sealed.len() as u64).next_multiple_of(BLOCK) + BLOCK * u64::from(made_folder);
            let uncounted = self.uncounted.fetch_add(size, Relaxed) + size;
            if uncounted > UNCOUNTED_BYTES { self.settle() } else { Ok(()) }
        });
        if let Err(error) = result {
            *self.warning.lock().unwrap() = Some(error);
        }
    }

    pub(crate) fn remove(&self, key: Key) {
        _ = fs::remove_file(self.path(key));
    }

    pub(crate) fn flush(&self) -> Option<String> {
        let settled = self.settle();
        let error = self.warning.lock().unwrap().take().or(settled.err())?;
        Some(format!("cannot write to the cache in {}: {error}", self.folder.display()))
    }

    pub(crate) fn keys(&self) -> Vec<Key> {
        let key = |file: StoredFile| Key::from_hex(file.path.file_name()?.to_str()?);
        self.shards().into_iter().flat_map(|shard| shard.files).filter_map(key).collect()
    }

    pub(crate) fn usage(&self) -> Usage {
        let shards = self.shards();
        let entries = shards.iter().map(|shard| shard.files.len()).sum();
        Usage { entries, bytes: shards.iter().map(Shard::size).sum() }
    }

    pub(crate) fn clear(&self) -> io::Result<()> {
        let (shards, notes) = (self.shards(), notes_folder(&self.folder));
        let is_note = |name: &str| {
            TOTALS.contains(&name)
                || name.strip_prefix(OUTAGE_PREFIX).and_then(Key::from_hex).is_some()
        };
        let own_notes = list(&notes).filter(|it| it.file_name().to_str().is_some_and(is_note));
        let entries = shards.iter().flat_map(|shard| &shard.files).map(|file| file.path.clone());
        for path in entries.chain(own_notes.map(|note| note.path())) {
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        // This fails for a folder that still holds something.
        let folders = shards.into_iter().map(|shard| shard.path).chain([notes, root(&self.folder)]);
        folders.for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }

    fn path(&self, key: Key) -> PathBuf {
        let name = key.to_string();
        root(&self.folder).join(&name[..2]).join(name)
    }

    /// Adds what this process wrote to the running total, and trims if that passes the limit.
    fn settle(&self) -> io::Result<()> {
        let added = self.uncounted.swap(0, Relaxed);
        if added == 0 {
            return Ok(());
        }
        let notes = notes_folder(&self.folder);
        fs::create_dir_all(&notes)?;
        let mut options = File::options();
        let mut file = options
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(notes.join(TOTALS[0]))?;
        file.lock()?;
        let mut stored = [0; 8];
        let known = file.read_exact(&mut stored).map(|()| u64::from_le_bytes(stored));
        let total = match known.map(|total| total.saturating_add(added)) {
            Ok(total) if total <= self.limit => total,
            _ => self.trim(),
        };
        file.rewind()?;
        file.write_all(&total.to_le_bytes())
    }

    /// Removes the entries unused for longest, leaving some room, and returns the bytes left.
    fn trim(&self) -> u64 {
        let shards = self.shards();
        let mut total: u64 = shards.iter().map(Shard::size).sum();
        let goal = if total > self.limit { self.limit / 5 * 4 } else { total };
        let mut files: Vec<_> =
            shards.iter().flat_map(|shard| shard.files.iter().map(move |it| (it, shard))).collect();
        files.sort_unstable_by_key(|(file, _)| file.used);
        for (file, shard) in files {
            if total > goal && fs::remove_file(&file.path).is_ok() {
                total -= file.size + fs::remove_dir(&shard.path).map_or(0, |()| shard.own_size);
            }
        }
        total
    }

    fn shards(&self) -> Vec<Shard> {
        let shard = |entry: DirEntry| {
            let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
            let is_hex = name.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
            (name.len() == 2 && is_hex && metadata.is_dir()).then_some(())?;
            let files = list(&entry.path()).filter_map(|it| StoredFile::of(&name, &it)).collect();
            Some(Shard { path: entry.path(), own_size: allocated(&metadata), files })
        };
        list(&root(&self.folder)).filter_map(shard).collect()
    }
}

impl Shard {
    fn size(&self) -> u64 {
        self.own_size + self.files.iter().map(|file| file.size).sum::<u64>()
    }
}

impl StoredFile {
    /// An entry, or the temporary file of a killed writer, which ages out as entries do.
    fn of(shard: &str, entry: &DirEntry) -> Option<StoredFile> {
        let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        let is_key = name.starts_with(shard) && Key::from_hex(&name).is_some();
        (metadata.is_file() && (is_key || name.starts_with(TEMPORARY_PREFIX))).then_some(())?;
        let (path, mut start) = (entry.path(), Vec::new());
        File::open(&path).ok()?.take(MAGIC.len() as u64).read_to_end(&mut start).ok()?;
        // A power cut leaves an entry empty, or full of zeros.
        let is_ours = start == MAGIC || is_key && start.iter().all(|&byte| byte == 0);
        is_ours.then_some(StoredFile {
            used: metadata.modified().ok()?,
            size: allocated(&metadata),
            path,
        })
    }
}

fn allocated(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::blocks(metadata) * 512;
    #[cfg(not(unix))]
    return metadata.len().max(1).next_multiple_of(BLOCK);
}

fn list(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// How long ago a file was written.
pub(crate) fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

fn root(folder: &Path) -> PathBuf {
    folder.join(format!("v{FORMAT_VERSION}"))
}

/// Where the files that are no entries lie.
pub(crate) fn notes_folder(folder: &Path) -> PathBuf {
    root(folder).join("notes")
}

/// Returns whether it had to make the file's folder.
pub(crate) fn write_by_rename(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let folder = path.parent().expect("the file lies in the cache");
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    // An ordinary file, as the default of owner-only would keep a shared folder from being shared.
    let create = || builder.make_in(folder, |path| File::create_new(path));
    let with_folder = |_| fs::create_dir_all(folder).and_then(|()| create());
    let first = create();
    let made_folder = first.is_err();
    // Twice, as another process may trim the empty folder away.
    let mut file = first.or_else(with_folder).or_else(with_folder)?;
    file.write_all(bytes)?;
    // Unlike `persist`, this replaces an entry that another process is reading on Windows.
    fs::rename(file.path(), path)?;
    file.disable_cleanup(true);
    Ok(made_folder)
}
