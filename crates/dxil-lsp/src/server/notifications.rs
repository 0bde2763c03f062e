//! Keeping up with the editor's buffers, files and settings.

use camino::Utf8PathBuf;
use lsp_server::Response;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::{Refusal, Server};
use crate::buffers::{Buffer, FileId};
use crate::position::Extent;
use crate::project::{Project, watched_patterns};
use crate::uri;
use crate::workspace::directives;

const SECTION: &str = "dxil-incr";

#[derive(Deserialize)]
struct Document {
    uri: String,
    version: Option<i32>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Extent>,
    text: String,
}

impl Server<'_> {
    pub(super) fn notice(&mut self, method: &str, mut params: Value) -> Result<(), Refusal> {
        let paths = |list: &Value| {
            Vec::from_iter(
                list.as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(|it| uri::to_path(it["uri"].as_str()?)),
            )
        };
        match method {
            "initialized" => {
                self.ask_for_settings();
                if self.client_can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
                    let watchers = watched_patterns().map(|it| json!({ "globPattern": it }));
                    let method = "workspace/didChangeWatchedFiles";
                    let watch = json!({ "id": method, "method": method, "registerOptions": { "watchers": watchers } });
                    self.ask("client/registerCapability", json!({ "registrations": [watch] }));
                }
            }
            "textDocument/didOpen" => self.open(from_value(params["textDocument"].take())?),
            "textDocument/didChange" => {
                let document = from_value(params["textDocument"].take())?;
                self.change(document, from_value(params["contentChanges"].take())?)?;
            }
            "textDocument/didClose" => self.close(from_value(params["textDocument"].take())?),
            "textDocument/didSave" => self.changed_on_disk(paths(&json!([params["textDocument"]]))),
            "workspace/didChangeWatchedFiles" => self.changed_on_disk(paths(&params["changes"])),
            "workspace/didChangeWorkspaceFolders" => {
                let removed = paths(&params["event"]["removed"]);
                self.roots.retain(|it| !removed.contains(it));
                self.roots.extend(paths(&params["event"]["added"]));
                self.needs_project = true;
                self.check_all();
            }
            "workspace/didChangeConfiguration" => match params["settings"].get_mut(SECTION) {
                Some(settings) => self.take_settings(settings.take()),
                None => self.ask_for_settings(),
            },
            _ => {}
        }
        Ok(())
    }

    /// A buffer that has no file stands in the workspace's folder.
    fn path(&self, uri: &str) -> Utf8PathBuf {
        uri::to_path(uri).unwrap_or_else(|| {
            let name = uri.replace(|it: char| !it.is_alphanumeric(), "_") + ".hlsl";
            self.roots.first().map_or_else(|| name.clone().into(), |it| it.join(&name))
        })
    }

    pub(super) fn file_id(&self, uri: &str) -> FileId {
        let open = self.workspace.buffers.open.iter().find(|(_, it)| it.uri == uri);
        open.map_or_else(
            || self.workspace.buffers.id(self.path(uri).as_str()),
            |(id, _)| id.clone(),
        )
    }

    fn open(&mut self, Document { uri, version, text }: Document) {
        let (file, path) = (self.file_id(&uri), self.path(&uri));
        let buffer = Buffer { uri, path, version, text: text.unwrap_or_default().into() };
        self.workspace.buffers.open.insert(file.clone(), buffer);
        self.needs_project |= self.workspace.project.is_stale();
        let all = self.workspace.reset();
        self.check_later(all, Some(file));
    }

    fn change(&mut self, document: Document, changes: Vec<Change>) -> Result<(), Refusal> {
        let (file, encoding) = (self.file_id(&document.uri), self.workspace.encoding);
        let buffer = self
            .workspace
            .buffers
            .open
            .get_mut(&file)
            .ok_or(Refusal::failed("this document is not open"))?;
        let mut text = buffer.text.to_string();
        for change in changes {
            let lines = encoding.lines(&text);
            let range = change.range.map_or(0..text.len(), |it| {
                lines.offset(it.start)..lines.offset(it.end.max(it.start))
            });
            text.replace_range(range, &change.text);
        }
        let changes_directives = !directives(&text).eq(directives(&buffer.text));
        (buffer.text, buffer.version) = (text.into(), document.version);
        self.needs_project |= self.workspace.project.is_stale();
        let affected = self.workspace.edited(&file, changes_directives);
        self.check_later(affected, Some(file));
        Ok(())
    }

    fn close(&mut self, Document { uri, .. }: Document) {
        let file = self.file_id(&uri);
        self.workspace.buffers.open.remove(&file);
        self.statuses.remove(&file);
        self.unchecked.retain(|it| *it != file);
        self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
        self.check_all();
    }

    fn changed_on_disk(&mut self, paths: Vec<Utf8PathBuf>) {
        paths.iter().for_each(|it| self.workspace.project.index.changed(it));
        self.needs_project |= self.workspace.project.is_stale()
            || paths.iter().any(|it| it.extension() == Some("cfg"));
        self.workspace.buffers.forget_ids();
        self.check_all();
    }

    fn ask_for_settings(&mut self) {
        if self.client_can("/workspace/configuration") {
            self.awaited = Some(
                self.ask("workspace/configuration", json!({ "items": [{ "section": SECTION }] })),
            );
        }
    }

    pub(super) fn take_response(&mut self, Response { id, response_result }: Response) {
        if let (true, Ok(Value::Array(mut sections))) = (self.awaited == Some(id), response_result)
        {
            self.take_settings(sections.pop().unwrap_or_default());
        }
    }

    pub(super) fn take_settings(&mut self, settings: Value) {
        match from_value(settings) {
            Ok(Some(settings)) if settings != self.settings => {
                (self.settings, self.needs_project) = (settings, true);
                self.check_all();
            }
            Ok(_) => {}
            Err(error) => self.warn(format!("the settings are ignored: {error}")),
        }
    }

    /// Reads the configurations, if they may have changed.
    pub(super) fn load_project(&mut self) {
        if std::mem::take(&mut self.needs_project) {
            let project =
                Project::load(&self.roots, &self.settings, &self.workspace.buffers, self.planner);
            let earlier = std::mem::replace(&mut self.workspace.project, project).complaints;
            let complaints = self.workspace.project.complaints.clone();
            complaints.into_iter().filter(|it| !earlier.contains(it)).for_each(|it| self.warn(it));
            self.check_all();
        }
    }
}
