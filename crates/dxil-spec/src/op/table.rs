//! The op table: every operation through Shader Model 6.9, one row each.
//!
//! A row reads
//!
//! ```text
//! opcode Name class(operands) result, since N [overloads] [stages] [attributes]
//! ```
//!
//! where `N` stands for Shader Model 6.N and DXIL 1.N. Each list starts with what holds from `N`
//! on, and goes on with `M: value` for each change. [`Overloads::from_letters`] explains the
//! letters. Opcodes that are missing are reserved.

use super::{Attributes, Overloads, Row, Ty};
use crate::Stage::{
    Amplification, AnyHit, Callable, ClosestHit, Domain, Geometry, Hull, Intersection, Library,
    Mesh, Miss, Node, Pixel, RayGeneration, Vertex,
};
use crate::{ShaderModel, StageSet};

const ALL: StageSet = StageSet::ALL;
const REMOVED: StageSet = StageSet::NONE;
const PIXEL: StageSet = StageSet::of(&[Pixel]);
const VERTEX: StageSet = StageSet::of(&[Vertex]);
const GEOMETRY: StageSet = StageSet::of(&[Geometry]);
const HULL: StageSet = StageSet::of(&[Hull]);
const DOMAIN: StageSet = StageSet::of(&[Domain]);
const MESH: StageSet = StageSet::of(&[Mesh]);
const AMPLIFICATION: StageSet = StageSet::of(&[Amplification]);
const NODE: StageSet = StageSet::of(&[Node]);
const ANY_HIT: StageSet = StageSet::of(&[AnyHit]);
const GROUPS: StageSet = StageSet::THREAD_GROUPS;
const PIXEL_LIB: StageSet = PIXEL.with(Library);
const QUADS: StageSet = GROUPS.with(Pixel).with(Library);
const TESSELLATION: StageSet = HULL.with(Domain);
const PRIMITIVES: StageSet = TESSELLATION.with(Geometry);
const RASTER: StageSet = PRIMITIVES.with(Vertex).with(Pixel).with(Mesh);
const RAYS: StageSet = StageSet::RAY_TRACING.with(Library);
const RAY_GENERATION: StageSet = StageSet::of(&[Library, RayGeneration]);
const INTERSECTION: StageSet = StageSet::of(&[Library, Intersection]);
const HITS: StageSet = INTERSECTION.with(AnyHit).with(ClosestHit);
const HITS_AND_MISS: StageSet = HITS.with(Miss);
const TRACERS: StageSet = RAY_GENERATION.with(ClosestHit).with(Miss);
const CALLERS: StageSet = TRACERS.with(Callable);

const EFFECTS: Attributes = Attributes::empty();
const PURE: Attributes = Attributes::READ_NONE;
const READS: Attributes = Attributes::READ_ONLY;
const ARG_MEM: Attributes = Attributes::ARG_MEM_ONLY;
const BARRIER: Attributes = Attributes::NO_DUPLICATE;
const NO_RETURN: Attributes = Attributes::NO_RETURN;
const WAVE: Attributes = Attributes::WAVE;
const GRADIENT: Attributes = Attributes::GRADIENT;
const TRANSLATABLE: Attributes = Attributes::TRANSLATABLE;

