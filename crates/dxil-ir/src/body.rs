//! A function's values and blocks.

mod builder;
mod compact;
mod control_flow;
mod debug_value;
mod pack;
mod pools;

use std::{
    hash::{Hash, Hasher},
    mem,
    ops::{Index, IndexMut},
};

pub use builder::{Builder, Rewrite};
pub use control_flow::Predecessors;
pub use debug_value::{Assigned, DebugValue, Validity};
use la_arena::{Arena, Idx, RawIdx};
pub(crate) use pack::PackedBody;
use pools::{Lookup, PooledConstant};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::{Attributes, Constant, Effects, Flags, MdNode, Name, Op, Type};

pub type Value = Idx<ValueData>;
pub type Block = Idx<BlockData>;
pub type ConstId = Idx<PooledConstant>;
pub type CalleeId = Idx<Callee>;
pub type Operands = SmallVec<[Value; 4]>;

/// Index it with a [`Value`], [`Block`], [`ConstId`] or [`CalleeId`].
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// The parameters come first.
    values: Arena<ValueData>,
    blocks: Arena<BlockData>,
    /// The blocks that are part of the function, the entry first.
    pub layout: Vec<Block>,
    constants: Arena<PooledConstant>,
    callees: Arena<Callee>,
    /// The calls that instructions were inlined from, each with its own origin, after that one's.
    inlined: ThinVec<(Name, Origin)>,
    /// Attachments of the function itself.
    pub attachments: ThinVec<Attachment>,
    pub debug_values: ThinVec<DebugValue>,
    param_count: u32,
    index: Lookup,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ValueData {
    pub op: Op,
    /// `void` for an instruction without a result.
    pub ty: Type,
    pub args: Operands,
    /// A terminator's successors, or a phi's predecessors.
    pub blocks: ThinVec<Block>,
    pub attachments: ThinVec<Attachment>,
    pub flags: Flags,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockData {
    /// Phis first, one terminator last.
    pub insts: Vec<Value>,
}

/// All that a caller knows of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callee {
    /// A function type. It comes first because it is the cheapest to compare.
    pub ty: Type,
    pub name: Name,
    /// A declaration's function attributes. Empty for a function that the module defines.
    pub attributes: Attributes,
    pub effects: Effects,
}

/// `!kind !node`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: Name,
    pub node: MdNode,
}

/// Which instruction of which source function a value came from: see
/// [`Function::place`](crate::Function::place). The default is the function as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Origin {
    /// The ordinal plus one.
    position: u32,
    /// 0 for the function itself, or else an index into `inlined` plus one.
    function: u16,
}

impl Origin {
    /// The instruction numbered `ordinal` in the function itself.
    pub fn new(ordinal: u32) -> Origin {
        Origin { position: ordinal.wrapping_add(1), function: 0 }
    }

    pub fn ordinal(self) -> Option<u32> {
        self.position.checked_sub(1)
    }

    /// 0 for the function's own code, and from 1 for that of the [inlined calls](Body::inlined_calls).
    pub fn frame(self) -> usize {
        self.function.into()
    }
}

impl Callee {
    pub fn new(name: Name, ty: Type, attributes: Attributes) -> Callee {
        Callee { name, ty, effects: attributes.effects(), attributes }
    }
}

impl Hash for Callee {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Clone for Body {
    /// A body is copied in order to be changed, so the copy has room to grow.
    fn clone(&self) -> Body {
        fn copy<T: Clone>(arena: &Arena<T>) -> Arena<T> {
            let mut items = Vec::with_capacity(with_room(arena.len()));
            items.extend(arena.values().cloned());
            items.into_iter().collect()
        }
        Body {
            values: copy(&self.values),
            blocks: self.blocks.clone(),
            layout: self.layout.clone(),
            constants: copy(&self.constants),
            callees: self.callees.clone(),
            inlined: self.inlined.clone(),
            attachments: self.attachments.clone(),
            debug_values: self.debug_values.clone(),
            param_count: self.param_count,
            index: Lookup::default(),
        }
    }
}

/// The capacity for a copy of this many items that is about to be changed.
fn with_room(count: usize) -> usize {
    count + count / 2 + 4
}

impl Clone for ValueData {
    /// The derived one would copy the operands one at a time.
    #[inline]
    fn clone(&self) -> ValueData {
        let (blocks, attachments) = (self.blocks.clone(), self.attachments.clone());
        ValueData { args: operands(&self.args), blocks, attachments, ..*self }
    }
}

/// `from_slice` would call `memcpy` for the usual two or three.
#[inline]
fn operands(args: &[Value]) -> Operands {
    match *args {
        [] => Operands::new(),
        [a] => Operands::from_buf_and_len([a; 4], 1),
        [a, b] => Operands::from_buf_and_len([a, b, b, b], 2),
        [a, b, c] => Operands::from_buf_and_len([a, b, c, c], 3),
        _ => Operands::from_slice(args),
    }
}

impl ValueData {
    #[inline]
    pub fn new(op: Op, ty: Type, args: &[Value]) -> ValueData {
        ValueData {
            op,
            ty,
            args: operands(args),
            blocks: ThinVec::new(),
            attachments: ThinVec::new(),
            flags: Flags::empty(),
            origin: Origin::default(),
        }
    }

