//! Puts the outputs of a compiled target in place, and makes its record.

use dxil_db::Code;
use std::borrow::Cow;
use std::sync::LazyLock;

use camino::Utf8Path;
use dxil_cache::Key;
use dxil_driver::{
    Dependency, Language, LastCompile, Origin, Outcome, Recipe, STANDARD_STREAM, Shader, Sources,
    Target, Verdict, files, output,
};
use rustc_hash::FxHashSet;

use super::manifest::{Record, ShaderMessages};
use super::round::{Compiled, Made, Round, Slot, TargetResult, distinct};
use super::workers::Workers;
use crate::environment;

impl Round<'_> {
    /// Whoever brings a target's last shader writes its outputs, unless one of those may be a
    /// source: which files are is known only when all shaders have been compiled.
    pub(super) fn deliver(&self, slot: &Slot, compiled: Compiled, is_only_target: bool) {
        if compiled.outcome.verdict == Verdict::Cancelled {
            return;
        }
        let mut all = slot.compiled.lock().unwrap();
        all.push(compiled);
        if all.len() == slot.target.shaders.len()
            && !is_only_target
            && !self.may_replace_source(slot)
        {
            _ = slot.result.set(self.finish(slot, std::mem::take(&mut all), &Sources::default()));
        }
    }

    fn may_replace_source(&self, slot: &Slot) -> bool {
        let holds_other = |path| files::holds_container(&self.files.resolve(path)) == Some(false);
        slot.target.outputs.iter().any(|output| holds_other(&output.path))
    }

    pub(super) fn finish_waiting(&self, slots: &[Slot], workers: Workers) {
        let is_compiled =
            |slot: &&Slot| slot.compiled.lock().unwrap().len() == slot.target.shaders.len();
        let waiting: Vec<_> = slots.iter().filter(is_compiled).collect();
        let unfinished = slots.iter().filter(|slot| slot.result.get().is_none()).count();
        if waiting.is_empty() || waiting.len() < unfinished {
            return;
        }
        let mut fresh = FxHashSet::default();
        for slot in &waiting {
            let compiled = slot.compiled.lock().unwrap();
            let dependencies = compiled.iter().flat_map(|it| &it.outcome.dependencies);
            fresh.extend(dependencies.filter_map(Dependency::source).map(ToString::to_string));
        }
        let paths = slots.iter().flat_map(|slot| self.sources_of(slot));
        let paths = paths
            .chain(fresh.iter().map(|it| it.as_str().into()))
            .chain(self.session.plan_files.iter().map(|it| &**it));
        let sources = Sources::new(self.files.base(), paths);
        workers.for_each(&waiting, |slot| {
            let compiled = std::mem::take(&mut *slot.compiled.lock().unwrap());
            _ = slot.result.set(self.finish(slot, compiled, &sources));
        });
    }

    /// A shader that has failed may have stopped before the headers that it once read.
    fn sources_of<'s>(&'s self, slot: &'s Slot) -> impl Iterator<Item = &'s Utf8Path> {
        let (made, has_succeeded) = match slot.result.get() {
            Some(TargetResult::Made(made)) => {
                (&made.record.inputs[..], !made.record.has_failures())
            }
            Some(_) => (&[][..], false),
            None => {
                (&[][..], slot.compiled.lock().unwrap().iter().all(|it| it.outcome.succeeded()))
            }
        };
        let manifest = self.manifest.zip(slot.key.get()).filter(|_| !has_succeeded);
        let earlier = manifest.into_iter().flat_map(|(manifest, key)| manifest.inputs_of(*key));
        let inputs = slot.target.shaders.iter().map(|shader| &*shader.input);
        made.iter().chain(earlier).filter_map(Dependency::source).chain(inputs)
    }

    fn finish(&self, slot: &Slot, mut compiled: Vec<Compiled>, sources: &Sources) -> TargetResult {
        let _span = tracing::info_span!("write outputs").entered();
        let mut made = Made {
            key: slot.key.get().copied(),
            cause: slot.cause.get().cloned(),
            outcomes: Vec::new(),
            record: Record::default(),
            written: 0,
        };
        compiled.sort_unstable_by_key(|compiled| compiled.index);
        made.record.is_provisional = compiled.iter().any(|it| it.outcome.has_unknown_inputs);
        let outcomes: Vec<_> = compiled.iter().map(|compiled| &compiled.outcome).collect();
        if let Err(message) = self.write_outputs(slot.target, &outcomes, sources, &mut made) {
            made.record.is_provisional = true;
            let outcome = &mut compiled[0].outcome;
            outcome.verdict = Verdict::Errors;
            outcome.diagnostics.push(Code::FILE.error(message));
        }
        let mut inputs = Vec::new();
        for (shader, Compiled { source, mut outcome, .. }) in
            slot.target.shaders.iter().zip(compiled)
        {
            inputs.extend(source.into_iter().chain(outcome.dependencies.drain(..)));
            made.record.last_compiles.push(LastCompile::take_from(&mut outcome));
            made.record.messages.extend(take_messages(shader, &mut outcome));
            made.outcomes.push((
                shader.label(),
                Outcome { products: Vec::new(), lookups: Vec::new(), ..outcome },
            ));
        }
        made.record.inputs = distinct(inputs.into_iter());
        if let Some((record, key)) = slot.retried.get().zip(made.key) {
            // A watcher tries again every second or so, and says only what is new.
            if made.written == 0 && made.record.messages == record.messages {
                let (shaders, messages) = (slot.target.shaders.len(), made.record.messages);
                return TargetResult::Unchanged { key, shaders, messages, edit: None };
            }
            made.cause = slot.target.outputs.first().map(|output| output.path.clone());
        }
        TargetResult::Made(Box::new(made))
    }

    /// An error is a message for the user.
    fn write_outputs(
        &self,
        target: &Target,
        outcomes: &[&Outcome],
        sources: &Sources,
        made: &mut Made,
    ) -> Result<(), String> {
        let touches = self.session.settings.touch.unwrap_or_else(environment::is_under_make);
        for output in &target.outputs {
            let bytes = match &output.recipe {
                // Spares a large library a copy.
                &Recipe::Product(form) => outcomes[0].product(form).map(Cow::Borrowed),
                recipe => output::render(recipe, target, outcomes, self.files).map(Cow::Owned),
            };
            let Some(bytes) = bytes else { continue };
            let path = &output::path(output, outcomes);
            if path == STANDARD_STREAM {
                self.session.context.console.print(&bytes).map_err(|failure| failure.message)?;
                continue;
            }
            let resolved = self.files.resolve(path);
            let key = LazyLock::new(|| Key::of(&bytes));
            let write = || files::write(&resolved, &bytes, sources);
            let written = self
                .while_hashing(bytes.len(), || _ = LazyLock::force(&key), write)
                .and_then(|written| {
                    if touches && !written.changed {
                        files::touch(&resolved)?;
                    }
                    Ok(written)
                });
            let written = written.map_err(|error| format!("cannot write {path}: {error}"))?;
            made.written += usize::from(written.changed);
            if self.manifest.is_some() && written.is_file() {
                made.record.outputs.push(self.files.record_output(path, *key, &written));
            }
        }
        Ok(())
    }
}

fn take_messages(shader: &Shader, outcome: &mut Outcome) -> Option<ShaderMessages> {
    let failed = !outcome.succeeded();
    let fallback = (outcome.origin == Origin::Fallback)
        .then(|| std::mem::take(&mut outcome.explanation).concat());
    let diagnostics = std::mem::take(&mut outcome.diagnostics);
    (failed || fallback.is_some() || !diagnostics.is_empty()).then(|| ShaderMessages {
        label: shader.label(),
        is_hlsl: shader.language() == Language::Hlsl,
        failed,
        fallback,
        diagnostics,
    })
}
