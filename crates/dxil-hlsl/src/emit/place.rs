//! Where the value of an expression is, so that a part of it can be read or written.

mod reshaped;

use dxil_hlsl_syntax::ast::BinaryOp;
use dxil_ir::{self as ir, BinOp, Dx, Op, Value};
use la_arena::Idx;

use self::reshaped::Reshaped;
use super::port::PortPart;
use super::{Bindable, Emitter, Use};
use crate::builder::{Argument, Index, Lane, LaneList, Lanes, Memory, Storage};
use crate::builtins;
use crate::hir::{CBuffer, Expr, ExprKind, GlobalId, GlobalKind};
use crate::types::{Bits, Numeric, Object, Scalar, Shape, Type};

#[derive(Clone)]
pub(super) enum ExprPlace {
    /// Not a variable.
    Value(Lanes),
    /// A local without arrays, whose leaves are the slots from this one on.
    Slots(usize),
    Memory(Memory),
    /// What the application binds, if it holds resources.
    Bound(Bound),
    Port(PortPart),
    Reshaped(Reshaped),
    Texel {
        object: Object,
        handle: Value,
        coordinates: Lanes,
        level: Option<Value>,
    },
    /// Some lanes of a numeric value.
    Lanes {
        whole: Box<ExprPlace>,
        numeric: Numeric,
        lanes: LaneList,
    },
    Bits {
        whole: Box<ExprPlace>,
        unit: Scalar,
        bits: Bits,
    },
}

#[derive(Clone)]
pub(super) struct Bound {
    pub numbers: Option<Memory>,
    pub global: GlobalId,
    /// The first of the global's resources that lies in this part of it.
    pub resource: u32,
    /// Counted through all the arrays on the way here.
    pub index: Index,
}

/// The handles that a function makes once, at its start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fixed {
    Resource { global: GlobalId, resource: u32, index: u32 },
    CBuffer(Idx<CBuffer>),
}

