//! Plans a build from a ShaderMake configuration, with ShaderMake's options and output names.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use clap::{CommandFactory, FromArgMatches};
use dxil_cache::Key;
use dxil_driver::flags::{compiler_flags, split_words};
use dxil_driver::{
    ArrayHeader, Configuration, Failure, Files, Form, Output, Plan, Recipe, Shader, Target,
};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::permutations::{self, LineError};

/// The options of `build` that bear only on a configuration.
#[derive(Serialize, clap::Args)]
#[command(next_help_heading = "For a ShaderMake configuration", rename_all = "camelCase")]
pub struct ConfigOptions {
    /// Write each permutation's container (the default, if no other output is asked for)
    #[arg(short, long)]
    binary: bool,
    /// Write each permutation as a C header
    #[arg(long)]
    header: bool,
    /// Write one blob of all the permutations of a shader
    #[arg(short = 'B', long)]
    binary_blob: bool,
    /// Write that blob as a C header
    #[arg(short = 'H', long)]
    header_blob: bool,
    /// The shader model of the lines that name none
    #[arg(short = 'm', long, value_name = "6_N", default_value = "6_5")]
    shader_model: String,
    /// Where the sources are, from the configuration's folder
    #[arg(long, value_name = "DIR")]
    source_dir: Option<Utf8PathBuf>,
    /// Start `--sourceDir` and `-I` at the working folder, not at the configuration's
    #[arg(long)]
    ignore_config_dir: bool,
    /// Leave the sources' folders out of the outputs' paths
    #[arg(long)]
    flatten: bool,
    /// Write each permutation's PDB into the folder `PDB` beside its outputs
    #[arg(long = "PDB")]
    #[serde(skip)]
    pdb: bool,
}

/// What the command line says for every line.
pub struct Template<'a> {
    pub options: &'a ConfigOptions,
    pub defines: &'a [String],
    pub include_folders: &'a [Utf8PathBuf],
    /// Such as `-O3`.
    pub level: Option<u8>,
    /// dxc's flags.
    pub flags: &'a [String],
    pub out: &'a Utf8Path,
    pub extension: &'a str,
}

#[derive(clap::Parser)]
#[command(
    no_binary_name = true,
    disable_help_flag = true,
    args_override_self = true,
    rename_all = "camelCase"
)]
struct Line {
    source: String,
    #[arg(short = 'T', long, value_parser = ["vs", "ps", "gs", "hs", "ds", "cs", "ms", "as", "lib"])]
    profile: String,
    #[arg(short = 'E', long, default_value = "main")]
    entry_point: String,
    #[arg(short = 'D', long)]
    define: Vec<String>,
    #[arg(short, long)]
    output: Option<Utf8PathBuf>,
    #[arg(short = 'O', long)]
    optimization: Option<u8>,
    #[arg(short = 's', long, default_value = "", allow_hyphen_values = true)]
    output_suffix: String,
    #[arg(short = 'm', long)]
    shader_model: Option<String>,
    #[arg(long = "compilerOptionsDXIL", allow_hyphen_values = true)]
    dxil_options: Vec<String>,
    #[arg(long = "compilerOptionsSPIRV", allow_hyphen_values = true)]
    _spirv_options: Vec<String>,
}

/// The permutations that share a name.
#[derive(Default)]
struct Family {
    keys: Vec<String>,
    shaders: Vec<Shader>,
    /// For each key, its place in the lists above.
    places: BTreeMap<String, usize>,
}

