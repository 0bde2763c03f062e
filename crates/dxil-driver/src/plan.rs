//! What a command is to make, as plain data: shaders to compile, and outputs made from them.

mod single;

use std::ops::Range;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use dxil_cache::Key;
use dxil_db::internal::LocationFormat;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Failure, STANDARD_STREAM};

/// All that a command makes.
#[derive(Default)]
pub struct Plan {
    pub targets: Vec<Target>,
    /// The folders in which a new file may be a new target.
    pub searched: Vec<Utf8PathBuf>,
    pub configurations: Vec<Configuration>,
}

/// A ShaderMake configuration, as one command reads it.
pub struct Configuration {
    pub path: Utf8PathBuf,
    /// Of the options that decide which outputs it has.
    pub selection: Key,
    /// Its indices among the plan's targets.
    pub targets: Range<usize>,
}

/// Outputs, with the shaders that they are made from. Only a blob has more than one shader.
#[derive(Serialize)]
pub struct Target {
    pub shaders: Vec<Shader>,
    pub outputs: Vec<Output>,
}

/// One compilation. Its paths are as the user spelled them, as they appear in messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shader {
    pub input: Utf8PathBuf,
    /// The flags that bear on the result, but for `-I`, as on a command line.
    pub flags: Vec<String>,
    pub include_folders: Vec<String>,
    /// The flags that mean nothing to this compiler, but may to DXC if that stands in.
    pub dxc_flags: Vec<String>,
    /// What to produce.
    pub forms: Vec<Form>,
}

/// Something that compiling a shader can produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Container,
    Assembly,
    Bitcode,
    Ir,
    Embedded,
    RootSignatureText,
    Preprocessed,
    RootSignature,
    Reflection,
    Hash,
    DebugData,
    /// No file: what a later compile needs of this one, to skip the back end.
    Programs,
    PrivateData,
}

/// A file to write.
#[derive(Serialize)]
pub struct Output {
    pub path: Utf8PathBuf,
    pub recipe: Recipe,
}

/// How an output's bytes follow from its target's shaders; from the first, unless it says which.
#[derive(Serialize)]
pub enum Recipe {
    Product(Form),
    /// dxc's `-Fh`.
    Header {
        variable: String,
    },
    Depfile {
        target: String,
        empty_rules: bool,
        lists_folders: bool,
    },
    IncludeList,
    Messages(LocationFormat),
    /// The container of one of ShaderMake's permutations.
    Permutation {
        shader: usize,
        header: Option<ArrayHeader>,
    },
    /// The PDB of one of them.
    PermutationPdb {
        shader: usize,
    },
    /// All the containers, each under its key.
    Blob {
        keys: Vec<String>,
        header: Option<ArrayHeader>,
    },
}

/// Turns bytes into a C array in ShaderMake's manner.
#[derive(Serialize)]
pub struct ArrayHeader {
    pub comment: String,
    pub variable: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Hlsl,
    Ir,
    Bitcode,
    /// What was compiled earlier, as a flag says.
    Container,
}

/// As dxc's `-Fd` tells a folder from a file.
pub fn names_folder(path: &Utf8Path) -> bool {
    path.as_str().ends_with(['/', '\\'])
}

impl Plan {
    /// Two outputs with one path would overwrite each other in an order that varies.
    pub fn refuse_clashes(&self) -> Result<(), Failure> {
        let mut sources = FxHashMap::default();
        for target in &self.targets {
            let input = &target.shaders[0].input;
            for Output { path, .. } in &target.outputs {
                let is_file =
                    !matches!(path.as_str(), STANDARD_STREAM | "/dev/null" | "NUL" | "nul")
                        && !names_folder(path);
                if let Some(other) = sources.insert(identity(path), input).filter(|_| is_file) {
                    let whence = if other == input {
                        String::new()
                    } else {
                        format!(", from {other} and {input}")
                    };
                    let message = format!("{path} would be written twice{whence}");
                    return Err(Failure::error(message));
                }
            }
        }
        Ok(())
    }
}

/// What spellings of one file have in common. Windows and macOS ignore letter case by default.
fn identity(path: &Utf8Path) -> String {
    let parts = path.components().filter(|part| *part != Utf8Component::CurDir);
    let path = String::from(parts.collect::<Utf8PathBuf>());
    if cfg!(any(windows, target_os = "macos")) { path.to_lowercase() } else { path }
}

impl Language {
    pub fn of_ir_file(path: &Utf8Path) -> Option<Language> {
        match path.extension()? {
            extension if extension.eq_ignore_ascii_case("ll") => Some(Language::Ir),
            extension if extension.eq_ignore_ascii_case("bc") => Some(Language::Bitcode),
            _ => None,
        }
    }
}

impl Shader {
    /// HLSL goes by many extensions, so any file is HLSL that comes with a flag only HLSL needs.
    pub fn language(&self) -> Language {
        if self
            .flags
            .iter()
            .any(|flag| matches!(flag.as_str(), "-dumpbin" | "-link" | "-recompile"))
        {
            return Language::Container;
        }
        Language::of_ir_file(&self.input).unwrap_or_else(|| {
            let named_hlsl = self.input.extension().is_some_and(|name| name.starts_with("hlsl"));
            let has_profile = self.flags.iter().any(|flag| flag == "-T");
            let is_hlsl = named_hlsl || has_profile || self.forms.contains(&Form::Preprocessed);
            if is_hlsl { Language::Hlsl } else { Language::Ir }
        })
    }

    /// The files that its flags have the compiler read.
    pub fn named_files(&self) -> impl Iterator<Item = &str> {
        const FLAGS: [&str; 5] = [
            "-setrootsignature",
            "-verifyrootsignature",
            "-setprivate",
            "-import-binding-table",
            "--library",
        ];
        self.flags
            .array_windows()
            .filter(|[flag, _]| FLAGS.contains(&flag.as_str()))
            .map(|[_, path]| path.as_str())
    }

    /// The input as the compiler and its messages name it.
    pub fn path(&self) -> &str {
        if self.input == STANDARD_STREAM { "<stdin>" } else { self.input.as_str() }
    }

    /// Whether paths and line numbers reach a product.
    pub fn shows_positions(&self) -> bool {
        let wants_debug_data = self.flags.iter().any(|flag| flag == "-Zi" || flag == "-Zs");
        wants_debug_data || self.forms.contains(&Form::Preprocessed)
    }

    /// The input, with the flags that tell it from the input's other permutations.
    pub fn label(&self) -> String {
        let telling = self.flags.windows(2).filter(|pair| matches!(&*pair[0], "-T" | "-E" | "-D"));
        telling.flatten().fold(self.input.to_string(), |label, word| label + " " + word)
    }
}
