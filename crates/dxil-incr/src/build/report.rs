//! What a build did, for people and as the `--json` line.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use dxil_db::internal::Style;
use dxil_driver::{Exit, Failure, Origin, Settings, Verdict};
use serde::Serialize;

use super::diagnostics;
use super::manifest::ShaderMessages;
use super::round::{Made, TargetResult};
use crate::console::{abridged, count};
use crate::{Context, environment};

/// Always in the report, so that scripts need not tell "absent" from 0.
const PUBLIC_QUERIES: [&str; 5] =
    ["parse_function", "lower_function", "stage_validity", "filter_metadata", "part_bytes"];

#[derive(Default)]
pub struct Report {
    start: Option<Instant>,
    /// Under `--watch`, a build after the first. It repeats no message about an unchanged shader.
    pub is_rebuild: bool,
    pub was_cancelled: bool,
    /// Warnings about the cache and the daemon.
    pub warnings: Vec<String>,
    pub shaders: usize,
    built: usize,
    /// Shaders whose files changed only where they don't look.
    unaffected: usize,
    written: usize,
    failed: Vec<String>,
    fallbacks: Vec<(String, String)>,
    crashed: bool,
    /// Whether any target was new or stale.
    pub did_work: bool,
    causes: BTreeSet<Utf8PathBuf>,
    new_shaders: Vec<String>,
    executed: BTreeMap<String, u64>,
    /// By what became of them, each shader's label and its compiler's own lines.
    explanation: BTreeMap<String, Vec<(String, Vec<String>)>>,
    messages: Vec<ShaderMessages>,
}

#[derive(Serialize)]
struct Line<'a> {
    built: usize,
    cached: usize,
    failed: usize,
    written: usize,
    elapsed_ms: f64,
    executed: &'a BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed_shaders: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fallback_shaders: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    messages: Vec<Messages<'a>>,
}

#[derive(Serialize)]
struct Messages<'a> {
    shader: &'a str,
    diagnostics: &'a [dxil_db::Diagnostic],
}

impl Report {
    pub fn new(start: Instant) -> Report {
        let executed = PUBLIC_QUERIES.iter().map(|&query| (query.to_owned(), 0)).collect();
        Report { start: Some(start), executed, ..Report::default() }
    }

    /// Forgets what each attempt counts anew, and keeps the work that earlier ones did.
    pub(super) fn begin_attempt(&mut self, was_cancelled: bool) {
        (self.shaders, self.was_cancelled) = (0, was_cancelled);
        self.failed.clear();
        self.fallbacks.clear();
    }

    pub(super) fn add(&mut self, result: &TargetResult) {
        match result {
            TargetResult::Cancelled(_) => {}
            TargetResult::Unchanged { shaders, messages, edit, .. } => {
                if let Some(edit) = edit {
                    self.did_work = true;
                    self.unaffected += shaders;
                    self.causes.insert(edit.path.clone());
                }
                self.shaders += shaders;
                self.add_messages(messages, !self.is_rebuild);
            }
            TargetResult::Made(made) => self.add_made(made),
        }
    }

    pub fn exit(&self) -> Exit {
        match (self.was_cancelled, self.crashed, self.failed.is_empty()) {
            (true, _, _) => Exit::Interrupted,
            (_, true, _) => Exit::Crash,
            (_, _, false) => Exit::Errors,
            (_, _, true) => Exit::Success,
        }
    }

    pub fn print(&self, context: &Context, settings: &Settings) -> Result<(), Failure> {
        let (console, elapsed) =
            (&context.console, self.start.map(|start| start.elapsed()).unwrap_or_default());
        if !self.messages.is_empty() {
            let by_default = || console.is_terminal() && environment::path("NO_COLOR").is_none();
            let style = Style {
                format: settings.format,
                color: settings.colour.unwrap_or_else(by_default),
            };
            diagnostics::render(&self.messages, self.shaders > 1, style)
                .iter()
                .for_each(|it| console.say(it));
        }
        self.warnings.iter().for_each(|warning| console.warn(warning));
        for (label, cause) in self.fallbacks.iter().filter(|_| !self.is_rebuild) {
            console.say(format_args!("dxil-incr: note: {label} went to DXC: {cause}"));
        }
        if settings.explain {
            self.explanation().iter().for_each(|line| console.say(line));
            if self.unaffected > 0 {
                let (shaders, causes) =
                    (count(self.unaffected, "shader"), Vec::from_iter(&self.causes));
                console.say(format_args!(
                    "{shaders}: not reached by the edits to {}",
                    abridged(&causes)
                ));
            }
            if !self.did_work {
                console.say("no input, output or flag has changed since the last build");
            }
        }
        if settings.json {
            console.print(crate::json_line(&self.line(elapsed)))?;
        } else if settings.watch || settings.name.is_some() {
            console.say(self.summary(elapsed));
        }
        Ok(())
    }

