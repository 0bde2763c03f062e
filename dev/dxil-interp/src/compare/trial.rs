//! One input: runs both sides, and tries to account for each word that differs.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::machine::{self, Context, Launch};
use crate::number::I32;
use crate::program::Program;
use crate::space::Space;
use crate::trace::{Kind, Place, Trace, Word};
use crate::variation::Variation;
use crate::world::MadeUp;

pub struct Trial<'a> {
    pub subject: &'a Program,
    pub controls: &'a [Program],
    pub launch: Launch,
    pub world: MadeUp<'a>,
    pub context: &'a mut Context,
    pub checks_precise: bool,
}

pub struct Outcome {
    /// The control's, in all its runs.
    pub steps: u64,
    /// Those that the subject entered, and then those that the control did.
    pub blocks: Vec<bool>,
    pub equal: u64,
    pub excused: u64,
    pub difference: Option<String>,
}

/// The variations that a difference must outlast.
const ROUNDS: u64 = 16;
/// How many times further apart two correct results may be than the variations took them.
const MARGIN: f64 = 4.0;

/// A word that differs.
struct Suspect {
    place: Place,
    kind: Kind,
    /// How far the variations have moved it: in the subject, and then in each control.
    spreads: Vec<f64>,
}

impl Trial<'_> {
    /// Nothing, if the control doesn't finish.
    pub fn run(&mut self) -> Result<Option<Outcome>> {
        let expected = self.execute(&self.controls[0], Variation::NONE)?;
        if !expected.is_finished {
            return Ok(None);
        }
        self.launch.step_limit = 16 * expected.steps + 1_000_000;
        let actual = self.execute(self.subject, Variation::NONE)?;
        let suspects = suspects(&actual, &expected, self.controls.len());
        let differing = suspects.len() as u64;
        let mut outcome = Outcome {
            steps: expected.steps,
            blocks: [&actual.entered[..], &expected.entered].concat(),
            equal: (expected.words.len() as u64).saturating_sub(differing),
            excused: differing,
            difference: None,
        };
        let mut traces = vec![actual, expected];
        if !traces[0].is_finished {
            (outcome.equal, outcome.excused) = (0, 0);
            outcome.difference = self.never_finishes()?.then(|| "only the control finishes".into());
        } else if differing > 0 || self.lost_marks(&traces).is_some() {
            for control in &self.controls[1..] {
                traces.push(self.execute(control, Variation::NONE)?);
            }
            let unexplained = self.explain(suspects, &traces, &mut outcome.steps)?;
            let first = unexplained.map(|place| self.describe(place, &traces)).transpose()?;
            outcome.difference = first.or_else(|| self.lost_marks(&traces));
        }
        if self.checks_precise && outcome.difference.is_none() {
            outcome.difference = self.lost_precision(&traces[0])?;
        }
        Ok(Some(outcome))
    }

    fn execute(&mut self, program: &Program, variation: Variation) -> Result<Trace> {
        machine::run(program, &self.launch, variation, &mut self.world, self.context)
    }

    /// The first suspect that no variation accounts for. The subject gets no credit for depending
    /// on what is undefined: that is a fault, unless a control does too.
    fn explain(
        &mut self,
        mut suspects: Vec<Suspect>,
        traces: &[Trace],
        steps: &mut u64,
    ) -> Result<Option<Place>> {
        let programs = Vec::from_iter([self.subject].into_iter().chain(self.controls));
        let step = |place: &Place| (place.thread, place.events);
        let missed = suspects.iter().filter(|it| !traces[0].words.contains_key(&it.place));
        let missed: FxHashSet<_> = missed.map(|it| step(&it.place)).collect();
        self.drop_explained(&mut suspects, traces);
        for (round, side) in
            (0..ROUNDS).flat_map(|round| (0..programs.len()).rev().map(move |it| (round, it)))
        {
            if suspects.is_empty() {
                break;
            }
            let variation =
                if side == 0 { Variation::of_rounding } else { Variation::of_everything };
            let varied = self.execute(programs[side], variation(round))?;
            *steps += varied.steps / 2;
            for Suspect { place, kind, spreads } in &mut suspects {
                let [a, b] = [&traces[side], &varied].map(|it| it.words.get(place).copied());
                let is_lost =
                    !varied.is_finished || side > 0 && varied.lost_threads.contains(&place.thread);
                let moved =
                    if is_lost { f64::INFINITY } else { Word::distance(a, b, *kind, false) };
                spreads[side] = spreads[side].max(moved);
            }
            self.drop_explained(&mut suspects, traces);
        }
        if !suspects.is_empty() {
            // Where both store to an undefined place, each may store to another. If the control's
            // place is defined, it is still a suspect.
            let other = self.execute(self.subject, Variation::OTHER_JUNK)?;
            let has = |trace: &Trace, it: &Suspect| trace.words.contains_key(&it.place);
            suspects.retain(|it| {
                has(&traces[1], it) || has(&other, it) || !missed.contains(&step(&it.place))
            });
        }
        Ok(suspects.iter().map(|it| it.place).min())
    }

    fn drop_explained(&self, suspects: &mut Vec<Suspect>, traces: &[Trace]) {
        suspects.retain(|Suspect { place, kind, spreads }| {
            let word = |trace: &Trace| trace.words.get(place).copied();
            let is_output = matches!(
                self.context.spaces.get(place.location.space),
                Some(Space::Signature { .. })
            );
            !traces.iter().zip(spreads).skip(1).any(|(control, spread)| {
                let gap = Word::distance(word(&traces[0]), word(control), *kind, true);
                // An output that isn't written is undefined, like one that gets `undef`.
                let is_junk = |it: Word| u64::from(it.bits) == Variation::NONE.junk(I32);
                let is_undefined = is_output && word(control).is_none_or(is_junk)
                    || !control.is_finished
                    || control.lost_threads.contains(&place.thread);
                is_undefined || gap <= MARGIN * (spreads[0] + spread)
            })
        });
    }

    /// Whether the controls finish in every variation, and the subject in none.
    fn never_finishes(&mut self) -> Result<bool> {
        for round in 0..ROUNDS / 2 {
            for control in self.controls {
                let trace = self.execute(control, Variation::of_everything(round))?;
                if !trace.is_finished || !trace.lost_threads.is_empty() {
                    return Ok(false);
                }
            }
            if self.execute(self.subject, Variation::of_rounding(round))?.is_finished {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A mark that every access of the controls to some resource has, and one of the subject's needs
    /// and lacks.
    fn lost_marks(&self, traces: &[Trace]) -> Option<String> {
        let lost = traces[0].accesses.iter().filter_map(|(space, own)| {
            let marked = traces[1..].iter().map(|it| Some(it.accesses.get(space)?.marked));
            let lost = marked.reduce(|a, b| Some(a? & b?))?? - own.safe;
            Some((*space, lost.iter_names().next()?.0))
        });
        let (space, mark) = lost.min()?;
        Some(format!("an access to {} is not marked {mark}", self.context.spaces.describe(space)))
    }

    /// A word that depends on fast arithmetic in the subject, and only on precise in the controls.
    fn lost_precision(&mut self, actual: &Trace) -> Result<Option<String>> {
        let distorted = self.execute(self.subject, Variation::fast_math_distorted(0))?;
        let moved = |a: &Trace, b: &Trace, place: &Place| a.words.get(place) != b.words.get(place);
        let is_changed =
            |it: &&Place| distorted.words.contains_key(it) && moved(actual, &distorted, it);
        let mut places: Vec<Place> = actual.words.keys().filter(is_changed).copied().collect();
        for control in self.controls {
            let plain = self.execute(control, Variation::NONE)?;
            let precise = self.execute(control, Variation::precise_math_distorted(0))?;
            places.retain(|place| {
                precise.words.contains_key(place) && moved(&plain, &precise, place)
            });
            for round in 0..ROUNDS {
                if !places.is_empty() {
                    let fast = self.execute(control, Variation::fast_math_distorted(round))?;
                    places.retain(|place| !moved(&plain, &fast, place));
                }
            }
        }
        Ok(places.into_iter().min().map(|place| format!("it is not precise: {}", self.name(place))))
    }

    fn describe(&mut self, place: Place, traces: &[Trace]) -> Result<String> {
        let word =
            |trace: &Trace| trace.words.get(&place).map_or("nothing".into(), Word::to_string);
        let other = self.execute(self.subject, Variation::OTHER_JUNK)?;
        let note = if word(&other) == word(&traces[0]) { "" } else { " (which is undefined)" };
        Ok(format!(
            "{} gets {}{note}, not {}",
            self.name(place),
            word(&traces[0]),
            word(&traces[1])
        ))
    }

    fn name(&self, Place { thread, events, location }: Place) -> String {
        format!(
            "{} at {:?} + {} from thread {thread} after {events} events",
            self.context.spaces.describe(location.space),
            location.element,
            location.offset
        )
    }
}

fn suspects(actual: &Trace, expected: &Trace, controls: usize) -> Vec<Suspect> {
    let only_actual = actual.words.keys().filter(|place| !expected.words.contains_key(place));
    let suspect = |&place: &Place| {
        let words @ [a, b] = [actual, expected].map(|it| it.words.get(&place).copied());
        let kind = words.into_iter().flatten().map(|word| word.kind).max()?;
        let spreads = || vec![0.0; 1 + controls];
        (Word::distance(a, b, kind, true) > 0.0).then(|| Suspect {
            place,
            kind,
            spreads: spreads(),
        })
    };
    expected.words.keys().chain(only_actual).filter_map(suspect).collect()
}
