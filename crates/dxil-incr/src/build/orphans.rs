//! `--prune` removes the outputs of deleted sources, so that no game goes on loading a shader that
//! a clean build would not make.

use std::fs;

use rustc_hash::FxHashSet;

use super::ledger::Record;
use crate::Context;
use crate::files::{Files, Sighting, Stamps};
use crate::plan::Plan;

/// The records of the targets that have left the plan.
#[derive(Default)]
pub struct Orphans(Vec<Record>);

impl Orphans {
    /// Gives up the outputs that a target of `plan` has taken over.
    pub fn add(&mut self, records: Vec<Record>, plan: &Plan) {
        self.0.extend(records);
        if !self.0.is_empty() {
            let outputs = plan.targets.iter().flat_map(|target| &target.outputs);
            let planned: FxHashSet<_> = outputs.map(|output| &output.path).collect();
            self.0
                .iter_mut()
                .for_each(|it| it.outputs.retain(|seen| !planned.contains(&seen.path)));
        }
    }

    /// A target whose files are all there has left with an option, and another command may want
    /// it. A file whose bytes are not the build's is someone else's. Both stay.
    pub fn remove(&mut self, context: &Context) {
        let files = Files::new(&context.base, Stamps::default());
        let is_gone = |seen: &&Sighting| {
            seen.content.is_some() && files.resolve(&seen.path).try_exists().is_ok_and(|it| !it)
        };
        for Record { inputs, outputs, .. } in self.0.drain(..) {
            let Some(Sighting { path: source, .. }) = inputs.iter().find(is_gone) else { continue };
            for Sighting { path, .. } in
                outputs.iter().filter(|it| files.key(&it.path) == it.content)
            {
                match fs::remove_file(files.resolve(path)) {
                    Ok(()) => {
                        context.console.say(format_args!("removed {path}, as {source} is gone"))
                    }
                    Err(error) => {
                        context.console.warn(format_args!("cannot remove {path}: {error}"))
                    }
                }
            }
        }
    }
}
