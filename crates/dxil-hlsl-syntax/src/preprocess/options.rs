//! What the command line tells the preprocessor, and the macros that follow from it.

use std::fmt::Write;

use crate::SourceFile;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PreprocessOptions {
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
    pub ignore_line_directives: bool,
    /// `-rootsig-define`, or the entry of a `rootsig_1_x` profile.
    pub root_signature_macro: Option<String>,
}

impl Default for PreprocessOptions {
    fn default() -> PreprocessOptions {
        PreprocessOptions {
            defines: Vec::new(),
            include_dirs: Vec::new(),
            stage: 6,
            shader_model: (6, 3),
            hlsl_version: 2021,
            native_16bit: false,
            legacy_macro_expansion: false,
            ignore_line_directives: false,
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
#define __DXC_VERSION_MINOR 9
#define __DXC_VERSION_RELEASE 2602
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
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 1
#define __GXX_ABI_VERSION 1002
#define __LITTLE_ENDIAN__ 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ 1234
#define __FLT_RADIX__ 2
#define __FLT_DENORM_MIN__ 1.40129846e-45F
#define __FLT_HAS_DENORM__ 1
#define __FLT_HAS_INFINITY__ 1
#define __FLT_HAS_QUIET_NAN__ 1
#define __FLT_DIG__ 6
#define __FLT_MANT_DIG__ 24
#define __FLT_EPSILON__ 1.19209290e-7F
#define __FLT_MIN__ 1.17549435e-38F
#define __FLT_MIN_EXP__ (-125)
#define __FLT_MIN_10_EXP__ (-37)
#define __FLT_MAX__ 3.40282347e+38F
#define __FLT_MAX_EXP__ 128
#define __FLT_MAX_10_EXP__ 38
#define __DBL_DENORM_MIN__ 4.9406564584124654e-324
#define __DBL_HAS_DENORM__ 1
#define __DBL_HAS_INFINITY__ 1
#define __DBL_HAS_QUIET_NAN__ 1
#define __DBL_DIG__ 15
#define __DBL_MANT_DIG__ 53
#define __DBL_EPSILON__ 2.2204460492503131e-16
#define __DBL_MIN__ 2.2250738585072014e-308
#define __DBL_MIN_EXP__ (-1021)
#define __DBL_MIN_10_EXP__ (-307)
#define __DBL_MAX__ 1.7976931348623157e+308
#define __DBL_MAX_EXP__ 1024
#define __DBL_MAX_10_EXP__ 308
";

impl PreprocessOptions {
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
