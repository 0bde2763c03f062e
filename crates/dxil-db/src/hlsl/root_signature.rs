//! The profiles `rootsig_1_0` and `rootsig_1_1`: a container that holds a root signature alone.

use dxil_container::{Signing, assemble, write};
use dxil_spec::root_signature::Version;

use super::Hlsl;
use crate::{Code, Diagnostic, Emit, Includes, Options, Source};

/// `None` for any other profile. The entry names the macro that holds the signature.
pub(crate) fn compile(
    front_end: &mut Hlsl,
    source: &Source<'_>,
    options: &Options,
    includes: &mut dyn Includes,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Result<Option<Vec<u8>>, Box<Diagnostic>>> {
    let version = match options.hlsl.profile.as_str() {
        "rootsig_1_0" => Version::V1_0,
        "rootsig_1_1" => Version::V1_1,
        _ => return None,
    };
    Some(bytes(front_end, source, options, includes, version, diagnostics))
}

fn bytes(
    front_end: &mut Hlsl,
    source: &Source<'_>,
    options: &Options,
    includes: &mut dyn Includes,
    version: Version,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<u8>>, Box<Diagnostic>> {
    let mut options = options.clone();
    let hlsl = &mut options.hlsl;
    let name = hlsl.entry.clone().or(hlsl.root_signature_macro.take()).unwrap_or("main".into());
    (hlsl.profile, hlsl.root_signature_macro) = ("lib_6_3".into(), Some(name.clone()));
    let (preprocessed, ..) = front_end.run_preprocessor(source, &options, includes)?;
    diagnostics.extend(preprocessed.diagnostics.iter().cloned());
    if preprocessed.has_errors() {
        return Ok(None);
    }
    if options.emit == Emit::Preprocessed {
        return Ok(Some(preprocessed.to_text().into_bytes()));
    }
    let path = source.path;
    let text = preprocessed
        .root_signature
        .ok_or(Code::ROOT_SIGNATURE.error(format!("{path} defines no macro `{name}`")))?;
    let signature = dxil_hlsl_syntax::parse_local_root_signature(&text, version)
        .map_err(|it| Code::ROOT_SIGNATURE.error(format!("in `{name}` of {path}: {it}")))?;
    match options.emit {
        Emit::Object => Ok(Some(assemble([&write::root_signature(&signature)], Signing::Signed))),
        // There is no program to list, but a C header begins with the listing.
        Emit::Assembly => Ok(Some(Vec::new())),
        _ => Err(Code::OPTIONS.error("a root signature profile makes only a container").into()),
    }
}
