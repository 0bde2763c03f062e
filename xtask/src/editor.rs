//! `cargo xtask editor`: the language server on real shaders, as they are and while they are typed.

mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dxil_testkit::lsp::{self, Client};
use pico_args::Arguments;
use serde_json::{Value, json};

use crate::{compiler, no_more};

pub const USAGE: &str = "JOBS [--compiler PATH] [--filter TEXT] [--prefixes SHADERS] [--keystrokes N] [--seed N] [--time]
    Opens each shader that the list JOBS has (see `corpus`) in the language server, which must show no
    error that a compile doesn't. `--prefixes` types the shortest shaders from their first character,
    and `--keystrokes` edits any at random. After each key, a request must succeed, and the diagnostics
    must be those of a new server. `--time` compares the server with DXC on the largest shaders.";

const REQUESTS: [&str; 8] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "documentHighlight",
    "completion",
    "documentSymbol",
    "semanticTokens/full",
];

/// One compile, with the program that serves it.
struct Job<'a> {
    program: &'a Path,
    /// They end in the file.
    arguments: Vec<String>,
    path: PathBuf,
    text: String,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let program = match compiler::choice(&mut args)? {
        Some(path) => std::path::absolute(path)?,
        None => compiler::build("dxil-incr")?,
    };
    let filter: String = args.opt_value_from_str("--filter")?.unwrap_or_default();
    let prefixes: Option<usize> = args.opt_value_from_str("--prefixes")?;
    let keystrokes: Option<usize> = args.opt_value_from_str("--keystrokes")?;
    let seed = args.opt_value_from_str("--seed")?.unwrap_or(1);
    let is_timed = args.contains("--time");
    let list = std::fs::read_to_string(args.free_from_str::<PathBuf>()?)?;
    no_more(args)?;
    let lines = list.lines().filter(|it| it.contains(&filter) && !it.trim().is_empty());
    let jobs = lines
        .map(|it| Job::new(&program, serde_json::from_str(it)?))
        .collect::<Result<Vec<_>>>()?;
    ensure!(!jobs.is_empty(), "there is no job");
    match (prefixes, keystrokes) {
        _ if is_timed => timing::run(&jobs),
        (None, None) => open_all(&jobs),
        _ => {
            type_shortest(&jobs, prefixes.unwrap_or(0))?;
            edit_at_random(&jobs, keystrokes.unwrap_or(0), seed)
        }
    }
}

/// A short campaign on the test pipelines.
pub fn check() -> Result<()> {
    let program = compiler::build("dxil-incr")?;
    let sources = dxil_testkit::files(&dxil_testkit::checkout().join("testdata/pipelines"), "hlsl");
    let job = |path: &PathBuf| {
        Job::new(
            &program,
            ["-T", "ps_6_6", "-E", "ps", &path.to_string_lossy()].map(String::from).into(),
        )
    };
    edit_at_random(&sources.iter().map(job).collect::<Result<Vec<_>>>()?, 150, 1)
}

impl<'a> Job<'a> {
    fn new(program: &'a Path, arguments: Vec<String>) -> Result<Job<'a>> {
        let path = std::path::absolute(arguments.last().context("a job is empty")?)?;
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).replace('\u{feff}', "");
        Ok(Job { program, arguments, path, text })
    }

    /// A server that has the file open with this text.
    fn serve(&self, text: &str) -> Result<Client> {
        let (root, settings) =
            (self.path.with_file_name(""), json!({ "commands": [self.arguments] }));
        let mut client = Client::start(Command::new(self.program).arg("lsp"), &root, settings)?;
        client.open(&self.path, text);
        Ok(client)
    }

    /// After an edit that ends at `cursor`.
    fn check_key(
        &self,
        client: &mut Client,
        text: &str,
        cursor: usize,
        request: &str,
    ) -> Result<()> {
        let mut check = || {
            client.ask(request, &self.path, &lsp::position(text, cursor), json!({}))?;
            let (kept, fresh) =
                (client.diagnostics(&self.path)?, self.serve(text)?.diagnostics(&self.path)?);
            ensure!(kept.iter().all(|it| it["code"] != "internal"), "{}", json!(kept));
            ensure!(kept == fresh, "{}\nbut a new server says\n{}", json!(kept), json!(fresh));
            Ok(())
        };
        check().with_context(|| {
            let saved = compiler::target_dir().join("editor.hlsl");
            _ = std::fs::write(&saved, text);
            format!(
                "{request} at byte {cursor} of {}, as `{}`",
                saved.display(),
                self.arguments.join(" ")
            )
        })
    }
}