impl Template<'_> {
    pub fn add(&self, files: &Files, config: &Utf8Path, plan: &mut Plan) -> Result<(), Failure> {
        let content = files.read(config);
        files.record(config, &content);
        let content =
            content.map_err(|error| Failure::error(format!("cannot read {config}: {error}")))?;
        let families = self.families(config, &dxil_db::decode(&content.bytes)).map_err(
            |LineError { line, message }| Failure {
                place: Some(format!("{config}:{line}:1")),
                ..Failure::error(message)
            },
        )?;
        let first = plan.targets.len();
        plan.targets
            .extend(families.into_iter().flat_map(|(name, family)| self.targets(&name, family)));
        // Only a define without a value is seen by `#ifdef`.
        let switches: BTreeSet<_> = self.defines.iter().filter(|it| !it.contains('=')).collect();
        let selection = Key::of(&dxil_driver::to_bytes(&(self.options, self.extension, switches)));
        let targets = first..plan.targets.len();
        plan.configurations.push(Configuration { path: config.to_owned(), selection, targets });
        Ok(())
    }

    fn families(
        &self,
        config: &Utf8Path,
        text: &str,
    ) -> Result<BTreeMap<String, Family>, LineError> {
        let root = config.parent().filter(|_| !self.options.ignore_config_dir).unwrap_or("".into());
        let mut grammar = Line::command();
        let mut families = BTreeMap::<String, Family>::new();
        let mut last = None::<(Vec<String>, Line, Shader)>;
        for permutation in permutations::read(text, self.defines)? {
            let fail = |message| LineError { line: permutation.line, message };
            let words = &permutation.words;
            let next = last.take().and_then(|(old, line, shader)| {
                line.redefined(&old, words).map(|line| (line.redefine(shader), line))
            });
            let (shader, line) = match next {
                Some(next) => next,
                None => {
                    let mut line = (grammar.try_get_matches_from_mut(words))
                        .and_then(|line| Line::from_arg_matches(&line))
                        .map_err(|error| fail(gist(&error)))?;
                    line.source = line.source.replace('\\', "/");
                    (self.shader(root, &line).map_err(|failure| fail(failure.message))?, line)
                }
            };
            let name = self.name(&line);
            let mut defines: Vec<_> = line.define.iter().map(String::as_str).collect();
            defines.sort_unstable();
            let family = families.entry(name.clone()).or_default();
            family
                .add(defines.join(" "), shader.clone(), self.wants_blob())
                .map_err(|why| fail(format!("{name} {why}")))?;
            last = Some((permutation.words, line, shader));
        }
        Ok(families)
    }

    fn shader(&self, root: &Utf8Path, line: &Line) -> Result<Shader, Failure> {
        let model = line.shader_model.as_ref().unwrap_or(&self.options.shader_model);
        let mut flags =
            vec![format!("-T{}_{model}", line.profile), "-E".to_owned(), line.entry_point.clone()];
        flags.extend(
            line.define
                .iter()
                .chain(self.defines)
                .flat_map(|define| ["-D".to_owned(), define.clone()]),
        );
        flags.push(match line.optimization.or(self.level).unwrap_or(3) {
            0 => "-Od".to_owned(),
            level => format!("-O{}", level.min(3)),
        });
        if !matches!(model.as_str(), "6_0" | "6_1") {
            flags.push("-enable-16bit-types".to_owned());
        }
        if self.options.pdb {
            // Permutations with equal code would otherwise write over each other's.
            flags.extend(["-Zi", "-Zss"].map(String::from));
        }
        flags.extend_from_slice(self.flags);
        flags.extend(line.dxil_options.iter().flat_map(|options| split_words(options)));

        let mut shader = compiler_flags(&flags)?.shader;
        shader
            .include_folders
            .splice(..0, self.include_folders.iter().map(|folder| root.join(folder).into()));
        shader.input =
            root.iter().chain(self.options.source_dir.iter().map(|it| it.as_str())).collect();
        shader.input.push(&line.source);
        shader.forms = vec![Form::Container];
        shader.forms.extend(self.options.pdb.then_some(Form::DebugData));
        Ok(shader)
    }

    /// The outputs' path without an extension.
    fn name(&self, line: &Line) -> String {
        let source = Utf8Path::new(&line.source).with_extension("");
        let inner: Utf8PathBuf = if self.options.flatten || line.output.is_some() {
            source.file_name().into_iter().collect()
        } else {
            source
                .components()
                .skip_while(|part| !matches!(part, Utf8Component::Normal(_)))
                .collect()
        };
        let folder = self.out.join(line.output.as_deref().unwrap_or("".into()));
        let entry = if line.entry_point == "main" {
            String::new()
        } else {
            format!("_{}", line.entry_point)
        };
        format!("{}{entry}{}", folder.join(inner), line.output_suffix)
    }

    fn wants_blob(&self) -> bool {
        self.options.binary_blob || self.options.header_blob
    }

    fn targets(&self, name: &str, Family { keys, shaders, .. }: Family) -> Vec<Target> {
        let &ConfigOptions { binary, header, binary_blob, header_blob, .. } = self.options;
        let names = permutation_names(name, &keys);
        if !self.wants_blob() || keys == [""] {
            let wanted = [binary || binary_blob || !(header || header_blob), header || header_blob];
            let target = |((key, name), shader): ((String, String), Shader)| Target {
                shaders: vec![shader],
                outputs: self.permutation_outputs(&name, &key, 0, wanted),
            };
            return keys.into_iter().zip(names).zip(shaders).map(target).collect();
        }
        let blob = |header| Recipe::Blob { keys: keys.clone(), header };
        let mut outputs = self.outputs(name, "", [binary_blob, header_blob], blob);
        for (index, (key, name)) in keys.iter().zip(&names).enumerate() {
            outputs.extend(self.permutation_outputs(name, key, index, [binary, header]));
        }
        vec![Target { shaders, outputs }]
    }

    fn permutation_outputs(
        &self,
        name: &str,
        key: &str,
        shader: usize,
        wanted: [bool; 2],
    ) -> Vec<Output> {
        let mut outputs =
            self.outputs(name, key, wanted, |header| Recipe::Permutation { shader, header });
        if self.options.pdb {
            let path = Utf8Path::new(name).with_file_name("PDB/");
            outputs.push(Output { path, recipe: Recipe::PermutationPdb { shader } });
        }
        outputs
    }

    fn outputs(
        &self,
        name: &str,
        comment: &str,
        [binary, header]: [bool; 2],
        recipe: impl Fn(Option<ArrayHeader>) -> Recipe,
    ) -> Vec<Output> {
        let path = format!("{name}{}", self.extension);
        let header = header.then(|| {
            let file = Utf8Path::new(name).file_name().unwrap_or_default();
            let variable =
                format!("g_{}_dxil", file.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            let header = ArrayHeader { comment: comment.to_owned(), variable };
            Output { path: format!("{path}.h").into(), recipe: recipe(Some(header)) }
        });
        binary
            .then(|| Output { path: path.into(), recipe: recipe(None) })
            .into_iter()
            .chain(header)
            .collect()
    }
}

