//! Reading a shader's inputs, and writing its outputs and streams.

use dxil_ir::{self as ir, Dx, Op, Value};
use dxil_spec::{Op as Dxil, SemanticKind};

use super::Emitter;
use crate::builder::Index;
use crate::builder::Lanes;
use crate::hir::{Expr, PortId, Source, Wire};
use crate::types::{Scalar, Type};

/// A part of what comes in through a port. It is read only where it is used.
#[derive(Clone)]
pub(super) struct Input {
    pub port: PortId,
    /// Once one of the port's vertices is chosen.
    pub vertex: Option<Index>,
    pub first_leaf: usize,
    /// The computed indices on the way here, each with the leaves of one element of its array.
    pub steps: Vec<(Value, usize)>,
}

impl Input {
    pub fn new(port: PortId, vertex: Option<Index>, first_leaf: usize) -> Input {
        Input { port, vertex, first_leaf, steps: Vec::new() }
    }

    pub fn skip(self, leaves: usize) -> Input {
        Input { first_leaf: self.first_leaf + leaves, ..self }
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
    pub(super) fn awaits_vertex(&self, input: &Input) -> bool {
        self.defs.ports[input.port].is_per_vertex && input.vertex.is_none()
    }

    /// Whether the elements of an array, of `leaves` each, differ only in their rows.
    pub(super) fn has_rows(&self, input: &Input, len: u32, leaves: usize) -> bool {
        let wires = &self.defs.ports[input.port].wires[input.first_leaf..];
        len > 1
            && wires[..leaves].iter().zip(&wires[leaves..]).all(|(first, second)| {
                matches!(
                    (first.source, second.source),
                    (Source::Element { id, .. }, Source::Element { id: next, .. }) if id == next
                )
            })
    }

    pub(super) fn load_input(&mut self, input: Input, ty: Type) -> Lanes {
        if let (true, Type::Array(id)) = (self.awaits_vertex(&input), ty) {
            let array = self.b.types[id];
            let vertex =
                |index| Input::new(input.port, Some(Index::Known(index)), input.first_leaf);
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
                Source::Element { id, row, column } => {
                    let mut operands = self.cell(id, row, column);
                    for &(index, stride) in &input.steps {
                        let Source::Element { row: next, .. } = port.wires[leaf + stride].source
                        else {
                            unreachable!("the array has rows")
                        };
                        let rows = self.b.i32(next - row);
                        let moved = self.b.binary(ir::BinOp::Mul, index, rows);
                        operands[1] = self.b.binary(ir::BinOp::Add, moved, operands[1]);
                    }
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
