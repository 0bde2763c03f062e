//! Reads containers from any compiler. Every offset and count is checked before it is used.

mod cursor;
mod pipeline_state;
mod root_signature;
mod runtime_data;
mod signature;

pub use pipeline_state::{PipelineBinding, PipelineState};
pub use runtime_data::{RuntimeData, RuntimeFunction, RuntimeResource};
pub use signature::SignatureRow;

use std::fmt;

pub(crate) use cursor::Cursor;
use dxil_spec::root_signature::RootSignature;
use dxil_spec::{Features, Stage};

use crate::source_info::{self, SourceInfo};
use crate::write::ShaderHash;
use crate::{DIGEST, HEADER_SIZE, MAGIC, PART_HEADER_SIZE, Part, PartName, Signing, digest};

/// What is wrong with a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// `None` for the container's own header.
    part: Option<PartName>,
    cause: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            Some(part) => write!(f, "the {part} part is malformed: {}", self.cause),
            None => write!(f, "not a valid DXIL container: {}", self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// What Direct3D makes of a container's digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DigestState {
    Valid,
    Unsigned,
    Bypass,
    PreviewBypass,
    Wrong,
}

/// The `DXIL`, `ILDB` or `STAT` part. Versions are major and minor, and may be newer than ours.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    pub stage: Stage,
    pub shader_model: (u32, u32),
    pub dxil_version: (u32, u32),
    pub bitcode: &'a [u8],
}

impl<'a> Program<'a> {
    /// From the data of the part called `name`.
    pub fn parse(name: PartName, data: &'a [u8]) -> Result<Self> {
        const MAGIC_OFFSET: u32 = 8;
        let mut part = Cursor::new(Some(name), data);
        let [target, _words] = part.words()?;
        if &part.array()? != b"DXIL" {
            return Err(part.error("its program header lacks the letters `DXIL`"));
        }
        let [dxil, offset, size] = part.words()?;
        Ok(Program {
            stage: part.known("stage", target >> 16, Stage::from_number)?,
            shader_model: (target >> 4 & 0xF, target & 0xF),
            dxil_version: (dxil >> 8, dxil & 0xFF),
            bitcode: part.at(offset.saturating_add(MAGIC_OFFSET))?.bytes(size)?,
        })
    }
}

/// The `VERS` part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompilerVersion {
    pub version: (u32, u32),
    pub flags: u32,
    pub commit_count: u32,
    pub commit: String,
    pub custom: String,
}