impl ExprPlace {
    /// Memory that nothing changes, so it can be read later as well as now.
    pub fn is_immutable(&self) -> bool {
        match self {
            ExprPlace::Memory(memory) => memory.storage.is_read_only(),
            ExprPlace::Bound(_) | ExprPlace::Port(_) => true,
            ExprPlace::Reshaped(run) => run.whole.is_immutable(),
            _ => false,
        }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn place(&mut self, expr: &Expr) -> ExprPlace {
        match &expr.kind {
            &ExprKind::Local(local) => self.local(local),
            ExprKind::Global(_) if let Some(view) = self.view(expr) => self.place(view),
            &ExprKind::Global(global) => self.global(global),
            ExprKind::Field(whole, index)
                if let Some(Expr { kind: ExprKind::Compose(fields), .. }) = self.view(whole) =>
            {
                self.place(&fields[*index])
            }
            ExprKind::Convert(array) if expr.ty.is_aggregate() && array.ty.is_aggregate() => {
                match self.place(array) {
                    place @ ExprPlace::Memory(Memory { storage: Storage::CBuffer, .. }) => {
                        ExprPlace::Reshaped(Reshaped::new(place, array.ty))
                    }
                    place => {
                        let lanes = self.load(place, array.ty);
                        ExprPlace::Value(self.b.convert_lanes(lanes, array.ty, expr.ty))
                    }
                }
            }
            ExprKind::Cast(whole) => {
                ExprPlace::Reshaped(Reshaped::new(self.place(whole), whole.ty))
            }
            &ExprKind::Port(port) => ExprPlace::Port(PortPart::new(port, None, 0)),
            ExprKind::Provided(crate::hir::Provided::MeshPayload) => self.given_payload(expr.ty),
            ExprKind::Constant(bits) if self.b.types.contents(expr.ty).is_in_memory => {
                self.tables += 1;
                let name = format!("{}.table{}", self.symbol, self.tables);
                ExprPlace::Memory(self.b.variable(
                    &name,
                    expr.ty,
                    Storage::Constant,
                    Some(bits),
                    None,
                ))
            }
            ExprKind::Field(whole, index) => {
                let place = self.place(whole);
                self.field(place, whole.ty, *index)
            }
            &ExprKind::Bits(ref whole, bits) => ExprPlace::Bits {
                whole: Box::new(self.place(whole)),
                unit: self.numeric(whole.ty).scalar,
                bits,
            },
            ExprKind::Element(whole, index) => {
                self.check_bounds(whole.ty, index);
                let (place, index) = (self.place(whole), self.scalar(index));
                self.element(place, whole.ty, self.b.index(index))
            }
            ExprKind::Swizzle(whole, picked) => {
                let place = self.place(whole);
                let (whole, numeric, lanes) = self.lanes_of(place, whole.ty);
                ExprPlace::Lanes {
                    whole,
                    numeric,
                    lanes: picked.iter().map(|&at| lanes[usize::from(at)]).collect(),
                }
            }
            ExprKind::Contents(buffer) => {
                let handle = self.scalar(buffer);
                let base = self.base_pointer(handle);
                ExprPlace::Memory(self.b.memory(base, expr.ty, Storage::CBuffer, false))
            }
            ExprKind::Record(buffer, index) => {
                let (object, handle, index) =
                    (self.object(buffer.ty), self.scalar(buffer), self.scalar(index));
                self.mark(expr.at);
                ExprPlace::Memory(match object.is_node_records() {
                    true => builtins::node_record(&mut self.b, object, handle, index),
                    false => self.b.record(object, handle, index, expr.ty),
                })
            }
            ExprKind::Texel { resource, coordinates, level } => {
                let (object, handle) = (self.object(resource.ty), self.scalar(resource));
                let level = level.as_ref().map(|level| self.scalar(level));
                let coordinates = self.value(coordinates);
                self.mark(expr.at);
                let texel = ExprPlace::Texel { object, handle, coordinates, level };
                match self.b.types.leaves(expr.ty)[..] {
                    ref leaves @ [Type::Numeric(first), ..] if expr.ty.is_aggregate() => {
                        let vector = Type::vector(first.scalar, leaves.len());
                        ExprPlace::Reshaped(Reshaped::new(texel, vector))
                    }
                    _ => texel,
                }
            }
            ExprKind::Call(function, args) => self.call(*function, args, expr.at),
            ExprKind::Comma(first, last) => {
                self.effect(first);
                self.place(last)
            }
            _ => ExprPlace::Value(self.value(expr)),
        }
    }

    /// What a static stands for, if it is read from there. A struct's view lists its fields.
    fn view(&self, variable: &Expr) -> Option<&'a Expr> {
        let ExprKind::Global(id) = variable.kind else { return None };
        self.defs.globals[id].view.as_ref().filter(|_| !self.emission.copied.contains(&id))
    }

    /// As in DXC, only code that can run is held to this.
    fn check_bounds(&mut self, array: Type, index: &Expr) {
        if let (Type::Array(id), ExprKind::Constant(bits)) = (array, &index.kind)
            && (1..=bits[0]).contains(&self.b.types[id].len.into())
        {
            let name = self.b.types.display(array);
            self.refuse(
                index.at,
                format!("index {} is outside `{name}`", bits[0] as i32),
                Type::Void,
            );
        }
    }

    pub(super) fn global(&mut self, id: GlobalId) -> ExprPlace {
        let global = &self.defs.globals[id];
        let (storage, value) = match &global.kind {
            GlobalKind::Constant(bits) if !self.b.types.contents(global.ty).is_in_memory => {
                return ExprPlace::Value(self.constant(bits, global.ty));
            }
            GlobalKind::Constant(bits) => (Storage::Constant, Some(&bits[..])),
            GlobalKind::Static(bits) => (Storage::Private, bits.as_deref()),
            GlobalKind::GroupShared if self.emission.pipeline.mesh_payloads.contains(&id) => {
                return ExprPlace::Memory(self.b.variable(
                    &global.symbol,
                    global.ty,
                    Storage::SharedMeshPayload,
                    None,
                    None,
                ));
            }
            GlobalKind::GroupShared => (Storage::GroupShared, None),
            GlobalKind::Subobject(_) => unreachable!("the checker lets no code name one"),
            GlobalKind::Uniform { numbers, .. } => {
                let numbers = numbers.map(|(cbuffer, offset)| {
                    self.uses.push(Use::Member(cbuffer, offset));
                    let base = self.fixed(Fixed::CBuffer(cbuffer));
                    self.b
                        .memory(base, global.ty, Storage::CBuffer, global.qualifiers.is_row_major())
                        .at_offset(offset)
                });
                return self.bound(
                    Bound { numbers, global: id, resource: 0, index: Index::Known(0) },
                    global.ty,
                );
            }
        };
        ExprPlace::Memory(self.b.variable(
            &global.symbol,
            global.ty,
            storage,
            value,
            Some(&global.ir),
        ))
    }

