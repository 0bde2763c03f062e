//! Makes IR from HLSL with clang 23 and the prelude in `testdata/prelude`.

use std::path::{Path, PathBuf};

use crate::{Error, Result, Tool, checkout, process};

/// How much of LLVM's optimiser the IR has been through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    O3,
    O0,
    /// None of it: `-disable-llvm-passes`.
    Raw,
}

/// The IR of `source`. `flags` are dxc's, such as `["-T", "cs_6_6"]`.
pub fn compile(source: &str, flags: &[impl AsRef<str>], form: Form) -> Result<String> {
    let mut clang = Tool::Clang.command();
    clang.args(arguments(source, flags, form)?).args(["-discard-value-names", "-"]);
    process::text(&mut clang, source.as_bytes())
}

/// As [`compile`], for a file, which may include others. Values keep their names.
pub fn compile_file(file: &Path, flags: &[impl AsRef<str>], form: Form) -> Result<String> {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
        return Err(Error(format!("{} is not a file", file.display())));
    };
    let mut clang = Tool::Clang.command();
    let arguments = arguments(&std::fs::read_to_string(file)?, flags, form)?;
    clang.current_dir(Path::new(".").join(folder)).args(arguments).arg(name);
    process::text(&mut clang, b"")
}

pub fn prelude_dir() -> PathBuf {
    checkout().join("testdata/prelude")
}

fn arguments(source: &str, flags: &[impl AsRef<str>], form: Form) -> Result<Vec<String>> {
    let fixed = "-cc1 -x hlsl -finclude-default-header -w -ffp-contract=on -disable-free \
                 -disable-llvm-verifier -emit-llvm -o -";
    let level = match form {
        Form::O3 => "-O3",
        Form::O0 => "-O0",
        Form::Raw => "-O3 -disable-llvm-passes",
    };
    let mut args: Vec<String> = fixed.split(' ').chain(level.split(' ')).map(Into::into).collect();
    args.extend(["-isystem".into(), prelude_dir().display().to_string()]);
    if source.contains(".Interlocked") {
        args.push("-DBYTE_ADDRESS_ATOMICS".into());
    }

    let (mut profile, mut entry) = ("", "main");
    let mut flags = flags.iter().map(AsRef::as_ref);
    while let Some(flag) = flags.next() {
        let mut value = || flags.next().ok_or_else(|| Error(format!("{flag} needs a value")));
        match flag {
            "-T" => profile = value()?,
            "-E" => entry = value()?,
            "-HV" => args.push(format!("-std=hlsl{}", value()?)),
            "-D" | "-I" => args.push(format!("{flag}{}", value()?)),
            _ if flag.starts_with("-D") || flag.starts_with("-I") => args.push(flag.into()),
            _ => args.extend(switch(flag)?.split_whitespace().map(Into::into)),
        }
    }
    let triple = triple(profile).ok_or_else(|| Error(format!("unknown profile `{profile}`")))?;
    args.extend(["-triple".into(), triple]);
    if !profile.starts_with("lib") {
        args.extend(["-hlsl-entry".into(), entry.into()]);
    }
    Ok(args)
}

fn switch(flag: &str) -> Result<&'static str> {
    Ok(match flag {
        "-enable-16bit-types" => "-fnative-half-type -fnative-int16-type",
        "-Zpr" => "-fmatrix-memory-layout=row-major",
        "-Zpc" => "-fmatrix-memory-layout=column-major",
        "-Gis" => "-fno-fast-math -ffp-contract=off",
        "-Zi" => "-debug-info-kind=constructor -dwarf-version=4",
        "-res-may-alias" => "-res-may-alias",
        "-all-resources-bound" => "/hlsl-all-resources-bound",
        // The form decides these.
        "-Od" | "-O0" | "-O1" | "-O2" | "-O3" => "",
        _ => return Err(Error(format!("{flag} has no counterpart for clang"))),
    })
}

fn triple(profile: &str) -> Option<String> {
    let (kind, minor) = profile.split_once("_6_")?;
    let stage = match kind {
        "cs" => "compute",
        "vs" => "vertex",
        "ps" => "pixel",
        "gs" => "geometry",
        "hs" => "hull",
        "ds" => "domain",
        "ms" => "mesh",
        "as" => "amplification",
        "lib" => "library",
        _ => return None,
    };
    Some(format!("dxilv1.{minor}-unknown-shadermodel6.{minor}-{stage}"))
}
