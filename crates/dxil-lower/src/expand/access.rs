//! Loads, stores and atomics through pointers into resources.

use dxil_ir::interface::handle::ExplicitLayout;
use dxil_ir::{AtomicOp, Code, Dx, IntPredicate, Op as IrOp, Type, TypeKind, Value};
use dxil_spec::{Op, ResourceKind};

use super::{
    Expander, Result,
    values::{Scalars, bits},
};
use crate::{
    function::ATOMIC_CODES,
    handle_type::{self, BUFFER_LAYOUT},
    offset::Offset,
};

/// A place in a resource.
#[derive(Clone)]
pub(super) struct Address {
    pub(super) handle: Value,
    pub(super) kind: ResourceKind,
    /// An element's index or coordinates. Raw and constant buffers have none.
    pub(super) element: Option<Value>,
    /// From the element's start, or else from the buffer's.
    pub(super) offset: Offset,
    /// It may be a multiple of 4 only, which is too little for a 64-bit op.
    pub(super) is_underaligned: bool,
}

/// What a load yields.
pub(super) struct Loaded {
    pub(super) lanes: Scalars,
    /// The result of each op that it took, for those who want the status.
    pub(super) results: Scalars,
}

impl Expander<'_, '_> {
    /// `None` if the instruction's pointer is not into a resource.
    pub(super) fn access(&mut self, inst: Value) -> Result<Option<Value>> {
        let data = &self.b.body[inst];
        let (op, ty, args) = (data.op, data.ty, data.args.clone());
        let pointer = args[usize::from(matches!(op, IrOp::Store { .. }))];
        let Some(mut address) = self.address(pointer)? else { return Ok(None) };
        if let IrOp::Load { align: 1..8 } | IrOp::Store { align: 1..8 } = op {
            let stride = BUFFER_LAYOUT.size(handle_type::element(self.b.ty(address.handle)));
            let starts_aligned = address.element.is_none() || stride.is_multiple_of(8);
            address.is_underaligned = !starts_aligned || address.offset.remainder(8) != Some(0);
        }
        Ok(Some(match op {
            IrOp::Load { .. } => {
                let loaded = self.load(&address, ty)?;
                self.compose(ty, &loaded.lanes)?
            }
            IrOp::AtomicRmw(atomic, _) => self.atomic(&address, atomic, args[1])?,
            IrOp::CmpXchg(..) => {
                let old = self.compare_exchange(&address, args[1], args[2])?;
                let succeeded = self.b.icmp(IntPredicate::Eq, old, args[1]);
                self.compose(ty, &[old, succeeded])?
            }
            _ => {
                self.store(&address, args[0])?;
                inst
            }
        }))
    }

    fn address(&mut self, pointer: Value) -> Result<Option<Address>> {
        let (mut root, mut offset) = Offset::trace(self.b.body, self.layout, pointer);
        while let (IrOp::Dx(Dx::UnpaddedMember), &[base, carrier]) =
            (self.b.body[root].op, &self.b.body[root].args[..])
        {
            let padded = self.with_padding(
                offset,
                ExplicitLayout::of(self.b.ty(carrier)).map_or(Type::VOID, |it| it.fields),
            )?;
            (root, offset) = Offset::trace(self.b.body, self.layout, base);
            offset.add_scaled(&padded, 1);
        }
        let data = &self.b.body[root];
        let IrOp::Dx(Dx::GetPointer | Dx::GetBasePointer) = data.op else { return Ok(None) };
        let (handle, index) = (data.args[0], data.call_args().get(1).copied());
        let element = handle_type::element(self.b.ty(handle));
        let stored = handle_type::stored_element(element, self.layout);
        if self.layout.size(element) != BUFFER_LAYOUT.size(stored)
            && handle_type::kind(self.b.ty(handle)) == Ok(ResourceKind::StructuredBuffer)
        {
            offset = offset.translate((element, self.layout), (stored, BUFFER_LAYOUT));
        }
        self.address_in(handle, index, offset).map(Some)
    }

    /// `index` is a byte offset in a buffer that has no elements.
    pub(super) fn address_in(
        &mut self,
        handle: Value,
        index: Option<Value>,
        mut offset: Offset,
    ) -> Result<Address> {
        let kind = handle_type::kind(self.b.ty(handle))?;
        let index = index.unwrap_or_else(|| self.b.i32(0));
        let ty = self.b.ty(index);
        if ty.scalar() != Type::I32 || (ty.is_vector() && !kind.is_texture()) {
            return Err(format!("a `{ty}` cannot index a {kind}").into());
        }
        let has_elements = !matches!(kind, ResourceKind::RawBuffer | ResourceKind::CBuffer);
        if !has_elements {
            offset.add_index(self.b.body, index, 1);
        }
        Ok(Address {
            handle,
            kind,
            element: has_elements.then_some(index),
            offset,
            is_underaligned: false,
        })
    }

