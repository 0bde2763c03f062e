//! Each request, to the feature that answers it.

use lsp_server::{ErrorCode, RequestId};
use serde_json::{Value, from_value, json};

use super::{Refusal, Server};
use crate::features::hover::Hover;
use crate::features::{self, Cursor, completion, outline, permutations, references, signature};
use crate::position::{Encoding, Position};
use crate::uri;

impl Server<'_> {
    pub(super) fn request(
        &mut self,
        id: &RequestId,
        method: &str,
        params: Value,
    ) -> Result<Value, Refusal> {
        let refuse = |code, message: &str| Err(Refusal { code, message: message.to_owned() });
        match method {
            "initialize" => Ok(self.initialize(params)),
            _ if self.capabilities.is_null() => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            _ if self.is_shut_down => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "workspace/executeCommand" if params["command"] == permutations::CHOOSE => {
                let (uri, main, label): (String, _, _) = from_value(params["arguments"].clone())?;
                self.workspace.choose(self.file_id(&uri), main, label);
                self.check_all();
                Ok(Value::Null)
            }
            _ => match method.strip_prefix("textDocument/") {
                Some(method) => self.about_buffer(id, method, params),
                None => refuse(ErrorCode::MethodNotFound, "there is no such method or command"),
            },
        }
    }

    fn about_buffer(
        &mut self,
        id: &RequestId,
        method: &str,
        mut params: Value,
    ) -> Result<Value, Refusal> {
        self.inbox.interrupt(id)?;
        let file = self.file_id(&from_value::<String>(params["textDocument"]["uri"].take())?);
        let buffer = self
            .workspace
            .buffers
            .open
            .get(&file)
            .ok_or(Refusal::failed("this document is not open"))?;
        let position: Option<Position> = from_value(params["position"].take())?;
        let offset =
            self.workspace.encoding.lines(&buffer.text).offset(position.unwrap_or_default());
        let cursor = Cursor { file, offset };
        self.load_project();
        let (workspace, inbox) = (&mut self.workspace, &self.inbox);
        let interrupt = &|| inbox.interrupt(id);
        let result = match method {
            "definition" => features::definition(workspace, &cursor, |it| it.definition),
            "declaration" => features::definition(workspace, &cursor, |it| it.declaration),
            "completion" => completion::complete(workspace, &cursor),
            "signatureHelp" => signature::help(workspace, &cursor),
            "documentSymbol" => outline::symbols(workspace, &cursor.file),
            "semanticTokens/full" => outline::skipped_lines(workspace, &cursor.file),
            "documentHighlight" => references::highlights(workspace, &cursor),
            "references" => {
                let with_declarations = params["context"]["includeDeclaration"] == true;
                Some(references::references(workspace, &cursor, with_declarations, interrupt)?)
            }
            "prepareRename" => Some(references::prepare_rename(workspace, &cursor)?),
            "rename" => {
                let new: String = from_value(params["newName"].take())?;
                let (edit, warning) = references::rename(workspace, &cursor, &new, interrupt)?;
                warning.into_iter().for_each(|it| self.warn(it));
                Some(edit)
            }
            "codeAction" => {
                // Editors also ask at each move of the cursor, and on saving for fixes.
                let context = &params["context"];
                let is_wanted = context["triggerKind"] != 2
                    && context["only"]
                        .as_array()
                        .is_none_or(|it| it.contains(&permutations::ACTION_KIND.into()));
                is_wanted.then(|| permutations::actions(workspace, &cursor.file))
            }
            "hover" => match Hover::at(workspace, &cursor) {
                Some(hover) if hover.needs_back_end() => {
                    Some(hover.finish(self.settle(id, &cursor.file)?.resources.as_deref()))
                }
                hover => hover.map(|it| it.finish(None)),
            },
            // Not announced, as a client would then show each message twice. It serves scripts.
            "diagnostic" => {
                Some(json!({ "kind": "full", "items": self.settle(id, &cursor.file)?.shown }))
            }
            _ => {
                return Err(Refusal {
                    code: ErrorCode::MethodNotFound,
                    message: "there is no such method".to_owned(),
                });
            }
        };
        Ok(result.unwrap_or_default())
    }

    fn initialize(&mut self, mut params: Value) -> Value {
        self.capabilities =
            Some(params["capabilities"].take()).filter(Value::is_object).unwrap_or(json!({}));
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        self.roots = folders.filter_map(|it| uri::to_path(it.as_str()?)).collect();
        if self.roots.is_empty() {
            self.roots.extend(params["rootUri"].as_str().and_then(uri::to_path));
        }
        self.take_settings(params["initializationOptions"].take());

        // A file that isn't open may be in a code page, where only a count of characters is right.
        let offered =
            self.capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let offered =
            Vec::from_iter(offered.filter_map(|it| from_value::<Encoding>(it.clone()).ok()));
        let other = offered.first().filter(|_| !offered.contains(&Encoding::Utf16));
        self.workspace.encoding = other.copied().unwrap_or_default();
        json!({
            "serverInfo": { "name": "dxil-incr", "version": dxil_driver::IDENTITY },
            "capabilities": {
                "positionEncoding": self.workspace.encoding,
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "definitionProvider": true,
                "declarationProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": { "prepareProvider": true },
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": [".", ":", "#"] },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "documentSymbolProvider": true,
                "semanticTokensProvider": { "legend": { "tokenTypes": ["comment"], "tokenModifiers": [] }, "full": true },
                "codeActionProvider": { "codeActionKinds": [permutations::ACTION_KIND] },
                "executeCommandProvider": { "commands": [permutations::CHOOSE] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }
}
