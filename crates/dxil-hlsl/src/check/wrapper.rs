//! The function around an entry: it reads the inputs, calls the entry, and writes the outputs.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Name, Place};
use dxil_spec::{InputPrimitive, Op, SemanticKind, SignaturePoint, Signatures, Topology};

use super::function::FunctionDeclId;
use super::signature::Declared;
use super::{Checked, Checker, NO_EFFECT, Qualified};
use crate::hir::{Expr, ExprKind, FunctionId, Passing, Port, PortId, Source, Stmt, Stream};
use crate::types::{ObjectKind, Patch, Scalar, Type};

const MAX_STREAMS: usize = 4;
const MAX_CLIP_PLANES: usize = 6;

/// The kinds of function that the pipeline calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Compute,
    Vertex,
    Pixel,
    Geometry,
    Hull,
    PatchConstants,
    Domain,
}

/// What an entry's parameters say of its place in the pipeline.
#[derive(Default)]
pub(super) struct Interface {
    pub signatures: Signatures,
    /// How many vertices or control points come in, and how many a patch constant function reads back.
    pub input_points: Option<u32>,
    pub output_points: Option<u32>,
    pub primitive: Option<InputPrimitive>,
    pub streams: Vec<Topology>,
}

const PRIMITIVES: [(Modifiers, InputPrimitive); 5] = [
    (Modifiers::POINT, InputPrimitive::Point),
    (Modifiers::LINE, InputPrimitive::Line),
    (Modifiers::TRIANGLE, InputPrimitive::Triangle),
    (Modifiers::LINEADJ, InputPrimitive::LineWithAdjacency),
    (Modifiers::TRIANGLEADJ, InputPrimitive::TriangleWithAdjacency),
];

