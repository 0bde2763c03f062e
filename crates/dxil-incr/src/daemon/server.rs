//! The daemon itself: a thread for each connection, and one request on each.

use std::io::{self, BufReader, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

use dxil_driver::{Aspect, Cancel, Compilers, Files, IDENTITY, Job, Outcome, stack};
use interprocess::local_socket::Stream;
use interprocess::local_socket::traits::ListenerExt;

use super::protocol::{self, Command, Compile, Done, HEARTBEAT, Reply, Status};
use super::socket::{self, Address};

struct Server {
    compilers: Compilers,
    memory_limit: u64,
    compiles: AtomicUsize,
    running: AtomicUsize,
    events: Sender<Event>,
}

enum Event {
    Used,
    /// The connection stays open until the socket is gone, which tells the client of that.
    Stop(Stream),
}

/// Returns when told to stop or when idle, and at once if another daemon has the address.
pub fn run(address: &Address, idle: Duration, memory_limit: u64) -> io::Result<()> {
    let Some((listener, claim)) = address.listen()? else { return Ok(()) };
    let (events, inbox) = mpsc::channel();
    let (compilers, (compiles, running)) = (Compilers::new(memory_limit), Default::default());
    let server = Arc::new(Server { compilers, memory_limit, compiles, running, events });
    let acceptor = server.clone();
    thread::spawn(move || {
        for stream in listener.incoming().flatten().filter(socket::is_same_user) {
            let server = acceptor.clone();
            // A client that gets no answer compiles by itself.
            _ = thread::Builder::new().spawn(move || server.serve(stream));
        }
    });
    let stopper = loop {
        match inbox.recv_timeout(idle) {
            Ok(Event::Stop(stream)) => break Some(stream),
            Err(_) if server.running.load(SeqCst) == 0 => break None,
            Ok(Event::Used) | Err(_) => {}
        }
    };
    drop((claim, stopper));
    Ok(())
}

impl Server {
    fn serve(&self, stream: Stream) -> io::Result<()> {
        let mut reader = BufReader::new(&stream);
        let refuse = |why: String| protocol::send(&stream, &Reply::Refused(why));
        match protocol::receive(&mut reader) {
            Err(error) => refuse(format!("version {IDENTITY} cannot read the request: {error}")),
            Ok(Command::Status) => protocol::send(&stream, &Reply::Status(self.status())),
            Ok(Command::Stop) => {
                protocol::send(&stream, &Reply::Stopping)?;
                self.events.send(Event::Stop(stream)).map_err(|_| io::ErrorKind::BrokenPipe.into())
            }
            Ok(Command::Compile(request)) => {
                let source = protocol::receive_bytes(&mut reader, request.source_size)?;
                if request.identity != IDENTITY {
                    return refuse(format!("it is of another version, {IDENTITY}"));
                }
                if !Path::new(&request.folder).is_absolute() {
                    return refuse("the folder is not absolute".to_owned());
                }
                self.running.fetch_add(1, SeqCst);
                let outcome = self.compile(&stream, &request, &source);
                _ = self.events.send(Event::Used);
                self.running.fetch_sub(1, SeqCst);
                send_outcome(&stream, outcome?)
            }
        }
    }

    /// Sends heartbeats meanwhile. One that can't be sent cancels the work.
    fn compile(&self, stream: &Stream, request: &Compile, source: &[u8]) -> io::Result<Outcome> {
        self.compiles.fetch_add(1, SeqCst);
        let Compile { folder, shader, options, .. } = request;
        let (files, cancel) = (&Files::new(Path::new(folder)), &Cancel::default());
        let job = Job { options: *options, ..Job::new(shader, source, files, cancel) };
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            stack::thread().spawn_scoped(scope, move || {
                _ = sender.send(self.compilers.compile(folder, job))
            })?;
            loop {
                match receiver.recv_timeout(HEARTBEAT) {
                    Err(RecvTimeoutError::Timeout) => {
                        protocol::send(stream, &Reply::Working).inspect_err(|_| cancel.cancel())?;
                    }
                    result => return result.map_err(io::Error::other),
                }
            }
        })
    }

    fn status(&self) -> Status {
        let (warm, memory) = self.compilers.usage();
        Status {
            identity: IDENTITY.to_owned(),
            pid: process::id(),
            compiles: self.compiles.load(SeqCst),
            warm,
            memory,
            memory_limit: self.memory_limit,
        }
    }
}

fn send_outcome(mut stream: &Stream, mut outcome: Outcome) -> io::Result<()> {
    let products = std::mem::take(&mut outcome.products);
    let sizes = products.iter().map(|(form, bytes)| (*form, bytes.len() as u64)).collect();
    let reads =
        outcome.dependencies.iter().filter(|it| it.aspect == Aspect::Content).cloned().collect();
    protocol::send(stream, &Reply::Done { outcome: Box::new(Done { outcome, reads }), sizes })?;
    products.iter().try_for_each(|(_, bytes)| stream.write_all(bytes))
}
