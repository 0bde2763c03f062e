//! The valid shaders that mutants start from, with the flags that their comments give.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;

/// A larger file costs more, and finds no more.
const LARGEST: u64 = 40 << 10;
const FLAGS_WITH_VALUES: [&str; 4] = ["-T", "-E", "-HV", "-D"];
const SWITCHES: [&str; 4] = ["-enable-16bit-types", "-Zpr", "-Od", "-Gec"];

/// The files of each folder apart, so that a large folder doesn't crowd out a small one.
pub struct Seeds {
    hlsl: Vec<Vec<PathBuf>>,
    ir: Vec<Vec<PathBuf>>,
}

pub struct Shader {
    pub text: String,
    pub flags: Vec<String>,
}

impl Seeds {
    pub fn find(folders: &[PathBuf]) -> Result<Seeds> {
        let folders: Vec<_> = folders.iter().map(path::absolute).collect::<Result<_, _>>()?;
        let with = |extensions: &[&str]| {
            let files = |folder: &PathBuf| {
                let all = extensions.iter().flat_map(|it| dxil_testkit::files(folder, it));
                all.filter(|path| path.metadata().is_ok_and(|it| it.len() <= LARGEST)).collect()
            };
            folders.iter().map(files).filter(|files: &Vec<_>| !files.is_empty()).collect()
        };
        Ok(Seeds { hlsl: with(&["hlsl"]), ir: with(&["ll", "cases"]) })
    }

    pub fn hlsl(&self, rng: &mut Rng) -> Result<Shader> {
        let path = pick(&self.hlsl, rng);
        let text = read(path)?;
        let mut flags = stated_flags(&text, rng).unwrap_or_else(|| guessed_flags(path, &text, rng));
        flags.extend(path.parent().map(|folder| format!("-I{}", folder.display())));
        Ok(Shader { text: without_comments(&text, "//"), flags })
    }

    pub fn ir(&self, rng: &mut Rng) -> Result<String> {
        Ok(with_defaults(&without_comments(&read(pick(&self.ir, rng))?, ";")))
    }

    /// A text to take lines and words from, for mutants of `file`.
    pub fn donor(&self, file: &str, rng: &mut Rng) -> Result<Vec<u8>> {
        Ok(match file.rsplit('.').next() {
            Some("hlsl") => self.hlsl(rng)?.text.into(),
            Some("ll") => self.ir(rng)?.into(),
            _ => Vec::new(),
        })
    }
}

fn pick<'a>(folders: &'a [Vec<PathBuf>], rng: &mut Rng) -> &'a Path {
    let files = &folders[rng.usize(..folders.len())];
    &files[rng.usize(..files.len())]
}

fn read(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

/// From a line of `Flags:`, as in `testdata`, or of `RUN:`, as in DXC's tests.
fn stated_flags(text: &str, rng: &mut Rng) -> Option<Vec<String>> {
    let states_flags =
        |line: &&str| (line.contains("Flags:") || line.contains("RUN:")) && line.contains("T ");
    let line = rng.choice(text.lines().filter(states_flags).collect::<Vec<_>>())?;
    let line = line.split('|').next()?.replace(" /", " -");
    let mut words = line.split_whitespace();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if FLAGS_WITH_VALUES.contains(&word) {
            flags.extend([word, words.next()?]);
        } else if SWITCHES.contains(&word) || word.starts_with("-D") {
            flags.push(word);
        }
    }
    Some(flags.into_iter().map(str::to_owned).collect())
}

fn guessed_flags(path: &Path, text: &str, rng: &mut Rng) -> Vec<String> {
    let stages = text.lines().find_map(|line| line.strip_prefix("// Stages:"));
    let stage = stages.and_then(|it| rng.choice(it.split_whitespace().collect::<Vec<_>>()));
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let (stage, entry) = match stage {
        Some(stage) => (stage, stage),
        None if !text.contains("main") || text.contains("export ") => ("lib", "main"),
        None if text.contains("numthreads") => ("cs", "main"),
        None if name.ends_with("VS") => ("vs", "main"),
        None => ("ps", "main"),
    };
    vec![format!("-T{stage}_6_6"), format!("-E{entry}")]
}

/// A change to a comment would be wasted.
fn without_comments(text: &str, mark: &str) -> String {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(mark);
    text.split_inclusive('\n').filter(is_code).collect()
}

/// Replaces each `${NAME=default}` of a `.cases` file.
fn with_defaults(text: &str) -> String {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        text + &piece.split_once('=').map_or(piece, |(_, rest)| rest).replacen('}', "", 1)
    })
}
