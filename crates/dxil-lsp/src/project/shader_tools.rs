//! `shadertoolsconfig.json`, the file that HLSL Tools for Visual Studio introduced.

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::buffers::disk;

pub const NAME: &str = "shadertoolsconfig.json";

/// What all those above a file say together. In each list the nearest comes first.
#[derive(Default)]
pub struct ShaderTools {
    pub defines: Vec<(String, String)>,
    pub include_folders: Vec<String>,
    pub mappings: Vec<(String, String)>,
    pub complaint: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    root: bool,
    #[serde(rename = "hlsl.preprocessorDefinitions")]
    defines: Map<String, Value>,
    #[serde(rename = "hlsl.additionalIncludeDirectories")]
    include_folders: Vec<String>,
    #[serde(rename = "hlsl.virtualDirectoryMappings")]
    mappings: std::collections::BTreeMap<String, String>,
}

impl ShaderTools {
    pub fn above(path: &Utf8Path) -> ShaderTools {
        let (files, mut tools) = (disk(), ShaderTools::default());
        for folder in path.ancestors().skip(1) {
            let path = folder.join(NAME);
            let Ok(content) = files.read(&path) else { continue };
            let mut text = content.text().to_string();
            // What it cannot strip, the parser reports.
            _ = json_strip_comments::strip(&mut text);
            match serde_json::from_str(&text) {
                Ok(file) => {
                    if tools.add(folder, file) {
                        break;
                    }
                }
                Err(error) => tools.complaint = Some(format!("{path} is ignored: {error}")),
            }
        }
        tools
    }

    /// Returns whether it is the last.
    fn add(&mut self, folder: &Utf8Path, file: File) -> bool {
        for (name, value) in file.defines {
            if self.defines.iter().all(|it| it.0 != name) {
                self.defines
                    .push((name, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
            }
        }
        let full = |path: &String| folder.join(path.replace('\\', "/")).into_string();
        self.include_folders.extend(file.include_folders.iter().map(full));
        // Of two virtual folders, one within the other, the inner sorts last and must win.
        self.mappings
            .extend(file.mappings.iter().rev().map(|(name, path)| (name.clone(), full(path))));
        file.root
    }
}
