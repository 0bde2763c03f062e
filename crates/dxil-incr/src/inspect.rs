//! The `dump` and `dis` commands, which look inside a container from any compiler.

mod bindings;
mod members;
mod outline;
mod parts;

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_ir::{Dialect, print_module};

/// Why a file cannot be shown.
pub type Error = Box<dyn std::error::Error>;

/// The program in a container, or in bare bitcode, as LLVM 3.7 text.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    let bitcode = if bytes.starts_with(b"BC") {
        bytes
    } else {
        let program = Container::parse(bytes)?.program(PartName::PROGRAM)?;
        program.ok_or("the container has no DXIL part")?.bitcode
    };
    Ok(print_module(&dxil_bitcode::read_module(bitcode)?, Dialect::Exact))
}

/// A container's parts, bindings, signatures, flags and digest.
pub fn dump(bytes: &[u8], as_json: bool) -> Result<String, Error> {
    let report = parts::describe(&Container::parse(bytes)?)?;
    Ok(if as_json { format!("{report:#}\n") } else { outline::render(&report) })
}
