//! Bazel's persistent worker protocol: requests on standard input, responses on standard output.

use std::io::{self, BufRead, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{iter, thread};

use dxil_driver::{Cancel, Compilers, Exit, Failure, WARM_MEMORY};
use prost::Message;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::console::Console;

const LARGEST_REQUEST: usize = 64 << 20;

/// The digests of the inputs are not read: the compiler compares the text itself.
#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkRequest {
    #[prost(string, repeated, tag = "1")]
    arguments: Vec<String>,
    #[prost(int32, tag = "3")]
    #[serde(alias = "request_id")]
    request_id: i32,
    #[prost(bool, tag = "4")]
    cancel: bool,
    #[prost(string, tag = "6")]
    #[serde(alias = "sandbox_dir")]
    sandbox_dir: String,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct WorkResponse {
    #[prost(int32, tag = "1")]
    exit_code: i32,
    #[prost(string, tag = "2")]
    output: String,
    #[prost(int32, tag = "3")]
    request_id: i32,
    #[prost(bool, tag = "4")]
    was_cancelled: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    Protobuf,
    Json,
}

type Requests = Box<dyn Iterator<Item = io::Result<WorkRequest>>>;

/// Serves requests until the input ends. `startup` goes before the arguments of each.
pub fn serve(startup: &[String]) -> Result<Exit, Failure> {
    let unreadable = |error| Failure::error(format!("cannot read a work request: {error}"));
    let (encoding, requests) =
        requests(dxil_driver::files::reserve_standard_input()).map_err(unreadable)?;
    let compilers = Arc::new(Compilers::new(WARM_MEMORY));
    let running: Mutex<FxHashMap<i32, Cancel>> = Mutex::default();
    thread::scope(|scope| {
        for request in requests {
            let WorkRequest { arguments, request_id, cancel, sandbox_dir } =
                request.map_err(unreadable)?;
            if cancel {
                running.lock().unwrap().get(&request_id).inspect(|work| work.cancel());
                continue;
            }
            let context = Context {
                base: PathBuf::from(sandbox_dir),
                console: Console::Captured(Mutex::default()),
                cancel: Cancel::default(),
                compilers: Some(compilers.clone()),
                trace: Mutex::default(),
            };
            running.lock().unwrap().insert(request_id, context.cancel.clone());
            let running = &running;
            let work = move || {
                let run = || crate::run_and_report(&context, [startup, &arguments].concat());
                // Bazel would wait for ever for a request that gets no answer.
                let exit = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Exit::Crash);
                running.lock().unwrap().remove(&request_id);
                let was_cancelled = exit == Exit::Interrupted;
                let output = if was_cancelled { String::new() } else { context.console.captured() };
                let exit_code = if was_cancelled { 0 } else { exit as i32 };
                respond(encoding, &WorkResponse { exit_code, output, request_id, was_cancelled });
            };
            let spawned = dxil_driver::stack::thread().spawn_scoped(scope, work);
            spawned.map_err(|error| Failure::error(format!("cannot start a thread: {error}")))?;
        }
        Ok(Exit::Success)
    })
}

/// Nobody says which encoding comes, and `{` is also the length 123. What follows that length is a
/// field's tag, which for `arguments` is the byte of a line feed; the argument's own length and
/// text then tell it from an indented `"arguments"`.
fn requests(mut input: impl BufRead + 'static) -> io::Result<(Encoding, Requests)> {
    let mut start = Vec::new();
    let is_json = match input.fill_buf()?.first() {
        Some(b'{') => begins_json_request(&mut input, &mut start),
        _ => false,
    };
    let mut input = io::Cursor::new(start).chain(input);
    Ok(if is_json {
        let requests = serde_json::Deserializer::from_reader(input).into_iter();
        (Encoding::Json, Box::new(requests.map(|request| Ok(request?))))
    } else {
        let requests = iter::from_fn(move || read_delimited(&mut input).transpose());
        (Encoding::Protobuf, Box::new(requests))
    })
}

/// Reads into `start` no further than the first key of a JSON object, or its end.
fn begins_json_request(input: &mut impl BufRead, start: &mut Vec<u8>) -> bool {
    let bytes = input.bytes().map_while(Result::ok).inspect(|&byte| start.push(byte));
    let mut bytes = bytes.take(100).skip(1);
    let mut next_visible = || bytes.find(|byte| !byte.is_ascii_whitespace());
    match next_visible() {
        Some(b'}') => true,
        Some(b'"') => {
            let after_key = iter::from_fn(&mut next_visible).find(|byte| !is_in_key(*byte));
            after_key == Some(b'"') && next_visible() == Some(b':')
        }
        _ => false,
    }
}

fn is_in_key(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn read_delimited(input: &mut impl BufRead) -> io::Result<Option<WorkRequest>> {
    let mut varint = Vec::new();
    for byte in input.bytes().take(10) {
        varint.push(byte?);
        if varint.last() < Some(&0x80) {
            break;
        }
    }
    if varint.is_empty() {
        return Ok(None);
    }
    let length = prost::decode_length_delimiter(&*varint).map_err(io::Error::other)?;
    if length > LARGEST_REQUEST {
        return Err(io::Error::other("it is larger than the limit of 64 MiB"));
    }
    let mut message = vec![0; length];
    input.read_exact(&mut message)?;
    WorkRequest::decode(&*message).map(Some).map_err(io::Error::other)
}

fn respond(encoding: Encoding, response: &WorkResponse) {
    let bytes = match encoding {
        Encoding::Protobuf => response.encode_length_delimited_to_vec(),
        Encoding::Json => crate::json_line(response).into_bytes(),
    };
    let mut output = io::stdout().lock();
    // If Bazel has gone, the input ends too.
    _ = output.write_all(&bytes).and_then(|()| output.flush());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(input: Vec<u8>) -> Vec<Vec<String>> {
        let (_, requests) = requests(io::Cursor::new(input)).unwrap();
        requests.map(|request| request.unwrap().arguments).collect()
    }

    #[test]
    fn a_message_of_123_bytes_is_not_json() {
        for first_length in 0..=119 {
            let words = vec!["a".repeat(first_length), "b".repeat(119 - first_length)];
            let request = WorkRequest { arguments: words.clone(), ..WorkRequest::default() };
            let bytes = request.encode_length_delimited_to_vec();
            assert_eq!(bytes[0], b'{');
            assert_eq!(arguments(bytes), [words]);
        }
    }

    #[test]
    fn json_may_span_lines_and_hold_unknown_fields() {
        let input = "{\n  \"inputs\": [{}],\n  \"arguments\": [\"a\"]\n}{}";
        assert_eq!(arguments(input.into()), [vec!["a".to_owned()], vec![]]);
    }
}
