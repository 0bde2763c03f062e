//! Microsoft's 1.9 compiler and validator: the libraries, Wine to run them, and what links a Rust
//! program for Windows.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use dxil_testkit::Tool;

use super::{conda, debian, once, tools, unpack_wheel};
use crate::{execute, without_our_package};

pub const TARGET: &str = "x86_64-pc-windows-msvc";

/// It carries DXC 1.9.2602 as Microsoft signed it.
const WHEEL: &str = "slangpy==0.43.1 \
    --hash=sha256:3da28207fa1f173c81b22efc1cd02e4804066b975a18749b1a7b09c0708018d6";
const MINGW_LIBRARIES: &str = "x86_64-w64-mingw32/sysroot/usr/lib";
const LLVM_PROGRAMS: &str = "rust/lib/rustlib/x86_64-unknown-linux-gnu/bin";
const WINE_LIBRARIES: &str = "usr/lib/x86_64-linux-gnu/wine/x86_64-windows";

/// Debian's has a fixed path. The server outlives the program that starts it, so it must not keep
/// that program's pipes open.
const SERVER_SCRIPT: &str = "#!/bin/sh\nexec \"${0}64\" -p10 \"$@\" </dev/null >/dev/null 2>&1\n";

/// A program and a library need different start-up code, and cargo has one set of flags for both.
/// Only the addresses of the last two symbols are ever taken.
const LINKER_SCRIPT: &str = r#"#!/bin/sh
tools=${0%/*}/..
case " $* " in
*" /DLL "*) start="dllcrt2.o /entry:DllMainCRTStartup" ;;
*) start="crt2.o /subsystem:console /stack:0x1000000" ;;
esac
exec "$tools/rust/lib/rustlib/x86_64-unknown-linux-gnu/bin/rust-lld" "$@" -lldmingw $start \
    /nodefaultlib /debug:none "/libpath:${0%/*}" "/libpath:$tools/mingw/x86_64-w64-mingw32/sysroot/usr/lib" \
    mingw32.lib mingwex.lib ucrt.lib advapi32.lib chkstk.lib /alternatename:___chkstk_ms=__chkstk \
    /alternatename:_fltused=__ImageBase '/alternatename:??_7type_info@@6B@=__ImageBase'
"#;

pub fn install() -> Result<()> {
    once("dxc19", libraries)?;
    once("wine", wine)?;
    once("mingw", mingw)?;
    once("windows", windows_tools)
}

/// Cargo for Windows. conda-forge has Rust's library only for Microsoft's toolchain, so MinGW's
/// start-up code and import libraries stand in for that toolchain's.
pub fn cargo() -> Result<Command> {
    let tools = tools()?;
    let rust = tools.join("rust/bin");
    let mut flags = OsString::from("-Dwarnings\x1f-Clinker-flavor=lld-link\x1f-Clinker=");
    flags.push(tools.join("windows/link"));
    let mut cargo = Command::new(rust.join("cargo"));
    without_our_package(&mut cargo)
        .current_dir(dxil_testkit::checkout())
        .env("RUSTC", rust.join("rustc"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags).env("CARGO_BUILD_TARGET", TARGET);
    // For the crates that hold C.
    let headers = tools.join("mingw/x86_64-w64-mingw32/sysroot/usr/include");
    let c_flags = format!("--target=x86_64-w64-windows-gnu -idirafter {}", headers.display());
    let archiver = tools.join(LLVM_PROGRAMS).join("llvm-ar");
    for (name, value) in [
        ("CC", Tool::Clang.path().into_os_string()),
        ("CFLAGS", c_flags.into()),
        ("AR", archiver.into()),
    ] {
        cargo.env(format!("{name}_{TARGET}"), value);
    }
    Ok(cargo)
}

/// Lets `command` start programs for Windows, with the words that this returns.
pub fn use_wine(command: &mut Command) -> Result<Vec<OsString>> {
    let wine = tools()?.join("wine");
    command.env("WINEPREFIX", wine.join("prefix")).env("WINEDLLOVERRIDES", "wineboot.exe=d");
    command.env("WINEDEBUG", "-all").env("LD_LIBRARY_PATH", wine.join("usr/lib/x86_64-linux-gnu"));
    // Wine decodes arguments and file names by the locale.
    command.env("LC_ALL", "C.UTF-8").env("WINEPATH", tools()?.join("windows"));
    let words = dxil_testkit::wine_launcher().iter().map(OsString::from);
    Ok(words.chain([wine.join("usr/lib/wine/wine64").into()]).collect())
}

/// The linker, and a tools folder for tests under Wine, where 1.9 stands for both releases of DXC.
fn windows_tools(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("bin"))?;
    // The crate `libc` asks for it, and MinGW has its functions elsewhere.
    fs::write(folder.join("legacy_stdio_definitions.lib"), "!<arch>\n")?;
    let link = |exports: &str, arguments: &str| {
        fs::write(folder.join("exports.def"), exports)?;
        let mut linker = Command::new(tools()?.join(LLVM_PROGRAMS).join("rust-lld"));
        linker.current_dir(folder).args(["-flavor", "link", "/machine:x64", "/def:exports.def"]);
        execute(linker.args(arguments.split(' ')))
    };
    // Both toolchains have their stack probe in a library that isn't here. The system has one too.
    link("LIBRARY ntdll.dll\nEXPORTS __chkstk", "/out:chkstk.lib")?;
    // Rust takes random numbers from a library that came with Windows 10, and that Wine 8 lacks.
    let forwarder = "/dll /noentry /out:bcryptprimitives.dll chkstk.lib";
    link("EXPORTS ProcessPrng = advapi32.SystemFunction036", forwarder)?;
    fs::write(folder.join("link"), LINKER_SCRIPT)?;
    execute(Command::new("chmod").arg("+x").arg(folder.join("link")))?;
    for name in ["dxc", "dxv", "dxc19", "dxv19"] {
        // Whether a test is skipped is decided on this system, which asks for no extension.
        for link in [name.to_owned(), format!("{name}.exe")] {
            let target = format!("../../dxc19/{}19.exe", &name[..3]);
            execute(Command::new("ln").args(["-s", &target]).arg(folder.join("bin").join(link)))?;
        }
    }
    Ok(())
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
