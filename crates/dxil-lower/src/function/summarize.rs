//! One walk over emitted code, for its ops, resources, callees and shader flags.
//!
//! The validator computes the flags again, so its oddities are kept here.

use std::{collections::BTreeMap, sync::Arc};

use dxil_ir::{
    BinOp, Body, Callee, CastOp, Constant, Diagnostic, Function, Global, Name, Op as IrOp,
    Signature, Type, Value,
};
use dxil_spec::{
    Contents, Op, OpUse, Overload, ResourceClass, ResourceType, ShaderFlags as F, ShaderModel,
    op::Attributes,
};
use smallvec::SmallVec;

use super::{as_placeholder, check, handles::Slots};
use crate::{
    Config, Context, Role, Summary, Usage, operands, ops,
    reflection::Reads,
    roots,
    stage_validity::Uses,
    summary::{Accesses, Declaration, Register, merge_accesses},
};

type Handles = Vec<(Declaration, Accesses)>;

struct Walk<'a> {
    role: Role,
    config: &'a Config,
    context: &'a dyn Context,
    slots: &'a Slots,
    /// Each slot's place in `handles`, once it is seen to be used.
    places: Vec<Option<usize>>,
    handles: Handles,
    /// By place in `handles`.
    reads: BTreeMap<usize, Reads>,
    uses: Uses,
    usage: Usage,
}

/// Also gives placeholders their final type and slots, and callees their symbols.
pub(super) fn run(
    function: &mut Function,
    role: Role,
    slots: &Slots,
    globals: BTreeMap<Name, Arc<Global>>,
    config: &Config,
    context: &dyn Context,
) -> Result<(Summary, Handles), Diagnostic> {
    let mut walk = Walk {
        role,
        config,
        context,
        slots,
        places: vec![None; slots.declarations.len()],
        handles: Vec::new(),
        reads: BTreeMap::new(),
        uses: Uses::default(),
        usage: Usage { flags: config.flags, globals, ..Usage::default() },
    };
    let mut unfinished = Vec::new();
    for inst in function.body.insts() {
        let is_final = walk.instruction(&function.body, inst);
        let is_final = is_final.map_err(|it| it.at(function.place(inst)))?;
        unfinished.extend((!is_final).then_some(inst));
    }
    unfinished.into_iter().for_each(|inst| walk.finish(&mut function.body, inst));

    let Walk { mut handles, reads, mut uses, mut usage, .. } = walk;
    uses.constants.extend(reads.into_iter().map(|(place, it)| (handles[place].0.name.clone(), it)));
    uses.constants.sort_unstable();
    uses.callees.sort_unstable();
    uses.callees.dedup();
    uses.ops.sort_unstable();
    let is_from_heap = |it: &&(Declaration, _)| matches!(it.0.register, Register::Heap(_));
    for (declaration, accesses) in handles.iter().filter(is_from_heap) {
        crate::resources::final_type(declaration, *accesses, config)
            .map_err(|it| super::error_at_symbol(&function.signature, it))?;
    }
    usage.resources = merge_accesses(handles.iter().filter(|it| !is_from_heap(it)));
    handles.shrink_to_fit();
    let is_empty = function.body.insts().nth(1).is_none();
    let (name, symbol) = (function.name().clone(), super::symbol(function, role));
    usage.constructors.extend((role == Role::Constructor && !is_empty).then(|| name.clone()));
    Ok((Summary { name, symbol, role, is_empty, uses, usage }, handles))
}

