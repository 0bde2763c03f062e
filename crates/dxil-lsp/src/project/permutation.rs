//! One way to compile one main file.

use std::borrow::Cow;

use dxil_db::{Code, Diagnostic};
use dxil_driver::{ParsedFlags, Shader};
use rustc_hash::FxHashSet;

use super::shader_tools::ShaderTools;

#[derive(Clone, Debug, PartialEq)]
pub struct Permutation {
    /// Its paths are absolute.
    pub shader: Shader,
    /// The folder behind each virtual one.
    mappings: Vec<(String, String)>,
    /// Why a configuration could not be read.
    pub complaint: Option<String>,
}

impl Permutation {
    pub(super) fn new(own: &Shader, common: &Shader, tools: &ShaderTools) -> Permutation {
        let mut shader = own.clone();
        shader.flags.extend_from_slice(&common.flags);
        // The build's own value wins.
        let given = Vec::from_iter(
            defines(&shader).map(|it| it.split('=').next().unwrap_or(it).to_owned()),
        );
        let more = tools.defines.iter().filter(|(name, _)| !given.contains(name));
        shader
            .flags
            .extend(more.flat_map(|(name, value)| ["-D".to_owned(), format!("{name}={value}")]));
        shader
            .include_folders
            .extend(common.include_folders.iter().chain(&tools.include_folders).cloned());
        Permutation { shader, mappings: tools.mappings.clone(), complaint: tools.complaint.clone() }
    }

    /// For one that starts with `-T` and its value.
    pub(super) fn with_entry(&self, profile: &str, entry: &str) -> Permutation {
        let mut other = self.clone();
        other.shader.flags.splice(1..2, [profile, "-E", entry].map(str::to_owned));
        other
    }

    pub fn flags(&self) -> Result<ParsedFlags, Box<Diagnostic>> {
        let mut flags =
            ParsedFlags::for_shader(&self.shader).map_err(|it| Code::OPTIONS.error(it.message))?;
        // Messages must point into the buffer, whatever it says that it came from.
        flags.options.hlsl.ignore_line_directives = true;
        (flags.options.debug_info, flags.options.threads) = (None, 1);
        Ok(flags)
    }

    /// Where an include that was sought at `path` really is.
    pub fn real_path<'p>(&self, path: &'p str) -> Cow<'p, str> {
        let mapped = self.mappings.iter().find_map(|(name, folder)| {
            let rest = path.strip_prefix(name.trim_end_matches('/'))?.strip_prefix('/')?;
            Some(format!("{folder}/{rest}"))
        });
        mapped.map_or(path.into(), Cow::Owned)
    }

    /// The file's name, with the flags that tell its permutations apart.
    pub fn label(&self) -> String {
        let Shader { input, flags, .. } = &self.shader;
        Shader {
            input: input.file_name().unwrap_or_default().into(),
            flags: flags.clone(),
            ..Shader::default()
        }
        .label()
    }

    /// Its profile, its entry and its defines.
    pub fn choices(&self) -> impl Iterator<Item = &[String]> {
        self.shader.flags.windows(2).filter(|it| matches!(&*it[0], "-T" | "-E" | "-D"))
    }
}

fn defines(shader: &Shader) -> impl Iterator<Item = &str> {
    shader.flags.windows(2).filter(|it| it[0] == "-D").map(|it| &*it[1])
}

/// The indices of all, or among very many, of enough to have each pair of their choices once.
pub fn covering(all: &[Permutation]) -> Vec<usize> {
    const FEW: usize = 64;
    let mut seen = FxHashSet::default();
    let mut has_new_pair = |index: usize| {
        let (choices, before) = (Vec::from_iter(all[index].choices()), seen.len());
        seen.extend(
            (0..choices.len())
                .flat_map(|a| choices[..=a].iter().map(move |&b| (a, b)))
                .map(|(a, b)| (choices[a], b)),
        );
        seen.len() > before
    };
    (0..all.len()).filter(|&it| all.len() <= FEW || has_new_pair(it)).collect()
}
