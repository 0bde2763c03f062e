//! Stops work that nobody waits for any more.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, Once};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::failure::Exit;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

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

type Hook = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    hooks: Mutex<Vec<Hook>>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.cancelled.store(true, SeqCst);
        self.0.hooks.lock().unwrap().iter().for_each(|hook| hook());
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(SeqCst) || is_interrupted()
    }

    /// Runs `work`, which must not unwind. `stop` is called if it is cancelled meanwhile.
    pub fn during<T>(
        &self,
        stop: impl Fn() + Send + Sync + 'static,
        work: impl FnOnce() -> T,
    ) -> T {
        let stop: Hook = Arc::new(stop);
        self.0.hooks.lock().unwrap().push(stop.clone());
        let result = work();
        self.0.hooks.lock().unwrap().retain(|hook| !Arc::ptr_eq(hook, &stop));
        result
    }
}
