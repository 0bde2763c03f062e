//! The long-lived value that remembers one module's work between compiles.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use salsa::Setter;

use crate::{
    Code, Diagnostic, Emit, Executed, Includes, Language, Options, Source,
    database::{Cancelled, Database, Db, Settings},
    debug_info::{self, IrPositions, Positions},
    emit::emit,
    explain::explain,
    hlsl::Hlsl,
    locate::Locator,
    parallel::thread_count,
    report,
    store::{Changes, Store},
};

/// Keep one for each shader or library: compiling its next version reuses all that is unchanged.
#[derive(Default)]
pub struct Compiler {
    db: Database,
    store: Store,
    pub(crate) hlsl: Hlsl,
}

/// The result of one compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The signed container; `None` after an error or cancellation.
    pub bytes: Option<Vec<u8>>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// How much work this compile did.
    pub executed: Executed,
    /// What changed and what ran again, a line each, if [`Options::explain`] is set.
    pub explanation: Vec<String>,
    /// A [`Canceller`] stopped it, so there are neither bytes nor diagnostics.
    pub cancelled: bool,
}

/// Stops a compile from another thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the running compile, or else the next one. Finished work is kept.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Compiler {
    /// A compiler that remembers nothing yet.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// A handle that stops this compiler's work from another thread.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.db.cancelled.clone())
    }

    /// Compiles `source`, reusing whatever the earlier calls computed from text that is unchanged.
    /// The output is byte for byte what a new compiler would give.
    pub fn compile(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Output {
        if let Some(output) = crate::hlsl::root_signature::compile(source, options, includes) {
            self.hlsl.forget();
            return output;
        }
        let mut output = Output::default();
        let changes = self.update(source, options, includes, &mut output);
        if let Some(changes) = &changes {
            let build = AssertUnwindSafe(|| self.build(source, options, changes, &mut output));
            match catch_unwind(build) {
                Ok(()) => {}
                Err(payload) if payload.is::<Cancelled>() => {}
                Err(payload) => resume_unwind(payload),
            }
        }
        if self.db.cancelled.swap(false, Ordering::Relaxed) {
            output = Output { cancelled: true, ..Output::default() };
        }
        let runs = self.db.events.take();
        output.executed =
            Executed::count_runs(&self.db, &runs, std::mem::take(&mut self.hlsl.executed));
        if let Some(changes) = changes.filter(|_| options.explain) {
            output.explanation = explain(&self.db, &self.store, &changes, &runs, &output.executed);
        }
        output
    }

    /// Runs the front end and sets the inputs. `None` means that `output` is already final.
    fn update(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
        output: &mut Output,
    ) -> Option<Changes> {
        let _span = tracing::info_span!("update").entered();
        let mut changes = match source.language {
            Language::Ir if options.emit == Emit::Preprocessed => {
                output.diagnostics.push(Code::OPTIONS.error("only HLSL has a preprocessor"));
                return None;
            }
            Language::Ir => {
                let report = |faults| output.diagnostics = report::faults(*source, faults);
                self.store.set_text(&mut self.db, source.text).map_err(report).ok()?
            }
            Language::Hlsl if matches!(options.emit, Emit::Preprocessed | Emit::Ir) => {
                let text;
                (text, output.diagnostics) = match options.emit {
                    Emit::Ir => self.hlsl.print(source, options, includes),
                    _ => self.hlsl.preprocess(source, options, includes),
                };
                output.bytes = text.map(String::into_bytes);
                return None;
            }
            Language::Hlsl => {
                let module;
                (module, output.diagnostics) = self.hlsl.lower(source, options, includes);
                self.store.set_module(&mut self.db, module?)
            }
        };
        let (root, settings) = (self.db.root(), Settings::new(source.language, options));
        if *root.settings(&self.db) != settings {
            root.set_settings(&mut self.db).to(settings);
            changes.options = true;
        }
        Some(changes)
    }

    fn build(
        &self,
        source: &Source<'_>,
        options: &Options,
        changes: &Changes,
        output: &mut Output,
    ) {
        let threads = thread_count(&self.db, changes, options.threads);
        let (bytes, problems) = match emit(&self.db, options.emit, threads) {
            Ok((bytes, warnings)) => (Some(bytes), warnings),
            Err(problems) => (None, problems),
        };
        let locator = Locator::new(&self.db, &self.store, *source);
        let locate = |place: &_| match source.language {
            Language::Ir => Some(locator.place(place)),
            Language::Hlsl => self.hlsl.locate(place),
        };
        output.diagnostics.extend(report::problems(problems, &locator, locate));
        output.bytes = match bytes {
            Some(_) if options.emit == Emit::Ir => {
                report::reprint(*source).map_err(|error| output.diagnostics.push(*error)).ok()
            }
            Some(container)
                if let (Emit::Object, Some(wanted)) = (options.emit, &options.debug_info) =>
            {
                let positions: &dyn Positions = match source.language {
                    Language::Ir => &IrPositions::new(source.text),
                    Language::Hlsl => &self.hlsl,
                };
                Some(debug_info::add(&self.db, &container, positions, options, wanted))
            }
            bytes => bytes,
        };
    }
}
