//! A team's cache, over Bazel's HTTP cache protocol.
//!
//! An entry is a blob under `/cas/SHA256`. Its key leads there through `/ac/KEY`, which holds an
//! `ActionResult` of the Remote Execution API with the blob as its one output file, so that
//! servers which check what they are sent accept it.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use prost::Message;
use sha2::{Digest as _, Sha256};

use crate::Key;

/// How long a server may take to connect or to begin its answer.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long one whole exchange may take.
const TRANSFER_PATIENCE: Duration = Duration::from_secs(10);
/// An answer that begins later than this costs far more than compiling does.
const SLOW: Duration = Duration::from_millis(250);
const SLOW_ANSWERS_IN_A_ROW: u32 = 4;
/// How long a server that failed is left alone.
const OUTAGE: Duration = Duration::from_secs(60);
const LARGEST_ENTRY: u64 = 512 << 20;

#[derive(Message)]
struct ActionResult {
    #[prost(message, repeated, tag = "2")]
    output_files: Vec<OutputFile>,
}

#[derive(Message)]
struct OutputFile {
    #[prost(string, tag = "1")]
    path: String,
    #[prost(message, optional, tag = "2")]
    digest: Option<Digest>,
}

#[derive(Message)]
struct Digest {
    #[prost(string, tag = "1")]
    hash: String,
    #[prost(int64, tag = "2")]
    size_bytes: i64,
}

pub(crate) struct Remote {
    url: String,
    agent: ureq::Agent,
    upload: AtomicBool,
    /// A file whose time tells other processes of an outage, as a build may start one a shader.
    outage_marker: Option<PathBuf>,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    failed_at: Option<Instant>,
    slow_answers: u32,
    trouble: Option<String>,
}

impl Remote {
    pub(crate) fn new(url: &str, upload: bool, notes_folder: Option<PathBuf>) -> Remote {
        let config = ureq::Agent::config_builder()
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE))
            .timeout_global(Some(TRANSFER_PATIENCE))
            .build();
        let marker = format!("outage-{}", Key::of(url.as_bytes()));
        Remote {
            url: url.trim_end_matches('/').to_owned(),
            agent: config.into(),
            upload: AtomicBool::new(upload),
            outage_marker: notes_folder.map(|folder| folder.join(marker)),
            health: Mutex::default(),
        }
    }

    pub(crate) fn get(&self, key: Key) -> Option<Vec<u8>> {
        let action = ActionResult::decode(&*self.download(&format!("ac/{key}"))?).ok()?;
        let hash = action.output_files.into_iter().next()?.digest?.hash;
        // The server's text goes into a URL only if it is a hash.
        Key::from_hex(&hash)?;
        self.download(&format!("cas/{hash}"))
    }

    pub(crate) fn put(&self, key: Key, sealed: &[u8]) {
        if !self.upload.load(Relaxed) || self.is_out() {
            return;
        }
        let hash: String =
            Sha256::digest(sealed).iter().map(|byte| format!("{byte:02x}")).collect();
        let blob = format!("{}/cas/{hash}", self.url);
        let digest = Some(Digest { hash, size_bytes: sealed.len() as i64 });
        let action =
            ActionResult { output_files: vec![OutputFile { path: "entry".into(), digest }] };
        let sent = self.agent.put(blob).send(sealed).and_then(|_| {
            self.agent.put(format!("{}/ac/{key}", self.url)).send(action.encode_to_vec())
        });
        match sent {
            Ok(_) => {}
            Err(ureq::Error::StatusCode(status)) => {
                self.upload.store(false, Relaxed);
                self.report(&format!("refuses uploads with status {status}"));
            }
            Err(error) => self.begin_outage(&error.to_string()),
        }
    }

    pub(crate) fn take_trouble(&self) -> Option<String> {
        self.health.lock().unwrap().trouble.take()
    }

    fn download(&self, path: &str) -> Option<Vec<u8>> {
        if self.is_out() {
            return None;
        }
        let start = Instant::now();
        let response = self.agent.get(format!("{}/{path}", self.url)).call();
        self.note_latency(start.elapsed());
        let body = response.and_then(|mut response| {
            response.body_mut().with_config().limit(LARGEST_ENTRY).read_to_vec()
        });
        body.inspect_err(|error| match error {
            ureq::Error::StatusCode(404) => {}
            ureq::Error::TlsRequired => self.begin_outage("this build lacks the `https` feature"),
            error => self.begin_outage(&error.to_string()),
        })
        .ok()
    }

    fn note_latency(&self, latency: Duration) {
        let mut health = self.health.lock().unwrap();
        health.slow_answers = if latency > SLOW { health.slow_answers + 1 } else { 0 };
        if health.slow_answers >= SLOW_ANSWERS_IN_A_ROW {
            drop(health);
            self.begin_outage("it answers too slowly");
        }
    }

    fn is_out(&self) -> bool {
        let here = self.health.lock().unwrap().failed_at.map(|time| time.elapsed());
        let elsewhere =
            || fs::metadata(self.outage_marker.as_ref()?).ok()?.modified().ok()?.elapsed().ok();
        here.or_else(elsewhere).is_some_and(|since| since < OUTAGE)
    }

    fn begin_outage(&self, cause: &str) {
        self.health.lock().unwrap().failed_at = Some(Instant::now());
        self.report(&format!("is left alone for {} s: {cause}", OUTAGE.as_secs()));
        if let Some(marker) = &self.outage_marker {
            _ = marker.parent().map(fs::create_dir_all);
            _ = fs::write(marker, cause);
        }
    }

    fn report(&self, what: &str) {
        let without_password = self.url.rsplit('@').next().unwrap_or_default();
        let trouble = format!("the remote cache at {without_password} {what}");
        self.health.lock().unwrap().trouble = Some(trouble);
    }
}
