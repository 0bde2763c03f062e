//! `dxil-host LIBRARY (reflect | pdb | debug) FILE...` prints what the library says of each file.
//! `dxil-host LIBRARY compare OURS FILE...` holds our library against it, on containers and PDBs.

use std::path::Path;
use std::process::ExitCode;

use dxil_host::{Library, Result};

fn main() -> Result<ExitCode> {
    #[cfg(windows)]
    wine::announce_boot();
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [library, command, rest @ ..] = &arguments[..] else { return Err("see main.rs".into()) };
    let library = Library::open(Path::new(library))?;
    let read = |path: &String| std::fs::read(path).map_err(|error| format!("{path}: {error}"));
    if let ("compare", [ours, files @ ..]) = (command.as_str(), rest) {
        let (ours, mut differing) = (Library::open(Path::new(ours))?, 0);
        for path in files {
            if let Some(difference) = dxil_host::compare(ours, library, &read(path)?) {
                println!("{path}: {difference}");
                differing += 1;
            }
        }
        println!("{differing} of {} differ", files.len());
        return Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    for path in rest {
        let lines = match command.as_str() {
            "reflect" => library.reflect(&read(path)?),
            "pdb" => library.read_pdb(&read(path)?),
            _ => library.debug(&read(path)?).map(Vec::from_iter),
        };
        println!(
            "file {path}\n{}",
            lines.unwrap_or_else(|it| vec![format!("error {it}")]).join("\n")
        );
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "it calls the system")]
#[path = "../../dxil-dxc/src/wine.rs"]
mod wine;