    /// Moves the value out, and leaves one without operands or attachments.
    #[inline]
    pub fn take(&mut self) -> ValueData {
        let (blocks, attachments) = (mem::take(&mut self.blocks), mem::take(&mut self.attachments));
        ValueData { args: mem::take(&mut self.args), blocks, attachments, ..*self }
    }

    #[inline]
    pub fn attachment(&self, kind: &str) -> Option<&MdNode> {
        self.attachments.iter().find(|it| it.kind == kind).map(|it| &it.node)
    }

    /// A call's arguments, without its convergence token.
    #[inline]
    pub fn call_args(&self) -> &[Value] {
        &self.args[..self.args.len() - usize::from(self.flags.contains(Flags::CONTROLLED))]
    }

    /// A call's convergence token.
    #[inline]
    pub fn token(&self) -> Option<Value> {
        self.args.get(self.call_args().len()).copied()
    }

    pub fn set_token(&mut self, token: Value) {
        debug_assert!(self.token().is_none());
        self.args.push(token);
        self.flags |= Flags::CONTROLLED;
    }

    /// A phi's predecessors, each with its value.
    pub fn incoming(&self) -> impl Iterator<Item = (Block, Value)> {
        self.blocks.iter().copied().zip(self.args.iter().copied())
    }

    pub fn add_incoming(&mut self, predecessor: Block, value: Value) {
        self.blocks.push(predecessor);
        self.args.push(value);
    }

    /// Removes a phi's entries for the predecessors that `keep` refuses.
    pub fn retain_incoming(&mut self, mut keep: impl FnMut(Block) -> bool) {
        let mut kept = 0;
        for index in 0..self.blocks.len() {
            if keep(self.blocks[index]) {
                (self.blocks[kept], self.args[kept]) = (self.blocks[index], self.args[index]);
                kept += 1;
            }
        }
        self.blocks.truncate(kept);
        self.args.truncate(kept);
    }
}

impl Body {
    pub fn new(params: &[Type]) -> Body {
        Body::with_capacity(params, 0)
    }

    /// It has room for this many values besides the parameters.
    pub fn with_capacity(params: &[Type], capacity: usize) -> Body {
        let mut values = Arena::with_capacity(params.len() + capacity);
        values.extend((0..).zip(params).map(|(n, &ty)| ValueData::new(Op::Param(n), ty, &[])));
        Body { values, param_count: params.len() as u32, ..Body::default() }
    }

    pub fn params(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.param_count).map(|index| Value::from_raw(RawIdx::from_u32(index)))
    }

