//! Servers that misbehave. The program's tests use a real one.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use dxil_cache::{Cache, Config, Server};

use crate::{input, job, lookup};

type Stored = Arc<Mutex<HashMap<String, Vec<u8>>>>;

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

fn serve() -> (String, Stored) {
    serve_slowly("")
}

/// It takes its time over each upload if `slow` is `PUT`, and over each body if it is `GET`.
fn serve_slowly(slow: &'static str) -> (String, Stored) {
    let ((listener, url), stored) = (listen(), Stored::default());
    let shared = stored.clone();
    thread::spawn(move || listener.incoming().for_each(|it| answer(it.unwrap(), &shared, slow)));
    (url, stored)
}

fn answer(mut stream: TcpStream, stored: &Stored, slow: &str) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    if let Some(login) = head.iter().find_map(|line| line.strip_prefix("authorization: ")) {
        stored.lock().unwrap().insert("login".into(), login.into());
    }
    let is_slow = head[0].split(' ').next() == Some(slow);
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
    let (early, late) = head.split_at(if slow == "PUT" { 0 } else { head.len() });
    _ = stream.write_all(early.as_bytes());
    if is_slow && status == 200 {
        thread::sleep(Duration::from_millis(300));
    }
    _ = stream.write_all(&[late.as_bytes(), &body].concat());
}

fn open(url: &str) -> Cache {
    Cache::open(Config { remote: url.parse().ok(), ..Config::default() })
}

#[test]
fn results_travel_and_damaged_ones_do_not() {
    let (url, stored) = serve();
    open(&url).store(job(0), &[input("a.h", Some("1"))], b"result", b"");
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
    let cache =
        Cache::open(Config { remote: url.parse().ok(), upload: false, ..Config::default() });
    cache.store(job(0), &[], b"result", b"");
    assert!(stored.lock().unwrap().is_empty());
}

#[test]
fn a_silent_server_is_asked_once_by_all_who_share_a_folder() {
    let (listener, url) = listen();
    let folder = tempfile::tempdir().unwrap();
    let remote = Some(url.replace("//", "//user:secret@").parse().unwrap());
    let config = Config { remote, folder: Some(folder.path().to_owned()), ..Config::default() };
    let cache = Cache::open(config.clone());
    assert_eq!(lookup(&cache, job(0), &[]), None);
    cache.store(job(0), &[], b"result", b"");
    assert_eq!(lookup(&cache, job(0), &[]).unwrap(), "result");
    let trouble = cache.flush().concat();
    assert!(trouble.contains("is left alone") && !trouble.contains("secret"), "{trouble}");
    assert_eq!(lookup(&Cache::open(config), job(1), &[]), None);

    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.incoming().map_while(Result::ok).count(), 1);
}

#[test]
fn slow_uploads_and_slow_bodies_count_between_quick_misses() {
    let (url, stored) = serve_slowly("PUT");
    let cache = open(&url);
    for number in 0..10 {
        lookup(&cache, job(number), &[]);
        cache.store(job(number), &[], &[number as u8], b"");
    }
    assert!(cache.flush().concat().contains("too slowly") && stored.lock().unwrap().len() <= 4);

    let (url, _) = serve_slowly("GET");
    (0..10).for_each(|number| _ = open(&url).store(job(2 * number), &[], b"result", b""));
    let cache = open(&url);
    let hits = (0..20).filter_map(|number| lookup(&cache, job(number), &[])).count();
    assert!(cache.flush().concat().contains("too slowly") && hits <= 2, "{hits}");
}

#[test]
fn the_password_is_decoded_and_the_origin_stays_here() {
    for password in ["p%40ss%20w%5E", "p@ss w^"] {
        let (url, stored) = serve();
        open(&url.replace("//", &format!("//me:{password}@"))).store(
            job(0),
            &[],
            b"x",
            b"/home/me",
        );
        let stored = stored.lock().unwrap();
        assert_eq!(stored["login"], b"Basic bWU6cEBzcyB3Xg==");
        assert!(stored.len() == 3 && stored.values().all(|it| !it.ends_with(b"/home/me")));
    }
}

#[test]
fn an_unclear_address_is_refused() {
    for text in
        ["cache.example", "ftp://cache.example", "http://me:80/x@cache.example", "http://a b"]
    {
        assert!(text.parse::<Server>().is_err(), "{text}");
    }
}
