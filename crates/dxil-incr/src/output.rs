//! Turns what was compiled into the bytes of an output file.

mod c_header;
mod depfile;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_container::read::Container;

use crate::compile::Outcome;
use crate::plan::{ArrayHeader, Form, Output, Recipe, Target, names_folder};
use dxil_db::{Diagnostic, Style};

/// `outcomes` match `target.shaders`. Returns `None` if a shader that is needed has failed.
pub fn render(recipe: &Recipe, target: &Target, outcomes: &[&Outcome]) -> Option<Vec<u8>> {
    let first = outcomes[0];
    let headers =
        || first.reads.iter().filter(|read| read.content.is_some()).map(|read| &*read.path);
    Some(match recipe {
        Recipe::Product(form) => first.product(*form)?.to_vec(),
        Recipe::Header { variable } => {
            let listing = String::from_utf8_lossy(first.product(Form::Assembly)?);
            c_header::dxc(variable, &listing, first.product(Form::Container)?).into_bytes()
        }
        Recipe::Depfile { .. } | Recipe::IncludeList if !first.succeeded() => return None,
        Recipe::Depfile { target: name, empty_rules } => {
            let headers: Vec<&Utf8Path> = headers().collect();
            depfile::render(name, &target.shaders[0].input, &headers, *empty_rules).into_bytes()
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
        Recipe::Blob { keys, header } => wrap(blob(keys, outcomes)?, header.as_ref()),
    })
}

/// Where `bytes` go. Debug data in a folder is named by what it holds.
pub fn path(output: &Output, bytes: &[u8]) -> Utf8PathBuf {
    if !matches!(output.recipe, Recipe::Product(Form::DebugData)) || !names_folder(&output.path) {
        return output.path.clone();
    }
    let name = Container::parse(bytes).ok().and_then(|container| container.debug_name().ok()?);
    let folder = Utf8PathBuf::from(output.path.as_str().replace('\\', "/"));
    folder.join(name.unwrap_or_default())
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
