//! Runs jobs in `dxil-run` processes. One that survives a job is kept for the next, because
//! starting the driver costs more than most shaders do.

use std::process::{Child, ChildStdin, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use crate::job::{Job, Outcome, Reply, receive, send};
use crate::process::{TIME_LIMIT, read_all};
use crate::{Case, Error, Tool, tools_dir};

/// Why a job gave no result. None of these shows by itself that the container is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunError {
    /// dxil-spirv refused a container, or crashed on it. Some valid control flow does that.
    Convert(String),
    /// lavapipe refused the work, or crashed.
    Driver(String),
    TimedOut,
}

/// The servers that are waiting for a job. Each exits when this process closes its input.
static IDLE: Mutex<Vec<Server>> = Mutex::new(Vec::new());

/// Runs a job on lavapipe. Waves have 8 lanes. Needs [`Tool::Runner`].
pub fn run(job: &Job) -> Result<Outcome, RunError> {
    let idle = IDLE.lock().expect("nothing panics under the lock").pop();
    let started = idle.map_or_else(Server::start, Ok);
    let mut server = started.map_err(|error| RunError::Driver(error.to_string()))?;
    // A server that cannot be written to has died, which the wait for its reply shows.
    _ = send(&mut server.input, job);
    let mut blame: fn(String) -> RunError = RunError::Convert;
    loop {
        match server.replies.recv_timeout(TIME_LIMIT) {
            Ok(Reply::Converted) => blame = RunError::Driver,
            Ok(Reply::Done(outcome)) => {
                IDLE.lock().expect("nothing panics under the lock").push(server);
                return Ok(outcome);
            }
            Ok(Reply::Failed(reason)) => return Err(blame(format!("{reason}\n{}", server.stop()))),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(blame(format!("crashed\n{}", server.stop())));
            }
            Err(RecvTimeoutError::Timeout) => {
                server.stop();
                return Err(RunError::TimedOut);
            }
        }
    }
}

/// Dispatches `groups` with `input` at `t0` and `length` zeros at `u0`, and gives `u0`.
pub fn run_words(
    container: &[u8],
    groups: [u32; 3],
    input: &[u32],
    length: usize,
) -> Result<Vec<u32>, RunError> {
    let (input, output) = (input.to_vec(), vec![0; length]);
    Case { dispatch: groups, input, output, ..Case::default() }.run(container)
}

struct Server {
    child: Child,
    input: ChildStdin,
    replies: Receiver<Reply>,
    log: JoinHandle<Vec<u8>>,
}

impl Server {
    fn start() -> io::Result<Server> {
        let lavapipe = tools_dir().join("lavapipe");
        let driver = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
        let mut child = Tool::Runner
            .command()
            .arg(lavapipe.join("lib/libvulkan.so.1"))
            .env("VK_DRIVER_FILES", lavapipe.join(driver))
            // The wave size is a 32nd of this.
            .env("LP_NATIVE_VECTOR_WIDTH", "256")
            .env("LP_NUM_THREADS", "1")
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            // Each shader runs once, so optimising its machine code only costs time.
            .env("GALLIVM_PERF", "nopt")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let input = child.stdin.take().expect("stdin is piped");
        let mut output = child.stdout.take().expect("stdout is piped");
        let errors = child.stderr.take();
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || while receive(&mut output).is_ok_and(|r| sender.send(r).is_ok()) {});
        Ok(Server { child, input, replies, log: thread::spawn(|| read_all(errors)) })
    }

    /// Ends the process, and gives the last lines that it printed.
    fn stop(mut self) -> String {
        _ = self.child.kill();
        _ = self.child.wait();
        let log = self.log.join().unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RunError::Convert(reason) => write!(f, "dxil-spirv: {reason}"),
            RunError::Driver(reason) => write!(f, "lavapipe: {reason}"),
            RunError::TimedOut => write!(f, "the shader did not finish in {TIME_LIMIT:?}"),
        }
    }
}

impl std::error::Error for RunError {}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Error(error.to_string())
    }
}
