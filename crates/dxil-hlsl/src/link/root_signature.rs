//! A root signature string as a node of `!dx.rootsignatures`.

use dxil_ir::{Md, MdNode};
use dxil_spec::root_signature::Version;

/// `entry` is the pointer to the entry function, or null.
pub(crate) fn root_signature(
    text: &str,
    version: (u32, u32),
    entry: Md,
    is_local: bool,
) -> Result<MdNode, String> {
    let version = if version == (1, 0) { Version::V1_0 } else { Version::V1_1 };
    let signature = match is_local {
        true => dxil_hlsl_syntax::parse_local_root_signature(text, version)?,
        false => dxil_hlsl_syntax::parse_root_signature(text, version)?,
    };
    Ok(dxil_ir::interface::root_signature::write(&signature, entry))
}
