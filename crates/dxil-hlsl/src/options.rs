//! What the command line says about the meaning of a shader.

use dxil_ir::Name;
use dxil_spec::{ShaderModel, Stage};
use rustc_hash::FxHashSet;

/// Everything besides the tokens that decides the module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CheckOptions {
    pub stage: Stage,
    /// `-E`. A library has none.
    pub entry: String,
    pub dialect: Dialect,
    /// The text of the macro that `-rootsig-define` names, which beats the attribute.
    pub root_signature: Option<String>,
    /// `-force-rootsig-ver`, as `(1, 1)`.
    pub root_signature_version: (u32, u32),
    /// `-Od`.
    pub disable_optimizations: bool,
    /// `-res-may-alias`.
    pub resources_may_alias: bool,
    /// `-pack-optimized`.
    pub pack_optimized: bool,
    /// `-all-resources-bound`.
    pub all_resources_bound: bool,
    /// `-validator-version`. Without it the back end chooses.
    pub validator_version: Option<(u32, u32)>,
    /// `-flegacy-resource-reservation`: a written register is kept free even if nothing uses it.
    pub legacy_resource_reservation: bool,
    /// Check all of the headers too, as the main file is.
    pub check_all: bool,
    /// `-exports`. Unless it is empty, a library shows nothing else.
    pub exports: Vec<Export>,
}

/// Both are names, or mangled symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Export {
    pub name: String,
    pub function: String,
}

impl Export {
    /// `a;b,c=d` exports `a`, and `d` both as `b` and as `c`.
    pub fn parse(list: &str) -> impl Iterator<Item = Export> {
        let symbol = |text: &str| text.trim().replacen("\\01", "\u{1}", 1);
        list.split(';').flat_map(move |item| {
            let (names, function) =
                item.split_once('=').map_or((item, None), |(a, b)| (a, Some(b)));
            let first = names.split(',').next();
            let function = symbol(function.or(first).unwrap_or_default());
            let names = names.split(',').map(symbol).filter(|it| !it.is_empty());
            names.map(move |name| Export { name, function: function.clone() })
        })
    }

    /// The symbol under which it shows `symbol`, which `taken` gains.
    pub fn show(&self, symbol: &Name, taken: &mut FxHashSet<Name>) -> Result<Name, String> {
        let name = match symbol.split_once('@') {
            _ if self.name == self.function => symbol.clone(),
            Some((_, rest)) if unmangled(&self.name) == self.name => {
                format!("\u{1}?{}@{rest}", self.name).into()
            }
            _ => self.name.as_str().into(),
        };
        let clash = || format!("`-exports` gives two functions the name `{}`", self.name);
        taken.insert(name.clone()).then_some(name).ok_or_else(clash)
    }

    /// The error if no function has its name.
    pub fn undefined(&self) -> String {
        format!("`-exports` names `{}`, which is not defined", self.function)
    }

    /// As the source spells it.
    pub fn function_name(&self) -> &str {
        unmangled(&self.function)
    }
}

pub(crate) fn unmangled(symbol: &str) -> &str {
    dxil_spec::unmangled(symbol).unwrap_or(symbol)
}

/// The options that queries may read. Shaders share work only if they agree on these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    pub shader_model: ShaderModel,
    pub is_library: bool,
    /// `-HV`: 2016, 2017, 2018, 2021, or 2029 for 202x.
    pub hlsl_version: u32,
    /// `-enable-16bit-types`.
    pub native_16bit: bool,
    /// `-Zpr`.
    pub row_major: bool,
    /// `-Gis`.
    pub ieee_strict: bool,
    /// `-auto-binding-space`.
    pub default_space: Option<u32>,
    /// `-default-linkage external`: a library exports every function that isn't `static`.
    pub export_all: bool,
    /// `lib_6_x`, whose exports may take resources.
    pub is_for_linker: bool,
    /// The names of just the functions to export, whatever their declarations say.
    pub exported: Option<Vec<String>>,
    pub has_payload_qualifiers: bool,
    /// `-Gec`: globals can be written to, and Direct3D 9's semantics are understood.
    pub backward_compatible: bool,
    /// `-denorm`: `preserve` or `ftz`.
    pub denorm: Option<&'static str>,
    /// The hint for branches that have none: `-Gfp` prefers flow control, and `-Gfa` avoids it.
    pub prefer_flow_control: Option<bool>,
    /// `-precise-output`: semantics, in any case.
    pub precise_outputs: Vec<String>,
}
