//! Replaces an output so that a reader, or a crash, meets the old file or the new one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::Stamp;

const TEMPORARY_PREFIX: &str = ".dxil-incr-";
const RENAME_ATTEMPTS: u64 = 8;

pub struct Written {
    /// False if the file held these bytes already, and was left alone.
    pub changed: bool,
    pub(super) stamp: Option<Stamp>,
}

/// Makes the file at `path` hold `bytes`. Asks `may_replace` before other content is lost.
pub fn write(
    path: &Path,
    bytes: &[u8],
    may_replace: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<Written> {
    let old = fs::metadata(path);
    if is_windows_device(path) || old.as_ref().is_ok_and(|old| !old.is_file()) {
        // A device or a pipe, such as /dev/null, must stay what it is.
        File::options().write(true).open(path)?.write_all(bytes)?;
        return Ok(Written { changed: true, stamp: None });
    }
    let Ok(old) = old else { return replace(path, bytes) };
    if old.len() == bytes.len() as u64 && holds(path, bytes).unwrap_or(false) {
        return Ok(Written { changed: false, stamp: Stamp::of(&old) });
    }
    let path = if path.is_symlink() { &path.canonicalize()? } else { path };
    may_replace(path)?;
    replace(path, bytes)
}

/// Fails if writing to `output` would lose `source`.
pub fn refuse_same(output: &Path, source: &Path) -> io::Result<()> {
    if same_file::is_same_file(output, source).unwrap_or(false) {
        return Err(io::Error::other(format!(
            "it is the same file as the source {}",
            source.display()
        )));
    }
    Ok(())
}

/// Removes the temporary files that killed builds left in `folder`.
pub fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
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

fn replace(path: &Path, bytes: &[u8]) -> io::Result<Written> {
    let mut attempt = 1;
    let file = loop {
        match rename(temporary_beside(path, bytes)?, path) {
            Err(error) if attempt < RENAME_ATTEMPTS && may_pass(&error) => attempt += 1,
            result => break result?,
        }
        thread::sleep(Duration::from_millis(1 << attempt));
    };
    Ok(Written { changed: true, stamp: Stamp::of(&file.metadata()?) })
}

fn temporary_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // An ordinary file: the default would be readable by its owner alone.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?;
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
