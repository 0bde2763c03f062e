//! The table of intrinsic functions. [`pattern`](super::pattern) explains the notation.

use dxil_ir::{AtomicOp, BinOp, Dx, Llvm, Op};
use dxil_spec::Op as Dxil;

use super::How::{self, Intrinsic, Lanewise, Refused, Whole};
use super::ops::Ops;
use super::pattern::Class::*;
use super::tessellation::{self, Blend};
use super::{Row, atomic, geometry, math, wave};

const fn llvm(op: Llvm) -> How {
    Intrinsic([Op::Llvm(op); 3])
}

const fn dx(op: Dx) -> How {
    Intrinsic([Op::Dx(op); 3])
}

const fn by_sign(signed: Dx, unsigned: Dx) -> How {
    Intrinsic([Op::Dx(signed), Op::Dx(signed), Op::Dx(unsigned)])
}

const fn by_kind(float: Llvm, signed: Llvm, unsigned: Llvm) -> How {
    Intrinsic([Op::Llvm(float), Op::Llvm(signed), Op::Llvm(unsigned)])
}

macro_rules! table {
    ($($name:ident $class:ident $pattern:tt $how:expr;)* $($feature:literal: $($refused:ident)*;)*) => {
        &[
            $(Row { name: stringify!($name), on: None, pattern: $pattern, class: $class, how: $how },)*
            $($(Row { name: stringify!($refused), on: None, pattern: "void()", class: Plain, how: Refused($feature) },)*)*
        ]
    };
}

const ISOLINE: &str = "void(float<1> detail, float<1> density, out float<1>, out float<1>)";
const TRIANGLE: &str =
    "void(float<3> edges, float<1> scale, out float<3>, out float<1>, out float<1>)";
const QUAD: &str = "void(float<4> edges, float<1> scale, out float<4>, out float<2>, out float<2>)";
const QUAD_2D: &str =
    "void(float<4> edges, float<2> scale, out float<4>, out float<2>, out float<2>)";

