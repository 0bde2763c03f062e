//! Whole modules go in. DXC's validator judges what comes out, and where it can run, it is run.

mod buffers;
mod clang_layouts;
mod handles;
mod intrinsics;
mod libraries;
mod rules;
mod stages;

use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_testkit::{Case, dxc};

/// Every form of handle and of buffer op.
const MODELS: [&str; 4] = ["6.0", "6.2", "6.6", "6.8"];

const NATIVE_16: &str = "!llvm.module.flags = !{!99}\n!99 = !{i32 1, !\"dx.nativelowprec\", i32 1}";

/// The container, or the messages of the errors.
fn compile_source(source: &Source<'_>, options: &Options) -> Result<Vec<u8>, String> {
    let output = Compiler::new().compile(source, options, &mut NoIncludes);
    let messages: Vec<_> = output.diagnostics.iter().map(ToString::to_string).collect();
    output.bytes.ok_or_else(|| messages.join("\n"))
}

fn compile(ir: &str) -> Result<Vec<u8>, String> {
    compile_source(&Source::ir("test.ll", ir), &Options::default())
}

#[track_caller]
fn validated(container: Result<Vec<u8>, String>, source: &str) -> Vec<u8> {
    let container = container.unwrap_or_else(|errors| panic!("{errors}\n{source}"));
    dxc::validate(&container).unwrap_or_else(|error| panic!("{error}\n{source}"));
    container
}

#[track_caller]
fn valid(ir: &str) -> Vec<u8> {
    validated(compile(ir), ir)
}

#[track_caller]
fn valid_hlsl(profile: &str, hlsl: &str) -> Vec<u8> {
    let mut options = Options::default();
    options.hlsl.profile = profile.into();
    validated(compile_source(&Source::hlsl("test.hlsl", hlsl), &options), hlsl)
}

#[track_caller]
fn refused(ir: &str, message: &str) {
    let errors = compile(ir).err().unwrap_or_else(|| panic!("this compiled:\n{ir}"));
    assert!(errors.contains(message), "no error says `{message}`:\n{errors}");
}

/// A module around the code of one entry, with short spellings for what tests say often.
#[derive(Clone, Copy)]
struct Shader<'a> {
    model: &'a str,
    stage: &'a str,
    attributes: &'a str,
    /// Globals, types and metadata.
    items: &'a str,
    code: &'a str,
}

impl<'a> Shader<'a> {
    fn new(code: &'a str) -> Shader<'a> {
        Shader {
            model: "6.6",
            stage: "compute",
            attributes: r#""hlsl.numthreads"="1,1,1""#,
            items: "",
            code,
        }
    }

    fn model(self, model: &'a str) -> Shader<'a> {
        Shader { model, ..self }
    }

    fn items(self, items: &'a str) -> Shader<'a> {
        Shader { items, ..self }
    }

    fn attributes(self, attributes: &'a str) -> Shader<'a> {
        Shader { attributes, ..self }
    }

    fn stage(self, stage: &'a str) -> Shader<'a> {
        Shader { stage, attributes: "", ..self }
    }

    /// `%in` and `%out` are byte-address buffers at `t0` and `u0`. A line `put T value` appends 32
    /// bits to `%out`, and `%v = get T offset` reads from `%in`.
    fn text(self) -> String {
        let Shader { model, stage, attributes, items, code } = self;
        let mut written = 0;
        let lines = code.lines().enumerate().map(|(number, line)| {
            if let Some(value) = line.trim().strip_prefix("put ") {
                written += 4;
                let pointer = format!("%p.{number} = call ptr @pointer.out($out %out, i32 {})", written - 4);
                format!("{pointer}\nstore {value}, ptr %p.{number}\n")
            } else if let Some((name, rest)) = line.split_once(" = get ") {
                let (ty, offset) = rest.rsplit_once(' ').expect("a type and an offset");
                format!("%p.{number} = call ptr @pointer.in($in %in, i32 {offset})\n{name} = load {ty}, ptr %p.{number}\n")
            } else {
                format!("{line}\n")
            }
        });
        let code: String = lines.collect();
        let text = format!(
            r#"target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64"
            target triple = "dxil-pc-shadermodel{model}-{stage}"
            {items}
            define void @main() "hlsl.shader"="{stage}" {attributes} {{
            entry:
              %in = call $in @bind.in(i32 0, i32 0, i32 1, i32 0, ptr null)
              %out = call $out @bind.out(i32 0, i32 0, i32 1, i32 0, ptr null)
              {code}
              ret void
            }}"#
        );
        expand(&text)
    }

    #[track_caller]
    fn valid(self) -> Vec<u8> {
        valid(&self.text())
    }

    #[track_caller]
    fn refused(self, message: &str) {
        refused(&self.text(), message);
    }

    /// `input` is bound both at `t0` and at `b0`.
    #[track_caller]
    fn computes(self, input: &[u32], output: &[u32]) {
        check_run(&self.valid(), input, output, &self.text());
    }
}

fn expand(text: &str) -> String {
    let short = [
        ("$in", r#"target("dx.RawBuffer", i8, 0, 0)"#),
        ("$out", r#"target("dx.RawBuffer", i8, 1, 0)"#),
        ("$sampler", r#"target("dx.Sampler", 0)"#),
        ("@bind.", "@llvm.dx.resource.handlefrombinding."),
        ("@implicit.", "@llvm.dx.resource.handlefromimplicitbinding."),
        ("@pointer.", "@llvm.dx.resource.getpointer."),
        ("@resource.", "@llvm.dx.resource."),
    ];
    short.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long))
}

#[track_caller]
fn check_run(container: &[u8], input: &[u32], output: &[u32], source: &str) {
    let (input, constants, output) = (input.to_vec(), input.to_vec(), output.to_vec());
    let case = Case { input, constants, output, ..Case::default() };
    case.check(container).unwrap_or_else(|error| panic!("{error}\n{source}"));
}

/// The instructions of a container as DXC lists them.
fn listing(container: &[u8]) -> String {
    dxc::disassemble(container).expect("DXC reads it")
}
