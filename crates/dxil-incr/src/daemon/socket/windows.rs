//! A named pipe that only its owner may open. The system lets one daemon make its first instance.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use interprocess::local_socket::traits::StreamCommon;
use interprocess::local_socket::{Listener, ListenerOptions, Stream};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Security::{
    GetLengthSid, GetTokenInformation, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, OpenProcess, OpenProcessToken,
    PROCESS_QUERY_LIMITED_INFORMATION,
};

/// A pipe goes with its process.
pub struct Claim;

pub fn default_path() -> PathBuf {
    let user = std::env::var("USERNAME").unwrap_or_default();
    format!(r"\\.\pipe\dxil-incr-{user}-{}", dxil_driver::IDENTITY).into()
}

pub fn listen(_pipe: &Path, options: ListenerOptions) -> io::Result<Option<(Listener, Claim)>> {
    let owner_alone = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    match options.security_descriptor(owner_alone).create_sync() {
        Ok(listener) => Ok(Some((listener, Claim))),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
        Err(error) => Err(error),
    }
}

/// All users share the pipes' names, so another may have taken ours first.
pub fn is_same_user(stream: &Stream) -> bool {
    let theirs = stream.peer_creds().ok().and_then(|peer| user_of(peer.pid()?));
    theirs.is_some() && theirs == user_of(std::process::id())
}

/// The security identifier that a process runs under.
#[expect(unsafe_code)]
fn user_of(process: u32) -> Option<Vec<u8>> {
    // SAFETY: each handle is new or null. The buffer is aligned for a `TOKEN_USER`, which the system
    // puts at its start, and has room for the longest identifier, which that points to.
    unsafe {
        let own = |handle| OwnedHandle::try_from(HandleOrNull::from_raw_handle(handle)).ok();
        let process = own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process))?;
        let mut token = std::ptr::null_mut();
        OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token);
        let (token, mut buffer) = (own(token)?, [0_u64; 16]);
        let (size, start) = (size_of_val(&buffer) as u32, buffer.as_mut_ptr());
        if GetTokenInformation(token.as_raw_handle(), TokenUser, start.cast(), size, &mut 0) == 0 {
            return None;
        }
        let user = (*start.cast::<TOKEN_USER>()).User.Sid;
        Some(std::slice::from_raw_parts(user.cast(), GetLengthSid(user) as usize).to_vec())
    }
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
