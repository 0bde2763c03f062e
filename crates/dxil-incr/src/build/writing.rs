//! Puts the outputs of one target in place.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use camino::Utf8Path;
use dxil_cache::Key;

use super::round::{Made, Round};
use crate::compile::Outcome;
use crate::files::{self, STANDARD_STREAM};
use crate::output;
use crate::plan::{Recipe, Target};

impl Round<'_> {
    /// An error is a message for the user.
    pub(super) fn write_outputs(
        &self,
        target: &Target,
        outcomes: &[&Outcome],
        made: &mut Made,
    ) -> Result<(), String> {
        for output in &target.outputs {
            let bytes = match &output.recipe {
                // Spares a large library a copy.
                &Recipe::Product(form) => outcomes[0].product(form).map(Cow::Borrowed),
                recipe => output::render(recipe, target, outcomes).map(Cow::Owned),
            };
            let Some(bytes) = bytes else { continue };
            let path = &output::path(output, &bytes);
            if path == STANDARD_STREAM {
                self.context.console.print(&bytes).map_err(|failure| failure.message)?;
                continue;
            }
            let resolved = self.files.resolve(path);
            let spare_sources = |doomed: &Path| self.refuse_source(doomed, target, outcomes);
            let key = LazyLock::new(|| Key::of(&bytes));
            let write = || files::write(&resolved, &bytes, spare_sources);
            let written = self
                .while_hashing(bytes.len(), || _ = LazyLock::force(&key), write)
                .and_then(|written| {
                    if self.settings.touch && !written.changed {
                        File::options()
                            .write(true)
                            .open(&resolved)?
                            .set_modified(SystemTime::now())?;
                    }
                    Ok(written)
                });
            let written = written.map_err(|error| format!("cannot write {path}: {error}"))?;
            made.written += usize::from(written.changed);
            if self.ledger.is_some() && written.is_file() {
                made.record.outputs.push(self.files.sight_output(path, *key, &written));
            }
        }
        Ok(())
    }

    fn refuse_source(
        &self,
        doomed: &Path,
        target: &Target,
        outcomes: &[&Outcome],
    ) -> io::Result<()> {
        let is_namesake = |path: &&Utf8Path| {
            path.file_name().zip(doomed.file_name()).is_some_and(|(a, b)| b.eq_ignore_ascii_case(a))
        };
        let headers = outcomes.iter().flat_map(|outcome| &outcome.reads).map(|read| &*read.path);
        let commands = self.plan_files.iter().chain(&self.settings.response_files).map(|it| &**it);
        let others = headers.chain(commands).filter(is_namesake);
        let mut sources = others.chain([&*target.shaders[0].input]);
        sources.try_for_each(|source| files::refuse_same(doomed, &self.files.resolve(source)))
    }
}
