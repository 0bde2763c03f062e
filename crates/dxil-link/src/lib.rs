//! The linker. It raises compiled libraries to what a front end makes, and merges those.
//!
//! The back end then sees one module, as after one compile of all the sources.
//!
//! It never lowers code or signs a container.

#![deny(clippy::disallowed_methods)]

mod binding_table;
pub mod debug_info;
mod exports;
mod library;
mod merge;
mod raise;
mod resources;
mod symbols;

use std::sync::Arc;

use dxil_hlsl::{Export, Module};
use dxil_ir::interface::settings::ModuleFlag;
use dxil_ir::{Code, Diagnostic, Name};
use dxil_spec::Target;

pub use self::binding_table::BindingTable;
use self::debug_info::FunctionDebug;
use self::library::Library;
pub use self::library::write_unlowered;

/// Its errors have no place.
type Result<T> = std::result::Result<T, Diagnostic>;

/// What to make of the libraries.
pub struct Request<'a> {
    pub target: Target,
    /// Of a shader.
    pub entry: &'a str,
    /// Of a library. If there are any, only these are kept.
    pub exports: &'a [Export],
    pub exports_shaders_only: bool,
    /// For the resources that have none. It also has a library's resources bound.
    pub default_space: Option<u32>,
    /// Each with whether an option asks for it.
    pub flags: &'a [(ModuleFlag, bool)],
    pub validator_version: Option<(u32, u32)>,
}

pub struct Linked {
    pub module: Module,
    /// Of those of its functions that have any, the roots first.
    pub debug_info: Vec<(Name, Arc<FunctionDebug>)>,
}

/// Remembers the libraries of the last link, so that only those that changed are read again.
#[derive(Default)]
pub struct Linker {
    libraries: Vec<(Vec<u8>, Arc<Library>)>,
    reads_debug_info: bool,
    /// How many the last link had to read.
    pub read_count: u64,
}

impl Linker {
    /// One that takes a library's debug program in place of its code, if it has one.
    pub fn of_debug_programs() -> Linker {
        Linker { reads_debug_info: true, ..Linker::default() }
    }

    /// Each library has a name for messages, and a container.
    pub fn link(&mut self, libraries: &[(&str, &[u8])], request: &Request) -> Result<Linked> {
        self.read_count = 0;
        self.libraries.truncate(libraries.len());
        for (index, &(name, bytes)) in libraries.iter().enumerate() {
            if self.libraries.get(index).is_some_and(|it| it.0 == bytes) {
                continue;
            }
            let library = Library::read(bytes, index, self.reads_debug_info)
                .map_err(|it| within(name, it))?;
            let replaced = index..self.libraries.len().min(index + 1);
            self.libraries.splice(replaced, [(bytes.to_vec(), Arc::new(library))]);
            self.read_count += 1;
        }
        let named = libraries.iter().zip(&self.libraries).map(|(given, it)| (given.0, &*it.1));
        merge::run(&Vec::from_iter(named), request)
    }
}

fn error(message: impl ToString) -> Diagnostic {
    Code::INVALID.error(message.to_string())
}

fn within(name: &str, mut error: Diagnostic) -> Diagnostic {
    error.message = format!("{name}: {}", error.message);
    error
}

/// As the source spells it.
pub fn unmangled(symbol: &str) -> &str {
    // The front end names an internal function after its parameters too.
    dxil_spec::unmangled(symbol).or(symbol.split('(').next()).unwrap_or(symbol)
}