/// A container whose framing is sound. Each part is decoded on request, and is `None` if absent.
#[derive(Clone, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    parts: Vec<(PartName, &'a [u8])>,
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut header = Cursor::new(None, bytes);
        if !bytes.starts_with(MAGIC) {
            return Err(header.error("it does not start with `DXBC`"));
        }
        let [_version, size, count] = header.seek(DIGEST.end as u32)?.words()?;
        if size as usize != bytes.len() {
            let cause = format!("its header says {size} bytes, but it has {}", bytes.len());
            return Err(header.error(cause));
        }
        let parts = header.repeat(count, |offsets| {
            let offset = offsets.u32()?;
            let mut part = offsets.at(offset)?;
            let (name, size) = (PartName(part.array()?), part.u32()?);
            Ok((name, part.bytes(size)?))
        })?;
        // Parts that share their bytes would take more memory to copy than the file has.
        if parts.iter().map(|it| it.1.len()).sum::<usize>() > bytes.len() {
            return Err(header.error("its parts overlap"));
        }
        Ok(Self { bytes, parts })
    }

    /// Parts one after another with no header before them, as in DXC's `DXC_OUT_REFLECTION`.
    pub fn loose_parts(bytes: &'a [u8]) -> Result<Self> {
        let (mut rest, mut parts) = (Cursor::new(None, bytes), Vec::new());
        while !rest.is_at_end() {
            let (name, size) = (PartName(rest.array()?), rest.u32()?);
            parts.push((name, rest.bytes(size)?));
        }
        Ok(Self { bytes: &[0; HEADER_SIZE], parts })
    }

    /// Whether the header has the one version, and the parts follow it in order with no gap.
    pub fn is_tightly_packed(&self) -> bool {
        let mut end = HEADER_SIZE + 4 * self.parts.len();
        let follows = |(_, data): &(PartName, &[u8])| {
            let start = end + PART_HEADER_SIZE;
            end = start + data.len();
            self.bytes.get(start..end).is_some_and(|it| std::ptr::eq(it, *data))
        };
        self.parts.iter().all(follows)
            && end == self.bytes.len()
            && self.bytes[DIGEST.end..][..4] == [1, 0, 0, 0]
    }

    /// A container of the parts that are kept and of `added`, which replace their namesakes. It is
    /// signed if this one is.
    pub fn edited(&self, is_kept: impl Fn(PartName) -> bool, added: Vec<Part>) -> Vec<u8> {
        let is_signed = self.digest_state() == DigestState::Valid;
        self.edited_as(if is_signed { Signing::Signed } else { Signing::Unsigned }, is_kept, added)
    }

    pub fn edited_as(
        &self,
        signing: Signing,
        is_kept: impl Fn(PartName) -> bool,
        added: Vec<Part>,
    ) -> Vec<u8> {
        let mut parts =
            self.copy_parts(|name| is_kept(name) && added.iter().all(|it| it.name != name));
        parts.extend(added);
        crate::assemble(&parts, signing)
    }

    pub fn copy_parts(&self, is_wanted: impl Fn(PartName) -> bool) -> Vec<Part> {
        let wanted = self.parts.iter().filter(|(name, _)| is_wanted(*name));
        wanted.map(|&(name, data)| Part { name, data: data.to_vec() }).collect()
    }

    /// The digest that signs these very bytes.
    pub fn right_digest(&self) -> [u8; 16] {
        digest::of(&self.bytes[DIGEST.end..])
    }

    /// Each part's name and data, in the order stored.
    pub fn parts(&self) -> &[(PartName, &'a [u8])] {
        &self.parts
    }

    pub fn part(&self, name: PartName) -> Option<&'a [u8]> {
        self.parts.iter().find(|(it, _)| *it == name).map(|&(_, data)| data)
    }

    pub fn digest(&self) -> &'a [u8] {
        &self.bytes[DIGEST]
    }

    pub fn digest_state(&self) -> DigestState {
        match self.digest() {
            stored if stored == [0; 16] => DigestState::Unsigned,
            stored if stored == [1; 16] => DigestState::Bypass,
            stored if stored == [2; 16] => DigestState::PreviewBypass,
            stored if stored == self.right_digest() => DigestState::Valid,
            _ => DigestState::Wrong,
        }
    }

    /// `name` is that of the program, the debug program or the reflection part.
    pub fn program(&self, name: PartName) -> Result<Option<Program<'a>>> {
        self.part(name).map(|data| Program::parse(name, data)).transpose()
    }

    pub fn compiler_version(&self) -> Result<Option<CompilerVersion>> {
        self.decode(PartName::COMPILER_VERSION, |mut part| {
            let (version, [flags, commit_count]) =
                ((part.u16()?.into(), part.u16()?.into()), part.words()?);
            let mut strings = part.sized_section()?;
            let mut next =
                || if strings.is_at_end() { Ok(String::new()) } else { strings.c_string() };
            Ok(CompilerVersion { version, flags, commit_count, commit: next()?, custom: next()? })
        })
    }

    pub fn source_info(&self) -> Result<Option<SourceInfo>> {
        self.decode(PartName::SOURCE_INFO, source_info::read)
    }

    pub fn features(&self) -> Result<Option<Features>> {
        self.decode(PartName::FEATURES, |mut part| Ok(Features(u64::from_le_bytes(part.array()?))))
    }

    pub fn hash(&self) -> Result<Option<ShaderHash>> {
        self.decode(PartName::HASH, |mut part| {
            Ok(ShaderHash { includes_source: part.u32()? & 1 != 0, md5: part.array()? })
        })
    }

    pub fn debug_name(&self) -> Result<Option<String>> {
        self.decode(PartName::DEBUG_NAME, |part| part.c_string_at(4))
    }

    /// `name` is that of the input, output or patch constant signature.
    pub fn signature(&self, name: PartName) -> Result<Option<Vec<SignatureRow>>> {
        self.decode(name, signature::read)
    }

    pub fn pipeline_state(&self) -> Result<Option<PipelineState>> {
        self.decode(PartName::PIPELINE_STATE, pipeline_state::read)
    }

    pub fn root_signature(&self) -> Result<Option<RootSignature>> {
        self.decode(PartName::ROOT_SIGNATURE, root_signature::read)
    }

    pub fn runtime_data(&self) -> Result<Option<RuntimeData>> {
        self.decode(PartName::RUNTIME_DATA, runtime_data::read)
    }

    fn decode<T>(
        &self,
        name: PartName,
        read: impl FnOnce(Cursor<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.part(name).map(|data| read(Cursor::new(Some(name), data))).transpose()
    }
}
