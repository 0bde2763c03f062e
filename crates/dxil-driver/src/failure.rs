//! How a command ends.

use std::fmt;

/// The exit statuses, the gravest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// No status: a response file has changed under `--watch`, so the command starts over.
    Restart = -1,
    Success = 0,
    Errors = 1,
    Usage = 2,
    Crash = 101,
    Interrupted = 130,
}

/// What stops a whole command, as opposed to one shader.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub exit: Exit,
    /// `FILE:LINE:COLUMN`, where a file is at fault.
    pub place: Option<String>,
    pub message: String,
}

impl Failure {
    /// The command line is wrong.
    pub fn usage(message: impl Into<String>) -> Failure {
        Failure { exit: Exit::Usage, place: None, message: message.into() }
    }

    /// The command is right, but can't be carried out.
    pub fn error(message: impl Into<String>) -> Failure {
        Failure { exit: Exit::Errors, place: None, message: message.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", self.place.as_deref().unwrap_or("dxil-incr"), self.message)
    }
}
