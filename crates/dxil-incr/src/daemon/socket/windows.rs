//! A named pipe that only its owner may open. The system lets one daemon make its first instance.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use interprocess::local_socket::{Listener, ListenerOptions, Stream};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

/// A pipe goes with its process.
pub struct Claim;

pub fn default_path() -> PathBuf {
    let user = std::env::var("USERNAME").unwrap_or_default();
    format!(r"\\.\pipe\dxil-incr-{user}-{}", crate::IDENTITY).into()
}

pub fn listen(_pipe: &Path, options: ListenerOptions) -> io::Result<Option<(Listener, Claim)>> {
    let owner_alone = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    match options.security_descriptor(owner_alone).create_sync() {
        Ok(listener) => Ok(Some((listener, Claim))),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
        Err(error) => Err(error),
    }
}

/// The pipe's access list admits no other client.
pub fn is_same_user(_stream: &Stream) -> bool {
    true
}

/// Keeps the daemon from the console's Ctrl-C, and from the pipes that a build tool waits on.
#[expect(unsafe_code)]
pub fn detach(command: &mut Command) -> &mut Command {
    let (stdin, stdout, stderr) = (io::stdin(), io::stdout(), io::stderr());
    for handle in [stdin.as_raw_handle(), stdout.as_raw_handle(), stderr.as_raw_handle()] {
        // SAFETY: the call takes no pointer to memory, and fails on a handle that isn't open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
}