/// With the headers that each includes.
fn open_all(jobs: &[Job]) -> Result<()> {
    let (mut refused, mut wrong, mut headers) = (0, 0, 0);
    let mut seen = std::collections::BTreeSet::new();
    for job in jobs {
        let mut compile = Command::new(job.program);
        let listed =
            compile.args(&job.arguments).args(["-Fo", "/dev/null", "-MF", "-"]).output()?;
        if !listed.status.success() {
            refused += 1;
            continue;
        }
        let (mut client, rule) = (job.serve(&job.text)?, String::from_utf8_lossy(&listed.stdout));
        let included = rule.split_whitespace().skip(2).map(PathBuf::from).filter(|it| it.is_file());
        let mut paths =
            Vec::from_iter(included.filter(|it| *it != job.path && seen.insert(it.clone())));
        for path in &paths {
            client.open(
                path,
                String::from_utf8_lossy(&std::fs::read(path)?).trim_start_matches('\u{feff}'),
            );
        }
        headers += paths.len();
        paths.push(job.path.clone());
        for path in paths {
            for error in client.diagnostics(&path)?.iter().filter(|it| it["severity"] == 1) {
                let line = error["range"]["start"]["line"].as_u64().unwrap_or(0) + 1;
                println!("{}:{line}: {}", path.display(), error["message"]);
                wrong += 1;
            }
        }
    }
    println!(
        "{} jobs and {headers} headers show {wrong} errors; {refused} more jobs don't compile",
        jobs.len() - refused
    );
    ensure!(wrong == 0, "valid shaders show errors");
    Ok(())
}

fn type_shortest(jobs: &[Job], count: usize) -> Result<()> {
    let mut jobs = Vec::from_iter(jobs.iter().filter(|it| it.text.contains('{')));
    jobs.sort_by_key(|it| (it.text.len(), &it.path));
    jobs.dedup_by_key(|it| &it.text);
    let mut keys = 0;
    for job in jobs.iter().take(count) {
        let (mut client, mut text) = (job.serve("")?, String::new());
        for (at, key) in job.text.char_indices() {
            client.edit(&job.path, &mut text, at..at, key.encode_utf8(&mut [0; 4]));
            job.check_key(&mut client, &text, text.len(), REQUESTS[keys % REQUESTS.len()])?;
            keys += 1;
        }
    }
    println!("{keys} prefixes of {} shaders", count.min(jobs.len()));
    Ok(())
}

/// Short bursts in one place, each then undone or not, so that the text is often valid.
fn edit_at_random(jobs: &[Job], count: usize, seed: u64) -> Result<()> {
    const KEYS_A_SHADER: usize = 50;
    const KEYS: &str = "(){}[]<>;,.:#\"'/*\\=+-&? \n\t019_xyzaefFilTé😀";
    let (mut random, keys) = (fastrand::Rng::with_seed(seed), Vec::from_iter(KEYS.chars()));
    for first in (0..count).step_by(KEYS_A_SHADER) {
        let job = &jobs[random.usize(..jobs.len())];
        let (mut client, mut text) = (job.serve(&job.text)?, job.text.clone());
        let (mut cursor, mut undo) = (0, Vec::<(std::ops::Range<usize>, String)>::new());
        let mut is_undoing = false;
        for _ in first..count.min(first + KEYS_A_SHADER) {
            is_undoing = !undo.is_empty() && (is_undoing || random.u8(..3) == 0);
            if undo.is_empty() {
                cursor = text.floor_char_boundary(random.usize(..=text.len()));
                // No position lies within a line break.
                cursor -= usize::from(text[..cursor].ends_with('\r'));
            }
            let (range, new) = match undo.pop_if(|_| is_undoing) {
                Some(step) => step,
                None if random.u8(..3) == 0 => {
                    let start = text.floor_char_boundary(cursor.saturating_sub(1));
                    (start - usize::from(text[..start].ends_with('\r'))..cursor, String::new())
                }
                None => (cursor..cursor, keys[random.usize(..keys.len())].to_string()),
            };
            cursor = range.start + new.len();
            undo.extend(
                (!is_undoing).then(|| (range.start..cursor, text[range.clone()].to_owned())),
            );
            if random.u8(..40) == 0 {
                undo.clear();
            }
            client.edit(&job.path, &mut text, range, &new);
            job.check_key(&mut client, &text, cursor, REQUESTS[random.usize(..REQUESTS.len())])?;
        }
    }
    println!("{count} random keystrokes");
    Ok(())
}

fn is_diagnostics_of(version: u64) -> impl Fn(&Value) -> bool {
    move |it| {
        it["method"] == "textDocument/publishDiagnostics" && it["params"]["version"] == version
    }
}