macro_rules! ops {
    ($(
        $opcode:literal $name:ident $class:ident($($param:ident)*) $result:ident, since $since:literal
        [$overloads:literal $(, $o_since:literal: $o_later:literal)*]
        [$stages:ident $(, $s_since:literal: $s_later:ident)*]
        [$($attribute:ident)+ $(, $a_since:literal: $($a_later:ident)+)*]
    )*) => {
        /// A DXIL operation. Its discriminant is the opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Op { $($name = $opcode,)* }

        impl Op {
            /// Every op, by rising opcode.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub const fn from_opcode(opcode: u32) -> Option<Self> {
                match opcode {
                    $($opcode => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub const fn row(self) -> &'static Row {
                match self {
                    $(Self::$name => const { &Row {
                        name: stringify!($name),
                        class: stringify!($class),
                        params: &[$(Ty::$param),*],
                        result: Ty::$result,
                        overloads: &[
                            (ShaderModel($since), Overloads::from_letters($overloads)),
                            $((ShaderModel($o_since), Overloads::from_letters($o_later)),)*
                        ],
                        stages: &[
                            (ShaderModel($since), $stages),
                            $((ShaderModel($s_since), $s_later),)*
                        ],
                        attributes: &[
                            (ShaderModel($since), EFFECTS$(.union($attribute))+),
                            $((ShaderModel($a_since), EFFECTS$(.union($a_later))+),)*
                        ],
                    }},)*
                }
            }
        }
    };
}

ops! {
    // Registers of converted DXBC
    0 TempRegLoad tempRegLoad(I32) T, since 0 ["hfwi"] [ALL] [READS]
    1 TempRegStore tempRegStore(I32 T) Void, since 0 ["hfwi"] [ALL] [EFFECTS]
    2 MinPrecXRegLoad minPrecXRegLoad(F32Ptr I32 I8) T, since 0 ["hw"] [ALL] [READS]
    3 MinPrecXRegStore minPrecXRegStore(F32Ptr I32 I8 T) Void, since 0 ["hw"] [ALL] [EFFECTS]

    // Signatures
    4 LoadInput loadInput(I32 I32 I8 I32) T, since 0 ["hfwi"] [ALL] [PURE]
    5 StoreOutput storeOutput(I32 I32 I8 T) Void, since 0 ["hfwi"] [ALL] [EFFECTS]

    // Arithmetic
    6 FAbs unary(T) T, since 0 ["hfd", 9: "hfd<hfd"] [ALL] [PURE]
    7 Saturate unary(T) T, since 0 ["hfd", 9: "hfd<hfd"] [ALL] [PURE]
    8 IsNaN isSpecialFloat(T) TBool, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    9 IsInf isSpecialFloat(T) TBool, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    10 IsFinite isSpecialFloat(T) TBool, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    11 IsNormal isSpecialFloat(T) TBool, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    12 Cos unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    13 Sin unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    14 Tan unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    15 Acos unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    16 Asin unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    17 Atan unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    18 Hcos unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    19 Hsin unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    20 Htan unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    21 Exp unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    22 Frc unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    23 Log unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    24 Sqrt unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    25 Rsqrt unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    26 RoundNe unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    27 RoundNi unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    28 RoundPi unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    29 RoundZ unary(T) T, since 0 ["hf", 9: "hf<hf"] [ALL] [PURE]
    30 Bfrev unary(T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    31 Countbits unaryBits(T) TInt, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    32 FirstbitLo unaryBits(T) TInt, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    33 FirstbitHi unaryBits(T) TInt, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    34 FirstbitSHi unaryBits(T) TInt, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    35 FMax binary(T T) T, since 0 ["hfd", 9: "hfd<hfd"] [ALL] [PURE]
    36 FMin binary(T T) T, since 0 ["hfd", 9: "hfd<hfd"] [ALL] [PURE]
    37 IMax binary(T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    38 IMin binary(T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    39 UMax binary(T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    40 UMin binary(T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    41 IMul binaryWithTwoOuts(T T) TwoI32, since 0 ["i"] [ALL] [PURE]
    42 UMul binaryWithTwoOuts(T T) TwoI32, since 0 ["i"] [ALL] [PURE]
    43 UDiv binaryWithTwoOuts(T T) TwoI32, since 0 ["i"] [ALL] [PURE]
    44 UAddc binaryWithCarryOrBorrow(T T) I32Carry, since 0 ["i"] [ALL] [PURE]
    45 USubb binaryWithCarryOrBorrow(T T) I32Carry, since 0 ["i"] [ALL] [PURE]
    46 FMad tertiary(T T T) T, since 0 ["hfd", 9: "hfd<hfd"] [ALL] [PURE]
    47 Fma tertiary(T T T) T, since 0 ["d", 9: "d<d"] [ALL] [PURE]
    48 IMad tertiary(T T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    49 UMad tertiary(T T T) T, since 0 ["wil", 9: "wil<wil"] [ALL] [PURE]
    50 Msad tertiary(T T T) T, since 0 ["i"] [ALL] [PURE]
    51 Ibfe tertiary(T T T) T, since 0 ["i"] [ALL] [PURE]
    52 Ubfe tertiary(T T T) T, since 0 ["i"] [ALL] [PURE]
    53 Bfi quaternary(T T T T) T, since 0 ["i"] [ALL] [PURE]
    54 Dot2 dot2(T T T T) T, since 0 ["hf"] [ALL] [PURE]
    55 Dot3 dot3(T T T T T T) T, since 0 ["hf"] [ALL] [PURE]
    56 Dot4 dot4(T T T T T T T T) T, since 0 ["hf"] [ALL] [PURE]

    // Resources
    57 CreateHandle createHandle(I8 I32 I32 I1) Handle, since 0 ["v"] [ALL, 6: REMOVED] [READS]
    58 CBufferLoad cbufferLoad(Handle I32 I32) T, since 0 ["hfd8wil"] [ALL] [READS]
    59 CBufferLoadLegacy cbufferLoadLegacy(Handle I32) CBufRet, since 0 ["hfdwil"] [ALL] [READS]
    60 Sample sample(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32) ResRet, since 0 ["hfwi"] [PIXEL_LIB, 6: QUADS] [READS GRADIENT]
    61 SampleBias sampleBias(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32) ResRet, since 0 ["hfwi"] [PIXEL_LIB, 6: QUADS] [READS GRADIENT]
    62 SampleLevel sampleLevel(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    63 SampleGrad sampleGrad(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    64 SampleCmp sampleCmp(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32) ResRet, since 0 ["hf"] [PIXEL_LIB, 6: QUADS] [READS GRADIENT]
    65 SampleCmpLevelZero sampleCmpLevelZero(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32) ResRet, since 0 ["hf"] [ALL] [READS]
    66 TextureLoad textureLoad(Handle I32 I32 I32 I32 I32 I32 I32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    67 TextureStore textureStore(Handle I32 I32 I32 T T T T I8) Void, since 0 ["hfwi"] [ALL] [EFFECTS]
    68 BufferLoad bufferLoad(Handle I32 I32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    69 BufferStore bufferStore(Handle I32 I32 T T T T I8) Void, since 0 ["hfwi"] [ALL] [EFFECTS]
    70 BufferUpdateCounter bufferUpdateCounter(Handle I8) I32, since 0 ["v"] [ALL] [EFFECTS]
    71 CheckAccessFullyMapped checkAccessFullyMapped(T) I1, since 0 ["i"] [ALL] [READS]
    72 GetDimensions getDimensions(Handle I32) Dimensions, since 0 ["v"] [ALL] [READS]
    73 TextureGather textureGather(Handle Handle F32 F32 F32 F32 I32 I32 I32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    74 TextureGatherCmp textureGatherCmp(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32) ResRet, since 0 ["hfwi"] [ALL] [READS]
    75 Texture2DMSGetSamplePosition texture2DMSGetSamplePosition(Handle I32) SamplePos, since 0 ["v"] [ALL] [READS]
    76 RenderTargetGetSamplePosition renderTargetGetSamplePosition(I32) SamplePos, since 0 ["v"] [PIXEL] [READS]
    77 RenderTargetGetSampleCount renderTargetGetSampleCount() I32, since 0 ["v"] [PIXEL] [READS]
    78 AtomicBinOp atomicBinOp(Handle I32 I32 I32 I32 T) T, since 0 ["i", 6: "il"] [ALL] [EFFECTS]
    79 AtomicCompareExchange atomicCompareExchange(Handle I32 I32 I32 T T) T, since 0 ["i", 6: "il"] [ALL] [EFFECTS]

    // Barriers, derivatives and pixel shaders
    80 Barrier barrier(I32) Void, since 0 ["v"] [ALL] [BARRIER]
    81 CalculateLOD calculateLOD(Handle Handle T T T I1) F32, since 0 ["f"] [PIXEL_LIB, 6: QUADS] [READS GRADIENT]
    82 Discard discard(I1) Void, since 0 ["v"] [PIXEL] [EFFECTS]
    83 DerivCoarseX unary(T) T, since 0 ["hf", 9: "hf<hf"] [PIXEL_LIB, 6: QUADS] [PURE GRADIENT]
    84 DerivCoarseY unary(T) T, since 0 ["hf", 9: "hf<hf"] [PIXEL_LIB, 6: QUADS] [PURE GRADIENT]
    85 DerivFineX unary(T) T, since 0 ["hf", 9: "hf<hf"] [PIXEL_LIB, 6: QUADS] [PURE GRADIENT]
    86 DerivFineY unary(T) T, since 0 ["hf", 9: "hf<hf"] [PIXEL_LIB, 6: QUADS] [PURE GRADIENT]
    87 EvalSnapped evalSnapped(I32 I32 I8 I32 I32) T, since 0 ["hf"] [PIXEL] [PURE]
    88 EvalSampleIndex evalSampleIndex(I32 I32 I8 I32) T, since 0 ["hf"] [PIXEL] [PURE]
    89 EvalCentroid evalCentroid(I32 I32 I8) T, since 0 ["hf"] [PIXEL] [PURE]
    90 SampleIndex sampleIndex() T, since 0 ["i"] [PIXEL] [PURE]
    91 Coverage coverage() T, since 0 ["i"] [PIXEL] [PURE]
    92 InnerCoverage innerCoverage() T, since 0 ["i"] [PIXEL] [PURE]

    // Thread ids
    93 ThreadId threadId(I32) T, since 0 ["i"] [GROUPS] [PURE]
    94 GroupId groupId(I32) T, since 0 ["i"] [GROUPS] [PURE]
    95 ThreadIdInGroup threadIdInGroup(I32) T, since 0 ["i"] [GROUPS] [PURE]
    96 FlattenedThreadIdInGroup flattenedThreadIdInGroup() T, since 0 ["i"] [GROUPS] [PURE]

    // Geometry shaders
    97 EmitStream emitStream(I8) Void, since 0 ["v"] [GEOMETRY] [EFFECTS]
    98 CutStream cutStream(I8) Void, since 0 ["v"] [GEOMETRY] [EFFECTS]
    99 EmitThenCutStream emitThenCutStream(I8) Void, since 0 ["v"] [GEOMETRY] [EFFECTS]
    100 GSInstanceID gsInstanceID() T, since 0 ["i"] [GEOMETRY] [PURE]

    // Doubles
    101 MakeDouble makeDouble(I32 I32) T, since 0 ["d"] [ALL] [PURE]
    102 SplitDouble splitDouble(T) SplitDouble, since 0 ["d"] [ALL] [PURE]

    // Tessellation
    103 LoadOutputControlPoint loadOutputControlPoint(I32 I32 I8 I32) T, since 0 ["hfwi"] [TESSELLATION] [PURE]
    104 LoadPatchConstant loadPatchConstant(I32 I32 I8) T, since 0 ["hfwi"] [TESSELLATION] [PURE]
    105 DomainLocation domainLocation(I8) T, since 0 ["f"] [DOMAIN] [PURE]
    106 StorePatchConstant storePatchConstant(I32 I32 I8 T) Void, since 0 ["hfwi"] [HULL] [EFFECTS]
    107 OutputControlPointID outputControlPointID() T, since 0 ["i"] [HULL] [PURE]
    108 PrimitiveID primitiveID() T, since 0 ["i"] [PRIMITIVES] [PURE]

    // Waves and quads
    109 CycleCounterLegacy cycleCounterLegacy() TwoI32, since 0 ["v"] [ALL] [EFFECTS]
    110 WaveIsFirstLane waveIsFirstLane() I1, since 0 ["v"] [ALL] [WAVE]
    111 WaveGetLaneIndex waveGetLaneIndex() I32, since 0 ["v"] [ALL] [READS WAVE]
    112 WaveGetLaneCount waveGetLaneCount() I32, since 0 ["v"] [ALL] [PURE WAVE]
    113 WaveAnyTrue waveAnyTrue(I1) I1, since 0 ["v"] [ALL] [WAVE]
    114 WaveAllTrue waveAllTrue(I1) I1, since 0 ["v"] [ALL] [WAVE]
    115 WaveActiveAllEqual waveActiveAllEqual(T) TBool, since 0 ["hfd18wil", 9: "hfd18wil<hfd18wil"] [ALL] [WAVE]
    116 WaveActiveBallot waveActiveBallot(I1) FourI32, since 0 ["v"] [ALL] [WAVE]
    117 WaveReadLaneAt waveReadLaneAt(T I32) T, since 0 ["hfd18wil", 9: "hfd18wil<hfd18wil"] [ALL] [WAVE]
    118 WaveReadLaneFirst waveReadLaneFirst(T) T, since 0 ["hfd18wil", 9: "hfd18wil<hfd18wil"] [ALL] [WAVE]
    119 WaveActiveOp waveActiveOp(T I8 I8) T, since 0 ["hfd18wil", 9: "hfd18wil<hfd18wil"] [ALL] [WAVE]
    120 WaveActiveBit waveActiveBit(T I8) T, since 0 ["8wil", 9: "8wil<8wil"] [ALL] [WAVE]
    121 WavePrefixOp wavePrefixOp(T I8 I8) T, since 0 ["hfd8wil", 9: "hfd8wil<hfd8wil"] [ALL] [WAVE]
    122 QuadReadLaneAt quadReadLaneAt(T I32) T, since 0 ["hfd18wil", 9: "hfd18wil<hfd18wil"] [QUADS] [WAVE]
    123 QuadOp quadOp(T I8) T, since 0 ["hfd8wil", 9: "hfd8wil<hfd8wil"] [QUADS] [WAVE]

    // Conversions
    124 BitcastI16toF16 bitcastI16toF16(I16) F16, since 0 ["v"] [ALL] [PURE]
    125 BitcastF16toI16 bitcastF16toI16(F16) I16, since 0 ["v"] [ALL] [PURE]
    126 BitcastI32toF32 bitcastI32toF32(I32) F32, since 0 ["v"] [ALL] [PURE]
    127 BitcastF32toI32 bitcastF32toI32(F32) I32, since 0 ["v"] [ALL] [PURE]
    128 BitcastI64toF64 bitcastI64toF64(I64) F64, since 0 ["v"] [ALL] [PURE]
    129 BitcastF64toI64 bitcastF64toI64(F64) I64, since 0 ["v"] [ALL] [PURE]
    130 LegacyF32ToF16 legacyF32ToF16(F32) I32, since 0 ["v"] [ALL] [PURE]
    131 LegacyF16ToF32 legacyF16ToF32(I32) F32, since 0 ["v"] [ALL] [PURE]
    132 LegacyDoubleToFloat legacyDoubleToFloat(F64) F32, since 0 ["v"] [ALL] [PURE]
    133 LegacyDoubleToSInt32 legacyDoubleToSInt32(F64) I32, since 0 ["v"] [ALL] [PURE]
    134 LegacyDoubleToUInt32 legacyDoubleToUInt32(F64) I32, since 0 ["v"] [ALL] [PURE]

    // Wave bit counts
    135 WaveAllBitCount waveAllOp(I1) I32, since 0 ["v"] [ALL] [WAVE]
    136 WavePrefixBitCount wavePrefixOp(I1) I32, since 0 ["v"] [ALL] [WAVE]

    // Shader Models 6.1 and 6.2
    137 AttributeAtVertex attributeAtVertex(I32 I32 I8 I8) T, since 1 ["hfiw"] [PIXEL] [PURE]
    138 ViewID viewID() T, since 1 ["i"] [RASTER] [PURE]
    139 RawBufferLoad rawBufferLoad(Handle I32 I32 I8 I32) ResRet, since 2 ["hfwi", 3: "hfwidl"] [ALL] [READS TRANSLATABLE]
    140 RawBufferStore rawBufferStore(Handle I32 I32 T T T T I8 I32) Void, since 2 ["hfwi", 3: "hfwidl"] [ALL] [TRANSLATABLE]

    // Shader Models 6.3 and 6.4
    141 InstanceID instanceID() T, since 3 ["i"] [HITS] [PURE]
    142 InstanceIndex instanceIndex() T, since 3 ["i"] [HITS] [PURE]
    143 HitKind hitKind() T, since 3 ["i"] [HITS] [PURE]
    144 RayFlags rayFlags() T, since 3 ["i"] [HITS_AND_MISS] [PURE]
    145 DispatchRaysIndex dispatchRaysIndex(I8) T, since 3 ["i"] [RAYS] [PURE]
    146 DispatchRaysDimensions dispatchRaysDimensions(I8) T, since 3 ["i"] [RAYS] [PURE]
    147 WorldRayOrigin worldRayOrigin(I8) T, since 3 ["f"] [HITS_AND_MISS] [PURE]
    148 WorldRayDirection worldRayDirection(I8) T, since 3 ["f"] [HITS_AND_MISS] [PURE]
    149 ObjectRayOrigin objectRayOrigin(I8) T, since 3 ["f"] [HITS] [PURE]
    150 ObjectRayDirection objectRayDirection(I8) T, since 3 ["f"] [HITS] [PURE]
    151 ObjectToWorld objectToWorld(I32 I8) T, since 3 ["f"] [HITS] [PURE]
    152 WorldToObject worldToObject(I32 I8) T, since 3 ["f"] [HITS] [PURE]
    153 RayTMin rayTMin() T, since 3 ["f"] [HITS_AND_MISS] [PURE]
    154 RayTCurrent rayTCurrent() T, since 3 ["f"] [HITS_AND_MISS] [READS]
    155 IgnoreHit ignoreHit() Void, since 3 ["v"] [ANY_HIT] [NO_RETURN]
    156 AcceptHitAndEndSearch acceptHitAndEndSearch() Void, since 3 ["v"] [ANY_HIT] [NO_RETURN]
    157 TraceRay traceRay(Handle I32 I32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32 T) Void, since 3 ["u"] [TRACERS] [EFFECTS]
    158 ReportHit reportHit(F32 I32 T) I1, since 3 ["u"] [INTERSECTION] [EFFECTS]
    159 CallShader callShader(I32 T) Void, since 3 ["u"] [CALLERS] [EFFECTS]
    160 CreateHandleForLib createHandleForLib(T) Handle, since 3 ["u"] [ALL] [READS TRANSLATABLE]
    161 PrimitiveIndex primitiveIndex() T, since 3 ["i"] [HITS] [PURE]
    162 Dot2AddHalf dot2AddHalf(T F16 F16 F16 F16) T, since 4 ["f"] [ALL] [PURE]
    163 Dot4AddI8Packed dot4AddPacked(T I32 I32) T, since 4 ["i"] [ALL] [PURE]
    164 Dot4AddU8Packed dot4AddPacked(T I32 I32) T, since 4 ["i"] [ALL] [PURE]

    // Shader Model 6.5
    165 WaveMatch waveMatch(T) FourI32, since 5 ["hfd8wil", 9: "hfd8wil<hfd8wil"] [ALL] [WAVE]
    166 WaveMultiPrefixOp waveMultiPrefixOp(T I32 I32 I32 I32 I8 I8) T, since 5 ["hfd8wil", 9: "hfd8wil<hfd8wil"] [ALL] [WAVE]
    167 WaveMultiPrefixBitCount waveMultiPrefixBitCount(I1 I32 I32 I32 I32) I32, since 5 ["v"] [ALL] [WAVE]
    168 SetMeshOutputCounts setMeshOutputCounts(I32 I32) Void, since 5 ["v"] [MESH] [EFFECTS]
    169 EmitIndices emitIndices(I32 I32 I32 I32) Void, since 5 ["v"] [MESH] [EFFECTS]
    170 GetMeshPayload getMeshPayload() T, since 5 ["u"] [MESH] [READS]
    171 StoreVertexOutput storeVertexOutput(I32 I32 I8 T I32) Void, since 5 ["hfwi"] [MESH] [EFFECTS]
    172 StorePrimitiveOutput storePrimitiveOutput(I32 I32 I8 T I32) Void, since 5 ["hfwi"] [MESH] [EFFECTS]
    173 DispatchMesh dispatchMesh(I32 I32 I32 T) Void, since 5 ["u"] [AMPLIFICATION] [EFFECTS]
    174 WriteSamplerFeedback writeSamplerFeedback(Handle Handle Handle F32 F32 F32 F32 F32) Void, since 5 ["v"] [PIXEL_LIB] [GRADIENT]
    175 WriteSamplerFeedbackBias writeSamplerFeedbackBias(Handle Handle Handle F32 F32 F32 F32 F32 F32) Void, since 5 ["v"] [PIXEL_LIB] [GRADIENT]
    176 WriteSamplerFeedbackLevel writeSamplerFeedbackLevel(Handle Handle Handle F32 F32 F32 F32 F32) Void, since 5 ["v"] [ALL] [EFFECTS]
    177 WriteSamplerFeedbackGrad writeSamplerFeedbackGrad(Handle Handle Handle F32 F32 F32 F32 F32 F32 F32 F32 F32 F32 F32) Void, since 5 ["v"] [ALL] [EFFECTS]
    178 AllocateRayQuery allocateRayQuery(I32) I32, since 5 ["v"] [ALL] [EFFECTS]
    179 RayQueryTraceRayInline rayQuery_TraceRayInline(I32 Handle I32 I32 F32 F32 F32 F32 F32 F32 F32 F32) Void, since 5 ["v"] [ALL] [EFFECTS]
    180 RayQueryProceed rayQuery_Proceed(I32) T, since 5 ["1"] [ALL] [EFFECTS]
    181 RayQueryAbort rayQuery_Abort(I32) Void, since 5 ["v"] [ALL] [EFFECTS]
    182 RayQueryCommitNonOpaqueTriangleHit rayQuery_CommitNonOpaqueTriangleHit(I32) Void, since 5 ["v"] [ALL] [EFFECTS]
    183 RayQueryCommitProceduralPrimitiveHit rayQuery_CommitProceduralPrimitiveHit(I32 F32) Void, since 5 ["v"] [ALL] [EFFECTS]
    184 RayQueryCommittedStatus rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    185 RayQueryCandidateType rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    186 RayQueryCandidateObjectToWorld3x4 rayQuery_StateMatrix(I32 I32 I8) T, since 5 ["f"] [ALL] [READS]
    187 RayQueryCandidateWorldToObject3x4 rayQuery_StateMatrix(I32 I32 I8) T, since 5 ["f"] [ALL] [READS]
    188 RayQueryCommittedObjectToWorld3x4 rayQuery_StateMatrix(I32 I32 I8) T, since 5 ["f"] [ALL] [READS]
    189 RayQueryCommittedWorldToObject3x4 rayQuery_StateMatrix(I32 I32 I8) T, since 5 ["f"] [ALL] [READS]
    190 RayQueryCandidateProceduralPrimitiveNonOpaque rayQuery_StateScalar(I32) T, since 5 ["1"] [ALL] [READS]
    191 RayQueryCandidateTriangleFrontFace rayQuery_StateScalar(I32) T, since 5 ["1"] [ALL] [READS]
    192 RayQueryCommittedTriangleFrontFace rayQuery_StateScalar(I32) T, since 5 ["1"] [ALL] [READS]
    193 RayQueryCandidateTriangleBarycentrics rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    194 RayQueryCommittedTriangleBarycentrics rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    195 RayQueryRayFlags rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    196 RayQueryWorldRayOrigin rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    197 RayQueryWorldRayDirection rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    198 RayQueryRayTMin rayQuery_StateScalar(I32) T, since 5 ["f"] [ALL] [READS]
    199 RayQueryCandidateTriangleRayT rayQuery_StateScalar(I32) T, since 5 ["f"] [ALL] [READS]
    200 RayQueryCommittedRayT rayQuery_StateScalar(I32) T, since 5 ["f"] [ALL] [READS]
    201 RayQueryCandidateInstanceIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    202 RayQueryCandidateInstanceID rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    203 RayQueryCandidateGeometryIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    204 RayQueryCandidatePrimitiveIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    205 RayQueryCandidateObjectRayOrigin rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    206 RayQueryCandidateObjectRayDirection rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    207 RayQueryCommittedInstanceIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    208 RayQueryCommittedInstanceID rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    209 RayQueryCommittedGeometryIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    210 RayQueryCommittedPrimitiveIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    211 RayQueryCommittedObjectRayOrigin rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    212 RayQueryCommittedObjectRayDirection rayQuery_StateVector(I32 I8) T, since 5 ["f"] [ALL] [READS]
    213 GeometryIndex geometryIndex() T, since 5 ["i"] [HITS] [PURE]
    214 RayQueryCandidateInstanceContributionToHitGroupIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]
    215 RayQueryCommittedInstanceContributionToHitGroupIndex rayQuery_StateScalar(I32) T, since 5 ["i"] [ALL] [READS]

    // Shader Model 6.6
    216 AnnotateHandle annotateHandle(Handle ResourceProperties) Handle, since 6 ["v"] [ALL] [PURE TRANSLATABLE]
    217 CreateHandleFromBinding createHandleFromBinding(ResBind I32 I1) Handle, since 6 ["v"] [ALL] [PURE TRANSLATABLE]
    218 CreateHandleFromHeap createHandleFromHeap(I32 I1 I1) Handle, since 6 ["v"] [ALL] [PURE]
    219 Unpack4x8 unpack4x8(I8 I32) FourT, since 6 ["iw"] [ALL] [PURE]
    220 Pack4x8 pack4x8(I8 T T T T) I32, since 6 ["iw"] [ALL] [PURE]
    221 IsHelperLane isHelperLane() T, since 6 ["1"] [ALL] [READS]

    // Shader Model 6.7
    222 QuadVote quadVote(I1 I8) TBool, since 7 ["1"] [QUADS] [WAVE TRANSLATABLE]
    223 TextureGatherRaw textureGatherRaw(Handle Handle F32 F32 F32 F32 I32 I32) ResRet, since 7 ["wil"] [ALL] [READS]
    224 SampleCmpLevel sampleCmpLevel(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32) ResRet, since 7 ["hf"] [ALL] [READS]
    225 TextureStoreSample textureStoreSample(Handle I32 I32 I32 T T T T I8 I32) Void, since 7 ["hfwi"] [ALL] [EFFECTS]

    // Shader Model 6.8
    238 AllocateNodeOutputRecords allocateNodeOutputRecords(NodeHandle I32 I1) NodeRecordHandle, since 8 ["v"] [NODE] [EFFECTS]
    239 GetNodeRecordPtr getNodeRecordPtr(NodeRecordHandle I32) T, since 8 ["u"] [NODE] [PURE]
    240 IncrementOutputCount incrementOutputCount(NodeHandle I32 I1) Void, since 8 ["v"] [NODE] [EFFECTS]
    241 OutputComplete outputComplete(NodeRecordHandle) Void, since 8 ["v"] [NODE] [EFFECTS]
    242 GetInputRecordCount getInputRecordCount(NodeRecordHandle) I32, since 8 ["v"] [NODE] [READS]
    243 FinishedCrossGroupSharing finishedCrossGroupSharing(NodeRecordHandle) I1, since 8 ["v"] [NODE] [EFFECTS]
    244 BarrierByMemoryType barrierByMemoryType(I32 I32) Void, since 8 ["v"] [ALL] [BARRIER TRANSLATABLE]
    245 BarrierByMemoryHandle barrierByMemoryHandle(Handle I32) Void, since 8 ["v"] [ALL] [BARRIER]
    246 BarrierByNodeRecordHandle barrierByNodeRecordHandle(NodeRecordHandle I32) Void, since 8 ["v"] [NODE] [BARRIER]
    247 CreateNodeOutputHandle createNodeOutputHandle(I32) NodeHandle, since 8 ["v"] [NODE] [PURE]
    248 IndexNodeHandle indexNodeHandle(NodeHandle I32) NodeHandle, since 8 ["v"] [NODE] [PURE]
    249 AnnotateNodeHandle annotateNodeHandle(NodeHandle NodeInfo) NodeHandle, since 8 ["v"] [NODE] [PURE]
    250 CreateNodeInputRecordHandle createNodeInputRecordHandle(I32) NodeRecordHandle, since 8 ["v"] [NODE] [PURE]
    251 AnnotateNodeRecordHandle annotateNodeRecordHandle(NodeRecordHandle NodeRecordInfo) NodeRecordHandle, since 8 ["v"] [NODE] [PURE]
    252 NodeOutputIsValid nodeOutputIsValid(NodeHandle) I1, since 8 ["v"] [NODE] [READS]
    253 GetRemainingRecursionLevels getRemainingRecursionLevels() I32, since 8 ["v"] [NODE] [READS]
    254 SampleCmpGrad sampleCmpGrad(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32) ResRet, since 8 ["hf"] [ALL] [READS]
    255 SampleCmpBias sampleCmpBias(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32) ResRet, since 8 ["hf"] [QUADS] [READS GRADIENT]
    256 StartVertexLocation startVertexLocation() T, since 8 ["i"] [VERTEX] [PURE]
    257 StartInstanceLocation startInstanceLocation() T, since 8 ["i"] [VERTEX] [PURE]

    // Shader Model 6.9
    258 AllocateRayQuery2 allocateRayQuery2(I32 I32) I32, since 9 ["v"] [ALL] [EFFECTS]
    262 HitObjectTraceRay hitObject_TraceRay(Handle I32 I32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32 T) HitObject, since 9 ["u"] [TRACERS] [EFFECTS]
    263 HitObjectFromRayQuery hitObject_FromRayQuery(I32) HitObject, since 9 ["v"] [TRACERS] [READS]
    264 HitObjectFromRayQueryWithAttrs hitObject_FromRayQueryWithAttrs(I32 I32 T) HitObject, since 9 ["u"] [TRACERS] [READS]
    265 HitObjectMakeMiss hitObject_MakeMiss(I32 I32 F32 F32 F32 F32 F32 F32 F32 F32) HitObject, since 9 ["v"] [TRACERS] [PURE]
    266 HitObjectMakeNop hitObject_MakeNop() HitObject, since 9 ["v"] [TRACERS] [PURE]
    267 HitObjectInvoke hitObject_Invoke(HitObject T) Void, since 9 ["u"] [TRACERS] [EFFECTS]
    268 MaybeReorderThread maybeReorderThread(HitObject I32 I32) Void, since 9 ["v"] [RAY_GENERATION] [EFFECTS]
    269 HitObjectIsMiss hitObject_StateScalar(HitObject) T, since 9 ["1"] [TRACERS] [PURE]
    270 HitObjectIsHit hitObject_StateScalar(HitObject) T, since 9 ["1"] [TRACERS] [PURE]
    271 HitObjectIsNop hitObject_StateScalar(HitObject) T, since 9 ["1"] [TRACERS] [PURE]
    272 HitObjectRayFlags hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    273 HitObjectRayTMin hitObject_StateScalar(HitObject) T, since 9 ["f"] [TRACERS] [PURE]
    274 HitObjectRayTCurrent hitObject_StateScalar(HitObject) T, since 9 ["f"] [TRACERS] [PURE]
    275 HitObjectWorldRayOrigin hitObject_StateVector(HitObject I32) T, since 9 ["f"] [TRACERS] [PURE]
    276 HitObjectWorldRayDirection hitObject_StateVector(HitObject I32) T, since 9 ["f"] [TRACERS] [PURE]
    277 HitObjectObjectRayOrigin hitObject_StateVector(HitObject I32) T, since 9 ["f"] [TRACERS] [PURE]
    278 HitObjectObjectRayDirection hitObject_StateVector(HitObject I32) T, since 9 ["f"] [TRACERS] [PURE]
    279 HitObjectObjectToWorld3x4 hitObject_StateMatrix(HitObject I32 I32) T, since 9 ["f"] [TRACERS] [PURE]
    280 HitObjectWorldToObject3x4 hitObject_StateMatrix(HitObject I32 I32) T, since 9 ["f"] [TRACERS] [PURE]
    281 HitObjectGeometryIndex hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    282 HitObjectInstanceIndex hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    283 HitObjectInstanceID hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    284 HitObjectPrimitiveIndex hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    285 HitObjectHitKind hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    286 HitObjectShaderTableIndex hitObject_StateScalar(HitObject) T, since 9 ["i"] [TRACERS] [PURE]
    287 HitObjectSetShaderTableIndex hitObject_SetShaderTableIndex(HitObject I32) HitObject, since 9 ["v"] [TRACERS] [PURE]
    288 HitObjectLoadLocalRootTableConstant hitObject_LoadLocalRootTableConstant(HitObject I32) I32, since 9 ["v"] [TRACERS] [READS]
    289 HitObjectAttributes hitObject_Attributes(HitObject T) Void, since 9 ["u"] [TRACERS] [ARG_MEM]
    303 RawBufferVectorLoad rawBufferVectorLoad(Handle I32 I32 I32) ResRet, since 9 ["hfwidl<hfwidl"] [ALL] [READS]
    304 RawBufferVectorStore rawBufferVectorStore(Handle I32 I32 T I32) Void, since 9 ["hfwidl<hfwidl"] [ALL] [EFFECTS]
    309 VectorReduceAnd vectorReduce(T) TElement, since 9 ["<18wil"] [ALL] [PURE]
    310 VectorReduceOr vectorReduce(T) TElement, since 9 ["<18wil"] [ALL] [PURE]
    311 FDot dot(T T) TElement, since 9 ["<hf"] [ALL] [PURE]
}
