//! The program under test, in a scratch folder, with caps on its memory and time.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dxil_cache::Key;
use dxil_testkit::process;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Where a compile through [`Door::Compile`] writes.
pub const OUTPUT: &str = "output.dxil";
/// The shader that configurations and messages name.
pub const SHADER_FILE: &str = "shader.hlsl";
pub const SHADER: &str = "RWBuffer<uint> Out : register(u0);
[numthreads(1, 1, 1)] void main() { uint2 both = uint3(1, 2, 3); Out[0] = both.x; }\n";

const MEMORY_KIB: u64 = 3 << 20;
/// More than this for one input is a hang. The clock would measure a busy machine.
const PROCESSOR_TIME: Duration = Duration::from_secs(10);
/// For a hang that takes no processor time.
const WAITING_TIME: Duration = Duration::from_secs(600);
/// The magic, with the format's version, and the checksum.
const SEAL_SIZE: usize = 4 + 32;

#[derive(Clone)]
pub struct Input {
    pub door: Door,
    pub file: String,
    pub arguments: Vec<String>,
    pub bytes: Vec<u8>,
}

/// How the bytes reach the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// As a file that the arguments name.
    Command,
    /// The same, and [`OUTPUT`] is a container for the validator.
    Compile,
    /// As the content of an entry in the cache, under a checksum that is right.
    Cache,
    /// On the standard input of a worker.
    Worker,
    /// On a connection to the daemon.
    Daemon,
}

#[derive(PartialEq, Eq)]
pub enum Answer {
    Refused,
    Accepted,
    Compiled(Vec<u8>),
    /// The first line tells one kind from another.
    Fault(String),
}

pub struct Program {
    path: PathBuf,
    server: Option<Server>,
    scratch: TempDir,
    has_cache: bool,
    /// The files of the cache before any damage.
    cache: Vec<(PathBuf, Vec<u8>)>,
    /// What the warm compiler met before the next input.
    pub previous: Vec<u8>,
}

/// A worker or a daemon.
struct Server {
    child: Child,
    lines: Receiver<String>,
}

impl Input {
    pub fn new(door: Door, file: &str, command: &str, bytes: impl Into<Vec<u8>>) -> Input {
        let arguments = command.split_whitespace().map(str::to_owned).collect();
        Input { door, file: file.to_owned(), arguments, bytes: bytes.into() }
    }
}

impl Program {
    pub fn new(path: &Path, has_cache: bool) -> Result<Program> {
        let path = path.canonicalize().with_context(|| path.display().to_string())?;
        let (cache, previous) = Default::default();
        Ok(Program { path, server: None, scratch: TempDir::new()?, has_cache, cache, previous })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn identity(&self) -> Result<String> {
        let version = process::text(self.command().arg("--version"), &[])?;
        Ok(version.split_whitespace().last().unwrap_or_default().to_owned())
    }

    pub fn feed(&mut self, input: &Input) -> Result<Answer> {
        // A mutant may have written over it.
        if input.door != Door::Compile {
            self.restore_shader()?;
        }
        self.previous.clone_from(&input.bytes);
        let answer = match input.door {
            Door::Worker => self.feed_worker(&input.bytes),
            Door::Daemon => self.feed_daemon(&input.bytes),
            Door::Cache => self.damage_cache(input).and_then(|()| self.request(&input.arguments)),
            Door::Command | Door::Compile => {
                fs::write(self.file(&input.file), &input.bytes)?;
                self.request(&input.arguments)
            }
        }?;
        Ok(match answer {
            Answer::Accepted if input.door == Door::Compile => {
                Answer::Compiled(fs::read(self.file(OUTPUT))?)
            }
            Answer::Fault(cause) => {
                self.server = None;
                Answer::Fault(self.last_words()?.unwrap_or(cause))
            }
            answer => answer,
        })
    }

    pub fn output(&mut self, input: &Input) -> Result<Option<Vec<u8>>> {
        Ok(if let Answer::Compiled(bytes) = self.feed(input)? { Some(bytes) } else { None })
    }

    /// What a new process makes of the input that was fed last.
    pub fn compile_clean(&self, input: &Input) -> Result<Option<Vec<u8>>> {
        fs::remove_file(self.file(OUTPUT))?;
        process::output(self.command().args(&input.arguments), &[])?;
        Ok(fs::read(self.file(OUTPUT)).ok())
    }

    /// Runs `build` with an empty cache, and returns the name and content of each entry.
    pub fn fill_cache(&mut self, build: &Input) -> Result<Vec<(String, Vec<u8>)>> {
        _ = fs::remove_dir_all(self.file("cache"));
        ensure!(self.feed(build)? == Answer::Accepted, "the sound configuration does not build");
        let files = walkdir::WalkDir::new(self.file("cache")).sort_by_file_name().into_iter();
        let entries = files.flatten().filter(|file| file.file_name().len() == 64);
        self.cache =
            entries.flat_map(|it| fs::read(it.path()).map(|all| (it.into_path(), all))).collect();
        let content = |(path, sealed): &(PathBuf, Vec<u8>)| {
            (path.display().to_string(), sealed[SEAL_SIZE..].to_vec())
        };
        Ok(self.cache.iter().map(content).collect())
    }

    fn damage_cache(&self, input: &Input) -> Result<()> {
        let hex = &input.file[input.file.len() - 64..];
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16);
        let key: Vec<_> = (0..64).step_by(2).map(byte).collect::<Result<_, _>>()?;
        let checksum = Key::builder("checksum").add(key).add(&input.bytes).finish();
        for (path, sealed) in &self.cache {
            let damaged = [&sealed[..4], checksum.as_ref(), &input.bytes].concat();
            fs::write(path, if path.ends_with(hex) { &damaged } else { sealed })?;
        }
        // With its outputs in place, a build would read the ledger alone.
        if Key::of(&input.bytes).as_ref()[0] < 192 {
            _ = fs::remove_dir_all(self.file("out"));
        }
        Ok(())
    }