    fn base_pointer(&mut self, handle: Value) -> Value {
        self.b.inst(
            Op::Dx(Dx::GetBasePointer),
            ir::Type::ptr(Storage::CBuffer.address_space()),
            &[handle],
        )
    }

    fn fixed(&mut self, key: Fixed) -> Value {
        if let Some(&known) = self.fixed.get(&key) {
            return known;
        }
        let block = self.b.block;
        self.b.block = self.b.prologue;
        let value = match key {
            Fixed::Resource { global, resource, index } => {
                let index = self.b.i32(index);
                self.bind(global, resource, index)
            }
            Fixed::CBuffer(id) => {
                let CBuffer { binding, size, is_tbuffer, .. } = &self.defs.cbuffers[id];
                let handle = self.b.bind_cbuffer(binding, *size, *is_tbuffer);
                self.base_pointer(handle)
            }
        };
        self.b.block = block;
        self.fixed.insert(key, value);
        value
    }

    fn bind(&mut self, global: GlobalId, resource: u32, index: Value) -> Value {
        let (object, binding) = self.defs.resource(global, resource);
        self.b.bind(object, binding, index)
    }

    /// The simplest place for a part of a uniform.
    pub(super) fn bound(&mut self, bound: Bound, ty: Type) -> ExprPlace {
        let Bound { global, resource, index, .. } = bound;
        let handle = match (ty, index) {
            (Type::Object(_), Index::Known(index)) => {
                self.fixed(Fixed::Resource { global, resource, index })
            }
            (Type::Object(_), Index::Computed(index)) => self.bind(global, resource, index),
            _ if self.b.types.contents(ty).object_fields > 0 => return ExprPlace::Bound(bound),
            _ => return bound.numbers.map_or(ExprPlace::Value(Lanes::new()), ExprPlace::Memory),
        };
        self.uses.push(Use::Resource(Bindable::Resource(global, resource)));
        ExprPlace::Value(smallvec::smallvec![handle])
    }

    fn field(&mut self, whole: ExprPlace, ty: Type, index: usize) -> ExprPlace {
        let (types, Type::Struct(id)) = (self.b.types, ty) else {
            unreachable!("only structs have fields")
        };
        let fields = &types[id].fields;
        match whole {
            ExprPlace::Port(input) => ExprPlace::Port(input.skip(types.first_leaf(id, index))),
            ExprPlace::Slots(first) => ExprPlace::Slots(first + types.first_leaf(id, index)),
            ExprPlace::Reshaped(run) => {
                ExprPlace::Reshaped(run.skip(Index::Known(1), types.first_leaf(id, index)))
            }
            ExprPlace::Memory(memory) => ExprPlace::Memory(self.b.field_memory(&memory, ty, index)),
            ExprPlace::Bound(mut bound) => {
                bound.numbers = bound.numbers.map(|memory| self.b.field_memory(&memory, ty, index));
                bound.resource += fields[..index]
                    .iter()
                    .map(|it| types.contents(it.ty).object_fields)
                    .sum::<u32>();
                self.bound(bound, fields[index].ty)
            }
            _ => {
                let lanes = self.load(whole, ty);
                ExprPlace::Value(
                    lanes[types.first_leaf(id, index)..][..types.leaf_count(fields[index].ty)]
                        .into(),
                )
            }
        }
    }

