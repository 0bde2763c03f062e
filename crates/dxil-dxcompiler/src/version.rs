//! `IDxcVersionInfo` to `IDxcVersionInfo3`: of this library, or of the compiler that wrote a PDB.

use std::ptr::NonNull;

use dxil_container::read::CompilerVersion;
use dxil_driver::IDENTITY;

use crate::com::{Class, Code, Guid, Method, Out, This, guard, guid, table};
use crate::text;

/// The release of DXC whose behaviour this library follows.
const DXC_VERSION: (u32, u32) = (1, 8);

/// The second adds [`commit`] to the first.
pub const IDS: &[Guid] =
    &[guid(0xb04f5b50_2059_4f12_a8ff_a1e0cde1cc7e), guid(0xfb6904c4_42f0_4b62_9c46_983af7da7c83)];
/// It has only [`string`].
pub const THIRD_ID: &[Guid] = &[guid(0x5e13e843_9d25_473c_9ad2_03b2d0b44b1e)];

pub trait Versioned {
    /// Hosts put the commit into their caches' keys, so it changes whenever the compiler does.
    fn version(&self) -> CompilerVersion {
        let (commit, custom) = (IDENTITY.to_owned(), format!("dxil-incr {IDENTITY}"));
        CompilerVersion { version: DXC_VERSION, flags: 0, commit_count: 0, commit, custom }
    }
}

impl Versioned for CompilerVersion {
    fn version(&self) -> CompilerVersion {
        self.clone()
    }
}

// SAFETY: as the comments on the ids say.
unsafe impl Class for CompilerVersion {
    const TABLES: &[(&[Guid], &[Method])] = &[
        (IDS, table![number::<Self>, flags::<Self>, commit::<Self>]),
        (THIRD_ID, table![string::<Self>]),
    ];
}

type OutText = Out<Option<NonNull<u8>>>;

pub extern "system" fn number<T: Versioned>(
    this: This<T>,
    major: Out<u32>,
    minor: Out<u32>,
) -> Code {
    let (first, second) = this.version().version;
    guard(|| major.set(first).and_then(|()| minor.set(second)))
}

pub extern "system" fn flags<T: Versioned>(this: This<T>, out: Out<u32>) -> Code {
    guard(|| out.set(this.version().flags))
}

pub extern "system" fn commit<T: Versioned>(this: This<T>, count: Out<u32>, hash: OutText) -> Code {
    hash.answer(|| {
        let version = this.version();
        count.set(version.commit_count)?;
        text::hand_over((version.commit + "\0").as_bytes())
    })
}

pub extern "system" fn string<T: Versioned>(this: This<T>, out: OutText) -> Code {
    out.answer(|| text::hand_over((this.version().custom + "\0").as_bytes()))
}
