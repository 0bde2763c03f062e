//! Shader flags, and the feature bits that the runtime reads in their place.

bitflags::bitflags! {
    /// The flags in an entry's metadata.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ShaderFlags: u64 {
        const DISABLE_OPTIMIZATIONS = 1 << 0;
        const DISABLE_MATH_REFACTORING = 1 << 1;
        const DOUBLES = 1 << 2;
        const EARLY_DEPTH_STENCIL = 1 << 3;
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 4;
        const LOW_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const MSAD = 1 << 7;
        const ALL_RESOURCES_BOUND = 1 << 8;
        const VIEWPORT_AND_RT_ARRAY_INDEX = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const STENCIL_REF = 1 << 11;
        const TILED_RESOURCES = 1 << 12;
        const TYPED_UAV_LOAD_ADDITIONAL_FORMATS = 1 << 13;
        const LEVEL_9_COMPARISON_FILTERING = 1 << 14;
        const UAVS_64 = 1 << 15;
        const UAVS_AT_EVERY_STAGE = 1 << 16;
        const RAW_AND_STRUCTURED_VIA_SHADER_4X = 1 << 17;
        const ROVS = 1 << 18;
        const WAVE_OPS = 1 << 19;
        const INT64_OPS = 1 << 20;
        const VIEW_ID = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        const NATIVE_LOW_PRECISION = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAYTRACING_TIER_1_1 = 1 << 25;
        const SAMPLER_FEEDBACK = 1 << 26;
        const ATOMIC_INT64_ON_TYPED_RESOURCE = 1 << 27;
        const ATOMIC_INT64_ON_GROUP_SHARED = 1 << 28;
        const DERIVATIVES_IN_MESH_AND_AMPLIFICATION = 1 << 29;
        const RESOURCE_HEAP_INDEXING = 1 << 30;
        const SAMPLER_HEAP_INDEXING = 1 << 31;
        const ATOMIC_INT64_ON_HEAP_RESOURCE = 1 << 32;
        const RESOURCES_MAY_NOT_ALIAS = 1 << 33;
        const ADVANCED_TEXTURE_OPS = 1 << 34;
        const WRITABLE_MSAA_TEXTURES = 1 << 35;
        const SAMPLE_CMP_GRADIENT_OR_BIAS = 1 << 37;
        const EXTENDED_COMMAND_INFO = 1 << 38;
        /// Of a library's functions only, from validator 1.8; never in an entry's metadata.
        const USES_DERIVATIVES = 1 << 39;
        /// As `USES_DERIVATIVES`: the function syncs its group or touches groupshared memory.
        const REQUIRES_GROUP = 1 << 40;
    }
}

/// The feature bits of the SFI0 and RDAT parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub u64);

const MINIMUM_PRECISION_BIT: u32 = 4;
const NATIVE_LOW_PRECISION_BIT: u32 = 18;

/// Each feature's bit, the flags that all must be set for it, and what listings call it.
#[rustfmt::skip]
const FEATURES: &[(u32, ShaderFlags, &str)] = &[
    (0, ShaderFlags::DOUBLES, "Double-precision floating point"),
    (1, ShaderFlags::RAW_AND_STRUCTURED_VIA_SHADER_4X, "Raw and Structured buffers"),
    (2, ShaderFlags::UAVS_AT_EVERY_STAGE, "UAVs at every shader stage"),
    (3, ShaderFlags::UAVS_64, "64 UAV slots"),
    (MINIMUM_PRECISION_BIT, ShaderFlags::LOW_PRECISION, "Minimum-precision data types"),
    (5, ShaderFlags::DOUBLE_EXTENSIONS, "Double-precision extensions for 11.1"),
    (6, ShaderFlags::MSAD, "Shader extensions for 11.1"),
    (7, ShaderFlags::LEVEL_9_COMPARISON_FILTERING, "Comparison filtering for feature level 9"),
    (8, ShaderFlags::TILED_RESOURCES, "Tiled resources"),
    (9, ShaderFlags::STENCIL_REF, "PS Output Stencil Ref"),
    (10, ShaderFlags::INNER_COVERAGE, "PS Inner Coverage"),
    (11, ShaderFlags::TYPED_UAV_LOAD_ADDITIONAL_FORMATS, "Typed UAV Load Additional Formats"),
    (12, ShaderFlags::ROVS, "Raster Ordered UAVs"),
    (13, ShaderFlags::VIEWPORT_AND_RT_ARRAY_INDEX, "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer"),
    (14, ShaderFlags::WAVE_OPS, "Wave level operations"),
    (15, ShaderFlags::INT64_OPS, "64-Bit integer"),
    (16, ShaderFlags::VIEW_ID, "View Instancing"),
    (17, ShaderFlags::BARYCENTRICS, "Barycentrics"),
    (NATIVE_LOW_PRECISION_BIT, ShaderFlags::LOW_PRECISION.union(ShaderFlags::NATIVE_LOW_PRECISION), "Use native low precision"),
    (19, ShaderFlags::SHADING_RATE, "Shading Rate"),
    (20, ShaderFlags::RAYTRACING_TIER_1_1, "Raytracing tier 1.1 features"),
    (21, ShaderFlags::SAMPLER_FEEDBACK, "Sampler feedback"),
    (22, ShaderFlags::ATOMIC_INT64_ON_TYPED_RESOURCE, "64-bit Atomics on Typed Resources"),
    (23, ShaderFlags::ATOMIC_INT64_ON_GROUP_SHARED, "64-bit Atomics on Group Shared"),
    (24, ShaderFlags::DERIVATIVES_IN_MESH_AND_AMPLIFICATION, "Derivatives in mesh and amplification shaders"),
    (25, ShaderFlags::RESOURCE_HEAP_INDEXING, "Resource descriptor heap indexing"),
    (26, ShaderFlags::SAMPLER_HEAP_INDEXING, "Sampler descriptor heap indexing"),
    (28, ShaderFlags::ATOMIC_INT64_ON_HEAP_RESOURCE, "64-bit Atomics on Heap Resources"),
    (29, ShaderFlags::ADVANCED_TEXTURE_OPS, "Advanced Texture Ops"),
    (30, ShaderFlags::WRITABLE_MSAA_TEXTURES, "Writeable MSAA Textures"),
    (31, ShaderFlags::SAMPLE_CMP_GRADIENT_OR_BIAS, "SampleCmp with gradient or bias"),
    (32, ShaderFlags::EXTENDED_COMMAND_INFO, "Extended command info"),
    (40, ShaderFlags::USES_DERIVATIVES, "Function uses derivatives"),
    (41, ShaderFlags::REQUIRES_GROUP, "Function requires a thread group"),
];

impl ShaderFlags {
    pub fn features(self) -> Features {
        let needed = FEATURES.iter().filter(|(_, flags, _)| self.contains(*flags));
        let mut bits = needed.fold(0, |bits, (bit, ..)| bits | 1 << bit);
        if bits & 1 << NATIVE_LOW_PRECISION_BIT != 0 {
            bits &= !(1 << MINIMUM_PRECISION_BIT);
        }
        Features(bits)
    }
}

impl Features {
    /// What listings call each feature that is set.
    pub fn descriptions(self) -> impl Iterator<Item = &'static str> {
        FEATURES.iter().filter(move |(bit, ..)| self.0 & 1 << bit != 0).map(|&(.., text)| text)
    }
}
