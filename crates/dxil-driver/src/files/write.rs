//! Replaces an output so that a reader, or a crash, meets the old file or the new one.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use rustc_hash::{FxHashMap, FxHashSet};
use tempfile::NamedTempFile;

use super::Stamp;
use crate::Failure;

const TEMPORARY_PREFIX: &str = ".dxil-incr-";
/// How many random letters and digits follow that.
const TEMPORARY_LETTERS: usize = 6;
const RENAME_ATTEMPTS: u64 = 8;

/// What [`write()`] did.
pub struct Written {
    /// False if the file held these bytes already, and was left alone.
    pub changed: bool,
    pub(super) stamp: Option<Stamp>,
}

/// The files that no output may replace, by whatever path or link. The default has none.
#[derive(Default)]
pub struct Sources<'a> {
    base: PathBuf,
    paths: FxHashSet<&'a str>,
    by_size: OnceLock<FxHashMap<u64, Vec<&'a str>>>,
}

impl Written {
    /// As opposed to a device or a pipe.
    pub fn is_file(&self) -> bool {
        self.stamp.is_some()
    }
}

impl<'a> Sources<'a> {
    pub fn new(base: &Path, paths: impl IntoIterator<Item = &'a Utf8Path>) -> Sources<'a> {
        let paths = paths.into_iter().map(Utf8Path::as_str).collect();
        Sources { base: base.to_owned(), paths, by_size: OnceLock::new() }
    }

    /// [`write()`], for a file that is no target's output.
    pub fn write_other(&self, path: &Utf8Path, bytes: &[u8]) -> Result<(), Failure> {
        let written = write(&self.base.join(path), bytes, self);
        written.map(drop).map_err(|error| Failure::error(format!("cannot write {path}: {error}")))
    }

    /// Whether `path` leads to one of them.
    pub fn contains(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|file| self.find(path, file.len()).is_some())
    }

    fn find(&self, path: &Path, size: u64) -> Option<&'a str> {
        let by_size = self.by_size.get_or_init(|| {
            let mut by_size = FxHashMap::<_, Vec<_>>::default();
            for &source in &self.paths {
                if let Ok(file) = fs::metadata(self.base.join(source)) {
                    by_size.entry(file.len()).or_default().push(source);
                }
            }
            by_size
        });
        let is_same =
            |it: &&str| same_file::is_same_file(path, self.base.join(it)).unwrap_or(false);
        by_size.get(&size)?.iter().copied().filter(is_same).min()
    }
}

/// Makes the file at `path` hold `bytes`, unless that would lose one of `sources`.
pub fn write(path: &Path, bytes: &[u8], sources: &Sources) -> io::Result<Written> {
    let old = fs::metadata(path);
    if is_windows_device(path) || old.as_ref().is_ok_and(|old| !old.is_file()) {
        // A device or a pipe, such as /dev/null, must stay what it is.
        File::options().write(true).open(path)?.write_all(bytes)?;
        return Ok(Written { changed: true, stamp: None });
    }
    let Ok(old) = old else { return replace(&follow_links(path), bytes, None) };
    if old.len() == bytes.len() as u64 && holds(path, bytes).unwrap_or(false) {
        return Ok(Written { changed: false, stamp: Stamp::at(path) });
    }
    check(path, &old, sources)?;
    replace(&follow_links(path), bytes, Some(old.permissions()))
}

/// Fails if there is a file at `path` that must stay.
pub fn check_writable(path: &Path, sources: &Sources) -> io::Result<()> {
    fs::metadata(path).map_or(Ok(()), |old| check(path, &old, sources))
}

/// Fails for a read-only file.
pub fn remove(path: &Path) -> io::Result<()> {
    check_writable(path, &Sources::default()).and_then(|()| fs::remove_file(path))
}

/// A read-only file keeps its time.
pub fn touch(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Ok(());
    }
    File::options().write(true).open(path)?.set_modified(SystemTime::now())
}

