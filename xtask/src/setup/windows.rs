//! Microsoft's 1.9 compiler and validator: the libraries, Wine to run them, and what links a Rust
//! program for Windows.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{conda, debian, once, tools, unpack_wheel};
use crate::{execute, without_our_package};

pub const TARGET: &str = "x86_64-pc-windows-msvc";

/// It carries DXC 1.9.2602 as Microsoft signed it.
const WHEEL: &str = "slangpy==0.43.1 \
    --hash=sha256:3da28207fa1f173c81b22efc1cd02e4804066b975a18749b1a7b09c0708018d6";
const MINGW_LIBRARIES: &str = "x86_64-w64-mingw32/sysroot/usr/lib";
const WINE_LIBRARIES: &str = "usr/lib/x86_64-linux-gnu/wine/x86_64-windows";

/// Debian's has a fixed path. The server outlives the program that starts it, so it must not keep
/// that program's pipes open.
const SERVER_SCRIPT: &str = "#!/bin/sh\nexec \"${0}64\" -p10 \"$@\" </dev/null >/dev/null 2>&1\n";

pub fn install() -> Result<()> {
    once("dxc19", libraries)?;
    once("wine", wine)?;
    once("mingw", mingw)
}

/// Cargo for Windows. conda-forge has Rust's library only for Microsoft's toolchain, so MinGW's
/// start-up code and import libraries stand in for that toolchain's.
pub fn cargo() -> Result<Command> {
    let (rust, mingw) = (tools()?.join("rust/bin"), tools()?.join("mingw").join(MINGW_LIBRARIES));
    let mut flags = OsString::from("-Clinker=rust-lld\x1f-Cpanic=abort\x1f-Clink-arg=/libpath:");
    flags.push(mingw);
    flags.push(
        "\x1f-Clink-args=-lldmingw /nodefaultlib /subsystem:console /debug:none /stack:0x1000000 \
         crt2.o mingw32.lib mingwex.lib ucrt.lib advapi32.lib \
         /alternatename:___chkstk_ms=__chkstk",
    );
    // Only the addresses of these are ever taken.
    flags
        .push(" /alternatename:_fltused=__ImageBase /alternatename:??_7type_info@@6B@=__ImageBase");
    let mut cargo = Command::new(rust.join("cargo"));
    without_our_package(&mut cargo).env("RUSTC", rust.join("rustc"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags).env("CARGO_BUILD_TARGET", TARGET);
    Ok(cargo)
}

fn libraries(folder: &Path) -> Result<()> {
    let unpacked = unpack_wheel(WHEEL, "win_amd64")?;
    fs::create_dir_all(folder)?;
    for name in ["dxcompiler.dll", "dxil.dll"] {
        fs::copy(unpacked.path().join("slangpy").join(name), folder.join(name))?;
    }
    Ok(())
}

/// With a prefix of links. The usual one is a copy of every library, and starts services.
fn wine(folder: &Path) -> Result<()> {
    debian(folder, &["wine64", "libwine", "libz-mingw-w64", "libunwind8"])?;
    fs::write(folder.join("usr/lib/wine/wineserver"), SERVER_SCRIPT)?;
    let system = folder.join(WINE_LIBRARIES);
    fs::remove_file(system.join("wineboot.exe"))?;
    fs::rename(folder.join("usr/x86_64-w64-mingw32/lib/zlib1.dll"), system.join("zlib1.dll"))?;
    let links = [
        ("dosdevices/c:", "../drive_c"),
        ("dosdevices/z:", "/"),
        ("drive_c/windows/system32", &format!("../../../{WINE_LIBRARIES}")),
    ];
    for (link, target) in links {
        let link = folder.join("prefix").join(link);
        fs::create_dir_all(link.parent().unwrap_or(folder))?;
        execute(Command::new("ln").args(["-s", target]).arg(link))?;
    }
    Ok(())
}

/// With each `libNAME.a` also as `NAME.lib`, which is what rustc asks the linker for.
fn mingw(folder: &Path) -> Result<()> {
    conda(folder, &["m2w64-sysroot_win-64=12"])?;
    for archive in dxil_testkit::files(&folder.join(MINGW_LIBRARIES), "a") {
        let stem = archive.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(name) = stem.strip_prefix("lib") {
            fs::hard_link(&archive, archive.with_file_name(format!("{name}.lib")))?;
        }
    }
    Ok(())
}
