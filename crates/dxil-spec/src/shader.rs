//! The description of a compiled shader and of its entry point.

use crate::{
    Node, NodeLaunch, Resource, SemanticKind, ShaderFlags, ShaderModel, Signatures, Stage, Target,
    ValidatorVersion,
};

/// A compiled module that is no library: all that its container says beside the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    pub model: ShaderModel,
    pub validator: ValidatorVersion,
    pub flags: ShaderFlags,
    pub entry: Entry,
    /// In any order.
    pub resources: Vec<Resource>,
    /// The size of all groupshared variables together.
    pub group_shared_bytes: u32,
    /// The words of `!dx.viewIdState`; empty without it.
    pub view_id_state: Vec<u32>,
}

impl Shader {
    pub fn target(&self) -> Target {
        Target { stage: self.entry.properties.stage(), model: self.model }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: String,
    pub properties: StageProperties,
    pub signatures: Signatures,
}

/// An entry's stage, with what only that stage declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StageProperties {
    Pixel {
        early_depth_stencil: bool,
    },
    Vertex,
    Geometry {
        input: InputPrimitive,
        max_vertices: u32,
        /// A bit for each output stream in use.
        stream_mask: u32,
        topology: Topology,
        instances: u32,
    },
    Hull {
        /// The symbol of the patch constant function.
        patch_constant_function: String,
        input_control_points: u32,
        output_control_points: u32,
        domain: TessellatorDomain,
        partitioning: Partitioning,
        output: OutputPrimitive,
        /// The bits of an `f32`.
        max_tess_factor: u32,
    },
    Domain {
        domain: TessellatorDomain,
        input_control_points: u32,
    },
    Compute {
        threads: [u32; 3],
        wave_size: Option<WaveSize>,
    },
    RayGeneration,
    Intersection,
    AnyHit {
        payload_bytes: u32,
        attribute_bytes: u32,
    },
    ClosestHit {
        payload_bytes: u32,
        attribute_bytes: u32,
    },
    Miss {
        payload_bytes: u32,
    },
    Callable {
        payload_bytes: u32,
    },
    Mesh {
        threads: [u32; 3],
        max_vertices: u32,
        max_primitives: u32,
        topology: MeshTopology,
        payload_bytes: u32,
    },
    Amplification {
        threads: [u32; 3],
        payload_bytes: u32,
    },
    Node(Box<Node>),
}

impl StageProperties {
    pub const fn stage(&self) -> Stage {
        match self {
            Self::Pixel { .. } => Stage::Pixel,
            Self::Vertex => Stage::Vertex,
            Self::Geometry { .. } => Stage::Geometry,
            Self::Hull { .. } => Stage::Hull,
            Self::Domain { .. } => Stage::Domain,
            Self::Compute { .. } => Stage::Compute,
            Self::RayGeneration => Stage::RayGeneration,
            Self::Intersection => Stage::Intersection,
            Self::AnyHit { .. } => Stage::AnyHit,
            Self::ClosestHit { .. } => Stage::ClosestHit,
            Self::Miss { .. } => Stage::Miss,
            Self::Callable { .. } => Stage::Callable,
            Self::Mesh { .. } => Stage::Mesh,
            Self::Amplification { .. } => Stage::Amplification,
            Self::Node(_) => Stage::Node,
        }
    }

    /// The symbol of a hull shader's second function.
    pub fn patch_constant_function(&self) -> Option<&str> {
        match self {
            Self::Hull { patch_constant_function, .. } => Some(patch_constant_function),
            _ => None,
        }
    }

    /// `None` without a thread group.
    pub fn threads(&self) -> Option<[u32; 3]> {
        match *self {
            Self::Node(ref node) => (node.launch != NodeLaunch::Thread).then_some(node.threads),
            Self::Compute { threads, .. }
            | Self::Mesh { threads, .. }
            | Self::Amplification { threads, .. } => Some(threads),
            _ => None,
        }
    }

    /// The bytes of a ray tracing shader's payload and attributes.
    pub fn ray_sizes(&self) -> [Option<u32>; 2] {
        match *self {
            Self::AnyHit { payload_bytes, attribute_bytes }
            | Self::ClosestHit { payload_bytes, attribute_bytes } => {
                [Some(payload_bytes), Some(attribute_bytes)]
            }
            Self::Miss { payload_bytes } | Self::Callable { payload_bytes } => {
                [Some(payload_bytes), None]
            }
            _ => [None; 2],
        }
    }

