//! Writes a generated project of IR shaders, to measure whole builds on.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use dxil_testkit::library::{Function, Library};
use pico_args::Arguments;

pub const USAGE: &str = "DIR [--shaders N]
    Writes N (5,000) compute shaders and three large libraries as IR, and a build.ninja for them.";

const LIBRARY_SIZES: [usize; 3] = [1000, 2000, 10_000];
const SHADERS_PER_FOLDER: usize = 100;
/// As in real shaders, about two thirds of the text is functions that nothing calls.
const UNUSED_FUNCTIONS: usize = 14;
const USED_FUNCTIONS: usize = 8;

const NINJA_RULE: &str = "rule dxil
  command = dxil-incr --daemon --json $in -o $out
  restat = 1
";

pub fn run(mut args: Arguments) -> Result<()> {
    let shaders = args.opt_value_from_str("--shaders")?.unwrap_or(5000);
    let root: PathBuf = args.free_from_str()?;
    crate::no_more(args)?;

    let shaders =
        (0..shaders).map(|n| (format!("pass{}/shader{n}", n / SHADERS_PER_FOLDER), shader(n)));
    let library = |size| (format!("libraries/of{size}"), Library::new(size, 0).to_ir());
    let mut ninja = NINJA_RULE.to_owned();
    for (name, text) in shaders.chain(LIBRARY_SIZES.into_iter().map(library)) {
        let path = root.join(format!("shaders/{name}.ll"));
        fs::create_dir_all(path.parent().unwrap_or(&root))?;
        fs::write(path, text)?;
        writeln!(ninja, "build out/{name}.dxil: dxil shaders/{name}.ll")?;
    }
    Ok(fs::write(root.join("build.ninja"), ninja)?)
}

/// A library's module, with one entry that does the work of several of its functions.
pub fn shader(seed: usize) -> String {
    let mut module = Library::new(UNUSED_FUNCTIONS + USED_FUNCTIONS, seed as u64);
    let steps =
        module.exports.drain(UNUSED_FUNCTIONS..).flat_map(|function| function.steps).collect();
    module.entries.truncate(1);
    module.entries[0].helper = module.helpers.len();
    module.helpers.push(Function { name: "work".into(), constant: seed as u32 + 2, steps });
    // Outside a library it is the entry that runs the constructor of the resources.
    let start = "  call void @_GLOBAL__sub_I_library()\n  %gain = ";
    let text =
        module.to_ir().replacen("-library\"", "-compute\"", 1).replacen("  %gain = ", start, 1);
    text.lines()
        .filter(|line| !line.starts_with("@llvm.global_ctors"))
        .flat_map(|line| [line, "\n"])
        .collect()
}
