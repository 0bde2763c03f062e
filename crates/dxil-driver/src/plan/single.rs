//! Plans a single compile: one shader, and the outputs that dxc or llc would write for it.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Form, Language, Output, Plan, Recipe, Shader, Target, names_folder};
use crate::{Depfile, Failure, ParsedFlags, Request, STANDARD_STREAM};

impl Request {
    /// A plan of one target.
    pub fn plan(&self) -> Result<Plan, Failure> {
        let mut outputs = products(self)?;
        let asked = &self.outputs;
        let input = &self.shader.input;
        if let Some(depfile) = &asked.depfile {
            let first =
                outputs.first().map(|output| &output.path).filter(|path| *path != STANDARD_STREAM);
            let target =
                asked.depfile_target.clone().unwrap_or_else(|| first.unwrap_or(input).to_string());
            let path = match depfile {
                Depfile::At(path) => path.clone(),
                Depfile::BesideInput => input.with_extension("d"),
            };
            outputs.push(Output {
                path,
                recipe: Recipe::Depfile {
                    target,
                    empty_rules: asked.empty_rules,
                    lists_folders: asked.depends_on_folders,
                },
            });
        }
        if asked.lists_includes {
            outputs.insert(0, Output { path: STANDARD_STREAM.into(), recipe: Recipe::IncludeList });
        }
        if let Some(path) = asked.messages.clone() {
            outputs.push(Output { path, recipe: Recipe::Messages(self.settings.format) });
        }
        let mut shader = Shader { forms: forms(&outputs, &self.shader), ..self.shader.clone() };
        let debug_file =
            asked.parts.iter().find(|(form, path)| *form == Form::DebugData && !names_folder(path));
        shader.flags.splice(..0, debug_file.map(|(_, path)| format!("--debug-name={path}")));
        let plan =
            Plan { targets: vec![Target { shaders: vec![shader], outputs }], ..Plan::default() };
        plan.refuse_clashes().map_err(|failure| Failure::usage(failure.message))?;
        Ok(plan)
    }
}

/// The outputs that the compiler makes, the one that a build tool waits for first.
fn products(request: &Request) -> Result<Vec<Output>, Failure> {
    let (asked, input) = (&request.outputs, &request.shader.input);
    let product =
        |form, path: &Utf8PathBuf| Output { path: path.clone(), recipe: Recipe::Product(form) };
    if asked.preprocesses {
        let path = asked.preprocessed.as_ref().or(asked.main.as_ref()).cloned();
        return Ok(vec![product(Form::Preprocessed, &path.unwrap_or_else(|| beside(input, "i")))]);
    }
    let main_form = asked.form.unwrap_or(Form::Container);
    let mut outputs = Vec::from_iter(asked.main.as_ref().map(|path| product(main_form, path)));
    if let Some(path) = asked.header.clone() {
        let variable = match &asked.variable {
            Some(variable) => variable.clone(),
            None => ParsedFlags::parse(&request.shader.flags)?.header_variable(),
        };
        if !is_identifier(&variable) {
            return Err(Failure::usage(format!(
                "`{variable}` cannot name a variable in C; `-Vn` gives another name"
            )));
        }
        outputs.push(Output { path, recipe: Recipe::Header { variable } });
    }
    outputs.extend(asked.listing.as_ref().map(|path| product(Form::Assembly, path)));
    outputs.extend(asked.parts.iter().map(|(form, path)| product(*form, path)));

    let verifies = request.shader.flags.iter().any(|flag| flag == "-verifyrootsignature");
    let is_silent = outputs.is_empty() && asked.depfile.is_none() && !verifies;
    if asked.main.is_none() && (asked.form.is_some() || is_silent) {
        let is_like_dxc = asked.form.is_none()
            && matches!(request.shader.language(), Language::Hlsl | Language::Container);
        let form = if is_like_dxc { Form::Assembly } else { main_form };
        let path = match form {
            Form::Container => beside(input, "dxil"),
            Form::Bitcode => beside(input, "dxil.bc"),
            Form::Assembly if !is_like_dxc => beside(input, "s"),
            _ => STANDARD_STREAM.into(),
        };
        outputs.insert(0, product(form, &path));
    }
    Ok(outputs)
}

fn forms(outputs: &[Output], shader: &Shader) -> Vec<Form> {
    let mut forms = Vec::new();
    for output in outputs {
        match output.recipe {
            Recipe::Product(form) => forms.push(form),
            Recipe::Header { .. } => forms.extend([Form::Container, Form::Assembly]),
            _ => {}
        }
    }
    if forms.is_empty() && !outputs.is_empty() && shader.language() == Language::Hlsl {
        // Only the dependencies are wanted.
        forms.push(Form::Preprocessed);
    }
    forms.sort();
    forms.dedup();
    forms
}

fn beside(input: &Utf8Path, extension: &str) -> Utf8PathBuf {
    if input == STANDARD_STREAM { input.to_owned() } else { input.with_extension(extension) }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
