//! A real project's own jobs, on a copy of its sources.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Tool, process};

use super::Bench;
use super::hlsl::{DXC, Job, median_of, process_each, race_dxc, timed_build, with_job};
use super::table::Row;
use super::timing::Watch;

/// How many functions are edited in search of one that a tenth of the shaders reach.
const MOST_TRIED: usize = 80;
/// What an edit multiplies a function's result by, but for some more digits.
const FACTOR: &str = "1.000987";

struct Engine<'a> {
    bench: &'a Bench,
    name: String,
    jobs: Vec<Job>,
    /// The files that each job reads.
    inputs: Vec<BTreeSet<PathBuf>>,
}

/// A `return` in a header's function of floats.
struct Edit {
    header: PathBuf,
    before: String,
    after: String,
}

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for list in &bench.engines {
        let engine = Engine::copy(bench, list)?;
        let (name, count) = (&engine.name, engine.jobs.len());
        let [ours, theirs] = engine.clean_build(&[])?;
        let clean = Row::new(&format!("{name}'s {count} shaders by `build`"), ours, DXC, theirs);
        rows.push(clean.headline(&format!("{name}: a clean build")));
        let [ours, theirs] = engine.clean_build(&["-Zi", "-Qembed_debug"])?;
        rows.push(Row::new("the same with `-Zi -Qembed_debug`", ours, DXC, theirs));
        rows.extend(process_each(bench, "the same", &engine.jobs, 1)?);
        rows.extend(engine.edits()?);
    }
    Ok(rows)
}