    fn add_made(&mut self, made: &Made) {
        self.did_work = true;
        self.shaders += made.outcomes.len();
        self.written += made.written;
        self.causes.extend(made.cause.clone());
        self.add_messages(&made.record.messages, true);
        let because =
            made.cause.as_ref().map(|path| format!(", as {path} changed")).unwrap_or_default();
        for (label, outcome) in &made.outcomes {
            self.built += usize::from(outcome.succeeded() && outcome.origin != Origin::Cache);
            self.crashed |= outcome.verdict == Verdict::Crashed;
            self.new_shaders
                .extend((self.is_rebuild && made.cause.is_none()).then(|| label.clone()));
            for (query, runs) in &outcome.executed {
                match self.executed.get_mut(query) {
                    Some(total) => *total += runs,
                    None => _ = self.executed.insert(query.clone(), *runs),
                }
            }
            let how = match outcome.origin {
                _ if !outcome.succeeded() => "failed",
                Origin::Compiled => "compiled",
                Origin::Cache => "taken from the cache",
                Origin::Fallback => "compiled by DXC",
            };
            // To a new process, every compile is a first one.
            let is_true = |line: &&String| made.cause.is_none() || !line.starts_with("first build");
            let lines = outcome.explanation.iter().filter(is_true).cloned().collect();
            self.explanation
                .entry(format!("{how}{because}"))
                .or_default()
                .push((label.clone(), lines));
        }
    }

    fn explanation(&self) -> Vec<String> {
        /// How many shaders of one fate get lines of their own.
        const DETAILED: usize = 3;
        let mut all = Vec::new();
        for (fate, shaders) in &self.explanation {
            let (detailed, rest) = shaders.split_at(DETAILED.min(shaders.len()));
            for (label, lines) in detailed {
                all.push(format!("{label}: {fate}"));
                all.extend(lines.iter().map(|line| format!("  {line}")));
            }
            if !rest.is_empty() {
                all.push(format!("{} more: {fate}", rest.len()));
            }
        }
        all
    }

    fn add_messages(&mut self, messages: &[ShaderMessages], show: bool) {
        for shader in messages {
            self.failed.extend(shader.failed.then(|| shader.label.clone()));
            self.fallbacks
                .extend(shader.fallback.clone().map(|cause| (shader.label.clone(), cause)));
        }
        if show {
            self.messages.extend_from_slice(messages);
        }
    }

    /// A shader that a cancelled attempt built may have failed or gone since.
    fn built_and_cached(&self) -> (usize, usize) {
        let good = self.shaders - self.failed.len();
        (self.built.min(good), good.saturating_sub(self.built))
    }

    fn line(&self, elapsed: Duration) -> Line<'_> {
        let (built, cached) = self.built_and_cached();
        Line {
            built,
            cached,
            failed: self.failed.len(),
            written: self.written,
            elapsed_ms: elapsed.as_micros() as f64 / 1000.0,
            executed: &self.executed,
            failed_shaders: &self.failed,
            fallback_shaders: self.fallbacks.iter().map(|(label, _)| label.as_str()).collect(),
            messages: (self.messages.iter().filter(|it| !it.diagnostics.is_empty()))
                .map(|it| Messages { shader: &it.label, diagnostics: &it.diagnostics })
                .collect(),
        }
    }

    fn summary(&self, elapsed: Duration) -> String {
        let (built, cached) = self.built_and_cached();
        let cause = match (Vec::from_iter(&self.causes), &self.new_shaders) {
            _ if self.was_cancelled => "interrupted: ".to_owned(),
            (causes, _) if self.is_rebuild && !causes.is_empty() => {
                format!("{} changed: ", abridged(&causes))
            }
            (_, new) if !new.is_empty() => format!("{} added: ", abridged(new)),
            _ if self.is_rebuild => format!("{} left: ", count(self.shaders, "shader")),
            _ => String::new(),
        };
        let failed = match self.failed.len() {
            0 => String::new(),
            failed => format!(", {failed} FAILED ({})", abridged(&self.failed)),
        };
        let written = count(self.written, "file");
        format!("{cause}{built} built, {cached} cached{failed}, {written} written in {elapsed:.1?}")
    }
}
