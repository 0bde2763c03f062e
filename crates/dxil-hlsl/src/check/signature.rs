//! Flattening an entry's parameters and result to the elements of its signatures.

use dxil_hlsl_syntax::ast::Modifiers;
use dxil_hlsl_syntax::{Diagnostic, Name};
use dxil_spec::{Interpolation, Interpretation, SemanticKind, SignatureElement, SignaturePoint};
use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::Loc;
use crate::hir::{Source, Wire};
use crate::names::suggest;
use crate::types::{Numeric, Qualified, Scalar, Shape, Type};

const MAX_TARGETS: u32 = 8;
/// Far more than any signature holds, so that packing gets to say what doesn't fit.
const MAX_LEAVES: usize = 4096;

/// A parameter, a result or a field, with what it says about its way in or out.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub ty: Qualified,
    pub modifiers: Modifiers,
    pub semantic: Option<(Name, Loc)>,
    pub at: Loc,
}

/// The flattening of one parameter.
struct Walk {
    point: SignaturePoint,
    stream: u8,
    /// The fields on the way here. The elements of an array share it, and so become rows.
    path: Vec<usize>,
    elements: Vec<(SignatureElement, Loc)>,
    element_at: FxHashMap<Vec<usize>, usize>,
    /// The next index of each semantic, by the path at which it is written.
    next_index: FxHashMap<Vec<usize>, u32>,
    wires: Vec<Wire>,
}

/// The semantic in force: the outermost one numbers all that lies under it.
#[derive(Clone, Copy)]
struct Semantic {
    name: &'static str,
    kind: SemanticKind,
    first_index: u32,
    is_precise: bool,
    depth: usize,
    at: Loc,
}

