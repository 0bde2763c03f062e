//! The constants that every shader can name without declaring them.

/// Each group is a prefix, and the names under it with their values.
const CONSTANTS: &[(&str, &[(&str, u32)])] = &[
    (
        "RAY_FLAG_",
        &[
            ("NONE", 0),
            ("FORCE_OPAQUE", 1),
            ("FORCE_NON_OPAQUE", 2),
            ("ACCEPT_FIRST_HIT_AND_END_SEARCH", 4),
            ("SKIP_CLOSEST_HIT_SHADER", 8),
            ("CULL_BACK_FACING_TRIANGLES", 0x10),
            ("CULL_FRONT_FACING_TRIANGLES", 0x20),
            ("CULL_OPAQUE", 0x40),
            ("CULL_NON_OPAQUE", 0x80),
            ("SKIP_TRIANGLES", 0x100),
            ("SKIP_PROCEDURAL_PRIMITIVES", 0x200),
            ("FORCE_OMM_2_STATE", 0x400),
        ],
    ),
    ("HIT_KIND_", &[("NONE", 0), ("TRIANGLE_FRONT_FACE", 254), ("TRIANGLE_BACK_FACE", 255)]),
    ("COMMITTED_", &[("NOTHING", 0), ("TRIANGLE_HIT", 1), ("PROCEDURAL_PRIMITIVE_HIT", 2)]),
    ("CANDIDATE_", &[("NON_OPAQUE_TRIANGLE", 0), ("PROCEDURAL_PRIMITIVE", 1)]),
    (
        "STATE_OBJECT_FLAGS_ALLOW_",
        &[
            ("LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 1),
            ("EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 2),
        ],
    ),
    (
        "RAYTRACING_PIPELINE_FLAG_",
        &[
            ("NONE", 0),
            ("SKIP_TRIANGLES", 0x100),
            ("SKIP_PROCEDURAL_PRIMITIVES", 0x200),
            ("ALLOW_OPACITY_MICROMAPS", 0x400),
        ],
    ),
    ("RAYQUERY_FLAG_", &[("NONE", 0), ("ALLOW_OPACITY_MICROMAPS", 1)]),
    (
        "STATE_OBJECT_FLAG_ALLOW_",
        &[
            ("LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 1),
            ("EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 2),
            ("STATE_OBJECT_ADDITIONS", 4),
        ],
    ),
    ("SAMPLER_FEEDBACK_", &[("MIN_MIP", 0), ("MIP_REGION_USED", 1)]),
    (
        "",
        &[
            ("UAV_MEMORY", 1),
            ("GROUP_SHARED_MEMORY", 2),
            ("NODE_INPUT_MEMORY", 4),
            ("NODE_OUTPUT_MEMORY", 8),
            ("ALL_MEMORY", 0xf),
            ("GROUP_SYNC", 1),
            ("GROUP_SCOPE", 2),
            ("DEVICE_SCOPE", 4),
            ("REORDER_SCOPE", 8),
        ],
    ),
];

pub(super) fn constant_names() -> impl Iterator<Item = String> {
    CONSTANTS.iter().flat_map(|(prefix, all)| all.iter().map(move |it| format!("{prefix}{}", it.0)))
}

/// The value of a predefined `uint`.
pub(super) fn constant(name: &str) -> Option<u32> {
    CONSTANTS.iter().find_map(|(prefix, values)| {
        let rest = name.strip_prefix(prefix)?;
        values.iter().find(|&&(name, _)| name == rest).map(|&(_, value)| value)
    })
}
