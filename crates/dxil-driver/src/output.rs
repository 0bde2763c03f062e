//! Turns what was compiled into the bytes of an output file.

mod c_header;
mod depfile;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_container::read::Container;
use dxil_db::Diagnostic;
use dxil_db::internal::Style;
use rustc_hash::FxHashSet;

use crate::plan::names_folder;
use crate::{ArrayHeader, Aspect, Dependency, Files, Form, Outcome, Output, Recipe, Target};

/// `outcomes` match `target.shaders`. Returns `None` if a shader that is needed has failed.
pub fn render<'a>(
    recipe: &Recipe,
    target: &Target,
    outcomes: &[&'a Outcome],
    files: &Files,
) -> Option<Vec<u8>> {
    let first = outcomes[0];
    let headers = || distinct(first.dependencies.iter().filter_map(Dependency::source));
    Some(match recipe {
        Recipe::Product(form) => first.product(*form)?.to_vec(),
        Recipe::Header { variable } => {
            let listing = String::from_utf8_lossy(first.product(Form::Assembly)?);
            c_header::dxc(variable, &listing, first.product(Form::Container)?).into_bytes()
        }
        Recipe::Depfile { .. } | Recipe::IncludeList if !first.succeeded() => return None,
        Recipe::Depfile { target: name, empty_rules, lists_folders } => {
            let path = |it: &'a Dependency| match (&it.aspect, it.content) {
                (Aspect::Content | Aspect::Tool, Some(_)) => Some(&*it.path),
                (Aspect::Content, None) if *lists_folders => Some(files.nearest_folder(&it.path)),
                _ => None,
            };
            let paths: Vec<_> = distinct(first.dependencies.iter().filter_map(path)).collect();
            let mut text = depfile::render(name, &target.shaders[0].input, &paths, *empty_rules);
            if first.has_unknown_inputs {
                text = depfile::never_up_to_date(&text);
            }
            text.into_bytes()
        }
        Recipe::IncludeList => {
            headers().map(|path| format!("; Opening file [{path}]\n")).collect::<String>().into()
        }
        Recipe::Messages(format) => {
            let style = Style { format: *format, color: false };
            let render = |diagnostic: &Diagnostic| diagnostic.render(style) + "\n";
            first.diagnostics.iter().map(render).collect::<String>().into_bytes()
        }
        Recipe::Permutation { shader, header } => {
            wrap(outcomes[*shader].product(Form::Container)?.to_vec(), header.as_ref())
        }
        Recipe::PermutationPdb { shader } => outcomes[*shader].product(Form::DebugData)?.to_vec(),
        Recipe::Blob { keys, header } => wrap(blob(keys, outcomes)?, header.as_ref()),
    })
}

/// Where an output goes. Debug data in a folder has the name that it or its container gives.
pub fn path(output: &Output, outcomes: &[&Outcome]) -> Utf8PathBuf {
    let outcome = match output.recipe {
        Recipe::Product(Form::DebugData) if names_folder(&output.path) => outcomes[0],
        Recipe::PermutationPdb { shader } => outcomes[shader],
        _ => return output.path.clone(),
    };
    let name_in = |form| debug_name(outcome.product(form)?);
    let name = name_in(Form::DebugData).or_else(|| name_in(Form::Container)).unwrap_or_default();
    let folder = Utf8PathBuf::from(output.path.as_str().replace('\\', "/"));
    folder.join(Utf8Path::new(&name).file_name().unwrap_or_default())
}

/// The name that a container gives its PDB, or a PDB itself.
pub fn debug_name(bytes: &[u8]) -> Option<String> {
    Container::parse(&dxil_container::pdb::unwrap(bytes).ok()?).ok()?.debug_name().ok()?
}

fn distinct<'a>(paths: impl Iterator<Item = &'a Utf8Path>) -> impl Iterator<Item = &'a Utf8Path> {
    let mut seen = FxHashSet::default();
    paths.filter(move |path| seen.insert(path.as_str()))
}

/// ShaderMake's file of permutations.
fn blob(keys: &[String], outcomes: &[&Outcome]) -> Option<Vec<u8>> {
    let mut blob = b"NVSP".to_vec();
    for (key, outcome) in keys.iter().zip(outcomes) {
        let container = outcome.product(Form::Container)?;
        blob.extend((key.len() as u32).to_le_bytes());
        blob.extend((container.len() as u32).to_le_bytes());
        blob.extend(key.as_bytes());
        blob.extend(container);
    }
    Some(blob)
}

fn wrap(bytes: Vec<u8>, header: Option<&ArrayHeader>) -> Vec<u8> {
    match header {
        Some(header) => c_header::shadermake(header, &bytes).into_bytes(),
        None => bytes,
    }
}
