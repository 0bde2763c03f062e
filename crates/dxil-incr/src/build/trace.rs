//! `--time-trace`. The trace gathers in memory, and is then written as any other output is.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use dxil_driver::Failure;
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

    /// The text of the file.
    pub fn finish(self) -> Vec<u8> {
        drop(self.recording);
        std::mem::take(&mut self.text.0.lock().unwrap())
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