    /// Every value, the dead ones too unless the body is compact.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (Value, &ValueData)> {
        self.values.iter()
    }

    /// A bound on the raw index of values, for sizing side tables.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// A bound on the raw index of blocks, for sizing side tables.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The constants, unused ones too unless the body is compact.
    pub fn constants(&self) -> impl ExactSizeIterator<Item = &Constant> {
        self.constants.values().map(|it| &it.constant)
    }

    /// The callees, in order of first call if the body is compact.
    pub fn callees(&self) -> impl ExactSizeIterator<Item = (CalleeId, &Callee)> {
        self.callees.iter()
    }

    /// The instructions in layout order.
    #[inline]
    pub fn insts(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    /// Makes room for this many more values.
    pub fn reserve(&mut self, additional: usize) {
        let mut values = Vec::with_capacity(self.values.len() + additional);
        values.extend(self.values.values_mut().map(ValueData::take));
        self.values = values.into_iter().collect();
    }

    /// Creates a value that is in no block yet.
    #[inline]
    pub fn add_value(&mut self, data: ValueData) -> Value {
        self.values.alloc(data)
    }

    /// Creates an empty block at the end of the layout.
    pub fn add_block(&mut self) -> Block {
        let block = self.add_detached_block();
        self.layout.push(block);
        block
    }

    /// Creates an empty block that is not in the layout yet.
    pub fn add_detached_block(&mut self) -> Block {
        self.blocks.alloc(BlockData::default())
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match self[value].op {
            Op::Const(id) => Some(&self[id]),
            _ => None,
        }
    }

    /// A scalar integer constant, zero-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<u128> {
        self.as_constant(value)?.as_int()
    }

    /// A scalar integer constant that fits 32 bits, zero-extended.
    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        self.as_int(value)?.try_into().ok()
    }

    /// Terminators count as writing, since they must stay.
    #[inline]
    pub fn effects(&self, inst: Value) -> Effects {
        let data = &self[inst];
        match data.op {
            Op::Load { .. } if !data.flags.contains(Flags::VOLATILE) => Effects::READS,
            Op::Load { .. } | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => {
                Effects::READS | Effects::WRITES
            }
            Op::Store { .. } | Op::Debug(_) => Effects::WRITES,
            Op::Call(callee) => self[callee].effects,
            Op::Llvm(it) => it.info().effects,
            Op::Dx(it) => it.info().effects,
            op if op.is_terminator() => Effects::WRITES,
            _ => Effects::empty(),
        }
    }

    /// Makes every use of `old` mean `new`, by turning `old` into an [`Op::Alias`].
    ///
    /// Uses still name `old` until they are [resolved](Self::resolve), and its block still lists
    /// it. A pass that replaces values ends with [`resolve_aliases`](Self::resolve_aliases).
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        assert!(old != new, "a value cannot replace itself");
        debug_assert!(!matches!(self[old].op, Op::Const(_)), "constants are shared");
        self[old] = ValueData::new(Op::Alias, self.ty(new), &[new]);
    }

    /// The value that `value` stands for.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let ValueData { op: Op::Alias, args, .. } = &self[value] {
            value = args[0];
        }
        value
    }

    /// Resolves the arguments of `inst`, shortening the chains that it follows.
    #[inline]
    pub fn resolve_args(&mut self, inst: Value) {
        if self[inst].args.iter().any(|&arg| matches!(self[arg].op, Op::Alias)) {
            self.follow_aliases(inst);
        }
    }

    fn follow_aliases(&mut self, inst: Value) {
        for index in 0..self[inst].args.len() {
            let mut link = self[inst].args[index];
            let target = self.resolve(link);
            self[inst].args[index] = target;
            while link != target {
                link = mem::replace(&mut self[link].args[0], target);
            }
        }
    }

    /// Resolves every argument, and takes replaced instructions out of their blocks.
    pub fn resolve_aliases(&mut self) {
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            let mut insts = mem::take(&mut self[block].insts);
            let mut has_replaced = false;
            for &inst in &insts {
                match self[inst].op {
                    Op::Alias => has_replaced = true,
                    _ => self.resolve_args(inst),
                }
            }
            if has_replaced {
                insts.retain(|&inst| !matches!(self[inst].op, Op::Alias));
            }
            self[block].insts = insts;
        }
    }

    /// Makes the origins of `callee`, which is named `name` and called at `call`, usable in this
    /// body, and returns the function that translates them.
    pub fn import_origins(
        &mut self,
        name: &Name,
        call: Origin,
        callee: &Body,
    ) -> impl Fn(Origin) -> Origin + use<> {
        /// More calls than this that have no code of their own are left out, or a chain of them would
        /// take quadratic memory.
        const MOST_EMPTY: usize = 64;
        let mut is_used = vec![false; callee.inlined.len() + 1];
        callee.values.values().for_each(|it| is_used[usize::from(it.origin.function)] = true);
        let mut spare = MOST_EMPTY + callee.values.len();
        is_used[0] = true;
        for (index, (_, call)) in callee.inlined.iter().enumerate().rev() {
            let caller = usize::from(call.function);
            if is_used[index + 1] && !is_used[caller] && spare > 0 {
                (is_used[caller], spare) = (true, spare - 1);
            }
        }
        // Code whose call is left out stands at this one.
        let translate = move |ids: &[Option<u16>], origin: Origin| {
            ids[usize::from(origin.function)].map_or(call, |function| Origin { function, ..origin })
        };
        let mut ids = SmallVec::<[Option<u16>; 8]>::new();
        let inner = callee.inlined.iter().map(|(name, call)| (name, Some(*call)));
        for ((name, inner), is_used) in [(name, None)].into_iter().chain(inner).zip(is_used) {
            let id = u16::try_from(self.inlined.len() + 1).ok().filter(|_| is_used);
            self.inlined
                .extend(id.map(|_| (name.clone(), inner.map_or(call, |it| translate(&ids, it)))));
            ids.push(id);
        }
        move |origin| translate(&ids, origin)
    }

    /// Each callee's name and the origin of its call, which lies in an earlier frame.
    pub fn inlined_calls(&self) -> &[(Name, Origin)] {
        &self.inlined
    }

    pub(crate) fn inlined_function(&self, origin: Origin) -> Option<&Name> {
        Some(&self.inlined.get(usize::from(origin.function).checked_sub(1)?)?.0)
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $data:ty $(, $mutable:ident)?;)*) => {$(
        impl Index<$id> for Body {
            type Output = $data;

            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$field[id]
            }
        }

        $(impl $mutable<$id> for Body {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$field[id]
            }
        })?
    )*};
}

impl Index<ConstId> for Body {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstId) -> &Constant {
        &self.constants[id].constant
    }
}

index_by! {
    Value => values: ValueData, IndexMut;
    Block => blocks: BlockData, IndexMut;
    CalleeId => callees: Callee;
}