impl Checker<'_> {
    /// Adds the elements of `declared` to `signature`, and returns where each of its leaves travels.
    /// With `shares`, elements that the signature has already are used again.
    pub(super) fn wire(
        &mut self,
        declared: Declared,
        (point, stream): (SignaturePoint, u8),
        signature: &mut Vec<SignatureElement>,
        shares: bool,
    ) -> Checked<Vec<Wire>> {
        if self.defs.types.leaf_count(declared.ty.ty) > MAX_LEAVES {
            return Err(self.error(declared.at, "this is too large for a signature"));
        }
        if self.defs.types.contents(declared.ty.ty).has_long_vector {
            return Err(self.error(
                declared.at,
                "a vector of more than four lanes cannot enter or leave a shader",
            ));
        }
        let (element_at, next_index) = Default::default();
        let mut walk = Walk {
            point,
            stream,
            path: Vec::new(),
            elements: Vec::new(),
            element_at,
            next_index,
            wires: Vec::new(),
        };
        self.walk(&mut walk, declared, None)?;
        let mut ids = Vec::with_capacity(walk.elements.len());
        for (element, at) in walk.elements {
            self.check_rows(&element, at)?;
            let clashes = |other: &SignatureElement| {
                other.stream == stream
                    && other.name.eq_ignore_ascii_case(&element.name)
                    && other.indices.iter().any(|index| element.indices.contains(index))
            };
            ids.push(match signature.iter().position(clashes) {
                Some(id)
                    if shares
                        && signature[id].indices == element.indices
                        && signature[id].columns >= element.columns =>
                {
                    id
                }
                Some(_) => {
                    let message = format!(
                        "the semantic `{}{}` is used twice",
                        element.name, element.indices[0]
                    );
                    return Err(self.error(at, message));
                }
                None => {
                    signature.push(element);
                    signature.len() - 1
                }
            });
        }
        for wire in &mut walk.wires {
            if let Source::Element { id, .. } = &mut wire.source {
                *id = ids[*id as usize] as u32;
            }
        }
        Ok(walk.wires)
    }

    fn walk(
        &mut self,
        walk: &mut Walk,
        declared: Declared,
        outer: Option<Semantic>,
    ) -> Checked<()> {
        let semantic = match (outer, declared.semantic) {
            (None, Some(written)) => Some(self.semantic(written, walk)?),
            (Some(outer), Some((own, at))) if outer.depth < walk.path.len() => {
                let message = format!("`{own}` is ignored: `{}` numbers all under it", outer.name);
                self.warn("semantic-overridden", at, message);
                Some(outer)
            }
            _ => outer,
        };
        let types = &self.defs.types;
        match (declared.ty.ty, types.numeric(declared.ty.ty), semantic) {
            (_, Some(numeric), Some(semantic)) => self.add_rows(walk, numeric, declared, semantic),
            (_, Some(_), None) => {
                Err(self
                    .error(declared.at, "this enters or leaves the shader, so it needs a semantic"))
            }
            (Type::Array(id), ..) => {
                let array = types[id];
                let element =
                    Declared { ty: Qualified { ty: array.element, ..declared.ty }, ..declared };
                (0..array.len).try_for_each(|_| self.walk(walk, element, semantic))
            }
            (Type::Struct(id), ..) => {
                for (index, field) in types[id].fields.iter().enumerate() {
                    let own = Some(field.modifiers).filter(|&it| interpolation(it).is_some());
                    let field = Declared {
                        ty: Qualified { ty: field.ty, qualifiers: field.qualifiers },
                        modifiers: own.unwrap_or(declared.modifiers),
                        semantic: field.semantic,
                        at: field.at.unwrap_or(declared.at),
                    };
                    walk.path.push(index);
                    self.walk(walk, field, semantic)?;
                    walk.path.pop();
                }
                Ok(())
            }
            (ty, ..) => Err(self.error(
                declared.at,
                format!("a `{}` cannot enter or leave a shader", self.display(ty)),
            )),
        }
    }

    fn semantic(&mut self, (written, at): (Name, Loc), walk: &Walk) -> Checked<Semantic> {
        let text = written.as_str();
        let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let legacy = legacy_kind(name, walk.point).filter(|_| self.options.backward_compatible);
        let Some(kind) = legacy.or(SemanticKind::of_semantic(name)) else {
            let error = Diagnostic::error(at, format!("unknown system value `{name}`"));
            return Err(self.report(suggest(
                error,
                name,
                SemanticKind::ALL.iter().map(|it| it.name()),
            )));
        };
        let first_index = text[name.len()..].parse().unwrap_or(0);
        let is_precise =
            self.options.precise_outputs.iter().any(|it| it.eq_ignore_ascii_case(text));
        Ok(Semantic { name, kind, first_index, is_precise, depth: walk.path.len(), at })
    }

    fn add_rows(
        &mut self,
        walk: &mut Walk,
        numeric: Numeric,
        declared: Declared,
        semantic: Semantic,
    ) -> Checked<()> {
        let Semantic { name, kind, at, .. } = semantic;
        let model = self.options.shader_model;
        let Some(meaning) = walk.point.interpret(kind, model) else {
            let message =
                format!("`{name}` cannot be {} in Shader Model {model}", describe(walk.point));
            return Err(self.error(at, message));
        };
        let kind =
            if meaning == Interpretation::Arbitrary { SemanticKind::Arbitrary } else { kind };
        let name = if kind == SemanticKind::Arbitrary { name } else { kind.name() };
        let row_major = declared.ty.qualifiers.is_row_major();
        let (rows, columns) = numeric.shape.stored_vectors(row_major);
        let scalar = numeric.scalar.in_variable();
        let is_read_by_op =
            matches!(meaning, Interpretation::NotInSignature | Interpretation::Shadow);
        if let Some(expected) =
            misfit(kind, scalar, columns, meaning == Interpretation::NotInSignature)
        {
            return Err(
                self.error(declared.at, format!("`{name}` is {expected}, and not `{numeric}`"))
            );
        }
        let is_interpolated =
            mode(walk.point, kind, Scalar::F32, declared) > Interpolation::Constant;
        if !scalar.is_float() && interpolation(declared.modifiers).is_some() && is_interpolated {
            return Err(self.error(declared.at, format!("a `{numeric}` cannot be interpolated")));
        }
        let next = walk
            .next_index
            .entry(walk.path[..semantic.depth].to_vec())
            .or_insert(semantic.first_index);
        let first_index = std::mem::replace(next, next.saturating_add(rows as u32));
        let mut place = (0, 0);
        if meaning != Interpretation::NotInSignature {
            // Each render target is an element of its own, even in an array.
            let id =
                walk.element_at.get(&walk.path).copied().filter(|_| kind != SemanticKind::Target);
            let id = id.unwrap_or_else(|| {
                let element = SignatureElement {
                    name: name.to_owned(),
                    kind,
                    indices: Vec::new(),
                    element: match kind {
                        SemanticKind::CullPrimitive => dxil_spec::ElementType::I1,
                        _ => scalar.element_type(declared.ty.qualifiers.norm),
                    },
                    interpolation: mode(walk.point, kind, scalar, declared),
                    columns: columns as u8,
                    location: None,
                    stream: walk.stream,
                    usage_mask: 0,
                    dynamic_mask: 0,
                };
                walk.elements.push((element, at));
                walk.element_at.insert(walk.path.clone(), walk.elements.len() - 1);
                walk.elements.len() - 1
            });
            let indices = &mut walk.elements[id].0.indices;
            place = (id as u32, indices.len() as u32);
            indices.extend((first_index..).take(rows));
        }
        let width = numeric.shape.dimensions().1;
        let by_columns = matches!(numeric.shape, Shape::Matrix(..)) && !row_major;
        walk.wires.extend((0..numeric.lanes()).map(|lane| {
            let (row, column) = if by_columns {
                (lane % width, lane / width)
            } else {
                (lane / width, lane % width)
            };
            let source = match is_read_by_op {
                true => Source::System(kind, column as u8),
                false => {
                    Source::Element { id: place.0, row: place.1 + row as u32, column: column as u8 }
                }
            };
            Wire { scalar: numeric.scalar, source, is_precise: semantic.is_precise }
        }));
        Ok(())
    }

    fn check_rows(&mut self, element: &SignatureElement, at: Loc) -> Checked<()> {
        use SemanticKind::*;
        let last = element.indices.last().copied().unwrap_or(0);
        let highest = match element.kind {
            Arbitrary | ClipDistance | CullDistance | TessFactor | InsideTessFactor => {
                return Ok(());
            }
            Target if element.rows() > 1 => {
                return Err(self.error(at, "a render target cannot be a matrix"));
            }
            Target => MAX_TARGETS - 1,
            Barycentrics => 1,
            _ => 0,
        };
        if last > highest {
            return Err(self.error(
                at,
                format!("the index of `{}` is at most {highest}, and not {last}", element.name),
            ));
        }
        Ok(())
    }
}

