//! What a client can't bring about on time: a panic, and an edit in the midst of a request. The
//! planner runs within the first request that needs the project, so it stands in for both.

use std::io::{BufReader, PipeReader, PipeWriter, pipe};
use std::sync::Mutex;
use std::thread;

use dxil_lsp::Planner;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const URI: &str = "untitled:a";

struct Client {
    input: PipeWriter,
    output: BufReader<PipeReader>,
}

impl Client {
    fn start(planner: &'static Planner) -> Client {
        let ((requests, input), (output, mut responses)) = (pipe().unwrap(), pipe().unwrap());
        thread::spawn(move || dxil_lsp::serve(BufReader::new(requests), &mut responses, planner));
        let mut client = Client { input, output: BufReader::new(output) };
        client.send(0, "initialize", json!({ "initializationOptions": { "commands": ["any"] } }));
        let document = json!({ "uri": URI, "text": "static int a;" });
        client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        client
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    fn send(&mut self, id: i32, method: &str, params: Value) {
        Message::from(Request::new(id.into(), method.into(), params))
            .write(&mut self.input)
            .unwrap();
    }

    fn find_references(&mut self, id: i32) {
        let params =
            json!({ "textDocument": { "uri": URI }, "position": { "line": 0, "character": 11 } });
        self.send(id, "textDocument/references", params);
    }

    /// The next message that holds `words`.
    fn find(&mut self, words: &str) -> Value {
        let messages = std::iter::from_fn(|| Message::read(&mut self.output).unwrap());
        messages.map(|it| json!(it)).find(|it| it.to_string().contains(words)).unwrap()
    }
}

#[test]
fn a_panic_costs_one_answer() {
    let mut client = Client::start(&|_, _| panic!("on purpose"));
    client.find("a bug in the compiler: on purpose");
    client.find_references(1);
    assert_eq!(client.find("\"id\":1")["result"], json!([]));
}

#[test]
fn an_edit_or_a_cancellation_ends_a_request() {
    static GATE: Mutex<()> = Mutex::new(());
    let edit =
        json!({ "textDocument": { "uri": URI }, "contentChanges": [{ "text": "static int b;" }] });
    let endings =
        [("textDocument/didChange", edit, -32801), ("$/cancelRequest", json!({ "id": 1 }), -32800)];
    for (method, params, code) in endings {
        let closed = GATE.lock().unwrap();
        let mut client = Client::start(&|_, _| Ok(GATE.lock().map(|_| Vec::new()).unwrap()));
        client.find_references(1);
        client.notify(method, params);
        // No pipe holds this much, so the server has read what came before it.
        client.notify("$/padding", json!(["-".repeat(1 << 20)]));
        client.find_references(2);
        drop(closed);
        assert_eq!(client.find("\"id\":1")["error"]["code"], code);
        assert_eq!(client.find("\"id\":2")["result"], json!([]));
    }
}
