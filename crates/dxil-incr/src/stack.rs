//! Every thread that compiles has the stack that the compiler's limits on nesting assume.

use std::thread;

/// `build.rs` gives the main thread as much, where the linker decides that.
const SIZE: usize = 64 << 20;

pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(SIZE)
}

/// Linux grows the main stack on demand, up to a limit that a process may raise for itself.
pub fn enlarge_main() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Stack);
        let wanted = maximum.unwrap_or(u64::MAX).min(SIZE as u64);
        _ = setrlimit(
            Resource::Stack,
            Rlimit { current: current.map(|size| size.max(wanted)), maximum },
        );
    }
}
