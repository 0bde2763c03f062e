//! The two contenders of `cargo xtask bench` that are neither the compiler nor a peer.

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
        _ => Err("usage: dxil-baseline direct|floor INPUT.ll OUTPUT.dxil".into()),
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
