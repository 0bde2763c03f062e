//! A lowered module as text that today's LLVM reads back.

mod tables;

use dxil_ir::{Constant, Dialect, Global, Linkage, Module, Type, print_module};
use dxil_spec::{Resource, ShaderFlags, Signatures, Target};

/// What the comments above the module describe.
#[derive(Clone, Copy, Debug)]
pub struct Tables<'a> {
    pub flags: ShaderFlags,
    /// `None` for a library.
    pub signatures: Option<&'a Signatures>,
    pub resources: &'a [Resource],
}

/// The text of `--filetype asm`. `module` is lowered, and still has the input's triple.
pub fn listing(module: &Module, tables: Tables<'_>) -> String {
    tables.to_string() + &modern_text(module)
}

/// The text of `--print embedded`: `module` with a global for each part's name and data.
pub fn embedded<'a>(
    mut module: Module,
    parts: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> String {
    let mut used = Vec::new();
    for (section, data) in parts {
        let initializer = Constant::bytes(data);
        let name = format!("dx.{}", section.to_lowercase());
        let global = Global {
            linkage: Linkage::Private,
            is_constant: true,
            align: 4,
            section: Some(section.into()),
            initializer: Some(initializer.clone()),
            ..Global::new(name.into(), initializer.ty)
        };
        used.push(global.address());
        module.globals.push(global);
    }
    // Nothing else refers to the parts, and LLVM would drop them.
    let ty = Type::array(Type::PTR, used.len() as u64);
    module.globals.push(Global {
        linkage: Linkage::Appending,
        section: Some("llvm.metadata".into()),
        initializer: Some(Constant::aggregate(ty, used)),
        ..Global::new("llvm.compiler.used".into(), ty)
    });
    modern_text(&module)
}

/// LLVM now refuses the layout that goes with minimum precision, where `i8` is aligned to 32 bits.
fn modern_text(module: &Module) -> String {
    let refused = Target::dxil_data_layout(false);
    print_module(module, Dialect::OpaquePointers).replacen(
        refused,
        &refused.replace("i8:32", "i8:8"),
        1,
    )
}
