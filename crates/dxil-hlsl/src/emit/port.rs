//! Reading a shader's inputs, and writing its outputs and streams.

use dxil_ir::{self as ir, Dx, Op, Value};
use dxil_spec::{Op as Dxil, SemanticKind};

use super::Emitter;
use super::place::ExprPlace;
use crate::builder::{Index, Lane, Lanes, Storage};
use crate::hir::{Expr, PortId, Source, Wire};
use crate::types::{Numeric, Scalar, Type};

/// A part of what passes through a port. It is read, or in a mesh written, just where it is used.
#[derive(Clone)]
pub(super) struct PortPart {
    pub port: PortId,
    /// Once one of the port's vertices is chosen.
    pub vertex: Option<Index>,
    pub first_leaf: usize,
    /// The computed indices on the way here, each with the leaves of one element of its array.
    pub steps: Vec<(Value, usize)>,
}

impl PortPart {
    pub fn new(port: PortId, vertex: Option<Index>, first_leaf: usize) -> PortPart {
        PortPart { port, vertex, first_leaf, steps: Vec::new() }
    }

    pub fn skip(self, leaves: usize) -> PortPart {
        PortPart { first_leaf: self.first_leaf + leaves, ..self }
    }
}

impl Emitter<'_> {
    fn dxil(&mut self, form: Dx, op: Dxil, ty: ir::Type, operands: &[Value]) -> Value {
        let mut args = Lanes::from_slice(&[self.b.i32(op.opcode())]);
        args.extend_from_slice(operands);
        self.b.inst(Op::Dx(form), ty, &args)
    }

    fn cell(&mut self, id: u32, row: u32, column: u8) -> Lanes {
        smallvec::smallvec![
            self.b.i32(id),
            self.b.i32(row),
            self.b.int(ir::Type::I8, column.into())
        ]
    }

    /// Whether the input is still the whole array of vertices.
    pub(super) fn awaits_vertex(&self, input: &PortPart) -> bool {
        self.defs.ports[input.port].is_per_vertex && input.vertex.is_none()
    }

    /// Whether the elements of an array, of `leaves` each, differ only in their rows.
    pub(super) fn has_rows(&self, input: &PortPart, len: u32, leaves: usize) -> bool {
        let wires = &self.defs.ports[input.port].wires[input.first_leaf..];
        len > 1
            && wires[..leaves].iter().zip(&wires[leaves..]).all(|(first, second)| {
                matches!(
                    (first.source, second.source),
                    (Source::Element { id, .. }, Source::Element { id: next, .. }) if id == next
                )
            })
    }

    /// The element, row and column of a leaf that has them.
    fn cell_of(&mut self, part: &PortPart, leaf: usize) -> Lanes {
        let wires = &self.defs.ports[part.port].wires;
        let cell = |leaf: usize| match wires[leaf].source {
            Source::Element { id, row, column } => (id, row, column),
            Source::System(..) => unreachable!("it is in no array, and no output"),
        };
        let (id, row, column) = cell(leaf);
        let mut operands = self.cell(id, row, column);
        for &(index, stride) in &part.steps {
            let rows = self.b.i32(cell(leaf + stride).1 - row);
            let moved = self.b.binary(ir::BinOp::Mul, index, rows);
            operands[1] = self.b.binary(ir::BinOp::Add, moved, operands[1]);
        }
        operands
    }

    pub(super) fn is_mesh_output(&self, place: &ExprPlace) -> bool {
        matches!(place, ExprPlace::Port(part) if self.is_mesh_port(part.port))
    }

    fn is_mesh_port(&self, port: PortId) -> bool {
        matches!(
            self.defs.ports[port].access,
            Dxil::StoreVertexOutput | Dxil::StorePrimitiveOutput | Dxil::EmitIndices
        )
    }

    fn refuse_here(&mut self, message: &str, ty: Type) -> Lanes {
        self.refuse(
            *self.places.last().expect("the function's name is the first"),
            message.into(),
            ty,
        )
    }

    pub(super) fn given_payload(&mut self, ty: Type) -> ExprPlace {
        let carrier = self.b.carrier(ty, Storage::MeshPayload);
        let base = self.dxil(Dx::ReadOp, Dxil::GetMeshPayload, ir::Type::PTR, &[carrier]);
        ExprPlace::Memory(self.b.memory(base, ty, Storage::MeshPayload, false))
    }

    /// Other threads write the same arrays, so nothing is kept to be written later.
    pub(super) fn store_mesh_output(&mut self, part: &PortPart, values: &[Value]) {
        let port = &self.defs.ports[part.port];
        let Some(vertex) = part.vertex.map(|it| self.b.index_value(it)) else {
            for (index, values) in (0..).zip(values.chunks(port.wires.len().max(1))) {
                self.store_mesh_output(
                    &PortPart::new(part.port, Some(Index::Known(index)), 0),
                    values,
                );
            }
            return;
        };
        if port.access == Dxil::EmitIndices && values.len() < port.wires.len() {
            self.refuse_here("a primitive's indices are written all at once", Type::Void);
        } else if port.access == Dxil::EmitIndices {
            let third = values.get(2).copied().unwrap_or_else(|| self.b.i32(0));
            self.dxil(
                Dx::WriteOp,
                port.access,
                ir::Type::VOID,
                &[vertex, values[0], values[1], third],
            );
        } else {
            for (leaf, &value) in (part.first_leaf..).zip(values) {
                let Wire { scalar, is_precise, .. } = port.wires[leaf];
                self.keep_precise(&[value], Type::scalar(scalar), is_precise);
                let mut operands = self.cell_of(part, leaf);
                operands.extend([self.b.convert(value, scalar, scalar.in_variable()), vertex]);
                self.dxil(Dx::WriteOp, port.access, ir::Type::VOID, &operands);
            }
        }
    }

    /// DXIL takes no computed column, so each lane that one may name gets a branch.
    pub(super) fn store_mesh_lanes(
        &mut self,
        part: &PortPart,
        numeric: Numeric,
        lanes: &[Lane],
        values: &[Value],
    ) {
        let columns = numeric.shape.dimensions().1;
        for (lane, value) in lanes.iter().zip(values) {
            for at in 0..numeric.lanes() {
                let wanted =
                    [(lane.row, (at / columns) as u32), (lane.column, (at % columns) as u32)];
                if wanted
                    .iter()
                    .any(|&(index, own)| matches!(index, Index::Known(known) if known != own))
                {
                    continue;
                }
                let store =
                    |this: &mut Self| this.store_mesh_output(&part.clone().skip(at), &[*value]);
                if wanted.iter().all(|it| matches!(it.0, Index::Known(_))) {
                    store(self);
                } else {
                    let [row, column] = wanted.map(|(index, own)| self.b.is_index(index, own));
                    let is_this = self.b.binary(ir::BinOp::And, row, column);
                    self.when(is_this, store);
                }
            }
        }
    }

    pub(super) fn load_input(&mut self, input: PortPart, ty: Type) -> Lanes {
        if self.is_mesh_port(input.port) {
            return self.refuse_here("a mesh shader's outputs can only be written", ty);
        }
        if let (true, Type::Array(id)) = (self.awaits_vertex(&input), ty) {
            let array = self.b.types[id];
            let vertex =
                |index| PortPart::new(input.port, Some(Index::Known(index)), input.first_leaf);
            return (0..array.len)
                .flat_map(|index| self.load_input(vertex(index), array.element))
                .collect();
        }
        let port = &self.defs.ports[input.port];
        let vertex = input.vertex.map(|vertex| self.b.index_value(vertex));
        let leaves = input.first_leaf..input.first_leaf + self.b.types.leaf_count(ty);
        let read = |leaf: usize| {
            let Wire { scalar, source, .. } = port.wires[leaf];
            let (value, travels_as) = match source {
                Source::System(kind, axis) => self.system_value(kind, axis),
                Source::Element { .. } => {
                    let mut operands = self.cell_of(&input, leaf);
                    operands.extend(vertex);
                    (
                        self.dxil(Dx::PureOp, port.access, scalar.in_variable().ir(), &operands),
                        scalar.in_variable(),
                    )
                }
            };
            self.b.convert(value, travels_as, scalar)
        };
        leaves.map(read).collect()
    }

    fn system_value(&mut self, kind: SemanticKind, axis: u8) -> (Value, Scalar) {
        use SemanticKind::*;
        let (axis, int) = (self.b.i32(axis.into()), ir::Type::I32);
        let op = match kind {
            DispatchThreadId => {
                return (self.b.inst(Op::Dx(Dx::ThreadId), int, &[axis]), Scalar::U32);
            }
            GroupId => return (self.b.inst(Op::Dx(Dx::GroupId), int, &[axis]), Scalar::U32),
            GroupThreadId => {
                return (self.b.inst(Op::Dx(Dx::ThreadIdInGroup), int, &[axis]), Scalar::U32);
            }
            GroupIndex => {
                return (self.b.inst(Op::Dx(Dx::FlattenedThreadIdInGroup), int, &[]), Scalar::U32);
            }
            DomainLocation => {
                return (
                    self.dxil(Dx::PureOp, Dxil::DomainLocation, ir::Type::F32, &[axis]),
                    Scalar::F32,
                );
            }
            OutputControlPointId => Dxil::OutputControlPointID,
            PrimitiveId => Dxil::PrimitiveID,
            GsInstanceId => Dxil::GSInstanceID,
            SampleIndex => Dxil::SampleIndex,
            Coverage => Dxil::Coverage,
            InnerCoverage => Dxil::InnerCoverage,
            ViewId => Dxil::ViewID,
            StartVertexLocation => Dxil::StartVertexLocation,
            StartInstanceLocation => Dxil::StartInstanceLocation,
            // A pixel's primitive was not culled.
            _ => return (self.b.i32(0), Scalar::U32),
        };
        (self.dxil(Dx::PureOp, op, int, &[]), Scalar::U32)
    }

    pub(super) fn store_output(&mut self, port: PortId, lanes: &[Value]) {
        let port = &self.defs.ports[port];
        for (&Wire { scalar, source, is_precise }, &value) in port.wires.iter().zip(lanes) {
            self.keep_precise(&[value], Type::scalar(scalar), is_precise);
            let Source::Element { id, row, column } = source else { continue };
            let mut operands = self.cell(id, row, column);
            operands.push(self.b.convert(value, scalar, scalar.in_variable()));
            self.dxil(Dx::WriteOp, port.access, ir::Type::VOID, &operands);
        }
    }

    /// `Append`, or without a vertex `RestartStrip`. A stream's value is its number, which is known
    /// once all is inlined, so that only one of these branches stays.
    pub(super) fn append(&mut self, stream: &Expr, vertex: Option<&Expr>) {
        let number = self.scalar(stream);
        let vertex = vertex.map(|vertex| {
            let lanes = self.value(vertex);
            self.keep_precise(&lanes, vertex.ty, false);
            lanes
        });
        let streams = (0..)
            .zip(&self.emission.pipeline.streams)
            .filter(|(_, candidate)| candidate.ty == stream.ty);
        let is_only = streams.clone().count() == 1;
        for (own_number, candidate) in streams {
            let is_this = match is_only {
                true => self.b.int(ir::Type::I1, 1),
                false => self.b.is_index(Index::Computed(number), own_number),
            };
            self.when(is_this, |this| {
                vertex.iter().for_each(|lanes| this.store_output(candidate.port, lanes));
                let op = if vertex.is_some() { Dxil::EmitStream } else { Dxil::CutStream };
                let index = this.b.int(ir::Type::I8, candidate.index.into());
                this.dxil(Dx::WriteOp, op, ir::Type::VOID, &[index]);
            });
        }
    }
}
