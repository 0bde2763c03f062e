//! A team's cache, over Bazel's HTTP cache protocol.
//!
//! An entry is a blob under `/cas/SHA256`. Its key leads there through `/ac/KEY`, which holds an
//! `ActionResult` of the Remote Execution API with the blob as its one output file, so that
//! servers which check what they are sent accept it.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use prost::Message;
use sha2::{Digest as _, Sha256};

use crate::disk::{self, OUTAGE_PREFIX};
use crate::{Key, Server};

/// How long a server may take to connect or to begin its answer.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long one whole exchange may take.
const TRANSFER_PATIENCE: Duration = Duration::from_secs(10);
/// An exchange that takes longer than this costs far more than compiling does.
const SLOW: Duration = Duration::from_millis(250);
/// What a large entry may take beyond that.
const SLOW_BYTES_PER_SECOND: f64 = 4e6;
const SLOW_EXCHANGES_IN_A_ROW: u32 = 4;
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
    server: Server,
    agent: ureq::Agent,
    upload: AtomicBool,
    /// A file whose time tells other processes of an outage, as a build may start one a shader.
    outage_marker: Option<PathBuf>,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    failed_at: Option<Instant>,
    /// For each kind of [`Exchange`], how many in a row were slow.
    slow: [u32; 3],
    warning: Option<String>,
}

/// Each is timed apart, as quick misses would hide slow uploads and slow bodies.
#[derive(Clone, Copy)]
enum Exchange {
    Miss,
    Download,
    Upload,
}

impl Remote {
    pub(crate) fn new(server: Server, upload: bool, notes_folder: Option<PathBuf>) -> Remote {
        let config = ureq::Agent::config_builder()
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE))
            .timeout_global(Some(TRANSFER_PATIENCE));
        #[cfg(feature = "https")]
        #[allow(deprecated, reason = "the other provider takes minutes to build")]
        let config = config.tls_config(
            ureq::tls::TlsConfig::builder()
                .root_certs(ureq::tls::RootCerts::PlatformVerifier)
                .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
                .build(),
        );
        let login = server.authorization.as_deref().unwrap_or_default();
        let marker = Key::builder("server").add(&server.url).add(login).finish();
        Remote {
            server,
            agent: config.build().into(),
            upload: AtomicBool::new(upload),
            outage_marker: notes_folder
                .map(|folder| folder.join(format!("{OUTAGE_PREFIX}{marker}"))),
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
        let blob = format!("cas/{hash}");
        let digest = Some(Digest { hash, size_bytes: sealed.len() as i64 });
        let action =
            ActionResult { output_files: vec![OutputFile { path: "entry".into(), digest }] };
        let sent = self.send(&blob, sealed);
        match sent.and_then(|()| self.send(&format!("ac/{key}"), &action.encode_to_vec())) {
            Ok(()) => {}
            Err(ureq::Error::StatusCode(status)) => {
                self.upload.store(false, Relaxed);
                self.report(&format!("refuses uploads with status {status}"));
            }
            Err(error) => self.begin_outage(&error.to_string()),
        }
    }

    pub(crate) fn take_warning(&self) -> Option<String> {
        self.health.lock().unwrap().warning.take()
    }

    fn download(&self, path: &str) -> Option<Vec<u8>> {
        if self.is_out() {
            return None;
        }
        let start = Instant::now();
        let response = self.authorized(self.agent.get(self.url(path))).call();
        let body = response.and_then(|mut response| {
            response.body_mut().with_config().limit(LARGEST_ENTRY).read_to_vec()
        });
        match &body {
            Ok(body) => self.note_time(Exchange::Download, start, body.len()),
            Err(ureq::Error::StatusCode(404)) => self.note_time(Exchange::Miss, start, 0),
            Err(error) => self.begin_outage(&error.to_string()),
        }
        body.ok()
    }

    fn send(&self, path: &str, body: &[u8]) -> Result<(), ureq::Error> {
        let start = Instant::now();
        self.authorized(self.agent.put(self.url(path))).send(body)?;
        self.note_time(Exchange::Upload, start, body.len());
        Ok(())
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.server.url)
    }

    fn authorized<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        match &self.server.authorization {
            Some(value) => request.header("authorization", value),
            None => request,
        }
    }

    fn note_time(&self, exchange: Exchange, start: Instant, bytes: usize) {
        let allowed = SLOW + Duration::from_secs_f64(bytes as f64 / SLOW_BYTES_PER_SECOND);
        let mut health = self.health.lock().unwrap();
        let slow = &mut health.slow[exchange as usize];
        *slow = if start.elapsed() > allowed { *slow + 1 } else { 0 };
        if *slow >= SLOW_EXCHANGES_IN_A_ROW {
            drop(health);
            self.begin_outage("it answers too slowly");
        }
    }

    fn is_out(&self) -> bool {
        let here = self.health.lock().unwrap().failed_at.map(|time| time.elapsed());
        let elsewhere = || self.outage_marker.as_deref().and_then(disk::age);
        here.into_iter().chain(elsewhere()).any(|since| since < OUTAGE)
    }

    fn begin_outage(&self, cause: &str) {
        self.health.lock().unwrap().failed_at = Some(Instant::now());
        self.report(&format!("is left alone for {} s: {cause}", OUTAGE.as_secs()));
        if let Some(marker) = &self.outage_marker {
            _ = disk::write_by_rename(marker, cause.as_bytes());
        }
    }

    fn report(&self, what: &str) {
        let warning = format!("the remote cache at {} {what}", self.server.url);
        self.health.lock().unwrap().warning = Some(warning);
    }
}
