//! The main loop. One thread answers in the order of the messages, and checks buffers when there are
//! none. A second reads, so that the first can see an edit coming, and a third runs the back end.

mod notifications;
mod publish;
mod requests;

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, BufRead, ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::publish::Status;
use crate::back_end::{BackEnd, Compiled};
use crate::buffers::FileId;
use crate::project::{Planner, Settings};
use crate::workspace::Workspace;

/// Why a request gets no answer.
pub struct Refusal {
    code: ErrorCode,
    message: String,
}

enum Event {
    Message(Message),
    Unreadable(io::Error),
    Compiled(Compiled),
    End,
}

/// The events that have come, and wait their turn.
struct Inbox {
    channel: Receiver<Event>,
    queue: RefCell<VecDeque<Event>>,
}

struct Server<'a> {
    output: &'a mut dyn Write,
    planner: &'a Planner,
    inbox: Inbox,
    back_end: BackEnd,
    workspace: Workspace,
    /// What the client can do. It is `null` until the client has said.
    capabilities: Value,
    roots: Vec<Utf8PathBuf>,
    settings: Settings,
    needs_project: bool,
    /// The buffers to check, the most urgent last.
    unchecked: Vec<FileId>,
    statuses: FxHashMap<FileId, Status>,
    requests_sent: i32,
    /// The one that asks for the settings.
    awaited: Option<RequestId>,
    is_shut_down: bool,
}

/// Serves until the client says `exit` or goes away. Returns whether it said `shutdown` before.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: &mut (dyn Write + Send),
    planner: &Planner,
) -> io::Result<bool> {
    let (sender, channel) = mpsc::channel();
    let reader = sender.clone();
    std::thread::Builder::new().spawn(move || read(&mut input, &reader))?;
    let run = move || {
        let workspace = Workspace::default();
        let deliver = move |it| _ = sender.send(Event::Compiled(it));
        let mut server = Server {
            output,
            planner,
            inbox: Inbox { channel, queue: RefCell::default() },
            back_end: BackEnd::start(workspace.database.clone(), deliver)?,
            workspace,
            capabilities: Value::Null,
            roots: Vec::new(),
            settings: Settings::default(),
            needs_project: true,
            unchecked: Vec::new(),
            statuses: FxHashMap::default(),
            requests_sent: 0,
            awaited: None,
            is_shut_down: false,
        };
        server.run();
        server.back_end.cancel();
        Ok(server.is_shut_down)
    };
    std::thread::scope(|scope| {
        let thread = dxil_driver::stack::thread().spawn_scoped(scope, run)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn read(input: &mut impl BufRead, sender: &Sender<Event>) {
    loop {
        let event = match Message::read(input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if error.kind() == ErrorKind::InvalidData => Event::Unreadable(error),
            Ok(None) | Err(_) => Event::End,
        };
        let is_last = matches!(event, Event::End);
        if sender.send(event).is_err() || is_last {
            return;
        }
    }
}

impl Server<'_> {
    fn run(&mut self) {
        loop {
            match self.inbox.next(self.unchecked.is_empty()) {
                None => self.check_next(),
                Some(Event::End) => return,
                Some(Event::Message(Message::Notification(it))) if it.method == "exit" => return,
                Some(Event::Message(Message::Request(request))) => self.answer(request),
                Some(Event::Message(Message::Notification(Notification { method, params }))) => {
                    if let Err(refusal) = self.guard(|it| it.notice(&method, params)) {
                        self.warn(format!("{method}: {}", refusal.message));
                    }
                }
                Some(Event::Message(Message::Response(response))) => self.take_response(response),
                Some(Event::Unreadable(error)) => {
                    self.warn(format!("a message is ignored: {error}"))
                }
                Some(Event::Compiled(compiled)) => self.take_compiled(compiled),
            }
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let response = match self.guard(|it| it.request(&id, &method, params)) {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        };
        self.send(response.into());
    }

    /// A panic costs what was under way, and what was remembered about the buffers.
    fn guard<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.workspace.reset();
            Err(Refusal { code: ErrorCode::InternalError, message: bug(&*panic) })
        })
    }

    fn send(&mut self, message: Message) {
        // If the client has gone, the reader will say so.
        _ = message.write(&mut self.output);
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params }.into());
    }

    fn ask(&mut self, method: &str, params: Value) -> RequestId {
        self.requests_sent += 1;
        self.send(
            Request { id: self.requests_sent.into(), method: method.to_owned(), params }.into(),
        );
        self.requests_sent.into()
    }

    fn warn(&mut self, message: String) {
        self.notify(
            "window/showMessage",
            json!({ "type": 2, "message": format!("dxil-incr: {message}") }),
        );
    }

    /// `pointer` leads to a flag among the client's capabilities.
    fn client_can(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&Value::Bool(true))
    }
}

impl Inbox {
    /// `None` if there is other work, and no event.
    fn next(&self, waits: bool) -> Option<Event> {
        /// An editor asks for completions right after an edit, and a user waits for those first.
        /// It is far below what Windows can sleep for.
        const GAP: Duration = Duration::from_micros(200);
        let (start, mut event) = (Instant::now(), self.queue.borrow_mut().pop_front());
        while event.is_none() && (waits || start.elapsed() < GAP) {
            event = match waits {
                true => Some(self.channel.recv().unwrap_or(Event::End)),
                false => self.channel.try_recv().inspect_err(|_| std::thread::yield_now()).ok(),
            };
        }
        event
    }

    /// Fails if the client has since cancelled the request, or changed what it is about.
    fn interrupt(&self, id: &RequestId) -> Result<(), Refusal> {
        let mut queue = self.queue.borrow_mut();
        queue.extend(self.channel.try_iter());
        let refusal = queue.iter().find_map(|event| match event {
            Event::Message(Message::Notification(it)) => match it.method.as_str() {
                "textDocument/didChange" => {
                    Some((ErrorCode::ContentModified, "the text has changed"))
                }
                "$/cancelRequest" if it.params["id"] == json!(id) => {
                    Some((ErrorCode::RequestCanceled, "it was cancelled"))
                }
                _ => None,
            },
            _ => None,
        });
        refusal.map_or(Ok(()), |(code, message)| Err(Refusal { code, message: message.to_owned() }))
    }

    /// Waits for the back end's next result. Messages keep their turn.
    fn compiled(&self, id: &RequestId) -> Result<Compiled, Refusal> {
        loop {
            self.interrupt(id)?;
            let mut queue = self.queue.borrow_mut();
            let at = queue.iter().position(|it| matches!(it, Event::Compiled(_)));
            match at.and_then(|at| queue.remove(at)) {
                Some(Event::Compiled(compiled)) => return Ok(compiled),
                _ => queue.push_back(
                    self.channel.recv().map_err(|_| Refusal::failed("the back end has stopped"))?,
                ),
            }
        }
    }
}

impl Refusal {
    pub fn failed(message: impl Into<String>) -> Refusal {
        Refusal { code: ErrorCode::RequestFailed, message: message.into() }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Refusal {
        Refusal { code: ErrorCode::InvalidParams, message: error.to_string() }
    }
}

pub fn bug(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    format!(
        "a bug in the compiler: {}",
        text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
    )
}
