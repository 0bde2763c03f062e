//! Runs a program to its end, within a time limit.

use std::io::{Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{Error, Result};

/// Long enough for a machine that is busy with other tests.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Runs `command` with `input` on its standard input. Any exit status is `Ok`.
pub fn output(command: &mut Command, input: &[u8]) -> Result<Output> {
    let program = command.get_program().display().to_string();
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|e| Error(format!("cannot start {program}: {e}")))?;
    let (mut stdin, stdout, stderr) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    let input = input.to_vec();
    // A program may exit without reading all its input.
    thread::spawn(move || stdin.as_mut().map(|stdin| stdin.write_all(&input)));
    thread::spawn(move || {
        let stderr = thread::spawn(|| read_all(stderr));
        sender.send((read_all(stdout), stderr.join().unwrap_or_default()))
    });
    let Ok((stdout, stderr)) = receiver.recv_timeout(TIME_LIMIT) else {
        child.kill()?;
        child.wait()?;
        return Err(Error(format!("{program} did not finish in {TIME_LIMIT:?}")));
    };
    Ok(Output { status: child.wait()?, stdout, stderr })
}

/// The standard output of `command`, or its standard error if it fails.
pub fn bytes(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let Output { status, stdout, stderr } = output(command, input)?;
    let stderr = String::from_utf8_lossy(&stderr);
    match status.code() {
        Some(0) => Ok(stdout),
        Some(_) if !stderr.is_empty() => Err(Error(stderr.into_owned())),
        _ => Err(Error(format!("{} died, {status}\n{stderr}", command.get_program().display()))),
    }
}

/// As [`bytes`], for a program that writes text.
pub fn text(command: &mut Command, input: &[u8]) -> Result<String> {
    Ok(String::from_utf8_lossy(&bytes(command, input)?).into_owned())
}

pub(crate) fn read_all(stream: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut stream) = stream {
        // After an error, what was read is still the best account of the child.
        _ = stream.read_to_end(&mut bytes);
    }
    bytes
}
