//! `-recompile`: the shader that debug data describes, with its sources.

use std::io::ErrorKind;

use dxil_reflect::debug_data::DebugData;
use rustc_hash::FxHashMap;

use crate::{Files, Request, Shader};

/// The shader with its own flags and then those of `given`, its source, and its other files.
pub fn restore(given: &Shader, bytes: &[u8]) -> Result<(Shader, Vec<u8>, Files), String> {
    let about = |cause: &dyn std::fmt::Display| format!("{}: {cause}", given.input);
    let data = DebugData::read(bytes).map_err(|error| about(&error))?;
    let (main, source) =
        data.info.sources.first().cloned().ok_or_else(|| about(&"it holds no sources"))?;

    let mut words = Vec::new();
    for (flag, value) in [("-T", &data.profile), ("-E", &data.entry)] {
        words.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
    }
    words.extend(data.words(|_| true));
    words.extend(given.flags.iter().filter(|flag| *flag != "-recompile").cloned());
    words.extend(["--".to_owned(), main]);
    let request = Request::parse_call(&words).map_err(|failure| about(&failure.message))?;
    if request.shader.language() != crate::Language::Hlsl {
        return Err(about(&"it was not compiled from HLSL"));
    }

    let plain = |path: &str| path.replace('\\', "/").trim_start_matches("./").to_owned();
    let sources: FxHashMap<_, _> =
        data.info.sources.into_iter().map(|(path, text)| (plain(&path), text)).collect();
    let supply =
        move |path: &str| sources.get(&plain(path)).cloned().ok_or(ErrorKind::NotFound.into());
    let shader = Shader { forms: given.forms.clone(), ..request.shader };
    Ok((shader, source, Files::supplied_by(Box::new(supply))))
}
