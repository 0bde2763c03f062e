//! Addressing, loading and storing values in variables and in buffers.

use dxil_ir::{self as ir, Dx, IntPredicate, Llvm, Op, Value};
use smallvec::SmallVec;

use super::types::{Form, vector_of};
use super::{Builder, Lanes};
use crate::types::{Numeric, Object, ObjectKind, Packing, Scalar, Shape, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    /// Locals and statics.
    Private,
    /// Tables of constants.
    Constant,
    GroupShared,
    CBuffer,
    ReadOnlyBuffer,
    Buffer,
    /// A ray's payload, or a hit's attributes.
    Payload,
    /// An amplification shader's own copy, or what a mesh shader is given.
    MeshPayload,
    /// A `groupshared` variable that holds one.
    SharedMeshPayload,
    /// Of a work graph.
    Record,
    ReadOnlyRecord,
}

/// A place in memory. Steps into it gather here, and cost an instruction only when it is used.
#[derive(Clone)]
pub(crate) struct Memory {
    pub base: Value,
    pub storage: Storage,
    /// How matrices lie here, if the storage has a [`Packing`].
    pub row_major: bool,
    /// From `base`, if the storage has a packing.
    offset: u32,
    /// Or else the type at `base`, and the indices that lead on from it.
    root: ir::Type,
    path: SmallVec<[Index; 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index {
    Known(u32),
    Computed(Value),
}

/// One scalar of a numeric value, in which a vector is one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lane {
    pub row: Index,
    pub column: Index,
}

pub(crate) type LaneList = SmallVec<[Lane; 4]>;

impl Storage {
    pub fn packing(self) -> Option<Packing> {
        match self {
            Storage::CBuffer => Some(Packing::Rows),
            Storage::ReadOnlyBuffer | Storage::Buffer => Some(Packing::Natural),
            _ => None,
        }
    }

    pub fn is_read_only(self) -> bool {
        matches!(
            self,
            Storage::Constant
                | Storage::CBuffer
                | Storage::ReadOnlyBuffer
                | Storage::ReadOnlyRecord
        )
    }

    pub(super) fn form(self) -> Form {
        match self {
            Storage::Private | Storage::Constant | Storage::GroupShared => Form::Private,
            Storage::CBuffer | Storage::ReadOnlyBuffer | Storage::Buffer => Form::Buffer,
            Storage::Payload => Form::Payload,
            Storage::MeshPayload
            | Storage::SharedMeshPayload
            | Storage::Record
            | Storage::ReadOnlyRecord => Form::Flat,
        }
    }

    /// Whether matrices lie as they are declared, and not always by rows.
    pub fn has_orientation(self) -> bool {
        self.form() != Form::Private
    }

    pub fn address_space(self) -> u32 {
        match self {
            Storage::CBuffer => 2,
            Storage::GroupShared | Storage::SharedMeshPayload => 3,
            Storage::Record | Storage::ReadOnlyRecord => 6,
            _ => 0,
        }
    }

    fn stored(self, scalar: Scalar) -> Scalar {
        if self.packing().is_some() { scalar.in_buffer() } else { scalar.in_variable() }
    }
}

impl Memory {
    pub fn at_offset(mut self, bytes: u32) -> Memory {
        self.offset = self.offset.wrapping_add(bytes);
        self
    }

    /// Which stored vector holds the lane, and where in it.
    fn locate(&self, shape: Shape, lane: Lane) -> (Index, Index) {
        let by_columns = matches!(shape, Shape::Matrix(..)) && !self.row_major;
        if by_columns { (lane.column, lane.row) } else { (lane.row, lane.column) }
    }
}

impl Lane {
    pub fn all(shape: Shape) -> LaneList {
        let (rows, columns) = shape.dimensions();
        let lane = |at: usize| Lane {
            row: Index::Known((at / columns) as u32),
            column: Index::Known((at % columns) as u32),
        };
        (0..rows * columns).map(lane).collect()
    }
}

impl Builder<'_> {
    pub(crate) fn index(&self, value: Value) -> Index {
        self.body.as_u32(value).map_or(Index::Computed(value), Index::Known)
    }

    pub(crate) fn index_value(&mut self, index: Index) -> Value {
        match index {
            Index::Known(known) => self.i32(known),
            Index::Computed(value) => value,
        }
    }

