//! Reads the command line of a single compile. It has dxc's and llc's spellings, which no argument
//! parser speaks, so it is read from a table.

mod help;
mod request;
mod scan;
mod table;
mod tuning;
mod words;

pub use self::help::{flag_page, help, long_flags};
pub use self::request::{Action, Depfile, Request, Settings, compiler_flags};
pub use self::tuning::{Tuning, for_dxc};
pub use self::words::{expand_files, quote, split_words};
