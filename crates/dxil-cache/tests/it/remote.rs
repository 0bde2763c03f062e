//! Servers that misbehave. The program's tests use a real one.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use dxil_cache::{Cache, Config};

use crate::{input, job, lookup};

type Stored = Arc<Mutex<HashMap<String, Vec<u8>>>>;

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

fn serve() -> (String, Stored) {
    let ((listener, url), stored) = (listen(), Stored::default());
    let shared = stored.clone();
    thread::spawn(move || listener.incoming().for_each(|stream| answer(stream.unwrap(), &shared)));
    (url, stored)
}

fn answer(mut stream: TcpStream, stored: &Stored) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")) {
        let mut body = vec![0; length.parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        stored.lock().unwrap().insert(path.to_owned(), body);
    }
    let found = stored.lock().unwrap().get(path).cloned();
    let (status, body) = found.map_or((404, Vec::new()), |body| (200, body));
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    _ = stream.write_all(&[head.as_bytes(), &body].concat());
}

fn open(url: &str) -> Cache {
    Cache::open(Config { remote: Some(url.to_owned()), ..Config::default() })
}

#[test]
fn results_travel_and_damaged_ones_do_not() {
    let (url, stored) = serve();
    open(&url).store(job(0), &[input("a.h", Some("1"))], b"result");
    let files = [("a.h", "1")];
    assert_eq!(lookup(&open(&url), job(0), &files).unwrap(), "result");
    assert_eq!(lookup(&open(&url), job(0), &[]), None);

    let good = stored.lock().unwrap().clone();
    assert_eq!(good.len(), 4);
    for path in good.keys() {
        let mut damaged = good.clone();
        damaged.get_mut(path).unwrap()[20] ^= 1;
        *stored.lock().unwrap() = damaged;
        assert_eq!(lookup(&open(&url), job(0), &files), None, "{path}");
    }
}

#[test]
fn a_reader_uploads_nothing() {
    let (url, stored) = serve();
    let cache = Cache::open(Config { remote: Some(url), upload: false, ..Config::default() });
    cache.store(job(0), &[], b"result");
    assert!(stored.lock().unwrap().is_empty());
}

#[test]
fn a_silent_server_is_asked_once_by_all_who_share_a_folder() {
    let (listener, url) = listen();
    let folder = tempfile::tempdir().unwrap();
    let remote = Some(url.replace("//", "//user:secret@"));
    let config = Config { remote, folder: Some(folder.path().to_owned()), ..Config::default() };
    let cache = Cache::open(config.clone());
    assert_eq!(lookup(&cache, job(0), &[]), None);
    cache.store(job(0), &[], b"result");
    assert_eq!(lookup(&cache, job(0), &[]).unwrap(), "result");
    let trouble = cache.flush().concat();
    assert!(trouble.contains("is left alone") && !trouble.contains("secret"), "{trouble}");
    assert_eq!(lookup(&Cache::open(config), job(1), &[]), None);

    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.incoming().map_while(Result::ok).count(), 1);
}
