//! The program as its users run it: in a scratch folder, with its own cache and daemon.

mod build;
#[cfg(unix)]
mod build_tools;
mod daemon;
mod dxc;
mod editor;
#[cfg(unix)]
mod fallback;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod first_release;
#[cfg(unix)]
mod library;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod model;
mod neovim;
mod project;
mod prune;
#[cfg(unix)]
mod recipes;
mod shadermake;
mod single;
#[cfg(unix)]
mod spellings;
mod stale;
mod watch;
#[cfg(windows)]
mod windows;
mod worker;

/// A compute shader in IR that stores `value`.
fn ir(value: usize) -> String {
    format!(
        r#"target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
@.str = private constant [4 x i8] c"Out\00"
define void @main() #0 {{
  %out = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @.str)
  %slot = call ptr @llvm.dx.resource.getpointer({BUFFER} %out, i32 0)
  %value = add i32 {value}, 0
  store i32 %value, ptr %slot
  ret void
}}
declare {BUFFER} @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer({BUFFER}, i32)
attributes #0 = {{ "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }}
"#
    )
}

const BUFFER: &str = r#"target("dx.RawBuffer", i32, 1, 0)"#;

/// A compute shader in HLSL that stores `value`, after the lines of `prelude`.
fn hlsl(prelude: &str, value: &str) -> String {
    format!(
        "{prelude}\nRWStructuredBuffer<uint> Out : register(u0);\n\
         [numthreads(1, 1, 1)]\nvoid main() {{ Out[0] = {value}; }}\n"
    )
}

/// A function that earns a warning.
const TRUNCATES: &str = "uint first() { uint2 both = uint3(1, 2, 3); return both.x; }";
