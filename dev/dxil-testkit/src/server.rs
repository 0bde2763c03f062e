//! Judges that answer many questions in one process, because starting costs more than most answers.

use std::io;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use crate::job::{receive_bytes, send_bytes};
use crate::process::{TIME_LIMIT, read_all};

/// The servers of one kind that are waiting. Each exits when this process closes its input.
pub(crate) struct Pool {
    command: fn() -> Command,
    idle: Mutex<Vec<Server>>,
}

pub(crate) struct Server {
    child: Child,
    input: ChildStdin,
    replies: Receiver<Vec<u8>>,
    log: JoinHandle<Vec<u8>>,
}

impl Pool {
    pub(crate) const fn new(command: fn() -> Command) -> Pool {
        Pool { command, idle: Mutex::new(Vec::new()) }
    }

    /// Gives the question to a server. If that survives it, hand it to [`Pool::keep`].
    pub(crate) fn ask(&self, question: &[u8]) -> io::Result<Server> {
        let idle = self.idle.lock().expect("nothing panics under the lock").pop();
        let mut server = idle.map_or_else(|| Server::start((self.command)()), Ok)?;
        // A server that cannot be written to has died, which the wait for its reply shows.
        _ = send_bytes(&mut server.input, question);
        Ok(server)
    }

    pub(crate) fn keep(&self, server: Server) {
        self.idle.lock().expect("nothing panics under the lock").push(server);
    }
}

impl Server {
    fn start(mut command: Command) -> io::Result<Server> {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn()?;
        let input = child.stdin.take().expect("stdin is piped");
        let mut output = child.stdout.take().expect("stdout is piped");
        let errors = child.stderr.take();
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            while receive_bytes(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        Ok(Server { child, input, replies, log: thread::spawn(|| read_all(errors)) })
    }

    pub(crate) fn reply(&self) -> Result<Vec<u8>, RecvTimeoutError> {
        self.replies.recv_timeout(TIME_LIMIT)
    }

    /// Ends the process, and gives the last lines that it printed.
    pub(crate) fn stop(mut self) -> String {
        _ = self.child.kill();
        _ = self.child.wait();
        let log = self.log.join().unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }
}
