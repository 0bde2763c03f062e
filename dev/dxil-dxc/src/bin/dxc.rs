//! `dxc -T PROFILE [-E ENTRY] [-Fo FILE] [-Fc FILE] [FLAGS] FILE`, `dxc -P FILE` and
//! `dxc -dumpbin FILE`: DXC's compiler, preprocessor and disassembler. `-` is a standard stream.
//! `dxc -reflect FILE` and `dxc -pdb FILE` print what its library reads from a container or a PDB.
//! `dxc -T PROFILE -link OTHER -Fo FILE LIBRARY` links two libraries into a shader.
//!
//! Containers are signed, as a release of DXC signs them. Included files are found as Windows
//! finds them, because that is where the shaders under test were written.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use dxil_dxc::{library, link, messages, pdb, read, reflection, text, write};
use hassle_rs::{Dxc, DxcIncludeHandler, fake_sign_dxil_in_place};

type Describe = fn(&[u8]) -> Result<Vec<String>>;

#[derive(Default)]
struct Options {
    input: Option<String>,
    profile: String,
    entry: Option<String>,
    object: Option<String>,
    listing: Option<String>,
    disassemble: bool,
    preprocess: bool,
    describe: Option<Describe>,
    /// The library to link the input with.
    link: Option<String>,
    /// The flags that the library reads itself.
    flags: Vec<String>,
}

fn main() -> ExitCode {
    dxil_dxc::main(|| parse(std::env::args().skip(1)).and_then(|options| run(&options)))
}

fn parse(mut args: impl Iterator<Item = String>) -> Result<Options> {
    let mut options = Options::default();
    while let Some(arg) = args.next() {
        if arg == "-" || Path::new(&arg).is_file() {
            options.input = Some(arg);
            continue;
        }
        let flag = arg.strip_prefix(['-', '/']).unwrap_or_default();
        let mut value = |name: &str| match &flag[name.len()..] {
            "" => args.next().with_context(|| format!("error: {arg} needs a value")),
            joined => Ok(joined.to_owned()),
        };
        match flag {
            "dumpbin" => options.disassemble = true,
            "reflect" => options.describe = Some(reflection::describe),
            "pdb" => options.describe = Some(pdb::describe),
            "link" => options.link = Some(value("link")?),
            "P" => options.preprocess = true,
            _ if flag.starts_with('T') => options.profile = value("T")?,
            _ if flag.starts_with('E') => options.entry = Some(value("E")?),
            _ if flag.starts_with("Fo") => options.object = Some(value("Fo")?),
            _ if flag.starts_with("Fc") => options.listing = Some(value("Fc")?),
            _ => options.flags.push(arg),
        }
    }
    Ok(options)
}

fn run(options: &Options) -> Result<()> {
    let name = options.input.as_deref().context("error: no input file, or it does not exist")?;
    let input = read(name)?;
    if let Some(describe) = options.describe {
        return write("-", (describe(&input)?.join("\n") + "\n").as_bytes());
    }
    if let Some(other) = &options.link {
        let entry = options.entry.as_deref().unwrap_or("main");
        let mut container = link::link(&[input, read(other)?], entry, &options.profile)?;
        fake_sign_dxil_in_place(&mut container);
        return write(options.object.as_deref().unwrap_or("-"), &container);
    }
    let dxc = Dxc::new(Some(library("dxcompiler")?))?;
    let (compiler, blobs) = (dxc.create_compiler()?, dxc.create_library()?);
    let list = |container: &[u8]| {
        let listing = compiler.disassemble(&blobs.create_blob_with_encoding(container)?.into());
        let listing = text(listing.context("error: cannot disassemble")?);
        write(options.listing.as_deref().unwrap_or("-"), listing.as_bytes())
    };
    if options.disassemble {
        return list(&input);
    }

    let source = String::from_utf8_lossy(&input);
    let source = blobs.create_blob_with_encoding_from_str(&source)?;
    let name = if name == "-" { "input.hlsl" } else { name };
    let flags: Vec<&str> = options.flags.iter().map(String::as_str).collect();
    let result = if options.preprocess {
        compiler.preprocess(&source, name, &flags, Some(&mut Includes), &[])
    } else {
        let default_entry = if options.profile.starts_with("lib") { "" } else { "main" };
        let entry = options.entry.as_deref().unwrap_or(default_entry);
        compiler.compile(&source, name, entry, &options.profile, &flags, Some(&mut Includes), &[])
    };
    let result = result.map_err(|(result, _)| anyhow!(messages(&result)))?;
    let warnings = messages(&result);
    // The library warns that it cannot sign; that is done below.
    for line in warnings.trim().lines().filter(|line| !line.contains("DXIL signing library")) {
        eprintln!("{line}");
    }
    if options.preprocess {
        return write("-", text(result.get_result()?).as_bytes());
    }

    let mut container: Vec<u8> = result.get_result()?.to_vec();
    fake_sign_dxil_in_place(&mut container);
    if let Some(object) = &options.object {
        write(object, &container)?;
    }
    if options.listing.is_some() || options.object.is_none() {
        list(&container)?;
    }
    Ok(())
}

struct Includes;

impl DxcIncludeHandler for Includes {
    fn load_source(&mut self, name: String) -> Option<String> {
        let path = find_ignoring_case(Path::new(&name.replace('\\', "/")))?;
        let bytes = std::fs::read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn find_ignoring_case(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.to_owned());
    }
    let name = path.file_name()?;
    let mut entries = find_ignoring_case(path.parent()?)?.read_dir().ok()?.flatten();
    entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path())
}