/// Direct3D 9's names for system values.
fn legacy_kind(name: &str, point: SignaturePoint) -> Option<SemanticKind> {
    match (name.to_uppercase().as_str(), point) {
        ("COLOR", SignaturePoint::PixelOut) => Some(SemanticKind::Target),
        ("DEPTH", SignaturePoint::PixelOut) => Some(SemanticKind::Depth),
        ("POSITION", SignaturePoint::VertexOut) | ("VPOS", SignaturePoint::PixelIn) => {
            Some(SemanticKind::Position)
        }
        _ => None,
    }
}

/// What a system value must be, if this is not it. One that an op reads converts to anything.
fn misfit(
    kind: SemanticKind,
    scalar: Scalar,
    columns: usize,
    is_converted: bool,
) -> Option<&'static str> {
    use SemanticKind::*;
    let (fits, expected) = match kind {
        DispatchThreadId | GroupId | GroupThreadId | DomainLocation => {
            (columns <= 3, "at most three numbers")
        }
        _ if is_converted => (columns == 1, "one number"),
        _ if scalar.bits() == 64 => (false, "made of numbers of 16 or 32 bits"),
        Arbitrary | Target => (true, ""),
        Position => (scalar.is_float() && columns == 4, "a `float4`"),
        Barycentrics => (scalar.is_float() && columns == 3, "a `float3`"),
        ClipDistance | CullDistance => (scalar.is_float(), "made of floats"),
        Depth | DepthLessEqual | DepthGreaterEqual => {
            (scalar.is_float() && columns == 1, "a `float`")
        }
        TessFactor | InsideTessFactor => (scalar.is_float() && columns == 1, "an array of `float`"),
        IsFrontFace | CullPrimitive => {
            (scalar.is_int() && scalar.bits() == 32 && columns == 1, "a `bool`")
        }
        Coverage => (scalar.plain() == Scalar::U32 && columns == 1, "a `uint`"),
        _ => (scalar.is_unsigned() && columns == 1, "a `uint`"),
    };
    (!fits).then_some(expected)
}