/// Whether `path` holds a container or a blob of them, and so is no source. `None` if there is no
/// such file.
pub fn holds_container(path: &Path) -> Option<bool> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut start = [0; 32];
    let is_binary = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    Some(is_binary && matches!(&start[..4], b"DXBC" | b"NVSP") && start.contains(&0))
}

/// Makes a folder for outputs, and removes the temporary files that killed builds left in it.
pub fn prepare_folder(folder: &Path) {
    // If this fails, so does writing into the folder, which is reported.
    _ = fs::create_dir_all(folder);
    let is_temporary = |name: &str| {
        let letters = name.strip_prefix(TEMPORARY_PREFIX).unwrap_or_default();
        letters.len() == TEMPORARY_LETTERS && letters.bytes().all(|it| it.is_ascii_alphanumeric())
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary)
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn check(path: &Path, old: &fs::Metadata, sources: &Sources) -> io::Result<()> {
    match sources.find(path, old.len()) {
        Some(source) => {
            Err(io::Error::other(format!("it is the same file as the source {source}")))
        }
        // A rename would not mind, and version control marks so what isn't checked out.
        None if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        None => Ok(()),
    }
}

/// Where a symbolic link leads, whether or not a file is there yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// Stops at the first difference, which in a container is its digest.
fn holds(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    const CHUNK: usize = 64 << 10;
    let (mut file, mut buffer) = (File::open(path)?, vec![0; bytes.len().min(CHUNK)]);
    for chunk in bytes.chunks(CHUNK) {
        file.read_exact(&mut buffer[..chunk.len()])?;
        if buffer[..chunk.len()] != *chunk {
            return Ok(false);
        }
    }
    Ok(true)
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<Written> {
    let mut attempt = 1;
    let file = loop {
        match rename(temporary_beside(path, bytes, permissions.clone())?, path) {
            Err(error) if attempt < RENAME_ATTEMPTS && may_pass(&error) => attempt += 1,
            result => break result?,
        }
        thread::sleep(Duration::from_millis(1 << attempt));
    };
    Ok(Written { changed: true, stamp: Stamp::of(&file, &file.metadata()?) })
}

fn temporary_beside(
    path: &Path,
    bytes: &[u8],
    permissions: Option<Permissions>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // An ordinary file: the default would be readable by its owner alone.
    let create = |path: &Path| File::create_new(path);
    let mut builder = tempfile::Builder::new();
    let mut file =
        builder.prefix(TEMPORARY_PREFIX).rand_bytes(TEMPORARY_LETTERS).make_in(folder, create)?;
    // Not every file system has permissions.
    _ = permissions.map(|permissions| file.as_file().set_permissions(permissions));
    // The lock tells `remove_abandoned` that the writer lives. Not every file system has locks.
    // On Windows a shared one would keep its own holder from writing.
    _ = file.as_file().try_lock();
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Unlike `persist`, this takes Windows' long paths, and replaces a file there that is being read.
fn rename(temporary: NamedTempFile, path: &Path) -> io::Result<File> {
    let (file, mut name) = temporary.into_parts();
    // On Windows the lock would keep readers out of the new output.
    _ = file.unlock();
    fs::rename(&name, path)?;
    name.disable_cleanup(true);
    Ok(file)
}

/// `NUL`, `CON` or a named pipe, whose metadata is missing or is a file's.
fn is_windows_device(path: &Path) -> bool {
    cfg!(windows) && path::absolute(path).is_ok_and(|it| it.to_string_lossy().starts_with(r"\\.\"))
}

/// Another build may sweep a temporary file away while it is not locked. On Windows a virus
/// scanner or the running game may hold either file open for a moment.
fn may_pass(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    let is_held = error.kind() == io::ErrorKind::PermissionDenied
        || error.raw_os_error() == Some(SHARING_VIOLATION);
    error.kind() == io::ErrorKind::NotFound || cfg!(windows) && is_held
}
