//! The settings that come from environment variables.

use std::env;
use std::path::PathBuf;

use bytesize::ByteSize;
use dxil_cache::Config;

use crate::failure::Failure;

/// A variable that is set and not empty.
pub fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn text(name: &str) -> Option<String> {
    Some(path(name)?.to_string_lossy().into_owned())
}

/// The caches that the environment names. With `by_default`, the user's cache folder serves
/// where it names none.
pub fn cache(by_default: bool) -> Result<Config, Failure> {
    let mut config = Config::default();
    config.folder = match path("DXIL_INCR_CACHE") {
        Some(folder) if folder.as_os_str() == "off" => return Ok(config),
        None if by_default => dirs::cache_dir().map(|folder| folder.join("dxil-incr")),
        folder => folder,
    };
    config.remote = text("DXIL_INCR_REMOTE_CACHE");
    config.upload = text("DXIL_INCR_REMOTE_UPLOAD").is_none_or(|value| value != "off");
    if let Some(size) = text("DXIL_INCR_CACHE_SIZE") {
        let wrong = |_| {
            Failure::usage(format!("DXIL_INCR_CACHE_SIZE is `{size}`, not a size such as `2GiB`"))
        };
        config.disk_limit = size.parse::<ByteSize>().map_err(wrong)?.as_u64();
    }
    Ok(config)
}