    fn element(&mut self, whole: ExprPlace, ty: Type, index: Index) -> ExprPlace {
        let Type::Array(id) = ty else { return self.lane_element(whole, ty, index) };
        let array = self.b.types[id];
        let leaves = self.b.types.leaf_count(array.element);
        let is_split = matches!(&whole, ExprPlace::Bound(bound) if !self.is_range(bound.global));
        match (whole, index) {
            (ExprPlace::Memory(memory), _) => {
                ExprPlace::Memory(self.b.element_memory(&memory, array.element, index))
            }
            (ExprPlace::Bound(mut bound), Index::Known(known)) if is_split && known < array.len => {
                bound.numbers =
                    bound.numbers.map(|it| self.b.element_memory(&it, array.element, index));
                bound.resource += known * self.b.types.contents(array.element).object_fields;
                self.bound(bound, array.element)
            }
            (ExprPlace::Bound(mut bound), _) if !is_split => {
                bound.numbers =
                    bound.numbers.map(|it| self.b.element_memory(&it, array.element, index));
                bound.index = self.flat_index(bound.index, array.len, index);
                self.bound(bound, array.element)
            }
            (ExprPlace::Reshaped(run), _) => ExprPlace::Reshaped(run.skip(index, leaves)),
            (ExprPlace::Port(input), _) if self.awaits_vertex(&input) => {
                ExprPlace::Port(PortPart { vertex: Some(index), ..input })
            }
            (ExprPlace::Port(input), Index::Known(known)) if known < array.len => {
                ExprPlace::Port(input.skip(known as usize * leaves))
            }
            (ExprPlace::Port(mut input), Index::Computed(index))
                if self.has_rows(&input, array.len, leaves) =>
            {
                input.steps.push((index, leaves));
                ExprPlace::Port(input)
            }
            (ExprPlace::Value(lanes), Index::Known(known)) if known < array.len => {
                ExprPlace::Value(lanes[known as usize * leaves..][..leaves].into())
            }
            (whole, _) if array.len == 1 && !matches!(whole, ExprPlace::Bound(_)) => whole,
            (whole, _) => {
                let memory = self.spill(whole, ty);
                self.element(ExprPlace::Memory(memory), ty, index)
            }
        }
    }

    /// Whether the global is one range of registers, and not a resource for each element or field.
    fn is_range(&self, global: GlobalId) -> bool {
        let global = &self.defs.globals[global];
        matches!(&global.kind, GlobalKind::Uniform { resources, .. } if resources.len() == 1)
            && matches!(self.b.types.innermost(global.ty), Type::Object(_))
    }

    fn flat_index(&mut self, outer: Index, len: u32, inner: Index) -> Index {
        match (outer, inner) {
            (Index::Known(0), _) => inner,
            (Index::Known(outer), Index::Known(inner)) => {
                Index::Known(outer.wrapping_mul(len).wrapping_add(inner))
            }
            _ => {
                let (outer, len, inner) =
                    (self.b.index_value(outer), self.b.i32(len), self.b.index_value(inner));
                let start = self.b.binary(BinOp::Mul, outer, len);
                Index::Computed(self.b.binary(BinOp::Add, start, inner))
            }
        }
    }

    /// A row of a matrix, or a lane of a vector.
    fn lane_element(&mut self, whole: ExprPlace, ty: Type, index: Index) -> ExprPlace {
        let (whole, numeric, all) = self.lanes_of(whole, ty);
        let lanes = match (self.numeric(ty).shape, index) {
            (Shape::Matrix(_, columns), _) => {
                all[..columns.into()].iter().map(|&it| Lane { row: index, ..it }).collect()
            }
            (_, Index::Known(known)) => {
                smallvec::smallvec![*all.get(known as usize).unwrap_or(&all[0])]
            }
            _ => {
                let row = self.choose_index(all.iter().map(|lane| lane.row).collect(), index);
                let column = self.choose_index(all.iter().map(|lane| lane.column).collect(), index);
                smallvec::smallvec![Lane { row, column }]
            }
        };
        ExprPlace::Lanes { whole, numeric, lanes }
    }

    fn choose_index(&mut self, options: Vec<Index>, index: Index) -> Index {
        if options.iter().all(|&option| option == options[0]) {
            return options[0];
        }
        if (0..).zip(&options).all(|(at, &option)| option == Index::Known(at)) {
            return index;
        }
        let values: Lanes = options.into_iter().map(|option| self.b.index_value(option)).collect();
        Index::Computed(self.b.choose(&values, index))
    }

    fn lanes_of(&self, place: ExprPlace, ty: Type) -> (Box<ExprPlace>, Numeric, LaneList) {
        match (place, self.numeric(ty)) {
            (ExprPlace::Lanes { whole, numeric, lanes }, _) => (whole, numeric, lanes),
            (place, numeric) => (Box::new(place), numeric, Lane::all(numeric.shape)),
        }
    }

    /// A private copy.
    pub(super) fn spill(&mut self, place: ExprPlace, ty: Type) -> Memory {
        let memory = self.b.temporary(ty);
        self.copy(place, &ExprPlace::Memory(memory.clone()), ty);
        memory
    }

