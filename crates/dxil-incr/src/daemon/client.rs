//! Asks the daemon, starts it if need be, and gives up on one that is silent.

use std::io::{self, BufReader, Read, Write};
use std::process::{self, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use dxil_driver::{Cancel, IDENTITY, Job, Outcome, Verdict};
use interprocess::local_socket::Stream;

use super::protocol::{self, Command, Compile, HEARTBEAT, Reply};
use super::socket::{self, Address};

/// A daemon that is silent for so long counts as stuck.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Client {
    /// Once this is set, the rest of the build does without the daemon.
    warning: Mutex<Option<String>>,
}

impl Client {
    /// `None` if the caller must compile by itself.
    pub fn compile(&self, job: Job) -> Option<Outcome> {
        let address = Address::from_environment();
        if self.warning.lock().unwrap().is_some() || address.was_silent_lately() {
            return None;
        }
        let request = Compile {
            identity: IDENTITY.to_owned(),
            folder: job.files.absolute_base().to_str()?.to_owned(),
            shader: job.shader.clone(),
            source_size: job.source.len() as u64,
            options: job.options,
        };
        let (source, place) = (job.source.to_vec(), address.clone());
        let reply = supervise(job.cancel, move |alive| {
            let stream = connect_or_start(&place, &[])?;
            exchange(&stream, &Command::Compile(request), &source, alive)
        });
        let cause = match reply {
            Ok(Reply::Done { outcome, .. }) => return Some(outcome.outcome),
            _ if job.cancel.is_cancelled() => return Some(Outcome::of(Verdict::Cancelled)),
            Ok(Reply::Refused(cause)) => cause,
            Ok(_) => "its answer makes no sense".to_owned(),
            Err(error) => {
                if error.kind() == io::ErrorKind::TimedOut {
                    address.mark_silent();
                }
                error.to_string()
            }
        };
        *self.warning.lock().unwrap() =
            Some(format!("compiled without the daemon at {address}: {cause}"));
        None
    }

    pub fn take_warning(&self) -> Option<String> {
        self.warning.lock().unwrap().take()
    }
}

/// `None` if no daemon is running.
pub fn ask(address: &Address, command: Command) -> io::Result<Option<Reply>> {
    let address = address.clone();
    supervise(&Cancel::default(), move |alive| {
        let Some(stream) = address.connect()? else { return Ok(None) };
        let reply = exchange(&stream, &command, &[], alive)?;
        // The daemon closes the connection last, so a `start` after a `stop` finds the way clear.
        _ = (&stream).read(&mut [0]);
        Ok(Some(reply))
    })
}

/// `limits` are the arguments for a daemon that has to be started.
#[expect(clippy::disallowed_methods, reason = "the daemon is this very compiler")]
pub fn connect_or_start(address: &Address, limits: &[String]) -> io::Result<Stream> {
    if let Some(stream) = address.connect()? {
        return Ok(stream);
    }
    let mut command = process::Command::new(env::current_exe()?);
    command.args(["daemon", "run"]).args(limits).env("DXIL_INCR_SOCKET", address.path());
    // The daemon holds nothing of the build that starts it: no folder, no pipe, no jobserver.
    command.current_dir(env::temp_dir()).env_remove("MAKEFLAGS").env_remove("CARGO_MAKEFLAGS");
    command.env_remove("MFLAGS").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut has_failed = socket::start_detached(&mut command)?;
    let start = Instant::now();
    loop {
        thread::sleep(Duration::from_millis(1).max(start.elapsed() / 4));
        if let Some(stream) = address.connect()? {
            return Ok(stream);
        }
        // One that ends well has found that another client's daemon was first.
        if has_failed() || start.elapsed() > PATIENCE {
            return Err(io::Error::other("it does not start, and `dxil-incr daemon run` says why"));
        }
    }
}

/// `alive` reports a heartbeat, and says whether anyone still waits.
fn exchange(
    mut stream: &Stream,
    command: &Command,
    source: &[u8],
    alive: &dyn Fn() -> bool,
) -> io::Result<Reply> {
    protocol::send(stream, command)?;
    stream.write_all(source)?;
    let mut reader = BufReader::new(stream);
    loop {
        match protocol::receive(&mut reader)? {
            Reply::Working if alive() => {}
            Reply::Done { mut outcome, sizes } => {
                for &(form, size) in &sizes {
                    outcome
                        .outcome
                        .products
                        .push((form, protocol::receive_bytes(&mut reader, size)?.into()));
                }
                return Ok(Reply::Done { outcome, sizes });
            }
            reply => return Ok(reply),
        }
    }
}

/// Runs `talk` on a thread that can be abandoned, as named pipes have no timeouts.
fn supervise<T: Send + 'static>(
    cancel: &Cancel,
    talk: impl FnOnce(&dyn Fn() -> bool) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || _ = sender.send(Some(talk(&|| sender.send(None).is_ok()))))?;
    let mut silence = Duration::ZERO;
    while silence < PATIENCE && !cancel.is_cancelled() {
        match receiver.recv_timeout(HEARTBEAT) {
            Ok(Some(result)) => return result,
            Ok(None) => silence = Duration::ZERO,
            Err(RecvTimeoutError::Timeout) => silence += HEARTBEAT,
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Err(io::Error::new(io::ErrorKind::TimedOut, "it does not answer"))
}
