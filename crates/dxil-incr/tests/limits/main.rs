//! The limits of `docs/limits.md`. Past one the program refuses, and below it nothing overflows.
//!
//! Each run has a cap on its memory and on its processor time, which a busy machine doesn't use up.
#![cfg(unix)]

mod binary;
mod builds;
mod hlsl;
mod ir;

use std::fs;
use std::process::Command;

/// Deep enough to overflow any stack, and long enough to show work that is quadratic.
const MANY: usize = 100_000;

/// The exit status and the messages. `file` is named last.
fn run(arguments: &str, file: &str, bytes: impl AsRef<[u8]>) -> (Option<i32>, String) {
    const CAPS: &str = "ulimit -c 0; ulimit -d 3145728; ulimit -t 100; exec \"$0\" \"$@\"";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file), bytes).unwrap();
    let mut command = Command::new("/bin/sh");
    command.args(["-c", CAPS, env!("CARGO_BIN_EXE_dxil-incr")]);
    command.args(arguments.split_whitespace()).arg(file).current_dir(&folder);
    let output = command.env_clear().env("DXIL_INCR_CACHE", "off").output().unwrap();
    let mut messages = String::from_utf8_lossy(&output.stderr).into_owned();
    messages.truncate(messages.floor_char_boundary(10_000));
    (output.status.code(), messages)
}

#[track_caller]
fn is_refused((status, messages): (Option<i32>, String), words: &str) {
    assert!(matches!(status, Some(1 | 2)) && messages.contains(words), "{status:?}: {messages}");
}

#[track_caller]
fn is_accepted((status, messages): (Option<i32>, String)) {
    assert_eq!(status, Some(0), "{messages}");
}

/// `line` gets each number below `count`, and the next.
fn chain(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| line(n, n + 1) + "\n").collect()
}

fn nest(count: usize, open: &str, inner: &str, close: &str) -> String {
    open.repeat(count) + inner + &close.repeat(count)
}