fn mode(
    point: SignaturePoint,
    kind: SemanticKind,
    scalar: Scalar,
    Declared { mut modifiers, ty, .. }: Declared,
) -> Interpolation {
    use SignaturePoint::*;
    if matches!(point, VertexIn | PixelOut | PatchConstantOut | DomainIn | GeometryIn) {
        return Interpolation::Undefined;
    }
    if kind == SemanticKind::Position {
        modifiers = (modifiers - Modifiers::NOINTERPOLATION) | Modifiers::NOPERSPECTIVE;
    }
    match (scalar.is_float(), interpolation(modifiers), ty.qualifiers.norm) {
        (true, Some(written), _) => written,
        (true, None, None) if point != MeshPrimitiveOut => Interpolation::Linear,
        _ => Interpolation::Constant,
    }
}

fn interpolation(modifiers: Modifiers) -> Option<Interpolation> {
    use Interpolation::*;
    let has = |modifier| modifiers.intersects(modifier);
    let flat = usize::from(has(Modifiers::NOPERSPECTIVE));
    match () {
        _ if has(Modifiers::NOINTERPOLATION) => Some(Constant),
        _ if has(Modifiers::SAMPLE) => Some([LinearSample, LinearNoPerspectiveSample][flat]),
        _ if has(Modifiers::CENTROID) => Some([LinearCentroid, LinearNoPerspectiveCentroid][flat]),
        _ => has(Modifiers::LINEAR | Modifiers::CENTER | Modifiers::NOPERSPECTIVE)
            .then_some([Linear, LinearNoPerspective][flat]),
    }
}

fn describe(point: SignaturePoint) -> &'static str {
    use SignaturePoint::*;
    match point {
        VertexIn => "an input of a vertex shader",
        VertexOut => "an output of a vertex shader",
        PatchConstantIn => "a parameter of a patch constant function",
        HullIn => "a parameter of a hull shader",
        HullControlPointIn | HullControlPointOut | DomainControlPointIn => {
            "a part of a control point"
        }
        PatchConstantOut => "a patch constant",
        DomainIn => "a parameter of a domain shader",
        DomainOut => "an output of a domain shader",
        GeometryVertexIn => "a part of a geometry shader's vertex",
        GeometryIn => "a parameter of a geometry shader",
        GeometryOut => "an output of a geometry shader",
        PixelIn => "an input of a pixel shader",
        PixelOut => "an output of a pixel shader",
        ComputeIn => "an input of a compute shader",
        MeshIn => "an input of a mesh shader",
        MeshVertexOut => "a part of a mesh shader's vertex",
        MeshPrimitiveOut => "a part of a mesh shader's primitive",
        AmplificationIn => "an input of an amplification shader",
    }
}