    fn request(&mut self, arguments: &[String]) -> Result<Answer> {
        let server = self.server(&["--persistent_worker"])?;
        let stdin = server.child.stdin.as_mut().context("the worker has no input")?;
        stdin.write_all(format!("{}\n", json!({ "arguments": arguments })).as_bytes())?;
        Ok(match server.wait_for(&server.lines) {
            Ok(line) => answer_of(serde_json::from_str::<Value>(&line)?["exitCode"].as_i64()),
            Err(cause) => Answer::Fault(cause),
        })
    }

    fn feed_worker(&self, bytes: &[u8]) -> Result<Answer> {
        Ok(match process::output(self.command().arg("--persistent_worker"), bytes) {
            Err(error) => Answer::Fault(error.0),
            Ok(output) => fault_in(&String::from_utf8_lossy(&output.stderr))
                .map_or(answer_of(output.status.code().map(i64::from)), Answer::Fault),
        })
    }

    fn feed_daemon(&mut self, bytes: &[u8]) -> Result<Answer> {
        let socket = self.file("socket");
        let server = self.server(&["daemon", "run"])?;
        let mut stream = loop {
            match UnixStream::connect(&socket) {
                Ok(stream) => break stream,
                Err(_) if server.child.try_wait()?.is_some() => {
                    return Ok(Answer::Fault("the daemon has ended".into()));
                }
                Err(_) => thread::sleep(Duration::from_millis(10)),
            }
        };
        let (bytes, (sender, receiver)) = (bytes.to_vec(), mpsc::channel());
        thread::spawn(move || {
            // The daemon may refuse, and hang up, before it has read everything.
            _ = stream.write_all(&bytes).and_then(|()| stream.shutdown(Shutdown::Write));
            let mut reply = Vec::new();
            _ = stream.read_to_end(&mut reply);
            sender.send(String::from_utf8_lossy(&reply).into_owned())
        });
        let reply = server.wait_for(&receiver);
        Ok(match self.last_words()?.map_or(reply, Err) {
            Err(cause) => Answer::Fault(cause),
            Ok(reply) if reply.contains(r#""verdict":"built""#) => Answer::Accepted,
            Ok(_) => Answer::Refused,
        })
    }

    /// A campaign has one kind of server, which is started again after each fault.
    fn server(&mut self, arguments: &[&str]) -> Result<&mut Server> {
        if let Some(server) = self.server.take() {
            return Ok(self.server.insert(server));
        }
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(File::create(self.file("stderr"))?).spawn()?;
        let stdout = BufReader::new(child.stdout.take().context("the server has no output")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Ok(self.server.insert(Server { child, lines }))
    }

    /// It finds no other program, and no cache or daemon but its own.
    fn command(&self) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &format!("ulimit -c 0; ulimit -d {MEMORY_KIB}; exec \"$0\" \"$@\"")]);
        command.arg(&self.path).current_dir(self.folder()).env_clear();
        command.env("PATH", self.folder()).env("TMPDIR", self.folder());
        command.env("DXIL_INCR_SOCKET", self.file("socket"));
        command.env("DXIL_INCR_CACHE", if self.has_cache { "cache" } else { "off" });
        command
    }

    fn restore_shader(&self) -> Result<()> {
        if !fs::read(self.file(SHADER_FILE)).is_ok_and(|bytes| bytes == SHADER.as_bytes()) {
            fs::write(self.file(SHADER_FILE), SHADER)?;
        }
        Ok(())
    }

    fn last_words(&self) -> Result<Option<String>> {
        Ok(fault_in(&String::from_utf8_lossy(&fs::read(self.file("stderr")).unwrap_or_default())))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }
}

impl Server {
    fn wait_for<T>(&self, receiver: &Receiver<T>) -> Result<T, String> {
        let (start, mut first) = (Instant::now(), None);
        loop {
            match receiver.recv_timeout(Duration::from_secs(1)) {
                Ok(value) => return Ok(value),
                Err(RecvTimeoutError::Disconnected) => return Err("the process died".into()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let used = self.processor_time().unwrap_or_else(|| start.elapsed());
            if used.saturating_sub(*first.get_or_insert(used)) > PROCESSOR_TIME
                || start.elapsed() > WAITING_TIME
            {
                return Err(format!("a hang, in process {}", self.child.id()));
            }
        }
    }

    /// Only Linux tells, in hundredths of a second.
    fn processor_time(&self) -> Option<Duration> {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).ok()?;
        let fields = status.rsplit(')').next()?.split_whitespace();
        let ticks: u64 = fields.skip(11).take(2).flat_map(str::parse::<u64>).sum();
        Some(Duration::from_millis(ticks * 10))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn answer_of(status: Option<i64>) -> Answer {
    match status {
        Some(0) => Answer::Accepted,
        Some(1 | 2) => Answer::Refused,
        _ => Answer::Fault(format!("the exit status is {status:?}")),
    }
}

/// What Rust's runtime says of a panic, a full stack or a failed allocation.
fn fault_in(stderr: &str) -> Option<String> {
    let marks = ["panicked at", "overflowed its stack", "memory allocation"];
    marks.iter().find_map(|mark| stderr.find(mark)).map(|start| stderr[start..].to_owned())
}