    pub(super) fn load(&mut self, address: &Address, ty: Type) -> Result<Loaded> {
        check_number(ty)?;
        self.check_alignment(address, ty)?;
        match address.kind {
            ResourceKind::CBuffer => self.load_constants(address, ty),
            kind if kind.is_raw_or_structured() => Ok(self.load_raw(address, ty)),
            _ => self.load_typed(address, ty),
        }
    }

    pub(super) fn store(&mut self, address: &Address, value: Value) -> Result<()> {
        check_number(self.b.ty(value))?;
        self.check_alignment(address, self.b.ty(value))?;
        self.check_writable(address)?;
        let lanes = self.lanes(value);
        match address.kind.is_raw_or_structured() {
            true => self.store_raw(address, &lanes),
            false => self.store_typed(address, &lanes),
        }
    }

    /// Clang packs structs, so a member can lie where no op reaches it.
    fn check_alignment(&self, address: &Address, ty: Type) -> Result<()> {
        let size = bits(ty.scalar()).div_ceil(8).min(4);
        let is_reachable = match address.kind {
            ResourceKind::RawBuffer => true,
            ResourceKind::StructuredBuffer if self.is_in_halves(address, ty.scalar()) => true,
            ResourceKind::StructuredBuffer | ResourceKind::CBuffer => {
                address.offset.remainder(size).unwrap_or(0) == 0
            }
            _ => ty != Type::I1 && address.offset.remainder(size).unwrap_or(0) == 0,
        };
        is_reachable.then_some(()).ok_or_else(|| {
            let kind = address.kind;
            Code::UNSUPPORTED.error(format!("a `{ty}` at this offset in a {kind} is not supported"))
        })
    }

    fn check_writable(&self, address: &Address) -> Result<()> {
        match handle_type::is_writable(self.b.ty(address.handle)) {
            true => Ok(()),
            false => Err(format!("this writes to a read-only {}", address.kind).into()),
        }
    }

    /// The operands that say where, padded to `count`.
    pub(super) fn coordinates(&mut self, address: &Address, count: usize) -> Result<Scalars> {
        let mut coordinates = Scalars::new();
        match address.element.filter(|_| !address.kind.is_raw_or_structured()) {
            Some(element) => self.push_padded(&mut coordinates, element, count)?,
            None => coordinates.extend(self.raw_coordinates(address)),
        }
        coordinates.resize(count, self.b.undef(Type::I32));
        Ok(coordinates)
    }

    pub(super) fn atomic(
        &mut self,
        address: &Address,
        op: AtomicOp,
        mut value: Value,
    ) -> Result<Value> {
        use AtomicOp::{Add, Sub};
        let code = ATOMIC_CODES.iter().position(|&it| it == op || (it, op) == (Add, Sub));
        let code = code.ok_or_else(|| format!("DXIL has no atomic `{}`", op.keyword()))?;
        let ty = self.b.ty(value);
        let integer = self.check_atomic(address, ty)?;
        if op == Sub {
            let zero = self.b.zero(ty);
            value = self.b.binary(dxil_ir::BinOp::Sub, zero, value);
        }
        let mut operands = Scalars::from_slice(&[address.handle, self.b.i32(code as u32)]);
        operands.extend(self.coordinates(address, 3)?);
        operands.push(self.bitcast(value, integer));
        let old = self.op(Op::AtomicBinOp, integer, &operands);
        Ok(self.bitcast(old, ty))
    }

    fn compare_exchange(
        &mut self,
        address: &Address,
        expected: Value,
        new: Value,
    ) -> Result<Value> {
        let ty = self.check_atomic(address, self.b.ty(new))?;
        let mut operands = Scalars::from_elem(address.handle, 1);
        operands.extend(self.coordinates(address, 3)?);
        operands.extend([expected, new]);
        Ok(self.op(Op::AtomicCompareExchange, ty, &operands))
    }

    /// Returns the integer type that the op works on.
    fn check_atomic(&self, address: &Address, ty: Type) -> Result<Type> {
        self.check_writable(address)?;
        let element = handle_type::element(self.b.ty(address.handle));
        if ty.is_vector() || !matches!(bits(ty), 32 | 64) {
            Err(format!("an atomic operation needs a 32-bit or 64-bit scalar, not `{ty}`").into())
        } else if !address.kind.is_raw_or_structured()
            && (element.lanes(), bits(element)) != (1, bits(ty))
        {
            Err(format!("an atomic operation on `{ty}` cannot use a typed resource of `{element}`")
                .into())
        } else {
            Ok(Type::int(bits(ty)))
        }
    }
}

fn check_number(ty: Type) -> Result<()> {
    match ty.scalar().kind() {
        TypeKind::Half | TypeKind::Float | TypeKind::Double | TypeKind::Int(8 | 16 | 32 | 64) => {
            Ok(())
        }
        TypeKind::Int(1) if !ty.is_vector() => Ok(()),
        _ => Err(format!("a resource cannot hold a `{ty}`").into()),
    }
}
