//! What holds for the whole process: its signals, and its main stack.

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;

use dxil_driver::{Exit, INTERRUPTED};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Makes Ctrl-C cancel everything, so that make's tokens go back and finished work is recorded.
/// A second Ctrl-C ends the process at once.
pub fn catch_interrupts() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(register_handlers);
}

fn register_handlers() {
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers the process just dies, which leaves no partial output either.
        _ = flag::register_conditional_shutdown(
            signal,
            Exit::Interrupted as i32,
            INTERRUPTED.clone(),
        );
        _ = flag::register(signal, INTERRUPTED.clone());
    }
}

/// Makes Ctrl-C say so before it ends the process. A single compile has nothing to record.
#[expect(unsafe_code)]
pub fn announce_interrupts() {
    const MESSAGE: &str = "dxil-incr: interrupted\n";
    let announce = || {
        // Unix stops a thread that may hold the stream's lock. Windows starts one of its own.
        #[cfg(unix)]
        let _ = rustix::io::write(std::io::stderr(), MESSAGE.as_bytes());
        #[cfg(not(unix))]
        let _ = std::io::Write::write_all(&mut std::io::stderr(), MESSAGE.as_bytes());
        _ = low_level::emulate_default_handler(SIGINT);
    };
    // SAFETY: on Unix the handler makes only system calls that a handler may make.
    _ = unsafe { low_level::register(SIGINT, announce) };
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Linux grows the main stack on demand, up to a limit that a process may raise for itself.
pub fn enlarge_stack() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Stack);
        let wanted = maximum.unwrap_or(u64::MAX).min(dxil_driver::stack::SIZE as u64);
        _ = setrlimit(
            Resource::Stack,
            Rlimit { current: current.map(|size| size.max(wanted)), maximum },
        );
    }
}