impl Walk<'_> {
    /// Returns whether the instruction needs no [`finish`](Self::finish).
    fn instruction(&mut self, body: &Body, inst: Value) -> Result<bool, Diagnostic> {
        let data = &body[inst];
        if let Some((slot, index, _)) = as_placeholder(body, inst) {
            return self.handle(slot, body.as_u32(index)).map(|()| false);
        }
        match (data.op, ops::as_final_op(body, inst)) {
            (_, Some((op, operands))) => self.op(body, inst, op, operands)?,
            (IrOp::Call(callee), _) => return self.call(&body[callee]).map(|()| false),
            (IrOp::ExtractElement | IrOp::InsertElement, _) => return Ok(true),
            (IrOp::ExtractValue(member), _) => self.member(body, data.args[0], member)?,
            _ => {}
        }
        let types = data.args.iter().map(|&it| body.ty(it)).chain([data.ty]);
        let flags = types.fold(F::empty(), |flags, ty| flags | type_flags(ty));
        self.usage.flags |= flags;
        self.usage.flags |= match data.op {
            IrOp::Binary(BinOp::FDiv)
            | IrOp::Cast(CastOp::UiToFp | CastOp::SiToFp | CastOp::FpToUi | CastOp::FpToSi)
                if flags.contains(F::DOUBLES) =>
            {
                F::DOUBLE_EXTENSIONS
            }
            IrOp::AtomicRmw(..) | IrOp::CmpXchg(..) if flags.contains(F::INT64_OPS) => {
                F::ATOMIC_INT64_ON_GROUP_SHARED
            }
            _ => F::empty(),
        };
        Ok(true)
    }

    fn finish(&self, body: &mut Body, inst: Value) {
        if let Some((slot, ..)) = as_placeholder(body, inst) {
            let place = self.places[slot].expect("the walk saw it");
            body[inst].args[1] = body.add_constant(Constant::i32(place as u32));
            body[inst].ty = ops::handle();
        } else if let IrOp::Call(callee) = body[inst].op {
            let callee = Callee { name: roots::symbol(&body[callee].name), ..body[callee].clone() };
            body[inst].op = IrOp::Call(body.add_callee(&callee));
        }
    }

    fn call(&mut self, callee: &Callee) -> Result<(), Diagnostic> {
        let name = &callee.name;
        if self.context.defines(name) {
            self.uses.callees.push(name.clone());
        } else if check::is_reserved(name) {
            return Err(format!("Unsupported intrinsic {name} for DXIL lowering").into());
        } else if self.config.target.is_library() {
            let symbol = roots::symbol(name);
            self.usage
                .imports
                .insert((symbol.clone(), callee.ty.to_string()), Signature::new(symbol, callee.ty));
        } else {
            return Err(format!(
                "`{name}` has no definition, and only a library can call such a function"
            )
            .into());
        }
        Ok(())
    }

    fn add_op(&mut self, used: OpUse) {
        if !self.uses.ops.contains(&used) {
            self.uses.ops.push(used);
        }
    }

    fn handle(&mut self, slot: usize, index: Option<u32>) -> Result<(), Diagnostic> {
        let declaration @ Declaration { name, count, ty, .. } = &self.slots.declarations[slot];
        if let Some(index) = index.filter(|index| index >= count) {
            return Err(format!(
                "index {} is out of bounds for `{name}`, which has {count} elements",
                index as i32
            )
            .into());
        }
        self.places[slot].get_or_insert_with(|| {
            self.handles.push((declaration.clone(), Accesses::empty()));
            self.handles.len() - 1
        });
        let config = self.config;
        if let Register::Heap(_) = declaration.register {
            self.add_op(OpUse::new(Op::CreateHandleFromHeap, Overload::Void));
            let is_sampler = ty.class == ResourceClass::Sampler;
            self.usage.flags |=
                if is_sampler { F::SAMPLER_HEAP_INDEXING } else { F::RESOURCE_HEAP_INDEXING };
        } else if config.target.is_library() {
            self.add_op(OpUse::new(Op::CreateHandleForLib, Overload::Named));
        }
        if config.at_least(ShaderModel::V6_6) {
            self.add_op(OpUse::new(Op::AnnotateHandle, Overload::Void));
        }
        if ty.class == ResourceClass::Uav {
            let is_unaliased = config.at_least(ShaderModel::V6_7) && !config.resources_may_alias;
            self.set(F::RESOURCES_MAY_NOT_ALIAS, is_unaliased);
            self.set(F::WRITABLE_MSAA_TEXTURES, ty.kind.is_multisampled());
        }
        Ok(())
    }

    fn member(&mut self, body: &Body, result: Value, member: u32) -> Result<(), Diagnostic> {
        let operands = match ops::as_final_op(body, result) {
            Some((Op::GetDimensions, operands)) => operands,
            Some((Op::CBufferLoadLegacy | Op::BufferLoad, &[handle, row, ..])) => {
                self.read_constant(body, result, handle, row, member);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let kind = crate::handle_type::kind(body.ty(operands[0]))?;
        match operands::has_dimension(kind, member) {
            true => Ok(()),
            false => Err(format!("a {kind} has no dimension number {member}").into()),
        }
    }

    fn read_constant(
        &mut self,
        body: &Body,
        result: Value,
        handle: Value,
        row: Value,
        member: u32,
    ) {
        let place = as_placeholder(body, handle).and_then(|(slot, ..)| self.places[slot]);
        let is_constants = |&place: &usize| {
            matches!(self.handles[place].0.ty.contents, Contents::Constants { .. })
        };
        let Some(place) = place.filter(is_constants) else { return };
        let size = match body.ty(result).member(0).and_then(|it| it.bits()) {
            Some(64) => 8,
            Some(16) if self.config.has_native_low_precision() => 2,
            _ => 4,
        };
        self.reads.entry(place).or_default().add(body.as_u32(row), member * size, size);
    }

    fn set(&mut self, flags: F, is_set: bool) {
        self.usage.flags |= if is_set { flags } else { F::empty() };
    }

    fn op(
        &mut self,
        body: &Body,
        inst: Value,
        op: Op,
        operands: &[Value],
    ) -> Result<(), Diagnostic> {
        let handles = operands.iter().filter(|&&it| body.ty(it).is_handle());
        let places = handles.map(|&it| self.places[as_placeholder(body, it)?.0]);
        let places: SmallVec<[usize; 3]> =
            places.collect::<Option<_>>().ok_or(check::UNASSIGNED_RESOURCE)?;
        let types: SmallVec<[ResourceType; 3]> =
            places.iter().map(|&it| self.handles[it].0.ty).collect();
        check::operation(body, op, operands, &types, self.config)?;
        if matches!(self.role, Role::Export | Role::Constructor) && needs_signature(op) {
            return Err(format!("the {op} op can be used only in an entry").into());
        }

        let ty = ops::overload_of(op, body.ty(inst), |index| Some(body.ty(operands[index])));
        let overload = ops::overload(ty);
        let used = OpUse::of(op, overload, |index| body.as_u32(operands[index]).unwrap_or(0));
        self.add_op(used);
        self.set(F::REQUIRES_GROUP, used.needs.contains(dxil_spec::op::Needs::GROUP));
        self.op_flags(body, op, operands);
        if let (Some(&first), Some(&last)) = (places.first(), places.last()) {
            self.resource_flags(op, ty, first);
            self.handles[last].1 |= match op {
                Op::BufferUpdateCounter if body.as_u32(operands[1]) == Some(1) => {
                    Accesses::INCREMENT
                }
                Op::BufferUpdateCounter => Accesses::DECREMENT,
                Op::AtomicBinOp | Op::AtomicCompareExchange if ty == Type::I64 => {
                    Accesses::ATOMIC_64
                }
                Op::CalculateLOD => Accesses::LEVEL_OF_DETAIL,
                _ if operands::compares(op) => Accesses::COMPARE,
                _ if first != last => Accesses::SAMPLE,
                _ => Accesses::empty(),
            };
        }
        Ok(())
    }

    fn op_flags(&mut self, body: &Body, op: Op, operands: &[Value]) {
        use Op::*;
        let (attributes, validator) = (op.attributes(ShaderModel::LATEST), self.config.validator);
        let is_feedback = (WriteSamplerFeedback..=WriteSamplerFeedbackGrad).contains(&op);
        self.set(F::WAVE_OPS, attributes.contains(Attributes::WAVE));
        self.set(F::USES_DERIVATIVES, attributes.contains(Attributes::GRADIENT) && !is_feedback);
        self.set(F::SAMPLER_FEEDBACK, is_feedback && validator.at_least(1, 9));
        self.usage.flags |= match op {
            CheckAccessFullyMapped => F::TILED_RESOURCES,
            Msad => F::MSAD,
            Fma if body.ty(operands[0]) == Type::F64 => F::DOUBLE_EXTENSIONS,
            InnerCoverage => F::INNER_COVERAGE,
            ViewID => F::VIEW_ID,
            AllocateRayQuery | AllocateRayQuery2 | GeometryIndex => F::RAYTRACING_TIER_1_1,
            AttributeAtVertex if validator.at_least(1, 6) => F::BARYCENTRICS,
            TextureStoreSample => F::WRITABLE_MSAA_TEXTURES | F::ADVANCED_TEXTURE_OPS,
            SampleCmpLevel | TextureGatherRaw => F::ADVANCED_TEXTURE_OPS,
            StartVertexLocation | StartInstanceLocation => F::EXTENDED_COMMAND_INFO,
            _ => F::empty(),
        };
        if operands::is_sample(op) || op == TextureLoad {
            let offsets = operands::addressing(op).map_or(&[][..], |it| &operands[it.offsets]);
            // The validator overlooks a load's second offset, and the flags must equal its own.
            let mut seen = offsets.iter().step_by(if op == TextureLoad { 2 } else { 1 });
            self.set(F::ADVANCED_TEXTURE_OPS, seen.any(|&it| body.as_constant(it).is_none()));
        }
        if let (
            Sample | SampleBias | SampleGrad | SampleCmp | SampleCmpBias | SampleCmpGrad,
            Some(&clamp),
        ) = (op, operands.last())
        {
            let is_none =
                body.as_constant(clamp).is_some_and(|it| it.as_float().is_none_or(|it| it == 0.0));
            self.set(F::TILED_RESOURCES, !is_none && validator.at_least(1, 8));
            // The validator lets the function's last such sample decide.
            let is_comparing = matches!(op, SampleCmpBias | SampleCmpGrad);
            self.usage.flags.set(F::SAMPLE_CMP_GRADIENT_OR_BIAS, is_comparing);
        }
    }

    fn resource_flags(&mut self, op: Op, overload: Type, place: usize) {
        let Declaration { register, count, ty, .. } = self.handles[place].0;
        // The validator loses track of an element of a library's array.
        let is_traced = !self.config.target.is_library() || count == 1;
        let is_typed = matches!(ty.contents, Contents::Typed { .. });
        match op {
            Op::BufferLoad | Op::TextureLoad if ty.class == ResourceClass::Uav => {
                let is_wide = matches!(ty.contents, Contents::Typed { count: 2.., .. });
                let is_known = is_traced || self.config.at_least(ShaderModel::V6_6);
                self.set(
                    F::TYPED_UAV_LOAD_ADDITIONAL_FORMATS,
                    is_known && (is_wide || !self.config.validator.at_least(1, 1)),
                );
            }
            Op::AtomicBinOp | Op::AtomicCompareExchange if overload == Type::I64 => {
                self.set(F::ATOMIC_INT64_ON_TYPED_RESOURCE, is_typed);
                self.set(
                    F::ATOMIC_INT64_ON_HEAP_RESOURCE,
                    !is_traced || matches!(register, Register::Heap(_)),
                );
            }
            _ => {}
        }
    }
}

fn needs_signature(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        LoadInput
            | StoreOutput
            | Coverage
            | InnerCoverage
            | AttributeAtVertex
            | ViewID
            | StoreVertexOutput
            | StorePrimitiveOutput
    ) || [
        EvalSnapped..=EvalCentroid,
        EmitStream..=EmitThenCutStream,
        LoadOutputControlPoint..=OutputControlPointID,
    ]
    .iter()
    .any(|it| it.contains(&op))
}

fn type_flags(ty: Type) -> F {
    match () {
        () if ty == Type::F64 => F::DOUBLES,
        () if ty == Type::I64 => F::INT64_OPS,
        () if ty == Type::F16 || ty == Type::I16 => F::LOW_PRECISION,
        () if ty.address_space() == Some(check::GROUP_SHARED_SPACE) => F::REQUIRES_GROUP,
        () => F::empty(),
    }
}
