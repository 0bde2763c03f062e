//! What `dxil-run` is asked to do, and what it answers. Both ends compile this one description.

#![allow(clippy::question_mark, reason = "in the code that nanoserde derives")]

use std::io::{self, Read, Write};

use nanoserde::{DeBin, SerBin};

/// As a [`Binding`]'s space, the descriptor heap. The register is then the index in the heap.
pub const HEAP: u32 = u32::MAX;

/// One dispatch, of groups or of rays, or one draw.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Job {
    /// Containers, in the order of their stages.
    pub shaders: Vec<Vec<u8>>,
    pub work: Work,
    /// A register that a shader declares and this leaves out reads as zeros.
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Work {
    Dispatch([u32; 3]),
    Draw(Draw),
    /// Only make SPIR-V of the shaders, which may be of any stage.
    Translate,
    Rays(Rays),
}

/// A shader table, by the names of the libraries' shaders.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Rays {
    pub generation: String,
    pub misses: Vec<String>,
    pub hit_groups: Vec<HitGroup>,
    pub callables: Vec<String>,
    /// How deep `TraceRay` may nest.
    pub depth: u32,
    pub size: [u32; 3],
}

#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct HitGroup {
    pub closest_hit: Option<String>,
    pub any_hit: Option<String>,
    pub intersection: Option<String>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Draw {
    /// Triangles, points, or the control points of each patch.
    pub topology: Topology,
    pub vertex_count: u32,
    pub vertex_stride: u32,
    pub vertices: Vec<u8>,
    pub attributes: Vec<Attribute>,
    /// Each layer is a render target, cleared to zeros first.
    pub target: Texture,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Topology {
    Triangles,
    Points,
    Patches(u32),
    /// No vertices, but these groups of an amplification or mesh shader.
    Meshes([u32; 3]),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Attribute {
    /// With its index, as in `TEXCOORD1`; none means 0.
    pub semantic: String,
    pub format: Format,
    pub offset: u32,
}

/// What one register holds. An array of resources takes one for each element.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Binding {
    pub class: Class,
    pub space: u32,
    pub register: u32,
    pub resource: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Class {
    Srv,
    Uav,
    Cbv,
    Sampler,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Resource {
    Buffer(Buffer),
    Texture(Texture),
    Sampler(Sampler),
    Scene(Scene),
}

/// An acceleration structure.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Scene {
    pub meshes: Vec<Vec<Geometry>>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Geometry {
    pub shape: Shape,
    /// The coordinates of each triangle's three corners, or of each box's two.
    pub numbers: Vec<f32>,
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Shape {
    Triangles,
    Boxes,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Instance {
    pub mesh: u32,
    /// Three rows.
    pub transform: [f32; 12],
    pub id: u32,
    pub mask: u32,
    pub hit_group: u32,
    /// As `D3D12_RAYTRACING_INSTANCE_FLAGS`.
    pub flags: u32,
}

/// A buffer of whichever kind the shader declares.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// Read only if the shader declares a typed buffer.
    pub format: Format,
    /// The counter's first value.
    pub counter: u32,
}

/// A texture of whichever dimension the shader declares.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Texture {
    /// Tightly packed: each mip level in turn, and within it each layer.
    pub bytes: Vec<u8>,
    pub format: Format,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    pub mip_levels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Format {
    pub scalar: Scalar,
    pub channels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Scalar {
    I16,
    U16,
    F16,
    I32,
    U32,
    F32,
    Depth32,
    I64,
    U64,
    F64,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Sampler {
    pub linear_min: bool,
    pub linear_mag: bool,
    pub linear_mip: bool,
    /// Along u, v and w.
    pub address: [Address; 3],
    pub compare: Option<Compare>,
    pub min_lod: f32,
    pub max_lod: f32,
    pub lod_bias: f32,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// The state after a job.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Outcome {
    /// One for each of the job's bindings, in their order.
    pub bindings: Vec<Contents>,
    /// A draw's render target.
    pub target: Vec<u8>,
}

#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub counter: u32,
}

/// A message from the runner.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Reply {
    /// The shaders are SPIR-V now, so a crash after this is the driver's. Another reply follows.
    Converted,
    Done(Outcome),
    Failed(String),
    /// The answer to [`Work::Translate`]: what dxil-spirv warned of.
    Translated(Vec<String>),
}

impl Job {
    pub fn dispatch(container: &[u8], groups: [u32; 3], bindings: Vec<Binding>) -> Job {
        Job { shaders: vec![container.to_vec()], work: Work::Dispatch(groups), bindings }
    }
}

impl Binding {
    pub fn new(class: Class, space: u32, register: u32, resource: Resource) -> Binding {
        Binding { class, space, register, resource }
    }
}

impl Resource {
    /// A buffer of `uint`s, or a structured, byte-address or constant buffer of anything.
    pub fn words(words: &[u32]) -> Resource {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let format = Format { scalar: Scalar::U32, channels: 1 };
        Resource::Buffer(Buffer { bytes, format, counter: 0 })
    }
}

impl Instance {
    pub fn of(mesh: u32) -> Instance {
        let transform = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.];
        Instance { mesh, transform, id: 0, mask: 0xff, hit_group: 0, flags: 0 }
    }
}

impl Format {
    /// The bytes of one element.
    pub fn size(self) -> usize {
        self.scalar.size() * self.channels as usize
    }
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::Depth32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 8,
        }
    }
}

/// Little-endian bytes as words.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Writes a message, after its length.
pub fn send_bytes(stream: &mut impl Write, message: &[u8]) -> io::Result<()> {
    stream.write_all(&(message.len() as u64).to_le_bytes())?;
    stream.write_all(message)?;
    stream.flush()
}

/// Reads a message that [`send_bytes`] wrote.
pub fn receive_bytes(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let (length, mut bytes) = (u64::from_le_bytes(length), Vec::new());
    let is_whole = stream.take(length).read_to_end(&mut bytes)? as u64 == length;
    if is_whole { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
