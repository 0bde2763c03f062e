//! Runs the compiler on a thread of its own, since the host's may have a small stack.

use std::sync::{LazyLock, mpsc};
use std::{io, thread};

use dxil_driver::in_process::{Call, Kind, Output, Reply, Session, Status};

use dxil_driver::validator::Judgement;

use crate::com::Com;
use crate::includes::IHandler;

/// Hosts make a compiler object for each shader or thread, so all of them share one.
static SESSION: LazyLock<Session> = LazyLock::new(Session::default);

/// `handler` is called on this thread, as it may rely on that.
pub fn compile(call: &Call, handler: Option<&Com<IHandler>>) -> Reply {
    let (ask, questions) = mpsc::channel::<(String, mpsc::Sender<io::Result<Vec<u8>>>)>();
    let includes = Box::new(move |path: &str| {
        let (tell, answer) = mpsc::channel();
        ask.send((path.to_owned(), tell)).map_err(io::Error::other)?;
        answer.recv().map_err(io::Error::other)?
    });
    let serve = || {
        for (path, tell) in questions {
            // What `-setrootsignature` or `-setprivate` names.
            let is_binary = call
                .arguments
                .array_windows()
                .any(|[flag, value]| flag.get(1..4) == Some("set") && *value == path);
            let read = |handler: &Com<IHandler>| handler.read(&path, is_binary);
            _ = tell.send(handler.map_or(Err(io::ErrorKind::NotFound.into()), read));
        }
    };
    on_own_thread(|| SESSION.compile(call, includes), serve).unwrap_or_else(failure)
}

/// Each library is the container that was registered, if one was, and its name.
pub fn link(mut arguments: Vec<String>, libraries: Vec<(Option<Vec<u8>>, String)>) -> Reply {
    let mut files = Vec::new();
    for (bytes, name) in libraries {
        let Some(bytes) = bytes else {
            return failure(format!("no library is registered as `{name}`"));
        };
        // The names stand for paths, which `;` would split.
        files.push((format!("[{}]", name.replace([';', '/', '\\'], "_")), bytes));
    }
    let Some((_, source)) = files.first().cloned() else {
        return failure("there is nothing to link".into());
    };
    arguments.push("-link".into());
    arguments.extend(files.iter().map(|it| it.0.clone()));
    let supply = move |path: &str| {
        let file = files.iter().find(|it| path.ends_with(&it.0));
        file.map(|it| it.1.clone()).ok_or(io::ErrorKind::NotFound.into())
    };
    let call = &Call { arguments: &arguments, source: &source, takes_debug_data: false };
    on_own_thread(|| SESSION.compile(call, Box::new(supply)), || {}).unwrap_or_else(failure)
}

pub fn judge(container: &[u8], only_root_signature: bool) -> Judgement {
    let work = || SESSION.validator.judge(container, only_root_signature);
    on_own_thread(work, || {}).unwrap_or_else(Judgement::Invalid)
}

fn failure(message: String) -> Reply {
    Reply::failure(Status::Errors, message)
}

pub fn disassemble(container: &[u8]) -> Reply {
    let work = || match dxil_driver::disassemble(container) {
        Ok(listing) => {
            let outputs = [(Kind::Listing, listing), (Kind::Messages, String::new())]
                .map(|(kind, text)| Output { kind, name: None, bytes: text.into() });
            Reply {
                status: Status::Built,
                primary: Kind::Listing,
                outputs: outputs.into(),
                takeover_note: None,
            }
        }
        Err(error) => Reply::failure(Status::Errors, error.to_string()),
    };
    on_own_thread(work, || {}).unwrap_or_else(failure)
}

/// An error is a message for the user.
pub fn on_own_thread<T: Send>(
    work: impl FnOnce() -> T + Send,
    meanwhile: impl FnOnce(),
) -> Result<T, String> {
    thread::scope(|scope| {
        let worker = dxil_driver::stack::thread().spawn_scoped(scope, || {
            reset_floating_point();
            work()
        });
        meanwhile();
        let worker = worker.map_err(|error| format!("cannot start a thread: {error}"))?;
        worker.join().map_err(|_| "a bug in the compiler stopped this call".to_owned())
    })
}

/// A thread inherits its parent's mode, and games flush denormals to zero, which would change
/// what constants fold to.
fn reset_floating_point() {
    // SAFETY: this is the mode that Rust assumes.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!("ldmxcsr [{}]", in(reg) &0x1f80_u32, options(nostack, readonly));
    }
    // SAFETY: the same.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("msr fpcr, xzr", options(nostack, nomem));
    }
}