impl Line {
    /// What `words` say, if they differ from this line's `old` ones only in what follows a `-D`.
    /// That is how most permutations differ, and it spares them the parsers.
    fn redefined(mut self, old: &[String], words: &[String]) -> Option<Line> {
        let is_value = |word: &String| !word.is_empty() && !word.starts_with(['-', '=']);
        let mut defines = self.define.iter_mut();
        for (at, (before, word)) in old.iter().zip(words).enumerate() {
            match &old[..at] {
                [.., value, flag] if flag == "-D" && is_value(value) && is_value(word) => {
                    defines.next().filter(|define| *define == before)?.clone_from(word);
                }
                _ => (before == word).then_some(())?,
            }
        }
        (old.len() == words.len() && defines.next().is_none()).then_some(self)
    }

    /// Gives the shader of a line that was [`redefined`](Line::redefined) its new defines.
    fn redefine(&self, mut shader: Shader) -> Shader {
        // They follow `-T`, `-E` and the values of those.
        let values = shader.flags.iter_mut().skip(5).step_by(2);
        values.zip(&self.define).for_each(|(value, define)| value.clone_from(define));
        shader
    }
}

impl Family {
    /// An error completes a sentence that begins with the family's name.
    fn add(&mut self, key: String, shader: Shader, is_blob: bool) -> Result<(), &'static str> {
        match self.places.get(&key) {
            Some(&place) if self.shaders[place] == shader => return Ok(()),
            Some(_) => {
                return Err(
                    "is also made by an earlier line with these defines; `-s SUFFIX` tells them apart",
                );
            }
            None => {}
        }
        if is_blob && self.keys.first().is_some_and(|first| first.is_empty() || key.is_empty()) {
            return Err("cannot be a blob, as one of its permutations has no defines");
        }
        self.places.insert(key.clone(), self.keys.len());
        self.keys.push(key);
        self.shaders.push(shader);
        Ok(())
    }
}

/// `family` with eight hex digits of each key's hash. A key whose digits an earlier one has takes
/// those of the hash's hash, until they are nobody's.
fn permutation_names(family: &str, keys: &[String]) -> Vec<String> {
    let digits =
        |hash: &Key| u32::from_be_bytes(*hash.as_ref().first_chunk().expect("it has 32 bytes"));
    let hashes: Vec<_> = keys.iter().map(|key| Key::of(key.as_bytes())).collect();
    let (wanted, mut taken): (FxHashSet<_>, FxHashSet<_>) =
        (hashes.iter().map(digits).collect(), Default::default());
    let name = |(key, mut hash): (&String, Key)| {
        if key.is_empty() {
            return family.to_owned();
        }
        let mut is_free = taken.insert(digits(&hash));
        while !is_free {
            hash = Key::of(hash.as_ref());
            is_free = !wanted.contains(&digits(&hash)) && taken.insert(digits(&hash));
        }
        format!("{family}_{:08X}", digits(&hash))
    };
    keys.iter().zip(hashes).map(name).collect()
}

/// The first paragraph of clap's message, on one line.
fn gist(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_permutation_that_collides_gets_other_digits() {
        let keys: Vec<_> = (0..200_000).map(|value| format!("A={value}")).collect();
        let names = permutation_names("a", &keys);
        assert_eq!(names.iter().collect::<FxHashSet<_>>().len(), keys.len());
        let mut plain = FxHashSet::default();
        for (key, name) in keys.iter().zip(&names) {
            let own = format!("a_{}", Key::of(key.as_bytes()).to_string()[..8].to_uppercase());
            assert_eq!(own == *name, plain.insert(own.clone()), "{key}");
        }
        assert!(plain.len() < keys.len(), "some collide");
    }
}
