//! A client of the Language Server Protocol, as bare as can be.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::process::TIME_LIMIT;
use crate::{Error, Result};

/// Its server is killed when it is dropped.
pub struct Client {
    pub server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    /// What came while it waited for something else.
    pub unread: Vec<Value>,
    /// The last id of a request, or version of a text.
    counter: u64,
}

impl Client {
    /// `command` starts the server, and `settings` go with the first message.
    pub fn start(command: &mut Command, root: &Path, settings: Value) -> Result<Client> {
        let mut client = Client::connect(command)?;
        let params =
            json!({ "rootUri": uri(root), "capabilities": {}, "initializationOptions": settings });
        client.request("initialize", params)?;
        client.notify("initialized", json!({}));
        Ok(client)
    }

    /// With nothing said yet.
    pub fn connect(command: &mut Command) -> Result<Client> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) =
            server.stdin.take().zip(server.stdout.take()).expect("both are pipes");
        let ((sender, messages), mut output) = (mpsc::channel(), BufReader::new(output));
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        Ok(Client { server, input, messages, unread: Vec::new(), counter: 0 })
    }

    /// A server that has gone shows in the next wait.
    pub fn write(&mut self, body: &str) {
        _ = self
            .input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.counter += 1;
        self.write(
            &json!({ "jsonrpc": "2.0", "id": self.counter, "method": method, "params": params })
                .to_string(),
        );
        self.counter
    }

    /// An error is the server's, after its code.
    pub fn response(&mut self, id: u64) -> Result<Value> {
        let mut response = self.wait(|it| it["id"] == id && it["method"].is_null())?;
        match response["error"]["message"].as_str() {
            Some(message) => Err(Error(format!("{}: {message}", response["error"]["code"]))),
            None => Ok(response["result"].take()),
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let id = self.send(method, params);
        self.response(id)
    }

    /// A request about a place in a file. `more` has its other parameters.
    pub fn ask(
        &mut self,
        method: &str,
        path: &Path,
        position: &Value,
        mut more: Value,
    ) -> Result<Value> {
        (more["textDocument"], more["position"]) = (json!({ "uri": uri(path) }), position.clone());
        self.request(&format!("textDocument/{method}"), more)
    }

    /// The first message that passes the test.
    pub fn wait(&mut self, is_it: impl Fn(&Value) -> bool) -> Result<Value> {
        if let Some(at) = self.unread.iter().position(&is_it) {
            return Ok(self.unread.remove(at));
        }
        loop {
            let message = self.messages.recv_timeout(TIME_LIMIT);
            match message.map_err(|why| Error(format!("the server is silent: {why}")))? {
                message if is_it(&message) => return Ok(message),
                other => self.unread.push(other),
            }
        }
    }

    pub fn open(&mut self, path: &Path, text: &str) {
        let document =
            json!({ "uri": uri(path), "languageId": "hlsl", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces some bytes of `text`, here and in the server. Returns the new version.
    pub fn edit(
        &mut self,
        path: &Path,
        text: &mut String,
        bytes: std::ops::Range<usize>,
        new: &str,
    ) -> u64 {
        let range =
            json!({ "start": position(text, bytes.start), "end": position(text, bytes.end) });
        text.replace_range(bytes, new);
        self.counter += 1;
        let document = json!({ "uri": uri(path), "version": self.counter });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
        self.counter
    }

    /// All of a file's, the back end's included.
    pub fn diagnostics(&mut self, path: &Path) -> Result<Vec<Value>> {
        let report = self.ask("diagnostic", path, &Value::Null, json!({}))?;
        self.unread.retain(|it| it["method"] != "textDocument/publishDiagnostics");
        Ok(report["items"].as_array().cloned().unwrap_or_default())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn uri(path: &Path) -> String {
    let path =
        path.display().to_string().replace('\\', "/").replace('%', "%25").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// In UTF-16 units.
pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let last = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    json!({ "line": line, "character": last.encode_utf16().count() })
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut headers = output.lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let len: usize = headers.next()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    headers.for_each(drop);
    let mut body = Vec::with_capacity(len);
    output.take(len as u64).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
