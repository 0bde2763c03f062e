//! Every thread that compiles has the stack that the compiler's limits on nesting assume.

use std::thread;

/// The program gives its main thread as much.
pub const SIZE: usize = 64 << 20;

/// A builder for a thread that may compile.
pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(SIZE)
}
