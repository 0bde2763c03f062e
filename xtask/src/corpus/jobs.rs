//! A project's own compile jobs: on each line, a JSON list of dxc's arguments that ends in the file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::control::Build;
use super::discover::{Compilation, Selection, stage};

/// Each is named by its file and its line.
pub fn compilations(list: &Path, selection: &Selection) -> Result<Vec<Compilation>> {
    let text = fs::read_to_string(list)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let read = |(number, line)| {
        let job = parse(line).with_context(|| format!("{}:{number}", list.display()))?;
        Ok((number, job))
    };
    let jobs: Vec<(usize, _)> = lines.map(read).collect::<Result<_>>()?;
    let compile = |(number, (file, flags)): (usize, (PathBuf, Vec<String>))| {
        let name = format!("{}.{number}", file.file_name()?.display());
        let stage = stage(&flags).filter(|stage| selection.has(&name, stage))?.to_owned();
        // A project may need a newer DXC than its Shader Model does.
        let newer = |errors| Build::Windows.compile(&file, &flags).map_err(|_| errors);
        let control = selection.control.compile(&file, &flags).or_else(newer);
        Some(Compilation { name, file, stage, flags, control })
    };
    Ok(jobs.into_par_iter().filter_map(compile).collect())
}

/// With each `-D` and `-I` joined to its value.
fn parse(line: &str) -> Result<(PathBuf, Vec<String>)> {
    let mut args: Vec<String> = serde_json::from_str(line)?;
    let (file, mut flags) = (args.pop().context("the job is empty")?, Vec::<String>::new());
    for arg in args {
        match flags.last_mut() {
            Some(flag) if flag == "-D" || flag == "-I" => flag.push_str(&arg),
            _ => flags.push(arg),
        }
    }
    Ok((file.into(), flags))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_ends_in_its_file() {
        let (file, flags) =
            parse(r#"["-T", "ps_6_0", "-D", "A=b c", "-Iinc", "a b.hlsl"]"#).unwrap();
        assert_eq!(file, Path::new("a b.hlsl"));
        assert_eq!(flags, ["-T", "ps_6_0", "-DA=b c", "-Iinc"]);
        assert!(parse("[]").is_err());
    }
}
