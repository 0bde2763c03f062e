//! Diagnostics, in two steps: the front end's at once, and the back end's when its compile ends.

use std::rc::Rc;

use dxil_db::{Code, Diagnostic};
use dxil_spec::Resource;
use lsp_server::RequestId;
use serde_json::{Value, json};

use super::{Refusal, Server};
use crate::analysis::Analysis;
use crate::back_end::Compiled;
use crate::buffers::FileId;
use crate::features::diagnostics::{in_buffer, plain};
use crate::position::Extent;

/// How far the check of a buffer has come.
#[derive(Default)]
pub struct Status {
    pub shown: Vec<Value>,
    /// Of the program, if there is one.
    pub resources: Option<Vec<Resource>>,
    /// The front end's work, while the back end runs.
    pending: Option<(Rc<Analysis>, Vec<Diagnostic>)>,
    /// Then the front end's are held back, or the back end's would flicker with each keystroke.
    shows_back_end: bool,
    /// The permutation, and the arms that it skips in the buffer.
    arms: Option<(String, usize)>,
}

impl Server<'_> {
    pub(super) fn check_all(&mut self) {
        let all = self.workspace.reset();
        self.check_later(all, None);
    }

    pub(super) fn check_later(&mut self, mut files: Vec<FileId>, first: Option<FileId>) {
        self.back_end.cancel();
        let interrupted =
            self.statuses.iter_mut().filter_map(|(file, it)| it.pending.take().map(|_| file));
        files.extend(interrupted.cloned());
        files.sort();
        files.dedup();
        files.retain(|it| !self.unchecked.contains(it));
        self.unchecked.splice(..0, files);
        self.unchecked.sort_by_key(|it| Some(it) == first.as_ref());
    }

    pub(super) fn check_next(&mut self) {
        let Some(file) = self.unchecked.last().cloned() else { return };
        if let Err(refusal) = self.guard(|it| {
            it.check(&file);
            Ok(())
        }) {
            self.unchecked.retain(|it| *it != file);
            self.show_alone(&file, &Code::INTERNAL.error(refusal.message));
        }
    }

    /// Waits until all is known about a buffer.
    pub(super) fn settle(
        &mut self,
        request: &RequestId,
        file: &FileId,
    ) -> Result<&Status, Refusal> {
        if self.unchecked.contains(file) {
            self.check(file);
        }
        while self.statuses.get(file).is_some_and(|it| it.pending.is_some()) {
            self.take_compiled(self.inbox.compiled(request)?);
        }
        Ok(self.statuses.entry(file.clone()).or_default())
    }

    fn check(&mut self, file: &FileId) {
        self.load_project();
        let analysis = self.workspace.view(file).map(|it| it.exact.clone());
        let analysis = match analysis {
            Ok(analysis) => analysis,
            Err(error) => {
                self.unchecked.retain(|it| it != file);
                return self.show_alone(file, &error);
            }
        };
        let own = analysis.file(file);
        let mut found =
            analysis.check(&own.as_ref().map(|it| analysis.items_in(it)).unwrap_or_default());
        found.extend(
            analysis.permutation.complaint.iter().map(|it| Code::OPTIONS.warning(it.clone())),
        );
        self.unchecked.retain(|it| it != file);
        let compiles = !found.iter().any(Diagnostic::is_error);
        let status = self.statuses.entry(file.clone()).or_default();
        (status.resources, status.shows_back_end) = (None, status.shows_back_end && compiles);
        if !status.shows_back_end {
            self.show(file, in_buffer(&analysis, file, self.workspace.encoding, &found));
        }
        // The client asks again by itself only after an edit to the buffer.
        let arms = (
            analysis.permutation.label(),
            own.map_or(0, |it| it.skipped().iter().map(|it| it.len()).sum()),
        );
        let status = self.statuses.entry(file.clone()).or_default();
        let are_arms_new = status.arms.replace(arms.clone()).is_some_and(|it| it != arms);
        if compiles {
            self.back_end.compile(
                file.clone(),
                analysis.buffers.clone(),
                analysis.permutation.clone(),
            );
            status.pending = Some((analysis, found));
        }
        if are_arms_new && self.client_can("/workspace/semanticTokens/refreshSupport") {
            self.ask("workspace/semanticTokens/refresh", Value::Null);
        }
    }

    pub(super) fn take_compiled(&mut self, compiled: Compiled) {
        let status =
            self.statuses.get_mut(&compiled.file).filter(|_| self.back_end.is_current(&compiled));
        let Some(status) = status else { return };
        let Some((analysis, mut found)) = status.pending.take() else { return };
        let Compiled { file, mut diagnostics, resources, .. } = compiled;
        diagnostics.retain(|new| {
            !found.iter().any(|it| (&it.place, &it.message) == (&new.place, &new.message))
        });
        let has_more = !diagnostics.is_empty();
        found.extend(diagnostics);
        status.resources = resources;
        if std::mem::replace(&mut status.shows_back_end, has_more) || has_more {
            self.show(&file, in_buffer(&analysis, &file, self.workspace.encoding, &found));
        }
    }

    fn show_alone(&mut self, file: &FileId, diagnostic: &Diagnostic) {
        self.statuses.remove(file);
        self.show(file, vec![plain(diagnostic, Extent::default(), "")]);
    }

    fn show(&mut self, file: &FileId, diagnostics: Vec<Value>) {
        let buffer = &self.workspace.buffers.open[file];
        let params =
            json!({ "uri": buffer.uri, "version": buffer.version, "diagnostics": diagnostics });
        self.notify("textDocument/publishDiagnostics", params);
        self.statuses.entry(file.clone()).or_default().shown = diagnostics;
    }
}
