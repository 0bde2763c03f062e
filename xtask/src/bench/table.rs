//! The results, as rows of a Markdown table.

use std::fmt;
use std::time::Duration;

pub const HEADER: &str =
    "| work | dxil-incr | against | ratio | target |\n| --- | --- | --- | --- | --- |";

pub struct Row {
    pub work: String,
    pub ours: Amount,
    pub peer: &'static str,
    pub theirs: Amount,
    pub goal: Goal,
    /// The row's label in the chart, if it is shown there.
    pub headline: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Time(Duration),
    Bytes(u64),
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// The ratio has no target.
    None,
    /// At least this many times as fast.
    Faster(f64),
    /// At most this many times the other amount.
    Within(f64),
}

impl Row {
    pub fn new(
        work: &str,
        ours: impl Into<Amount>,
        peer: &'static str,
        theirs: impl Into<Amount>,
    ) -> Row {
        let (ours, theirs) = (ours.into(), theirs.into());
        Row { work: work.to_owned(), ours, peer, theirs, goal: Goal::None, headline: None }
    }

    pub fn goal(self, goal: Goal) -> Row {
        Row { goal, ..self }
    }

    pub fn headline(self, label: &'static str) -> Row {
        Row { headline: Some(label), ..self }
    }

    pub fn speedup(&self) -> f64 {
        self.theirs.number() / self.ours.number()
    }
}

impl Amount {
    fn number(self) -> f64 {
        match self {
            Amount::Time(time) => time.as_secs_f64(),
            Amount::Bytes(bytes) => bytes as f64,
        }
    }
}

impl From<Duration> for Amount {
    fn from(time: Duration) -> Amount {
        Amount::Time(time)
    }
}

impl From<u64> for Amount {
    fn from(bytes: u64) -> Amount {
        Amount::Bytes(bytes)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.number()) {
            (Amount::Bytes(_), bytes) => write!(f, "{:.1} MB", bytes / 1e6),
            (_, seconds @ ..1.0) => write!(f, "{:.1} ms", seconds * 1e3),
            (_, seconds) => write!(f, "{seconds:.2} s"),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Row { work, ours, peer, theirs, goal, .. } = self;
        write!(f, "| {work} | {ours} | {peer}: {theirs} | ")?;
        let (speedup, cost) = (self.speedup(), self.speedup().recip());
        let verdict = |is_met| if is_met { "met" } else { "**missed**" };
        match *goal {
            Goal::None if matches!(ours, Amount::Bytes(_)) => write!(f, "{cost:.2}× | |"),
            Goal::None => write!(f, "{speedup:.1}× as fast | |"),
            Goal::Faster(least) => {
                write!(
                    f,
                    "{speedup:.1}× as fast | at least {least}, {} |",
                    verdict(speedup >= least)
                )
            }
            Goal::Within(most) => {
                write!(f, "{cost:.2}× | at most {most}, {} |", verdict(cost <= most))
            }
        }
    }
}
