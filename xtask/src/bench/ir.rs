//! The workloads whose input is IR.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dxil_testkit::library::{Library, Step};
use dxil_testkit::{Tool, checkout, clang, dxc, files, process};

use super::Bench;
use super::table::Row;
use super::timing::{Watch, median, race, race_build, time};

const LLVM_AS: &str = "llvm-as";
const DXC_ON_HLSL: &str = "DXC, from the HLSL (more work)";
const MAIN_LIBRARY: usize = 10_000;
/// DXC takes minutes to compile a larger library, and its validator to check one.
const LARGEST_FOR_DXC: usize = 1000;
const EDITS: usize = 15;
const PROJECT_SHADERS: usize = 5000;

fn llvm_as(bench: &Bench, input: &Path) -> Command {
    let mut command = Tool::LlvmAs.command();
    command.arg(input).arg("-o").arg(bench.path("llvm.bc"));
    command
}

/// The same job for syntax that only LLVM 23 reads.
fn llvm_as_23(bench: &Bench, input: &Path) -> Command {
    let mut command = Tool::Clang.command();
    command.args(["-cc1", "-triple", "dxilv1.6-unknown-shadermodel6.6-compute", "-x", "ir"]);
    command
        .args(["-disable-llvm-passes", "-emit-llvm-bc", "-o"])
        .arg(bench.path("llvm.bc"))
        .arg(input);
    command
}

/// Our time against DXC's on the source, and against `llc`'s if there is one.
fn other_peers(
    bench: &Bench,
    work: &str,
    ir: &Path,
    hlsl: Option<(&Path, &str)>,
) -> Result<Vec<Row>> {
    let dxc = hlsl.map(|(source, profile)| {
        let mut command = Tool::Dxc.command();
        command.args(["-T", profile]).arg(source).arg("-Fo").arg(bench.path("dxc.dxil"));
        (DXC_ON_HLSL, command)
    });
    let llc = std::env::var_os("LLC").map(|program| {
        let mut command = Command::new(program);
        command.arg("--filetype=obj").arg(ir).arg("-o").arg(bench.path("llc.dxil"));
        ("llc", command)
    });
    let against = |(peer, mut command): (_, Command)| {
        let [ours, theirs] = race([&mut bench.compile(ir, 1), &mut command], &bench.output())?;
        Ok(Row::new(work, ours, peer, theirs))
    };
    dxc.into_iter().chain(llc).map(against).collect()
}

pub fn shaders(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows =
        shader(bench, "ordinary shader", &checkout().join("testdata/cases/first/constants.hlsl"))?;
    if let Some(source) = &bench.large_shader {
        rows.extend(shader(bench, "large shader", source)?);
    }
    Ok(rows)
}

fn shader(bench: &Bench, name: &str, source: &Path) -> Result<Vec<Row>> {
    let text = clang::compile_file(source, &["-T", "cs_6_6"], clang::Form::O3)?;
    let (ir, work) = (bench.write("shader.ll", &text)?, format!("{name}, {} KB", text.len() >> 10));
    let [ours, theirs] =
        race([&mut bench.compile(&ir, 1), &mut llvm_as_23(bench, &ir)], &bench.output())?;
    bench.validate()?;
    let others = other_peers(bench, &work, &ir, Some((source, "cs_6_6")))?;
    Ok([Row::new(&work, ours, LLVM_AS, theirs)].into_iter().chain(others).collect())
}

pub fn libraries(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for size in [100, 1000, MAIN_LIBRARY, 100_000] {
        let library = Library::new(size, 0);
        let ir = bench.write("library.ll", &library.to_ir())?;
        let hlsl = bench.write("library.hlsl", &library.to_hlsl())?;
        let work = format!("library of {size} functions, one thread");
        let [ours, theirs] =
            race([&mut bench.compile(&ir, 1), &mut llvm_as(bench, &ir)], &bench.output())?;
        let row = Row::new(&work, ours, LLVM_AS, theirs);
        if size == MAIN_LIBRARY {
            rows.push(row.headline("IR: 10,000 functions, one thread"));
            rows.extend(main_library(bench, &ir)?);
        } else {
            rows.push(row);
        }
        let suits_dxc = size <= LARGEST_FOR_DXC;
        if suits_dxc {
            bench.validate()?;
        }
        rows.extend(other_peers(bench, &work, &ir, suits_dxc.then_some((&hlsl, "lib_6_6")))?);
    }
    Ok(rows)
}

