//! A socket file that only its owner may open, and a lock file that picks one of racing daemons.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use interprocess::local_socket::traits::StreamCommon;
use interprocess::local_socket::{Listener, ListenerOptions, Stream};
use rustix::process::geteuid;

/// The right to the socket, which is removed when this is dropped.
pub struct Claim {
    socket: PathBuf,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.socket);
    }
}

pub fn default_path() -> PathBuf {
    let folder = dirs::runtime_dir().unwrap_or_else(std::env::temp_dir);
    folder.join(format!("dxil-incr-{}/{}", geteuid().as_raw(), dxil_driver::IDENTITY))
}

pub fn listen(socket: &Path, options: ListenerOptions) -> io::Result<Option<(Listener, Claim)>> {
    DirBuilder::new().recursive(true).mode(0o700).create(socket.parent().unwrap_or(socket))?;
    let lock =
        File::options().append(true).create(true).open(socket.with_added_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        result => result?,
    }
    // With the lock free, a socket is what a killed daemon left. Any other file is not ours.
    if fs::symlink_metadata(socket).is_ok_and(|file| file.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    let listener = options.create_sync()?;
    let claim = Claim { socket: socket.to_owned(), _lock: lock };
    // Whoever connects before this is turned away by `is_same_user`.
    fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    Ok(Some((listener, claim)))
}

pub fn is_same_user(stream: &Stream) -> bool {
    stream.peer_creds().is_ok_and(|peer| peer.euid() == Some(geteuid().as_raw()))
}

/// Starts the daemon, and returns what tells whether it has failed. It is kept from the terminal's
/// Ctrl-C, and from the descriptors that we inherited.
pub fn start_detached(command: &mut Command) -> io::Result<impl FnMut() -> bool + use<>> {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let mut daemon = command.process_group(0).spawn()?;
    Ok(move || daemon.try_wait().is_ok_and(|it| it.is_some_and(|status| !status.success())))
}
