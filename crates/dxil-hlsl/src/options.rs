//! What the command line says about the meaning of a shader.

/// Everything besides the tokens that decides the IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// As in a triple: `compute`, `pixel`, `library`.
    pub stage: String,
    /// `(6, 6)` for `cs_6_6`.
    pub shader_model: (u32, u32),
    /// `-E`. A library has none.
    pub entry: String,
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
    /// The text of the macro that `-rootsig-define` names, which beats the attribute.
    pub root_signature: Option<String>,
    /// `-force-rootsig-ver`, as `(1, 1)`.
    pub root_signature_version: (u32, u32),
    /// `-default-linkage external`: a library exports every function that isn't `static`.
    pub export_all: bool,
    /// `-Gec`: globals can be written to, and Direct3D 9's semantics are understood.
    pub backward_compatible: bool,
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
    /// `-denorm`: `any`, `preserve` or `ftz`.
    pub denorm: Option<String>,
    /// The hint for branches that have none: `-Gfp` prefers flow control, and `-Gfa` avoids it.
    pub prefer_flow_control: Option<bool>,
    /// `-precise-output`: semantics, in any case.
    pub precise_outputs: Vec<String>,
    /// `-flegacy-resource-reservation`: a written register is kept free even if nothing uses it.
    pub legacy_resource_reservation: bool,
    /// Also check the declarations and bodies that nothing reaches.
    pub check_all: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            stage: "compute".into(),
            shader_model: (6, 0),
            entry: "main".into(),
            hlsl_version: 2021,
            native_16bit: false,
            row_major: false,
            ieee_strict: false,
            default_space: None,
            root_signature: None,
            root_signature_version: (1, 1),
            export_all: false,
            backward_compatible: false,
            disable_optimizations: false,
            resources_may_alias: false,
            pack_optimized: false,
            all_resources_bound: false,
            validator_version: None,
            denorm: None,
            prefer_flow_control: None,
            precise_outputs: Vec::new(),
            legacy_resource_reservation: false,
            check_all: false,
        }
    }
}

impl Options {
    pub fn is_library(&self) -> bool {
        self.stage == "library"
    }
}