    pub(super) fn copy(&mut self, from: ExprPlace, to: &ExprPlace, ty: Type) {
        if let (ExprPlace::Memory(from), ExprPlace::Memory(to)) = (&from, to) {
            return self.b.copy(from, to, ty);
        }
        let lanes = self.load(from, ty);
        self.store(to, ty, &lanes);
    }

    pub(super) fn load(&mut self, place: ExprPlace, ty: Type) -> Lanes {
        let types = self.b.types;
        match place {
            ExprPlace::Value(lanes) => lanes,
            ExprPlace::Slots(first) => self.slots[first..][..types.leaf_count(ty)].into(),
            ExprPlace::Memory(memory) => self.b.read(&memory, ty),
            ExprPlace::Port(input) => self.load_input(input, ty),
            ExprPlace::Reshaped(run) => self.load_reshaped(run, ty),
            ExprPlace::Bound(_) => self.load_bound(&place, ty),
            ExprPlace::Texel { object, handle, coordinates, level } => {
                builtins::load_texel(&mut self.b, object, handle, &coordinates, level)
            }
            ExprPlace::Lanes { whole, numeric, lanes } => {
                if let ExprPlace::Memory(memory) = &*whole {
                    return self.b.read_lanes(memory, numeric, &lanes);
                }
                let all = self.load(*whole, numeric.into());
                lanes.iter().map(|&lane| self.pick(&all, numeric.shape, lane)).collect()
            }
            ExprPlace::Bits { whole, unit, bits } => {
                let (scalar, stored) =
                    (self.numeric(ty).scalar, self.load(*whole, Type::scalar(unit))[0]);
                let value = self.extract_bits(stored, unit, bits, ty);
                smallvec::smallvec![self.b.convert(value, unit, scalar)]
            }
        }
    }

    fn load_bound(&mut self, whole: &ExprPlace, ty: Type) -> Lanes {
        let types = self.b.types;
        let mut lanes = Lanes::new();
        match ty {
            Type::Struct(id) => types[id].fields.iter().enumerate().for_each(|(index, field)| {
                let part = self.field(whole.clone(), ty, index);
                lanes.extend(self.load(part, field.ty));
            }),
            Type::Array(id) => (0..types[id].len).for_each(|index| {
                let part = self.element(whole.clone(), ty, Index::Known(index));
                lanes.extend(self.load(part, types[id].element));
            }),
            _ => {}
        }
        lanes
    }

    fn pick(&mut self, all: &[Value], shape: Shape, lane: Lane) -> Value {
        let rows = all.chunks(shape.dimensions().1);
        let column: Lanes = match lane.row {
            Index::Known(row) => {
                return self.b.choose(rows.clone().nth(row as usize).unwrap_or(all), lane.column);
            }
            Index::Computed(_) => rows.map(|row| self.b.choose(row, lane.column)).collect(),
        };
        self.b.choose(&column, lane.row)
    }

    pub(super) fn extract_bits(
        &mut self,
        stored: Value,
        unit: Scalar,
        bits: Bits,
        ty: Type,
    ) -> Value {
        let number = |this: &mut Self, value: u32| this.b.number(value.into(), unit);
        let is_unsigned_enum = matches!(ty, Type::Enum(id) if self.b.types[id].is_stored_unsigned);
        if self.numeric(ty).scalar.is_signed_int() && !is_unsigned_enum {
            let (above, spare) = (
                number(self, unit.bits() - bits.offset - bits.width),
                number(self, unit.bits() - bits.width),
            );
            let high = self.b.binary(BinOp::Shl, stored, above);
            return self.b.binary(BinOp::AShr, high, spare);
        }
        let (offset, mask) = (number(self, bits.offset), self.b.number(bits.mask(), unit));
        let low = self.b.binary(BinOp::LShr, stored, offset);
        self.b.binary(BinOp::And, low, mask)
    }

