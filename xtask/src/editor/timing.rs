//! How long a keystroke's diagnostics and completions take, beside DXC's compile of the same file.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Tool, lsp, process};
use serde_json::json;

use super::{Job, is_diagnostics_of};

/// How many of the largest shaders are timed, and how often.
const SHADERS: usize = 3;
const ROUNDS: usize = 3;

pub fn run(jobs: &[Job]) -> Result<()> {
    let mut sized = Vec::new();
    for job in jobs {
        let mut compile = std::process::Command::new(job.program);
        let container =
            process::bytes(compile.args(&job.arguments).args(["-Qstrip_debug", "-Fo", "-"]), b"");
        sized.extend(container.map(|it| (std::cmp::Reverse(it.len()), job)));
    }
    sized.sort_by_key(|it| it.0);
    let mut seen = std::collections::BTreeSet::new();
    println!("| shader | DXC | diagnostics | 9 of 10 within | completion | with the back end's |");
    println!("| --- | --- | --- | --- | --- | --- |");
    sized
        .into_iter()
        .filter(|it| seen.insert(&it.1.path))
        .take(SHADERS)
        .try_for_each(|it| time(it.1))
}

/// Types a statement at the end of the file's last function, with a new name in each round.
fn time(job: &Job) -> Result<()> {
    let (mut client, mut text) = (job.serve(&job.text)?, job.text.clone());
    client.diagnostics(&job.path)?;
    let end = text.rfind("\n}").context("the shader has no function")? + 1;
    let [mut dxc, mut shown, mut completed, mut whole] = [const { Vec::new() }; 4];
    for round in 0..ROUNDS {
        let start = Instant::now();
        process::bytes(Tool::Dxc.command().args(&job.arguments).args(["-Fo", "/dev/null"]), b"")?;
        dxc.push(start.elapsed());
        for (name, times) in [("shown", &mut shown), ("completed", &mut completed)] {
            let statement = format!("float3 {name}{round} = saturate(float3({round}, 2, 3)).zyx;");
            for (at, key) in (end..).zip(statement.chars()) {
                let start = Instant::now();
                let version = client.edit(&job.path, &mut text, at..at, &key.to_string());
                match name {
                    "shown" => _ = client.wait(is_diagnostics_of(version))?,
                    _ => {
                        _ = client.ask(
                            "completion",
                            &job.path,
                            &lsp::position(&text, at + 1),
                            json!({}),
                        )?
                    }
                }
                times.push(start.elapsed());
                let errors =
                    client.diagnostics(&job.path)?.iter().filter(|it| it["severity"] == 1).count();
                whole.extend((key == ';').then(|| start.elapsed()));
                ensure!(key != ';' || errors == 0, "the statement has an error");
            }
        }
    }
    let dxc = share(&mut dxc, 0.5);
    let cell = |time: Duration| {
        format!("{:.1} ms, 1/{:.0}", time.as_secs_f64() * 1e3, dxc.div_duration_f64(time))
    };
    let cells = [
        share(&mut shown, 0.5),
        share(&mut shown, 0.9),
        share(&mut completed, 0.5),
        share(&mut whole, 0.5),
    ];
    let name = job.path.file_name().unwrap_or_default().display();
    println!("| {name} | {} ms | {} |", dxc.as_millis(), cells.map(cell).join(" | "));
    Ok(())
}

/// The time that this share of them stays within.
fn share(times: &mut [Duration], share: f64) -> Duration {
    times.sort();
    times[(times.len() as f64 * share) as usize]
}
