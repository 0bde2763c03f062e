//! A named pipe that only its owner may open. The daemon that holds its lock file makes it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null;

use interprocess::local_socket::traits::StreamCommon;
use interprocess::local_socket::{Listener, ListenerOptions, Stream};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, STILL_ACTIVE};
use windows_sys::Win32::Security::{
    GetLengthSid, GetTokenInformation, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DETACHED_PROCESS,
    GetExitCodeProcess, OpenProcess, OpenProcessToken, PROCESS_INFORMATION,
    PROCESS_QUERY_LIMITED_INFORMATION, STARTUPINFOW,
};

/// The lock file. It goes with its process, as the pipe does.
pub struct Claim {
    _file: File,
}

pub fn default_path() -> PathBuf {
    let user = std::env::var("USERNAME").unwrap_or_default();
    format!(r"\\.\pipe\dxil-incr-{user}-{}", dxil_driver::IDENTITY).into()
}

pub fn listen(pipe: &Path, options: ListenerOptions) -> io::Result<Option<(Listener, Claim)>> {
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    // Windows would refuse a second daemon the pipe, but Wine lets them share it.
    let lock = std::env::temp_dir()
        .join(pipe.file_name().unwrap_or_default())
        .with_added_extension("lock");
    let mut exclusive = File::options();
    exclusive.write(true).create(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    let claim = match exclusive.open(lock) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => {
            return Ok(None);
        }
        file => Claim { _file: file? },
    };
    let owner_alone = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    match options.security_descriptor(owner_alone).create_sync() {
        Ok(listener) => Ok(Some((listener, claim))),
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

/// Starts the daemon, and returns what tells whether it has failed. It gets no console, and none of
/// our handles: a build tool may wait on any pipe among them, and `Command` would pass them all on.
#[expect(unsafe_code)]
pub fn start_detached(command: &mut Command) -> io::Result<impl FnMut() -> bool + use<>> {
    let wide = |text: &OsStr| Vec::from_iter(text.encode_wide().chain([0]));
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let mut line =
        wide(Vec::from_iter(words.map(|it| format!("\"{}\"", it.display()))).join(" ").as_ref());
    let is_kept = |name: &OsStr| command.get_envs().all(|it| !it.0.eq_ignore_ascii_case(name));
    let given = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
    let variables = std::env::vars_os().filter(|it| is_kept(&it.0)).chain(given);
    let pairs = variables.flat_map(|(name, value)| wide(&[name, value].join(OsStr::new("="))));
    let environment = Vec::from_iter(pairs.chain([0]));
    let program = wide(command.get_program());
    let folder = command.get_current_dir().map(|it| wide(it.as_os_str()));
    let startup = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..Default::default() };
    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: each string ends in a zero and outlives the call, and the two handles are new.
    let (process, _thread) = unsafe {
        let succeeded = CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            false.into(),
            DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT,
            environment.as_ptr().cast(),
            folder.as_ref().map_or(null(), Vec::as_ptr),
            &startup,
            &mut started,
        );
        if succeeded == 0 {
            return Err(io::Error::last_os_error());
        }
        (
            OwnedHandle::from_raw_handle(started.hProcess),
            OwnedHandle::from_raw_handle(started.hThread),
        )
    };
    Ok(move || {
        let mut status = 0;
        // SAFETY: the handle is open, and `status` is there to be written.
        unsafe { GetExitCodeProcess(process.as_raw_handle(), &mut status) };
        status != 0 && status != STILL_ACTIVE as u32
    })
}
