//! What it takes to add debug info to a program, wherever its source has moved since.

use std::sync::Arc;

use dxil_hlsl::Loc;
use dxil_hlsl::symbols::{Source, Symbols};
use dxil_ir::{Function, Module, Origin};
use serde::{Deserialize, Serialize};

use super::frames::Frames;
use super::sites::{FunctionSites, Sites};
use super::{surviving, watched};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Debuggable {
    /// Unlike the program's own, it has all names.
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    pub sites: Arc<Sites<Loc>>,
    pub symbols: Arc<Symbols>,
}

impl Debuggable {
    /// `module` is the lowered program, or its watched version. Only a result that `is_kept` can give
    /// its module back later.
    pub fn new(
        mut module: Module,
        source: Source,
        is_watched: bool,
        is_kept: bool,
    ) -> (Debuggable, Module) {
        let mut list = Vec::new();
        let locate = |function: &mut Function| {
            let frames = &mut Frames::new(function, &source, &mut list);
            let assignments = match is_watched {
                true => watched::assignments(function, frames),
                false => surviving::assignments(&function.body, frames),
            };
            let code = function.body.insts().map(|inst| frames.site(function.body[inst].origin));
            FunctionSites {
                code: code.collect(),
                start: frames.site(Origin::default()),
                assignments,
            }
        };
        let functions = module.functions.iter_mut().map(locate).collect();
        module.globals.extend(is_watched.then(watched::nothing));
        let bitcode = if is_kept { dxil_bitcode::write_module(&module) } else { Vec::new() };
        let (sites, symbols) = (Arc::new(Sites { list, functions }), Arc::new(source.symbols));
        (Debuggable { bitcode, sites, symbols }, module)
    }

    pub fn module(&self) -> Module {
        dxil_bitcode::read_module(&self.bitcode).expect("this build wrote it")
    }
}
