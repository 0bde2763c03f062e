//! A scratch folder to run the program in.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dxil-incr");
/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Project {
    root: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// A process that is killed when this is dropped.
pub struct Background(pub Child);

/// The lines that a process writes.
pub struct Lines(Receiver<String>);

impl Project {
    pub fn new() -> Project {
        Project { root: TempDir::new().unwrap() }
    }

    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project::new();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    /// As careful editors save.
    pub fn write_by_rename(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.write("saving", bytes);
        // Wine replaces no file that is open, as it is for a moment when a watcher looks at it.
        wait_until(|| match fs::rename(self.path("saving"), self.path(path)) {
            Err(error) if cfg!(windows) && error.kind() == std::io::ErrorKind::PermissionDenied => {
                false
            }
            renamed => renamed.map(|()| true).unwrap(),
        });
    }

    /// Replaces whatever is at `path`.
    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path("linking")).unwrap();
        fs::rename(self.path("linking"), self.path(path)).unwrap();
    }

    /// A shell script. Another process writes it, as a thread that forks meanwhile would keep it busy.
    #[cfg(unix)]
    pub fn write_script(&self, path: &str, text: &str) {
        self.write("script", format!("#!/bin/sh\n{text}"));
        let install = "cp script saving && chmod +x saving && mv saving \"$0\" && rm script";
        Run::of(self.tool("sh").args(["-c", install, path])).succeeds();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    pub fn modified(&self, path: &str) -> SystemTime {
        fs::metadata(self.path(path)).unwrap().modified().unwrap()
    }

    pub fn set_modified(&self, path: &str, time: SystemTime) {
        fs::File::options().write(true).open(self.path(path)).unwrap().set_modified(time).unwrap();
    }

    /// The files under `folder`, from there, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        files_under(&self.path(folder))
    }

    /// Copies a folder of the repository.
    pub fn copy_in(&self, folder: &str) {
        let source = dxil_testkit::checkout().join(folder);
        for name in files_under(&source) {
            self.write(&name, fs::read(source.join(&name)).unwrap());
        }
    }

    /// Where its daemon listens.
    pub fn socket(&self) -> PathBuf {
        let unique = self.root.path().file_name().unwrap().display();
        if cfg!(windows) { format!(r"\\.\pipe\{unique}").into() } else { self.path("socket") }
    }

    /// `program` in this folder, cut off from the user's cache, daemon and jobserver.
    pub fn tool(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if name.starts_with("DXIL_INCR_") && name != "DXIL_INCR_TOOLS"
                || name.ends_with("FLAGS")
                || name == "MAKELEVEL"
            {
                command.env_remove(&*name);
            }
        }
        command
            .current_dir(self.path(""))
            .env("DXIL_INCR_SOCKET", self.socket())
            .env("DXIL_INCR_DAEMON_IDLE", "300");
        command.env("TMPDIR", self.path("")).env("NO_PROXY", "127.0.0.1").stdin(Stdio::null());
        command
    }

    /// The program with these space-separated arguments. Only `build` and `cache` get a cache.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.tool(PROGRAM);
        command.args(arguments.split_whitespace());
        if arguments.split(' ').any(|word| matches!(word, "build" | "cache")) {
            command.env("DXIL_INCR_CACHE", self.path("cache"));
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs with `--json`, whatever the exit status.
    pub fn report(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }

    /// The container that a plain, fresh run makes.
    pub fn plain(&self, arguments: &str) -> Vec<u8> {
        self.run(&format!("{arguments} -o -")).succeeds().stdout
    }

    /// Starts the program, and returns its standard output and standard error.
    pub fn start(&self, arguments: &str) -> (Background, Lines, Lines) {
        Background::start(&mut self.command(arguments))
    }
}

impl Background {
    pub fn start(command: &mut Command) -> (Background, Lines, Lines) {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) =
            (Lines::of(child.stdout.take().unwrap()), Lines::of(child.stderr.take().unwrap()));
        (Background(child), stdout, stderr)
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if cfg!(windows) || self.path("socket").exists() {
            self.run("daemon stop");
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        Run::with_input(command, b"")
    }

    pub fn with_input(command: &mut Command, input: &[u8]) -> Run {
        let output = dxil_testkit::process::output(command, input).unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Run { status: output.status.code(), stdout: output.stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Run {
        assert_eq!(self.status, Some(0), "{}{}", self.text(), self.stderr);
        self
    }

    /// Checks the exit status, and that standard error holds `words`.
    #[track_caller]
    pub fn fails(self, status: i32, words: &str) -> Run {
        assert!(
            self.status == Some(status) && self.stderr.contains(words),
            "{:?}: {}",
            self.status,
            self.stderr
        );
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.text(), self.stderr))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Lines {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(stream)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Lines(receiver)
    }

    #[track_caller]
    pub fn next(&self) -> String {
        self.0.recv_timeout(DEADLINE).expect("another line")
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.next()).unwrap()
    }

    /// The last of the lines that have come so far.
    #[cfg(unix)]
    pub fn latest(&self) -> Option<String> {
        self.0.try_iter().last()
    }

    /// Skips to the line that holds `words`.
    #[track_caller]
    pub fn find(&self, words: &str) -> String {
        loop {
            let line = self.next();
            if line.contains(words) {
                return line;
            }
        }
    }
}

/// A report's built, cached, failed and written.
pub fn counts(report: &Value) -> [u64; 4] {
    ["built", "cached", "failed", "written"].map(|field| report[field].as_u64().unwrap())
}

/// How often a report says that functions were parsed and lowered.
pub fn parsed_and_lowered(report: &Value) -> [u64; 2] {
    ["parse_function", "lower_function"].map(|query| report["executed"][query].as_u64().unwrap())
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < DEADLINE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub fn signal(pid: u32, signal: rustix::process::Signal) {
    let pid = rustix::process::Pid::from_raw(pid as i32).unwrap();
    rustix::process::kill_process(pid, signal).unwrap();
}

fn files_under(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| file.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/"))
        .collect()
}
