//! Ray tracing: the functions of its stages, and the methods of `RayQuery` and `dx::HitObject`.

use dxil_ir::interface::handle::Opaque;
use dxil_ir::{Type, Value};
use dxil_spec::Op;
use smallvec::smallvec;

use super::How::Whole;
use super::ops::Ops;
use super::pattern::Class::Plain;
use super::{Call, Row};
use crate::builder::{Builder, Lanes, Storage};
use crate::types::{Object, ObjectKind, Passing, Shape};

/// A row with a bare op is a getter, or else hands the op its arguments.
macro_rules! table {
    ($on:expr; $($name:ident $pattern:tt $op:ident;)*) => {
        &[$(Row { name: stringify!($name), on: $on, pattern: $pattern, class: Plain, how: Whole(|c| emit(c, Op::$op)) },)*]
    };
}

const TRACE: &str = "void(scene scene, uint flags, uint mask, uint offset, uint stride, uint miss, ray ray, inout payload payload)";
const TRACE_TO_HIT: &str = "hit(scene scene, uint flags, uint mask, uint offset, uint stride, uint miss, ray ray, inout payload payload)";

pub(super) const FUNCTIONS: &[Row] = table! { None;
    AcceptHitAndEndSearch "void()" AcceptHitAndEndSearch;
    CallShader "void(uint index, inout payload parameter)" CallShader;
    DispatchRaysDimensions "uint<3>()" DispatchRaysDimensions;
    DispatchRaysIndex "uint<3>()" DispatchRaysIndex;
    GeometryIndex "uint()" GeometryIndex;
    HitKind "uint()" HitKind;
    IgnoreHit "void()" IgnoreHit;
    InstanceID "uint()" InstanceID;
    InstanceIndex "uint()" InstanceIndex;
    MaybeReorderThread "void(hit hit)" MaybeReorderThread;
    MaybeReorderThread "void(uint hint, uint bits)" MaybeReorderThread;
    MaybeReorderThread "void(hit hit, uint hint, uint bits)" MaybeReorderThread;
    ObjectRayDirection "float<3>()" ObjectRayDirection;
    ObjectRayOrigin "float<3>()" ObjectRayOrigin;
    ObjectToWorld "float<3,4>()" ObjectToWorld;
    ObjectToWorld3x4 "float<3,4>()" ObjectToWorld;
    ObjectToWorld4x3 "float<4,3>()" ObjectToWorld;
    PrimitiveIndex "uint()" PrimitiveIndex;
    RayFlags "uint()" RayFlags;
    RayTCurrent "float()" RayTCurrent;
    RayTMin "float()" RayTMin;
    ReportHit "bool(float t, uint kind, payload attributes)" ReportHit;
    TraceRay TRACE TraceRay;
    WorldRayDirection "float<3>()" WorldRayDirection;
    WorldRayOrigin "float<3>()" WorldRayOrigin;
    WorldToObject "float<3,4>()" WorldToObject;
    WorldToObject3x4 "float<3,4>()" WorldToObject;
    WorldToObject4x3 "float<4,3>()" WorldToObject;
};

