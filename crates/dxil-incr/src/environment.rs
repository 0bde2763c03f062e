//! The settings that come from environment variables. One that isn't understood is an error.

use std::env;
use std::path::PathBuf;

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use dxil_cache::Config;
use dxil_driver::Failure;

/// A variable that is set and not empty.
pub fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The `dxc` for what is not supported.
pub fn fallback() -> Option<Utf8PathBuf> {
    text("DXIL_INCR_FALLBACK_DXC").filter(|value| switch(value) != Some(false)).map(Into::into)
}

/// Whether Make has started this process, itself or through a script.
pub fn is_under_make() -> bool {
    path("MAKELEVEL").is_some()
}

/// The caches that the environment names. With `by_default`, the user's cache folder serves
/// where it names none.
pub fn cache(by_default: bool) -> Result<Config, Failure> {
    let mut config = Config::default();
    let users = || dirs::cache_dir().map(|folder| folder.join("dxil-incr"));
    config.folder = match text("DXIL_INCR_CACHE").map(|value| switch(&value)) {
        Some(Some(false)) => return Ok(config),
        Some(Some(true)) => users(),
        Some(None) => path("DXIL_INCR_CACHE"),
        None => by_default.then(users).flatten(),
    };
    if let Some(url) = text("DXIL_INCR_REMOTE_CACHE").filter(|it| switch(it) != Some(false)) {
        let wrong =
            |why| Failure::usage(format!("DXIL_INCR_REMOTE_CACHE is no cache's URL: {why}"));
        config.remote = Some(url.parse().map_err(wrong)?);
    }
    if let Some(value) = text("DXIL_INCR_REMOTE_UPLOAD") {
        let wrong =
            || Failure::usage(format!("DXIL_INCR_REMOTE_UPLOAD is `{value}`, not `on` or `off`"));
        config.upload = switch(&value).ok_or_else(wrong)?;
    }
    if let Some(size) = text("DXIL_INCR_CACHE_SIZE") {
        let wrong = |_| {
            Failure::usage(format!("DXIL_INCR_CACHE_SIZE is `{size}`, not a size such as `2GiB`"))
        };
        config.disk_limit = size.parse::<ByteSize>().map_err(wrong)?.as_u64();
    }
    Ok(config)
}

/// Without the spaces and quotes that Windows' `set` leaves in a value.
fn text(name: &str) -> Option<String> {
    Some(path(name)?.to_string_lossy().trim().trim_matches('"').to_owned())
}

fn switch(value: &str) -> Option<bool> {
    match &*value.to_ascii_lowercase() {
        "on" | "1" | "true" | "yes" => Some(true),
        "off" | "0" | "false" | "no" | "none" | "disabled" => Some(false),
        _ => None,
    }
}
