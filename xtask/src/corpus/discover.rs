//! Finds the ways to compile a folder's shaders. DXC decides which of the guesses count.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dxil_testkit::{Case, files};
use rayon::prelude::*;

use super::control::{Build, preprocess};

pub struct Compilation {
    /// The file's path within the folder, then a number.
    pub name: String,
    pub file: PathBuf,
    pub stage: String,
    pub flags: Vec<String>,
    /// DXC's container, or its errors.
    pub control: Result<Vec<u8>, String>,
}

/// Which shaders to compile, and how.
pub struct Selection<'a> {
    /// Whether a compilation whose name is this, or starts with it, may be wanted.
    pub wants: &'a (dyn Fn(&str) -> bool + Sync),
    /// All, if there are none.
    pub stages: &'a [&'a str],
    pub control: Build,
}

/// Every shader of the stages that Direct3D 11 had.
pub const CLASSIC: Selection = Selection {
    wants: &|_| true,
    stages: &["cs", "vs", "ps", "gs", "hs", "ds"],
    control: Build::Usual,
};

impl Selection<'_> {
    pub fn has(&self, name: &str, stage: &str) -> bool {
        (self.wants)(name) && (self.stages.is_empty() || self.stages.contains(&stage))
    }
}

type Flags = Vec<String>;

/// For flags that name no Shader Model: these are tried in turn.
const TARGETS: [&str; 5] = ["_6_0", "_6_6", "_6_6 -HV 2018", "_6_6 -enable-16bit-types", "_6_8"];

/// The compilations of a folder's files, named by their paths within `root`.
pub fn compilations(
    root: &Path,
    includes: &[PathBuf],
    selection: &Selection,
) -> Result<Vec<Compilation>> {
    let includes =
        includes.iter().map(|folder| Ok(format!("-I{}", folder.canonicalize()?.display())));
    let includes: Flags = includes.collect::<Result<_>>()?;
    let configured = configured(root)?;
    let of_file = |file: PathBuf| {
        let name = file.strip_prefix(root).unwrap_or(&file).display().to_string();
        let includes: Flags = [includes.clone(), project_includes(root, &file)].concat();
        let candidates = if (selection.wants)(&name) {
            candidates(&file, &configured, &includes)
        } else {
            vec![]
        };
        let compile = |(number, alternatives): (usize, Vec<Flags>)| {
            let is_written = alternatives.len() == 1;
            alternatives.into_iter().find_map(|flags| {
                let stage = stage(&flags).filter(|stage| selection.has(&name, stage))?.to_owned();
                let flags = [flags, includes.clone()].concat();
                let (name, control) =
                    (format!("{name}.{number}"), selection.control.compile(&file, &flags));
                // DXC's refusal of a guess says nothing.
                (control.is_ok() || is_written).then(|| Compilation {
                    name,
                    file: file.clone(),
                    stage,
                    flags,
                    control,
                })
            })
        };
        candidates.into_iter().enumerate().filter_map(compile).collect::<Vec<_>>()
    };
    Ok(files(root, "hlsl").into_par_iter().flat_map_iter(of_file).collect())
}

/// The folder of the Visual Studio project above `file`, and those within it that hold headers.
fn project_includes(root: &Path, file: &Path) -> Flags {
    let is_project = |path: PathBuf| path.extension().is_some_and(|kind| kind == "vcxproj");
    let has_project = |folder: &&Path| {
        folder
            .read_dir()
            .is_ok_and(|entries| entries.flatten().any(|entry| is_project(entry.path())))
    };
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let Some(project) = folders.find(has_project) else { return Vec::new() };
    let headers = files(project, "hlsli");
    let mut folders: BTreeSet<&Path> =
        headers.iter().filter_map(|header| header.parent()).collect();
    folders.insert(project);
    folders.retain(|&folder| Some(folder) != file.parent());
    folders.iter().map(|folder| format!("-I{}", folder.display())).collect()
}

