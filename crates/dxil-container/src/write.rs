//! One function for each part. Their bytes are what DXC's validator would make again.

mod pipeline_state;
mod root_signature;
mod row_order;
pub(crate) mod runtime_data;
mod runtime_nodes;
mod runtime_stages;
mod signature;

pub use pipeline_state::pipeline_state;
pub use root_signature::root_signature;
pub use runtime_data::runtime_data;
pub use signature::{input_signature, output_signature, patch_constant_signature, system_value};

use dxil_spec::{Resource, ResourceClass, ShaderFlags, Target};
use md5::{Digest, Md5};

use crate::{Part, PartName};

/// The bytes before the bitcode in a program's part.
pub const PROGRAM_HEADER_SIZE: usize = 24;

/// The `DXIL` part.
pub fn program(target: Target, bitcode: &[u8]) -> Part {
    framed(target, bitcode).into_part(PartName::PROGRAM)
}

/// The `ILDB` part: the program with its debug info.
pub fn debug_program(target: Target, bitcode: &[u8]) -> Part {
    framed(target, bitcode).into_part(PartName::DEBUG_PROGRAM)
}

/// The `STAT` part: the program without bodies, with the annotations that reflection reads.
pub fn reflection(target: Target, bitcode: &[u8]) -> Part {
    framed(target, bitcode).into_part(PartName::REFLECTION)
}

fn framed(target: Target, bitcode: &[u8]) -> Bytes {
    const BITCODE_OFFSET_FROM_MAGIC: u32 = 16;
    let size = PROGRAM_HEADER_SIZE + bitcode.len().next_multiple_of(4);
    let (major, minor) = target.model.dxil_version();
    let mut out = Bytes::with_capacity(size);
    out.u32(target_word(target)).size(size / 4);
    out.raw(b"DXIL").u32(major << 8 | minor).u32(BITCODE_OFFSET_FROM_MAGIC).size(bitcode.len());
    out.raw(bitcode).align();
    out
}

fn target_word(Target { stage, model }: Target) -> u32 {
    (stage as u32) << 16 | model.major() << 4 | model.minor()
}

/// The `SFI0` part.
pub fn features(flags: ShaderFlags) -> Part {
    Part { name: PartName::FEATURES, data: flags.features().0.to_le_bytes().into() }
}

/// What the `HASH` part holds, and what names a shader's debug file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShaderHash {
    pub md5: [u8; 16],
    pub includes_source: bool,
}

impl ShaderHash {
    pub fn of(bitcode: &[u8], includes_source: bool) -> Self {
        Self { md5: Md5::digest(bitcode).into(), includes_source }
    }

    pub fn hex(self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.md5))
    }
}

/// The `HASH` part.
pub fn hash(hash: ShaderHash) -> Part {
    let mut out = Bytes::default();
    out.u32(hash.includes_source.into()).raw(&hash.md5);
    out.into_part(PartName::HASH)
}

/// The `ILDN` part: the name of the file that holds the debug info.
pub fn debug_name(name: &str) -> Part {
    let mut out = Bytes::default();
    out.u16(0).u16(name.len() as u16).c_string(name).align();
    out.into_part(PartName::DEBUG_NAME)
}

/// The `VERS` part, which a library has from validator 1.8.
pub fn compiler_version() -> Part {
    let number = |text: &str| text.parse().expect("Cargo's version numbers are numbers");
    let (commit, custom) = ("", concat!("dxil-incr ", env!("CARGO_PKG_VERSION")));
    let mut out = Bytes::default();
    out.u16(number(env!("CARGO_PKG_VERSION_MAJOR"))).u16(number(env!("CARGO_PKG_VERSION_MINOR")));
    let (flags, commit_count) = (0, 0);
    out.u32(flags).u32(commit_count).size(commit.len() + custom.len() + 2);
    out.c_string(commit).c_string(custom).align();
    out.into_part(PartName::COMPILER_VERSION)
}

/// The indices of `resources` in the order that parts list them, which is not the metadata's.
fn table_order(resources: &[Resource]) -> Vec<usize> {
    use ResourceClass::*;
    let mut order: Vec<usize> = (0..resources.len()).collect();
    order.sort_by_key(|&index| {
        let Resource { ty, id, .. } = resources[index];
        ([Cbv, Sampler, Srv, Uav].iter().position(|&class| class == ty.class), id)
    });
    order
}

/// Little-endian output.
#[derive(Default)]
pub(crate) struct Bytes(Vec<u8>);

impl Bytes {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub(crate) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn u8(&mut self, value: u8) -> &mut Self {
        self.raw(&[value])
    }

    pub(crate) fn u16(&mut self, value: u16) -> &mut Self {
        self.raw(&value.to_le_bytes())
    }

    pub(crate) fn u32(&mut self, value: u32) -> &mut Self {
        self.raw(&value.to_le_bytes())
    }

    pub(crate) fn words(&mut self, words: &[u32]) -> &mut Self {
        words.iter().fold(self, |out, &word| out.u32(word))
    }

    /// A size, count or offset, as a `u32`.
    pub(crate) fn size(&mut self, size: usize) -> &mut Self {
        self.u32(u32::try_from(size).expect("a container is smaller than 4 GiB"))
    }

    pub(crate) fn c_string(&mut self, text: &str) -> &mut Self {
        self.raw(text.as_bytes()).u8(0)
    }

    /// Pads with zeros, or cuts, to `size`.
    pub(crate) fn resize(&mut self, size: usize) -> &mut Self {
        self.0.resize(size, 0);
        self
    }

    pub(crate) fn align(&mut self) -> &mut Self {
        self.resize(self.len().next_multiple_of(4))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.0
    }

    pub(crate) fn into_part(self, name: PartName) -> Part {
        Part { name, data: self.0 }
    }
}