    /// Those of a ray tracing stage, which takes of the sizes what it has.
    pub fn for_rays(stage: Stage, payload_bytes: u32, attribute_bytes: u32) -> Option<Self> {
        Some(match stage {
            Stage::RayGeneration => Self::RayGeneration,
            Stage::Intersection => Self::Intersection,
            Stage::AnyHit => Self::AnyHit { payload_bytes, attribute_bytes },
            Stage::ClosestHit => Self::ClosestHit { payload_bytes, attribute_bytes },
            Stage::Miss => Self::Miss { payload_bytes },
            Stage::Callable => Self::Callable { payload_bytes },
            _ => return None,
        })
    }

    pub fn wave_size(&self) -> Option<WaveSize> {
        match *self {
            Self::Node(ref node) => node.wave_size,
            Self::Compute { wave_size, .. } => wave_size,
            _ => None,
        }
    }

    pub const fn tessellator_domain(&self) -> Option<TessellatorDomain> {
        match *self {
            Self::Hull { domain, .. } | Self::Domain { domain, .. } => Some(domain),
            _ => None,
        }
    }
}

/// `[WaveSize(min, max, preferred)]`, with 0 for what is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaveSize {
    pub min: u32,
    pub max: u32,
    pub preferred: u32,
}

impl WaveSize {
    pub const fn new([min, max, preferred]: [u32; 3]) -> Self {
        Self { min, max, preferred }
    }

    pub const fn numbers(self) -> [u32; 3] {
        [self.min, self.max, self.preferred]
    }

    pub const fn is_range(self) -> bool {
        self.max != 0
    }

    /// The fewest and the most lanes.
    pub const fn bounds(self) -> [u32; 2] {
        [self.min, if self.is_range() { self.max } else { self.min }]
    }
}

/// What a geometry shader takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum InputPrimitive {
    #[default]
    None,
    Point,
    Line,
    Triangle,
    LineWithAdjacency,
    TriangleWithAdjacency,
    /// Of 1 to 32 control points.
    Patch(u8),
}

impl InputPrimitive {
    /// Its name, its number in DXIL, and how many vertices it has.
    const fn row(self) -> (&'static str, u32, u32) {
        match self {
            Self::None => ("none", 0, 0),
            Self::Point => ("point", 1, 1),
            Self::Line => ("line", 2, 2),
            Self::Triangle => ("triangle", 3, 3),
            Self::LineWithAdjacency => ("lineadj", 6, 4),
            Self::TriangleWithAdjacency => ("triangleadj", 7, 6),
            Self::Patch(points) => ("patch", 7 + points as u32, points as u32),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        use InputPrimitive::*;
        let plain = [None, Point, Line, Triangle, LineWithAdjacency, TriangleWithAdjacency];
        plain.into_iter().chain((1..=32).map(Patch))
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|it| it.to_string().eq_ignore_ascii_case(name))
    }

    pub const fn number(self) -> u32 {
        self.row().1
    }

    pub const fn vertex_count(self) -> u32 {
        self.row().2
    }
}

impl std::fmt::Display for InputPrimitive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Patch(points) => write!(f, "patch{points}"),
            _ => f.pad(self.row().0),
        }
    }
}

numbered! {
    /// What a geometry shader's streams carry.
    pub enum Topology {
        PointList = 1 "point",
        LineStrip = 3 "line",
        TriangleStrip = 5 "triangle",
    }
}

numbered! {
    pub enum TessellatorDomain {
        Isoline = 1 "isoline",
        Triangle = 2 "tri",
        Quad = 3 "quad",
    }
}

numbered! {
    pub enum Partitioning {
        Integer = 1 "integer",
        Pow2 = 2 "pow2",
        FractionalOdd = 3 "fractional_odd",
        FractionalEven = 4 "fractional_even",
    }
}

numbered! {
    /// What the tessellator produces.
    pub enum OutputPrimitive {
        Point = 1 "point",
        Line = 2 "line",
        TriangleClockwise = 3 "triangle_cw",
        TriangleCounterClockwise = 4 "triangle_ccw",
    }
}

numbered! {
    pub enum MeshTopology {
        Line = 1 "line",
        Triangle = 2 "triangle",
    }
}

impl TessellatorDomain {
    /// Each kind of factor, with how many of it a patch has.
    pub const fn factors(self) -> [(SemanticKind, u32); 2] {
        let (edges, inside) = match self {
            Self::Isoline => (2, 0),
            Self::Triangle => (3, 1),
            Self::Quad => (4, 2),
        };
        [(SemanticKind::TessFactor, edges), (SemanticKind::InsideTessFactor, inside)]
    }
}
