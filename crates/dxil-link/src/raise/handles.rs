//! A library loads its resources from globals. The back end wants calls that create typed handles.

use dxil_ir::interface::handle::{Access, ExplicitLayout, Handle, Texel};
use dxil_ir::{
    BinOp, Builder, ConstExpr, ConstKind, Constant, Dx, Global, HandleFlags, Linkage, Name, Op,
    Type, TypeKind, Value,
};
use dxil_reflect::metadata::Metadata;
use dxil_spec::reflection::{DeclaredResource, Member, MemberType, Shape};
use dxil_spec::{
    Binding, Contents, ElementType, FeedbackType, ResourceClass, ResourceKind, ResourceType,
    SamplerMode,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Result, error};

const UNASSIGNED: u32 = u32::MAX;

/// The resources, by their globals.
pub struct Bindings {
    positions: FxHashMap<Name, usize>,
    list: Vec<Bound>,
}

struct Bound {
    ty: Type,
    flags: HandleFlags,
    binding: Binding,
    /// Holds its key.
    name: Global,
}

impl Bindings {
    /// Makes the keys of `declared` differ.
    pub fn new(metadata: &Metadata, declared: &mut [(DeclaredResource, u32)]) -> Result<Bindings> {
        let (mut positions, mut list, mut keys) =
            (FxHashMap::default(), Vec::new(), FxHashSet::default());
        for (record, &mut (ref mut declared, declared_size)) in
            metadata.resources.iter().zip(declared)
        {
            if !keys.insert(declared.key.clone()) || declared.key.is_empty() {
                declared.key += &format!("#{}", list.len());
            }
            let resource = &record.resource;
            let mut ty = resource.ty;
            match &mut ty.contents {
                Contents::Structured { align_log2, .. } => {
                    *align_log2 = alignment(&declared.members)
                }
                Contents::Typed { element, .. } if resource.used_by_atomic64 => {
                    *element = ElementType::U64
                }
                Contents::Constants { size } if ty.kind == ResourceKind::TBuffer => {
                    *size = declared_size
                }
                _ => {}
            }
            let (ty, flags) = handle_type(ty)
                .ok_or_else(|| error(format!("`{}` has no valid type", resource.name)))?;
            let key = Constant::bytes(format!("{}\0", declared.key).as_bytes());
            let name = Global::new(format!(".name.{}", declared.key).into(), key.ty);
            let name = Global {
                linkage: Linkage::Private,
                is_constant: true,
                initializer: Some(key),
                ..name
            };
            record.symbol.for_each_global(&mut |it| _ = positions.insert(it.clone(), list.len()));
            list.push(Bound { ty, flags, binding: resource.binding, name });
        }
        Ok(Bindings { positions, list })
    }

    pub fn has(&self, global: &Name) -> bool {
        self.positions.contains_key(global)
    }

    pub fn names(&self) -> impl Iterator<Item = Global> {
        self.list.iter().map(|it| it.name.clone())
    }

    /// The resource that `pointer` points into.
    fn find(&self, b: &Builder<'_>, mut pointer: Value) -> Option<&Bound> {
        // Code that nothing reaches may go round in a circle.
        for _ in 0..Type::MAX_DEPTH {
            if let Some(mut constant) = b.body.as_constant(pointer) {
                while matches!(constant.kind, ConstKind::Expr(_)) {
                    constant = constant.children().next()?;
                }
                return Some(&self.list[*self.positions.get(constant.as_global()?)?]);
            }
            matches!(b.body[pointer].op, Op::Gep(_) | Op::Cast(_)).then_some(())?;
            pointer = *b.body[pointer].args.first().filter(|&&it| b.ty(it).is_ptr())?;
        }
        None
    }

    pub fn points_to_resource(&self, b: &Builder<'_>, pointer: Value) -> bool {
        self.find(b, pointer).is_some()
    }

