//! What a compile is asked to do.

/// Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    #[doc(hidden)]
    pub emit: Emit,
    /// Replaces the target triple of IR.
    pub triple: Option<String>,
    /// Optimises only as far as valid DXIL demands (`-O0`, `-Od`).
    pub disable_optimizations: bool,
    /// Also checks the functions that nothing reaches.
    pub check_all: bool,
    /// Fills in [`Output::explanation`](crate::Output::explanation).
    pub explain: bool,
    /// The most threads to use, or 0 for as many as pay. Never changes the output.
    pub threads: usize,
    pub hlsl: HlslOptions,
    /// `-Zi`: an object also gets the parts `ILDB`, with lines, variables and sources, and `ILDN`.
    pub debug_info: Option<DebugInfo>,
}

impl Options {
    /// Whether the output has the program a second time, with its debug info.
    pub(crate) fn has_debug_program(&self) -> bool {
        self.emit == Emit::Object
            && self.debug_info.as_ref().is_some_and(|it| it.pdb != Some(Pdb::Slim))
    }
}

/// What debug info records besides the program and its sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugInfo {
    /// The file in which a debugger looks for it; the program's hash and `.pdb` if absent.
    pub name: Option<String>,
    /// The command line, with which a debugger can compile the shader again.
    pub arguments: Vec<String>,
    /// `-Zss`: the shader's hash covers the sources too.
    pub hashes_source: bool,
    /// Fills in [`Output::pdb`](crate::Output::pdb).
    pub pdb: Option<Pdb>,
    /// The caller edits the container and signs it, so its digest says only whether it may.
    #[doc(hidden)]
    pub is_unfinished: bool,
}

/// What a PDB holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pdb {
    /// The program with its debug info, and the sources and arguments.
    Full,
    /// `-Qsource_in_debug_module`: the same, with the sources only within the debug info.
    SourceInModule,
    /// `-Zs`: only the sources, the arguments and the reflection. The object gets no `ILDB`.
    Slim,
}

/// What a compile returns.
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
    /// `-HV`: 2016, 2017, 2018, 2021, or 2029 for 202x; 2021 if absent.
    pub version: Option<u32>,
    /// `-enable-16bit-types`.
    pub native_16bit: bool,
    /// `-Zpr`.
    pub row_major: bool,
    /// `-Gis`.
    pub ieee_strict: bool,
    /// `-denorm`.
    pub denormals: Denormals,
    /// `-all-resources-bound`.
    pub all_resources_bound: bool,
    /// `-res-may-alias`.
    pub resources_may_alias: bool,
    /// For branches without a hint: `-Gfp` is true, and `-Gfa` false.
    pub prefer_flow_control: Option<bool>,
    /// `-pack-optimized`.
    pub pack_optimized: bool,
    /// `-auto-binding-space`.
    pub default_space: Option<u32>,
    /// `-rootsig-define`: the name of the macro.
    pub root_signature_macro: Option<String>,
    /// `-force-rootsig-ver`, as `(1, 0)`; 1.1 if absent.
    pub root_signature_version: Option<(u32, u32)>,
    /// `-validator-version`, as `(1, 8)`.
    pub validator_version: Option<(u32, u32)>,
    /// `-default-linkage external`: a library exports every function that isn't `static`.
    pub export_all: bool,
    /// `-exports`, once for each list such as `a;b=c`.
    pub exports: Vec<String>,
    /// `-export-shaders-only`.
    pub exports_shaders_only: bool,
    /// `-enable-payload-qualifiers` or `-disable-payload-qualifiers`; on from Shader Model 6.7 if absent.
    pub payload_qualifiers: Option<bool>,
    /// `-Gec`: writable globals, and the semantics of Direct3D 9. It implies `-HV 2016`.
    pub backward_compatible: bool,
    /// `-flegacy-macro-expansion`.
    pub legacy_macro_expansion: bool,
    /// `-flegacy-resource-reservation`.
    pub legacy_resource_reservation: bool,
    /// `-precise-output`, once for each semantic.
    pub precise_outputs: Vec<String>,
    /// `-ignore-line-directives`.
    pub ignore_line_directives: bool,
    /// `-import-binding-table`: the file's text.
    pub binding_table: Option<String>,
    /// `-binding-table-define`: the macro that holds such a text.
    pub binding_table_macro: Option<String>,
}

impl HlslOptions {
    /// Whether the output is only input for the linker.
    pub(crate) fn is_unlowered(&self) -> bool {
        self.profile == "lib_6_x"
    }

    pub(crate) fn checked_profile(&self) -> &str {
        if self.is_unlowered() { "lib_6_9" } else { &self.profile }
    }

    /// Whether the program is all that the front end's keys say.
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_unlowered() && self.binding_table.is_none() && self.binding_table_macro.is_none()
    }
}

/// What 32-bit arithmetic does with denormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Denormals {
    /// Whatever the hardware likes.
    #[default]
    Any,
    Preserve,
    FlushToZero,
}