pub(super) const ROWS: &[Row] = table! {
    abs Number "T*(T*)" Lanewise(math::abs);
    acos Float "T*(T*)" llvm(Llvm::Acos);
    asin Float "T*(T*)" llvm(Llvm::Asin);
    atan Float "T*(T*)" llvm(Llvm::Atan);
    atan2 Float "T*(T* y, T* x)" llvm(Llvm::Atan2);
    ceil Float "T*(T*)" llvm(Llvm::Ceil);
    clamp Number "T*(T*, T* low, T* high)" Lanewise(math::clamp);
    cos Float "T*(T*)" llvm(Llvm::Cos);
    cosh Float "T*(T*)" llvm(Llvm::Cosh);
    degrees Float "T*(T*)" Lanewise(|b, _, x| b.scale(x[0], 1f64.to_degrees()));
    exp Float "T*(T*)" Lanewise(math::exp);
    exp2 Float "T*(T*)" llvm(Llvm::Exp2);
    floor Float "T*(T*)" llvm(Llvm::Floor);
    fma OnlyDouble "T*(T*, T*, T*)" llvm(Llvm::Fma);
    fmod Float "T*(T*, T*)" Lanewise(math::fmod);
    frac Float "T*(T*)" dx(Dx::Frac);
    frexp Float32 "T*(T*, out T* exponent)" Whole(math::frexp);
    isfinite Float32 "bool*(T*)" Lanewise(math::is_finite);
    isinf Float32 "bool*(T*)" dx(Dx::IsInf);
    isnan Float32 "bool*(T*)" dx(Dx::IsNan);
    isnormal Float "bool*(T*)" Lanewise(math::is_normal);
    ldexp Float "T*(T*, T* exponent)" Lanewise(math::ldexp);
    lerp Float "T*(T* from, T* to, T* amount)" Lanewise(math::lerp);
    log Float "T*(T*)" Lanewise(|b, _, x| math::log(b, x[0], std::f64::consts::LN_2));
    log10 Float "T*(T*)" Lanewise(|b, _, x| math::log(b, x[0], std::f64::consts::LOG10_2));
    log2 Float "T*(T*)" llvm(Llvm::Log2);
    mad Number "T*(T*, T*, T*)" Lanewise(math::mad);
    max Number "T*(T*, T*)" by_kind(Llvm::MaxNum, Llvm::SMax, Llvm::UMax);
    min Number "T*(T*, T*)" by_kind(Llvm::MinNum, Llvm::SMin, Llvm::UMin);
    modf Float "T*(T*, out T* whole)" Whole(math::modf);
    pow Float "T*(T*, T* exponent)" Whole(math::pow);
    radians Float "T*(T*)" Lanewise(|b, _, x| b.scale(x[0], 1f64.to_radians()));
    rcp Real "T*(T*)" Lanewise(|b, _, x| b.reciprocal(x[0]));
    round Float "T*(T*)" llvm(Llvm::RoundEven);
    rsqrt Float "T*(T*)" dx(Dx::Rsqrt);
    saturate Real "T*(T*)" dx(Dx::Saturate);
    sign Number "int*(T*)" Lanewise(math::sign);
    sin Float "T*(T*)" llvm(Llvm::Sin);
    sincos Float "void(T*, out T* sine, out T* cosine)" Whole(math::sincos);
    sinh Float "T*(T*)" llvm(Llvm::Sinh);
    smoothstep Float "T*(T* low, T* high, T*)" Lanewise(math::smoothstep);
    sqrt Float "T*(T*)" llvm(Llvm::Sqrt);
    step Float "T*(T* edge, T*)" Lanewise(math::step);
    tan Float "T*(T*)" llvm(Llvm::Tan);
    tanh Float "T*(T*)" llvm(Llvm::Tanh);
    trunc Float "T*(T*)" llvm(Llvm::Trunc);

    all Any "bool(T*)" Whole(|c| math::reduce_truth(c, BinOp::And));
    and Plain "bool*(bool*, bool*)" Lanewise(|b, _, x| b.binary(BinOp::And, x[0], x[1]));
    any Any "bool(T*)" Whole(|c| math::reduce_truth(c, BinOp::Or));
    or Plain "bool*(bool*, bool*)" Lanewise(|b, _, x| b.binary(BinOp::Or, x[0], x[1]));
    select Any "T*(bool* condition, T*, T*)" Lanewise(|b, _, x| b.select(x[0], x[1], x[2]));
    select Plain "any_sampler(bool condition, any_sampler, any_sampler)" Lanewise(|b, _, x| b.select(x[0], x[1], x[2]));

    AddUint64 Plain "uint<4>(uint<4>, uint<4>)" Whole(math::add_uint64);
    AddUint64 Plain "uint<2>(uint<2>, uint<2>)" Whole(math::add_uint64);
    asdouble Plain "double*(uint* low, uint* high)" dx(Dx::AsDouble);
    asfloat Only32Bits "float*(T*)" Whole(math::bitcast);
    asfloat16 Only16Bits "float16_t*(T*)" Whole(math::bitcast);
    asint Only32Bits "int*(T*)" Whole(math::bitcast);
    asint16 Only16Bits "int16_t*(T*)" Whole(math::bitcast);
    asuint Only32Bits "uint*(T*)" Whole(math::bitcast);
    asuint Plain "void(double*, out uint* low, out uint* high)" Whole(math::split_double);
    asuint16 Only16Bits "uint16_t*(T*)" Whole(math::bitcast);
    countbits Int "uint*(T*)" Lanewise(math::count_bits);
    D3DCOLORtoUBYTE4 Plain "int<4>(float<4>)" Whole(math::color_to_bytes);
    dot2add Plain "float(float16_t<2>, float16_t<2>, float sum)" Whole(|c| math::packed_dot(c, Dx::Dot2Add));
    dot4add_i8packed Plain "int(uint, uint, int sum)" Whole(|c| math::packed_dot(c, Dx::Dot4AddI8));
    dot4add_u8packed Plain "uint(uint, uint, uint sum)" Whole(|c| math::packed_dot(c, Dx::Dot4AddU8));
    f16tof32 Plain "float*(uint*)" dx(Dx::F16ToF32);
    f32tof16 Plain "uint*(float*)" dx(Dx::F32ToF16);
    firstbithigh Int "uint*(T*)" Lanewise(math::first_bit_high);
    firstbitlow Int "uint*(T*)" dx(Dx::FirstBitLow);
    msad4 Plain "uint<4>(uint reference, uint<2> source, uint<4> sum)" Whole(math::msad4);
    pack_clamp_s8 OnlySigned16Or32 "int8_t4_packed(T<4>)" Whole(|c| math::pack(c, 2));
    pack_clamp_u8 OnlySigned16Or32 "uint8_t4_packed(T<4>)" Whole(|c| math::pack(c, 1));
    pack_s8 Int16Or32 "int8_t4_packed(T<4>)" Whole(|c| math::pack(c, 0));
    pack_u8 Int16Or32 "uint8_t4_packed(T<4>)" Whole(|c| math::pack(c, 0));
    reversebits Int "T*(T*)" llvm(Llvm::BitReverse);
    unpack_s8s16 Plain "int16_t<4>(uint)" Whole(math::unpack);
    unpack_s8s32 Plain "int<4>(uint)" Whole(math::unpack);
    unpack_u8u16 Plain "uint16_t<4>(uint)" Whole(math::unpack);
    unpack_u8u32 Plain "uint<4>(uint)" Whole(math::unpack);

    cross Float "T<3>(T<3>, T<3>)" Whole(geometry::cross);
    determinant Float "T(T<n,n>)" Whole(geometry::determinant);
    distance Float "T(T<n>, T<n>)" Whole(geometry::distance);
    dot Number "T(T<n>, T<n>)" Whole(geometry::dot);
    dst Number "T<4>(T<4>, T<4>)" Whole(geometry::dst);
    faceforward Float "T<n>(T<n> normal, T<n> incident, T<n> surface)" Whole(geometry::face_forward);
    length Float "T(T<n>)" Whole(geometry::length);
    lit Float "T<4>(T n_dot_l, T n_dot_h, T shininess)" Whole(geometry::lit);
    mul Number "T(T, T)" Whole(geometry::scale);
    mul Number "T<n>(T, T<n>)" Whole(geometry::scale);
    mul Number "T<r,c>(T, T<r,c>)" Whole(geometry::scale);
    mul Number "T<n>(T<n>, T)" Whole(geometry::scale);
    mul Number "T<r,c>(T<r,c>, T)" Whole(geometry::scale);
    mul Number "T(T<n>, T<n>)" Whole(geometry::dot);
    mul Number "T<c>(T<n>, T<n,c>)" Whole(geometry::product);
    mul Number "T<r>(T<r,n>, T<n>)" Whole(geometry::product);
    mul Number "T<r,c>(T<r,n>, T<n,c>)" Whole(geometry::product);
    normalize Float "T<n>(T<n>)" Whole(geometry::normalize);
    reflect Float "T<n>(T<n> incident, T<n> normal)" Whole(geometry::reflect);
    refract Float "T<n>(T<n> incident, T<n> normal, T ratio)" Whole(geometry::refract);
    transpose Any "T<c,r>(T<r,c>)" Whole(geometry::transpose);

    clip Plain "void(float*)" Whole(math::clip);
    ddx Float "T*(T*)" dx(Dx::DdxCoarse);
    ddx_coarse Float "T*(T*)" dx(Dx::DdxCoarse);
    ddx_fine Float "T*(T*)" dx(Dx::DdxFine);
    ddy Float "T*(T*)" dx(Dx::DdyCoarse);
    ddy_coarse Float "T*(T*)" dx(Dx::DdyCoarse);
    ddy_fine Float "T*(T*)" dx(Dx::DdyFine);
    fwidth Float "T*(T*)" Lanewise(math::fwidth);
    EvaluateAttributeAtSample Number "T*(T* input, uint sample)" Whole(|c| c.evaluate(Dxil::EvalSampleIndex));
    EvaluateAttributeCentroid Number "T*(T* input)" Whole(|c| c.evaluate(Dxil::EvalCentroid));
    EvaluateAttributeSnapped Number "T*(T* input, int<2> offset)" Whole(|c| c.evaluate(Dxil::EvalSnapped));
    GetAttributeAtVertex Number "T*(T* input, uint vertex)" Whole(|c| c.evaluate(Dxil::AttributeAtVertex));
    GetRenderTargetSampleCount Plain "uint()" Whole(|c| c.forward(Dxil::RenderTargetGetSampleCount));
    GetRenderTargetSamplePosition Plain "float<2>(int sample)" Whole(|c| c.forward(Dxil::RenderTargetGetSamplePosition));
    IsHelperLane Plain "bool()" Whole(wave::is_helper_lane);

    ProcessIsolineTessFactors Plain ISOLINE Whole(tessellation::isoline);
    Process2DQuadTessFactorsAvg Plain QUAD_2D Whole(|c| tessellation::patch(c, Blend::Average));
    Process2DQuadTessFactorsMax Plain QUAD_2D Whole(|c| tessellation::patch(c, Blend::Max));
    Process2DQuadTessFactorsMin Plain QUAD_2D Whole(|c| tessellation::patch(c, Blend::Min));
    ProcessQuadTessFactorsAvg Plain QUAD Whole(|c| tessellation::patch(c, Blend::Average));
    ProcessQuadTessFactorsMax Plain QUAD Whole(|c| tessellation::patch(c, Blend::Max));
    ProcessQuadTessFactorsMin Plain QUAD Whole(|c| tessellation::patch(c, Blend::Min));
    ProcessTriTessFactorsAvg Plain TRIANGLE Whole(|c| tessellation::patch(c, Blend::Average));
    ProcessTriTessFactorsMax Plain TRIANGLE Whole(|c| tessellation::patch(c, Blend::Max));
    ProcessTriTessFactorsMin Plain TRIANGLE Whole(|c| tessellation::patch(c, Blend::Min));

    AllMemoryBarrier Plain "void()" dx(Dx::AllBarrier);
    AllMemoryBarrierWithGroupSync Plain "void()" dx(Dx::AllBarrierSync);
    Barrier Plain "void(uint memory, uint semantics)" Whole(|c| c.forward(Dxil::BarrierByMemoryType));
    Barrier Plain "void(records, uint semantics)" Whole(|c| c.forward(Dxil::BarrierByNodeRecordHandle));
    Barrier Plain "void(uav, uint semantics)" Whole(|c| c.forward(Dxil::BarrierByMemoryHandle));
    CheckAccessFullyMapped Plain "bool(uint status)" Whole(|c| c.forward(Dxil::CheckAccessFullyMapped));
    DeviceMemoryBarrier Plain "void()" dx(Dx::DeviceBarrier);
    DeviceMemoryBarrierWithGroupSync Plain "void()" dx(Dx::DeviceBarrierSync);
    GroupMemoryBarrier Plain "void()" dx(Dx::GroupBarrier);
    GroupMemoryBarrierWithGroupSync Plain "void()" dx(Dx::GroupBarrierSync);
    NonUniformResourceIndex Int32 "T*(T* index)" dx(Dx::NonUniformIndex);

    InterlockedAdd OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::Add));
    InterlockedAnd OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::And));
    InterlockedMax OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::Max));
    InterlockedMin OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::Min));
    InterlockedOr OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::Or));
    InterlockedXor OnlyAtomic "void(ref T, T value; out T original)" Whole(|c| atomic::modify(c, AtomicOp::Xor));
    InterlockedExchange OnlyAtomic "void(ref T, T value, out T original)" Whole(atomic::exchange);
    InterlockedExchange OnlyFloat32 "void(ref T, T value, out T original)" Whole(atomic::exchange);
    InterlockedCompareExchange OnlyAtomic "void(ref T, T compare, T value, out T original)" Whole(atomic::exchange);
    InterlockedCompareExchangeFloatBitwise OnlyFloat32 "void(ref T, T compare, T value, out T original)" Whole(atomic::exchange);
    InterlockedCompareStore OnlyAtomic "void(ref T, T compare, T value)" Whole(atomic::exchange);
    InterlockedCompareStoreFloatBitwise OnlyFloat32 "void(ref T, T compare, T value)" Whole(atomic::exchange);

    QuadAll Plain "bool(bool)" Whole(|c| wave::quad_vote(c, BinOp::And));
    QuadAny Plain "bool(bool)" Whole(|c| wave::quad_vote(c, BinOp::Or));
    QuadReadAcrossDiagonal Number "T*(T*)" dx(Dx::QuadAcrossDiagonal);
    QuadReadAcrossX Number "T*(T*)" dx(Dx::QuadAcrossX);
    QuadReadAcrossY Number "T*(T*)" dx(Dx::QuadAcrossY);
    QuadReadLaneAt Number "T*(T*, uint lane)" Lanewise(|b, _, x| b.dxil(Dxil::QuadReadLaneAt, b.ty(x[0]), x));
    WaveActiveAllEqual Any "bool*(T*)" dx(Dx::WaveAllEqual);
    WaveActiveAllTrue Plain "bool(bool)" dx(Dx::WaveAll);
    WaveActiveAnyTrue Plain "bool(bool)" dx(Dx::WaveAny);
    WaveActiveBallot Plain "uint<4>(bool)" Whole(|c| c.forward(Dxil::WaveActiveBallot));
    WaveActiveBitAnd OnlyUnsigned "T*(T*)" dx(Dx::WaveAnd);
    WaveActiveBitOr OnlyUnsigned "T*(T*)" dx(Dx::WaveOr);
    WaveActiveBitXor OnlyUnsigned "T*(T*)" dx(Dx::WaveXor);
    WaveActiveCountBits Plain "uint(bool)" dx(Dx::WaveCountBits);
    WaveActiveMax Number "T*(T*)" by_sign(Dx::WaveMax, Dx::WaveUMax);
    WaveActiveMin Number "T*(T*)" by_sign(Dx::WaveMin, Dx::WaveUMin);
    WaveActiveProduct Number "T*(T*)" by_sign(Dx::WaveProduct, Dx::WaveUProduct);
    WaveActiveSum Number "T*(T*)" by_sign(Dx::WaveSum, Dx::WaveUSum);
    WaveGetLaneCount Plain "uint()" dx(Dx::WaveLaneCount);
    WaveGetLaneIndex Plain "uint()" dx(Dx::WaveLaneIndex);
    WaveIsFirstLane Plain "bool()" dx(Dx::WaveIsFirstLane);
    WaveMatch Number "uint<4>(T*)" Whole(wave::matching_lanes);
    WaveMultiPrefixBitAnd Int "T*(T*, uint<4> mask)" Whole(|c| wave::multi_prefix(c, wave::Scan::And));
    WaveMultiPrefixBitOr Int "T*(T*, uint<4> mask)" Whole(|c| wave::multi_prefix(c, wave::Scan::Or));
    WaveMultiPrefixBitXor Int "T*(T*, uint<4> mask)" Whole(|c| wave::multi_prefix(c, wave::Scan::Xor));
    WaveMultiPrefixCountBits Plain "uint(bool, uint<4> mask)" Whole(|c| c.forward(Dxil::WaveMultiPrefixBitCount));
    WaveMultiPrefixProduct Number "T*(T*, uint<4> mask)" Whole(|c| wave::multi_prefix(c, wave::Scan::Product));
    WaveMultiPrefixSum Number "T*(T*, uint<4> mask)" Whole(|c| wave::multi_prefix(c, wave::Scan::Sum));
    WavePrefixCountBits Plain "uint(bool)" dx(Dx::WavePrefixCountBits);
    WavePrefixProduct Number "T*(T*)" by_sign(Dx::WavePrefixProduct, Dx::WavePrefixUProduct);
    WavePrefixSum Number "T*(T*)" by_sign(Dx::WavePrefixSum, Dx::WavePrefixUSum);
    WaveReadLaneAt Any "T*(T*, uint lane)" dx(Dx::WaveReadLane);
    WaveReadLaneFirst Any "T*(T*)" dx(Dx::WaveReadFirst);

    DispatchMesh Plain "void(uint x, uint y, uint z, payload payload)" Whole(super::mesh::dispatch);
    SetMeshOutputCounts Plain "void(uint vertices, uint primitives)" Whole(|c| c.forward(Dxil::SetMeshOutputCounts));
    GetRemainingRecursionLevels Plain "uint()" Whole(|c| c.forward(Dxil::GetRemainingRecursionLevels));

    "shader debugging": abort printf source_mark;
    "Direct3D 9 effects": tex1D tex1Dbias tex1Dgrad tex1Dlod tex1Dproj tex2D tex2Dbias tex2Dgrad
        tex2Dlod tex2Dproj tex3D tex3Dbias tex3Dgrad tex3Dlod tex3Dproj texCUBE texCUBEbias
        texCUBEgrad texCUBElod texCUBEproj;
};
