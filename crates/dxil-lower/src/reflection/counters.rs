//! `!dx.counters`: how many instructions of each kind a shader has, counted as DXC counts them.

use dxil_ir::{
    BinOp, Body, CastOp, DataLayout, Global, Linkage, Md, MdNode, NamedMetadata, Op, Type,
    TypeKind, Value,
};

use crate::Usage;

const GROUP_SHARED: u32 = 3;

macro_rules! counters {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Counter { $($variant,)* }
        const NAMES: &[&str] = &[$($name,)*];
    };
}

counters! {
    LocalBytes "array_local_bytes",
    LocalAccesses "array_local_ldst",
    StaticBytes "array_static_bytes",
    StaticAccesses "array_static_ldst",
    SharedBytes "array_tgsm_bytes",
    SharedAccesses "array_tgsm_ldst",
    Atomics "atomic",
    Barriers "barrier",
    Branches "branches",
    Floats "floats",
    Cuts "gs_cut",
    Emits "gs_emit",
    Instructions "insts",
    Ints "ints",
    Inputs "sig_ld",
    Outputs "sig_st",
    BiasedSamples "tex_bias",
    Comparisons "tex_cmp",
    GradientSamples "tex_grad",
    Loads "tex_load",
    Samples "tex_norm",
    Stores "tex_store",
    Uints "uints",
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Counters([u32; NAMES.len()]);

impl Counters {
    /// The body's handles are bound, and `usage` covers it.
    pub fn count(&mut self, body: &Body, usage: &Usage) {
        let is_op = Vec::from_iter(body.callees().map(|it| it.1.name.starts_with("dx.op.")));
        for inst in body.insts() {
            let data = &body[inst];
            self.add(Counter::Instructions, 1);
            match (data.op, &data.args[..]) {
                (Op::Call(callee), &[opcode, ..])
                    if is_op[callee.into_raw().into_u32() as usize] =>
                {
                    of_op(body.as_u32(opcode).unwrap_or(0)).iter().for_each(|&it| self.add(it, 1))
                }
                (Op::Alloca { ty, .. }, _) if is_array(ty) => {
                    self.add(Counter::LocalBytes, size(ty))
                }
                (Op::Load { .. } | Op::Store { .. }, &[.., pointer]) => {
                    of_access(body, pointer, usage).into_iter().for_each(|it| self.add(it, 1))
                }
                (op, _) => of_instruction(op).into_iter().for_each(|it| self.add(it, 1)),
            }
        }
    }

    pub fn merge(mut self, other: &Counters) -> Counters {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own = own.wrapping_add(more));
        self
    }

    pub(super) fn metadata(mut self, globals: &[Global]) -> NamedMetadata {
        for global in globals.iter().filter(|it| is_array(it.ty)) {
            match global.address_space {
                GROUP_SHARED => self.add(Counter::SharedBytes, size(global.ty)),
                0 if !global.is_constant && global.linkage == Linkage::Internal => {
                    self.add(Counter::StaticBytes, size(global.ty))
                }
                _ => {}
            }
        }
        let counted = NAMES.iter().zip(self.0).filter(|it| it.1 != 0);
        let operands = counted.flat_map(|(name, count)| [Md::string(name), Md::i32(count)]);
        NamedMetadata { name: "dx.counters".into(), nodes: vec![MdNode::tuple(operands)] }
    }

    fn add(&mut self, counter: Counter, count: u32) {
        self.0[counter as usize] = self.0[counter as usize].wrapping_add(count);
    }
}

fn is_array(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Array(..))
}

fn size(ty: Type) -> u32 {
    DataLayout::ElementAligned.size(ty) as u32
}

fn of_access(body: &Body, mut pointer: Value, usage: &Usage) -> Option<Counter> {
    while let Op::Gep(_) | Op::Cast(_) = body[pointer].op {
        pointer = body[pointer].args[0];
    }
    if let Op::Alloca { ty, .. } = body[pointer].op {
        return is_array(ty).then_some(Counter::LocalAccesses);
    }
    let global =
        std::iter::successors(body.as_constant(pointer), |it| it.children().next()).last()?;
    match global.ty.kind() {
        TypeKind::TypedPtr(ty, _) if !is_array(ty) => None,
        TypeKind::TypedPtr(_, GROUP_SHARED) => Some(Counter::SharedAccesses),
        _ => (!usage.globals.get(global.as_global()?)?.is_constant)
            .then_some(Counter::StaticAccesses),
    }
}

fn of_instruction(op: Op) -> Option<Counter> {
    use {BinOp::*, CastOp::*};
    Some(match op {
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem)
        | Op::Cast(FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt)
        | Op::FCmp(_) => Counter::Floats,
        Op::Binary(Add | Sub | Mul | SDiv | SRem | AShr) | Op::Cast(Trunc | SExt) | Op::ICmp(_) => {
            Counter::Ints
        }
        Op::Binary(_) | Op::Cast(ZExt) => Counter::Uints,
        Op::AtomicRmw(..) | Op::CmpXchg(..) => Counter::Atomics,
        Op::CondBr => Counter::Branches,
        _ => return None,
    })
}

fn of_op(opcode: u32) -> &'static [Counter] {
    use Counter::*;
    match opcode {
        4 | 103 | 104 => &[Inputs],
        5 | 106 | 171 | 172 => &[Outputs],
        6..=29 | 35 | 36 | 47 | 54..=56 | 162 | 311 => &[Floats],
        37 | 38 | 41 | 48 | 51 | 163 => &[Ints],
        30..=34 | 39 | 40 | 42..=45 | 49 | 50 | 52 | 53 | 164 => &[Uints],
        309 | 310 => &[Ints, Uints],
        60 | 62 | 73 | 223 => &[Samples],
        61 => &[BiasedSamples],
        63 => &[GradientSamples],
        64 | 65 | 74 | 224 | 254 | 255 => &[Comparisons],
        66 | 68 | 139 | 303 => &[Loads],
        67 | 69 | 140 | 174..=177 | 225 | 304 => &[Stores],
        70 | 78 | 79 => &[Atomics],
        80 | 244..=246 => &[Barriers],
        97 => &[Emits],
        98 => &[Cuts],
        99 => &[Emits, Cuts],
        _ => &[],
    }
}