    /// `options[index]`. An index out of range gets one of them.
    pub(crate) fn choose(&mut self, options: &[Value], index: Index) -> Value {
        match index {
            Index::Known(known) => *options.get(known as usize).unwrap_or(&options[0]),
            Index::Computed(_) => {
                (1..).zip(&options[1..]).fold(options[0], |chosen, (at, &option)| {
                    let is_this = self.is_index(index, at);
                    self.select(is_this, option, chosen)
                })
            }
        }
    }

    pub(crate) fn is_index(&mut self, index: Index, expected: u32) -> Value {
        let (index, expected) = (self.index_value(index), self.i32(expected));
        self.icmp(IntPredicate::Eq, index, expected)
    }

    /// The `ty` that `base` points to.
    pub(crate) fn memory(
        &mut self,
        base: Value,
        ty: Type,
        storage: Storage,
        row_major: bool,
    ) -> Memory {
        let is_packed = storage.packing().is_some();
        let root = if is_packed { ir::Type::I8 } else { self.stored_type(ty, storage, row_major) };
        Memory {
            base,
            storage,
            row_major: row_major || !storage.has_orientation(),
            offset: 0,
            root,
            path: SmallVec::new(),
        }
    }

    pub(crate) fn temporary(&mut self, ty: Type) -> Memory {
        self.temporary_in(ty, Storage::Private)
    }

    pub(crate) fn temporary_in(&mut self, ty: Type, storage: Storage) -> Memory {
        let root = self.stored_type(ty, storage, true);
        let base = self.in_prologue(|b| b.alloca(root));
        self.memory(base, ty, storage, true)
    }

    /// The element at an index of a structured buffer, or at a byte of a byte-address buffer.
    pub(crate) fn record(
        &mut self,
        object: Object,
        handle: Value,
        index: Value,
        ty: Type,
    ) -> Memory {
        let base = self.inst(Op::Dx(Dx::GetPointer), ir::Type::PTR, &[handle, index]);
        let storage = if object.is_writable() { Storage::Buffer } else { Storage::ReadOnlyBuffer };
        self.memory(base, ty, storage, self.options.row_major)
    }

    pub fn load_record(&mut self, object: Object, handle: Value, index: Value, ty: Type) -> Lanes {
        let mut record = self.record(object, handle, index, ty);
        // DXC's `Load` reads a bare matrix by rows, though `[]` and `Store` go by the default.
        record.row_major |=
            ty.as_numeric().is_some() && object.kind != ObjectKind::ConsumeStructuredBuffer;
        self.read(&record, ty)
    }

    pub fn store_record(
        &mut self,
        object: Object,
        handle: Value,
        index: Value,
        ty: Type,
        lanes: &[Value],
    ) {
        let record = self.record(object, handle, index, ty);
        self.write(&record, ty, lanes);
    }

    pub(crate) fn pointer(&mut self, memory: &Memory) -> Value {
        if memory.offset != 0 {
            let offset = self.i32(memory.offset);
            return self.gep(ir::Type::I8, memory.base, &[offset]);
        }
        if memory.path.is_empty() {
            return memory.base;
        }
        let path = [Index::Known(0)].into_iter().chain(memory.path.iter().copied());
        let indices: SmallVec<[Value; 4]> = path.map(|index| self.index_value(index)).collect();
        self.gep(memory.root, memory.base, &indices)
    }

    pub(crate) fn field_memory(&mut self, whole: &Memory, ty: Type, field: usize) -> Memory {
        let Type::Struct(id) = ty else { unreachable!("only structs have fields") };
        let row_major = self.types[id].fields[field].qualifiers.is_row_major()
            || !whole.storage.has_orientation();
        let Some(packing) = whole.storage.packing() else {
            return Memory { row_major, ..self.step(whole, Index::Known(field as u32), 0) };
        };
        Memory { row_major, ..whole.clone() }
            .at_offset(self.types.field_offsets(id, packing)[field])
    }

    pub(crate) fn element_memory(&mut self, whole: &Memory, element: Type, index: Index) -> Memory {
        let size =
            |packing: Packing| packing.stride(self.types.size(element, whole.row_major, packing));
        self.step(whole, index, whole.storage.packing().map_or(0, size))
    }