/// For each compilation of `file`, the flags to try in turn.
fn candidates(
    file: &Path,
    configured: &[(PathBuf, Flags)],
    includes: &[String],
) -> Vec<Vec<Flags>> {
    if !configured.is_empty() {
        let lines = configured.iter().filter(|(path, _)| path == file);
        return lines.map(|(_, flags)| with_targets(flags)).collect();
    }
    let source = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    if source.contains("RUN:") {
        return run_line(&source).map(|flags| vec![vec![flags]]).unwrap_or_default();
    }
    if let Some(case) = Case::parse(&source).ok().filter(|case| !case.flags.is_empty()) {
        return Vec::from_iter(case.dxc_differs.is_none().then(|| vec![case.flags]));
    }
    let source = preprocess(file, includes).unwrap_or_default();
    let flags = |stage: &str, entry: &str| with_targets(&words(&format!("-T {stage} -E {entry}")));
    let mut entries = entries(&source, &file.file_stem().unwrap_or_default().to_string_lossy());
    // One library holds them all.
    let mut libraries = 0..;
    entries.retain(|(_, stages)| stages != &["lib"] || libraries.next() == Some(0));
    entries
        .iter()
        .map(|(entry, stages)| stages.iter().flat_map(|stage| flags(stage, entry)).collect())
        .collect()
}

fn words(text: &str) -> Flags {
    text.split_whitespace().map(Into::into).collect()
}

fn profile_index(flags: &[String]) -> Option<usize> {
    Some(flags.iter().position(|flag| flag == "-T" || flag == "/T")? + 1)
}

pub fn stage(flags: &[String]) -> Option<&str> {
    flags.get(profile_index(flags)?)?.split('_').next()
}

fn with_targets(flags: &[String]) -> Vec<Flags> {
    let Some(index) = profile_index(flags).filter(|&index| index < flags.len()) else {
        return vec![];
    };
    let with = |target| {
        let mut flags = flags.to_vec();
        flags[index].push_str(target);
        words(&flags.join(" "))
    };
    TARGETS.map(with).into()
}

/// Every permutation of every line of the ShaderMake configurations under `root`.
fn configured(root: &Path) -> Result<Vec<(PathBuf, Flags)>> {
    let mut lines = Vec::new();
    for configuration in files(root, "cfg") {
        let text = fs::read_to_string(&configuration)?.replace("-D ", "-D");
        for line in text.lines().flat_map(permutations) {
            if let [file, flags @ ..] = &words(&line)[..] {
                lines.push((configuration.with_file_name(file), flags.to_vec()));
            }
        }
    }
    // Other tools have `.cfg` files too.
    lines.retain(|(file, _)| file.is_file() && file.extension().is_some_and(|it| it == "hlsl"));
    Ok(lines)
}

fn permutations(line: &str) -> Vec<String> {
    let choice = line.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (values, tail))) = choice else { return vec![line.into()] };
    values.split(',').flat_map(|value| permutations(&format!("{head}{value}{tail}"))).collect()
}

/// The flags of the first `RUN:` line that calls `%dxc`, less those that keep it from making and
/// validating a container.
fn run_line(source: &str) -> Option<Flags> {
    let runs = source.lines().filter(|line| line.contains("RUN:"));
    let (_, command) = runs.into_iter().find_map(|line| line.split_once("%dxc "))?;
    let command = command.replace(" 2>", ">").replace("-D ", "-D");
    let command = command.replace("-validator-version 0.0", "");
    let mut written = command.split(['|', '>']).next()?.split_whitespace();
    let mut flags = Flags::new();
    while let Some(word) = written.next() {
        match word.strip_prefix(['-', '/']).unwrap_or(word) {
            "%s" | "fcgl" | "ast-dump" | "ast-dump-implicit" | "verify" | "spirv" | "Vd" => {}
            "Fo" | "Fc" | "Fd" | "Fre" | "Frs" => _ = written.next(),
            // It makes no container.
            "P" => return None,
            // What follows may be their values, or more of their kind.
            name if name.starts_with("fvk-") || name.starts_with("fspv-") => break,
            name if name.contains('%') => return None,
            name if name.starts_with('T') && name.contains("_6_") => {
                flags.extend(["-T".into(), name[1..].into()]);
            }
            _ => flags.push(word.into()),
        }
    }
    Some(flags)
}

