//! The `dump` command, which looks inside a container from any compiler.

mod module;
mod outline;
mod parts;

use dxil_container::read::Container;

/// Why a file cannot be shown.
pub type Error = Box<dyn std::error::Error>;

/// A container's parts, bindings, signatures, flags and digest.
pub fn dump(bytes: &[u8], as_json: bool) -> Result<String, Error> {
    let report = parts::describe(&Container::parse(&dxil_container::pdb::unwrap(bytes)?)?)?;
    Ok(if as_json { format!("{report:#}\n") } else { outline::render(&report) })
}