fn main_library(bench: &Bench, ir: &Path) -> Result<Vec<Row>> {
    let (mut direct, mut on_two) = (bench.baseline("direct"), bench.ours());
    let others = [bench.path("direct.dxil"), bench.path("two.dxil")];
    direct.arg(ir).arg(&others[0]);
    on_two.arg(ir).args(["-j", "2", "-o"]).arg(&others[1]);
    let [one, direct] = race([&mut bench.compile(ir, 1), &mut direct], &bench.output())?;
    let [two, also_one] = race([&mut on_two, &mut bench.compile(ir, 1)], &others[1])?;
    for other in others {
        ensure!(fs::read(&other)? == fs::read(bench.output())?, "{} differs", other.display());
    }
    let memory = Watch::start(bench.compile(ir, 1), ir)?.peak_memory()?;
    Ok(vec![
        Row::new("the same, two threads", two, "one thread", also_one),
        Row::new("the same, peak memory", memory, "its input", fs::metadata(ir)?.len()).cost(),
        Row::new("the same, through queries", one, "calling the stages", direct).cost(),
    ])
}

pub fn edits(bench: &Bench) -> Result<Vec<Row>> {
    let mut library = Library::new(MAIN_LIBRARY, 0);
    let ir = bench.write("edited.ll", &library.to_ir())?;
    let mut watch = Watch::start(bench.compile(&ir, 2), &ir)?;
    let mut measure = |edit: &dyn Fn(&mut Library, usize)| {
        let times = (0..EDITS).map(|round| {
            edit(&mut library, round);
            watch.save(&library.to_ir())
        });
        times.collect::<Result<_>>().map(median)
    };
    let constant = measure(&|library, round| library.exports[round * 661].constant += 1)?;
    // Every other round takes the op and the type away again.
    let new_op = measure(&|library, round| {
        let steps = &mut library.exports[MAIN_LIBRARY / 2].steps;
        match round % 2 {
            0 => steps.extend([Step::Maths("tan"), Step::Widen]),
            _ => steps.truncate(steps.len() - 2),
        }
    })?;
    let memory = watch.peak_memory()?;
    drop(watch);

    let incremental = fs::read(bench.output())?;
    let [_, llvm] = race([&mut bench.compile(&ir, 2), &mut llvm_as(bench, &ir)], &bench.output())?;
    ensure!(incremental == fs::read(bench.output())?, "the edited output differs from a clean one");
    let floor = process::text(bench.baseline("floor").arg(&ir).arg(bench.output()), b"")?;
    let floor = Duration::from_secs_f64(floor.trim().parse()?);

    let work = format!(
        "library of {MAIN_LIBRARY} functions, from saving a changed constant to the signed file"
    );
    let headline = "IR: one of 10,000 functions edited";
    Ok(vec![
        Row::new(&work, constant, LLVM_AS, llvm).headline(headline),
        Row::new("the same", constant, "the floor", floor).cost(),
        Row::new("the same with a new op and a new type", new_op, LLVM_AS, llvm),
        Row::new(
            "peak memory after those edits, two threads",
            memory,
            "its input",
            fs::metadata(&ir)?.len(),
        ),
    ])
}

pub fn project(bench: &Bench) -> Result<Vec<Row>> {
    let (sources, outputs) = (bench.path("project"), bench.path("built"));
    fs::create_dir_all(&sources)?;
    for index in 0..PROJECT_SHADERS {
        fs::write(sources.join(format!("{index}.ll")), crate::gen_project::shader(index))?;
    }
    let build = |round: usize| {
        time(
            bench
                .ours()
                .arg("build")
                .arg(&sources)
                .arg("--out")
                .arg(outputs.join(round.to_string())),
        )
    };
    let assemble = |_, input: &PathBuf| {
        let mut command = Tool::LlvmAs.command();
        command.arg(input).arg("-o").arg(input.with_extension("out"));
        command
    };
    let [ours, theirs] = race_build(5, build, &files(&sources, "ll"), assemble)?;
    let built = files(&outputs.join("0"), "dxil");
    ensure!(built.len() == PROJECT_SHADERS, "only {} shaders were built", built.len());
    for container in built.iter().step_by(100) {
        dxc::validate(&fs::read(container)?).with_context(|| container.display().to_string())?;
    }

    let unchanged = unchanged_project(bench, &sources)?;

    let work =
        format!("{PROJECT_SHADERS} shaders by `build`, against a process each, on all cores");
    let row = Row::new(&work, ours, LLVM_AS, theirs);
    Ok(vec![row, unchanged])
}

fn unchanged_project(bench: &Bench, sources: &Path) -> Result<Row> {
    let mut build = bench.ours();
    build.env("DXIL_INCR_CACHE", bench.path("project-cache"));
    build.arg("build").arg(sources).arg("--out").arg(bench.path("cached"));
    let clean = time(&mut build)?;
    let unchanged = median((0..5).map(|_| time(&mut build)).collect::<Result<_>>()?);
    let row = Row::new("the same with nothing changed", unchanged, "the clean build", clean);
    Ok(row)
}
