//! Sharing the back end's work between sources that are one program: other permutations, and other
//! versions of the files. Only messages and debug info tell them apart, and those are made anew.

use std::sync::Arc;

use dxil_hlsl::Loc;
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::debug_info::Debuggable;
use crate::hlsl::Fingerprint;
use crate::queries::prepared::PreparedFunctions;

/// What compilers can share of the work on single declarations. Its clones share too.
#[derive(Clone, Default)]
pub struct SharedDatabase {
    pub(crate) front_end: dxil_hlsl::Database,
    pub(crate) prepared: Arc<PreparedFunctions>,
}

/// What the back end made of a module. It holds no position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub(crate) warnings: Vec<dxil_diagnostic::Diagnostic<Loc>>,
    pub(crate) debug: Option<Debuggable>,
}

/// One build of this crate makes equal programs for equal keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProgramKey {
    module: dxil_hlsl::Key,
    emit: u8,
    has_debug_info: bool,
}

impl ProgramKey {
    pub(crate) fn new(module: dxil_hlsl::Key, options: &Options) -> ProgramKey {
        ProgramKey { module, emit: options.emit as u8, has_debug_info: options.has_debug_program() }
    }
}

/// Where a compile looks before it lowers anything.
pub trait Programs {
    /// Of the shader's last compile, with the same path and options.
    fn fingerprint(&self) -> Option<&Fingerprint>;

    /// What that compile made.
    fn earlier(&mut self, key: ProgramKey) -> Option<Program>;

    /// What another shader made, or else what `build` does.
    fn get_or_build(
        &mut self,
        key: ProgramKey,
        build: &mut dyn FnMut() -> Option<Program>,
    ) -> Option<Program>;
}
