//! How time and memory grow with each dimension of the input.

use anyhow::Result;
use dxil_testkit::library::{Library, Step};

use super::Bench;
use super::table::{Goal, Row};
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
        let small = bench.write("small.ll", &module(count))?;
        let large = bench.write("large.ll", &module(10 * count))?;
        let commands = [&mut bench.compile(&large, 1), &mut bench.compile(&small, 1)];
        let [large_time, small_time] = race(commands, &bench.output())?;
        if count <= 5000 {
            bench.validate()?;
        }
        let memory = |input| Watch::start(bench.compile(input, 1), input)?.peak_memory();
        let work = format!("{} {name}", 10 * count);
        let goal = Goal::Within(12.0);
        rows.push(Row::new(&work, large_time, "a tenth", small_time).goal(goal));
        rows.push(
            Row::new("the same, peak memory", memory(&large)?, "a tenth", memory(&small)?)
                .goal(goal),
        );
    }
    Ok(rows)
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