pub(super) const QUERY_METHODS: &[Row] = table! { Some(|it: Object| it.kind == ObjectKind::RayQuery);
    TraceRayInline "void(scene scene, uint flags, uint mask, ray ray)" RayQueryTraceRayInline;
    Proceed "bool()" RayQueryProceed;
    Abort "void()" RayQueryAbort;
    CommitNonOpaqueTriangleHit "void()" RayQueryCommitNonOpaqueTriangleHit;
    CommitProceduralPrimitiveHit "void(float t)" RayQueryCommitProceduralPrimitiveHit;
    RayFlags "uint()" RayQueryRayFlags;
    RayTMin "float()" RayQueryRayTMin;
    WorldRayDirection "float<3>()" RayQueryWorldRayDirection;
    WorldRayOrigin "float<3>()" RayQueryWorldRayOrigin;
    CandidateType "uint()" RayQueryCandidateType;
    CandidateProceduralPrimitiveNonOpaque "bool()" RayQueryCandidateProceduralPrimitiveNonOpaque;
    CandidateTriangleRayT "float()" RayQueryCandidateTriangleRayT;
    CommittedStatus "uint()" RayQueryCommittedStatus;
    CommittedRayT "float()" RayQueryCommittedRayT;
    CandidateGeometryIndex "uint()" RayQueryCandidateGeometryIndex;
    CandidateInstanceContributionToHitGroupIndex "uint()" RayQueryCandidateInstanceContributionToHitGroupIndex;
    CandidateInstanceID "uint()" RayQueryCandidateInstanceID;
    CandidateInstanceIndex "uint()" RayQueryCandidateInstanceIndex;
    CandidateObjectRayDirection "float<3>()" RayQueryCandidateObjectRayDirection;
    CandidateObjectRayOrigin "float<3>()" RayQueryCandidateObjectRayOrigin;
    CandidateObjectToWorld3x4 "float<3,4>()" RayQueryCandidateObjectToWorld3x4;
    CandidateObjectToWorld4x3 "float<4,3>()" RayQueryCandidateObjectToWorld3x4;
    CandidatePrimitiveIndex "uint()" RayQueryCandidatePrimitiveIndex;
    CandidateTriangleBarycentrics "float<2>()" RayQueryCandidateTriangleBarycentrics;
    CandidateTriangleFrontFace "bool()" RayQueryCandidateTriangleFrontFace;
    CandidateWorldToObject3x4 "float<3,4>()" RayQueryCandidateWorldToObject3x4;
    CandidateWorldToObject4x3 "float<4,3>()" RayQueryCandidateWorldToObject3x4;
    CommittedGeometryIndex "uint()" RayQueryCommittedGeometryIndex;
    CommittedInstanceContributionToHitGroupIndex "uint()" RayQueryCommittedInstanceContributionToHitGroupIndex;
    CommittedInstanceID "uint()" RayQueryCommittedInstanceID;
    CommittedInstanceIndex "uint()" RayQueryCommittedInstanceIndex;
    CommittedObjectRayDirection "float<3>()" RayQueryCommittedObjectRayDirection;
    CommittedObjectRayOrigin "float<3>()" RayQueryCommittedObjectRayOrigin;
    CommittedObjectToWorld3x4 "float<3,4>()" RayQueryCommittedObjectToWorld3x4;
    CommittedObjectToWorld4x3 "float<4,3>()" RayQueryCommittedObjectToWorld3x4;
    CommittedPrimitiveIndex "uint()" RayQueryCommittedPrimitiveIndex;
    CommittedTriangleBarycentrics "float<2>()" RayQueryCommittedTriangleBarycentrics;
    CommittedTriangleFrontFace "bool()" RayQueryCommittedTriangleFrontFace;
    CommittedWorldToObject3x4 "float<3,4>()" RayQueryCommittedWorldToObject3x4;
    CommittedWorldToObject4x3 "float<4,3>()" RayQueryCommittedWorldToObject3x4;
};

/// These have no object.
pub(crate) const STATIC_METHODS: [&str; 5] =
    ["FromRayQuery", "Invoke", "MakeMiss", "MakeNop", "TraceRay"];

pub(super) const HIT_METHODS: &[Row] = table! { Some(|it: Object| it.kind == ObjectKind::HitObject);
    FromRayQuery "hit(query query)" HitObjectFromRayQuery;
    FromRayQuery "hit(query query, uint kind, payload attributes)" HitObjectFromRayQueryWithAttrs;
    Invoke "void(hit hit, inout payload payload)" HitObjectInvoke;
    MakeMiss "hit(uint flags, uint miss, ray ray)" HitObjectMakeMiss;
    MakeNop "hit()" HitObjectMakeNop;
    TraceRay TRACE_TO_HIT HitObjectTraceRay;
    GetAttributes "void(out payload attributes)" HitObjectAttributes;
    GetGeometryIndex "uint()" HitObjectGeometryIndex;
    GetHitKind "uint()" HitObjectHitKind;
    GetInstanceID "uint()" HitObjectInstanceID;
    GetInstanceIndex "uint()" HitObjectInstanceIndex;
    GetObjectRayDirection "float<3>()" HitObjectObjectRayDirection;
    GetObjectRayOrigin "float<3>()" HitObjectObjectRayOrigin;
    GetObjectToWorld3x4 "float<3,4>()" HitObjectObjectToWorld3x4;
    GetObjectToWorld4x3 "float<4,3>()" HitObjectObjectToWorld3x4;
    GetPrimitiveIndex "uint()" HitObjectPrimitiveIndex;
    GetRayFlags "uint()" HitObjectRayFlags;
    GetRayTCurrent "float()" HitObjectRayTCurrent;
    GetRayTMin "float()" HitObjectRayTMin;
    GetShaderTableIndex "uint()" HitObjectShaderTableIndex;
    GetWorldRayDirection "float<3>()" HitObjectWorldRayDirection;
    GetWorldRayOrigin "float<3>()" HitObjectWorldRayOrigin;
    GetWorldToObject3x4 "float<3,4>()" HitObjectWorldToObject3x4;
    GetWorldToObject4x3 "float<4,3>()" HitObjectWorldToObject3x4;
    IsHit "bool()" HitObjectIsHit;
    IsMiss "bool()" HitObjectIsMiss;
    IsNop "bool()" HitObjectIsNop;
    LoadLocalRootTableConstant "uint(uint offset)" HitObjectLoadLocalRootTableConstant;
    SetShaderTableIndex "hit(uint index)" HitObjectSetShaderTableIndex;
};

