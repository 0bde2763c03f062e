//! The parameters and properties of mesh shaders.

use dxil_hlsl_syntax::ast::Modifiers;
use dxil_spec::{MeshTopology, Op, SignaturePoint, StageProperties};

use super::signature::Declared;
use super::stage::Properties;
use super::wrapper::{Interface, Role};
use super::{Checked, Checker};
use crate::hir::{Expr, ExprKind, Provided, Source, Wire};
use crate::types::{Packing, Passing, Qualified, Scalar, Type};

pub(super) const MODIFIERS: Modifiers = Modifiers::INDICES
    .union(Modifiers::VERTICES)
    .union(Modifiers::PRIMITIVES)
    .union(Modifiers::PAYLOAD);

/// What each kind of parameter says, if there is one.
#[derive(Default)]
pub(super) struct MeshInterface {
    vertices: Option<u32>,
    primitives: Option<u32>,
    /// How many primitives there are, and how many corners each has.
    indices: Option<(u32, usize)>,
    payload_bytes: Option<u32>,
}

impl<'a> Checker<'a> {
    /// The argument for a parameter that has one of [`MODIFIERS`].
    pub(super) fn mesh_argument(
        &mut self,
        declared: Declared,
        passing: Passing,
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Expr> {
        let (Declared { modifiers, at, .. }, ty, types) =
            (declared, declared.ty.ty, &self.defs.types);
        let word = (modifiers & MODIFIERS)
            .iter_names()
            .next()
            .map(|it| it.0.to_lowercase())
            .unwrap_or_default();
        let mesh = &mut interface.mesh;
        let (is_first, argument) = match (ty, passing) {
            _ if role != Role::Mesh => {
                return Err(self.error(at, format!("only a mesh shader has `{word}`")));
            }
            (_, Passing::In) if modifiers.contains(Modifiers::PAYLOAD) && types.is_payload(ty) => {
                let is_first =
                    mesh.payload_bytes.replace(types.size(ty, false, Packing::Natural)).is_none();
                (is_first, ExprKind::Provided(Provided::MeshPayload))
            }
            _ if modifiers.contains(Modifiers::PAYLOAD) => {
                return Err(self.error(at, "a `payload` is an `in` struct of numbers"));
            }
            (Type::Array(id), Passing::Out) if types[id].len > 0 => {
                let (len, element) = (types[id].len, types[id].element);
                let one = Declared { ty: Qualified { ty: element, ..declared.ty }, ..declared };
                let signatures = &mut interface.signatures;
                let (is_first, access, wires) = if modifiers.contains(Modifiers::VERTICES) {
                    let wires = self.wire(
                        one,
                        (SignaturePoint::MeshVertexOut, 0),
                        &mut signatures.outputs,
                        false,
                    )?;
                    (mesh.vertices.replace(len).is_none(), Op::StoreVertexOutput, wires)
                } else if modifiers.contains(Modifiers::PRIMITIVES) {
                    let wires = self.wire(
                        one,
                        (SignaturePoint::MeshPrimitiveOut, 0),
                        &mut signatures.patch_constants,
                        false,
                    )?;
                    (mesh.primitives.replace(len).is_none(), Op::StorePrimitiveOutput, wires)
                } else {
                    let Some(corners) =
                        (2..=3).find(|&it| element == Type::vector(Scalar::U32, it))
                    else {
                        return Err(
                            self.error(at, "`indices` are an array of `uint2` or of `uint3`")
                        );
                    };
                    let source = Source::Element { id: 0, row: 0, column: 0 };
                    let wires =
                        vec![Wire { scalar: Scalar::U32, source, is_precise: false }; corners];
                    (mesh.indices.replace((len, corners)).is_none(), Op::EmitIndices, wires)
                };
                (is_first, ExprKind::Port(self.add_port(access, true, wires, interface)))
            }
            _ => return Err(self.error(at, format!("`{word}` are an `out` array with a length"))),
        };
        match is_first {
            true => Ok(Expr::new(argument, ty, at)),
            false => Err(self.error(at, format!("a mesh shader has one `{word}` parameter"))),
        }
    }

    pub(super) fn mesh_properties(
        &mut self,
        properties: &Properties<'a>,
        mesh: &MeshInterface,
    ) -> Checked<StageProperties> {
        let threads = self.threads(properties)?;
        let topology = self.one_of(properties, "outputtopology", MeshTopology::ALL)?;
        let problem = match (mesh.indices, mesh.primitives) {
            (Some((_, corners)), _) if corners != topology as usize + 1 => {
                format!("a {topology} has {} indices, and not {corners}", topology as usize + 1)
            }
            (Some((indices, _)), Some(primitives)) if indices != primitives => {
                format!(
                    "there are `indices` for {indices} primitives, and {primitives} `primitives`"
                )
            }
            _ => {
                return Ok(StageProperties::Mesh {
                    threads,
                    max_vertices: mesh.vertices.unwrap_or(0),
                    max_primitives: mesh.indices.map(|it| it.0).or(mesh.primitives).unwrap_or(0),
                    topology,
                    payload_bytes: mesh.payload_bytes.unwrap_or(0),
                });
            }
        };
        Err(self.error(properties.at, problem))
    }
}
