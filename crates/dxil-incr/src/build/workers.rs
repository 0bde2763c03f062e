//! Threads, as many as `-j` and make's jobserver allow.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use dxil_driver::stack;
use jobserver::Acquired;

static JOBSERVER: OnceLock<jobserver::Client> = OnceLock::new();

/// Joins the jobserver that `MAKEFLAGS` names. Call it before any file is opened.
#[expect(unsafe_code)]
pub fn join_jobserver() {
    // SAFETY: the process has opened nothing yet, so a descriptor that is open was inherited.
    if let Ok(client) = unsafe { jobserver::Client::from_env_ext(true) }.client {
        _ = JOBSERVER.set(client);
    }
}

#[derive(Clone, Copy)]
pub struct Workers {
    /// `None` is one for each core.
    pub limit: Option<NonZero<usize>>,
}

/// The right to run on some threads, until it is dropped.
pub struct Lease {
    /// `None` is one for each core.
    pub threads: Option<NonZero<usize>>,
    _tokens: Vec<Acquired>,
}

impl Lease {
    pub const ONE_THREAD: Lease = Lease { threads: NonZero::new(1), _tokens: Vec::new() };
}

impl Workers {
    /// Calls `work` on each item, starting them in order. The calling thread is the job that make
    /// has already counted, so it never waits for a token; it takes more as they come free.
    pub fn for_each<T: Sync>(self, items: &[T], work: impl Fn(&T) + Sync) {
        let next = AtomicUsize::new(0);
        let take = || items.get(next.fetch_add(1, Relaxed));
        let mut missing = if items.len() > 1 { self.most().min(items.len()) - 1 } else { 0 };
        thread::scope(|scope| {
            while let Some(item) = take() {
                while missing > 0
                    && let Some(token) = try_token()
                {
                    missing -= 1;
                    let (take, work) = (&take, &work);
                    // If the system has no more threads, those that run do the work.
                    _ = stack::thread().spawn_scoped(scope, move || {
                        std::iter::from_fn(take).for_each(work);
                        drop(token);
                    });
                }
                work(item);
            }
        });
    }

    /// All the threads that are free now, for one large shader.
    pub fn lease(self) -> Lease {
        if JOBSERVER.get().is_none() {
            return Lease { threads: self.limit, _tokens: Vec::new() };
        }
        let tokens: Vec<_> = (1..self.most()).map_while(|_| try_token().flatten()).collect();
        Lease { threads: NonZero::new(tokens.len() + 1), _tokens: tokens }
    }

    /// The most threads, whatever the jobserver has.
    pub fn most(self) -> usize {
        self.limit.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

/// `Some` if another thread may start, with the token for it if there is a jobserver.
fn try_token() -> Option<Option<Acquired>> {
    match JOBSERVER.get() {
        Some(jobserver) => jobserver.try_acquire().ok().flatten().map(Some),
        None => Some(None),
    }
}
