//! Running one query for every chunk on several threads.
//!
//! This happens outside any query. The query that joins the chunks then finds their results
//! memoized, so the number of threads cannot affect what it computes.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::{
    database::{Chunk, Database, Db},
    store::Changes,
};

/// Enough for every recursion that the limits on nesting allow.
pub(crate) const STACK_SIZE: usize = 32 << 20;

/// `wanted`, or if that is 0, as many threads as pay for themselves.
pub(crate) fn thread_count(db: &Database, changes: &Changes, wanted: usize) -> usize {
    /// What keeps a thread busy for much longer than it takes to start.
    const WEIGHT_PER_THREAD: usize = 32 << 10;
    /// Even an unchanged chunk has to be revalidated.
    const WEIGHT_PER_CHUNK: usize = 1 << 10;
    let work = changes.weight + db.root().chunks(db).len() * WEIGHT_PER_CHUNK;
    match (wanted, work / WEIGHT_PER_THREAD) {
        (1.., _) => wanted,
        (0, 0 | 1) => 1,
        (0, useful) => useful.min(std::thread::available_parallelism().map_or(1, usize::from)),
    }
}

pub(crate) fn for_each_chunk(db: &Database, query: fn(&dyn Db, Chunk)) {
    let chunks = db.root().chunks(db);
    let threads = db.threads.get().min(chunks.len());
    if threads < 2 {
        return;
    }
    let next = AtomicUsize::new(0);
    // A cancellation or a panic leaves its query undone, and so happens again in the joining one.
    let work = |db: &Database| {
        let claimed = std::iter::from_fn(|| chunks.get(next.fetch_add(1, Ordering::Relaxed)));
        _ = catch_unwind(AssertUnwindSafe(|| claimed.for_each(|&chunk| query(db, chunk))));
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            let db = db.clone();
            // If the system has no thread to spare, the others do its share.
            _ = std::thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, move || work(&db));
        }
        work(db);
    });
}