    /// The handle that a load from `pointer` stands for, if it does.
    pub fn load(&self, b: &mut Builder<'_>, pointer: Value) -> Option<Value> {
        let Bound { ty, flags, binding, name } = self.find(b, pointer)?;
        let space = if binding.space == UNASSIGNED { 0 } else { binding.space };
        let (intrinsic, first, second) = match binding.lower {
            UNASSIGNED => (Dx::HandleFromImplicitBinding, 0, space),
            register => (Dx::HandleFromBinding, space, register),
        };
        let index = flat_index(b, pointer);
        let [first, second, count, flags] =
            [first, second, binding.size, flags.bits()].map(|it| b.i32(it));
        let name = b.constant(name.address());
        Some(b.inst(Op::Dx(intrinsic), *ty, &[first, second, count, index, name, flags]))
    }
}

/// How many resources lie before `pointer` in its global.
fn flat_index(b: &mut Builder<'_>, pointer: Value) -> Value {
    let (source, args) =
        match (b.body.as_constant(pointer).map(|it| it.kind.clone()), b.body[pointer].op) {
            (Some(ConstKind::Expr(expr)), _) => match &*expr {
                ConstExpr::Gep { source, base, indices, .. } => (
                    *source,
                    [base].into_iter().chain(indices).map(|it| b.constant(it.clone())).collect(),
                ),
                ConstExpr::Cast(_, base) => (Type::VOID, vec![b.constant(base.clone())]),
            },
            (Some(_), _) => return b.i32(0),
            (None, Op::Gep(source)) => (source, b.body[pointer].args.to_vec()),
            (None, _) => (Type::VOID, vec![b.body[pointer].args[0]]),
        };
    let element =
        |ty: &Type| if let TypeKind::Array(element, _) = ty.kind() { Some(element) } else { None };
    let levels = Vec::from_iter(std::iter::successors(Some(source), element));
    let mut sum = flat_index(b, args[0]);
    for (level, &index) in args[1..].iter().enumerate().filter(|it| it.0 < levels.len()) {
        if b.body.as_int(index) == Some(0) || !b.ty(index).is_int() {
            continue;
        }
        let lengths = levels[level..levels.len() - 1].iter().filter_map(|it| it.member_count());
        let stride = b.i32(lengths.fold(1, u64::wrapping_mul) as u32);
        let index = b.resize(index, Type::I32, true);
        let offset = b.binary(BinOp::Mul, index, stride);
        sum = b.binary(BinOp::Add, sum, offset);
    }
    match b.body[pointer].attachment("dx.nonuniform") {
        Some(_) => b.inst(Op::Dx(Dx::NonUniformIndex), Type::I32, &[sum]),
        None => sum,
    }
}

/// The handle from a heap that `annotateHandle` describes with these two words.
pub fn from_heap(
    b: &mut Builder<'_>,
    index: Value,
    is_non_uniform: bool,
    words: [u32; 2],
) -> Option<Value> {
    let (ty, flags) = handle_type(annotated(words)?)?;
    let index = if is_non_uniform {
        b.inst(Op::Dx(Dx::NonUniformIndex), Type::I32, &[index])
    } else {
        index
    };
    let flags = b.i32(flags.bits());
    Some(b.inst(Op::Dx(Dx::HandleFromHeap), ty, &[index, flags]))
}

/// The reverse of [`ResourceType::annotation`].
fn annotated([basic, detail]: [u32; 2]) -> Option<ResourceType> {
    use ResourceKind as K;
    let (kind, bit) = (K::from_number(basic & 0xFF)?, |at: u32| basic >> at & 1 != 0);
    let [element, count, samples, _] = detail.to_le_bytes();
    let contents = match kind {
        K::RawBuffer | K::AccelerationStructure => Contents::Opaque,
        K::Sampler => Contents::Sampler(SamplerMode::from_number(bit(15).into())?),
        K::StructuredBuffer => {
            Contents::Structured { stride: detail, align_log2: (basic >> 8 & 0xF) as u8 }
        }
        K::CBuffer | K::TBuffer => Contents::Constants { size: detail },
        K::FeedbackTexture2D | K::FeedbackTexture2DArray => {
            Contents::Feedback(FeedbackType::from_number(detail)?)
        }
        _ => Contents::Typed { element: ElementType::from_number(element.into())?, count, samples },
    };
    let class = if bit(12) { ResourceClass::Uav } else { ResourceClass::Srv };
    Some(ResourceType {
        rasterizer_ordered: bit(13),
        globally_coherent: bit(14),
        reorder_coherent: bit(16),
        ..ResourceType::new(class, kind, contents)
    })
}

