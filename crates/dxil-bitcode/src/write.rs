//! The writer. It takes lowered code, in which everything exists in LLVM 3.7, and panics otherwise.
//!
//! A function's block depends only on that function and the [`Layout`], and starts and ends on a
//! word, so a module is the layout's own bytes followed by blocks that were encoded separately.

mod attributes;
mod constants;
pub(crate) mod debug_info;
mod function;
mod layout;
mod metadata;
mod module;
mod needs;
mod stream;

use debug_info::DebugInfo;
use dxil_ir::Module;
pub use layout::{Layout, Outline};
pub use needs::Needs;

/// Encodes a whole module at once. Declarations come from the calls.
pub fn write_module(module: &Module) -> Vec<u8> {
    write_debug_module(module, &DebugInfo::default())
}

pub fn write_debug_module(module: &Module, debug: &DebugInfo<'_>) -> Vec<u8> {
    let bodies = || module.functions.iter().map(|it| &it.body);
    let outline = Outline {
        triple: module.triple.as_deref().unwrap_or_default(),
        data_layout: module.data_layout.as_deref().unwrap_or_default(),
        globals: &module.globals,
        definitions: &module.functions.iter().map(|it| &it.signature).collect::<Vec<_>>(),
        needs: &Needs::merge([&Needs::of(bodies()), &debug.needs(bodies())]),
        named_metadata: &module.named_metadata,
    };
    let layout = Layout::with_debug_info(&outline, debug);
    layout.module(&[&layout.encode_with_debug_info(bodies(), &debug.functions)])
}