    fn step(&mut self, whole: &Memory, index: Index, stride: u32) -> Memory {
        let mut part = whole.clone();
        match (whole.storage.packing(), index) {
            (None, _) => part.path.push(index),
            (Some(_), Index::Known(known)) => return part.at_offset(known.wrapping_mul(stride)),
            (Some(_), Index::Computed(index)) => {
                part.base =
                    self.gep(ir::Type::array(ir::Type::I8, stride.into()), whole.base, &[index]);
            }
        }
        part
    }

    /// The start of a stored vector, or one of its scalars.
    fn lane_pointer(
        &mut self,
        whole: &Memory,
        numeric: Numeric,
        vector: Index,
        lane: Option<Index>,
    ) -> Value {
        let (_, len) = numeric.shape.stored_vectors(whole.row_major);
        let mut part = match numeric.shape {
            Shape::Matrix(..) => {
                self.element_memory(whole, Type::vector(numeric.scalar, len), vector)
            }
            _ => whole.clone(),
        };
        if let Some(lane) = lane.filter(|_| len > 1) {
            part = self.step(&part, lane, numeric.scalar.size());
        }
        self.pointer(&part)
    }

    pub(crate) fn scalar_pointer(&mut self, whole: &Memory, numeric: Numeric, lane: Lane) -> Value {
        let (vector, lane) = whole.locate(numeric.shape, lane);
        self.lane_pointer(whole, numeric, vector, Some(lane))
    }

    /// Where a run of `count` scalars from `first` can be reached at once, if it can.
    fn run_pointer(
        &mut self,
        whole: &Memory,
        numeric: Numeric,
        vector: Index,
        first: u32,
        count: usize,
    ) -> Option<Value> {
        let is_all = count == numeric.shape.stored_vectors(whole.row_major).1;
        let is_all = is_all && (count == 1 || whole.storage.form() != Form::Flat);
        let first = (!is_all).then_some(Index::Known(first));
        (is_all || whole.storage.packing().is_some())
            .then(|| self.lane_pointer(whole, numeric, vector, first))
    }

    pub(crate) fn read_lanes(&mut self, whole: &Memory, numeric: Numeric, lanes: &[Lane]) -> Lanes {
        let stored = whole.storage.stored(numeric.scalar);
        let len = numeric.shape.stored_vectors(whole.row_major).1 as u32;
        let mut values: Lanes = smallvec::smallvec![whole.base; lanes.len()];
        for (vector, members) in by_vector(whole, numeric.shape, lanes) {
            // A constant buffer is read by rows, so a computed lane is chosen afterwards.
            let rows = (whole.storage == Storage::CBuffer).then_some((0, len - 1));
            let run = span(&members).filter(|&(_, last)| last < len).or(rows).and_then(
                |(first, last)| {
                    let count = (last - first + 1) as usize;
                    let pointer = self.run_pointer(whole, numeric, vector, first, count)?;
                    let loaded = self.load(vector_of(stored, count), pointer);
                    Some((first, self.unpack(loaded)))
                },
            );
            for (position, lane) in members {
                let value = match (&run, lane) {
                    (Some((first, run)), Index::Known(known)) => {
                        self.choose(run, Index::Known(known - first))
                    }
                    (Some((_, run)), _) => self.choose(run, lane),
                    (None, _) => {
                        let pointer = self.lane_pointer(whole, numeric, vector, Some(lane));
                        self.load(stored.ir(), pointer)
                    }
                };
                values[position] = self.convert(value, stored, numeric.scalar);
            }
        }
        values
    }

    pub(crate) fn write_lanes(
        &mut self,
        whole: &Memory,
        numeric: Numeric,
        lanes: &[Lane],
        values: &[Value],
    ) {
        let stored = whole.storage.stored(numeric.scalar);
        let values: Lanes =
            values.iter().map(|&it| self.convert(it, numeric.scalar, stored)).collect();
        for (vector, mut members) in by_vector(whole, numeric.shape, lanes) {
            let gapless = span(&members)
                .filter(|&(first, last)| (last - first) as usize == members.len() - 1);
            let pointer = gapless.and_then(|(first, _)| {
                self.run_pointer(whole, numeric, vector, first, members.len())
            });
            if let Some(pointer) = pointer {
                members.sort_by_key(
                    |&(_, lane)| if let Index::Known(known) = lane { known } else { 0 },
                );
                let run: Lanes = members.iter().map(|&(position, _)| values[position]).collect();
                let run = self.pack(&run);
                self.store(run, pointer);
                continue;
            }
            for (position, lane) in members {
                let pointer = self.lane_pointer(whole, numeric, vector, Some(lane));
                self.store(values[position], pointer);
            }
        }
    }

