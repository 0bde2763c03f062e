//! What the command line tells the preprocessor, and the macros that follow from it.

use std::fmt::Write;

use crate::SourceFile;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// Names and values. A name may have parameters; `-D X` has the value `1`.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<String>,
    /// The stage's number in DXIL: 0 for pixel, 1 for vertex, 5 for compute, 6 for a library.
    pub stage: u32,
    pub shader_model: (u32, u32),
    /// 2016, 2017, 2018, 2021, or 2029 for 202x.
    pub hlsl_version: u32,
    pub native_16bit: bool,
    /// `-flegacy-macro-expansion`: the operands of `##` are expanded first.
    pub legacy_macro_expansion: bool,
    /// `-rootsig-define`, or the entry of a `rootsig_1_x` profile.
    pub root_signature_macro: Option<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            defines: Vec::new(),
            include_dirs: Vec::new(),
            stage: 6,
            shader_model: (6, 3),
            hlsl_version: 2021,
            native_16bit: false,
            legacy_macro_expansion: false,
            root_signature_macro: None,
        }
    }
}

/// Headers test the compiler's version for features, so this is the DXC whose language we take.
const PREDEFINED: &str = "\
#define __hlsl_dx_compiler 1
#define __llvm__ 1
#define __clang__ 1
#define __clang_major__ 3
#define __clang_minor__ 7
#define __clang_patchlevel__ 0
#define __DXC_VERSION_MAJOR 1
#define __DXC_VERSION_MINOR 8
#define __DXC_VERSION_RELEASE 2505
#define __DXC_VERSION_COMMITS 0
#define __SHADER_STAGE_PIXEL 0
#define __SHADER_STAGE_VERTEX 1
#define __SHADER_STAGE_GEOMETRY 2
#define __SHADER_STAGE_HULL 3
#define __SHADER_STAGE_DOMAIN 4
#define __SHADER_STAGE_COMPUTE 5
#define __SHADER_STAGE_LIBRARY 6
#define __SHADER_STAGE_MESH 13
#define __SHADER_STAGE_AMPLIFICATION 14
";

impl Options {
    /// The `#define` lines that are read before the main file.
    pub(super) fn as_source(&self) -> SourceFile {
        let mut text = String::from(PREDEFINED);
        let mut define = |name: &str, value: &dyn std::fmt::Display| {
            // The blank line keeps a final backslash from swallowing the next definition.
            _ = writeln!(text, "#define {name} {value}\n");
        };
        define("__HLSL_VERSION", &self.hlsl_version);
        define("__SHADER_TARGET_STAGE", &self.stage);
        define("__SHADER_TARGET_MAJOR", &self.shader_model.0);
        define("__SHADER_TARGET_MINOR", &self.shader_model.1);
        if self.native_16bit {
            define("__HLSL_ENABLE_16_BIT", &1);
        }
        for (name, value) in &self.defines {
            define(first_line(name), &first_line(value));
        }
        SourceFile::new(text)
    }
}

fn first_line(text: &str) -> &str {
    text.split(['\n', '\r']).next().unwrap_or(text)
}
