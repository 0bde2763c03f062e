//! Plans a build of files and folders: each IR file becomes `OUT/<same path>.dxil`.

#![expect(clippy::disallowed_methods, reason = "each build searches anew, and so needs no record")]

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_driver::{Failure, Form, Language, Output, Plan, Recipe, Shader, Target};
use walkdir::{DirEntry, WalkDir};

/// What all the files of a build have in common.
pub struct Template<'a> {
    pub shader: Shader,
    pub out: &'a Utf8Path,
    pub extension: &'a str,
}

impl Template<'_> {
    /// Adds a target for `input`, or for each IR file under it if it is a folder.
    pub fn add(&self, base: &Path, input: &Utf8Path, plan: &mut Plan) -> Result<(), Failure> {
        let root = base.join(input);
        if !root.is_dir() {
            let name = input.file_name().unwrap_or_default();
            plan.targets.push(self.target(input.to_owned(), name.into()));
            return Ok(());
        }
        let first = plan.targets.len();
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if is_harmless(&error) => continue,
                Err(error) => {
                    return Err(Failure::error(format!("cannot search {input}: {error}")));
                }
            };
            let inner = entry.path().strip_prefix(&root).expect("the walk stays under its root");
            let spelled = inner.to_string_lossy();
            let is_folder = entry.file_type().is_dir();
            if !is_folder && Language::of_ir_file(Utf8Path::new(&spelled)).is_none() {
                continue;
            }
            let Some(inner) = Utf8Path::from_path(inner) else {
                return Err(Failure::error(format!("the name {input}/{spelled} is not UTF-8")));
            };
            if is_folder {
                plan.searched.push(input.join(inner));
            } else {
                plan.targets.push(self.target(input.join(inner), inner));
            }
        }
        let name = |target: &Target| target.shaders[0].input.as_str().to_owned();
        plan.targets[first..].sort_by_cached_key(name);
        Ok(())
    }

    fn target(&self, input: Utf8PathBuf, inner: &Utf8Path) -> Target {
        let mut path = self.out.join(inner.with_extension("")).into_string();
        path.push_str(self.extension);
        let shader = Shader { input, forms: vec![Form::Container], ..self.shader.clone() };
        let output = Output { path: path.into(), recipe: Recipe::Product(Form::Container) };
        Target { shaders: vec![shader], outputs: vec![output] }
    }
}

/// Such as `.git`, an editor's lock file, or the `._name.ll` that macOS adds to an archive.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// A link that leads nowhere or in a circle, or a folder deleted just now.
fn is_harmless(error: &walkdir::Error) -> bool {
    error.io_error().is_none_or(|error| error.kind() == std::io::ErrorKind::NotFound)
}
