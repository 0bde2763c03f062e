//! Stops work that nobody waits for any more.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

/// Once this is set, all work in the process is cancelled.
pub static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

type Hook = Arc<dyn Fn() + Send + Sync>;

/// A handle to stop one build or compile. Its clones are the same handle.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    hooks: Mutex<Vec<Hook>>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.cancelled.store(true, SeqCst);
        self.0.hooks.lock().unwrap().iter().for_each(|hook| hook());
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(SeqCst) || INTERRUPTED.load(SeqCst)
    }

    /// Runs `work`, which must not unwind. `stop` is called if it is cancelled meanwhile.
    pub fn during<T>(
        &self,
        stop: impl Fn() + Send + Sync + 'static,
        work: impl FnOnce() -> T,
    ) -> T {
        let stop: Hook = Arc::new(stop);
        self.0.hooks.lock().unwrap().push(stop.clone());
        let result = work();
        self.0.hooks.lock().unwrap().retain(|hook| !Arc::ptr_eq(hook, &stop));
        result
    }
}
