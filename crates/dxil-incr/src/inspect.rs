//! `dump` and `dis`: a container, as text.

use dxil_container::read::Container;

pub fn dump(bytes: &[u8], _json: bool) -> Result<String, String> {
    let container = Container::parse(bytes).map_err(|error| error.to_string())?;
    Ok(container.parts().iter().map(|(name, data)| format!("{name:?} {}\n", data.len())).collect())
}

pub fn disassemble(_bytes: &[u8]) -> Result<String, String> {
    Err("disassembly is not supported".to_owned())
}
