//! Stopping a compile, and going on afterwards.

use std::sync::atomic::{AtomicUsize, Ordering};

use dxil_db::{Canceller, Compiler, NoIncludes, Options, Source};
use dxil_testkit::library::Library;
use tracing::{Event, Metadata, Subscriber, span};

/// Cancels when the calling thread has begun a number of the compiler's spans.
pub struct AtSpan {
    remaining: AtomicUsize,
    canceller: Canceller,
}

impl AtSpan {
    pub fn new(spans: usize, canceller: Canceller) -> AtSpan {
        AtSpan { remaining: spans.into(), canceller }
    }
}

impl Subscriber for AtSpan {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("dxil_db")
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        if self.remaining.fetch_sub(1, Ordering::Relaxed) == 0 {
            self.canceller.cancel();
        }
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn finished_work_survives() {
    let text = Library::new(100, 0).to_ir();
    let source = Source::ir("library.ll", &text);
    let mut options = Options::default();
    options.threads = 1;
    let compile = |compiler: &mut Compiler| compiler.compile(&source, &options, &mut NoIncludes);
    let clean = compile(&mut Compiler::new());

    let mut compiler = Compiler::new();
    let subscriber = AtSpan::new(100, compiler.canceller());
    let stopped = tracing::subscriber::with_default(subscriber, || compile(&mut compiler));
    assert!(stopped.cancelled && stopped.bytes.is_none());
    let resumed = compile(&mut compiler);
    assert!(resumed.bytes == clean.bytes);
    let [all, before, after] =
        [clean, stopped, resumed].map(|it| it.executed.count("lower_function"));
    assert!(before > 10 && after > 10 && before + after <= all + 1, "{before} + {after} of {all}");
}
