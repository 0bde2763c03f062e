//! Where the daemon listens, so that only its user can reach it.

#![expect(clippy::disallowed_methods, reason = "no compile reads these files")]

#[cfg_attr(unix, path = "socket/unix.rs")]
#[cfg_attr(windows, path = "socket/windows.rs")]
mod system;

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, io};

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::{GenericFilePath, Listener, ListenerOptions, Stream, ToFsName};

pub use self::system::{Claim, is_same_user, start_detached};
use crate::environment;

/// How long clients do without a daemon that one of them found silent.
const SHUNNED_FOR: Duration = Duration::from_secs(60);

/// The path of a Unix socket, or of a named pipe on Windows.
#[derive(Clone)]
pub struct Address(PathBuf);

impl Address {
    /// By default each version has a daemon of its own, so that two can be in use.
    pub fn from_environment() -> Address {
        let named =
            environment::path("DXIL_INCR_SOCKET").and_then(|path| path::absolute(path).ok());
        Address(named.unwrap_or_else(system::default_path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// `None` if nobody listens.
    pub fn connect(&self) -> io::Result<Option<Stream>> {
        use io::ErrorKind::{ConnectionRefused, NotFound};
        match Stream::connect(self.path().to_fs_name::<GenericFilePath>()?) {
            Ok(stream) if is_same_user(&stream) => Ok(Some(stream)),
            Ok(_) => Err(io::Error::other("another user listens there")),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// `None` if another daemon has the address. Dropping the claim gives it up.
    pub fn listen(&self) -> io::Result<Option<(Listener, Claim)>> {
        let options = ListenerOptions::new().name(self.path().to_fs_name::<GenericFilePath>()?);
        let listening = system::listen(self.path(), options.reclaim_name(false))?;
        Ok(listening.inspect(|_| _ = fs::remove_file(self.silence_marker())))
    }

    /// Tells other clients, of which a build has thousands, not to wait for this daemon.
    pub fn mark_silent(&self) {
        _ = File::create_new(self.silence_marker());
    }

    pub fn was_silent_lately(&self) -> bool {
        let marker = self.silence_marker();
        let Ok(marked) = fs::metadata(&marker).and_then(|file| file.modified()) else {
            return false;
        };
        marked.elapsed().is_ok_and(|age| age < SHUNNED_FOR) || fs::remove_file(marker).is_err()
    }

    fn silence_marker(&self) -> PathBuf {
        let pipe_name = self.0.file_name().filter(|_| cfg!(windows));
        let beside = pipe_name.map_or_else(|| self.0.clone(), |name| env::temp_dir().join(name));
        beside.with_added_extension("silent")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