    /// Calls `visit` with each field of a struct, or each element of an array.
    fn for_each_part(
        &mut self,
        whole: &Memory,
        ty: Type,
        mut visit: impl FnMut(&mut Self, &Memory, Type),
    ) {
        let types = self.types;
        match ty {
            _ if types.leaf_count(ty) == 0 => {}
            Type::Struct(id) => types[id].fields.iter().enumerate().for_each(|(index, field)| {
                let part = self.field_memory(whole, ty, index);
                visit(self, &part, field.ty);
            }),
            Type::Array(id) => (0..types[id].len).for_each(|index| {
                let part = self.element_memory(whole, types[id].element, Index::Known(index));
                visit(self, &part, types[id].element);
            }),
            _ => {}
        }
    }

    pub(crate) fn read(&mut self, memory: &Memory, ty: Type) -> Lanes {
        if let Some(numeric) = self.types.numeric(ty) {
            return self.read_lanes(memory, numeric, &Lane::all(numeric.shape));
        }
        let mut lanes = Lanes::new();
        if let Type::Object(_) = ty {
            let (handle, pointer) = (self.value_type(ty), self.pointer(memory));
            lanes.push(self.load(handle, pointer));
        }
        self.for_each_part(memory, ty, |b, part, ty| lanes.extend(b.read(part, ty)));
        lanes
    }

    pub(crate) fn write(&mut self, memory: &Memory, ty: Type, mut lanes: &[Value]) {
        if let Some(numeric) = self.types.numeric(ty) {
            return self.write_lanes(memory, numeric, &Lane::all(numeric.shape), lanes);
        }
        if let Type::Object(_) = ty {
            let pointer = self.pointer(memory);
            self.store(lanes[0], pointer);
        }
        self.for_each_part(memory, ty, |b, part, ty| {
            let (own, rest) = lanes.split_at(b.types.leaf_count(ty));
            b.write(part, ty, own);
            lanes = rest;
        });
    }

    pub(crate) fn copy(&mut self, from: &Memory, to: &Memory, ty: Type) {
        let contents = self.types.contents(ty);
        let is_plain =
            |memory: &Memory| matches!(memory.storage, Storage::Private | Storage::Constant);
        if !contents.is_in_memory || contents.object_fields > 0 || !is_plain(from) || !is_plain(to)
        {
            let lanes = self.read(from, ty);
            return self.write(to, ty, &lanes);
        }
        let size = ir::DataLayout::parse(super::DATA_LAYOUT).size(self.variable_type(ty));
        let (to, from) = (self.pointer(to), self.pointer(from));
        let args = [to, from, self.i32(size as u32), self.zero(ir::Type::I1)];
        self.inst(Op::Llvm(Llvm::Memcpy), ir::Type::VOID, &args);
    }
}

/// The lanes of one stored vector: the place of each in the value, and in the vector.
type Members = SmallVec<[(usize, Index); 4]>;

fn by_vector(memory: &Memory, shape: Shape, lanes: &[Lane]) -> SmallVec<[(Index, Members); 1]> {
    let mut groups = SmallVec::<[(Index, Members); 1]>::new();
    for (position, &lane) in lanes.iter().enumerate() {
        let (vector, lane) = memory.locate(shape, lane);
        match groups.iter_mut().find(|(other, _)| *other == vector) {
            Some((_, members)) => members.push((position, lane)),
            None => groups.push((vector, smallvec::smallvec![(position, lane)])),
        }
    }
    groups
}

/// The lowest and the highest lane, if all are known.
fn span(members: &Members) -> Option<(u32, u32)> {
    members.iter().try_fold((u32::MAX, 0), |(first, last), &(_, lane)| match lane {
        Index::Known(known) => Some((first.min(known), last.max(known))),
        Index::Computed(_) => None,
    })
}
