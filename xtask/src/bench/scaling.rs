//! How time and memory grow with each dimension of the input.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use dxil_testkit::library::{Library, Step};

use super::Bench;
use super::hlsl::with_job;
use super::table::Row;
use super::timing::{Watch, race};

/// What is counted, the smaller count, and a module with a given count.
type Dimension = (&'static str, usize, fn(usize) -> String);

const DIMENSIONS: [Dimension; 5] = [
    ("functions", 10_000, |count| Library::new(count, 0).to_ir()),
    ("instructions in one function", 5000, |count| one_function(count / 2, Step::Scale)),
    ("blocks in one function", 2000, |count| one_function(count / 2, Step::Branch)),
    ("resources", 1000, resources),
    ("metadata nodes", 10_000, metadata),
];

const HEAD: &str = r#"target triple = "dxil-pc-shadermodel6.6-compute"
define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
"#;

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (name, count, module) in DIMENSIONS {
        rows.extend(growth(bench, name, count, |count| {
            Ok(bench.compile(&bench.write(&format!("{count}.ll"), &module(count))?, 1))
        })?);
    }
    let hlsl = |name: &str, text: &str, profile: &str| {
        let (file, flags) = (bench.write(name, text)?, ["-T", profile, "-j1"].map(String::from));
        Ok(with_job(bench.ours(), &file, &flags, bench.output()))
    };
    rows.extend(growth(bench, "HLSL exports", 1000, |count| {
        hlsl(&format!("{count}.hlsl"), &Library::new(count, 0).to_hlsl(), "lib_6_6")
    })?);
    rows.extend(growth(bench, "functions in a header", 2000, |count| {
        bench.write(
            &format!("{count}.h"),
            &Library::new(count, 0).to_hlsl().replace("export ", ""),
        )?;
        let text = format!("#include \"{count}.h\"\n[numthreads(1, 1, 1)] void main() {{}}");
        hlsl(&format!("includer{count}.hlsl"), &text, "cs_6_6")
    })?);
    rows.extend(growth(bench, "HLSL shaders in a build", 300, |count| {
        let text = "RWBuffer<float> b; [numthreads(1, 1, 1)] void main() { b[0] = sin(b[N]) * N; }";
        bench.write("one.hlsl", text)?;
        let lines = String::from_iter((0..count).map(|n| format!("one.hlsl -T cs -D N={n}\n")));
        let mut command = bench.ours();
        command.arg("build").arg(bench.write(&format!("{count}.cfg"), &lines)?);
        command.args(["--force", "-o"]).arg(bench.path("many"));
        Ok(command)
    })?);
    Ok(rows)
}

/// The time and the memory for ten times `count`, against those for `count`.
fn growth(
    bench: &Bench,
    name: &str,
    count: usize,
    command: impl Fn(usize) -> Result<Command>,
) -> Result<[Row; 2]> {
    let [large, small] = race([&mut command(10 * count)?, &mut command(count)?], &bench.output())?;
    let memory = |count| Watch::start(command(count)?, Path::new(""))?.peak_memory();
    Ok([
        Row::new(&format!("{} {name}", 10 * count), large, "a tenth", small).cost(),
        Row::new("the same, peak memory", memory(10 * count)?, "a tenth", memory(count)?),
    ])
}

/// Each of these steps makes two instructions, or two blocks.
fn one_function(steps: usize, step: fn(u16) -> Step) -> String {
    let mut library = Library::new(1, 0);
    library.exports[0].steps = (0..steps).map(|index| step(2 + index as u16 % 1000)).collect();
    library.to_ir()
}

fn resources(count: usize) -> String {
    const BUFFER: &str = r#"target("dx.RawBuffer", i32, 1, 0)"#;
    let store = |n| {
        format!(
            "  %h{n} = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 {n}, i32 1, i32 0, ptr null)
  %p{n} = call ptr @llvm.dx.resource.getpointer({BUFFER} %h{n}, i32 0)
  store i32 {n}, ptr %p{n}
"
        )
    };
    format!("{HEAD}{}  ret void\n}}\n", (0..count).map(store).collect::<String>())
}

/// Nodes that DXIL keeps, so that they are written too.
fn metadata(count: usize) -> String {
    let list: Vec<_> = (0..count).map(|n| format!("!{n}")).collect();
    let nodes: String = (0..count).map(|n| format!("!{n} = !{{!\"tool {n}\"}}\n")).collect();
    format!("{HEAD}  ret void\n}}\n!llvm.ident = !{{{}}}\n{nodes}", list.join(", "))
}