impl<'a> Engine<'a> {
    /// Leaves out the jobs that we refuse; `cargo xtask corpus` tells whether DXC does too.
    fn copy(bench: &'a Bench, list: &Path) -> Result<Engine<'a>> {
        let name = list.file_stem().context("no file name")?.to_string_lossy().into_owned();
        let root = bench.path(&name);
        let moved = |path: &Path| root.join(PathBuf::from_iter(path.components().skip(1)));
        let mut engine = Engine { bench, name, jobs: Vec::new(), inputs: Vec::new() };
        for line in fs::read_to_string(list)?.lines() {
            let mut flags: Vec<String> = serde_json::from_str(line)?;
            let file = PathBuf::from(flags.pop().context("a job has no file")?);
            flags.push("-no-warnings".into());
            let mut command = with_job(bench.ours(), &file, &flags, bench.output());
            let Ok(rule) = process::text(command.args(["-MF", "-"]), b"") else { continue };
            let mut inputs = BTreeSet::new();
            for input in rule.split_whitespace().map(Path::new).filter(|it| it.is_file()) {
                let copy = moved(&fs::canonicalize(input)?);
                fs::create_dir_all(copy.parent().context("no folder")?)?;
                fs::write(&copy, fs::read(input)?)?;
                inputs.insert(copy);
            }
            for flag in &mut flags {
                let (option, path) = flag.split_at(if flag.starts_with("-I") { 2 } else { 0 });
                if Path::new(path).is_absolute() && Path::new(path).is_dir() {
                    let copy = moved(&fs::canonicalize(path)?);
                    fs::create_dir_all(&copy)?;
                    *flag = format!("{option}{}", copy.display());
                }
            }
            engine.jobs.push((moved(&fs::canonicalize(file)?), flags));
            engine.inputs.push(inputs);
        }
        ensure!(!engine.jobs.is_empty(), "no job of {} compiles", list.display());
        Ok(engine)
    }

    fn build(&self, jobs: &[Job], folder: &str) -> Result<Command> {
        let line = |(index, (file, flags)): (usize, &Job)| {
            let mut flags = flags.clone();
            let mut take = |flag: &str| {
                let at = flags.iter().position(|it| it == flag)?;
                flags.drain(at..at + 2).nth(1)
            };
            let (profile, entry) =
                (take("-T").context("no -T")?, take("-E").unwrap_or("main".into()));
            let (stage, model) = profile.split_once('_').context("no profile")?;
            let (file, rest) = (file.display(), flags.join(" "));
            Ok(format!(
                "{file} -T {stage} -m {model} -E {entry} -s _{index} --compilerOptionsDXIL \"{rest}\"\n"
            ))
        };
        let config: String = jobs.iter().enumerate().map(line).collect::<Result<_>>()?;
        let (config, output) = (self.bench.write("engine.cfg", &config)?, self.bench.path(folder));
        _ = fs::remove_dir_all(&output);
        let mut command = self.bench.ours();
        command.arg("build").arg(config).args(["--flatten", "-o"]).arg(output);
        Ok(command)
    }

    fn clean_build(&self, more: &[&str]) -> Result<[Duration; 2]> {
        let with_more = |(file, flags): &Job| {
            let more = more.iter().map(|&it| it.to_owned()).filter(|it| !flags.contains(it));
            (file.clone(), flags.iter().cloned().chain(more).collect())
        };
        let jobs: Vec<Job> = self.jobs.iter().map(with_more).collect();
        race_dxc(self.bench, &jobs, |_| {
            timed_build(&mut self.build(&jobs, "built")?, &[r#""failed":0"#])
        })
    }

    fn edits(&self) -> Result<Vec<Row>> {
        let mut watch = Watch::start(self.build(&self.jobs, "watched")?, Path::new(""))?;
        let (mut best, tenth) = (None, self.jobs.len().div_ceil(10));
        let candidates = self.candidates()?;
        for edit in candidates.iter().step_by(candidates.len().div_ceil(MOST_TRIED).max(1)) {
            watch.input.clone_from(&edit.header);
            let reach = watch.save(&edit.text(0)).and_then(|_| watch.count("built")).unwrap_or(0);
            watch.save(&format!("{}return{}", edit.before, edit.after))?;
            if reach > 0 && best.is_none_or(|(it, _)| tenth.abs_diff(reach) < tenth.abs_diff(it)) {
                best = Some((reach, edit));
            }
            if best.is_some_and(|it| tenth.abs_diff(it.0) <= tenth / 8) {
                break;
            }
        }
        let Some((reach, edit)) = best else { return Ok(Vec::new()) };
        watch.input.clone_from(&edit.header);
        let ours = median_of(|run| watch.save(&edit.text(run + 1)))?;
        drop(watch);
        let includers = self.jobs.iter().zip(&self.inputs).filter(|it| it.1.contains(&edit.header));
        let includers: Vec<Job> = includers.map(|it| it.0.clone()).collect();
        let [_, theirs] = race_dxc(self.bench, &includers, |_| Ok(Duration::ZERO))?;
        let work =
            format!("an edit under `--watch` that {reach} reach, of {} includers", includers.len());
        let watched =
            Row::new(&work, ours, DXC, theirs).headline(&format!("{}: a header edited", self.name));
        Ok([watched].into_iter().chain(self.reload(edit, &includers)?).collect())
    }

    /// The first shader that the edit changes, compiled again through each library.
    fn reload(&self, edit: &Edit, includers: &[Job]) -> Result<Option<Row>> {
        let name = library_name();
        let seconds = |library: PathBuf, (file, flags): &Job| -> Result<Duration> {
            fs::write(&edit.header, edit.text(0))?;
            let mut command = self.bench.baseline("reload");
            command.arg(library).arg(&edit.header).arg(FACTOR).arg(file).args(flags);
            let printed = process::text(command.env("DXIL_INCR_CACHE", "off"), b"")?;
            Ok(Duration::from_secs_f64(printed.trim().parse()?))
        };
        let changed = |job| Some((job, seconds(self.bench.programs.join(&name), job).ok()?));
        let Some((job, ours)) = includers.iter().find_map(changed) else { return Ok(None) };
        let theirs = seconds(Tool::DxcHeader.path().with_file_name(&name), job)?;
        Ok(Some(Row::new("one of those again, through the library", ours, "DXC's library", theirs)))
    }

    fn candidates(&self) -> Result<Vec<Edit>> {
        let headers: BTreeSet<_> = self.inputs.iter().flatten().collect();
        let mut edits = Vec::new();
        for header in headers.into_iter().filter(|&it| self.jobs.iter().all(|job| job.0 != *it)) {
            let Ok(text) = fs::read_to_string(header) else { continue };
            let (mut at, mut is_of_floats) = (0, false);
            for line in text.split_inclusive('\n') {
                if line.starts_with(char::is_alphabetic) {
                    is_of_floats = line.starts_with("float") && line.contains('(');
                } else if line.trim_start().starts_with("return ")
                    && std::mem::take(&mut is_of_floats)
                {
                    let (before, after) = text[at..].split_once("return").context("it has one")?;
                    let (before, after) = (text[..at].to_owned() + before, after.to_owned());
                    edits.push(Edit { header: header.clone(), before, after });
                }
                at += line.len();
            }
        }
        Ok(edits)
    }
}

fn library_name() -> String {
    format!("{}dxcompiler{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX)
}

impl Edit {
    fn text(&self, round: usize) -> String {
        format!("{}return 1.{round}25 * {FACTOR} *{}", self.before, self.after)
    }
}
