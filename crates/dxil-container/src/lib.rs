//! The DXContainer: a header, a digest, and tagged parts.
//!
//! [`write`] has one function for each part, so that parts are computed and cached apart, and
//! [`assemble`] joins them. [`read`] takes apart containers from any compiler.
//!
//! It never looks into a program's bitcode, and sees no IR.

#![deny(clippy::disallowed_methods)]

mod assemble;
mod digest;
pub mod pdb;
pub mod read;
pub mod source_info;
pub mod write;

use std::fmt;

pub use assemble::{assemble, digest, digest_beside_hash, join};

const MAGIC: &[u8; 4] = b"DXBC";
/// Where a container has its digest.
pub const DIGEST: std::ops::Range<usize> = 4..20;
const HEADER_SIZE: usize = 32;
const PART_HEADER_SIZE: usize = 8;

/// A part's four letters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartName(pub [u8; 4]);

impl PartName {
    pub const FEATURES: Self = Self(*b"SFI0");
    pub const COMPILER_VERSION: Self = Self(*b"VERS");
    pub const RUNTIME_DATA: Self = Self(*b"RDAT");
    pub const INPUT_SIGNATURE: Self = Self(*b"ISG1");
    pub const OUTPUT_SIGNATURE: Self = Self(*b"OSG1");
    pub const PATCH_CONSTANT_SIGNATURE: Self = Self(*b"PSG1");
    pub const PIPELINE_STATE: Self = Self(*b"PSV0");
    pub const ROOT_SIGNATURE: Self = Self(*b"RTS0");
    pub const DEBUG_PROGRAM: Self = Self(*b"ILDB");
    pub const REFLECTION: Self = Self(*b"STAT");
    pub const DEBUG_NAME: Self = Self(*b"ILDN");
    /// Only in a PDB.
    pub const SOURCE_INFO: Self = Self(*b"SRCI");
    pub const HASH: Self = Self(*b"HASH");
    pub const PROGRAM: Self = Self(*b"DXIL");
    /// The only part whose size need not be a multiple of 4.
    pub const PRIVATE: Self = Self(*b"PRIV");

    /// DXC's order.
    const ORDER: [Self; 15] = [
        Self::FEATURES,
        Self::COMPILER_VERSION,
        Self::RUNTIME_DATA,
        Self::INPUT_SIGNATURE,
        Self::OUTPUT_SIGNATURE,
        Self::PATCH_CONSTANT_SIGNATURE,
        Self::PIPELINE_STATE,
        Self::ROOT_SIGNATURE,
        Self::DEBUG_PROGRAM,
        Self::REFLECTION,
        Self::DEBUG_NAME,
        Self::SOURCE_INFO,
        Self::HASH,
        Self::PROGRAM,
        Self::PRIVATE,
    ];
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

impl fmt::Debug for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub name: PartName,
    pub data: Vec<u8>,
}

/// Whether a container gets the digest without which Direct3D refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signing {
    Signed,
    /// The digest is zeros, as `llc` and `dxc -Vd` leave it.
    Unsigned,
}
