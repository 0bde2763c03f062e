//! Judges a range of seeds. Consecutive ones share a shader, since starting the judges costs more
//! than a program does, and a shader that fails is halved until the seed at fault is alone.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

pub type Seeds = Range<u64>;

/// Why a shader did not agree with its reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The compiler is at fault. Reducing a shader keeps the step.
    Wrong(Step, String),
    /// There is no reference to compare with.
    Undecided(String),
    /// The references differ among themselves on this many of the seeds, and one of them agrees on all.
    Disputed(u64, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Compile,
    Validate,
    /// It is right in the interpreter, but not after dxil-spirv on lavapipe.
    Execute,
    Result,
}

pub trait Campaign: Sync {
    /// The seeds of a shader lie within one multiple of this.
    const BATCH: u64;

    fn check(&self, seeds: Seeds) -> Result<(), Failure>;

    /// Tells the user about the smallest range that fails.
    fn report(&self, seeds: Seeds, failure: Failure);
}

#[derive(Clone, Copy, Default)]
struct Tally {
    agreed: u64,
    wrong: u64,
    undecided: u64,
}

/// Fails if a seed is wrong, or if more than one in ten has no reference.
pub fn run<C: Campaign>(campaign: &C, seeds: Seeds) -> Result<()> {
    let tallies = batches(seeds, C::BATCH).into_par_iter().map(|seeds| judge(campaign, seeds));
    let Tally { agreed, wrong, undecided } = tallies.reduce(Tally::default, Tally::add);
    println!("{agreed} agree, {wrong} wrong, {undecided} undecided");
    ensure!(wrong == 0, "the compiler is wrong");
    ensure!(undecided * 9 <= agreed, "too few programs could be compared");
    Ok(())
}

pub fn batches(seeds: Seeds, size: u64) -> Vec<Seeds> {
    let batch = |index: u64| (index * size).max(seeds.start)..(index * size + size).min(seeds.end);
    (seeds.start / size..seeds.end.div_ceil(size)).map(batch).collect()
}

fn judge(campaign: &impl Campaign, seeds: Seeds) -> Tally {
    let (count, none) = (seeds.end - seeds.start, Tally::default());
    let Err(failure) = campaign.check(seeds.clone()) else {
        return Tally { agreed: count, ..none };
    };
    if let Failure::Disputed(undecided, _) = failure {
        campaign.report(seeds, failure);
        return Tally { agreed: count - undecided, undecided, ..none };
    }
    let is_wrong = matches!(failure, Failure::Wrong(..));
    if count > 1 {
        let middle = seeds.start + count / 2;
        let halves = judge(campaign, seeds.start..middle).add(judge(campaign, middle..seeds.end));
        // Each of DXC's builds may be wrong on another of the seeds.
        let is_explained = failure.step() == Some(Step::Result) && halves.undecided > 0;
        if !is_wrong || is_explained || halves.wrong > 0 {
            return halves;
        }
    }
    campaign.report(seeds, failure);
    if is_wrong { Tally { wrong: count, ..none } } else { Tally { undecided: count, ..none } }
}

impl Tally {
    fn add(self, other: Tally) -> Tally {
        Tally {
            agreed: self.agreed + other.agreed,
            wrong: self.wrong + other.wrong,
            undecided: self.undecided + other.undecided,
        }
    }
}

impl Step {
    /// For `map_err`.
    pub fn blame<E: ToString>(self) -> impl Fn(E) -> Failure {
        move |error| Failure::Wrong(self, error.to_string())
    }
}

impl Failure {
    pub fn cause(&self) -> &str {
        let (Failure::Wrong(_, text) | Failure::Undecided(text) | Failure::Disputed(_, text)) =
            self;
        text
    }

    pub fn step(&self) -> Option<Step> {
        match *self {
            Failure::Wrong(step, _) => Some(step),
            Failure::Undecided(_) | Failure::Disputed(..) => None,
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines: Vec<_> = self.cause().lines().filter(|line| !line.trim().is_empty()).collect();
        let first = lines.iter().position(|line| line.contains("error")).unwrap_or(0);
        let line: String = lines.get(first).unwrap_or(&"").chars().take(300).collect();
        match self.step() {
            Some(step) => write!(f, "WRONG ({step:?}): {line}"),
            None => write!(f, "undecided: {line}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// Seed 3 is wrong, and so are 16 and 17 together. Seed 9 has no reference.
    struct Planted(Mutex<Vec<Seeds>>);

    impl Campaign for Planted {
        const BATCH: u64 = 8;

        fn check(&self, seeds: Seeds) -> Result<(), Failure> {
            if seeds.contains(&3) || seeds.contains(&16) && seeds.contains(&17) {
                return Err(Step::Result.blame()("planted"));
            }
            if seeds.contains(&9) { Err(Failure::Undecided("planted".into())) } else { Ok(()) }
        }

        fn report(&self, seeds: Seeds, _: Failure) {
            self.0.lock().unwrap().push(seeds);
        }
    }

    #[test]
    fn the_smallest_failing_ranges_are_reported() {
        let campaign = Planted(Mutex::default());
        assert!(run(&campaign, 0..24).is_err());
        let mut reported = campaign.0.lock().unwrap().clone();
        reported.sort_by_key(|seeds| seeds.start);
        assert_eq!(reported, [3..4, 9..10, 16..18]);
        assert!(run(&campaign, 4..16).is_ok());
        assert!(run(&campaign, 8..12).is_err());
    }
}
