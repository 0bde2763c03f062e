//! Ray tracing. There is no scene: what a ray hits is made up from the thread and the number of the
//! event, so it doesn't depend on how the ray was rounded.

use dxil_spec::Op;

use super::Machine;
use super::ops::Use;
use crate::number::{I32, Scalar};
use crate::space::{Location, Space};
use crate::world::Hint;

/// The state of a query, or the value of a hit object. Either is an index into its thread's list.
#[derive(Clone, Default)]
pub struct Traversal {
    /// The event that started it.
    event: u32,
    /// A query's template gives the first.
    flags: [u32; 2],
    /// The origin, TMin, the direction and TMax.
    ray: [u64; 8],
    /// The number of the candidate at hand.
    candidate: u32,
    is_over: bool,
    state: State,
    /// The candidate that is committed, and its distance.
    hit: u32,
    distance: u64,
    table_index: Option<u64>,
    /// Where the shader has supplied them.
    hit_kind: Option<u64>,
    attributes: Vec<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Nop,
    Miss,
    Triangle,
    Procedural,
}

impl Machine<'_> {
    /// Nothing, for another kind of op.
    pub(super) fn ray_op(&mut self, it: Use, out: &mut [u64]) -> Option<()> {
        use Op::*;
        let index = self.threads[it.thread].index;
        match it.op {
            RayTCurrent if let Some(distance) = self.threads[it.thread].nearest_hit => {
                out[0] = distance
            }
            InstanceID | InstanceIndex | HitKind | RayFlags | DispatchRaysIndex
            | WorldRayOrigin | WorldRayDirection | ObjectRayOrigin | ObjectRayDirection
            | ObjectToWorld | WorldToObject | RayTMin | RayTCurrent | PrimitiveIndex
            | GeometryIndex => {
                out[0] = self.system_value(it, [index, 0, 0]);
            }
            DispatchRaysDimensions => {
                out[0] = self.input(it.call.space.at([0; 3], 4 * it.index(0)), I32, Hint::Size);
            }
            IgnoreHit | AcceptHitAndEndSearch => _ = self.call_out(it.thread, it.call, it.args),
            TraceRay | CallShader => _ = self.call_shaders(it),
            ReportHit => {
                let event = self.call_out(it.thread, it.call, it.args);
                out[0] = self.choose(it.call.space.at([index, event, 0], 0), 2).into();
                if out[0] == 1 {
                    self.threads[it.thread].nearest_hit = Some(it.args[0]);
                }
            }
            AllocateRayQuery | AllocateRayQuery2 => {
                // The second argument's flags go above any ray's.
                let flags = it.args.iter().rfold(0, |flags, &arg| flags << 16 | arg as u32);
                out[0] = self.add(
                    it,
                    Traversal { flags: [flags, 0], is_over: true, ..Traversal::default() },
                );
            }
            HitObjectMakeNop => out[0] = self.add(it, Traversal::default()),
            HitObjectMakeMiss => {
                let miss = Traversal::start(0, [0, it.index(0)], &it.args[2..]);
                out[0] = self.add(it, Traversal { table_index: Some(it.args[1]), ..miss });
            }
            HitObjectTraceRay => {
                let mut object =
                    Traversal::start(self.call_shaders(it), [0, it.index(1)], &it.args[6..]);
                self.end_search(it, &mut object);
                out[0] = self.add(it, object);
            }
            op if op.name().starts_with("RayQuery")
                || (HitObjectTraceRay..=HitObjectAttributes).contains(&op) =>
            {
                let position = it.args[0] as usize;
                // Where it is `undef`, so is all that comes of it.
                if let Some(mut traversal) =
                    self.threads[it.thread].traversals.get(position).cloned()
                {
                    self.traversal_op(it, &mut traversal, out)?;
                    self.threads[it.thread].traversals[position] = traversal;
                } else {
                    self.trace.lost_threads.push(index);
                    out.fill(0);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn traversal_op(&mut self, it: Use, this: &mut Traversal, out: &mut [u64]) -> Option<()> {
        use Op::*;
        let args = it.args;
        match it.op {
            RayQueryTraceRayInline => {
                let args = [&[this.flags[0].into()], &args[1..]].concat();
                let event = self.call_out(it.thread, it.call, &args);
                *this = Traversal::start(event, [this.flags[0], it.index(2)], &args[4..]);
            }
            RayQueryProceed => {
                this.candidate += 1;
                if !this.is_over
                    && this.candidate > self.choose_for(it, this, RayQueryProceed, 0, 4)
                {
                    self.end_search(it, this);
                }
                out[0] = (!this.is_over).into();
            }
            RayQueryAbort => this.is_over = true,
            RayQueryCommitNonOpaqueTriangleHit => {
                (this.state, this.hit) = (State::Triangle, this.candidate);
                this.distance = self.distance(it, this, this.hit);
            }
            RayQueryCommitProceduralPrimitiveHit => {
                (this.state, this.hit, this.distance) =
                    (State::Procedural, this.candidate, args[1]);
            }
            HitObjectFromRayQuery | HitObjectFromRayQueryWithAttrs => {
                let state = if this.state == State::Miss { State::Nop } else { this.state };
                let leaves = it.call.pointees.iter().flat_map(|it| &it.1);
                let attributes =
                    leaves.map(|&leaf| self.load(it.thread, args[2], leaf, Hint::Bits)).collect();
                out[0] = self.add(
                    it,
                    Traversal { state, hit_kind: args.get(1).copied(), attributes, ..this.clone() },
                );
            }
            HitObjectSetShaderTableIndex => {
                out[0] = self.add(it, Traversal { table_index: Some(args[1]), ..this.clone() });
            }
            HitObjectInvoke => {
                self.record_pointees(it.thread, it.call, args);
                let event = self.event(it.thread, it.call.space, this.summary());
                self.make_up_pointees(it.thread, it.call, args, event);
            }
            MaybeReorderThread => {
                let hint = [1, 2].map(|position| (I32, it.index(position).into()));
                self.event(it.thread, it.call.space, this.summary().chain(hint));
            }
            HitObjectAttributes if this.attributes.is_empty() => {
                self.make_up_pointees(it.thread, it.call, args, this.event);
            }
            HitObjectAttributes => {
                for (&leaf, &value) in it.call.pointees[0].1.iter().zip(&this.attributes) {
                    self.store(it.thread, args[1], leaf, value);
                }
            }
            _ => out[0] = self.getter(it, this)?,
        }
        Some(())
    }

    fn getter(&mut self, it: Use, this: &Traversal) -> Option<u64> {
        use Op::*;
        let field = it.args[1..]
            .iter()
            .fold(0, |field: u32, &arg| field.wrapping_mul(4).wrapping_add(arg as u32));
        let is_of_candidate = it.op.name().starts_with("RayQueryCandidate");
        let hit = if is_of_candidate { this.candidate } else { this.hit };
        Some(match it.op {
            RayQueryCommittedStatus => (this.state as u64).saturating_sub(1),
            RayQueryCandidateType => self.choose_for(it, this, it.op, hit, 2).into(),
            HitObjectIsNop => (this.state == State::Nop).into(),
            HitObjectIsMiss => (this.state == State::Miss).into(),
            HitObjectIsHit => matches!(this.state, State::Triangle | State::Procedural).into(),
            RayQueryRayFlags | HitObjectRayFlags => (this.flags[0] & 0xffff | this.flags[1]).into(),
            RayQueryWorldRayOrigin | HitObjectWorldRayOrigin => this.ray[field as usize % 3],
            RayQueryRayTMin | HitObjectRayTMin => this.ray[3],
            RayQueryWorldRayDirection | HitObjectWorldRayDirection => {
                this.ray[4 + field as usize % 3]
            }
            RayQueryCandidateTriangleRayT => self.distance(it, this, hit),
            RayQueryCommittedRayT | HitObjectRayTCurrent => this.distance,
            HitObjectShaderTableIndex if let Some(index) = this.table_index => index,
            HitObjectHitKind if let Some(kind) = this.hit_kind => kind,
            op => {
                let (property, result) = (property(op)?, it.call.results[0]);
                let location = self.about(it, this, property, hit).plus(field.wrapping_mul(4));
                self.input(location, result.ty, result.hint)
            }
        })
    }

    /// Records the call, and makes up the payload that comes back. Gives the event's number.
    fn call_shaders(&mut self, it: Use) -> u32 {
        let event = self.call_out(it.thread, it.call, it.args);
        self.make_up_pointees(it.thread, it.call, it.args, event);
        event
    }

    fn add(&mut self, it: Use, traversal: Traversal) -> u64 {
        let traversals = &mut self.threads[it.thread].traversals;
        traversals.push(traversal);
        traversals.len() as u64 - 1
    }

    /// An opaque triangle may be nearer than every candidate.
    fn end_search(&mut self, it: Use, this: &mut Traversal) {
        this.is_over = true;
        if self.choose_for(it, this, Op::RayQueryCommittedStatus, 0, 2) == 1 {
            (this.state, this.hit, this.distance) =
                (State::Triangle, 0, self.distance(it, this, 0));
        }
    }

    fn distance(&mut self, it: Use, this: &Traversal, hit: u32) -> u64 {
        let location = self.about(it, this, Op::RayTCurrent, hit);
        self.input(location, Scalar::Float, Hint::Float)
    }

    fn choose_for(&mut self, it: Use, this: &Traversal, property: Op, hit: u32, count: u32) -> u32 {
        let location = self.about(it, this, property, hit);
        self.choose(location, count)
    }

    fn about(&mut self, it: Use, this: &Traversal, property: Op, hit: u32) -> Location {
        let element = [self.threads[it.thread].index, this.event, hit + 1];
        self.spaces.id(Space::Op(property)).at(element, 0)
    }
}

impl Traversal {
    fn start(event: u32, flags: [u32; 2], args: &[u64]) -> Traversal {
        let ray: [u64; 8] = std::array::from_fn(|position| args[position]);
        Traversal {
            event,
            flags,
            ray,
            state: State::Miss,
            distance: ray[7],
            ..Traversal::default()
        }
    }

    /// All that tells one hit object from another.
    fn summary(&self) -> impl Iterator<Item = (Scalar, u64)> {
        let words =
            [self.state as u32, self.event, self.hit, self.flags[0] | self.flags[1]].map(u64::from);
        let given = [self.table_index, self.hit_kind].map(|it| it.unwrap_or(u32::MAX.into()));
        let words = words.into_iter().chain(given).chain(self.attributes.iter().copied());
        let floats = self.ray.into_iter().chain([self.distance]);
        floats.map(|it| (Scalar::Float, it)).chain(words.map(|it| (I32, it)))
    }
}

/// One op for each property of a hit, whether a candidate, a committed hit or a hit object has it.
fn property(getter: Op) -> Option<Op> {
    use Op::*;
    Some(match getter {
        RayQueryCandidateObjectToWorld3x4
        | RayQueryCommittedObjectToWorld3x4
        | HitObjectObjectToWorld3x4 => ObjectToWorld,
        RayQueryCandidateWorldToObject3x4
        | RayQueryCommittedWorldToObject3x4
        | HitObjectWorldToObject3x4 => WorldToObject,
        RayQueryCandidateInstanceIndex
        | RayQueryCommittedInstanceIndex
        | HitObjectInstanceIndex => InstanceIndex,
        RayQueryCandidateInstanceID | RayQueryCommittedInstanceID | HitObjectInstanceID => {
            InstanceID
        }
        RayQueryCandidateGeometryIndex
        | RayQueryCommittedGeometryIndex
        | HitObjectGeometryIndex => GeometryIndex,
        RayQueryCandidatePrimitiveIndex
        | RayQueryCommittedPrimitiveIndex
        | HitObjectPrimitiveIndex => PrimitiveIndex,
        RayQueryCandidateObjectRayOrigin
        | RayQueryCommittedObjectRayOrigin
        | HitObjectObjectRayOrigin => ObjectRayOrigin,
        RayQueryCandidateObjectRayDirection
        | RayQueryCommittedObjectRayDirection
        | HitObjectObjectRayDirection => ObjectRayDirection,
        RayQueryCandidateTriangleFrontFace => RayQueryCommittedTriangleFrontFace,
        RayQueryCandidateTriangleBarycentrics => RayQueryCommittedTriangleBarycentrics,
        RayQueryCandidateInstanceContributionToHitGroupIndex => {
            RayQueryCommittedInstanceContributionToHitGroupIndex
        }
        RayQueryCommittedTriangleFrontFace
        | RayQueryCommittedTriangleBarycentrics
        | RayQueryCommittedInstanceContributionToHitGroupIndex
        | RayQueryCandidateProceduralPrimitiveNonOpaque
        | HitObjectHitKind
        | HitObjectShaderTableIndex
        | HitObjectLoadLocalRootTableConstant => getter,
        _ => return None,
    })
}