impl<'a> Checker<'a> {
    pub(super) fn wrap(
        &mut self,
        id: FunctionDeclId,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<FunctionId> {
        let decl = self.decls.function(id);
        self.within(decl.env, |this| {
            let (function, ident) = (this.plain_function(id)?, decl.syntax.path.last.ident);
            let at = this.at(ident.span);
            this.reach(function, at);
            let mut stmts = this.wrapper_body(function, decl.syntax, role, interface)?;
            let attributes = this.attributes_of(function);
            if let (Role::Vertex, Some(planes)) = (role, this.attribute(&attributes, "clipplanes"))
            {
                this.clip_by_planes(planes, &mut stmts, interface)?;
            }
            let wrapper = this.add_procedure(ident.name.to_string(), stmts, at);
            this.program.wrappers.push(wrapper);
            Ok(wrapper)
        })
    }

    fn wrapper_body(
        &mut self,
        function: FunctionId,
        syntax: &'a ast::Function,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Vec<Stmt>> {
        let (mut result, at) = (self.ty(&syntax.result)?, self.at(syntax.path.span));
        result.qualifiers.row_major.get_or_insert(self.options.row_major);
        let declared = Declared {
            ty: result,
            modifiers: syntax.result.modifiers,
            semantic: syntax.semantic,
            at,
        };
        if let (Type::Void, Some(semantic)) = (result.ty, syntax.semantic) {
            let message = "there is no result for this semantic";
            if role == Role::Compute {
                return self.fail(semantic.span, message);
            }
            self.warn(NO_EFFECT, self.at(semantic.span), message);
        }
        let result_port = (result.ty != Type::Void)
            .then(|| self.output_port(declared, role, interface))
            .transpose();
        let (mut stmts, mut args, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut outcome = Ok(());
        for (index, param) in syntax.params.iter().enumerate() {
            let passing = self.program.functions[function].params[index].passing;
            match self.entry_argument(param, passing, role, interface, &mut stmts) {
                Ok((arg, port)) => {
                    outputs.extend(port.map(|port| output(port, arg.clone())));
                    args.push(arg);
                }
                Err(reported) => outcome = Err(reported),
            }
        }
        let call = Expr::new(ExprKind::Call(function, args), result.ty, at);
        stmts.push(match result_port? {
            Some(port) => output(port, call),
            None => Stmt::Expr(call),
        });
        stmts.extend(outputs);
        outcome.map(|()| stmts)
    }

    /// Adds an `SV_ClipDistance` for each plane: its dot product with the position that goes out.
    fn clip_by_planes(
        &mut self,
        planes: &'a ast::Attribute,
        stmts: &mut Vec<Stmt>,
        interface: &mut Interface,
    ) -> Checked<()> {
        let position = self.keep_position(stmts, &interface.signatures);
        let (Some(position), ..=MAX_CLIP_PLANES) = (position, planes.args.len()) else {
            let message = format!(
                "`clipplanes` takes at most {MAX_CLIP_PLANES} planes, and needs an `SV_Position`"
            );
            return self.fail(planes.span, message);
        };
        for (index, plane) in planes.args.iter().enumerate() {
            let (at, name) = (self.at(plane.span), Name::new(&format!("SV_ClipDistance{index}")));
            let semantic = Some(ast::Ident { name, span: plane.span });
            let plane = self.expr(plane).and_then(|plane| self.coerce(plane, position.ty))?;
            let distance = self.intrinsic("dot", vec![position.clone(), plane], at)?;
            let declared =
                Declared { ty: Type::FLOAT.into(), modifiers: Modifiers::empty(), semantic, at };
            stmts.push(output(self.output_port(declared, Role::Vertex, interface)?, distance));
        }
        Ok(())
    }

    /// Puts the output that holds `SV_Position` in a local, and returns the position in it.
    fn keep_position(&mut self, stmts: &mut Vec<Stmt>, signatures: &Signatures) -> Option<Expr> {
        let position =
            signatures.outputs.iter().position(|it| it.kind == SemanticKind::Position)?;
        let is_position =
            |source| matches!(source, Source::Element { id, .. } if id as usize == position);
        let (index, first, value) = stmts.iter_mut().enumerate().find_map(|(index, stmt)| {
            let Stmt::Expr(Expr { kind: ExprKind::Output(port, value), .. }) = stmt else {
                return None;
            };
            let wires = &self.program.ports[*port].wires;
            Some((index, wires.iter().position(|wire| is_position(wire.source))?, value))
        })?;
        let (ty, at) = (value.ty, value.at);
        let local = self.add_local(ty.into());
        let kept = Expr::new(ExprKind::Local(local), ty, at);
        let value = std::mem::replace(&mut **value, kept.clone());
        stmts.insert(index, Stmt::Declare(local, Some(value)));
        let floats = self.program.types.array(Type::FLOAT, first as u32 + 4);
        let floats = Box::new(Expr::new(ExprKind::Convert(Box::new(kept)), floats, at));
        let lane = |leaf: usize| {
            let index = Box::new(Expr::constant(leaf as u64, Type::UINT, at));
            Expr::new(ExprKind::Element(floats.clone(), index), Type::FLOAT, at)
        };
        let lanes = ExprKind::Compose((first..first + 4).map(lane).collect());
        Some(Expr::new(lanes, Type::vector(Scalar::F32, 4), at))
    }

    /// The argument for a parameter, and the port that it goes out through afterwards.
    fn entry_argument(
        &mut self,
        param: &'a ast::Param,
        passing: Passing,
        role: Role,
        interface: &mut Interface,
        stmts: &mut Vec<Stmt>,
    ) -> Checked<(Expr, Option<PortId>)> {
        let (ty, at) = (self.declared_type(&param.ty, &param.declarator)?, self.at(param.span));
        let (modifiers, semantic) = (param.ty.modifiers, param.declarator.annotations.semantic);
        let declared = Declared { ty, modifiers, semantic, at };
        if modifiers.intersects(Modifiers::GROUPSHARED) {
            return Err(self.error(at, "an entry's parameter cannot be `groupshared`"));
        }
        let is_stream =
            self.program.types.as_object(ty.ty).is_some_and(|object| object.kind.is_stream());
        let (value, port) = match passing {
            _ if is_stream => (Some(self.stream(declared, role, interface)?), None),
            Passing::In => return Ok((self.input(declared, role, interface)?, None)),
            Passing::Out => (None, Some(self.output_port(declared, role, interface)?)),
            _ => (
                Some(self.input(declared, role, interface)?),
                Some(self.output_port(declared, role, interface)?),
            ),
        };
        let local = self.add_local(ty.ty.into());
        self.frame.body.writes.push(local);
        stmts.push(Stmt::Declare(local, value));
        Ok((Expr::new(ExprKind::Local(local), ty.ty, at), port))
    }

    fn input(
        &mut self,
        mut declared: Declared,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Expr> {
        use SignaturePoint::*;
        let (ty, at) = (declared.ty.ty, declared.at);
        let Signatures { inputs, outputs, patch_constants } = &mut interface.signatures;
        let primitive =
            PRIMITIVES.iter().find(|(word, _)| declared.modifiers.contains(*word)).map(|it| it.1);
        let patch = declared.ty.qualifiers.patch.or(primitive.map(|_| Patch::Input));
        let (point, access, signature) = match (role, patch) {
            (Role::Compute, None) => (ComputeIn, Op::LoadInput, inputs),
            (Role::Vertex, None) => (VertexIn, Op::LoadInput, inputs),
            (Role::Pixel, None) => (PixelIn, Op::LoadInput, inputs),
            (Role::Geometry, None) => (GeometryIn, Op::LoadInput, inputs),
            (Role::Hull, None) => (HullIn, Op::LoadInput, inputs),
            (Role::PatchConstants, None) => (PatchConstantIn, Op::LoadInput, inputs),
            (Role::Domain, None) => (DomainIn, Op::LoadPatchConstant, patch_constants),
            (Role::Geometry, Some(Patch::Input)) => (GeometryVertexIn, Op::LoadInput, inputs),
            (Role::Hull | Role::PatchConstants, Some(Patch::Input)) => {
                (HullControlPointIn, Op::LoadInput, inputs)
            }
            (Role::PatchConstants, Some(Patch::Output)) => {
                (HullControlPointOut, Op::LoadOutputControlPoint, outputs)
            }
            (Role::Domain, Some(Patch::Output)) => (DomainControlPointIn, Op::LoadInput, inputs),
            _ => return Err(self.error(at, "this stage doesn't take such a patch or primitive")),
        };
        if patch.is_some() {
            let points = if point == HullControlPointOut {
                &mut interface.output_points
            } else {
                &mut interface.input_points
            };
            declared.ty = self.one_vertex(declared.ty, primitive, points, at)?;
            if primitive.is_some_and(|it| *interface.primitive.get_or_insert(it) != it) {
                return Err(self.error(at, "a geometry shader takes one kind of primitive"));
            }
        }
        let known = signature.len();
        let wires = self.wire(declared, (point, 0), signature, role == Role::PatchConstants)?;
        if let Some(extra) = signature.get(known).filter(|_| role == Role::PatchConstants) {
            let message = format!("the hull shader's own control points have no `{}`", extra.name);
            return Err(self.error(at, message));
        }
        let port = self.program.ports.alloc(Port { access, is_per_vertex: patch.is_some(), wires });
        Ok(Expr::new(ExprKind::Input(port), ty, at))
    }

    /// The element of an array of vertices, whose length must agree with all that is known of it.
    fn one_vertex(
        &mut self,
        array: Qualified,
        primitive: Option<InputPrimitive>,
        points: &mut Option<u32>,
        at: Place,
    ) -> Checked<Qualified> {
        let Type::Array(id) = array.ty else {
            return Err(self.error(at, "a primitive is an array of vertices"));
        };
        let (element, len) = (self.program.types[id].element, self.program.types[id].len);
        match primitive.map(InputPrimitive::vertex_count).or(points.replace(len)) {
            Some(expected) if expected != len => {
                Err(self.error(at, format!("this needs {expected} vertices, and has {len}")))
            }
            _ => Ok(Qualified { ty: element, ..array }),
        }
    }

    fn output_port(
        &mut self,
        declared: Declared,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<PortId> {
        use SignaturePoint::*;
        let Signatures { outputs, patch_constants, .. } = &mut interface.signatures;
        let (point, access, signature) = match role {
            Role::Vertex => (VertexOut, Op::StoreOutput, outputs),
            Role::Pixel => (PixelOut, Op::StoreOutput, outputs),
            Role::Hull => (HullControlPointOut, Op::StoreOutput, outputs),
            Role::Domain => (DomainOut, Op::StoreOutput, outputs),
            Role::PatchConstants => (PatchConstantOut, Op::StorePatchConstant, patch_constants),
            Role::Compute => {
                return Err(
                    self.error(declared.at, "a compute shader has no outputs and returns `void`")
                );
            }
            Role::Geometry => {
                return Err(self.error(declared.at, "a geometry shader writes only to its streams"));
            }
        };
        let wires = self.wire(declared, (point, 0), signature, false)?;
        Ok(self.program.ports.alloc(Port { access, is_per_vertex: false, wires }))
    }

    fn stream(
        &mut self,
        declared: Declared,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Expr> {
        let (ty, at, index) = (declared.ty.ty, declared.at, interface.streams.len());
        let object = self
            .program
            .types
            .as_object(ty)
            .filter(|_| role == Role::Geometry && index < MAX_STREAMS);
        let Some(object) = object else {
            return Err(self.error(
                at,
                format!("only a geometry shader has streams, and at most {MAX_STREAMS}"),
            ));
        };
        interface.streams.push(match object.kind {
            ObjectKind::PointStream => Topology::PointList,
            ObjectKind::LineStream => Topology::LineStrip,
            _ => Topology::TriangleStrip,
        });
        if index > 0 && interface.streams.iter().any(|&topology| topology != Topology::PointList) {
            return Err(self.error(at, "where there are several streams, each is a `PointStream`"));
        }
        let vertex = Declared { ty: Qualified { ty: object.element, ..declared.ty }, ..declared };
        let point = (SignaturePoint::GeometryOut, index as u8);
        let outputs = &mut interface.signatures.outputs;
        let wires = self.wire(vertex, point, outputs, false)?;
        let port =
            self.program.ports.alloc(Port { access: Op::StoreOutput, is_per_vertex: false, wires });
        self.program.streams.push(Stream { ty, index: index as u8, port });
        Ok(Expr::new(ExprKind::Stream(self.program.streams.len() as u32 - 1), ty, at))
    }
}

fn output(port: PortId, value: Expr) -> Stmt {
    let at = value.at;
    Stmt::Expr(Expr::new(ExprKind::Output(port, Box::new(value)), Type::Void, at))
}
