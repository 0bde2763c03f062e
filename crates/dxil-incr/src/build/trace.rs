//! `--time-trace`. The trace gathers in memory, and is then written as any other output is.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use camino::Utf8Path;
use dxil_driver::{Failure, Sources, files};
use tracing_subscriber::layer::SubscriberExt;

pub struct Trace {
    text: Buffer,
    recording: tracing_chrome::FlushGuard,
}

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Trace {
    pub fn start() -> Result<Trace, Failure> {
        let text = Buffer::default();
        let builder = tracing_chrome::ChromeLayerBuilder::new().include_args(true);
        let (layer, recording) = builder.include_locations(false).writer(text.clone()).build();
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))
            .map_err(|_| Failure::usage("a process can write only one time trace"))?;
        Ok(Trace { text, recording })
    }

    pub fn finish(self, base: &Path, path: &Utf8Path, sources: &Sources) -> Result<(), Failure> {
        let Trace { text, recording } = self;
        drop(recording);
        let written = files::write(&base.join(path), &text.0.lock().unwrap(), sources);
        written.map(drop).map_err(|error| Failure::error(format!("cannot write {path}: {error}")))
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
