//! The function around an entry: it reads the inputs, calls the entry, and writes the outputs.

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_spec::{InputPrimitive, Op, SemanticKind, SignaturePoint, Signatures, Topology};

use super::signature::Declared;
use super::{Checked, Checker, NO_EFFECT};
use crate::Loc;
use crate::hir::{
    Body, Expr, ExprKind, Function, FunctionId, FunctionKind, Needs, Port, PortId, Source, Stmt,
    Stream, Wire,
};
use crate::types::{ObjectKind, Passing, Patch, Qualified, Scalar, Type};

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
    Mesh,
    Amplification,
    Node,
    Rays(dxil_spec::Stage),
}

/// What an entry's parameters say of its place in the pipeline.
#[derive(Default)]
pub(super) struct Interface {
    pub signatures: Signatures,
    /// How many vertices or control points come in, and how many a patch constant function reads back.
    pub input_points: Option<u32>,
    pub output_points: Option<u32>,
    pub primitive: Option<InputPrimitive>,
    pub streams: Vec<(Stream, Topology)>,
    /// The entry's name, and how many ports it has so far.
    pub name: &'static str,
    pub ports: u32,
    pub shares_patch_constants: bool,
    pub mesh: super::mesh::MeshInterface,
    pub node: super::node::NodeInterface,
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
        function: FunctionId,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<FunctionId> {
        let (declarations, attributes) =
            (self.declarations_of(function)?, self.attributes_of(function)?);
        let (decl, env) = self.definition_among(&declarations)?;
        self.apart(env, |this| {
            let ident = decl.syntax.path.last.ident;
            let at = this.at(ident.span);
            this.uses.calls.push((function, at));
            let mut stmts = match role {
                Role::Rays(stage) => this.ray_wrapper_body(function, decl.syntax, stage)?,
                _ => this.wrapper_body(function, decl.syntax, role, interface)?,
            };
            if let (Role::Vertex, Some(planes)) = (role, this.attribute(&attributes, "clipplanes"))
            {
                this.clip_by_planes(planes, &mut stmts, interface)?;
            }
            let body = Body { stmts, ..this.take_body() };
            let includes_helper_lanes = attributes.has("waveopsincludehelperlanes");
            let mut wrapper = Function::procedure(
                ident.name.to_string(),
                at,
                FunctionKind::Wrapper { body, includes_helper_lanes },
            );
            wrapper.is_external = role != Role::PatchConstants;
            if let Role::Rays(_) = role {
                let instance = this.instance_of(function)?;
                (wrapper.symbol, wrapper.params) = (this.mangle(&instance), instance.params);
            } else if role == Role::PatchConstants && interface.shares_patch_constants {
                wrapper.symbol += &format!(".{}", interface.name);
            }
            Ok(this.defs.functions.add(wrapper))
        })
    }

