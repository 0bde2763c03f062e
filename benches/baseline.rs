//! The contenders of `cargo xtask bench` that are neither the compiler's program nor a peer's.

use std::{error::Error, fs, hint::black_box, time::Instant};

use dxil_spec::Target;
use md5::{Digest, Md5};

/// The program's, so that the two differ only in the queries.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [mode, input, output] if mode == "direct" => direct(input, output),
        [mode, input, output] if mode == "floor" => floor(input, output),
        [mode, library, header, number, file, flags @ ..] if mode == "reload" => {
            reload(library, header, number, file, flags)
        }
        _ => Err("usage: dxil-baseline direct|floor INPUT.ll OUTPUT.dxil
       dxil-baseline reload LIBRARY HEADER NUMBER FILE FLAGS..."
            .into()),
    }
}

/// Compiles by calling the stages, with no queries.
fn direct(input: &str, output: &str) -> Result {
    let failure = |errors: Vec<dxil_ir::Diagnostic>| errors[0].message.clone();
    let module = dxil_ir::read_module(&fs::read_to_string(input)?)?;
    module.functions.iter().try_for_each(dxil_ir::verify).map_err(failure)?;
    let target = Target::from_triple(module.triple.as_deref().unwrap_or_default());
    let target = target.map_err(|error| error.to_string())?;
    let compiled = direct::compile(&module, target, true).map_err(failure)?;
    fs::write(output, &compiled.container)?;
    // The compiler doesn't free its memory either.
    std::process::exit(0)
}

struct Disk;

impl hassle_rs::DxcIncludeHandler for Disk {
    fn load_source(&mut self, path: String) -> Option<String> {
        fs::read_to_string(path).ok()
    }
}

/// Prints the median seconds of compiling `file` again through `library`, as a hot reload does,
/// each time after `number` has changed in `header`. Fails unless that changes the shader.
fn reload(library: &str, header: &str, number: &str, file: &str, flags: &[String]) -> Result {
    let dxc = hassle_rs::Dxc::new(Some(library.into()))?;
    let (compiler, blobs) = (dxc.create_compiler()?, dxc.create_library()?);
    let mut flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    let mut take = |flag| {
        flags.iter().position(|&it| it == flag).and_then(|at| flags.drain(at..at + 2).nth(1))
    };
    let (profile, entry) = (take("-T").unwrap_or_default(), take("-E").unwrap_or("main"));
    let (text, mut times, mut last) = (fs::read_to_string(header)?, Vec::new(), Vec::new());
    for round in 2..13 {
        fs::write(header, text.replace(number, &format!("{round}.25")))?;
        let start = Instant::now();
        let main = fs::read_to_string(file)?;
        let source = blobs.create_blob_with_encoding_from_str(&main)?;
        let result = compiler.compile(&source, file, entry, profile, &flags, Some(&mut Disk), &[]);
        let container: Vec<u8> = match result {
            Ok(compiled) => compiled.get_result()?.to_vec(),
            Err((it, _)) => {
                return Err(blobs.get_blob_as_string(&it.get_error_buffer()?.into())?.into());
            }
        };
        times.push(start.elapsed());
        if std::mem::replace(&mut last, container.clone()) == container {
            return Err("the edit changes nothing".into());
        }
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64());
    Ok(())
}

/// Prints the median seconds of what any rebuild must do: read the input, compare it with the last,
/// hash an output like the existing `output` twice, and write it.
fn floor(input: &str, output: &str) -> Result {
    let (last, container) = (fs::read(input)?, fs::read(output)?);
    let draft = format!("{output}.draft");
    let mut times = Vec::new();
    for _ in 0..15 {
        let start = Instant::now();
        black_box(fs::read(input)? == last);
        black_box([Md5::digest(black_box(&container)), Md5::digest(black_box(&container))]);
        fs::write(&draft, &container)?;
        fs::rename(&draft, output)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64());
    Ok(())
}
