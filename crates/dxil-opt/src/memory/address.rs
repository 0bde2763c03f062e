//! What a pointer points into, and which memory an instruction writes.

use dxil_ir::interface::handle::{Access, Handle};
use dxil_ir::{Body, Constant, DataLayout, Dx, Effects, Llvm, Name, Op, Type, Value};

/// A longer chain of `getelementptr`s points to something unknown.
pub(crate) const MAX_CHAIN: usize = 64;

bitflags::bitflags! {
    /// Kinds of memory that cannot overlap. Memory that nothing writes is in none.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Spaces: u8 {
        const THREAD = 1;
        const GROUP = 1 << 1;
        const DEVICE = 1 << 2;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Alloca(Value),
    Global(Name),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) root: Root,
    /// The pointer that `offset` counts from, unless that is the root.
    pub(crate) base: Option<Value>,
    pub(crate) offset: i64,
    pub(crate) spaces: Spaces,
}

impl Address {
    pub(crate) fn of(body: &Body, layout: DataLayout, mut pointer: Value) -> Address {
        let spaces = match body.ty(pointer).address_space() {
            Some(2) => Spaces::empty(),
            Some(3) => Spaces::GROUP,
            _ => Spaces::all(),
        };
        let mut address = Address { root: Root::Unknown, base: None, offset: 0, spaces };
        for _ in 0..MAX_CHAIN {
            let data = &body[pointer];
            let Op::Gep(source) = data.op else { break };
            if address.base.is_none() {
                match layout
                    .gep_offset(source, data.args[1..].iter().map(|&it| body.as_constant(it)))
                {
                    Some(offset) => address.advance(offset),
                    None => address.base = Some(pointer),
                }
            }
            pointer = data.args[0];
        }
        match body[pointer].op {
            Op::Alloca { .. } => address.root = Root::Alloca(pointer),
            Op::Const(id) => {
                if let Some((name, offset)) = global_offset(layout, &body[id]) {
                    address.root = Root::Global(name.clone());
                    address.advance(if address.base.is_none() { offset } else { 0 });
                }
            }
            Op::Dx(Dx::GetPointer) if is_read_only(body.ty(body[pointer].args[0])) => {
                address.spaces = Spaces::empty();
            }
            Op::Dx(Dx::GetPointer) => address.spaces &= Spaces::DEVICE,
            _ => {}
        }
        if address.root == Root::Unknown {
            address.base.get_or_insert(pointer);
        } else if body.ty(pointer).address_space() == Some(0) {
            address.spaces = Spaces::THREAD;
        }
        address
    }

    /// Pointers have 32 bits.
    pub(crate) fn advance(&mut self, bytes: i64) {
        self.offset = (self.offset.wrapping_add(bytes) as i32).into();
    }

    /// How many bytes lie from this address up to `other`, if that is a constant.
    pub(crate) fn distance(&self, other: &Address) -> Option<i64> {
        (self.base == other.base && self.root == other.root).then(|| other.offset - self.offset)
    }

    pub(crate) fn compare(
        &self,
        predicate: dxil_ir::IntPredicate,
        other: &Address,
    ) -> Option<bool> {
        // Any base address will do that keeps both from wrapping.
        let base = 1 << 40;
        Some(crate::fold::integer::compare(
            predicate,
            64,
            base as u128,
            (base + self.distance(other)?) as u128,
        ))
    }

    pub(crate) fn may_overlap(&self, size: u64, other: &Address, other_size: u64) -> bool {
        match self.distance(other) {
            Some(gap) => gap.unsigned_abs() < if gap >= 0 { size } else { other_size },
            None if !self.spaces.intersects(other.spaces) => false,
            None => self.root == other.root || [&self.root, &other.root].contains(&&Root::Unknown),
        }
    }

    /// Whether a load here yields what this thread last stored. A resource may convert a value, or
    /// drop a store that is out of bounds.
    pub(crate) fn is_plain(&self) -> bool {
        self.spaces == Spaces::THREAD || self.spaces == Spaces::GROUP
    }
}

/// The global that a constant pointer points into, and how far.
pub(crate) fn global_offset(layout: DataLayout, pointer: &Constant) -> Option<(&Name, i64)> {
    let (root, offset) = layout.strip_geps(pointer)?;
    Some((root.as_global()?, offset))
}

/// Whether `ty` is a handle to elements that no shader can write.
pub(crate) fn is_read_only(ty: Type) -> bool {
    Handle::of(ty).is_some_and(|it| it.element().is_some() && it.access() == Access::Read)
}

/// The memory that `inst` may write.
pub(crate) fn written_spaces(body: &Body, layout: DataLayout, inst: Value) -> Spaces {
    let data = &body[inst];
    let through = |pointer| Address::of(body, layout, pointer).spaces;
    match data.op {
        op if op.is_terminator() || !body.effects(inst).contains(Effects::WRITES) => {
            Spaces::empty()
        }
        Op::Store { .. } => through(data.args[1]),
        Op::Llvm(Llvm::Memcpy | Llvm::Memmove | Llvm::Memset) => through(data.args[0]),
        Op::Call(_) => Spaces::all(),
        // An atomic or a barrier also shows this thread what others wrote.
        _ => pointer_args(body, inst)
            .fold(Spaces::GROUP | Spaces::DEVICE, |all, it| all | through(it)),
    }
}

pub(crate) fn pointer_args(body: &Body, inst: Value) -> impl Iterator<Item = Value> {
    body[inst].args.iter().copied().filter(|&arg| body.ty(arg).is_ptr())
}