    pub(super) fn add_port(
        &self,
        access: Op,
        is_per_vertex: bool,
        wires: Vec<Wire>,
        interface: &mut Interface,
    ) -> PortId {
        interface.ports += 1;
        self.defs.ports.add(Port {
            name: format!("{}.{}", interface.name, interface.ports),
            access,
            is_per_vertex,
            wires,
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
            semantic: syntax.semantic.map(|it| (it.name, self.at(it.span))),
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
            let passing = self.defs.functions[function].params[index].passing;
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
            let semantic = Some((name, at));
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
            let wires = &self.defs.ports[*port].wires;
            Some((index, wires.iter().position(|wire| is_position(wire.source))?, value))
        })?;
        let (ty, at) = (value.ty, value.at);
        let local = self.add_local(ty.into(), None);
        let kept = Expr::new(ExprKind::Local(local), ty, at);
        let value = std::mem::replace(&mut **value, kept.clone());
        stmts.insert(index, Stmt::Declare(local, Some(value)));
        let floats = self.defs.types.array(Type::FLOAT, first as u32 + 4);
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
        let semantic = param.declarator.annotations.semantic.map(|it| (it.name, self.at(it.span)));
        let modifiers = param.ty.modifiers;
        let declared = Declared { ty, modifiers, semantic, at };
        if modifiers.intersects(Modifiers::GROUPSHARED) {
            return Err(self.error(at, "an entry's parameter cannot be `groupshared`"));
        }
        if modifiers.intersects(super::mesh::MODIFIERS) {
            return Ok((self.mesh_argument(declared, passing, role, interface)?, None));
        }
        let node = self.defs.types.as_object(ty.ty).filter(|it| it.node_flags().is_some());
        let is_stream =
            self.defs.types.as_object(ty.ty).is_some_and(|object| object.kind.is_stream());
        let (value, port) = match passing {
            _ if is_stream => (Some(self.stream(declared, role, interface)?), None),
            _ if let Some(object) = node => {
                (Some(self.node_argument(param, (declared, object), role, interface)?), None)
            }
            Passing::In => return Ok((self.input(declared, role, interface)?, None)),
            Passing::Out => (None, Some(self.output_port(declared, role, interface)?)),
            _ => (
                Some(self.input(declared, role, interface)?),
                Some(self.output_port(declared, role, interface)?),
            ),
        };
        let local = self.add_local(ty.ty.into(), None);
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
            (Role::Mesh, None) => (MeshIn, Op::LoadInput, inputs),
            (Role::Amplification, None) => (AmplificationIn, Op::LoadInput, inputs),
            (Role::Compute | Role::Node, None) => (ComputeIn, Op::LoadInput, inputs),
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
        let port = self.add_port(access, patch.is_some(), wires, interface);
        Ok(Expr::new(ExprKind::Port(port), ty, at))
    }

    /// The element of an array of vertices, whose length must agree with all that is known of it.
    fn one_vertex(
        &mut self,
        array: Qualified,
        primitive: Option<InputPrimitive>,
        points: &mut Option<u32>,
        at: Loc,
    ) -> Checked<Qualified> {
        let Type::Array(id) = array.ty else {
            return Err(self.error(at, "a primitive is an array of vertices"));
        };
        let (element, len) = (self.defs.types[id].element, self.defs.types[id].len);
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
            Role::Mesh => {
                let message =
                    "a mesh shader writes only to its `vertices`, `indices` and `primitives`";
                return Err(self.error(declared.at, message));
            }
            Role::Amplification | Role::Node | Role::Rays(_) => {
                return Err(
                    self.error(declared.at, "this stage has no such output, and returns `void`")
                );
            }
            Role::Geometry => {
                return Err(self.error(declared.at, "a geometry shader writes only to its streams"));
            }
        };
        let wires = self.wire(declared, (point, 0), signature, false)?;
        Ok(self.add_port(access, false, wires, interface))
    }

    fn stream(
        &mut self,
        declared: Declared,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Expr> {
        let (ty, at, index) = (declared.ty.ty, declared.at, interface.streams.len());
        let object =
            self.defs.types.as_object(ty).filter(|_| role == Role::Geometry && index < MAX_STREAMS);
        let Some(object) = object else {
            return Err(self.error(
                at,
                format!("only a geometry shader has streams, and at most {MAX_STREAMS}"),
            ));
        };
        let topology = match object.kind {
            ObjectKind::PointStream => Topology::PointList,
            ObjectKind::LineStream => Topology::LineStrip,
            _ => Topology::TriangleStrip,
        };
        if interface
            .streams
            .first()
            .is_some_and(|&(_, first)| [first, topology] != [Topology::PointList; 2])
        {
            return Err(self.error(at, "where there are several streams, each is a `PointStream`"));
        }
        let vertex = Declared { ty: Qualified { ty: object.element, ..declared.ty }, ..declared };
        let point = (SignaturePoint::GeometryOut, index as u8);
        let outputs = &mut interface.signatures.outputs;
        let wires = self.wire(vertex, point, outputs, false)?;
        let port = self.add_port(Op::StoreOutput, false, wires, interface);
        interface.streams.push((Stream { ty, index: index as u8, port }, topology));
        self.uses.needs |= Needs::STREAMS;
        Ok(Expr::new(ExprKind::Stream(port), ty, at))
    }
}

fn output(port: PortId, value: Expr) -> Stmt {
    let at = value.at;
    Stmt::Expr(Expr::new(ExprKind::Output(port, Box::new(value)), Type::Void, at))
}
