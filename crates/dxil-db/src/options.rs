//! What a compile is asked to do.

/// Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    pub emit: Emit,
    /// Replaces the target triple of IR.
    pub triple: Option<String>,
    /// Optimises only as far as valid DXIL demands (`-O0`, `-Od`).
    pub disable_optimizations: bool,
    /// Also checks the functions that nothing reaches.
    pub check_all: bool,
    /// Fills in [`Output::explanation`](crate::Output::explanation).
    pub explain: bool,
    /// The most threads to use, or 0 for one per core. Never changes the output.
    pub threads: usize,
    pub hlsl: HlslOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// A signed container.
    #[default]
    Object,
    /// Comment tables and the lowered module, as text.
    Assembly,
    /// The bitcode of the container's DXIL part.
    Bitcode,
    /// The module before any lowering, as text.
    Ir,
    /// The lowered module with the container's parts as globals, as text.
    Embedded,
    /// The text of LLVM's `print<dxil-root-signature>`.
    RootSignature,
    /// HLSL after preprocessing.
    Preprocessed,
}

/// The settings that only HLSL has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct HlslOptions {
    /// `-T`, as in `cs_6_6`.
    pub profile: String,
    /// `-E`; `main` if absent.
    pub entry: Option<String>,
    /// `-D`, as names and values.
    pub defines: Vec<(String, String)>,
    /// `-I`.
    pub include_dirs: Vec<String>,
}
