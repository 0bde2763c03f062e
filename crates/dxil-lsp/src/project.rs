//! How the project compiles its shaders: from the client's settings, from ShaderMake configurations,
//! and from `shadertoolsconfig.json`. Where none names a file, its flags are guessed.

mod index;
mod permutation;
mod shader_tools;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_db::internal::SharedDatabase;
use dxil_driver::flags::{compiler_flags, split_words};
use dxil_driver::{Dependency, Failure, Files, Language, Shader};
use dxil_spec::{ShaderModel, Stage, Target};
use serde::Deserialize;

use self::index::Index;
pub use self::index::watched_patterns;
pub use self::permutation::{Permutation, covering};
use self::shader_tools::ShaderTools;
use crate::analysis::{Analysis, Reading};
use crate::buffers::{Buffers, FileId};

/// The shaders that a command line of the program compiles. It reads through these files.
pub type Planner = dyn Fn(&Files, Vec<String>) -> Result<Vec<Shader>, Failure> + Sync;

/// What the client says under `dxil-incr`.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The program's command lines, from the workspace's folder.
    commands: Vec<Words>,
    /// For every shader.
    flags: Words,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged)]
enum Words {
    Line(String),
    List(Vec<String>),
}

#[derive(Default)]
pub struct Project {
    /// The permutations of each main file.
    configured: BTreeMap<FileId, Vec<Shader>>,
    /// What the settings add to each shader.
    common: Shader,
    /// The configurations that were read.
    dependencies: Vec<Dependency>,
    pub index: Index,
    /// What is wrong with the settings or a configuration.
    pub complaints: Vec<String>,
}

impl Default for Words {
    fn default() -> Words {
        Words::List(Vec::new())
    }
}

impl Words {
    fn split(&self) -> Vec<String> {
        match self {
            Words::Line(line) => split_words(line),
            Words::List(words) => words.clone(),
        }
    }
}

impl Project {
    pub fn load(
        roots: &[Utf8PathBuf],
        settings: &Settings,
        buffers: &Buffers,
        planner: &Planner,
    ) -> Project {
        let mut project = Project { index: Index::walk(roots), ..Project::default() };
        let root = roots.first().map_or("".into(), Utf8PathBuf::as_path);
        match compiler_flags(&settings.flags.split()) {
            Ok(request) => project.common = rooted(root, request.shader),
            Err(failure) => project.complaints.push(format!("in `flags`: {}", failure.message)),
        }
        let found = project.index.configurations.iter().filter(|_| settings.commands.is_empty());
        let found = found.map(|it| vec!["build".to_owned(), it.to_string()]);
        for command in Vec::from_iter(settings.commands.iter().map(Words::split).chain(found)) {
            let (files, line) = (Files::new(root.as_std_path()), command.join(" "));
            match planner(&files, command) {
                Ok(shaders) => project.add(root, shaders, buffers),
                Err(Failure { place, message, .. }) => {
                    project
                        .complaints
                        .push(format!("{}: {message}", place.unwrap_or(format!("in `{line}`"))));
                }
            }
            let read = files.examined().into_iter().map(|it| root.join(it));
            project
                .dependencies
                .extend(read.map(|it| files.dependency(dxil_driver::Aspect::Content, it)));
        }
        project
    }

    fn add(&mut self, root: &Utf8Path, shaders: Vec<Shader>, buffers: &Buffers) {
        let is_program = |it: &Shader| {
            it.language() == Language::Hlsl && !it.flags.iter().any(|it| it.starts_with("rootsig_"))
        };
        for shader in shaders.into_iter().filter(is_program).map(|it| rooted(root, it)) {
            let permutations =
                self.configured.entry(buffers.id(shader.input.as_str())).or_default();
            if permutations.is_empty() {
                self.index.add(&shader.input);
            }
            permutations.push(shader);
        }
    }

    /// Whether a configuration has changed since it was read.
    pub fn is_stale(&self) -> bool {
        let files = crate::buffers::disk();
        !self.dependencies.iter().all(|it| files.confirms(it))
    }

    pub fn is_configured(&self, file: &FileId) -> bool {
        self.configured.contains_key(file)
    }

    /// The ways to compile the file at `path` as a shader. There are none for what seems a header.
    pub fn permutations(
        &self,
        path: &Utf8Path,
        buffers: &Buffers,
        database: &SharedDatabase,
    ) -> Vec<Permutation> {
        if let Some(shaders) = self.configured.get(&buffers.id(path.as_str())) {
            let tools = ShaderTools::above(path);
            return shaders.iter().map(|it| Permutation::new(it, &self.common, &tools)).collect();
        }
        let library = (!index::is_header(path)).then(|| self.alone(path, buffers));
        let analysis =
            library.and_then(|it| Analysis::new(database, buffers, &it, Reading::Mended).ok());
        let Some(Analysis { unit, permutation, .. }) = analysis else { return Vec::new() };
        let names = |flag: &str| self.common.flags.iter().any(|it| it == flag);
        if names("-T") {
            return vec![permutation];
        }
        let entries = dxil_hlsl::ide::entries(&unit).into_iter();
        let mut all = Vec::from_iter(
            entries.map(|(entry, stage)| permutation.with_entry(&profile(stage), entry.as_str())),
        );
        let has = |word: &str| unit.source.tokens().iter().any(|it| it.text.as_str() == word);
        all.extend((has("shader") || has("export")).then_some(permutation));
        all
    }

    /// As a library, which needs no entry.
    pub fn alone(&self, path: &Utf8Path, buffers: &Buffers) -> Permutation {
        let mut flags = vec!["-T".to_owned(), profile(Stage::Library)];
        let text = buffers.text(path).unwrap_or_default();
        if ["float16_t", "int16_t"].iter().any(|it| text.contains(it)) {
            flags.push("-enable-16bit-types".to_owned());
        }
        let shader = Shader { input: path.to_owned(), flags, ..Shader::default() };
        Permutation::new(&shader, &self.common, &ShaderTools::above(path))
    }

    /// The files that may include the one at `path`, and may be shaders: the open ones, and then
    /// those that the text of `#include` lines leads to, the configured first.
    pub fn includers(&self, path: &Utf8Path, buffers: &Buffers) -> Vec<Utf8PathBuf> {
        let open = buffers.open.values().map(|it| it.path.clone());
        let keyed = open.chain(self.index.includers(path, buffers)).filter_map(|path| {
            let id = buffers.id(path.as_str());
            let rank = (!buffers.open.contains_key(&id), !self.is_configured(&id));
            (!rank.1 || !index::is_header(&path)).then_some(((rank, id), path))
        });
        let own = buffers.id(path.as_str());
        BTreeMap::from_iter(keyed.filter(|((_, id), _)| *id != own)).into_values().collect()
    }
}

fn profile(stage: Stage) -> String {
    Target { stage, model: ShaderModel::V6_9 }.to_string()
}

fn rooted(root: &Utf8Path, mut shader: Shader) -> Shader {
    shader.input = root.join(&shader.input);
    shader.include_folders.iter_mut().for_each(|it| *it = root.join(&*it).into());
    shader
}