/// The functions that nothing calls and that look like entry points, with the stages to try.
fn entries(source: &str, file_name: &str) -> Vec<(String, Vec<&'static str>)> {
    let code: Vec<&str> =
        source.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let code = code.join("\n");
    let identifiers: Vec<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let entry = |header: &str| {
        let name = function_name(header)?;
        let is_unused = identifiers.iter().filter(|&&other| other == name).count() == 1;
        is_unused.then(|| (name.to_owned(), likely_stages(header, name, file_name)))
    };
    headers(&code).into_iter().filter_map(entry).collect()
}

/// The text before each `{` at the outermost level, from the end of the declaration before it.
fn headers(code: &str) -> Vec<&str> {
    let (mut headers, mut depth, mut start) = (Vec::new(), 0, 0);
    for (index, mark) in code.match_indices(['{', '}', ';']) {
        if mark == "{" && depth == 0 {
            headers.push(&code[start..index]);
        }
        depth += i32::from(mark == "{") - i32::from(mark == "}");
        start = index + 1;
    }
    headers
}

fn function_name(header: &str) -> Option<&str> {
    let mut rest = header.trim_start();
    while rest.starts_with('[') {
        rest = rest.split_once(']')?.1.trim_start();
    }
    let (before, _) = rest.split_once('(').filter(|(before, _)| !before.contains([':', '=']))?;
    before.split_whitespace().next_back()
}

fn likely_stages(header: &str, name: &str, file_name: &str) -> Vec<&'static str> {
    let header = header.to_lowercase();
    let attributes = [
        ("[shader(", "lib"),
        ("patchconstantfunc", "hs"),
        ("outputtopology", "ms"),
        ("maxvertexcount", "gs"),
        ("domain(", "ds"),
        ("numthreads", "cs"),
    ];
    if let Some(&(_, stage)) = attributes.iter().find(|(attribute, _)| header.contains(attribute)) {
        return if stage == "cs" { vec!["cs", "as"] } else { vec![stage] };
    }
    let names_vertex = |text: &str| text.contains("VS") || text.to_lowercase().contains("vertex");
    let names_pixel = |text: &str| text.contains("PS") || text.to_lowercase().contains("pixel");
    match name.to_lowercase().contains("main") {
        _ if header.contains("sv_target") => vec!["ps"],
        _ if names_vertex(name) => vec!["vs"],
        _ if names_pixel(name) => vec!["ps"],
        true if names_vertex(file_name) => vec!["vs", "ps"],
        true => vec!["ps", "vs"],
        false => vec![],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_the_functions_that_nothing_calls() {
        let source = "cbuffer C : register(b0) { float a; } float PSHelper() { return a; }
            [numthreads(8, 1, 1)] void blur() { if (a) { PSHelper(); } } V VSMain(I i) { }";
        assert_eq!(
            entries(source, ""),
            [("blur".into(), vec!["cs", "as"]), ("VSMain".into(), vec!["vs"])]
        );
    }

    #[test]
    fn a_run_line_is_made_to_give_a_container() {
        let line =
            "// RUN: %dxilver 1.6 | %dxc -Tps_6_0 -E f -fcgl %s -spirv -fvk-t-shift 1 0 2>&1 | x";
        assert_eq!(run_line(line), Some(words("-T ps_6_0 -E f")));
        assert_eq!(run_line("// RUN: %dxc -T vs_6_0 -P %s"), None);
    }

    #[test]
    fn braces_multiply() {
        assert_eq!(permutations("a{0,1} b{x,y}"), ["a0 bx", "a0 by", "a1 bx", "a1 by"]);
    }
}
