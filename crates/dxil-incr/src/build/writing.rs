//! Puts the outputs of one target in place.

use std::borrow::Cow;
use std::sync::LazyLock;

use dxil_cache::Key;
use dxil_driver::{Outcome, Recipe, STANDARD_STREAM, Sources, Target, files, output};

use super::round::{Made, Round};
use crate::environment;

impl Round<'_> {
    /// An error is a message for the user.
    pub(super) fn write_outputs(
        &self,
        target: &Target,
        outcomes: &[&Outcome],
        sources: &Sources,
        made: &mut Made,
    ) -> Result<(), String> {
        let touches = self.settings.touch.unwrap_or_else(environment::is_under_make);
        for output in &target.outputs {
            let bytes = match &output.recipe {
                // Spares a large library a copy.
                &Recipe::Product(form) => outcomes[0].product(form).map(Cow::Borrowed),
                recipe => output::render(recipe, target, outcomes, self.files).map(Cow::Owned),
            };
            let Some(bytes) = bytes else { continue };
            let path = &output::path(output, outcomes[0]);
            if path == STANDARD_STREAM {
                self.context.console.print(&bytes).map_err(|failure| failure.message)?;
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
            if self.ledger.is_some() && written.is_file() {
                made.record.outputs.push(self.files.record_output(path, *key, &written));
            }
        }
        Ok(())
    }
}
