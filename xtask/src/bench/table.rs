//! The results, as rows of a Markdown table.

use std::fmt;
use std::time::Duration;

pub const HEADER: &str = "| work | dxil-incr | against | ratio |\n| --- | --- | --- | --- |";

pub struct Row {
    pub work: String,
    pub ours: Amount,
    pub peer: &'static str,
    pub theirs: Amount,
    /// The ratio is ours to theirs.
    is_cost: bool,
    /// The row's label in the chart, if it is shown there.
    pub headline: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Time(Duration),
    Bytes(u64),
}

impl Row {
    pub fn new(
        work: &str,
        ours: impl Into<Amount>,
        peer: &'static str,
        theirs: impl Into<Amount>,
    ) -> Row {
        let (ours, theirs) = (ours.into(), theirs.into());
        let is_cost = matches!(ours, Amount::Bytes(_));
        Row { work: work.to_owned(), ours, peer, theirs, is_cost, headline: None }
    }

    pub fn cost(self) -> Row {
        Row { is_cost: true, ..self }
    }

    pub fn headline(self, label: &str) -> Row {
        Row { headline: Some(label.into()), ..self }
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
        let Row { work, ours, peer, theirs, is_cost, .. } = self;
        write!(f, "| {work} | {ours} | {peer}: {theirs} | ")?;
        match is_cost {
            true => write!(f, "{:.2}× |", self.speedup().recip()),
            false => write!(f, "{:.1}× as fast |", self.speedup()),
        }
    }
}
