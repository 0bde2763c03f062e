//! Installed as `dxc19` and `dxv19`: runs the Windows build of `dxc` or `dxv` under Wine, over
//! Microsoft's 1.9 libraries.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

fn main() -> ExitCode {
    dxil_dxc::main(run)
}

fn run() -> Result<()> {
    let this = std::env::current_exe()?;
    let tools = this.ancestors().nth(2).context("error: not in a tools folder")?;
    let name = this.file_name().unwrap_or_default();
    let (wine, release) = (tools.join("wine"), tools.join("dxc19"));
    let error = Command::new(wine.join("usr/lib/wine/wine64"))
        .arg(release.join(name).with_extension("exe"))
        .args(std::env::args().skip(1).map(with_drive))
        .env("DXC_DIR", release)
        .env("WINEPREFIX", wine.join("prefix"))
        .env("WINEDLLOVERRIDES", "wineboot.exe=d")
        .env("WINEDEBUG", "-all")
        .env("LD_LIBRARY_PATH", wine.join("usr/lib/x86_64-linux-gnu"))
        // Wine decodes arguments and file names by the locale.
        .env("LC_ALL", "C.UTF-8")
        .exec();
    Err(error).context("error: cannot start Wine")
}

/// DXC takes a path with no drive for a relative one.
fn with_drive(arg: String) -> String {
    let (flag, path) = arg.split_at(if arg.starts_with("-I") { 2 } else { 0 });
    if path.starts_with('/') && Path::new(path).exists() { format!("{flag}Z:{path}") } else { arg }
}
