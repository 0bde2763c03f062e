//! Whole compiles, on a thread of their own, for what only the back end can tell.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use dxil_db::internal::SharedDatabase;
use dxil_db::{Canceller, Code, Compiler, Diagnostic, Source};
use dxil_spec::Resource;

use crate::buffers::{Buffers, FileId, disk};
use crate::project::Permutation;

pub struct BackEnd {
    jobs: Sender<Job>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Counts the calls of [`BackEnd::cancel`].
    revision: u64,
    canceller: Canceller,
}

struct Job {
    revision: u64,
    file: FileId,
    buffers: Buffers,
    permutation: Permutation,
}

pub struct Compiled {
    revision: u64,
    /// The buffer that it is for.
    pub file: FileId,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there is no program.
    pub resources: Option<Vec<Resource>>,
}

impl BackEnd {
    pub fn start(
        database: SharedDatabase,
        deliver: impl Fn(Compiled) + Send + 'static,
    ) -> std::io::Result<BackEnd> {
        let ((jobs, queue), state) = (mpsc::channel::<Job>(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        dxil_driver::stack::thread().spawn(move || {
            let mut kept = None;
            for job in queue {
                let compiler = kept.get_or_insert_with(|| Compiler::sharing(database.clone()));
                let outcome = catch_unwind(AssertUnwindSafe(|| job.run(compiler, &shared)));
                let compiled = outcome.unwrap_or_else(|panic| {
                    kept = None;
                    Some(job.gave(vec![Code::INTERNAL.error(crate::server::bug(&*panic))], None))
                });
                compiled.into_iter().for_each(&deliver);
            }
        })?;
        Ok(BackEnd { jobs, state })
    }

    pub fn compile(&self, file: FileId, buffers: Buffers, permutation: Permutation) {
        _ = self.jobs.send(Job {
            revision: lock(&self.state).revision,
            file,
            buffers,
            permutation,
        });
    }

    /// Gives up all that was asked for so far.
    pub fn cancel(&self) {
        let mut state = lock(&self.state);
        state.revision += 1;
        state.canceller.cancel();
    }

    pub fn is_current(&self, compiled: &Compiled) -> bool {
        lock(&self.state).revision == compiled.revision
    }
}

impl Job {
    /// `None` if it was cancelled.
    fn run(&self, compiler: &mut Compiler, state: &Mutex<State>) -> Option<Compiled> {
        let (path, files) = (&self.permutation.shader.input, disk());
        let (Ok(flags), Some(text)) = (self.permutation.flags(), self.buffers.text(path)) else {
            return Some(self.gave(Vec::new(), None));
        };
        compiler.assume_large_stack();
        lock(state).canceller = compiler.canceller();
        // A cancellation that came too late for the last job hits this one.
        while lock(state).revision == self.revision {
            let overlay = &mut self.buffers.overlay(&files, &self.permutation);
            let output =
                compiler.compile(&Source::hlsl(path.as_str(), &text), &flags.options, overlay);
            if !output.cancelled {
                let diagnostics =
                    output.diagnostics.into_iter().filter_map(|it| flags.warnings.apply(it));
                let resources = output.bytes.map(|_| compiler.resources().to_vec());
                return Some(self.gave(diagnostics.collect(), resources));
            }
        }
        None
    }

    fn gave(&self, diagnostics: Vec<Diagnostic>, resources: Option<Vec<Resource>>) -> Compiled {
        Compiled { revision: self.revision, file: self.file.clone(), diagnostics, resources }
    }
}

fn lock(state: &Mutex<State>) -> std::sync::MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