    pub(super) fn store(&mut self, place: &ExprPlace, ty: Type, values: &[Value]) {
        match place {
            ExprPlace::Port(part) if self.is_mesh_output(place) => {
                self.store_mesh_output(part, values)
            }
            ExprPlace::Value(_) | ExprPlace::Bound(_) | ExprPlace::Port(_) => {}
            ExprPlace::Reshaped(run) => self.store_reshaped(run, ty, values),
            &ExprPlace::Slots(first) => self.slots[first..][..values.len()].copy_from_slice(values),
            ExprPlace::Memory(memory) => self.b.write(memory, ty, values),
            &ExprPlace::Texel { object, handle, ref coordinates, level } => {
                builtins::store_texel(&mut self.b, object, handle, coordinates, level, values);
            }
            &ExprPlace::Lanes { ref whole, numeric, ref lanes } => {
                if let ExprPlace::Memory(memory) = &**whole {
                    return self.b.write_lanes(memory, numeric, lanes, values);
                }
                if let ExprPlace::Reshaped(run) = &**whole {
                    for (lane, &value) in lanes.iter().zip(values) {
                        let row = run.clone().skip(lane.row, numeric.shape.dimensions().1);
                        let scalar = Type::scalar(numeric.scalar);
                        self.store_reshaped(&row.skip(lane.column, 1), scalar, &[value]);
                    }
                    return;
                }
                let is_all = lanes.len() == numeric.lanes()
                    && Lane::all(numeric.shape).iter().all(|it| lanes.contains(it));
                if let (ExprPlace::Port(part), false) = (&**whole, is_all) {
                    return self.store_mesh_lanes(part, numeric, lanes, values);
                }
                let mut all = if is_all {
                    values.into()
                } else {
                    self.load((**whole).clone(), numeric.into())
                };
                lanes
                    .iter()
                    .zip(values)
                    .for_each(|(&lane, &value)| self.put(&mut all, numeric.shape, lane, value));
                self.store(whole, numeric.into(), &all);
            }
            &ExprPlace::Bits { ref whole, unit, bits } => {
                let stored = self.load((**whole).clone(), Type::scalar(unit))[0];
                let value = self.b.convert(values[0], self.numeric(ty).scalar, unit);
                let [mask, offset, others] =
                    [bits.mask(), bits.offset.into(), !(bits.mask() << bits.offset)]
                        .map(|it| self.b.number(it, unit));
                let value = self.b.binary(BinOp::And, value, mask);
                let (value, kept) = (
                    self.b.binary(BinOp::Shl, value, offset),
                    self.b.binary(BinOp::And, stored, others),
                );
                let merged = self.b.binary(BinOp::Or, kept, value);
                self.store(whole, Type::scalar(unit), &[merged]);
            }
        }
    }

    fn put(&mut self, all: &mut [Value], shape: Shape, lane: Lane, value: Value) {
        let columns = shape.dimensions().1;
        for (at, old) in all.iter_mut().enumerate() {
            let wanted = [(lane.row, (at / columns) as u32), (lane.column, (at % columns) as u32)];
            if wanted
                .iter()
                .any(|&(index, own)| matches!(index, Index::Known(known) if known != own))
            {
                continue;
            }
            let computed =
                wanted.into_iter().filter(|(index, _)| matches!(index, Index::Computed(_)));
            let tests: Lanes = computed.map(|(index, own)| self.b.is_index(index, own)).collect();
            let is_this =
                tests.into_iter().reduce(|a, b| self.b.operate(BinaryOp::And, a, b, Scalar::Bool));
            *old = is_this.map_or(value, |is_this| self.b.select(is_this, value, *old));
        }
    }

    /// What an atomic operation works on, if the place is memory that threads share.
    pub(super) fn atomic_target(&mut self, place: ExprPlace) -> Option<Argument> {
        let is_shared = |memory: &Memory| {
            matches!(
                memory.storage,
                Storage::GroupShared
                    | Storage::SharedMeshPayload
                    | Storage::Buffer
                    | Storage::Record
            )
        };
        match place {
            ExprPlace::Memory(memory) if is_shared(&memory) => {
                Some(Argument::Pointer(self.b.pointer(&memory)))
            }
            ExprPlace::Texel { handle, coordinates, level: None, .. } => {
                Some(Argument::Texel { handle, coordinates })
            }
            ExprPlace::Lanes { whole, numeric, lanes } => match *whole {
                ExprPlace::Memory(memory) if is_shared(&memory) => {
                    Some(Argument::Pointer(self.b.scalar_pointer(&memory, numeric, lanes[0])))
                }
                whole => self.atomic_target(whole).filter(|_| numeric.lanes() == 1),
            },
            _ => None,
        }
    }
}