/// Of a structured buffer's element, as its handle's annotation has it: 0 unless it is an aggregate.
fn alignment(members: &[Member]) -> u8 {
    fn widest(members: &[Member]) -> u32 {
        let bits = |it: &Member| match &it.ty {
            MemberType::Struct(inner) => widest(&inner.members),
            MemberType::Numeric { element, .. } => element.bits().max(16),
        };
        members.iter().map(bits).max().unwrap_or(32)
    }
    match members {
        [
            Member {
                ty: MemberType::Numeric { shape: Shape::Scalar | Shape::Vector, .. },
                lengths,
                ..
            },
        ] if lengths.is_empty() => 0,
        _ => (widest(members) / 8).ilog2() as u8,
    }
}

fn handle_type(ty: ResourceType) -> Option<(Type, HandleFlags)> {
    use {ElementType as E, ResourceKind as K};
    let (kind, mut flags) = (ty.kind, HandleFlags::empty());
    flags.set(HandleFlags::GLOBALLY_COHERENT, ty.globally_coherent);
    flags.set(HandleFlags::REORDER_COHERENT, ty.reorder_coherent);
    flags.set(HandleFlags::TBUFFER, kind == K::TBuffer);
    let access = match ty.class {
        ResourceClass::Uav if ty.rasterizer_ordered => Access::RasterizerOrdered,
        ResourceClass::Uav => Access::Write,
        _ => Access::Read,
    };
    let handle = match ty.contents {
        Contents::Opaque if kind == K::RawBuffer => Handle::RawBuffer { element: Type::I8, access },
        Contents::Opaque => Handle::AccelerationStructure,
        Contents::Sampler(mode) => Handle::Sampler(mode),
        Contents::Feedback(feedback) => Handle::FeedbackTexture { kind, feedback },
        Contents::Constants { size } => {
            let fields = Type::tuple(&[Type::array(Type::I32, size.div_ceil(4).into())]);
            Handle::CBuffer { contents: ExplicitLayout { fields, size, offsets: &[0] }.to_type() }
        }
        Contents::Structured { stride, align_log2 } => {
            let wanted = if align_log2 == 0 { 2 } else { align_log2.min(3).into() };
            let size = 1 << stride.trailing_zeros().min(wanted);
            let (scalar, count) = (Type::int(8 * size), stride / size);
            let element = match (align_log2, count) {
                (0, 1..=1024) => Type::vector(scalar, count),
                _ => Type::array(scalar, count.into()),
            };
            Handle::RawBuffer { element, access }
        }
        Contents::Typed { element, count, samples } => {
            flags.set(HandleFlags::UNORM, matches!(element, E::UNormF16 | E::UNormF32));
            flags.set(HandleFlags::SNORM, matches!(element, E::SNormF16 | E::SNormF32));
            let scalar = match element {
                E::I16 | E::U16 => Type::I16,
                E::I64 | E::U64 => Type::I64,
                E::F16 => Type::F16,
                E::F32 | E::UNormF16 | E::UNormF32 | E::SNormF16 | E::SNormF32 => Type::F32,
                E::F64 => Type::F64,
                _ => Type::I32,
            };
            let ty = if count > 1 { Type::vector(scalar, count.into()) } else { scalar };
            let texel = Texel { ty, is_signed: matches!(element, E::I16 | E::I32 | E::I64) };
            match kind {
                K::TypedBuffer => Handle::TypedBuffer { texel, access },
                _ if kind.is_multisampled() => Handle::MultisampledTexture {
                    kind,
                    texel,
                    is_writable: access != Access::Read,
                    samples: samples.into(),
                },
                _ => Handle::Texture { kind, texel, access },
            }
        }
    };
    Some((handle.to_type(), flags)).filter(|it| Handle::of(it.0).is_some())
}
