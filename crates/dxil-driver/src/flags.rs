//! Reads the command line of a single compile. It has dxc's and llc's spellings, which no argument
//! parser speaks, so it is read from a table.

mod help;
mod parsed;
mod request;
mod scan;
mod table;
mod words;

pub use self::help::{flag_page, help, long_flags};
pub use self::parsed::{ParsedFlags, for_dxc};
pub use self::request::{Action, Depfile, Request, Settings, compiler_flags};
pub use self::words::{expand_files, quote, split_words};
