//! Compilers that are kept between builds, one for each shader, within a budget of memory.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use dxil_db::{Compiler, internal::SharedDatabase};
use rustc_hash::FxHashMap;

use super::{Job, Outcome, Verdict, crash, local};

/// The budget of a process that lives long, unless it is told another.
pub const WARM_MEMORY: u64 = 2 << 30;
/// A compiler's memory, estimated from the text that it has read.
const MEMORY_PER_SOURCE_BYTE: u64 = 24;
const MEMORY_PER_COMPILER: u64 = 512 << 10;

pub struct Compilers {
    budget: u64,
    database: SharedDatabase,
    warm: Mutex<FxHashMap<Vec<u8>, Warm>>,
    /// Those that no shader keeps. To one of them, the next shader is an edit of the last.
    spare: Mutex<Vec<Compiler>>,
}

struct Warm {
    compiler: Arc<Mutex<Compiler>>,
    memory: u64,
    used: Instant,
}

impl Compilers {
    /// `budget` is in bytes. With 0, no compiler is kept for a shader.
    pub fn new(budget: u64) -> Compilers {
        let (database, warm, spare) = Default::default();
        Compilers { budget, database, warm, spare }
    }

    /// `scope` tells apart shaders that are spelled alike. Sharing a compiler is slow, not wrong.
    pub fn compile(&self, scope: &str, job: Job) -> Outcome {
        let shader = job.shader;
        let name = crate::to_bytes(&(scope, &shader.input, &shader.flags, &shader.include_folders));
        if let Some(warm) = self.get(&name, job.options.keep_warm) {
            let (outcome, bytes_read) = self.compile_with(&mut warm.lock().unwrap(), job);
            if outcome.verdict != Verdict::Cancelled {
                self.charge(
                    &name,
                    MEMORY_PER_COMPILER + bytes_read as u64 * MEMORY_PER_SOURCE_BYTE,
                );
            }
            return outcome;
        }
        // An explanation would tell how one shader differs from another.
        let is_shared = !job.options.explain;
        let spare = is_shared.then(|| self.spare.lock().unwrap().pop()).flatten();
        let mut compiler = spare.unwrap_or_else(|| self.new_compiler());
        let (outcome, _) = self.compile_with(&mut compiler, job);
        if is_shared {
            self.spare.lock().unwrap().push(compiler);
        }
        outcome
    }

    /// How many compilers are kept, and the estimate of their memory.
    pub fn usage(&self) -> (usize, u64) {
        let warm = self.warm.lock().unwrap();
        (warm.len(), warm.values().map(|warm| warm.memory).sum())
    }

    fn get(&self, name: &[u8], keep: bool) -> Option<Arc<Mutex<Compiler>>> {
        if let Some(warm) = self.warm.lock().unwrap().get(name) {
            return Some(warm.compiler.clone());
        }
        let compiler =
            (keep && self.budget > 0).then(|| Arc::new(Mutex::new(self.new_compiler())))?;
        let new = Warm { compiler, memory: MEMORY_PER_COMPILER, used: Instant::now() };
        Some(self.warm.lock().unwrap().entry(name.to_vec()).or_insert(new).compiler.clone())
    }

    /// Notes a compiler's use, and drops those unused for longest until the rest fit.
    fn charge(&self, name: &[u8], memory: u64) {
        let mut evicted = Vec::new();
        let mut warm = self.warm.lock().unwrap();
        let Some(entry) = warm.get_mut(name) else { return };
        (entry.memory, entry.used) = (memory, Instant::now());
        let mut total: u64 = warm.values().map(|warm| warm.memory).sum();
        while total > self.budget
            && let Some(oldest) = warm.values().map(|warm| warm.used).min()
        {
            let removed = warm.extract_if(|_, warm| warm.used == oldest);
            evicted.extend(removed.inspect(|(_, warm)| total -= warm.memory));
        }
        // Freeing a large compiler takes a while, which others need not wait for.
        drop(warm);
    }
    /// Also returns how many bytes of source the compiler has read.
    fn compile_with(&self, compiler: &mut Compiler, job: Job) -> (Outcome, usize) {
        let handle = compiler.canceller();
        let attempt = || catch_unwind(AssertUnwindSafe(|| local::compile(compiler, job)));
        job.cancel.during(move || handle.cancel(), attempt).unwrap_or_else(|panic| {
            *compiler = self.new_compiler();
            (crash::report(job, &*panic), 0)
        })
    }

    fn new_compiler(&self) -> Compiler {
        let mut compiler = Compiler::sharing(self.database.clone());
        compiler.assume_large_stack();
        compiler
    }
}
