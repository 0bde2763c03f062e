//! Where a command's text goes: to the standard streams, or into a worker's response.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use dxil_driver::Failure;

pub enum Console {
    Streams,
    Captured(Mutex<Vec<u8>>),
}

impl Console {
    /// Writes a line for people to standard error.
    pub fn say(&self, line: impl Display) {
        // There is nowhere left to report that standard error is closed.
        _ = self.write(io::stderr(), format!("{line}\n").as_bytes());
    }

    pub fn warn(&self, message: impl Display) {
        self.say(format_args!("dxil-incr: warning: {message}"));
    }

    /// Writes a command's result to standard output.
    pub fn print(&self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.write(io::stdout(), bytes.as_ref())
            .map_err(|error| Failure::error(format!("cannot write to standard output: {error}")))
    }

    /// Whether messages go to a terminal that takes escape codes. Windows' must be told to.
    pub fn is_terminal(&self) -> bool {
        matches!(self, Console::Streams)
            && io::stderr().is_terminal()
            && anstyle_query::windows::enable_ansi_colors() != Some(false)
    }

    pub fn captured(&self) -> String {
        match self {
            Console::Streams => String::new(),
            Console::Captured(text) => String::from_utf8_lossy(&text.lock().unwrap()).into_owned(),
        }
    }

    fn write(&self, mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
        match self {
            Console::Streams => stream.write_all(bytes).and_then(|()| stream.flush()),
            Console::Captured(text) => text.lock().unwrap().write_all(bytes),
        }
    }
}

/// `1 shader`, `2 shaders`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few `items`, and how many more there are.
pub fn abridged(items: &[impl Display]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<_> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
