//! Runs jobs in `dxil-run` processes.

use std::fmt;
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;

use nanoserde::{DeBin, SerBin};

use crate::job::{Job, Outcome, Reply, Work};
use crate::process::TIME_LIMIT;
use crate::server::Pool;
use crate::{Case, Error, Tool, tools_dir};

/// Why a job gave no result. It is the container's fault unless DXC's container shares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunError {
    /// dxil-spirv refused a container, or crashed on it.
    Convert(String),
    /// lavapipe refused the work, or crashed.
    Driver(String),
    TimedOut,
}

/// Each shader runs once, so optimising its machine code only costs time.
static QUICK: Pool = Pool::new(|| {
    let mut command = command();
    command.env("GALLIVM_PERF", "nopt");
    command
});

/// Runs a job on lavapipe. Waves have 8 lanes. Needs [`Tool::Runner`].
pub fn run(job: &Job) -> Result<Outcome, RunError> {
    static OPTIMISING: Pool = Pool::new(command);
    let reply = match last_reply(&QUICK, job) {
        // Without its optimiser, LLVM cannot select instructions for some 64-bit shifts.
        Err(RunError::Driver(_)) => last_reply(&OPTIMISING, job),
        reply => reply,
    };
    match reply? {
        Reply::Done(outcome) => Ok(outcome),
        _ => Err(RunError::Driver("the job has nothing to run".into())),
    }
}

/// What dxil-spirv warns of as it translates a container of any stage. Needs [`Tool::Runner`].
pub fn translate(container: &[u8]) -> Result<Vec<String>, RunError> {
    let job =
        Job { shaders: vec![container.to_vec()], work: Work::Translate, bindings: Vec::new() };
    match last_reply(&QUICK, &job)? {
        Reply::Translated(warnings) => Ok(warnings),
        _ => Err(RunError::Convert("the runner gave no translation".into())),
    }
}

fn last_reply(servers: &Pool, job: &Job) -> Result<Reply, RunError> {
    let server =
        servers.ask(&job.serialize_bin()).map_err(|it| RunError::Driver(it.to_string()))?;
    let mut blame: fn(String) -> RunError = RunError::Convert;
    loop {
        let decode = |bytes: Vec<u8>| {
            Reply::deserialize_bin(&bytes).unwrap_or_else(|error| Reply::Failed(error.to_string()))
        };
        match server.reply().map(decode) {
            Ok(Reply::Converted) => blame = RunError::Driver,
            Ok(reply @ (Reply::Done(_) | Reply::Translated(_))) => {
                servers.keep(server);
                return Ok(reply);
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

fn command() -> Command {
    let lavapipe = tools_dir().join("lavapipe");
    let driver = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    let mut command = Tool::Runner.command();
    command
        .arg(lavapipe.join("lib/libvulkan.so.1"))
        .env("VK_DRIVER_FILES", lavapipe.join(driver))
        // The wave size is a 32nd of this.
        .env("LP_NATIVE_VECTOR_WIDTH", "256")
        .env("LP_NUM_THREADS", "1")
        .env("MESA_SHADER_CACHE_DISABLE", "true");
    command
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
