//! The messages between a client and the daemon, which `docs/daemon.md` describes.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use dxil_driver::{Dependency, Form, JobOptions, LARGEST_SOURCE, Outcome, Shader};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// How often a daemon at work says so.
pub const HEARTBEAT: Duration = Duration::from_millis(100);
const LONGEST_LINE: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    /// The source follows.
    Compile(Compile),
    Status,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Compile {
    pub identity: String,
    /// Absolute. The shader's relative paths start here.
    pub folder: String,
    pub shader: Shader,
    pub source_size: u64,
    #[serde(flatten)]
    pub options: JobOptions,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    Working,
    /// The products follow, in the order of `sizes`.
    Done {
        outcome: Box<Done>,
        sizes: Vec<(Form, u64)>,
    },
    Status(Status),
    Stopping,
    Refused(String),
}

/// An outcome, without its products.
#[derive(Serialize, Deserialize)]
pub struct Done {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Of its dependencies, each path that an `#include` tried, for clients that know no others.
    #[serde(skip_deserializing)]
    pub reads: Vec<Dependency>,
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub identity: String,
    pub pid: u32,
    pub compiles: usize,
    pub warm: usize,
    pub memory: u64,
    pub memory_limit: u64,
}

pub fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    stream.write_all(crate::json_line(message).as_bytes())
}

pub fn receive<T: DeserializeOwned>(stream: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    if stream.take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the connection was closed"));
    }
    Ok(serde_json::from_slice(&line)?)
}

pub fn receive_bytes(stream: &mut impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > LARGEST_SOURCE {
        return Err(io::Error::other("more than the limit of 1 GiB is announced"));
    }
    let mut bytes = vec![0; size as usize];
    stream.read_exact(&mut bytes).map(|()| bytes)
}
