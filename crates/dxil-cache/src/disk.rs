//! Entries as files, which many processes share without waiting for each other.
//!
//! `FOLDER/v1/ab/KEY` is an entry, put in place by a rename. `FOLDER/v1/notes/size` is a running
//! total, so that the folder is walked only when it has outgrown its limit.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use crate::Key;
use crate::entry::FORMAT_VERSION;

/// An entry's time says when it was last used, to this precision: most hits then write nothing.
const USE_PRECISION: Duration = Duration::from_secs(3600);
/// The most that a killed process leaves out of the running total.
const UNCOUNTED_BYTES: u64 = 16 << 20;

/// What a cache's folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

pub(crate) struct Disk {
    folder: PathBuf,
    limit: u64,
    uncounted: AtomicU64,
    trouble: Mutex<Option<io::Error>>,
}

struct StoredFile {
    used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl Disk {
    pub(crate) fn new(folder: PathBuf, limit: u64) -> Disk {
        Disk { folder, limit, uncounted: AtomicU64::new(0), trouble: Mutex::new(None) }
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
        let result = write_by_rename(&self.path(key), sealed).and_then(|()| {
            let size = sealed.len() as u64;
            let uncounted = self.uncounted.fetch_add(size, Relaxed) + size;
            if uncounted > UNCOUNTED_BYTES { self.settle() } else { Ok(()) }
        });
        if let Err(error) = result {
            *self.trouble.lock().unwrap() = Some(error);
        }
    }

    pub(crate) fn remove(&self, key: Key) {
        _ = fs::remove_file(self.path(key));
    }

    pub(crate) fn flush(&self) -> Option<String> {
        let settled = self.settle();
        let error = self.trouble.lock().unwrap().take().or(settled.err())?;
        Some(format!("cannot write to the cache in {}: {error}", self.folder.display()))
    }

    pub(crate) fn keys(&self) -> Vec<Key> {
        let key = |file: StoredFile| Key::from_hex(file.path.file_name()?.to_str()?);
        self.files().into_iter().filter_map(key).collect()
    }

    pub(crate) fn usage(&self) -> Usage {
        let files = self.files();
        Usage { entries: files.len(), bytes: files.iter().map(|file| file.size).sum() }
    }

    pub(crate) fn clear(&self) -> io::Result<()> {
        match fs::remove_dir_all(root(&self.folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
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
        let mut file =
            options.read(true).write(true).create(true).truncate(false).open(notes.join("size"))?;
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
        let mut files = self.files();
        let mut total: u64 = files.iter().map(|file| file.size).sum();
        let goal = if total > self.limit { self.limit / 5 * 4 } else { total };
        files.sort_unstable_by_key(|file| file.used);
        for file in files {
            if total > goal && fs::remove_file(&file.path).is_ok() {
                total -= file.size;
            }
        }
        total
    }

    /// Every entry, and the temporary files of killed writers, which age out like entries.
    fn files(&self) -> Vec<StoredFile> {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        list(root(&self.folder))
            .filter(|shard| shard.file_name().len() == 2)
            .flat_map(|shard| list(shard.path()))
            .filter_map(|file| {
                let metadata = file.metadata().ok()?;
                let used = metadata.modified().ok()?;
                Some(StoredFile { used, size: metadata.len(), path: file.path() })
            })
            .collect()
    }
}

fn root(folder: &Path) -> PathBuf {
    folder.join(format!("v{FORMAT_VERSION}"))
}

/// Where the files that are no entries lie.
pub(crate) fn notes_folder(folder: &Path) -> PathBuf {
    root(folder).join("notes")
}

fn write_by_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let shard = path.parent().expect("an entry lies in a shard");
    // An ordinary file, as the default of owner-only would keep a shared folder from being shared.
    let create = || tempfile::Builder::new().make_in(shard, |path| File::create_new(path));
    let mut file = create().or_else(|_| fs::create_dir_all(shard).and_then(|()| create()))?;
    file.write_all(bytes)?;
    // Unlike `persist`, this replaces an entry that another process is reading on Windows.
    fs::rename(file.path(), path)?;
    file.disable_cleanup(true);
    Ok(())
}