/// What a `RayQuery` or a `dx::HitObject` starts as.
pub(crate) fn construct(b: &mut Builder, object: Object) -> Value {
    if object.kind == ObjectKind::HitObject {
        return b.dxil(Op::HitObjectMakeNop, Opaque::HitObject.to_type(), &[]);
    }
    let (ray_flags, query_flags) = object.query_flags();
    let flags = [ray_flags, query_flags].map(|it| b.i32(it));
    match query_flags {
        0 => b.dxil(Op::AllocateRayQuery, Type::I32, &flags[..1]),
        _ => b.dxil(Op::AllocateRayQuery2, Type::I32, &flags),
    }
}

fn emit(call: &mut Call, op: Op) -> Lanes {
    let mut operands = Lanes::from_iter(call.object());
    let payload = call.signature.payload();
    (0..call.args.len())
        .filter(|&it| Some(it) != payload)
        .for_each(|it| operands.extend(call.arg(it)));
    if op == Op::MaybeReorderThread {
        complete_hint(call, &mut operands);
    }
    let ty = match call.result() {
        Some(numeric) if numeric.lanes() > 1 => {
            return by_lanes(call, op, numeric.shape, &operands);
        }
        _ => call.b.value_type(call.signature.result),
    };
    // The op gets a copy, which has the layout that other compilers' shaders expect.
    let copy = payload.map(|index| {
        let (param, lanes) = (call.signature.params[index], call.arg(index));
        let memory = call.b.temporary_in(param.ty, Storage::Payload);
        if param.passing != Passing::Out {
            call.b.write(&memory, param.ty, &lanes);
        }
        operands.extend([memory.base, call.b.carrier(param.ty, Storage::Payload)]);
        (index, param, memory)
    });
    let result = call.ir().dxil(op, ty, &operands);
    if let Some((index, param, memory)) = copy.filter(|it| it.1.passing != Passing::In) {
        let lanes = call.b.read(&memory, param.ty);
        call.set(index, lanes);
    }
    if ty == Type::VOID { Lanes::new() } else { smallvec![result] }
}

/// The op takes a hit and a hint, of which a call may give either.
fn complete_hint(call: &mut Call, operands: &mut Lanes) {
    match operands.len() {
        1 => operands.extend([call.b.undef(Type::I32), call.b.i32(0)]),
        2 => operands.insert(0, construct(call.b, Object::plain(ObjectKind::HitObject))),
        _ => {}
    }
}

/// The ops of matrices have three rows.
fn by_lanes(call: &mut Call, op: Op, shape: Shape, first: &[Value]) -> Lanes {
    let ((rows, columns), ty) = (shape.dimensions(), call.result_lane());
    let lane = |at: usize| {
        let (row, column) = ((at / columns) as u32, (at % columns) as u32);
        let indices: &[u32] = match rows {
            1 => &[column],
            3 => &[row, column],
            _ => &[column, row],
        };
        let operands: Lanes =
            first.iter().copied().chain(indices.iter().map(|&it| call.b.i32(it))).collect();
        call.ir().dxil(op, ty, &operands)
    };
    (0..rows * columns).map(lane).collect()
}
