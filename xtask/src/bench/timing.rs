//! Timing whole processes, and rebuilds under `--watch`.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

const LEAST_RUNS: usize = 3;
const MOST_RUNS: usize = 101;
/// After the least number of runs, more follow for this long.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status()?;
    let elapsed = start.elapsed();
    ensure!(status.success(), "{command:?} failed");
    Ok(elapsed)
}

/// The median time of each command. They take turns, so a slow spell of the machine hits them all.
/// `output` is removed before each run, since we would leave an equal file unwritten.
pub fn race<const N: usize>(
    mut commands: [&mut Command; N],
    output: &Path,
) -> Result<[Duration; N]> {
    let mut times = [const { Vec::new() }; N];
    let start = Instant::now();
    for _ in (0..MOST_RUNS).take_while(|&run| run < LEAST_RUNS || start.elapsed() < PATIENCE) {
        _ = fs::remove_file(output);
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(time(command)?);
        }
    }
    Ok(times.map(median))
}

/// The median of `runs` of our builds, and the time of a peer that takes far longer for its `jobs`,
/// a process each on all cores. It does a share of them after each of our runs, for the same reason.
pub fn race_build<T: Sync>(
    runs: usize,
    mut ours: impl FnMut(usize) -> Result<Duration>,
    jobs: &[T],
    peer: impl Fn(usize, &T) -> Command + Sync,
) -> Result<[Duration; 2]> {
    let (mut times, mut theirs) = (Vec::new(), Duration::ZERO);
    for run in 0..runs {
        times.push(ours(run)?);
        let start = Instant::now();
        let share = jobs.iter().enumerate().skip(run).step_by(runs);
        share.par_bridge().try_for_each(|(index, job)| time(&mut peer(index, job)).map(drop))?;
        theirs += start.elapsed();
    }
    Ok([median(times), theirs])
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// A compile under `--watch` that has finished its first build.
pub struct Watch {
    child: Child,
    reports: Lines<BufReader<ChildStdout>>,
    last_report: serde_json::Value,
    /// What [`Watch::save`] replaces.
    pub input: PathBuf,
}

impl Watch {
    pub fn start(mut command: Command, input: &Path) -> Result<Watch> {
        command.args(["--watch", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let reports = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let mut watch = Watch { child, reports, last_report: ().into(), input: input.to_owned() };
        watch.wait_for_output().map(|()| watch)
    }

    /// The time from a save, done by renaming as editors do, to the new output.
    pub fn save(&mut self, text: &str) -> Result<Duration> {
        let draft = self.input.with_extension("draft");
        fs::write(&draft, text)?;
        // Lets the watcher get over the draft's own events.
        std::thread::sleep(Duration::from_millis(200));
        fs::rename(draft, &self.input)?;
        let start = Instant::now();
        self.wait_for_output().map(|()| start.elapsed())
    }

    pub fn count(&self, field: &str) -> Result<usize> {
        Ok(self.last_report[field].as_u64().context("the report has no such count")? as usize)
    }

    /// The most bytes that the process has held, which only Linux tells.
    pub fn peak_memory(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
        Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? << 10)
    }

    fn wait_for_output(&mut self) -> Result<()> {
        let report = self.reports.next().context("the watcher ended")??;
        self.last_report = serde_json::from_str(&report)?;
        ensure!(self.count("failed")? == 0, "a build failed: {report}");
        Ok(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
